import numpy as np
import pytest
import reference
from toy_spaces import two_views

from hubless.datasets.splits import hold_out
from hubless.evaluation.protocol import score_pairs, under_correction
from hubless.formats.artefacts import read_notes
from hubless.formats.folds import PairRows, read_scores, write_scores
from hubless.mappings.training import Training
from hubless.matching.fitting import fit_model
from hubless.matching.method import Method
from hubless.matching.selection.folds import inner_folds
from hubless.matching.storage import save_models


@pytest.mark.parametrize("method", ["auto", "contrastive+csls", "ensemble", "cca"])
def test_shuffling_the_test_answers_changes_no_model(method, tmp_path):
    x, y = two_views(250, noise=0.6)
    sources, held = np.arange(250), np.arange(200, 250)
    shuffled = np.concatenate([sources[:200], np.random.default_rng(0).permutation(held)])
    one_more_in_training = np.concatenate([[1, 0], sources[2:]])
    digests = []
    for targets in (sources, shuffled, one_more_in_training):
        train = hold_out(sources, targets, held).train
        model = fit_model(Method.parse(method), Training.of(x[train], y[targets[train]], x, y))
        save_models(tmp_path / "model", [model])
        digests.append(read_notes(tmp_path / "model")["digest"])
    assert digests[0] == digests[1] != digests[2]


@pytest.mark.parametrize(("queries", "labels"), [(150, 400), (400, 12)])
def test_inner_folds_hold_out_whole_words_or_classes(queries, labels):
    rng = np.random.default_rng(0)
    x, y = two_views(400)
    sources = np.arange(400) if queries == 400 else rng.integers(queries, size=400)
    folds = list(inner_folds(Training.of(x[sources], y[rng.integers(labels, size=400)])))
    assert len(folds) == 4
    for fold in folds:
        assert reference.distances(fold.queries, fold.training.x).min() > 0
        assert reference.distances(fold.labels, fold.training.y).min() > 0
    assert sum(len(fold.queries) for fold in folds) == len(set(sources))


@pytest.mark.parametrize(
    ("correction", "seen"), [("nicdm", slice(200, None)), ("csls", slice(None))]
)
def test_only_the_papers_nicdm_looks_at_the_test_queries(correction, seen, tmp_path):
    x, y = two_views(260, noise=1.0)
    test = PairRows(np.arange(200, 260), np.arange(200, 260))
    fitted = fit_model(Method("ridge-xy"), Training.of(x[:200], y[:200]))
    scores = score_pairs(under_correction(fitted, correction, {}, x, test), x, y, test, "test")
    queries, labels = fitted.mapping.queries(x), fitted.mapping.labels(y[200:])
    expected = reference.corrected_scores(correction, queries[200:], labels, queries[seen])
    np.testing.assert_array_equal(scores.top, 200 + np.argsort(-expected, axis=1)[:, :10])

    write_scores(tmp_path / "scores", [scores, scores], {})
    np.testing.assert_equal(list(read_scores(tmp_path / "scores")), [scores, scores])
