"""Link two tables with hubless and with the baseline, and score both against the right links."""

from hubless.pipeline.job import running

with running(snakemake) as job:
    import pyarrow as pa

    from hubless.formats.artefacts import write_table
    from hubless.linking.baseline import tfidf_links
    from hubless.linking.columns import row_texts
    from hubless.linking.tables import Linkage, read_tables
    from hubless.linking.truth import score_links, true_links

    left, right, truth = map(job.file, ("left", "right", "pairs"))
    tables, columns = read_tables(left, right, None), job.params["columns"]
    baseline = tfidf_links(*row_texts(tables, columns))
    linkage = Linkage(left, right, columns=columns, truth=truth)
    scores = {"tfidf": score_links(baseline, true_links(truth, tables)), "link": linkage.scores}
    rows = [
        {"method": method, "fold": 0, "metric": f"link_{metric}", "value": value}
        for method, figures in scores.items()
        for metric, value in (figures or {}).items()
    ]
    write_table(job.output.measures, pa.Table.from_pylist(rows), job.notes())
    write_table(job.output.links, linkage.links.to_arrow(), job.notes(weights=linkage.weights))
