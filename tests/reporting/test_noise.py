"""Under the null hypothesis, the leads' tests reject at about their level."""

import numpy as np
import pytest
from scipy.stats import ttest_rel

from hubless.formats.folds import FoldScores, PairRows
from hubless.reporting.leads import lead_over
from hubless.reporting.noise import holm

QUERIES = 150


def equally_good(rng, seeds, seed_effect):
    """Two methods with a skill for each query, a luck for each seed, and folds that overlap."""
    skills = rng.normal(size=(2, QUERIES))
    methods = [], []
    for _ in range(seeds):
        folds = [np.sort(rng.permutation(QUERIES)[:60]) for _ in range(2)]
        for method, skill in zip(methods, skills, strict=True):
            skill = skill + seed_effect * rng.normal()
            ranks = (np.where(skill[asked] + rng.normal(size=60) > 0, 1, 4) for asked in folds)
            method.append(
                [
                    FoldScores(q, None, PairRows(q, q), r, 9)
                    for q, r in zip(folds, ranks, strict=True)
                ]
            )
    return methods


@pytest.mark.parametrize(("seeds", "seed_effect"), [(1, 0), (3, 0), (3, 1), (6, 0.3)])
def test_the_null_is_rejected_about_one_time_in_twenty(seeds, seed_effect, monkeypatch):
    monkeypatch.setattr("hubless.matching.selection.comparison.RESAMPLES", 200)
    rng = np.random.default_rng(0)
    leads = [lead_over(*equally_good(rng, seeds, seed_effect), False, 0) for _ in range(500)]
    assert 0.025 < np.mean([lead.p < 0.05 for lead in leads]) < 0.085
    assert 0.025 < np.mean([lead.low > 0 or lead.high < 0 for lead in leads]) < 0.085
    families = np.reshape([lead.p for lead in leads], (-1, 5))
    assert np.mean([min(holm(family)) < 0.05 for family in families]) <= 0.1


def test_with_one_fold_it_is_the_paired_t_test():
    asked, ranks = np.arange(40), np.random.default_rng(0).integers(1, 5, (2, 40))
    scores = ([[FoldScores(asked, None, PairRows(asked, asked), one, 9)]] for one in ranks)
    assert lead_over(*scores, False, 0).p == pytest.approx(ttest_rel(*1 / ranks).pvalue)


def test_holms_correction():
    assert holm([0.04, 0.01, 0.03, 0.6, 0.9]) == pytest.approx([0.12, 0.05, 0.12, 1, 1])
