"""The smallest study that goes through a corpus, a vector file and a dictionary."""

import numpy as np

WORDS = [f"w{letter}{other}" for letter in "abcdefgh" for other in "abcdefgh"]
CONFIG = {
    "data_dir": "data",
    "folds": 2,
    "theory": False,
    "run": ["words"],
    "methods": ["ridge-yx", "ridge-yx+nicdm"],
    "nicdm": {"k": 3},
    "word2vec": {"dimensions": 8, "epochs": 2},
    "spaces": {"trained": {"corpus": "corpus.txt"}, "listed": {"vectors": "listed.vec"}},
    "experiments": {
        "words": {"task": "pairs", "source": "trained", "target": "listed", "pairs": "pairs.tsv"}
    },
}


def write_data(folder):
    folder.mkdir(parents=True)
    rng = np.random.default_rng(0)
    walk = np.cumsum(rng.integers(-2, 3, (400, 20))).reshape(400, 20) % len(WORDS)
    write_lines(folder / "corpus.txt", [" ".join(WORDS[at] for at in line) for line in walk])
    write_vectors(folder / "listed.vec", seed=1)
    write_lines(folder / "pairs.tsv", [f"{word}\t{word.upper()}" for word in WORDS])


def write_vectors(path, seed, dimensions=6):
    matrix = np.random.default_rng(seed).uniform(1, 9, (len(WORDS), dimensions))
    rows = [" ".join(f"{value:.4f}" for value in row) for row in matrix]
    write_lines(path, [f"{word.upper()} {row}" for word, row in zip(WORDS, rows, strict=True)])


def write_lines(path, lines):
    path.write_text("".join(f"{line}\n" for line in lines), "utf-8")


def with_space(name, **keys):
    return CONFIG | {"spaces": CONFIG["spaces"] | {name: keys}}


def in_words(*outputs):
    """Those outputs of the experiment, and all that follow from any of them."""
    names = [*outputs, "measures"]
    return {f"experiments/words/{name}.parquet" for name in names} | {"metrics.parquet"}


SCORING = in_words("score/ridge-yx", "score/ridge-yx+nicdm")
FROM_PAIRING = SCORING | in_words("pairs", "splits", "fit/ridge-yx")


def leftovers(folder):
    return sorted(folder.rglob("*.partial"))
