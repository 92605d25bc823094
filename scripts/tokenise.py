"""Turn a corpus into the plain text that word2vec reads."""

from hubless.datasets.tokenise import wikipedia_sample, write_tokens
from hubless.pipeline.job import Job


def main(job: Job) -> None:
    write_tokens(job.files.get("corpus") or wikipedia_sample(), job.output, **job.settings)
