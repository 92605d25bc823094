"""`hubless classify`."""

import json
import sys
from dataclasses import replace
from pathlib import Path
from typing import Annotated

import hubless
from hubless.cli import arguments as args
from hubless.cli.arguments import argument, option
from hubless.cli.console import show_table, working

TITLES = {
    "macro_acc1": "accuracy",
    "seen": "on seen classes",
    "unseen": "on unseen classes",
    "h": "harmonic mean H",
    "ece": "calibration error",
}


def classify(
    reading: args.Reading,
    model: args.ModelPath,
    examples: Annotated[str, argument("EXAMPLES", args.QUERIES_HELP)],
    classes: Annotated[Path, argument("CLASSES", "A file with a vector for each class.")],
    candidates: Annotated[
        str, option("all|unseen", "Choose from all classes, or only those that had no examples.")
    ] = "all",
    k: Annotated[int, option("N", "How many classes to give each example.", "-k", min=1)] = 5,
    output: Annotated[
        Path | None,
        args.output_option("FILE", "Write the answers to a .csv, .tsv or .parquet file."),
    ] = None,
    as_json: args.AsJson = False,
    class_column: Annotated[
        str | None,
        option("NAME", "The column of true classes in EXAMPLES, if it is not class or label."),
    ] = None,
) -> None:
    """Name the class of each example, even if the class had no training examples.

    It gives the best classes with their probabilities. If the true classes are known, it also
    reports the accuracy.

    \b
    Examples:
      hubless fit photos.parquet classes.parquet -o model.parquet
      hubless classify model.parquet new-photos.parquet classes.parquet -o answers.csv
      hubless classify model.parquet IMG_0001.jpg classes.parquet
    """
    args.check_table_output(output, model, classes, examples)
    queries, labels = reading.files(examples, classes)
    queries = replace(queries, class_column=class_column)
    with working():
        classifier = hubless.ZeroShotClassifier.load(model, labels)
        answers, summary = classifier.classify(queries, k, candidates)
    if output or not as_json:
        show_table(answers, output, digits=4)
    if as_json:
        print(json.dumps(summary))
        return
    head = "{scored:,} of {examples:,} examples scored among {candidates:,} classes, by class"
    lines = [head.format(**summary)] if summary["scored"] else []
    known = [name for name in TITLES if summary.get(name) is not None]
    lines += [f"{TITLES[name]:19}{summary[name]:5.1f}%" for name in known]
    for line in lines + ([f"Saved {output}"] if output else []):
        print(line, file=sys.stdout if output else sys.stderr)
