"""Corrections from users' own classes."""

from collections.abc import Mapping

import numpy as np

from hubless.errors import InputError
from hubless.plugin import Plugin
from hubless.search.blocks import Rows, gather
from hubless.search.corrections.base import Correction


def correction_from(plugin: Plugin, settings: Mapping[str, float]) -> Correction:
    """An instance whose `label_terms` gets plain arrays, and has its result checked."""
    kind = plugin.required()
    with plugin.blamed():
        correction = kind(**settings)
    own_terms = correction.label_terms

    def label_terms(reference: np.ndarray, labels: Rows) -> np.ndarray:
        with plugin.blamed():
            terms = np.asarray(own_terms(reference, gather(labels)), np.float64)
            if terms.shape != (2, len(labels)) or not np.isfinite(terms).all():
                raise InputError("label_terms must return `linear_terms`, with finite values.")
            if correction.linear and terms[0].min() <= 0:
                raise InputError("the scale of every label must be above 0.")
        return terms

    correction.label_terms = label_terms
    return correction
