"""Fetch a URL into the data folder, and note where it lies."""

from hubless.formats.atomic import write_text
from hubless.formats.download import download
from hubless.pipeline.job import Job


def main(job: Job) -> None:
    place = download(destination=job.files["destination"], **job.settings, **job.means)
    write_text(job.output, f"{place.absolute().as_uri()}\n")
