"""The last step of every script that builds a space."""

from typing import Any

from hubless.arrays import unit_length
from hubless.formats.spaces import Space, write_space
from hubless.pipeline.job import Job


def finish_space(job: Job, space: Space, **facts: Any) -> None:
    """Apply the job's `limit` and `unit_length`, and write its output."""
    kept = slice(job.params.get("limit"))
    matrix = space.matrix[kept]
    matrix = unit_length(matrix) if job.params.get("unit_length") else matrix
    space = space.replace(keys=space.keys[kept], matrix=matrix, classes=space.classes[kept])
    facts = (space.origin._asdict() if space.origin else {}) | {"rows_of": space.rows_of} | facts
    write_space(job.output.space, space, job.notes(key_heading=space.key_heading, **facts))
