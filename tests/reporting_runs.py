"""A config and data for the reporting tests."""

import numpy as np
from workflow_runs import snakemake

from hubless.formats.spaces import Space, write_space

AWKWARD_NAME = r"=1+1 <i>$\frac{a$ | **b** ../x_$(y)"
AWKWARD_NOTE = (
    "<script>alert(1)</script> \\input{x} 100% & [a](b) `c` {{ 7*7 }} é 日本 ж\n# d \x1b[2J"
)
AWKWARD_KEY = "<b>&amp;"
MIXED = {
    "data_dir": "data",
    "folds": 2,
    "run": ["w-cs-en", "w-de-en", AWKWARD_NAME, "authors"],
    "methods": ["ridge-xy", "ridge-yx"],
    "grids": {"ridge-xy": {"penalty": [1, 10]}},
    "spaces": {name: {"vectors": f"{name}.parquet"} for name in ("cs", "de", "en", "fr")},
    "experiments": {
        "w-cs-en": {
            "task": "pairs",
            "source": "cs",
            "target": "en",
            "pairs": ["pairs.tsv", "https://ann:secret@example.invalid/pairs.tsv?token=secret"],
            "published": "cs-en",
        },
        "w-de-en": {
            "task": "pairs",
            "source": "de",
            "target": "en",
            "pairs": ["gone.tsv", "pairs.tsv"],
            "published": "de-en",
        },
        AWKWARD_NAME: {
            "task": "pairs",
            "source": "fr",
            "target": "en",
            "extra_methods": ["cca", "kernel-ridge-xy", "kernel-ridge-yx", "ridge-yx+sinkhorn"],
            "note": AWKWARD_NOTE,
        },
        "authors": {
            "task": "names",
            "records": "records.tsv",
            "methods": ["xing", "idf", "learned"],
            "published": "dblp",
        },
    },
}


def write_data(folder):
    rng = np.random.default_rng(0)
    keys = [f"{AWKWARD_KEY}{row}" for row in range(300)]
    hidden = rng.standard_normal((len(keys), 40))
    for name in MIXED["spaces"]:
        view = hidden @ rng.standard_normal((40, 20))
        write_space(folder / "data" / f"{name}.parquet", Space(keys, view))
    pairs = [f"{key}\t{key}\n" for key in [*keys, "one", "two", "three"]]
    (folder / "data" / "pairs.tsv").write_text("".join(pairs))
    records = [
        f"{name}\t{name}{author}\t{' '.join(rng.choice(topics, 3))}\n"
        for name in ("J. Smith", "A. Nother")
        for author, topics in enumerate(np.array([f"topic{c}" for c in "abcdefghi"]).reshape(3, 3))
        for _ in range(5)
    ]
    (folder / "data" / "records.tsv").write_text("name\tauthor_id\ttitle\n" + "".join(records))


def run_jobs(folder, config):
    """Run the workflow, and return the folder of results."""
    run = snakemake(folder, config, cores=2)
    assert run.ok, run.output
    return folder / "results"
