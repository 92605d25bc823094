"""The report's examples from an experiment's first fold: its worst hubs, and a few queries."""

import base64
import io
import textwrap
from collections.abc import Iterable
from typing import Any

import numpy as np

from hubless.arrays import evenly_spaced
from hubless.encoding.encode import read_items
from hubless.formats.artefacts import read_notes
from hubless.formats.folds import read_scores
from hubless.formats.photos import holds_photos, open_photo
from hubless.formats.spaces import read_class_column, read_keys
from hubless.formats.texts import TextColumns
from hubless.reporting.experiments import IDENTITY, RIDGE_XY, RIDGE_YX, Experiment
from hubless.reporting.findings import best_method
from hubless.reporting.measures import Measures

HUBS, QUERIES, ANSWERS = 5, 5, 3
THUMBNAIL = (128, 128)
LONGEST_TEXT = 140


def examples_of(experiment: Experiment, measures: Measures) -> dict[str, Any]:
    """Return what the report's template needs to compare a method with hubs and a better one."""
    name, methods, paths = experiment.name, experiment.methods, experiment.paths
    most_hubs = max(methods, key=lambda method: measures.mean(name, method, "n1"))
    before = next((one for one in (IDENTITY, RIDGE_XY) if one in methods), most_hubs)
    is_the_papers = RIDGE_YX in methods and before != IDENTITY
    after = RIDGE_YX if is_the_papers else best_method(experiment, measures)
    compared = list(dict.fromkeys([before, after]))
    folds = [next(read_scores(paths["scores"][method])) for method in compared]
    queries, pairs, keys = folds[0].queries, folds[0].right, read_keys(paths["target"])

    times_first = np.array([np.bincount(fold.top[:, 0], minlength=len(keys)) for fold in folds])
    times_right = np.bincount(pairs.target, minlength=len(keys))
    worst = np.argsort(times_right - times_first[0], kind="stable")[:HUBS]
    positions = evenly_spaced(len(queries), QUERIES)
    answers = {row: pairs.target[pairs.source == row] for row in queries[positions]}
    tops = [fold.top[positions, :ANSWERS].ravel() for fold in folds]
    shown = np.concatenate([worst, *tops, *answers.values()])
    texts, photos = _previews(paths["source"], answers)
    # A class is shown by its name, not by its description.
    labels = keys if experiment.task == "classes" else _previews(paths["target"], shown)[0]
    if experiment.task == "classes" and read_class_column(paths["source"]) is None:
        texts, photos = {row: f"example {row}" for row in answers}, {}  # Its key is its answer.

    def query(position: int, row: int) -> dict[str, Any]:
        right = [labels[label] for label in answers[row]]
        ranked = []
        for fold in folds:
            top = [(labels[one], one in answers[row]) for one in fold.top[position, :ANSWERS]]
            ranked.append((top, fold.ranks[fold.right.source == row].min()))
        return {"text": texts[row], "photo": photos.get(row), "answers": right, "rankings": ranked}

    return {
        "experiment": name,
        "titles": list(map(experiment.row_title, compared)),
        "query_count": len(queries),
        "hubs": [
            (labels[label], times_right[label], times_first[:, label])
            for label in worst
            if times_first[0, label] > times_right[label]
        ],
        "queries": list(map(query, positions, answers)),
    }


def _previews(space: str, rows: Iterable[int]) -> tuple[dict[int, str], dict[int, str]]:
    """Return a short text for each of a space's `rows`, and a thumbnail for each photo.

    The text is the row's key, unless the workflow itself encoded the space from texts.
    """
    keys, items = read_keys(space), read_notes(space).get("items")
    texts, photos = {row: keys[row] for row in rows}, {}
    if items:
        columns = TextColumns(**items["columns"] | {"text": tuple(items["columns"]["text"])})
        row_of = {key: row for row, key in texts.items()}
        for item in read_items(items["path"], columns, items["encoding"]):
            if (row := row_of.pop(item.key, None)) is None:
                continue
            if holds_photos(items["path"]):
                photos[row] = _thumbnail(item.content)
            else:
                first, *rest = textwrap.wrap(item.content, LONGEST_TEXT)
                texts[row] = first + " …" * bool(rest)
    return texts, photos


def _thumbnail(path: str) -> str:
    photo, file = open_photo(path), io.BytesIO()
    photo.thumbnail(THUMBNAIL)
    photo.save(file, "JPEG")
    return base64.b64encode(file.getvalue()).decode()
