"""Class prototypes: map labels to examples, as the paper does, and compare them by cosine.

Kernel ridge over the seen classes sends a label to the mean of its class's examples. The cosine
keeps a prototype that the regression has shrunk from becoming a hub. Partial whitening by the
within-class scatter makes such variation as pose or lighting count for less.

The settings are fixed, because a few dozen classes are too few to tune them on.
"""

import numpy as np
import scipy.linalg
import scipy.sparse

from hubless.arrays import unit_length
from hubless.mappings.kernel_regression import kernel_regression
from hubless.mappings.low_rank import Product, is_thin
from hubless.mappings.normalisation import whitener
from hubless.mappings.recipe import NotApplicable, untuned
from hubless.mappings.training import Training
from hubless.mappings.transforms import Linear, Mapping, Scale, Shift, Sum, Transform, Unit
from hubless.search.blocks import spans

SHARPNESS = 2.0  # the kernel is e^−2 at the labels' mean squared distance
PENALTY = 0.1
SHRINKAGE = 2.0  # added to the scatter within classes, in its mean eigenvalues
ROWS_AT_ONCE = 4096


@untuned
def prototypes(training: Training) -> Mapping:
    """p(y) = b y + k(y)ᵀ(K + λI)⁻¹(M − bY), and the score is cos(xT, p(y)T), with TTᵀ = (S + ρI)⁻¹.

    All vectors are of unit length and centred, M has the class means, and S is the scatter about
    them. b is the slope of M on Y: near 0 unless one model made both sides.
    """
    _, first, classes, sizes = np.unique(
        training.label_ids, return_index=True, return_inverse=True, return_counts=True
    )
    x, labels = unit_length(training.x), unit_length(training.y[first])
    members = scipy.sparse.csr_array((1 / sizes[classes], (classes, np.arange(len(x)))))
    means = members @ x
    centre, label_centre = means.mean(axis=0), labels.mean(axis=0, dtype=np.float64)
    spread = 2 * float(((labels - label_centre) ** 2).sum(axis=1).mean())
    if min(spread, means.var(axis=0).sum()) < 1e-10:
        raise NotApplicable("all vectors of one side point the same way")

    white = _within_class_whitener(x, means, classes)
    unexplained, slope = means - centre, 0.0
    if x.shape[1] == labels.shape[1]:
        slope = 2 * float((unexplained * (labels - label_centre)).sum(axis=1).mean()) / spread
        unexplained -= slope * (labels - label_centre)
    each_once = np.repeat(np.arange(len(labels)), 2).reshape(-1, 2)
    weights, gamma = np.ones(len(labels)), SHARPNESS / spread
    regress = kernel_regression(labels, unexplained, each_once, weights, gamma)
    prototype = regress(PENALTY)
    if slope:
        prototype = Sum([prototype, Shift(-label_centre).then(Scale(slope))])
    queries = Unit().then(Shift(-centre), white, Unit())
    return Mapping(queries, Unit().then(prototype, white, Unit()))


def _within_class_whitener(x: np.ndarray, means: np.ndarray, classes: np.ndarray) -> Transform:
    width = x.shape[1]
    if is_thin(width, len(x), width):
        residuals = x - means[classes]
        return whitener(Product(residuals.T, residuals), SHRINKAGE, 0.5)
    scatter = np.zeros((width, width))
    for rows in spans(len(x), ROWS_AT_ONCE):
        residuals = (x[rows] - means[classes[rows]]).astype(np.float32)
        scatter += residuals.T @ residuals
    # With one example per class, the scatter is only rounding error and nothing is whitened.
    relative = scatter / max(np.trace(scatter) / width, 1e-9)
    # A Cholesky factor whitens as the eigenvectors do, in a fraction of the time.
    factor = scipy.linalg.cholesky(relative + SHRINKAGE * np.eye(width))
    return Linear(scipy.linalg.solve_triangular(factor, np.eye(width)))
