"""Gather the shards of some texts or photos in one space."""

from hubless.pipeline.job import running

with running(snakemake) as job:
    from hubless.formats.artefacts import read_notes
    from hubless.formats.encoded import join_shards
    from hubless.formats.spaces import read_space
    from hubless.pipeline.finishing import finish_space

    joined = job.output.space
    join_shards(job.input.shards, joined)
    # For the report, which shows some of the texts and photos.
    items = {"path": job.file("file"), **job.params}
    finish_space(job, read_space(joined), **read_notes(joined), items=items)
