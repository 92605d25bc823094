"""Rescale the axes of the first fold's CCA, and follow its accuracy and hubness."""

from hubless.pipeline.job import running

with running(snakemake) as job:
    import pyarrow as pa

    from hubless.evaluation.cca_study import rescale_axes
    from hubless.formats.artefacts import write_table
    from hubless.formats.folds import read_folds
    from hubless.formats.spaces import read_space
    from hubless.matching.storage import load_model

    source, target = read_space(job.input.source).matrix, read_space(job.input.target).matrix
    model, fold = load_model(job.input.model), next(read_folds(job.input.splits))
    rows = rescale_axes(model, source, target, fold, job.params["candidates"])
    write_table(job.output.study, pa.Table.from_pylist(list(rows)), job.notes())
