"""`hubless link`."""

from pathlib import Path
from typing import Annotated

import hubless
from hubless.cli import arguments as args
from hubless.cli.arguments import argument, option
from hubless.cli.console import printable, working

COLUMNS_HELP = "Compare only these columns, each as a heading or LEFT=RIGHT, with commas between."
KEY_HELP = "The column of keys, or `none` for row numbers. Give it once, or once for each table."


def link(
    left: Annotated[Path, argument("LEFT", "A table with a header: CSV, Excel, Parquet or JSON.")],
    right: Annotated[Path, argument("RIGHT", "Another table of the same things.")],
    output: Annotated[Path, args.output_option("FILE", "A .csv, .tsv or .parquet file to write.")],
    model: Annotated[
        str | None, option("NAME", "A text model on Hugging Face, to compare meanings too.")
    ] = None,
    truth: Annotated[Path | None, option("FILE", "The right links, to score against.")] = None,
    columns: Annotated[list[str] | None, option("NAMES", COLUMNS_HELP)] = None,
    many: Annotated[bool, option(None, "Let left rows share a right row.", "--many")] = False,
    min_confidence: Annotated[float, option("P", "Leave out less confident links.")] = 0.5,
    key_column: Annotated[list[str] | None, option("COLUMN", KEY_HELP)] = None,
    encoding: args.Encoding = None,
) -> None:
    """Find the rows of two tables that describe the same thing.

    It needs no labelled examples. It learns each column's weight from the two tables, and leaves a
    row alone if it has no good partner.

    \b
    Examples:
      hubless link north.csv south.csv -o links.csv
      hubless link orders.xlsx catalogue.csv -o links.csv --many --columns item=title,price
    """
    with working():
        linkage = hubless.Linkage(
            left,
            right,
            model,
            columns=columns,
            many=many,
            min_confidence=min_confidence,
            truth=truth,
            key_column=key_column,
            encoding=encoding,
            output=output,
        )
    height, width = linkage.shape
    print(f"Linked {len(linkage.links):,} of {height:,} left rows, against {width:,} right rows.")
    weights = (f"{printable(name)} {share:.0%}" for name, share in linkage.weights.items())
    print(f"Weights: {', '.join(weights)}.")
    if linkage.scores:
        print(
            "Precision {precision:.1f}, recall {recall:.1f}, F1 {f1:.1f}.".format(**linkage.scores)
        )
    print(f"Saved {output}")
