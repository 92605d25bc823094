"""`hubless fit`: learn a model from two spaces, with or without pairs, or from one space."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from hubless.cli.arguments import (
    Encoding,
    KeyColumn,
    Limit,
    Source,
    Swap,
    Target,
    VectorColumn,
    check_output,
    read_spaces,
    readings_of,
)
from hubless.cli.console import working
from hubless.errors import warn
from hubless.mappings.registry import MAPPINGS
from hubless.matching.method import AUTO, CHOOSERS, Method
from hubless.search.corrections.registry import CORRECTIONS

if TYPE_CHECKING:
    from hubless.matching.model import Model

GAIN_WORTH_A_HINT = 1.0  # MAP
METHOD_HELP = (
    f"MAPPING or MAPPING+CORRECTION. Mappings: {', '.join([*CHOOSERS, *MAPPINGS])}. "
    f"Corrections: {', '.join(CORRECTIONS)} (which needs all queries at once)."
)


def fit(
    source: Source,
    target: Target,
    output: Annotated[
        Path, typer.Option("--output", "-o", metavar="MODEL", help="The Parquet file to write.")
    ],
    pairs: Annotated[
        Path | None,
        typer.Argument(metavar="[PAIRS]", help="A source key and a target key on each line."),
    ] = None,
    same_space: Annotated[
        bool,
        typer.Option(
            "--same-space",
            help="One model made both files. SOURCE is a sample of queries; PAIRS is optional.",
        ),
    ] = False,
    spelling: Annotated[
        bool,
        typer.Option(
            "--spelling",
            help="The keys are words or names: use their spelling too, if it helps on PAIRS.",
        ),
    ] = False,
    method: Annotated[str, typer.Option(metavar="M", help=METHOD_HELP)] = AUTO,
    limit: Limit = None,
    seed: Annotated[
        int, typer.Option(min=0, max=2**32 - 1, metavar="S", help="Seed of all random choices.")
    ] = 0,
    swap: Swap = False,
    key_column: KeyColumn = None,
    vector_column: VectorColumn = None,
    encoding: Encoding = None,
) -> None:
    """Learn to match SOURCE vectors with TARGET vectors, from known PAIRS or from none.

    With two spaces and no PAIRS, it exits with status 2 unless it finds an alignment.

    \b
    Examples:
      hubless fit de.vec en.vec train.tsv -o de-en.parquet
      hubless fit de.vec en.vec -o de-en.parquet
      hubless fit questions.parquet passages.parquet -o model.parquet --same-space
      hubless fit photos.parquet classes.parquet -o model.parquet    # each photo has its class
    """
    asked = Method.parse(method)
    check_output(output, source, target, *filter(None, [pairs]))
    from hubless.cli.classes import fit_to_classes
    from hubless.formats.pairs import read_pairs
    from hubless.mappings.training import Training
    from hubless.matching.fitting import fit_model
    from hubless.matching.origins import with_origins
    from hubless.matching.spelling import fit_with_spelling, likely_gain
    from hubless.matching.storage import save_models

    with working():
        model, gain = None, 0.0
        if pairs is None:
            readings = readings_of([source, target], key_column, vector_column, encoding)
            model = fit_to_classes(asked, source, target, readings, limit, seed, same_space)
        if model is not None and spelling:
            warn("--spelling is for words or names, and is left out for examples of classes.")
        if model is None:
            (source_keys, x), (target_keys, y) = read_spaces(
                [source, target], limit, key_column, vector_column, encoding
            )
            if pairs is None:
                training = Training.unpaired(x, y, seed, same_space=same_space)
            else:
                known = read_pairs(pairs, source_keys, target_keys, swap=swap, encoding=encoding)
                paired = x[known.source], y[known.target]
                training = Training.of(*paired, x, y, seed, same_space=same_space)
            training = replace(training, source_keys=source_keys, target_keys=target_keys)
            model = (fit_with_spelling if spelling else fit_model)(asked, training, must_align=True)
            gain = 0.0 if spelling else likely_gain(training)
        save_models(output, [with_origins(model, source, target)])
    lines = _describe(model)
    if gain >= GAIN_WORTH_A_HINT:
        lines.append(f"The keys' spelling would add about {gain:.0f} to the MAP: try --spelling.")
    print(*lines, f"Saved {output}", sep="\n")


def _describe(model: "Model") -> list[str]:
    lines, shown = [], set()
    if standings := model.notes.get("selection"):
        blurred = "blurred " if model.notes.get("noise") else ""
        lines += [
            f"auto compared these on {blurred}held-out pairs, each mapping at its best correction:",
            f"  {'method':38}{'MAP':>6}{'lead':>7}{'folds':>7}  outcome",
        ]
    for row in standings or ():
        mapping = row["method"].partition("+")[0]
        if mapping not in shown:
            shown.add(mapping)
            figures = (
                f"{row['map']:6.1f}{row['lead']:+7.1f}{row['folds']:7}" if row["folds"] else ""
            )
            lines.append(f"  {row['method']:38}{figures:20}  {row['outcome']}")
    settings = ", ".join(
        f"{name} {value:.3g}" if isinstance(value, float) else f"{name} {value}"
        for name, value in model.mapping.settings.items()
    )
    if seeder := model.notes.get("seeder"):
        agreement = model.notes["agreement"]
        proof = "The pairs it started from predict each other when held out."
        if agreement is not None:
            proof = f"Two independent runs agreed on {agreement:.0%} of their answers."
        lines.append(f"Found {model.notes['found_pairs']:,} pairs by {seeder}. {proof}")
    pairs = model.notes.get("found_pairs", model.notes["pairs"])
    fitted = f"Fitted {model.method} " + (f"to {pairs:,} pairs" if pairs else "with no pairs")
    lines.append(f"{fitted} ({settings})." if settings else f"{fitted}.")
    if gain := model.notes.get("spelling", {}).get("gain"):
        lines.append(f"Spelling added {gain:.1f} MAP on held-out pairs.")
    if seen := model.notes.get("seen"):
        lines.append(
            f"{len(seen):,} classes had examples; `hubless classify` takes others as unseen."
        )
    if model.method.needs_all_queries:
        lines.append("It needs all queries at once: an answer depends on what else is asked.")
    return lines
