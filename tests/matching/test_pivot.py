"""`export --into target`: spaces that were fitted to one target share a space."""

import numpy as np
import pytest
from scipy.linalg import orthogonal_procrustes
from typer.testing import CliRunner

import hubless
from hubless.arrays import unit_length
from hubless.cli.app import app


def language(width, seed):
    hidden = np.random.default_rng(0).normal(size=(900, 16)) / np.sqrt(1 + np.arange(16))
    rng = np.random.default_rng(seed)
    frame = np.linalg.qr(rng.normal(size=(width, 16)))[0].T
    return hidden @ frame + 0.1 * rng.normal(size=(900, width)) + 0.2 * rng.normal(size=width)


GERMAN, FRENCH, ENGLISH = (language(20, seed) for seed in (1, 2, 3))


def top_1(x, y):
    """Of the words that no fit has seen."""
    return np.mean((unit_length(x[400:]) @ unit_length(y[400:]).T).argmax(1) == np.arange(500))


def exported(source, method, folder, rows=slice(None)):
    matcher = hubless.Matcher(method).fit(source[:400], ENGLISH[:400], source, ENGLISH)
    hubless.export(matcher, source[rows], ENGLISH, folder, into="target")
    return [
        hubless.read_vectors(folder / f"{side}.parquet").matrix for side in ("source", "target")
    ]


@pytest.mark.parametrize("method", ["auto", "ridge-yx", "procrustes+mutual-proximity"])
def test_two_languages_meet_as_well_as_under_procrustes(method, tmp_path):
    (german, target), (french, _) = (exported(one, method, tmp_path) for one in (GERMAN, FRENCH))
    np.testing.assert_allclose(target, ENGLISH, rtol=1e-6)
    *sources, pivot = (unit_length(one - one.mean(axis=0)) for one in (GERMAN, FRENCH, ENGLISH))
    usual = top_1(*(one @ orthogonal_procrustes(one[:400], pivot[:400])[0] for one in sources))
    assert top_1(german, french) > usual - 0.03 > 0.4  # that is a standard error and a half
    assert top_1(german, target) > 0.4


def test_a_source_of_another_width_and_a_part_of_it_get_the_same_coordinates(tmp_path):
    whole = exported(language(30, 4), "ridge-yx", tmp_path)[0]
    part = exported(language(30, 4), "ridge-yx", tmp_path, slice(3))[0]
    assert whole.shape == ENGLISH.shape
    np.testing.assert_allclose(part, whole[:3], atol=1e-6)


def test_the_command_refuses_a_target_that_is_too_small_and_an_unknown_choice(
    tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    hubless.Matcher("procrustes").fit(GERMAN, ENGLISH).save("model")
    np.save("de.npy", GERMAN)
    np.save("en.npy", ENGLISH)

    def run(options):
        return CliRunner().invoke(app, f"export model de.npy en.npy -o out {options}".split())

    assert "too few" in run("--into target --limit 10").stderr
    assert "unknown into 'source'" in run("--into source").stderr
    assert not (tmp_path / "out").exists()
    assert "target's coordinates" in run("--into target").stdout
