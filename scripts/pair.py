"""Look up a dictionary's pairs, or pair equal keys."""

import numpy as np

from hubless.datasets.pairing import equal_keys
from hubless.formats.folds import PairRows, write_pairs
from hubless.formats.pairs import Pairs, read_pairs
from hubless.formats.spaces import read_keys
from hubless.pipeline.job import Job


def main(job: Job) -> None:
    keys = read_keys(job.inputs["source"]), read_keys(job.inputs["target"])
    parts = [read_pairs(path, *keys, **job.settings) for path in job.files.values()]
    if "pairs" not in job.files:
        source, target = equal_keys(*keys)
        parts.insert(0, Pairs(source, target, len(source), len(source)))
    pairs = PairRows(*np.hstack([[part.source, part.target] for part in parts]))
    test = np.arange(len(pairs.source)) >= len(parts[0].source) if len(parts) > 1 else None
    missing = sum(part.total for part in parts) - len(pairs.source)
    write_pairs(job.output, pairs, test, job.notes(out_of_vocabulary=missing))
