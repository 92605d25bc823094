"""The parts of the config that the tables, the figures and the report need."""

from typing import Any

from hubless.downloads.addresses import without_credentials
from hubless.pipeline.config import SOURCE_KEYS, AnyTask, RunConfig, Section, SyntheticTask
from hubless.pipeline.sources import choose
from hubless.pipeline.study import Study

NONLINEAR = ("kernel-ridge", "network")
THEORY_FIGURES = ("theory-claims", "theory-spread", "theory-density")
PAPERS_TEST_SHARE = 0.2


def describe(study: Study, name: str) -> dict[str, Any]:
    """The fields of `reporting.experiments.Experiment` that come from the config."""
    config = study.config_at(point := study.main_point(name))
    is_matching, methods = name in config.matching, config.methods_of(config.experiments[name])
    plugins = [
        one for method in methods * is_matching for one in config.method(method).plugins.values()
    ]
    return _describe(config, config.experiments[name]) | {
        "baseline": config.baseline_of(config.experiments[name]),
        "regressors": [str(one) for one in plugins if one.is_regressor],
        "seeds": study.seeds,
        "sweep": study.sweeps[name],
        "point": point,
        "runs": list(study.runs(name)) if is_matching else [],
    }


def _describe(config: RunConfig, experiment: AnyTask) -> dict[str, Any]:
    spaces = [config.spaces[name] for name in experiment.space_names]
    chosen = _chosen(config, experiment)
    published = experiment.published
    # Oyama and Tanaka's own sample of records is not available.
    substituted = experiment.substitute or experiment.task == "names"
    substituted |= any(first != used for first, used in chosen)
    if isinstance(experiment, SyntheticTask):
        published = "synthetic" if _matches_the_paper(config, experiment) else None
    others = [name for space in spaces if (name := space.model or space.builtin)]
    described = {
        "task": experiment.task,
        "methods": config.methods_of(experiment),
        "with_spelling": config.spelling_methods_of(experiment),
        "note": experiment.note,
        "published": published,
        "substituted": substituted and bool(published),
        "sources": list(dict.fromkeys([*others, *(used for _, used in chosen)])),
        "spaces": experiment.space_names,
        "inductive": experiment.is_inductive,
        "candidates": getattr(experiment, "candidates", "test"),
    }
    return without_credentials(described)


def substitutes_of(config: RunConfig) -> dict[str, str]:
    """Return what is used in place of the papers' data, by what it replaces."""
    found: dict[str, str] = {}
    for name in config.run:
        experiment = config.experiments[name]
        replaced = {first: used for first, used in _chosen(config, experiment) if first != used}
        if not replaced and (described := _describe(config, experiment))["substituted"]:
            replaced = {f"the published {experiment.published}": ", ".join(described["sources"])}
        found |= replaced
    return without_credentials(found)


def _chosen(config: RunConfig, experiment: AnyTask) -> list[tuple[str, str]]:
    """The first choice of each source behind the experiment, and the one in use."""
    sections: list[Section] = [
        *(config.spaces[name] for name in experiment.space_names),
        experiment,
    ]
    offered = [one for part in sections for key in SOURCE_KEYS if (one := getattr(part, key, None))]
    return [(choices[0], choose(config, choices)) for choices in offered]


def config_in_use(config: RunConfig) -> dict[str, Any]:
    """Return the config without the spaces and experiments that did not run, for the report."""
    experiments = {name: config.experiments[name] for name in config.run}
    used = config.model_dump(mode="json", exclude={"threads", "downloads"})
    for key, sections in (("spaces", config.spaces_in_use), ("experiments", experiments)):
        used[key] = {
            name: section.model_dump(mode="json", exclude_unset=True)
            for name, section in sections.items()
        }
    return without_credentials(used)


def sheets_of(study: Study) -> dict[str, bool]:
    """Return the stem of every file of tables, and whether this run writes it."""
    config = study.config
    return {
        "claims": True,
        "table1": True,
        "tuning": any(config.fits_of(config.experiments[name]) for name in config.matching),
        "theory": config.theory,
        "sweeps": any(study.sweeps.values()),
    }


def figures_of(config: RunConfig) -> dict[str, list[str]]:
    """Return the stem of every figure, and the experiments that it can show."""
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


def _matches_the_paper(config: RunConfig, experiment: SyntheticTask) -> bool:
    share = (
        1 / config.folds if config.disjoint_folds else experiment.test_share or config.test_share
    )
    is_whole = not (experiment.train_size or config.train_size)
    return (
        is_whole
        and share == PAPERS_TEST_SHARE
        and all(
            getattr(experiment, key) == SyntheticTask.model_fields[key].default
            for key in ("size", "latent", "dimensions", "candidates")
        )
    )
