"""Reduce a space by Gaussian random projection."""

from hubless.pipeline.job import running

with running(snakemake) as job:
    from hubless.datasets.projection import project
    from hubless.formats.artefacts import read_notes
    from hubless.formats.spaces import read_space
    from hubless.pipeline.finishing import finish_space

    space = read_space(job.input.space)
    projected = project(space.matrix, job.params["dimensions"], job.params["seed"])
    notes = read_notes(job.input.space)
    space = space.replace(matrix=projected, origin=None, key_heading=notes.get("key_heading"))
    finish_space(job, space, items=notes.get("items"))
