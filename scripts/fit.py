"""Tune and fit one mapping on the training pairs of every fold."""

from hubless.pipeline.job import running

with running(snakemake) as job:
    import numpy as np

    from hubless.datasets.joining import require_one_model
    from hubless.formats.folds import read_folds
    from hubless.formats.spaces import read_space
    from hubless.mappings.registry import MAPPINGS
    from hubless.matcher import Matcher
    from hubless.matching.method import UNPAIRED
    from hubless.matching.model import Model
    from hubless.matching.pairs import as_training
    from hubless.matching.storage import save_models
    from hubless.pipeline.plugins import import_plugins

    spaces = read_space(job.input.source), read_space(job.input.target)
    (source_keys, source), (target_keys, target) = spaces
    mapping, is_inductive = job.params["mapping"], job.params["inductive"]
    same_space, spelling = bool(job.params["same_space"]), bool(job.params["spelling"])
    folds = list(read_folds(job.input.splits))
    has_pairs = len(folds[0].train.source) > 0  # it has none if every class is unseen
    same_space = same_space or not has_pairs
    if same_space or (mapping in MAPPINGS and MAPPINGS[mapping].one_space):
        require_one_model(*spaces)
    options = {"random_state": job.params["seed"], "grids": job.params["grids"]}
    options["plugins"] = dict(import_plugins(job.params["plugins"], job.data_dir))
    matcher = Matcher(mapping, same_space=same_space, spelling=spelling, **options)
    keys = {} if is_inductive else {"source_keys": source_keys, "target_keys": target_keys}
    models: list[Model] = []
    for train, _ in folds:
        if is_inductive or not (models and mapping in UNPAIRED):  # which no fold's pairs change
            sample = source[np.unique(train.source)] if is_inductive else source
            x, y = (source[train.source], target[train.target]) if has_pairs else (None, None)
            # A fit that fails is a result, which the tables report.
            matcher._fit(as_training(x, y, sample if len(sample) else None, target, **keys), False)
        models.append(matcher.model_)
    save_models(job.output.model, models, job.notes())
