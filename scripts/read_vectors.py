"""Read a file of vectors."""

from hubless.formats.vectors import read_vectors
from hubless.pipeline.finishing import finish_space
from hubless.pipeline.job import Job


def main(job: Job) -> None:
    finish_space(job, read_vectors(job.files["vectors"], job.settings["limit"]))
