"""Splitting pairs so that every test label is truly unseen."""

from typing import NamedTuple

import numpy as np

from hubless.errors import InputError
from hubless.formats.folds import Fold, PairRows


class Split(NamedTuple):
    """Masks over the pairs. A pair may be in neither."""

    train: np.ndarray
    test: np.ndarray


def hold_out(groups: np.ndarray, labels: np.ndarray, held: np.ndarray) -> Split:
    """Test on the pairs of the `held` groups; train on those that share no label with them."""
    test = np.isin(groups, held)
    return Split(~np.isin(labels, labels[test]), test)


def random_splits(
    groups: np.ndarray, labels: np.ndarray, folds: int, test_share: float, seed: int
) -> list[Split]:
    """Hold out a random `test_share` of the groups. Adding folds changes no earlier fold."""
    distinct = np.unique(groups)
    size = max(2, round(test_share * len(distinct)))
    draws = (np.random.default_rng([seed, fold]).permutation(distinct) for fold in range(folds))
    return [hold_out(groups, labels, order[:size]) for order in draws]


def disjoint_splits(
    groups: np.ndarray, labels: np.ndarray, folds: int, seed: int, max_held_out: int | None = None
) -> list[Split]:
    """Divide the groups into folds, and hold out each fold (at most `max_held_out` groups)."""
    order = np.random.default_rng(seed).permutation(np.unique(groups))
    return [hold_out(groups, labels, order[fold::folds][:max_held_out]) for fold in range(folds)]


def make_folds(
    pairs: PairRows,
    fixed_test: np.ndarray | None,
    *,
    folds: int,
    disjoint: bool,
    test_share: float,
    by_class: bool,
    seed: int,
    train_size: int | None = None,
) -> list[Fold]:
    """Split the pairs by source word or by class. With `fixed_test`, there is just one fold."""
    groups = pairs.target if by_class else pairs.source
    if by_class and (test_share == 1 if fixed_test is None else fixed_test.all()):
        return [Fold(pairs.only(np.zeros(len(groups), bool)), pairs)]  # every class is unseen
    if fixed_test is not None:
        splits = [Split(~np.isin(pairs.source, pairs.source[fixed_test]), fixed_test)]
    elif disjoint:
        splits = disjoint_splits(groups, pairs.target, folds, seed)
    else:
        splits = random_splits(groups, pairs.target, folds, test_share, seed)
    for train, test in splits:
        if train.sum() < 2 or not test.any():
            raise InputError(
                f"a split of the {len(groups):,} pairs leaves {train.sum():,} to train on and "
                f"{test.sum():,} to test. Give more pairs or classes, or hold out another share."
            )
        if train.sum() < (train_size or 0):
            raise InputError(
                f"train_size is {train_size:,}, but a split leaves only {train.sum():,} pairs to "
                "train on. Lower it."
            )
    # In one order for every size, so that a larger sample holds the smaller ones.
    order = np.random.default_rng(seed).spawn(1)[0].permutation(len(groups))
    return [
        Fold(pairs.only(np.sort(order[train[order]][:train_size])), pairs.only(test))
        for train, test in splits
    ]


def held_out_queries(
    test: np.ndarray, train: np.ndarray | None, seed: int
) -> tuple[np.ndarray, np.ndarray]:
    """Split (query, label) rows into sample queries and the test pairs of the other queries.

    The sample is the queries of `train` or, without it, a random half of those of `test`.
    """
    if train is None:
        queries = np.random.default_rng(seed).permutation(np.unique(test[:, 0]))
        sample = queries[: len(queries) // 2]
    else:
        sample = np.setdiff1d(train[:, 0], test[:, 0])
    return sample, test[~np.isin(test[:, 0], sample)]
