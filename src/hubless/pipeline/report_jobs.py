"""The jobs that show a run: the theory, the studies, tables, figures and the report."""

from typing import Any

from hubless.matching.method import Method
from hubless.pipeline import paths
from hubless.pipeline.code import PACKAGE
from hubless.pipeline.config import Names
from hubless.pipeline.describing import config_in_use, describe
from hubless.pipeline.job import Job
from hubless.pipeline.plan import Plan

SIMULATIONS = ("lemma1", "theorem1", "theorem2", "theorem3", "sample")
THEORY_FIGURES = ("theory-claims", "theory-spread", "theory-density")
NONLINEAR = ("kernel-ridge", "network")
TABLE_ENDINGS = ("md", "tex", "csv")


def add_reporting(plan: Plan) -> list[str]:
    """After the metrics. Returns the run's last outputs."""
    config = plan.config
    settings = {
        "experiments": {name: describe(config, config.experiments[name]) for name in config.run}
    }
    inputs: dict[str, Any] = {
        "metrics": paths.METRICS,
        "experiments": {name: _outputs_of(plan, name) for name in config.run},
        "theory": _add_theory(plan) if config.theory else {},
    }
    published = {"published": str(plan.root / "resources" / "published.tsv")}
    tables = _tables(plan, inputs, published, settings)
    figures = _figures(plan, inputs, settings)
    shown = {"captions": plan.add(figures), **{path: path for path in figures.outputs[1:]}}
    report = Job(
        "html_report",
        [paths.REPORT],
        inputs | {"leads": paths.LEADS, "figures": shown},
        published | {"template": str(PACKAGE / "reporting" / "report.html.j2")},
        settings | {"config": config_in_use(config)},
    )
    return [plan.add(tables), *tables.outputs[1:], plan.add(report)]


def _tables(
    plan: Plan, inputs: dict[str, Any], files: dict[str, str], settings: dict[str, Any]
) -> Job:
    matches = any("fits" in outputs for outputs in inputs["experiments"].values())
    sheets = {"table1": True, "tuning": matches, "theory": plan.config.theory}
    written, obsolete = _divide(
        {
            paths.fill(paths.TABLE, sheet=sheet, ending=ending): wanted
            for sheet, wanted in sheets.items()
            for ending in TABLE_ENDINGS
        }
    )
    own = {"seed": plan.config.seed, "obsolete": obsolete}
    return Job("tables", [*written, paths.LEADS], inputs, files, settings | own)


def _figures(plan: Plan, inputs: dict[str, Any], settings: dict[str, Any]) -> Job:
    """Each figure is drawn for the experiments that ran what it shows, if any did."""
    outputs = inputs["experiments"]
    matching = [name for name in outputs if "fits" in outputs[name]]
    ridge = [name for name in matching if {"ridge-xy", "ridge-yx"} & set(outputs[name]["fits"])]
    cca = [name for name in matching if "cca" in outputs[name]["fits"]]
    nonlinear = [
        name
        for name in matching
        if any({f"{one}-xy", f"{one}-yx"} <= set(outputs[name]["scores"]) for one in NONLINEAR)
    ]
    figures = {
        "occurrences": matching,
        "accuracy-hubness": matching,
        "penalty": ridge,
        "norms": ridge,
        "nonlinear-direction": nonlinear,
        "cca-hubs": cca,
        "names-precision-recall": [name for name in outputs if name not in matching],
        **{name: list(outputs) if plan.config.theory else [] for name in THEORY_FIGURES},
    }
    written, obsolete = _divide(
        {paths.fill(paths.FIGURE, figure=name): bool(shown) for name, shown in figures.items()}
    )
    studied = {
        name: outputs[name] | {"cca": _add_cca_study(plan, name, outputs[name])} for name in cca
    }
    return Job(
        "figures",
        [paths.CAPTIONS, *written],
        inputs | {"experiments": outputs | studied},
        settings=settings | {"figures": figures, "obsolete": obsolete},
    )


def _add_cca_study(plan: Plan, name: str, outputs: dict[str, Any]) -> str:
    inputs = {role: outputs[role] for role in ("source", "target", "splits")}
    study = Job(
        "study_cca",
        [paths.fill(paths.CCA_STUDY, experiment=name)],
        inputs | {"fit": outputs["fits"]["cca"]},
        settings=plan.config.experiments[name].model_dump(include={"candidates"}),
    )
    return plan.add(study)


def _divide(wanted: dict[str, bool]) -> tuple[list[str], list[str]]:
    """The files to write, and those that an earlier config may have left to go stale."""
    return [path for path in wanted if wanted[path]], [path for path in wanted if not wanted[path]]


def _add_theory(plan: Plan) -> dict[str, str]:
    outputs = {name: paths.fill(paths.SIMULATION, simulation=name) for name in SIMULATIONS}
    plan.add(Job("simulate_theory", list(outputs.values()), settings={"seed": plan.config.seed}))
    return outputs


def _outputs_of(plan: Plan, name: str) -> dict[str, Any]:
    """By the roles of `reporting.experiments.Experiment.paths`."""
    experiment = plan.config.experiments[name]
    if isinstance(experiment, Names):
        patterns = {"names": paths.NAME_MEASURES, "curves": paths.NAME_CURVES}
        return {role: paths.fill(pattern, experiment=name) for role, pattern in patterns.items()}
    scores = plan.jobs[paths.fill(paths.MEASURES, experiment=name)].inputs["scores"]
    scoring = {method: plan.jobs[path].inputs for method, path in scores.items()}
    data = next(iter(scoring.values()))
    return {
        **{role: data[role] for role in ("source", "target", "splits")},
        "pairs": paths.fill(paths.PAIRS, experiment=name),
        "scores": scores,
        "fits": {str(Method.parse(method).fitted): used["fit"] for method, used in scoring.items()},
    }
