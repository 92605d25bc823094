"""The jobs that show a run: the theory, the studies, tables, figures and the report."""

from typing import Any

from hubless.matching.method import Method
from hubless.pipeline import paths
from hubless.pipeline.config import Names
from hubless.pipeline.describing import describe
from hubless.pipeline.job import Job
from hubless.pipeline.plan import Plan

SIMULATIONS = ("lemma1", "theorem1", "theorem2", "theorem3", "sample")
TABLE_ENDINGS = ("md", "tex", "csv")


def add_reporting(plan: Plan) -> list[str]:
    """After the metrics. Returns the run's last outputs."""
    config = plan.config
    described = {name: describe(config, config.experiments[name]) for name in config.run}
    inputs = {
        "metrics": paths.METRICS,
        "experiments": {name: _outputs_of(plan, name) for name in config.run},
        "theory": _add_theory(plan) if config.theory else {},
    }
    published = {"published": str(plan.root / "resources" / "published.tsv")}
    matches = any(about["task"] != "names" for about in described.values())
    sheets = {"table1": True, "tuning": matches, "theory": config.theory}
    tables, obsolete = _divide(
        {
            paths.fill(paths.TABLE, sheet=sheet, ending=ending): wanted
            for sheet, wanted in sheets.items()
            for ending in TABLE_ENDINGS
        }
    )
    settings = {"experiments": described, "seed": config.seed, "obsolete": obsolete}
    return [plan.add(Job("tables", [*tables, paths.LEADS], inputs, published, settings))]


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
        "fits": {Method.parse(method).mapping: used["fit"] for method, used in scoring.items()},
    }
