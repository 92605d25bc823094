"""A fit that is known to be useless is refused, and `auto` never loses to the paper's method."""

import itertools

import numpy as np
import pytest
from toy_spaces import two_views

import hubless
from hubless import InputError, Matcher

pytestmark = pytest.mark.filterwarnings("ignore::hubless.HublessWarning")


@pytest.mark.parametrize("method", ["auto", "ridge-yx", "procrustes+csls"])
@pytest.mark.parametrize("count", [80, 400])
def test_misnumbered_pairs_are_refused(method, count):
    x, y = two_views(count + 1)
    assert Matcher(method).fit(x, y).score(x, y) > 0.8
    with pytest.raises(InputError, match="no better than by chance"):
        Matcher(method).fit(x[1:], y[:-1])


def test_pairs_that_only_a_nonlinear_method_can_learn_are_kept():
    y = np.random.default_rng(0).normal(size=(300, 3))
    matcher = Matcher("kernel-ridge-yx").fit(y[:200] ** 2, y[:200])
    assert matcher.score(y[200:] ** 2, y[200:]) > 0.5


@pytest.mark.parametrize(
    ("case", "files", "message"),
    [
        ("chance-level-fit", ("src.npy", "tgt.npy", "pairs-from-1.tsv"), "count from 0"),
        ("swapped-pairs", ("src.vec", "tgt.vec", "swapped.tsv"), "columns swapped"),
    ],
)
def test_the_cases(case, files, message, shared_data):
    with pytest.raises(InputError, match=message):
        hubless.fit(*(shared_data.parent / "cases" / case / name for name in files))


def test_a_saved_alignment_that_failed_opens_and_serves_nothing(tmp_path):
    x, y = two_views()
    matcher = Matcher("procrustes").fit(x, y)
    matcher._set_model(matcher.model_.with_record(aligned=False)).save(tmp_path / "model")
    failed = Matcher.load(tmp_path / "model")
    assert not failed.aligned_
    for call in (
        lambda: failed.top_k(x, y),
        lambda: failed.assign(x, y),
        lambda: failed.embed(y),
        lambda: hubless.match(failed, x, y),
        lambda: hubless.Index(failed, y),
        lambda: hubless.export(failed, x, y, tmp_path),
    ):
        with pytest.raises(InputError, match="found no alignment"):
            call()


@pytest.mark.parametrize("method", ["ridge-xy", "ridge-yx+csls"])
def test_a_label_of_zeros_is_never_an_answer(method, tmp_path):
    x, y = two_views(200, noise=1.0)
    matcher, padded = Matcher(method).fit(x, y), np.vstack([np.zeros((5, 12), "f4"), y])
    expected = matcher.top_k(x, y, 1000)[0] + 5
    np.testing.assert_array_equal(matcher.top_k(x, padded, 1000)[0], expected)
    np.testing.assert_array_equal(hubless.Index(matcher, padded).search(x, 1000)[0], expected)
    assert hubless.match(matcher, x, padded, k=1)["label"].cast(int).to_list() == list(
        expected[:, 0]
    )
    np.testing.assert_array_equal(matcher.assign(x, padded, 0)[0], matcher.assign(x, y, 0)[0] + 5)
    hubless.export(matcher, x, padded, tmp_path)
    assert hubless.read_vectors(tmp_path / "target.vec").keys[0] == "5"
    for call in (matcher.embed, hubless.Index(matcher, y).add):
        with pytest.raises(InputError, match="all zeros"):
            call(padded)


def test_at_no_confidence_identical_labels_are_all_paired():
    x, y = two_views(500)
    rows, _ = Matcher("ridge-yx").fit(x, y).assign(x, np.tile(y[0], (500, 1)), 0)
    assert sorted(rows) == list(range(500))


@pytest.mark.parametrize(
    ("pairs", "rank", "noise"), list(itertools.product((100, 300), (3, 5, 20), (0, 0.1, 1)))
)
def test_auto_is_no_worse_than_the_papers_method(pairs, rank, noise):
    rng = np.random.default_rng([pairs, rank])
    hidden = rng.normal(size=(pairs + 500, rank))
    x, y = (
        hidden @ rng.normal(size=(rank, 50)) + noise * rng.normal(size=(len(hidden), 50))
        for _ in "xy"
    )
    fits = (Matcher(method).fit(x[:pairs], y[:pairs]) for method in ("auto", "ridge-yx"))
    auto, ridge = (one.top_k(x[pairs:], y[pairs:], 1)[0][:, 0] == np.arange(500) for one in fits)
    lead = auto.astype(float) - ridge
    assert lead.mean() >= -0.01 - 3 * lead.std() / 500**0.5
