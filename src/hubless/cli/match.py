"""`hubless match`."""

import sys
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any

import hubless
from hubless.cli import arguments as args
from hubless.cli.arguments import argument, option
from hubless.cli.console import show_table, working
from hubless.errors import InputError


def match(
    reading: args.Reading,
    model: args.ModelPath,
    source: Annotated[str, argument("SOURCE", args.QUERIES_HELP)],
    target: args.Target,
    keys: Annotated[
        list[str] | None,
        argument("[KEY]...", "The keys of SOURCE to match. With none, they are read from stdin."),
    ] = None,
    k: args.K = 10,
    limit: args.Limit = None,
    output: args.Answers = None,
    one_to_one: Annotated[
        bool,
        option(
            None,
            "Give each query at most one label, and each label at most one query. With no keys, "
            "all of SOURCE is matched.",
            "--one-to-one",
        ),
    ] = False,
    min_confidence: Annotated[
        float | None,
        option(
            "P",
            "With --one-to-one, leave out matches whose confidence is below this. The default is "
            "0.5, and 0 pairs as many as possible.",
            min=0,
            max=1,
        ),
    ] = None,
    candidates: Annotated[
        Path | None,
        option("FILE", "Allow only the keys of TARGET that this file lists, one a line."),
    ] = None,
    texts: args.Texts = None,
) -> None:
    """Find the best labels for some queries, or match two sets one to one.

    It prints TSV with the columns query, rank, label and score, the best first. With --one-to-one
    the last column is a confidence, and a query with no partner has no row.

    \b
    Examples:
      hubless match de-en.parquet de.vec en.vec Hund Katze -k 5
      cut -f1 test.tsv | hubless match de-en.parquet de.vec en.vec | head
      hubless match de-en.parquet de.vec en.vec --one-to-one -o dictionary.tsv
    """
    if min_confidence is not None and not one_to_one:
        raise InputError("--min-confidence goes with --one-to-one. Add that, or leave it out.")
    args.check_table_output(output, model, source, target, candidates, of_answers=True)
    from hubless.encoding.queries import needs_encoding
    from hubless.matching.inputs import as_model

    with working():
        loaded = as_model(model)
    lines = [key.encode(errors="surrogateescape") for key in keys or ()]  # UTF-8, in any locale
    queries, labels = reading.files(source, target, limit=limit)
    queries = replace(queries, texts=texts)
    takes_keys = not needs_encoding(queries, loaded.record.origins.get("source"))
    if takes_keys and not lines and sys.stdin and not sys.stdin.isatty():
        lines = sys.stdin.buffer.read().splitlines()
    keys = [line.decode("utf-8-sig", "replace") for line in lines if line.strip()]
    if takes_keys and not (keys or one_to_one):
        raise InputError("no keys to match. Give them as arguments, or one a line on stdin.")

    how: dict[str, Any] = {"one_to_one": one_to_one, "candidates": candidates}
    how["encoding"] = reading.encoding
    how |= {} if min_confidence is None else {"min_confidence": min_confidence}
    with working():
        answers = hubless.match(loaded, queries, labels, keys or None, k, **how)
    matched = answers.drop_nulls("label")
    if one_to_one:
        print(f"{len(matched):,} of {len(answers):,} queries have a partner.", file=sys.stderr)
    show_table(matched, output)
