"""The ways to search during a migration. Light to import: the config names them."""

OLD, ADAPT, RERANK, HALF_WAY, FUSED, NEW = "old", "adapt", "rerank", "half-way", "fused", "new"
ROUTES = {
    OLD: "Old model",
    ADAPT: "Adapted queries",
    RERANK: "Adapted and re-ranked",
    HALF_WAY: "Half-way",
    FUSED: "Half-way, with the old model's queries",
    NEW: "New model",
}
SHARES = (0.0, 0.1, 0.25, 0.5, 0.75, 0.9, 1.0)  # of the documents that are embedded again
