"""A table for each of the paper's claims, which compares its prediction with a simulation."""

from collections.abc import Iterator, Mapping

from hubless.formats.artefacts import read_table
from hubless.reporting.table import Row, Table

_BOTH = {"predicted": "Predicted", "observed": "Observed"}
CLAIMS = {
    "lemma1": (
        "Lemma 1: the gap in expected squared distance is Δ = √2 γ √d s²",
        {"dimensions": "d", "label_scale": "s", "gamma": "γ", **_BOTH},
    ),
    "theorem1": (
        "Theorem 1: Δ over the mean squared distance grows with the labels' spread s",
        {"label_scale": "s", **_BOTH, "n10": "N₁₀ skewness"},
    ),
    "theorem2": (
        "Theorem 2: the spectral norm of the mapped inputs, over that of the targets",
        {"noise": "Noise", "penalty": "Penalty", **_BOTH, "predicted": "Predicted, at most"},
    ),
    "theorem3": (
        "Theorem 3: the chance that y is nearest grows with the norm of the query",
        {"query_norm": "Norm of x", **_BOTH},
    ),
}


def theory_tables(paths: Mapping[str, str]) -> Iterator[Table]:
    for claim, (title, columns) in CLAIMS.items() if paths else ():
        cases = read_table(paths[claim]).select(list(columns)).to_pylist()
        texts = [[f"{value:.4g}" for value in case.values()] for case in cases]
        rows = [Row(label, cells) for label, *cells in texts]
        records = [{"claim": claim, **case} for case in cases]
        yield Table(title, list(columns.values()), rows, records=records)
