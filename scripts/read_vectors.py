"""Read a file of vectors."""

from hubless.pipeline.job import running

with running(snakemake) as job:
    from hubless.formats.vectors import read_vectors
    from hubless.pipeline.finishing import finish_space

    space = read_vectors(job.file("file"), job.params["limit"], **job.params["reading"])
    finish_space(job, space.without_zeros())
