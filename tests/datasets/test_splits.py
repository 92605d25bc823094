import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from hubless import InputError
from hubless.datasets.splits import make_folds
from hubless.datasets.synthetic import synthetic_space
from hubless.formats.folds import PairRows

OPTIONS = {"folds": 4, "disjoint": False, "test_share": 0.2, "by_class": False, "seed": 0}


@given(st.integers(0, 2**32 - 1), st.booleans(), st.booleans())
def test_no_test_query_or_label_is_trained_on(seed, disjoint, by_class):
    rng = np.random.default_rng(seed)
    sources = np.arange(300) if by_class else rng.integers(200, size=300)
    pairs = PairRows(sources, rng.integers(20 if by_class else 400, size=300))
    options = OPTIONS | {"disjoint": disjoint, "by_class": by_class, "seed": seed}
    folds = make_folds(pairs, None, **options)
    for train, test in folds:
        assert not set(train.source) & set(test.source)
        assert not set(train.target) & set(test.target)
        unharmed = ~np.isin(pairs.target, test.target)
        np.testing.assert_array_equal(train.source, pairs.source[unharmed])
    groups = [np.unique(test[by_class]) for _, test in folds]
    everything = np.unique(pairs[by_class])
    if disjoint:
        np.testing.assert_array_equal(np.sort(np.concatenate(groups)), everything)
    else:
        assert {len(held) for held in groups} == {round(0.2 * len(everything))}


def test_a_fixed_test_set_gives_one_fold_without_its_queries():
    pairs = PairRows(np.array([0, 1, 2, 3, 3, 4]), np.array([0, 1, 2, 3, 4, 0]))
    [(train, test)] = make_folds(pairs, np.arange(6) >= 4, **OPTIONS)
    assert (train.source.tolist(), test.source.tolist()) == ([0, 1, 2], [3, 4])


def test_too_few_pairs_are_refused():
    with pytest.raises(InputError, match="leaves 1 to train on"):
        make_folds(PairRows(np.arange(3), np.arange(3)), None, **OPTIONS)


def test_synthetic_sides_are_linear_views_of_the_same_vectors():
    x, y = (synthetic_space(side, 1500, 20, 20, 3).matrix for side in ("source", "target"))
    np.testing.assert_allclose(x @ np.linalg.lstsq(x, y)[0], y, atol=0.02)
    assert x.var() == pytest.approx(20 / 3, rel=0.15)
    assert not np.allclose(x, y)
