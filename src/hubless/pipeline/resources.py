"""The memory and time that a job asks a scheduler for, from the size of what it reads.

`python -m benchmarks.resources` compares these requests with what a run used.
"""

import math
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

from hubless.matching.method import Method
from hubless.pipeline.sizes import of_source, of_vectors

# The priority of the jobs that read users' files, so that a fault in one shows early.
BAD_INPUT_FIRST = 1
# For the Snakemake process that runs beside each job, and for a slow shared file system.
OVERHEAD_MB = 400
OVERHEAD_MINUTES = 5
# A request is about this many times what the job is expected to take.
TIME_MARGIN = 2
# Minutes to tokenise an unpacked MB.
TOKENISING = {"text": 0.002, "japanese": 0.01, "dump": 0.02}
# A row of a space whose file is read only in part: 4,096 dimensions of float32.
WIDEST_ROW_MB = 0.016

# Above these sizes, encoding is split into shards, although each one loads the model again.
LARGE_MB = {"texts": 1, "images": 10}


def is_large(kind: str, path: Path) -> bool:
    return of_source(path) > LARGE_MB[kind]


class Need(NamedTuple):
    megabytes: float
    minutes: float


# Each fit's fixed memory (mostly a kernel matrix), and its minutes per MB of input and per fold.
FITS = {
    **dict.fromkeys(("auto", "no-pairs"), Need(1500, 0.2)),
    **dict.fromkeys(("contrastive", "self-learning"), Need(600, 0.04)),
    **dict.fromkeys(("kernel-ridge", "kernel-ridge-xy", "kernel-ridge-yx"), Need(1500, 0.04)),
    **dict.fromkeys(("network-xy", "network-yx"), Need(400, 0.1)),
    "ensemble": Need(1000, 0.04),
    "no-pairs-no-keys": Need(800, 0.04),
}
LINEAR_FIT = Need(400, 0.01)


def request(need: Need, attempt: int = 1) -> tuple[int, int]:
    """The megabytes and minutes to ask for, both doubled at every retry."""
    megabytes, minutes = OVERHEAD_MB + need.megabytes, OVERHEAD_MINUTES + need.minutes
    return math.ceil(megabytes) * 2 ** (attempt - 1), math.ceil(minutes) * 2 ** (attempt - 1)


def need(rule: str, params: Mapping[str, Any], sizes: list[float], folds: int) -> Need:
    """What a job needs, from the unpacked megabytes of each file that it reads."""
    size = sum(sizes)
    # Only the rows in pairs are fitted and ranked. The smallest file, the splits, shows how many.
    paired = min(size, 400 + 100 * min(sizes, default=0))
    match rule:
        case "download":
            return Need(200, 0.002 * size)
        case "tokenise":
            return Need(600, TOKENISING[params["kind"]] * size / params["part"][1])
        case "word2vec":
            word2vec = params["word2vec"]
            # Each word has two vectors, and writing them takes a copy of one.
            vectors = 3 * of_vectors(size, word2vec["dimensions"])
            steps = size * word2vec["epochs"] * (100 + word2vec["dimensions"])
            return Need(400 + vectors, 4e-5 * steps / word2vec["threads"] + 0.002 * size)
        case "generate":
            size = 4 * params["size"] * params["dimensions"] / 1e6
            view = params["latent"] * params["dimensions"] / 1e6
            return Need(300 + 8 * view + 3 * size, 1e-8 * params["latent"] * params["size"])
        case "read_space" if params["kind"] == "model":
            return Need(max(4000, size), 15)
        case "read_space" if params["kind"] in ("vectors", "trained"):
            kept = min(size, (params["limit"] or math.inf) * WIDEST_ROW_MB)
            return Need(
                400 + 3 * kept, 0.005 * size if params["kind"] == "vectors" else 0.001 * kept
            )
        case "encode":  # a model of BERT's size on one core, for an MB of text or of photos
            per_megabyte = 20 if params["kind"] == "texts" else 0.5
            return Need(3000, 10 + per_megabyte * size / params["part"][1])
        case "pair" | "measure":  # only keys are read
            return Need(400 + 0.2 * size, 0)
        case "fit" | "generalise":  # the second fits again, untuned
            fit = FITS.get(Method.of(params["mapping"]).mapping, LINEAR_FIT)
            if params.get("spelling"):
                fit = Need(fit.megabytes + 400, 2 * fit.minutes)
            return Need(fit.megabytes + 6 * size, fit.minutes * paired * folds)
        case "score" | "study_cca":
            return Need(400 + 3 * size, 0.003 * paired * folds)
        case "migrate" | "score_texts":
            return Need(1000 + 3 * size, 0.1 * size)
        case "link":
            return Need(600 + 150 * size, 1 + 0.5 * size)
        case "cluster":
            return Need(600 + 200 * size, 1 + 10 * size)
        case "tables" | "figures" | "html_report":  # an experiment at a time
            return Need(600 + 3 * max(sizes), 0.2 * len(params["experiments"]) + 0.002 * size)
        case _:
            return Need(400 + 3 * size, 0.01 * size)
