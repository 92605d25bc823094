import warnings

import numpy as np
import pytest
import reference
import scipy.linalg
from scipy.special import log_softmax
from toy_spaces import two_views, write_vectors
from typer.testing import CliRunner

from hubless import HublessWarning, InputError, Matcher
from hubless.cli.app import app
from hubless.mappings import adapter
from hubless.mappings.registry import MAPPINGS
from hubless.mappings.training import Training
from hubless.matching.one_space import looks_like_one_space
from hubless.matching.selection.folds import inner_folds

WITHOUT_PAIRS = [name for name, entry in MAPPINGS.items() if not entry.needs_pairs]


def questions(count=900, ignored=0, noise=0.9, seed=0):
    """Noisy copies of labels, all on one side of the origin, which say nothing of some axes."""
    rng = np.random.default_rng(seed)
    labels = rng.normal(size=(count, 32))
    asked = labels * (np.arange(32) >= ignored) + noise * rng.normal(size=labels.shape)
    return (asked + 0.7).astype(np.float32), (labels + 0.7).astype(np.float32)


def unpaired(sample, labels, method="auto"):
    return Matcher(method, same_space=True).fit(source_vocabulary=sample, target_vocabulary=labels)


def accuracy(matcher, x, y, start=600):
    return (matcher.top_k(x[start:], y, 1)[0][:, 0] == np.arange(start, len(x))).mean()


def test_the_plain_mappings_follow_their_formulas():
    x, y = questions(80)
    units = [reference.unit(side) for side in (x, y)]
    centred = [side - side.mean(axis=0) for side in units]
    covariance = sum(side.T @ side for side in centred)
    shrunk = covariance / np.trace(covariance) * 32 + 0.1 * np.eye(32)
    whitened = [side @ scipy.linalg.fractional_matrix_power(shrunk, -0.25) for side in centred]
    for method, sides in {"identity": units, "centre": centred, "whiten": whitened}.items():
        matcher = unpaired(x, y, method)
        np.testing.assert_allclose(matcher.transform(x), reference.unit(sides[0]), atol=1e-5)
        np.testing.assert_allclose(matcher.transform_labels(y), reference.unit(sides[1]), atol=1e-5)


def test_the_adapters_gradient_equals_finite_differences():
    rng = np.random.default_rng(0)
    x, labels = rng.normal(size=(9, 4)), reference.unit(rng.normal(size=(6, 4)))
    right, (matrix, direction) = rng.integers(6, size=9), rng.normal(size=(2, 4, 4))

    def loss(at):
        logits = adapter.INVERSE_TEMPERATURE * reference.unit(x @ at) @ labels.T
        return (
            -log_softmax(logits, axis=1)[np.arange(9), right].mean() / adapter.INVERSE_TEMPERATURE
        )

    slope = (loss(matrix + 1e-6 * direction) - loss(matrix - 1e-6 * direction)) / 2e-6
    gradient = x.T @ adapter.output_gradients(x @ matrix, labels, right) / len(x)
    assert (gradient * direction).sum() == pytest.approx(slope, rel=1e-5)


def test_the_default_is_csls_where_the_sample_shows_no_pattern():
    x, y = questions()
    default, csls = unpaired(x[:600], y), unpaired(x[:600], y, "identity+csls")
    assert (default.method_, default.settings_["adapted"]) == ("self-adapter+csls", "no")
    np.testing.assert_array_equal(default.top_k(x[600:], y), csls.top_k(x[600:], y))


def test_the_default_learns_without_answers_what_queries_ignore():
    x, y = questions(ignored=18, noise=0.35)
    default, csls = unpaired(x[:600], y), unpaired(x[:600], y, "identity+csls")
    assert default.settings_["adapted"] == "yes"
    assert accuracy(default, x, y) > accuracy(csls, x, y) + 0.02


@pytest.mark.parametrize("method", ["auto", "auto+nnn", "centre+margin", *WITHOUT_PAIRS])
def test_a_fit_without_pairs_is_silent_ignores_units_and_survives_saving(method, tmp_path):
    x, y = (side.astype(float) for side in questions(300, 18, 0.35))
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        matcher = unpaired(x, y, method)
        unpaired(1e200 * x, 1e-60 * y, method).save(tmp_path / "model")
    loaded = Matcher.load(tmp_path / "model")
    assert loaded.get_params() == matcher.get_params()
    np.testing.assert_allclose(loaded.top_k(1e200 * x, 1e-60 * y), matcher.top_k(x, y), atol=1e-4)


def test_without_a_real_sample_the_default_is_the_cosine_and_says_so():
    x, y = questions(200)
    for sample, message in [(None, "no sample"), (y[::2].copy(), "no sample"), (x[:9], "only 9")]:
        with pytest.warns(HublessWarning, match=f"{message}.*plain cosine"):
            assert unpaired(sample, y).method_ == "identity"
    with pytest.warns(HublessWarning, match="worse than no correction"):
        assert unpaired(None, y, "identity+csls").method_ == "identity+csls"


@pytest.mark.parametrize("pairs", [20, 300])
@pytest.mark.parametrize("said", [False, True])
def test_auto_with_pairs_does_not_lose_to_doing_nothing(pairs, said):
    x, y = questions(noise=1.2)
    matcher = Matcher(same_space=said).fit(x[:pairs], y[:pairs], x[:600], y)
    nothing = accuracy(unpaired(x[:600], y, "identity"), x, y)
    assert 0.5 < nothing < 0.9
    assert accuracy(matcher, x, y) >= nothing - 0.02  # a standard error


def test_auto_learns_a_mapping_where_that_is_clearly_better():
    x, y = questions(noise=0.5)
    x[:, :20] = x[:, 19::-1].copy()
    matcher = Matcher().fit(x[:600], y[:600], x[:600], y)
    assert "identity" in [row["method"] for row in matcher.selection_]
    assert accuracy(matcher, x, y) > 0.95


def test_unrelated_axes_are_not_taken_for_one_space():
    assert not any(looks_like_one_space(Training.of(*two_views(seed=seed))) for seed in range(5))


def test_validation_asks_new_queries_against_all_labels():
    x, y = questions(200)
    for fold in inner_folds(Training.of(x[:80], y[:80], x, y, same_space=True)):
        assert sorted(fold.labels[:, 0]) == sorted(y[:, 0])
        assert sorted([*fold.training.sources[:, 0], *fold.queries[:, 0]]) == sorted(x[:, 0])


def test_what_cannot_be_fitted_without_pairs_is_refused():
    x, y = questions(60)
    for call, message in [
        (lambda: Matcher().fit(None, None, x, y), "two spaces cannot be matched without pairs"),
        (lambda: unpaired(x, y, "ridge-yx"), "ridge-yx needs pairs"),
        (lambda: unpaired(x, y[:, 1:]), "32 dimensions and the labels 31"),
        (lambda: Matcher("adapter").fit(x, y[:, 1:]), "not in one space"),
        (lambda: unpaired(x, None), "target_vocabulary"),
        (lambda: unpaired(x, np.ones_like(y)), "all target vectors are the same"),
        (lambda: Matcher(same_space="no").fit(x, y), "True or False"),
    ]:
        with pytest.raises(InputError, match=message):
            call()


def test_the_command_fits_one_space_as_the_library_does(tmp_path):
    x, y = questions(100)
    files = [str(tmp_path / name) for name in ("x.vec", "y.vec", "model")]
    for name, side in (("x", x), ("y", y)):
        write_vectors(tmp_path / f"{name}.vec", [f"{name}{row}" for row in range(100)], side)
    command = ["fit", *files[:2], "-o", files[2]]
    refused = CliRunner().invoke(app, command)
    assert (refused.exit_code, (tmp_path / "model").exists()) == (2, False)
    assert "--same-space" in refused.stderr
    assert "with no pairs" in CliRunner().invoke(app, [*command, "--same-space"]).stdout
    loaded = Matcher.load(files[2])
    assert loaded.same_space
    np.testing.assert_array_equal(loaded.top_k(x, y), unpaired(x, y).top_k(x, y))
