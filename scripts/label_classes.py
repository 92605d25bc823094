"""Give each class of the examples its vector."""

from hubless.pipeline.job import running

with running(snakemake) as job:
    from hubless.datasets.class_vectors import class_vectors
    from hubless.formats.spaces import read_class_column, read_keys, read_space
    from hubless.pipeline.finishing import finish_space

    classes = read_class_column(job.input.examples) or read_keys(job.input.examples)
    finish_space(job, class_vectors(filter(None, classes), read_space(job.input.names)))
