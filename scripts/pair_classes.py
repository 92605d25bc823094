"""Pair each example with its class, and mark the test examples if they are fixed."""

from hubless.pipeline.job import running

with running(snakemake) as job:
    import numpy as np

    from hubless.datasets.pairing import equal_keys, known_class_rows, xlsa_examples
    from hubless.formats.folds import PairRows, write_pairs
    from hubless.formats.sources.features import read_test_classes
    from hubless.formats.sources.xlsa17 import read_xlsa_split
    from hubless.formats.spaces import read_class_column, read_keys

    classes, dataset = read_keys(job.input.target), job.params["dataset"]
    given = read_class_column(job.input.source) or read_keys(job.input.source)
    examples, labels = equal_keys([name or "" for name in given], classes)
    test = None
    if path := job.file("test_classes"):
        unseen = read_test_classes(path, dataset=dataset)
        test = np.isin(labels, known_class_rows(unseen, classes, path))
    elif path := job.file("splits"):
        split = read_xlsa_split(path, dataset=dataset)
        examples, test = xlsa_examples(split, labels, job.params["generalised"], path)
        labels = labels[examples]
    pairs = PairRows(examples, labels)
    write_pairs(job.output.pairs, pairs, test, job.notes(out_of_vocabulary=0))
