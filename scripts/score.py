"""Rank the test queries of every fold with one method."""

from hubless.pipeline.job import running

with running(snakemake) as job:
    import numpy as np

    from hubless.evaluation.protocol import own_passages, score_pairs, under_correction
    from hubless.formats.folds import read_folds, write_scores
    from hubless.formats.spaces import read_space
    from hubless.matching.method import Method
    from hubless.matching.storage import load_models
    from hubless.pipeline.plugins import import_plugins

    plugins = import_plugins(job.params["plugins"], job.data_dir)
    spaces = read_space(job.input.source), read_space(job.input.target)
    correction = Method.of(job.params["method"], plugins).correction
    settings = job.params["correction_settings"]
    models, folds = load_models(job.input.model, plugins), read_folds(job.input.splits)
    scores = []
    for fitted, (train, test) in zip(models, folds, strict=True):
        source, target = (
            fitted.with_keys(one.matrix, one.keys, at) for at, one in enumerate(spaces)
        )
        known, asked = (
            (source[np.unique(train.source)], None) if job.params["inductive"] else (source, test)
        )
        model = under_correction(
            fitted, correction, settings, known, asked, job.params["reference_size"]
        )
        own = own_passages(*spaces, test) if job.params["same_space"] else None
        scores.append(score_pairs(model, source, target, test, job.params["candidates"], own))
    write_scores(job.output.scores, scores, job.notes())
