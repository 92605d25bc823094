"""What the tables and the report say of the config: each experiment's data, and the keys in use."""

from typing import Any

from hubless.downloads.addresses import without_credentials
from hubless.matching.method import Method
from hubless.pipeline.config import (
    SOURCE_KEYS,
    AnyTask,
    MatchingTask,
    RunConfig,
    Section,
    SyntheticTask,
)
from hubless.pipeline.sources import choose

NONLINEAR = ("kernel-ridge", "network")
THEORY_FIGURES = ("theory-claims", "theory-spread", "theory-density")
PAPERS_TEST_SHARE = 0.2


def describe(config: RunConfig, experiment: AnyTask) -> dict[str, Any]:
    """The fields of `reporting.experiments.Experiment` that come from the config."""
    spaces = [config.spaces[name] for name in experiment.space_names]
    sections: list[Section] = [*spaces, experiment]
    offered = [one for part in sections for key in SOURCE_KEYS if (one := getattr(part, key, None))]
    chosen = [choose(config, choices) for choices in offered]
    stood_in = chosen != [choices[0] for choices in offered]
    published = None if stood_in else experiment.published
    if isinstance(experiment, SyntheticTask):
        published = "synthetic" if _is_the_papers(config, experiment) else None
    others = [name for space in spaces if (name := space.model or space.builtin)]
    described = {
        "task": experiment.task,
        "methods": config.methods_of(experiment),
        "spelt": config.spelt_of(experiment),
        "note": experiment.note,
        "published": published,
        "stood_in": stood_in and bool(experiment.published),
        "sources": list(dict.fromkeys(others + chosen)),
        "spaces": experiment.space_names,
        "inductive": experiment.is_inductive,
        "candidates": getattr(experiment, "candidates", "test"),
    }
    return without_credentials(described)


def config_in_use(config: RunConfig) -> dict[str, Any]:
    """The keys that shaped the results, in a form that serves as a config file."""
    experiments = {name: config.experiments[name] for name in config.run}
    spaces = config.spaces_in_use
    matching = [one for one in experiments.values() if isinstance(one, MatchingTask)]
    corrections = {
        Method.parse(method).correction for one in matching for method in config.methods_of(one)
    }
    keys = {"seed", "folds", "data_dir", "run", "theory"}
    keys |= {correction.replace("-", "_") for correction in corrections if correction}
    if matching:
        keys |= {"methods", "test_share", "disjoint_folds", "reference_size"}
    if config.spelling:
        keys.add("spelling")
    if any(space.is_corpus for space in spaces.values()):
        keys.add("word2vec")
    used = config.model_dump(mode="json", include=keys)
    for key, sections in (("spaces", spaces), ("experiments", experiments)):
        used[key] = {
            name: section.model_dump(mode="json", exclude_unset=True)
            for name, section in sections.items()
        }
    return without_credentials(used)


def sheets_of(config: RunConfig) -> dict[str, bool]:
    """Every file of tables, and whether this run has something to put in it."""
    return {"table1": True, "tuning": bool(config.matching), "theory": config.theory}


def figures_of(config: RunConfig) -> dict[str, list[str]]:
    """Every figure, with the experiments that ran what it shows."""
    methods = {name: set(config.methods_of(config.experiments[name])) for name in config.matching}
    fits = {name: set(config.fits_of(config.experiments[name])) for name in config.matching}
    ridge = [name for name in fits if fits[name] & {"ridge-xy", "ridge-yx"}]
    return {
        "occurrences": config.matching,
        "accuracy-hubness": config.matching,
        "penalty": ridge,
        "norms": ridge,
        "nonlinear-direction": [
            name
            for name in methods
            if any({f"{one}-xy", f"{one}-yx"} <= methods[name] for one in NONLINEAR)
        ],
        "cca-hubs": [name for name in fits if "cca" in fits[name]],
        "migration": config.running("migration"),
        "names-precision-recall": config.running("names"),
        **{name: config.run if config.theory else [] for name in THEORY_FIGURES},
    }


def _is_the_papers(config: RunConfig, experiment: SyntheticTask) -> bool:
    share = (
        1 / config.folds if config.disjoint_folds else experiment.test_share or config.test_share
    )
    return share == PAPERS_TEST_SHARE and all(
        getattr(experiment, key) == SyntheticTask.model_fields[key].default
        for key in ("size", "latent", "dimensions", "candidates")
    )
