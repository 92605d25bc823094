"""The jobs of a matching experiment: pair -> split -> fit -> score -> measure."""

from hubless.mappings.registry import MAPPINGS
from hubless.matching.method import AUTO, Method
from hubless.pipeline import paths
from hubless.pipeline.config import Classes, Pairs, Synthetic
from hubless.pipeline.job import Job
from hubless.pipeline.plan import Plan
from hubless.pipeline.sources import file_arguments
from hubless.pipeline.space_jobs import add_space
from hubless.search.corrections.registry import CORRECTIONS, entry_of

Experiment = Synthetic | Pairs | Classes


def add_matching(plan: Plan, name: str, experiment: Experiment) -> str:
    """Returns the path of the experiment's measures."""
    config = plan.config
    spaces = _add_spaces(plan, name, experiment)
    settings = {
        "folds": config.folds,
        "disjoint": config.disjoint_folds,
        "test_share": experiment.test_share or config.test_share,
        "by_class": isinstance(experiment, Classes),
        "seed": config.seed,
    }
    pairs = {"pairs": plan.add(_pairing(plan, name, experiment, spaces))}
    splitting = Job("split", [paths.fill(paths.SPLITS, experiment=name)], pairs, settings=settings)
    data = {**spaces, "splits": plan.add(splitting)}
    scores = {
        method: _add_scoring(plan, name, experiment, Method.parse(method), data)
        for method in config.methods_of(experiment)
    }
    measuring = Job(
        "measure",
        [paths.fill(paths.MEASURES, experiment=name)],
        {"splits": data["splits"], "scores": scores},
        settings={
            "classes": isinstance(experiment, Classes),
            "generalised": isinstance(experiment, Classes) and experiment.generalised,
        },
    )
    return plan.add(measuring)


def _add_spaces(plan: Plan, name: str, experiment: Experiment) -> dict[str, str]:
    if isinstance(experiment, Synthetic):
        shape = experiment.model_dump(include={"size", "latent", "dimensions"})
        return {
            side: plan.add(
                Job(
                    "generate",
                    [paths.fill(paths.GENERATED, experiment=name, side=side)],
                    settings={"side": side, **shape, "seed": plan.config.seed},
                )
            )
            for side in ("source", "target")
        }
    spaces = {side: add_space(plan, getattr(experiment, side)) for side in ("source", "target")}
    if isinstance(experiment, Classes):
        labelling = Job(
            "label_classes",
            [paths.fill(paths.CLASS_LABELS, experiment=name)],
            dict(spaces),
            settings={"unit_length": plan.config.spaces[experiment.target].unit_length},
        )
        spaces["target"] = plan.add(labelling)
    return spaces


def _pairing(plan: Plan, name: str, experiment: Experiment, spaces: dict[str, str]) -> Job:
    sources = experiment.model_dump(include={"pairs", "test_pairs", "test_classes", "splits"})
    arguments = file_arguments(plan, f"experiments.{name}", sources)
    settings = experiment.model_dump(include={"swap", "languages", "generalised"})
    if isinstance(experiment, Classes):
        settings["dataset"] = plan.config.spaces[experiment.source].dataset
    return Job(
        "pair_classes" if isinstance(experiment, Classes) else "pair",
        [paths.fill(paths.PAIRS, experiment=name)],
        spaces | arguments["inputs"],
        arguments["files"],
        settings,
    )


def _add_scoring(
    plan: Plan, name: str, experiment: Experiment, method: Method, data: dict[str, str]
) -> str:
    is_auto = method.mapping == AUTO
    corrections = [entry.module for entry in CORRECTIONS.values()]
    mappings = [entry.module for entry in MAPPINGS.values() if entry.in_auto]
    fitting = Job(
        "fit",
        [paths.fill(paths.FIT, experiment=name, mapping=str(method.fitted))],
        data,
        settings={"mapping": str(method.fitted), "seed": plan.config.seed},
        modules=mappings + corrections if is_auto else [MAPPINGS[method.mapping].module],
    )
    scoring = Job(
        "score",
        [paths.fill(paths.SCORES, experiment=name, method=str(method))],
        {**data, "fit": plan.add(fitting)},
        settings={
            "correction": method.correction,
            "correction_settings": plan.config.correction_settings(method.correction),
            "candidates": experiment.candidates,
        },
        modules=corrections if is_auto else [entry_of(method.correction).module],
    )
    return plan.add(scoring)
