"""VecMap's supervised recipe (Artetxe, Labaka and Agirre, 2018)."""

import numpy as np

from hubless.mappings.moments import Moments, SideMoments
from hubless.mappings.normalisation import unit_centred
from hubless.mappings.recipe import NotApplicable, untuned
from hubless.mappings.training import Training
from hubless.mappings.transforms import Linear, Mapping, Unit


@untuned
def vecmap(training: Training) -> Mapping:
    """Normalise, whiten, rotate, weight axes by √correlation, de-whiten each side in its own."""
    normal = Mapping(unit_centred(training.sources), unit_centred(training.targets))
    moments = Moments.of(normal.queries(training.x), normal.labels(training.y), centre=False)
    x_white = _whitener(moments.x, training.query_ids, "source")
    y_white = _whitener(moments.y, training.label_ids, "target")
    whitened = x_white.T @ moments.cross @ y_white
    left, correlations, right = np.linalg.svd(whitened, full_matrices=False)

    def transform(side: SideMoments, whitener: np.ndarray, axes: np.ndarray) -> Linear:
        colouring = (axes.T * np.sqrt(side.spectrum.values)) @ axes
        return Linear((whitener @ axes * np.sqrt(correlations)) @ colouring)

    queries, labels = transform(moments.x, x_white, left), transform(moments.y, y_white, right.T)
    return normal.then(Mapping(queries.then(Unit()), labels.then(Unit())))


def _whitener(side: SideMoments, ids: np.ndarray, role: str) -> np.ndarray:
    """Whiten within the span of the vectors, and refuse if they are linearly independent.

    Whitening would then make them all orthogonal, and any pairing would fit as well as any other.
    """
    values, axes = side.spectrum
    if len(values) < len(axes) and not 0 < len(values) < len(np.unique(ids)) - 1:
        raise NotApplicable(
            f"it whitens the pairs, but their {role} covariance is singular "
            f"(rank {len(values)} in {len(axes)} dimensions)"
        )
    return axes / np.sqrt(values)
