"""The usual way to link two tables, which `link` is measured against."""

import numpy as np
from scipy.optimize import linear_sum_assignment
from sklearn.feature_extraction.text import TfidfVectorizer

from hubless.errors import InputError
from hubless.linking.assignment import Links

MAX_PAIRS = 10**8


def tfidf_links(left: list[str], right: list[str]) -> Links:
    """The Hungarian assignment on the cosines of character 3-grams. It links all that it can."""
    if len(left) * len(right) > MAX_PAIRS:
        raise InputError(
            f"the TF-IDF baseline compares every pair of rows, and takes at most {MAX_PAIRS:,} "
            "pairs. Use smaller tables, or `hubless link` alone."
        )
    vectoriser = TfidfVectorizer(analyzer="char_wb", ngram_range=(3, 3), dtype=np.float32)
    vectors = vectoriser.fit_transform(left + right)
    cosines = (vectors[: len(left)] @ vectors[len(left) :].T).toarray()
    rows, columns = linear_sum_assignment(cosines, maximize=True)
    return Links(rows, columns, cosines[rows, columns], cosines.shape)
