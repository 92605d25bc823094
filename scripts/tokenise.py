"""Tokenise one part of a corpus's files."""

from hubless.pipeline.job import running

with running(snakemake) as job:
    from pathlib import Path

    from hubless.datasets.corpus import Corpus, wikipedia_sample
    from hubless.datasets.tokenise import write_tokens

    corpus = Corpus(Path(job.file("corpus") or wikipedia_sample()), **job.params["reading"])
    write_tokens(corpus, job.output.tokens, job.params["part"], job.notes())
