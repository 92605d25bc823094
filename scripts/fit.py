"""Tune and fit one mapping on the training pairs of every fold."""

from hubless.formats.folds import read_folds
from hubless.formats.spaces import read_space
from hubless.mappings.training import Training
from hubless.matching.fitting import fit_model
from hubless.matching.method import Method
from hubless.matching.storage import save_models
from hubless.pipeline.job import Job


def main(job: Job) -> None:
    source, target = (read_space(job.inputs[side]).matrix for side in ("source", "target"))
    method, seed = Method.parse(job.settings["mapping"]), job.settings["seed"]
    trainings = (
        Training.of(source[train.source], target[train.target], source, target, seed)
        for train, _ in read_folds(job.inputs["splits"])
    )
    save_models(job.output, [fit_model(method, training) for training in trainings], job.notes())
