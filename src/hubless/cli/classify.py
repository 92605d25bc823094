"""`hubless classify`: each example's best classes, seen in training or not."""

import json
import sys
from enum import StrEnum
from os.path import exists
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from hubless.cli.answers import ESCAPES, Output, check_answers_output
from hubless.cli.arguments import (
    AsJson,
    Encoding,
    KeyColumn,
    ModelPath,
    VectorColumn,
    check_inputs,
    readings_of,
)
from hubless.cli.console import working
from hubless.errors import InputError, warn

if TYPE_CHECKING:
    import numpy as np
    import polars as pl

    from hubless.classification.fitting import Classified
    from hubless.formats.examples import Examples
    from hubless.matching.model import Model


class ClassCandidates(StrEnum):
    ALL = "all"
    UNSEEN = "unseen"


def classify(
    model_path: ModelPath,
    query: Annotated[
        str,
        typer.Argument(
            metavar="EXAMPLES",
            help="Vectors. For a model fitted to the output of `hubless encode`, also a photo, a "
            "folder of photos, a text or a file of texts.",
        ),
    ],
    classes: Annotated[Path, typer.Argument(metavar="CLASSES", help="A vector for each class.")],
    candidates: Annotated[
        ClassCandidates,
        typer.Option(help="Choose from all of CLASSES, or from those that had no examples."),
    ] = ClassCandidates.ALL,
    k: Annotated[int, typer.Option("-k", min=1, help="How many classes for each example.")] = 5,
    output: Output = None,
    as_json: AsJson = False,
    class_column: Annotated[
        str | None,
        typer.Option(metavar="C", help="EXAMPLES' column of true classes, if not class or label."),
    ] = None,
    key_column: KeyColumn = None,
    vector_column: VectorColumn = None,
    encoding: Encoding = None,
) -> None:
    """Give each example its best classes with their probabilities, scored if its class is known.

    \b
    Examples:
      hubless fit photos.parquet classes.parquet -o model.parquet
      hubless classify model.parquet new-photos.parquet classes.parquet -o answers.csv
      hubless classify model.parquet IMG_0001.jpg classes.parquet
    """
    check_inputs(model_path, classes)
    check_answers_output(output, model_path, classes, query)
    import numpy as np

    from hubless.classification import fitting as classifying
    from hubless.formats.examples import class_rows, read_classes, report_strays
    from hubless.formats.spreadsheets import write_rows
    from hubless.matching.storage import load_model

    readings = readings_of([Path(query), classes], key_column, vector_column, encoding)
    with working():
        model = load_model(model_path)
        names, labels = read_classes(classes, model.notes.get("seen", []), **readings[1])
        _check_vectors(model, classes, labels, "target")
        seen = classifying.seen_among(model, names)
        offered = np.flatnonzero(~seen | (candidates == ClassCandidates.ALL))
        if not len(offered):
            raise InputError(
                f"{classes}: all its classes had examples in training. Add the vectors of new "
                "ones, or leave out `--candidates unseen`."
            )
        examples = _read(model, query, class_column, readings[0], names)
        report_strays(examples, class_rows(examples.classes, names), names, classes, "go unscored")
        _warn_of_limits(model, model_path)
        names, labels, seen = [names[row] for row in offered], labels[offered], seen[offered]
        calibration = classifying.calibration_of(model)
        found = classifying.classify(model, calibration, examples.matrix, labels, seen, k)

    right = class_rows(examples.classes, names)
    figures = found.measured(right, seen)
    if candidates == ClassCandidates.UNSEEN:
        figures = {name: figures[name] for name in ("macro_acc1", "ece")}
    counts = {"examples": len(right), "scored": int((right >= 0).sum()), "candidates": len(names)}
    answers = _answers(examples, found, names, seen)
    if output:
        write_rows(output, answers)
    if as_json:
        print(json.dumps({**figures, **counts, "method": str(model.method)}))
        return
    if not output:
        _print(answers)
    summary = _summary(figures | counts) + ([f"Saved {output}"] if output else [])
    for line in summary:
        print(line, file=sys.stdout if output else sys.stderr)


def _read(
    model: "Model", query: str, column: str | None, reading: dict[str, Any], names: list[str]
) -> "Examples":
    from hubless.encoding.queries import raw_queries
    from hubless.formats.examples import class_rows, read_examples
    from hubless.formats.vectors.request import number_rows
    from hubless.matching.origins import origin_of

    if examples := raw_queries(query, origin_of(model)):
        return examples
    if not exists(query):  # noqa: PTH110  (a Path raises at a long text)
        raise InputError(
            f"{query[:200]}: does not exist. Check the path. A text is a query only for a model "
            "that was fitted to texts from `hubless encode`."
        )
    examples = read_examples(query, None, column, **reading)
    _check_vectors(model, Path(query), examples.matrix, "source")
    # Keys may be classes without repeating, where each has one example.
    keys = examples.keys
    is_keyed_by_class = keys != number_rows(len(keys)) and (class_rows(keys, names) >= 0).all()
    if is_keyed_by_class and not any(examples.classes):
        return examples._replace(classes=keys)
    return examples


def _check_vectors(model: "Model", path: Path, matrix: "np.ndarray", role: str) -> None:
    from hubless.matching.origins import warn_of_other_origin

    warn_of_other_origin(model, path, role)
    width = model.dimensions[role == "target"]
    if (found := matrix.shape[1]) != width:
        remedy = "Swap EXAMPLES and CLASSES" if found in model.dimensions else "Fit a new model"
        raise InputError(
            f"{path}: has {found} dimensions, but the model was fitted to a {role} of {width}. "
            f"{remedy}, or give the vectors that it was fitted to."
        )


def _warn_of_limits(model: "Model", path: Path) -> None:
    if "seen" not in model.notes:
        warn(
            f"{path}: was not fitted to examples with classes, so all classes count as unseen and "
            "get no probabilities. For those, run `hubless fit EXAMPLES CLASSES`."
        )
    if model.method.needs_all_queries:
        warn(f"{model.method} needs all queries at once: each answer depends on the others.")


def _answers(
    examples: "Examples", found: "Classified", names: list[str], seen: "np.ndarray"
) -> "pl.DataFrame":
    import numpy as np
    import polars as pl

    rows, ranks = np.divmod(np.arange(found.classes.size), found.classes.shape[1])
    columns = {
        "example": pl.Series(examples.keys).gather(rows),
        "rank": ranks + 1,
        "class": pl.Series(names).gather(found.classes.ravel()),
        "probability": pl.Series(found.probabilities.ravel()).fill_nan(None),
        "seen": seen[found.classes.ravel()],
    }
    if any(examples.classes):
        columns["truth"] = pl.Series(examples.classes, dtype=pl.String).gather(rows)
    return pl.DataFrame(columns)


def _print(answers: "pl.DataFrame") -> None:
    def shown(cell: object) -> str:
        if isinstance(cell, str):
            return cell.translate(ESCAPES)
        return (
            "" if cell is None else f"{cell:.4g}" if isinstance(cell, float) else json.dumps(cell)
        )

    print(*answers.columns, sep="\t")
    for row in answers.iter_rows():
        print(*map(shown, row), sep="\t")


def _summary(figures: dict[str, Any]) -> list[str]:
    if not figures["scored"]:
        return []
    titles = {
        "macro_acc1": "accuracy",
        "seen": "on seen classes",
        "unseen": "on unseen classes",
        "h": "harmonic mean H",
        "ece": "calibration error",
    }
    head = "{scored:,} of {examples:,} examples scored among {candidates:,} classes, by class"
    shown = [name for name in titles if figures.get(name) is not None]
    return [head.format(**figures), *(f"{titles[name]:19}{figures[name]:5.1f}%" for name in shown)]
