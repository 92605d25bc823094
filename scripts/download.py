"""Fetch a URL into the data folder, and note where it lies."""

from hubless.pipeline.job import running

with running(snakemake) as job:
    import os

    from hubless.downloads.fetching import fetch
    from hubless.formats.atomic import atomic_output
    from hubless.pipeline.config import Downloads

    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    job.fetched = job.data_dir / job.params["place"]
    if variable := job.params["url_variable"]:
        options = {key: job.params[key] for key in ("sha256", "head_lines")}
        # Not params, since these cannot change the file, and so must rerun nothing.
        patience = Downloads(**snakemake.config.get("downloads") or {})
        options |= patience.model_dump(include={"attempts", "timeout"})
        fetch(os.environ[variable], job.fetched, **options)
    with atomic_output(job.output.location) as scratch:
        scratch.write_bytes(os.fsencode(job.params["place"]) + b"\n")
