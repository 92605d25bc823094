"""Fetch a URL into the data folder, and note where it lies."""

import os
from pathlib import Path

from hubless.formats.atomic import write_text
from hubless.pipeline.fetching import fetch
from hubless.pipeline.job import Job


def main(job: Job) -> None:
    place = Path(job.files["destination"])
    url = os.environ[job.means["url_variable"]]
    fetch(url, place, job.settings["sha256"], **job.means["options"])
    write_text(job.output, f"{place.absolute().as_uri()}\n")
