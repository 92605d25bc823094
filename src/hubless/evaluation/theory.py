"""The lemma and theorems of Shigeto et al. (2015): what each predicts, and a simulation of it.

A simulation draws vectors and measures distances between them; it never uses the formula that it
checks. Each returns columns of equal length, among them `predicted` and `observed`.
"""

import itertools
from collections.abc import Callable

import numpy as np
from scipy.special import chndtr

from hubless.evaluation.measures import occurrences, skewness

Columns = dict[str, np.ndarray]

# Figure 1: the two spreads s₁ < s₂. Theorem 1 is simulated with queries of spread s₁.
NARROW, WIDE = 1.0, 2.0
HUB_DIMENSIONS = 100
# Figure 2, in the plane: the label y, the queries' distance r from it, and its rivals.
LABEL, RADIUS, RIVALS = np.array([1.2, 0.0]), 0.6, 10


def expected_gap(gamma: float, dimensions: int, scale: float) -> float:
    """Lemma 1: Δ = √2 γ √d s², for labels of N(0, s²I) whose squared norms are γ σ apart."""
    return float(np.sqrt(2 * dimensions) * gamma * scale**2)


def relative_gap(gamma: float, dimensions: int, scale: float, query_scale: float) -> float:
    """Theorem 1: Δ / E‖x − y‖², where E‖x − y‖² = d (s² + the queries' variance)."""
    return expected_gap(gamma, dimensions, scale) / (dimensions * (scale**2 + query_scale**2))


def chance_nearest(query: np.ndarray, radius: float, rivals: int) -> float:
    """Theorem 3: the chance that none of so many N(0, I) labels lies within `radius` of `query`.

    A label's squared distance from the query is non-central χ², with the parameter ‖query‖².
    """
    return float((1 - chndtr(radius**2, len(query), query @ query)) ** rivals)


def lemma1(rng: np.random.Generator) -> Columns:
    """The queries are uniform, as the lemma asks of them only a mean of zero."""
    rows = []
    for dimensions, scale in itertools.product((30, 300), (0.5, 2.0)):
        labels = scale * rng.standard_normal((4000, dimensions))
        distances = _squared_distances(rng.uniform(-1, 1, (200, dimensions)), labels).mean(axis=0)
        for gamma in (0.5, 2.0):
            both = expected_gap(gamma, dimensions, scale), _gap(labels, distances, gamma)
            rows.append((dimensions, scale, gamma, *both))
    return _columns(rows, "dimensions", "label_scale", "gamma", "predicted", "observed")


def theorem1(rng: np.random.Generator) -> Columns:
    """With γ = 1. `n10` is the skewness of N_10: the hubs that the ratio stands for."""
    queries = NARROW * rng.standard_normal((600, HUB_DIMENSIONS))
    unit_labels = rng.standard_normal((2000, HUB_DIMENSIONS))
    rows = []
    for scale in NARROW * (WIDE / NARROW) ** np.arange(-2, 2.1, 0.5):
        labels = scale * unit_labels
        distances = _squared_distances(queries, labels)
        observed = _gap(labels, distances.mean(axis=0), 1.0) / distances.mean()
        hubs = skewness(occurrences(np.argpartition(distances, 10), 10, len(labels)))
        rows.append((scale, relative_gap(1.0, HUB_DIMENSIONS, scale, NARROW), observed, hubs))
    return _columns(rows, "label_scale", "predicted", "observed", "n10")


def theorem2(rng: np.random.Generator) -> Columns:
    """‖AW‖₂ / ‖B‖₂ ≤ 1 for ridge from A to B. It is 1 only if nothing is lost or penalised."""
    inputs = rng.standard_normal((500, 40))
    signal = inputs @ rng.standard_normal((40, 40)) / np.sqrt(40)
    scatter, rows = inputs.T @ inputs, []
    for noise in (0.0, 2.0):
        targets = signal + noise * rng.standard_normal(signal.shape)
        for penalty in (0.0, 0.1, 1.0, 10.0):
            ridge = scatter + penalty * np.trace(scatter) / len(scatter) * np.eye(len(scatter))
            mapped = inputs @ np.linalg.solve(ridge, inputs.T @ targets)
            ratio = np.linalg.norm(mapped, 2) / np.linalg.norm(targets, 2)
            rows.append((noise, penalty, 1.0, ratio))
    return _columns(rows, "noise", "penalty", "predicted", "observed")


def theorem3(rng: np.random.Generator) -> Columns:
    """Queries on a half circle around the label, from the side of the origin outwards."""
    rivals = rng.standard_normal((20_000, RIVALS, 2))
    rows = []
    for angle in np.linspace(np.pi, 0, 7):
        query = LABEL + RADIUS * np.array([np.cos(angle), np.sin(angle)])
        wins = ((rivals - query) ** 2).sum(axis=2).min(axis=1) > ((LABEL - query) ** 2).sum()
        predicted = chance_nearest(query, RADIUS, RIVALS)
        rows.append((*query, np.linalg.norm(query), predicted, wins.mean()))
    return _columns(rows, "query_0", "query_1", "query_norm", "predicted", "observed")


def sample(rng: np.random.Generator) -> Columns:
    """Queries and labels of N(0, I) in the plane, for the two figures to scale and draw."""
    points = rng.standard_normal((300, 4))
    return _columns(points.tolist(), "query_0", "query_1", "label_0", "label_1")


SIMULATIONS: dict[str, Callable[[np.random.Generator], Columns]] = {
    simulation.__name__: simulation for simulation in (lemma1, theorem1, theorem2, theorem3, sample)
}


def _gap(labels: np.ndarray, distances: np.ndarray, gamma: float) -> float:
    """The mean gap in `distances` between labels whose squared norms are γ deviations apart."""
    norms = (labels**2).sum(axis=1)
    order = np.argsort(norms)
    sought = norms[order] + gamma * norms.std()
    partners = np.searchsorted(norms[order], sought)
    dense = partners < 0.98 * len(norms)  # in the tail, the next label is too far off
    return float((distances[order[partners[dense]]] - distances[order[dense]]).mean())


def _squared_distances(queries: np.ndarray, labels: np.ndarray) -> np.ndarray:
    return (queries**2).sum(axis=1)[:, None] - 2 * queries @ labels.T + (labels**2).sum(axis=1)


def _columns(rows: list, *names: str) -> Columns:
    return dict(zip(names, np.array(rows, dtype=float).T, strict=True))
