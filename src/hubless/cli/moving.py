"""`hubless adapt` and `hubless halfway`: searching while a migration is under way."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from hubless.cli.answers import QUERIES_HELP, K, Output, check_answers_output, give, ranked_rows
from hubless.cli.arguments import (
    VECTORS,
    Encoding,
    KeyColumn,
    VectorColumn,
    check_inputs,
    check_output,
    read_spaces,
)
from hubless.cli.console import working
from hubless.errors import InputError, warn

if TYPE_CHECKING:
    import numpy as np

    from hubless.formats.spaces import Space

NEW_HELP = "The documents that the new model has embedded so far, under their keys in OLD."
MigrationPath = Annotated[Path, typer.Argument(metavar="MODEL", help="From `hubless migrate`.")]
Queries = Annotated[str, typer.Argument(metavar="QUERIES", help=QUERIES_HELP)]
Old = Annotated[
    Path, typer.Argument(metavar="OLD", help=f"All documents, by the old model: {VECTORS}.")
]
OldQueries = Annotated[
    Path | None, typer.Option(metavar="FILE", help="The same queries, by the old model.")
]


def adapt(
    model_path: MigrationPath,
    queries: Queries,
    output: Annotated[
        Path, typer.Option("--output", "-o", metavar="OUT", help="The Parquet file to write.")
    ],
    key_column: KeyColumn = None,
    vector_column: VectorColumn = None,
    encoding: Encoding = None,
) -> None:
    """Turn the new model's QUERIES into vectors that search the old index as it stands.

    \b
    Example:
      hubless adapt move.parquet questions.parquet -o adapted.parquet
    """
    from os.path import exists

    check_output(output, model_path, *map(Path, filter(exists, [queries])))
    from hubless.cli.loading import Reading, read_queries
    from hubless.formats.spaces import Space, write_space
    from hubless.migration.migration import Migration

    with working():
        migration = Migration.load(model_path)
        model, reading = migration.bridge_.model, Reading(None, key_column, vector_column, encoding)
        asked = read_queries(model, queries, reading)
        write_space(output, Space(asked.keys, migration.adapt(asked.matrix)))
    print(f"Wrote {output}: {len(asked.keys):,} vectors for the old index.")


def halfway(
    model_path: MigrationPath,
    old: Old,
    queries: Queries,
    new: Annotated[Path | None, typer.Option(metavar="FILE", help=NEW_HELP)] = None,
    old_queries: OldQueries = None,
    k: K = 10,
    output: Output = None,
    key_column: KeyColumn = None,
    vector_column: VectorColumn = None,
    encoding: Encoding = None,
) -> None:
    """Rank old and new documents in one list, for the new model's QUERIES, as `search` prints it.

    \b
    Example:
      hubless halfway move.parquet old.parquet questions.parquet --new new.parquet
    """
    optional = list(filter(None, [new, old_queries]))
    check_inputs(model_path, old, *optional)
    check_answers_output(output, model_path, old, queries, *optional)
    import numpy as np

    from hubless.cli.loading import check_vectors, encoded_queries
    from hubless.datasets.pairing import in_order_of
    from hubless.formats.spaces import Space
    from hubless.migration.migration import Migration

    with working():
        migration = Migration.load(model_path)
        model = migration.bridge_.model
        raw = encoded_queries(model, queries)
        files = [old, *([] if raw else [Path(queries)]), *optional]
        check_inputs(*files)
        spaces = iter(read_spaces(files, None, key_column, vector_column, encoding))
        index, asked = next(spaces), raw or next(spaces)
        check_vectors(model, {"target": old}, [index.matrix])
        if not raw:
            check_vectors(model, {"source": Path(queries)}, [asked.matrix])
        done = done_of(index, next(spaces), new) if new else None
        before = in_order_of(asked, next(spaces), old_queries) if old_queries else None

        def search(batch: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
            also = None if before is None else before[batch]
            return migration.search(asked.matrix[batch], index.matrix, k, done, also)

        numbered = Space(asked.keys, np.arange(len(asked.keys)))  # a batch is then its rows
        rows = ranked_rows(model, numbered, k, search, index.keys.__getitem__)
    give(rows, output)


def done_of(index: "Space", again: "Space", path: Path) -> tuple["np.ndarray", "np.ndarray"]:
    """The rows of `index` whose keys `again` has, and its vectors for them."""
    import numpy as np

    places = {key: place for place, key in enumerate(again.keys)}
    rows = np.full(len(places), -1)
    for row, key in enumerate(index.keys):
        if key in places:
            rows[places[key]] = row
    if (found := rows >= 0).all():
        return rows, again.matrix
    if not found.any():
        raise InputError(
            f"{path}: shares no key with OLD (they start with {again.keys[0]!r} and "
            f"{index.keys[0]!r}). Give each document the key that it has there."
        )
    warn(
        f"{path}: {np.count_nonzero(~found):,} documents are not in OLD, such as "
        f"{again.keys[int(found.argmin())]!r}, and are left out."
    )
    return rows[found], again.matrix[found]
