"""`auto` on the benchmark's languages: its time and MAP beside an older hubless, and with spelling.

python -m benchmarks.words RESULTS DATA [--older CHECKOUT] [--languages fr de] [--fold 0]

RESULTS is the folder of a run of config/benchmark.yaml, which has the word vectors, and DATA its
`data_dir`. The split is that run's fold. Each fit has its own process, and CPU time counts.
"""

import argparse
import json
import os
import subprocess
import sys
import time
import warnings
from pathlib import Path

import numpy as np

import hubless
from hubless.datasets.splits import make_folds
from hubless.formats.folds import PairRows
from hubless.formats.pairs import pair_rows

LANGUAGES = ("cs", "de", "fr", "ru", "ja", "hi")


def measure(asked: argparse.Namespace, language: str, spelling: bool) -> dict[str, object]:
    """With whichever hubless is on the path, so by names that every version has."""
    (source_keys, x), (target_keys, y) = (
        hubless.read_vectors(asked.results / f"spaces/novels-{name}.parquet")
        for name in (language, "en")
    )
    dictionary = asked.data / f"bilingual/dictionaries/{language}-en.tsv"
    pairs = PairRows(*pair_rows(dictionary, source_keys, target_keys)[:2])
    split = {"disjoint": False, "test_share": 0.2, "by_class": False, "seed": 0}
    train, test = make_folds(pairs, None, folds=asked.fold + 1, **split)[-1]
    hubless.Matcher("contrastive+csls").fit(x[:50, :5], y[:50, :5]).score(x[:9, :5], y[:9, :5])

    matcher = hubless.Matcher(asked.method, **({"spelling": True} if spelling else {}))
    keys = {"source_keys": source_keys, "target_keys": target_keys} if spelling else {}
    started = time.process_time()
    matcher.fit(x[train.source], y[train.target], x, y, **keys)
    seconds = time.process_time() - started

    # As the workflow: the test queries against the test targets.
    queries, labels = np.unique(test.source), np.unique(test.target)
    words = np.array(source_keys)[queries], np.array(target_keys)[labels]
    keys = {"query_keys": words[0], "label_keys": words[1]} if spelling else {}
    ranked = labels[matcher.top_k(x[queries], y[labels], len(labels), **keys)[0]]
    hits = np.isin(queries[:, None] * len(y) + ranked, test.source * len(y) + test.target)
    precisions = (hits * hits.cumsum(1) / np.arange(1, len(labels) + 1)).sum(1) / hits.sum(1)
    same = [a for a, b in zip(*test, strict=True) if source_keys[a] == target_keys[b]]
    return {
        "seconds": round(seconds, 1),
        "map": round(100 * precisions.mean(), 2),
        "without identical": round(100 * precisions[~np.isin(queries, same)].mean(), 2),
        "chose": matcher.method_,
    } | {name: value for name, value in matcher.settings_.items() if "spelling" in name}


def in_own_process(language: str, run: str, older: Path | None) -> dict[str, float]:
    path = {"PYTHONPATH": str(older / "src")} if older and run == "older" else {}
    command = [sys.executable, __file__, *sys.argv[1:], "--one", language, run]
    return json.loads(subprocess.check_output(command, env=os.environ | path))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("results", type=Path)
    parser.add_argument("data", type=Path)
    parser.add_argument("--older", type=Path, help="a checkout of the version to compare with")
    parser.add_argument("--languages", nargs="+", default=LANGUAGES)
    parser.add_argument("--runs", nargs="+", default=["older", "vectors", "spelling"])
    parser.add_argument("--method", default="auto")
    parser.add_argument("--fold", type=int, default=0)
    parser.add_argument("--one", nargs=2, help=argparse.SUPPRESS)
    asked = parser.parse_args()
    if asked.one:
        warnings.simplefilter("ignore", hubless.HublessWarning)
        print(json.dumps(measure(asked, asked.one[0], asked.one[1] == "spelling")))
        return
    for language in asked.languages:
        found = {}
        for run in (run for run in asked.runs if run != "older" or asked.older):
            found[run] = in_own_process(language, run, asked.older)
            print(language, run, found[run], flush=True)
        if {"older", "vectors"} <= found.keys():
            share = found["vectors"]["seconds"] / found["older"]["seconds"]
            print(f"{language}: {share:.2f} of the older version's time", flush=True)


if __name__ == "__main__":
    main()
