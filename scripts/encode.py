"""Encode one shard of the texts or photos, going on from where a killed job stopped."""

from hubless.pipeline.job import running

with running(snakemake) as job:
    from hubless.encoding.encode import encode

    columns = job.params["columns"]
    encode(
        job.file("file"),
        job.file("model") or job.params["model"],
        column=columns["text"],
        key_column=columns["key"],
        class_column=columns["class_name"],
        output=job.output.shard,
        shard=job.params["part"],
        **{key: job.params[key] for key in ("prompt", "precision", "encoding", "limit")},
    )
