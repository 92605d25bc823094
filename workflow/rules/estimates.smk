# What each job asks a scheduler for, and what a dry run says that they need together.

import atexit

from hubless.pipeline import sizes
from hubless.pipeline.describing import substitutes_of
from hubless.pipeline.estimates import Planned, show_estimate
from hubless.pipeline.resources import need, request


def megabytes_of(file):
    """The unpacked size of a job's file or, if that is yet to be made, the size to expect."""
    *_, folder, name = Path(file).absolute().parts
    stem, parent = Path(name).stem, Path(file).parent.parent.name
    if folder == "downloads" and stem in SOURCES:
        return sizes.of_source(SOURCES[stem].path)
    if not Path(file).exists() and parent == "tokens" and folder in CORPORA:
        return CORPORA[folder].text_megabytes() / int(stem.partition("-of-")[2])
    if not Path(file).exists() and folder in ("word2vec", "spaces") and name_in(stem) in CORPUS_OF:
        space = settings_of([stem]).spaces[name_in(stem)]
        text = CORPUS_OF[name_in(stem)].text_megabytes()
        limit = space.limit if folder == "spaces" else None
        return sizes.of_vectors(text, settings.word2vec_of(space)["dimensions"], limit)
    return sizes.of_source(Path(file))


def need_of(name, wildcards, files):
    params = params_of(name, wildcards)
    if name == "tokenise":
        params["kind"] = corpus_of(wildcards).kind
    elif name == "download":
        files = [download_of(wildcards).path]
    return need(name, params, list(map(megabytes_of, files)), settings.folds)


def memory(name):
    return lambda wildcards, input, attempt: request(need_of(name, wildcards, input), attempt)[0]


def minutes(name):
    return lambda wildcards, input, attempt: request(need_of(name, wildcards, input), attempt)[1]


def planned(job):
    name = job.rule.name
    if name == "download":
        path = download_of(job.wildcards).path
        disk = 0 if path.exists() else sizes.of_download(path)
    else:
        disk = sum(map(megabytes_of, job.output))
        disk /= sizes.PARQUET_TEXT if name == "tokenise" else 1
        # While it trains, word2vec keeps its text, and two matrices in its saved state.
        disk += 2 * disk + sum(map(megabytes_of, job.input)) if name == "word2vec" else 0
    needed = need_of(name, job.wildcards, job.input)
    threads = params_of(name, job.wildcards).get("word2vec", {}).get("threads", job.threads)
    return Planned(name, needed, threads, disk)


def show_estimate_after_dry_run():
    def show():
        if workflow.dryrun and workflow.dag:
            jobs = {*workflow.dag.needrun_jobs(), *workflow.dag.finished_jobs}
            jobs = [job for job in jobs if job.rule.name in MADE_FROM]
            show_estimate(list(map(planned, jobs)), substitutes_of(settings))

    if workflow.modifier.is_main_snakefile():
        atexit.register(show)  # Snakemake has no hook for a dry run.
