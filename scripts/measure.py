"""Measure the accuracy and hubness of each method and fold of an experiment."""

from hubless.pipeline.job import running

with running(snakemake) as job:
    import polars as pl

    from hubless.evaluation.measures import measure, measure_distinct, measure_search
    from hubless.formats.artefacts import read_table, with_plain_strings, write_table
    from hubless.formats.folds import read_scores
    from hubless.formats.spaces import read_keys

    task, rows = job.params["task"], []
    keys = [read_keys(space) for space in job.input.words]
    runs = zip(job.params["runs"], [*job.input.scores, *job.input.spelt], strict=True)
    for position, ((name, point), path) in enumerate(runs):
        method = name.removesuffix("+spelling")
        mark = "_spelling" * (method != name)
        for fold, scores in enumerate(read_scores(path)):
            measures = measure(scores)
            if keys:
                measures |= measure_distinct(scores, *keys)
            if task == "retrieval":
                measures |= measure_search(scores)
            if task == "classes":
                measures |= read_table(job.input.generalised[position]).to_pylist()[fold]
            else:
                del measures["macro_acc1"]
            rows += [
                {"method": method, "fold": fold, "metric": metric + mark, "value": value} | point
                for metric, value in measures.items()
                if value is not None
            ]
    table = pl.DataFrame(rows, infer_schema_length=None).to_arrow()
    write_table(job.output.measures, with_plain_strings(table), job.notes())
