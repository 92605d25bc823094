"""`hubless fit`."""

from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any

import hubless
from hubless.cli import arguments as args
from hubless.cli.arguments import argument, option
from hubless.cli.console import working
from hubless.formats.paths import check_output
from hubless.mappings.registry import MAPPINGS
from hubless.matching.method import AUTO, CHOOSERS
from hubless.search.corrections.registry import CORRECTIONS

GAIN_WORTH_A_HINT = 1.0  # MAP
METHOD_HELP = (
    "A mapping, or a mapping and a hubness correction as MAPPING+CORRECTION. `auto` chooses both "
    f"by cross-validation. Mappings: {', '.join([*CHOOSERS, *MAPPINGS])}. "
    f"Corrections: {', '.join(CORRECTIONS)}."
)


def fit(
    reading: args.Reading,
    source: args.Source,
    output: Annotated[Path, args.output_option("MODEL", "The Parquet file to save the model to.")],
    target: Annotated[
        Path | None, argument("[TARGET]", "The vectors of the labels that queries should find.")
    ] = None,
    pairs: Annotated[Path | None, argument("[PAIRS]", args.PAIRS_HELP)] = None,
    same_space: Annotated[
        bool,
        option(
            None,
            "One embedding model made both files. SOURCE is then a sample of typical queries, and "
            "PAIRS is optional. With the labels as the only file, the model is the plain cosine.",
            "--same-space",
        ),
    ] = False,
    spelling: Annotated[
        bool, option(None, "The keys are words or names: compare their spelling too.", "--spelling")
    ] = False,
    method: Annotated[str, option("NAME", METHOD_HELP)] = AUTO,
    limit: args.Limit = None,
    seed: args.Seed = 0,
    swap: args.Swap = False,
) -> None:
    """Learn to match the vectors of SOURCE with those of TARGET, and save the model.

    If the rows of SOURCE have classes and TARGET has a vector for each class, it fits a model for
    `hubless classify`. With two different spaces and no PAIRS, it searches for an alignment, and
    exits with status 2 if it finds none.

    \b
    Examples:
      hubless fit de.vec en.vec train.tsv -o de-en.parquet
      hubless fit de.vec en.vec -o de-en.parquet
      hubless fit questions.parquet passages.parquet -o model.parquet --same-space
      hubless fit photos.parquet classes.parquet -o model.parquet
    """
    check_output(output, source, target, pairs, kind="a model")
    sources, targets = reading.files(source, target, limit=limit)
    how: dict[str, Any] = {"method": method, "same_space": same_space, "spelling": spelling}
    with working():
        fitted = hubless.fit(
            sources, targets, pairs, **how, random_state=seed, swap=swap, encoding=reading.encoding
        )
        fitted.save(output)
    print(*_comparison(fitted), *_description(fitted), f"Saved {output}", sep="\n")


def _comparison(fitted: Any) -> Iterator[str]:
    if fitted.selection_:
        noisy = " with added noise" if fitted.record_.noise else ""
        yield f"auto compared these on held-out pairs{noisy}, each mapping at its best correction:"
        yield f"  {'method':38}{'MAP':>6}{'lead':>7}{'folds':>7}  outcome"
    best: dict[str, Any] = {}
    for row in fitted.selection_:
        if best.setdefault(row["method"].partition("+")[0], row) is row:
            figures = "{map:6.1f}{lead:+7.1f}{folds:7}".format(**row) if row["folds"] else ""
            yield f"  {row['method']:38}{figures:20}  {row['outcome']}"


def _description(fitted: Any) -> Iterator[str]:
    record = fitted.record_
    if record.seeder:
        proof = "The pairs it started from predict each other when held out."
        if record.agreement is not None:
            proof = f"Two independent runs agreed on {record.agreement:.0%} of their answers."
        yield f"Found {record.found_pairs:,} pairs by {record.seeder}. {proof}"
    settings = ", ".join(
        f"{name} {value:.3g}" if isinstance(value, float) else f"{name} {value}"
        for name, value in fitted.settings_.items()
    )
    pairs = record.found_pairs or record.pairs
    name = fitted.method_ + " (the plain cosine)" * (fitted.method_ == "identity")
    line = f"Fitted {name} " + (f"to {pairs:,} pairs" if pairs else "with no pairs")
    yield f"{line} ({settings})." if settings else f"{line}."
    if record.reason:
        yield f"That is because {record.reason}."
    if record.spelling_gain:
        yield f"Spelling added {record.spelling_gain:.1f} MAP on held-out pairs."
    if (gain := record.likely_spelling_gain) >= GAIN_WORTH_A_HINT:
        yield f"The keys' spelling would add about {gain:.0f} to the MAP: try --spelling."
    if record.seen:
        yield f"{len(record.seen):,} classes had examples. Any others count as unseen."
    if fitted.model_.method.needs_all_queries:
        yield "It needs all queries at once: an answer depends on the other queries."
