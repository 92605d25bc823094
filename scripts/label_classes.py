"""Give each class of the examples its vector."""

from hubless.datasets.class_vectors import class_vectors
from hubless.formats.spaces import read_keys, read_space
from hubless.pipeline.finishing import finish_space
from hubless.pipeline.job import Job


def main(job: Job) -> None:
    names = read_keys(job.inputs["source"])
    finish_space(job, class_vectors(names, read_space(job.inputs["target"])))
