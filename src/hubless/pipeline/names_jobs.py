"""The jobs of a names experiment: records -> clusters -> measures."""

from hubless.names.registry import METHODS
from hubless.pipeline import paths
from hubless.pipeline.config import Names
from hubless.pipeline.job import Job
from hubless.pipeline.plan import Plan
from hubless.pipeline.sources import file_arguments


def add_names(plan: Plan, name: str, experiment: Names) -> str:
    """Returns the path of the experiment's measures."""
    config = plan.config
    sources = experiment.model_dump(include={"records", "dtd"})
    settings = experiment.model_dump(include={"abbreviate", "names", "records_per_name"})
    is_drawn = experiment.records_per_name or isinstance(experiment.names, int)
    reading = Job(
        "draw_records",
        [paths.fill(paths.RECORDS, experiment=name)],
        **file_arguments(plan, f"experiments.{name}", sources),
        settings=settings | {"folds": config.folds if is_drawn else 1, "seed": config.seed},
    )
    records = {"records": plan.add(reading)}
    clusters = {
        method: plan.add(
            Job(
                "cluster",
                [paths.fill(paths.CLUSTERS, experiment=name, method=method)],
                records,
                settings={"method": method, "seed": config.seed},
                modules=[f"hubless.names.{METHODS[method].function.partition(':')[0]}"],
            )
        )
        for method in config.methods_of(experiment)
    }
    outputs = [
        paths.fill(path, experiment=name) for path in (paths.NAME_MEASURES, paths.NAME_CURVES)
    ]
    return plan.add(Job("measure_names", outputs, {**records, "clusters": clusters}))
