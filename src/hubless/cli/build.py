"""`hubless build`."""

import textwrap
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any

import hubless
from hubless.cli import arguments as args
from hubless.cli.arguments import argument, option
from hubless.cli.console import working


def build(
    documents: Annotated[Path, argument("DOCUMENTS", "A table or a file of texts to search.")],
    output: Annotated[Path, args.output_option("DIR", "The folder to save to, or to update.")],
    model: Annotated[
        str | None, option("NAME", "A text model on Hugging Face. The default is all-MiniLM-L6-v2.")
    ] = None,
    queries: Annotated[
        Path | None, option("FILE", "A sample of real queries, such as a log.")
    ] = None,
    qrels: Annotated[Path | None, option("FILE", "Right answers to some of the queries.")] = None,
    language: Annotated[str, option("NAME", "The language to stem in, or `none`.")] = "english",
    words: Annotated[bool, option(None, "Use BM25 beside the model.", "--words/--no-words")] = True,
    column: Annotated[
        list[str] | None, option("COLUMN", "The column of texts, or a template.")
    ] = None,
    key_column: Annotated[str | None, option("COLUMN", "The column of keys, or `none`.")] = None,
    encoding: args.Encoding = None,
) -> None:
    """Make texts searchable in one step, by their meaning and their words.

    It chooses the weight of the words and any correction of hubs from what you give it, and prints
    why. Building into the same folder again encodes only new or changed texts.

    \b
    Examples:
      hubless build corpus.jsonl -o passages
      hubless build corpus.jsonl -o passages --queries log.txt
      hubless search passages "How do I reset my password?"
    """
    how: dict[str, Any] = {"column": column or (), "key_column": key_column, "encoding": encoding}
    with working():
        retriever = hubless.Retriever(*filter(None, [model]), language=language, words=words)
        retriever.fit(documents, queries, qrels, **how, output=output)
    print(*_lines(retriever.report_.to_dicts()), f"Saved {output}", sep="\n")


def _lines(rows: list[dict[str, Any]]) -> Iterator[str]:
    for row in rows:
        parts = [row["subject"]]
        if row["weight"]:
            parts.append("mean weight {weight:.2f}".format(**row))
        if row["ndcg10"] is not None:
            parts.append("nDCG@10 {ndcg10:.1f} ({low:.1f} to {high:.1f})".format(**row))
        if row["lead"] is not None:
            parts.append(
                "hubless leads by {lead:+.1f} ({lead_low:+.1f} to {lead_high:+.1f})".format(**row)
            )
        text = f"{', '.join(parts)}. {row['note'] or ''}"
        text = "".join(letter if letter.isprintable() else " " for letter in text)
        yield textwrap.fill(
            text, 100, initial_indent=f"{row['topic']:10}", subsequent_indent=" " * 10
        )
