"""What the tables and the report say of the config: each experiment's data, and the keys in use."""

import re
from typing import Any

from hubless.matching.method import Method
from hubless.pipeline.config import Classes, Matching, Names, Pairs, Section, Settings, Synthetic
from hubless.pipeline.sources import choose

AnyExperiment = Synthetic | Pairs | Classes | Names
SOURCE_KEYS = (
    *("corpus", "vectors", "features", "attributes", "classes"),
    *("pairs", "test_pairs", "test_classes", "splits", "records", "dtd"),
)
PAPERS_TEST_SHARE = 0.2
_URL = re.compile(r"(https?://)(?:[^/]*@)?([^?#\s]*)(\?\S*)?", re.IGNORECASE)


def describe(config: Settings, experiment: AnyExperiment) -> dict[str, Any]:
    """The fields of `reporting.experiments.Experiment` that come from the config."""
    spaces = [config.spaces[name] for name in _space_names(experiment)]
    sections: list[Section] = [*spaces, experiment]
    offered = [one for part in sections for key in SOURCE_KEYS if (one := getattr(part, key, None))]
    chosen = [choose(config, choices) for choices in offered]
    stood_in = chosen != [choices[0] for choices in offered]
    published = None if stood_in else experiment.published
    if isinstance(experiment, Synthetic):
        published = "synthetic" if _is_the_papers(config, experiment) else None
    others = [name for space in spaces if (name := space.model or space.builtin)]
    described = {
        "task": experiment.task,
        "methods": config.methods_of(experiment),
        "note": experiment.note,
        "published": published,
        "stood_in": stood_in and bool(experiment.published),
        "sources": list(dict.fromkeys(others + chosen)),
        "spaces": _space_names(experiment),
        "candidates": getattr(experiment, "candidates", "test"),
    }
    return without_secrets(described)


def config_in_use(config: Settings) -> dict[str, Any]:
    """The keys that shaped the results, in a form that serves as a config file."""
    experiments = {name: config.experiments[name] for name in config.run}
    spaces = {
        name: config.spaces[name] for one in experiments.values() for name in _space_names(one)
    }
    matching = [one for one in experiments.values() if isinstance(one, Matching)]
    corrections = {
        Method.parse(method).correction for one in matching for method in config.methods_of(one)
    }
    keys = {"seed", "folds", "data_dir", "run", "theory"}
    keys |= {correction.replace("-", "_") for correction in corrections if correction}
    if matching:
        keys |= {"methods", "test_share", "disjoint_folds"}
    if any(space.corpus or space.builtin == "wikipedia-sample" for space in spaces.values()):
        keys.add("word2vec")
    used = config.model_dump(mode="json", include=keys)
    for key, sections in (("spaces", spaces), ("experiments", experiments)):
        used[key] = {
            name: section.model_dump(mode="json", exclude_unset=True)
            for name, section in sections.items()
        }
    return without_secrets(used)


def without_secrets(value: Any) -> Any:
    """`value` with no user, password or query (which may hold a token) in any URL within it."""
    if isinstance(value, dict):
        return {key: without_secrets(part) for key, part in value.items()}
    if isinstance(value, list):
        return [without_secrets(part) for part in value]
    return _URL.sub(r"\1\2", value) if isinstance(value, str) else value


def _space_names(experiment: AnyExperiment) -> list[str]:
    return [experiment.source, experiment.target] if isinstance(experiment, Pairs | Classes) else []


def _is_the_papers(config: Settings, experiment: Synthetic) -> bool:
    share = (
        1 / config.folds if config.disjoint_folds else experiment.test_share or config.test_share
    )
    return share == PAPERS_TEST_SHARE and all(
        getattr(experiment, key) == Synthetic.model_fields[key].default
        for key in ("size", "latent", "dimensions", "candidates")
    )
