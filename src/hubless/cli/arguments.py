"""The arguments and options that several commands share."""

from collections.abc import Callable
from functools import partial, wraps
from inspect import Signature, signature
from pathlib import Path
from typing import Annotated, Any, NamedTuple

import typer

import hubless
from hubless.errors import InputError
from hubless.formats.paths import check_output


def argument(name: str, text: str) -> Any:
    return typer.Argument(metavar=name, help=text, show_default=False)


def option(name: str | None, text: str, *flags: str, **limits: Any) -> Any:
    return typer.Option(*flags, metavar=name, help=text, **limits)


def output_option(name: str, text: str) -> Any:
    return option(name, text, "--output", "-o")


FORMATS = "word2vec, fastText, CSV, JSON Lines, Parquet, NumPy or HDF5"
_EACH = "Give it once for all files, or once for each file in order; `auto` skips a file."

ModelPath = Annotated[Path, argument("MODEL", "A model saved by `hubless fit`.")]
Source = Annotated[Path, argument("SOURCE", f"The vectors of the queries, as {FORMATS}.")]
Target = Annotated[Path, argument("TARGET", "The vectors of the labels that queries should find.")]
QUERIES_HELP = (
    "A file of query vectors. If the model was fitted to the output of `hubless encode`, this may "
    "also be a text, a file of texts, a photo or a folder of photos."
)
Queries = Annotated[str, argument("QUERIES", QUERIES_HELP)]
Texts = Annotated[
    bool | None,
    option(
        None,
        "Say whether the queries are texts or vectors, if that is in doubt.",
        "--texts/--vectors",
    ),
]
PAIRS_HELP = "A file with a key of SOURCE and its key of TARGET on each line."
K = Annotated[int, option("N", "How many answers to give for each query.", "-k", min=1)]
Answers = Annotated[
    Path | None,
    output_option("FILE", "Write the answers to a .csv, .tsv or .parquet file, or to a .trec run."),
]
Limit = Annotated[int | None, option("N", "Read only the first N vectors of each file.", min=1)]
Seed = Annotated[int, option("N", "The seed of all random choices.", min=0, max=2**32 - 1)]
Swap = Annotated[bool, option(None, "PAIRS has the key of TARGET first on each line.", "--swap")]
AsJson = Annotated[bool, option(None, "Print the result as one JSON object.", "--json")]
Encoding = Annotated[
    str | None, option("NAME", "The encoding of text files that are not UTF-8, such as cp1252.")
]
KEY_HELP = "The column of keys: its name, its number from 1, or `none` to use row numbers."
VECTOR_HELP = "The column that holds the vectors, or a range FIRST:LAST."


class Reading(NamedTuple):
    """The options of every command that reads vectors. They stand in for its `reading`."""

    key_column: Annotated[list[str] | None, option("COLUMN", f"{KEY_HELP} {_EACH}")] = None
    vector_column: Annotated[list[str] | None, option("COLUMN", f"{VECTOR_HELP} {_EACH}")] = None
    encoding: Encoding = None

    def files(self, *paths: Any, limit: int | None = None) -> list[Any]:
        """A `VectorFile` for each path, with the options that the flags give it. None stays so."""
        count = sum(path is not None for path in paths)
        keys = iter(_for_each(count, "--key-column", self.key_column))
        vectors = iter(_for_each(count, "--vector-column", self.vector_column))
        file = partial(hubless.VectorFile, limit=limit, encoding=self.encoding)
        return [
            None if path is None else file(path, key_column=next(keys), vector_column=next(vectors))
            for path in paths
        ]


def with_reading_options(command: Callable[..., None]) -> Callable[..., None]:
    own = dict(signature(command).parameters)
    if not own.pop("reading", None):
        return command

    @wraps(command)
    def expanded(**given: Any) -> None:
        command(Reading(*map(given.pop, Reading._fields)), **given)

    vars(expanded)["__signature__"] = Signature([*(own | signature(Reading).parameters).values()])
    return expanded


def check_table_output(output: Path | None, *inputs: Any, of_answers: bool = False) -> None:
    if output:
        from hubless.formats.spreadsheets import check_ending

        check_ending(output, of_answers)
        check_output(output, *inputs, kind="a table")


def _for_each(count: int, flag: str, given: list[str] | None) -> list[str | None]:
    given = given or ["auto"]
    if len(given) not in (1, count):
        raise InputError(
            f"{flag} is given {len(given)} times, for {count} files of vectors. "
            "Give it once, or once for each."
        )
    return [None if name == "auto" else name for name in given] * (count // len(given))
