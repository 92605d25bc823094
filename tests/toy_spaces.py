"""Small generated problems that any sound method can learn."""

import numpy as np


def two_views(count=300, widths=(12, 12), noise=0.3, seed=0):
    """Row i of each matrix is a noisy view, away from the origin, of one hidden vector."""
    rng = np.random.default_rng(seed)
    hidden = rng.normal(size=(count, min(widths)))
    views = []
    for width in widths:
        frame = np.linalg.qr(rng.normal(size=(width, hidden.shape[1])))[0].T
        view = hidden @ frame + noise * rng.normal(size=(count, width)) + rng.normal(size=width) / 4
        views.append(view.astype(np.float32))
    return views


def examples_of_classes(classes=24, each=20, widths=(16, 6), seed=0):
    """Examples, the vectors of the classes, and each example's class."""
    rng = np.random.default_rng(seed)
    centres, labels = two_views(classes, widths, 0.1, seed)
    truth = np.repeat(np.arange(classes), each)
    noise = 0.5 * rng.normal(size=(len(truth), widths[0]))
    return (centres[truth] + noise).astype(np.float32), labels, truth


def write_vectors(path, keys, matrix):
    rows = (
        " ".join([key, *map(repr, row.tolist())]) for key, row in zip(keys, matrix, strict=True)
    )
    path.write_text(f"{len(keys)} {matrix.shape[1]}\n" + "\n".join(rows) + "\n", "utf-8")
