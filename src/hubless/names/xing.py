"""The diagonal metric of Xing, Ng, Jordan and Russell (2002), which needs must-link pairs too."""

import numpy as np
from scipy import optimize, sparse

from hubless.names.weighting import membership

MAX_PAIRS = 50_000


def diagonal_weights(
    X: sparse.csr_array, authors: np.ndarray, rng: np.random.Generator
) -> np.ndarray:
    """The w ≥ 0 that minimises Σ_same d²_w − log Σ_different d_w, with d²_w = Σ w δ².

    A word on which no must-link pair differs would take an infinite weight, so each word counts
    as having one such pair more. The second sum is over a sample of the pairs.
    """
    codes = np.unique(authors, return_inverse=True)[1]
    members = membership(codes)
    # Over an author's pairs, Σ δ² = n Σ x² − (Σ x)².
    same = 1 + np.bincount(codes)[codes] @ (X * X) - ((members @ X) ** 2).sum(axis=0)
    first, second = rng.integers(len(codes), size=(2, MAX_PAIRS))
    apart = codes[first] != codes[second]
    different = (X[first[apart]] - X[second[apart]]) ** 2 @ sparse.diags_array(1 / same)
    if not different.nnz:
        return 1 / same

    # In units of u = w · same · size every variable starts at 1, which suits L-BFGS.
    size = X.shape[1]

    def objective(u: np.ndarray) -> tuple[float, np.ndarray]:
        distances = np.sqrt(different @ u + 1e-12)
        total = distances.sum()
        return u.sum() - size * np.log(total), 1 - size * ((0.5 / distances) @ different) / total

    bounds, start = optimize.Bounds(0, np.inf), np.ones(size)  # with bounds, it uses L-BFGS-B
    found = optimize.minimize(objective, start, jac=True, bounds=bounds, options={"maxiter": 200})
    return found.x / same / size
