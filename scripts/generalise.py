"""Let seen and unseen classes compete, with the seen ones' scores lowered as `classify` does."""

from hubless.pipeline.job import running

with running(snakemake) as job:
    import numpy as np
    import pyarrow as pa

    from hubless.classification.fitting import score_generalised
    from hubless.classification.ranking import seen_and_unseen
    from hubless.evaluation.protocol import under_correction
    from hubless.formats.artefacts import write_table
    from hubless.formats.folds import read_folds
    from hubless.formats.spaces import read_space
    from hubless.matching.method import Method
    from hubless.matching.storage import load_models
    from hubless.pipeline.plugins import import_plugins

    plugins = import_plugins(job.params["plugins"], job.data_dir)
    source, target = read_space(job.input.source).matrix, read_space(job.input.target).matrix
    method = Method.of(job.params["method"], plugins)
    correction = method.correction, job.params["correction_settings"]
    models, folds = load_models(job.input.model, plugins), read_folds(job.input.splits)
    rows: list[dict] = []
    for fitted, (train, test) in zip(models, folds, strict=True):
        if not len(train.source):  # no class is seen
            rows.append(dict.fromkeys(("seen", "unseen", "harmonic")))
            continue
        model = under_correction(fitted, *correction, source[train.source], None)
        scores = score_generalised(model, source, target, train, test)
        is_seen = np.isin(np.arange(len(target)), train.target)
        shares = seen_and_unseen(scores.right.target, scores.ranks == 1, is_seen)
        rows.append({"seen": shares["seen"], "unseen": shares["unseen"], "harmonic": shares["h"]})
    write_table(job.output.accuracies, pa.Table.from_pylist(rows), job.notes())
