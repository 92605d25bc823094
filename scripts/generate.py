"""Generate one side of the synthetic task."""

from hubless.datasets.synthetic import synthetic_space
from hubless.pipeline.finishing import finish_space
from hubless.pipeline.job import Job


def main(job: Job) -> None:
    finish_space(job, synthetic_space(**job.settings))
