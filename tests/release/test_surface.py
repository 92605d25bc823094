"""A program written against a release keeps working. Never regenerate the files of a release."""

import json
import re
from functools import cache
from pathlib import Path

import pytest
import release_surface
from toy_spaces import two_views

import hubless
from hubless.mappings import registry

RELEASES = [Path(__file__).with_name(commit) for commit in ("81828eb", "8684e1b")]
BY_POSITION = ("POSITIONAL_ONLY", "POSITIONAL_OR_KEYWORD")


def promised(part):
    return [
        pytest.param(name, then, id=f"{release.name}-{name}")
        for release in RELEASES
        for name, then in json.loads((release / "surface.json").read_text("utf-8"))[part].items()
    ]


signatures = cache(lambda: release_surface.library()["signatures"])
commands = cache(release_surface.commands)


@pytest.mark.parametrize(("name", "then"), promised("signatures"))
def test_every_call_that_a_signature_allowed_still_binds(name, then):
    now = signatures()[name]
    by_name = {one["name"]: one for one in now}
    for place, old in enumerate(then):
        new = by_name.pop(old["name"])
        if old["kind"] in BY_POSITION:
            assert (now[place]["name"], new["kind"]) == (old["name"], old["kind"])
        if "default" in old:
            assert new.get("default") == old["default"], old
    assert [new for new in by_name.values() if "default" not in new] == []


@pytest.mark.parametrize(("name", "then"), promised("commands"))
def test_every_command_keeps_its_arguments_and_flags(name, then):
    now = commands()[name]
    assert len(now["argument"]) >= len(then["argument"])
    for old, new in zip(then["argument"], now["argument"], strict=False):
        assert new["required"] <= old["required"]
    flags = {flag: option for option in now["option"] for flag in option["names"]}
    for old in then["option"]:
        for flag in old["names"]:
            new = flags.pop(flag)
            assert (new["switch"], new["default"]) == (old["switch"], old["default"]), flag
            assert new["required"] <= old["required"], flag
    added = [*flags.values(), *now["argument"][len(then["argument"]) :]]
    assert [one for one in added if one["required"]] == []


def test_every_config_key_keeps_its_default():
    now = release_surface.config_keys()
    for key, default in (one.values for one in promised("config")):
        if key.endswith("names.methods"):  # every method there is, so it may grow
            assert set(default) <= set(now[key])
        else:
            assert now[key] == default, key


def manuals_example():
    page = (Path(__file__).parents[2] / "docs" / "architecture.md").read_text("utf-8")
    [code] = [one for one in re.findall(r"```python\n(.*?)```", page, re.S) if "@tuned" in one]
    return code


@pytest.mark.parametrize(
    "code", [(RELEASES[0] / "extension.txt").read_text("utf-8"), manuals_example()]
)
def test_a_mapping_written_from_the_manual_fits_and_saves(code, tmp_path, monkeypatch):
    module = f"mine_{abs(hash(tmp_path))}"
    (tmp_path / f"{module}.py").write_text(code, "utf-8")
    monkeypatch.setattr(hubless.mappings, "__path__", [*hubless.mappings.__path__, str(tmp_path)])
    entry = registry.Entry(f"{module}.scaled_cross", "Scaled cross")
    monkeypatch.setitem(registry.MAPPINGS, "scaled-cross", entry)
    x, y = two_views()
    hubless.Matcher("scaled-cross+csls").fit(x[:250], y[:250]).save(tmp_path / "model.parquet")
    matcher = hubless.Matcher.load(tmp_path / "model.parquet")
    assert matcher.settings_["scale"] in (0.1, 1.0, 10.0)
    assert matcher.score(x[250:], y[250:]) > 0.8
