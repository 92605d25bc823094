"""Reduce a space by Gaussian random projection."""

from hubless.datasets.projection import project
from hubless.formats.spaces import Space, read_space
from hubless.pipeline.finishing import finish_space
from hubless.pipeline.job import Job


def main(job: Job) -> None:
    keys, matrix = read_space(job.inputs["space"])
    projected = project(matrix, job.settings["dimensions"], job.settings["seed"])
    finish_space(job, Space(keys, projected))
