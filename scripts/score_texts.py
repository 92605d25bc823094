"""Rank the test queries of every fold with a method that reads their texts."""

from hubless.pipeline.job import running

with running(snakemake) as job:
    from hubless.datasets.joining import require_one_model
    from hubless.evaluation.protocol import own_passages
    from hubless.formats.artefacts import read_notes
    from hubless.formats.folds import read_folds, write_scores
    from hubless.formats.spaces import read_space
    from hubless.formats.texts import TextColumns, read_texts
    from hubless.retrieval.corpus import Queries
    from hubless.retrieval.protocol import score_fold, unsplit

    spaces, texts = [], []
    for side, name in (("source", "queries"), ("target", "documents")):
        spaces.append(space := read_space(job.input.get(side)))
        how = read_notes(job.input.get(side))["items"]
        items = read_texts(job.file(name), TextColumns(**how["columns"]), how["encoding"])
        by_key = {item.key: item.content for item in items}
        texts.append([by_key[key] for key in space.keys])
    source, target = spaces
    require_one_model(source, target)
    plain = unsplit(texts[1], target.matrix, job.params["language"])
    queries, method = Queries(texts[0], source.matrix), job.params["method"]
    scores = [
        score_fold(
            method,
            plain,
            queries,
            fold,
            job.params["candidates"],
            own_passages(source, target, fold.test),
        )
        for fold in read_folds(job.input.splits)
    ]
    write_scores(job.output.scores, scores, job.notes())
