"""`hubless encode`."""

from pathlib import Path
from typing import Annotated, Any

import hubless
from hubless.cli import arguments as args
from hubless.cli.arguments import argument, option
from hubless.cli.console import working


def encode(
    path: Annotated[
        Path,
        argument(
            "INPUT",
            "A file of texts (one on each line, or CSV, TSV, JSON Lines or Parquet), or a folder "
            "of photos with a subfolder for each class.",
        ),
    ],
    output: Annotated[Path, args.output_option("FILE", "The Parquet file of vectors to write.")],
    model: Annotated[
        str, option("NAME", "The model's name on Hugging Face, or its folder.", "--model")
    ],
    role: Annotated[
        str | None,
        option("query|document", "Use the model's own prompt for queries, or for documents."),
    ] = None,
    prompt: Annotated[
        str | None, option("TEXT", "Put this before each text, in place of the model's own prompt.")
    ] = None,
    column: Annotated[
        list[str] | None,
        option(
            "NAME",
            "The column of texts, or a template such as '{name}: {description}'. If you give it "
            "more than once, the texts are joined.",
        ),
    ] = None,
    key_column: Annotated[
        str | None, option("NAME", "The column of keys, or `none`. By default, that of an id.")
    ] = None,
    class_column: Annotated[
        str | None, option("NAME", "The column of classes, if it is not called class or label.")
    ] = None,
    limit: Annotated[int | None, option("N", "Encode only the first N items.", min=1)] = None,
    precision: Annotated[
        str,
        option("NAME", "float32, bfloat16 or float16. `auto` takes the fastest that is accurate."),
    ] = "auto",
    encoding: args.Encoding = None,
) -> None:
    """Turn texts or photos into vectors with a pretrained model.

    If it is interrupted, the same command resumes where it stopped.

    \b
    Examples:
      hubless encode faq.csv -o faq.parquet --model intfloat/e5-small-v2 --role document
      hubless encode photos/ -o photos.parquet --model facebook/dinov2-small
    """
    how: dict[str, Any] = {"key_column": key_column, "class_column": class_column, "limit": limit}
    how |= {"column": column or (), "encoding": encoding, "output": output, "precision": precision}
    with working():
        counts = hubless.encode(path, model, role, prompt, **how)
    notes = {"cut at the model's length": counts.cut, "unreadable and skipped": len(counts.skipped)}
    remarks = "".join(f", {count:,} {what}" for what, count in notes.items() if count)
    print(f"Saved {output}: {counts.rows:,} vectors{remarks}.")
