"""Read examples keyed by their class."""

from hubless.pipeline.job import running

with running(snakemake) as job:
    from hubless.formats.encoded import read_origin
    from hubless.formats.sources.features import read_features
    from hubless.formats.spaces import read_class_column
    from hubless.pipeline.finishing import finish_space

    path = job.file("file")
    space = read_features(
        path, dataset=job.params["dataset"], classes=job.file("classes"), **job.params["reading"]
    )
    classes = read_class_column(path) if read_origin(path) else None
    finish_space(job, space.replace(classes=classes or ()))
