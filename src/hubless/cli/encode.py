"""`hubless encode`: texts or photos through a pretrained model."""

from pathlib import Path
from typing import Annotated

import typer

from hubless.cli.arguments import Encoding, check_output
from hubless.cli.console import working
from hubless.errors import InputError


def encode(
    path: Annotated[
        Path,
        typer.Argument(
            metavar="INPUT",
            help="Texts (a line each, CSV, TSV, JSON Lines or Parquet), or a folder of photos with "
            "a subfolder a class.",
        ),
    ],
    output: Annotated[
        Path, typer.Option("--output", "-o", metavar="OUT", help="The Parquet file to write.")
    ],
    model: Annotated[
        str, typer.Option("--model", metavar="NAME", help="A Hugging Face name, or a folder.")
    ],
    column: Annotated[
        list[str] | None,
        typer.Option(
            metavar="C",
            help="The column of texts, or a template such as '{name} ({kind}). {description}'. "
            "Given more than once, the texts are joined.",
        ),
    ] = None,
    prompt: Annotated[
        str | None, typer.Option(metavar="P", help="Put before each text, such as 'query: '.")
    ] = None,
    key_column: Annotated[
        str | None, typer.Option(metavar="C", help="The column of keys, if not _id, id or key.")
    ] = None,
    class_column: Annotated[
        str | None,
        typer.Option(metavar="C", help="The column of classes, if not class, label or category."),
    ] = None,
    limit: Annotated[
        int | None, typer.Option(min=1, metavar="N", help="Encode only the first N items.")
    ] = None,
    encoding: Encoding = None,
) -> None:
    """Turn texts or photos into vectors. Run again after a kill, it goes on where it stopped.

    \b
    Examples:
      hubless encode faq.csv -o faq.parquet --model intfloat/e5-small-v2 --prompt 'query: '
      hubless encode photos/ -o photos.parquet --model facebook/dinov2-small
    """
    check_output(output, path)
    if output.suffix.lower() != ".parquet":
        raise InputError(f"{output}: the vectors are written as Parquet. End it in .parquet.")
    from hubless.encoding.encode import encode_file
    from hubless.formats.texts import TextColumns

    with working():
        columns = TextColumns(tuple(column or ()), key_column, class_column)
        tally = encode_file(
            path, output, model, prompt=prompt, columns=columns, encoding=encoding, limit=limit
        )
    counts = {"cut at the model's length": tally.cut, "unreadable and skipped": len(tally.skipped)}
    remarks = "".join(f", {count:,} {what}" for what, count in counts.items() if count)
    print(f"Saved {output}: {tally.rows:,} vectors{remarks}.")
