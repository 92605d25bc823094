"""Encode one shard of the texts or photos, going on from where a killed job stopped."""

from hubless.pipeline.job import running

with running(snakemake) as job:
    from hubless.encoding.encode import encode_file
    from hubless.formats.texts import TextColumns

    columns = job.params["columns"]
    encode_file(
        job.file("file"),
        job.output.shard,
        job.file("model") or job.params["model"],
        columns=TextColumns(**columns | {"text": tuple(columns["text"])}),
        **{key: job.params[key] for key in ("prompt", "encoding", "limit", "shard", "shards")},
    )
