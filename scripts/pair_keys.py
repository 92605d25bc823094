"""Look up a dictionary's pairs, or pair equal keys."""

from hubless.pipeline.job import running

with running(snakemake) as job:
    import numpy as np

    from hubless.datasets.joining import require_same_items
    from hubless.datasets.pairing import equal_keys
    from hubless.formats.artefacts import read_notes
    from hubless.formats.folds import PairRows, write_pairs
    from hubless.formats.pairs import Pairs, pair_rows
    from hubless.formats.spaces import read_keys, read_space

    keys = read_keys(job.input.source), read_keys(job.input.target)
    files = job.file("pairs"), job.file("test_pairs")
    headings = [read_notes(one).get("key_heading") for one in (job.input.source, job.input.target)]
    parts = [pair_rows(path, *keys, headings, **job.params["reading"]) for path in files if path]
    if not files[0]:
        source, target = equal_keys(*keys)
        spaces = read_space(job.input.source), read_space(job.input.target)
        # Arrays of one length are paired as the config says, and their accuracy is then measured.
        if keys[0] != keys[1] or all(space.rows_of for space in spaces):
            require_same_items(*spaces, (source, target))
        parts.insert(0, Pairs(source, target, len(source), len(source)))
    pairs = PairRows(*np.hstack([[part.source, part.target] for part in parts]))
    test = np.arange(len(pairs.source)) >= len(parts[0].source) if len(parts) > 1 else None
    missing = sum(part.total for part in parts) - len(pairs.source)
    write_pairs(job.output.pairs, pairs, test, job.notes(out_of_vocabulary=missing))
