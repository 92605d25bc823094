"""The default run, in results/, reproduces the paper's synthetic task and is led by `auto`."""

import polars as pl

metrics = pl.read_parquet("results/metrics.parquet")
means = metrics.group_by("experiment", "method", "metric").agg(pl.col("value").mean())
found = {(row[0], row[1], row[2]): row[-1] for row in means.iter_rows()}
published = pl.read_csv("resources/published.tsv", separator="\t").filter(
    data="synthetic", metric="map"
)
assert published.height == 5
for method, value in published.select("method", "value").iter_rows():
    measured = found["synthetic", method, "map"]
    assert abs(measured - value) <= (6 if method == "ridge-xy" else 3), (method, measured, value)
assert found["synthetic", "ridge-yx", "n1"] < 1 < 10 < found["synthetic", "ridge-xy", "n1"]
words = [found["wiki-sample", method, "map"] for method in ("ridge-xy", "ridge-yx", "auto")]
assert words == sorted(words), words
print("The default run agrees with the paper.")
