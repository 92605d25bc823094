"""The default of `disambiguate` against the TF-IDF baseline: mean pairwise F over names.

python -m benchmarks.authors FOLDER    # holding han.tsv and kim.tsv
"""

import sys
import time
import warnings
from pathlib import Path

import polars as pl

from benchmarks.author_sets import collections, scored_names
from hubless.errors import HublessWarning
from hubless.names.protocol import cluster_records, score_clusters
from hubless.names.registry import DEFAULT_METHOD


def name_scores(fields: pl.DataFrame, method: str) -> pl.DataFrame:
    scores, _ = score_clusters(fields, cluster_records(fields, method))
    return scores.filter(metric="f").join(scored_names(fields), on="name")


def main(folder: Path) -> None:
    warnings.simplefilter("ignore", HublessWarning)
    print("Each cell is the baseline, then the default.\n")
    print("| collection | names | tuning names | held-out names | all | CPU seconds |")
    print("|---|---|---|---|---|---|")
    for title, files in collections(folder, seed=0).items():
        columns = []
        for method in ("tfidf-average", DEFAULT_METHOD):
            start = time.process_time()
            scores = pl.concat(name_scores(fields, method) for fields in files)
            seconds = time.process_time() - start
            parts = scores.filter(tuned=True), scores.filter(tuned=False), scores
            columns.append(
                [f"{part['value'].to_numpy().mean():.3f}" for part in parts] + [f"{seconds:.1f}"]
            )
        cells = [title, str(scores.height), *map(", ".join, zip(*columns, strict=True))]
        print(f"| {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
