"""Zero-shot classes: the default against named methods, and why the paper's direction loses.

    python -m benchmarks.zero_shot EXAMPLES CLASSES [--why] [--draws N] [--test-classes FILE]

EXAMPLES and CLASSES are as `hubless fit` takes them. Each draw holds out a fifth of the classes,
and a fifth of the others' examples. Only the last column is picked on the test. `--why` explains,
and measures no method: each of its lines has the penalty that is best on the test.
"""

import argparse
import warnings
from collections.abc import Iterator

import numpy as np

from hubless.arrays import evenly_spaced, unit_length
from hubless.classification.calibration import HeldOutScores, best_shift
from hubless.classification.fitting import (
    Labelled,
    fit_classes,
    held_out_scores,
)
from hubless.classification.ranking import class_scores, classify
from hubless.datasets.splits import random_splits
from hubless.evaluation.measures import measure
from hubless.evaluation.protocol import score_pairs
from hubless.formats.examples import class_rows, one_row_per_class, read_examples
from hubless.formats.folds import PairRows
from hubless.formats.pairs import read_names
from hubless.mappings.prototypes import SHARPNESS, SHRINKAGE
from hubless.matching.fitting import fit_model
from hubless.matching.method import Method
from hubless.matching.record import Calibration
from hubless.search.ranks import macro_accuracy

METHODS = ("ridge-xy", "ridge-yx", "eszsl", "auto")
PENALTIES = (0.001, 0.01, 0.03, 0.1, 0.3, 1, 3, 10, 30)
COLUMNS = (
    *("among unseen", "its ECE", "H, no shift", "H, Chao's shift"),
    *("seen", "unseen", "H", "ECE", "H, test's best shift"),
)


def draws(examples: Labelled, numbers: range) -> Iterator[tuple[Labelled, Labelled]]:
    splits = random_splits(examples.right, examples.right, numbers.stop, 0.2, seed=0)
    for number in numbers:
        is_test, rng = splits[number].test.copy(), np.random.default_rng(number)
        for row in np.unique(examples.right[~is_test]):
            members = np.flatnonzero(examples.right == row)
            is_test[rng.permutation(members)[: len(members) // 5]] = True
        yield examples.only(~is_test), examples.only(is_test)


def figures(method: str, train: Labelled, test: Labelled, names: list[str]) -> list[float]:
    model = fit_classes(Method.parse(method), train, names)
    seen, calibration = train.seen, model.record.calibration
    unseen, new = np.flatnonzero(~seen), test.only(~seen[test.right])
    among = classify(model, calibration, new.x, new.labels[unseen], seen[unseen])
    alone = among.measured(np.searchsorted(unseen, new.right), seen[unseen])

    def measured(calibration: Calibration | None) -> dict[str, float]:
        return classify(model, calibration, test.x, test.labels, seen).measured(test.right, seen)

    def h_at(shift: float) -> float:
        return measured(Calibration(1, 1, shift, 1))["h"]

    tested = HeldOutScores(
        np.vstack(list(class_scores(model, test.x, test.labels))), test.right, seen
    )
    whole = measured(calibration)
    return [
        *(
            alone["macro_acc1"],
            alone["ece"],
            h_at(0),
            h_at(best_shift([*held_out_scores(model, train)])),
        ),
        *(whole[name] for name in ("seen", "unseen", "h", "ece")),
        h_at(best_shift([tested], smoothed_share=0)),
    ]


def why(train: Labelled, test: Labelled) -> dict[str, list[tuple[float, float]]]:
    """From each ridge, a change at a time: the accuracy among unseen classes, and the largest hub.

    Both are given at each of the `PENALTIES`. A hub's size is its examples over its fair share.
    """
    seen, unseen = np.flatnonzero(train.seen), np.flatnonzero(~train.seen)
    new = test.only(~train.seen[test.right])
    right, centre = np.searchsorted(unseen, new.right), train.x.mean(axis=0)
    x, asked = train.x - centre, new.x - centre
    means = np.stack([x[train.right == row].mean(axis=0) for row in seen])
    within = x - means[np.searchsorted(seen, train.right)]
    values, axes = np.linalg.eigh(within.T @ within)
    white = axes * (values + SHRINKAGE * values.mean()) ** -0.5

    def ridges(inputs: np.ndarray, outputs: np.ndarray) -> list[np.ndarray]:
        values, axes = np.linalg.eigh(inputs.T @ inputs)
        cross = axes.T @ (inputs.T @ outputs)
        return [axes / (values + penalty * values.mean()) @ cross for penalty in PENALTIES]

    def near(queries: np.ndarray, labels: np.ndarray) -> np.ndarray:
        return queries @ labels.T - (labels**2).sum(axis=1) / 2

    # A sentence model's labels all have one length. Word vectors' differ, as these are made to.
    lengths = np.random.default_rng(0).lognormal(0, 0.2, (len(train.labels), 1))
    y, uneven = (v - v[train.right].mean(axis=0) for v in (train.labels, train.labels * lengths))
    steps = {}
    for name, labels in (("", y), (", labels of uneven length", uneven)):
        own, offered = labels[train.right], labels[unseen]
        steps[f"ridge X→Y{name}"] = [near(asked @ w, offered) for w in ridges(x, own)]
        steps[f"ridge Y→X{name}"] = [near(asked, offered @ w) for w in ridges(own, x)]
    straight = [y[unseen] @ w @ white for w in ridges(y[train.right], x)]
    gaps = ((y[:, None] - y[seen]) ** 2).sum(axis=2)
    kernel = np.exp(-SHARPNESS * gaps / gaps[seen].mean())
    curved = [
        kernel[unseen] @ np.linalg.solve(kernel[seen] + penalty * np.eye(len(seen)), means) @ white
        for penalty in PENALTIES
    ]
    steps["ridge Y→X, whitened"] = [near(asked @ white, labels) for labels in straight]
    steps["  by cosine"] = [asked @ white @ unit_length(labels).T for labels in straight]
    steps["  by cosine, with a kernel"] = [asked @ white @ unit_length(p).T for p in curved]

    def measured(best: np.ndarray) -> tuple[float, float]:
        return macro_accuracy(right, best == right), np.bincount(best).max() * len(unseen) / len(
            best
        )

    return {name: [measured(s.argmax(axis=1)) for s in scores] for name, scores in steps.items()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("examples")
    parser.add_argument("classes")
    parser.add_argument("--why", action="store_true")
    parser.add_argument("--test-classes", help="one fixed split, for MAP among these classes")
    parser.add_argument("--first-draw", type=int, default=0)
    parser.add_argument("--draws", type=int, default=4)
    parser.add_argument("--most", type=int, default=4000, help="examples, evenly spaced")
    parser.add_argument("--methods", nargs="+", default=METHODS)
    options = parser.parse_args()
    warnings.simplefilter("ignore")

    examples = read_examples(options.examples)
    x, classes = examples.matrix, examples.classes
    names, labels = one_row_per_class(read_examples(options.classes), classes)
    examples = Labelled(x, class_rows(classes, names), labels)
    if options.test_classes:
        is_test = np.isin(examples.right, class_rows(read_names(options.test_classes), names))
        test = PairRows(np.flatnonzero(is_test), examples.right[is_test])
        for method in options.methods:
            model = fit_model(Method.parse(method), examples.only(~is_test).training(0, False))
            print(
                f"{method}: MAP {measure(score_pairs(model, x, labels, test, 'test'))['map']:.1f}"
            )
        return
    examples = examples.only(evenly_spaced(len(x), options.most))
    drawn = list(draws(examples, range(options.first_draw, options.first_draw + options.draws)))
    if options.why:
        found = [why(*draw) for draw in drawn]
        for name in found[0]:
            accuracy, hub = max(np.mean([draw[name] for draw in found], axis=0).tolist())
            print(f"{name:45}{accuracy:5.1f}  largest hub {hub:.1f}x")
        return
    print("| method |", " | ".join(COLUMNS), "|")
    for method in options.methods:
        table = np.array([figures(method, *draw, names) for draw in drawn])
        print(f"| `{method}` |", " | ".join(f"{mean:.1f}" for mean in table.mean(axis=0)), "|")
        print("  among unseen, by draw:", table[:, 0].round(1), " H:", table[:, 6].round(1))


if __name__ == "__main__":
    main()
