"""Rank the test queries of every fold with one method."""

from hubless.formats.folds import read_folds, write_scores
from hubless.formats.spaces import read_space
from hubless.matching.protocol import score_pairs, under_correction
from hubless.matching.storage import load_models
from hubless.pipeline.job import Job


def main(job: Job) -> None:
    source, target = (read_space(job.inputs[side]).matrix for side in ("source", "target"))
    correction = job.settings["correction"], job.settings["correction_settings"]
    models, folds = load_models(job.inputs["fit"]), read_folds(job.inputs["splits"])
    scores = []
    for fitted, (_, test) in zip(models, folds, strict=True):
        model = under_correction(fitted, *correction, source, test)
        scores.append(score_pairs(model, source, target, test, job.settings["candidates"]))
    write_scores(job.output, scores, job.notes())
