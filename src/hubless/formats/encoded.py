"""The Parquet files of `hubless encode`: a space, its rows' classes, and what encoded it."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from hubless.errors import InputError
from hubless.formats.artefacts import Notes, open_parquet, read_notes, table_writer
from hubless.formats.rows import parts_in
from hubless.formats.streams import StrPath

TEXTS, PHOTOS = "texts", "photos"
# By the pattern of their names: models that were trained with prompts that their files do not list.
PROMPTS = {
    r"(multilingual-)?e5-(small|base|large)(-v2|-unsupervised)?": {
        "query": "query: ",
        "document": "passage: ",
    },
    r"bge-(small|base|large)-en(-v1\.5)?": {
        "query": "Represent this sentence for searching relevant passages: ",
        "document": "",
    },
    r"nomic-embed-text-v1(\.5)?|modernbert-embed-(base|large)": {
        "query": "search_query: ",
        "document": "search_document: ",
    },
}


class Origin(NamedTuple):
    """What made some vectors. A folder's `revision` is a digest of its files."""

    model: str
    revision: str
    prompt: str = ""
    kind: str = TEXTS
    role: str = ""  # "query" or "document", if one was given

    @classmethod
    def of(cls, noted: Any) -> "Origin | None":
        """From notes that hold `_asdict()`; None from anything else."""
        noted = {"role": ""} | noted if isinstance(noted, dict) else {}
        values: list[Any] = [noted.get(field) for field in cls._fields]
        return cls(*values) if all(isinstance(value, str) for value in values) else None

    @property
    def side(self) -> str:
        """The role that was given, or that a well-known prompt stands for."""
        known = (
            role for prompts in PROMPTS.values() for role in prompts if prompts[role] == self.prompt
        )
        return self.role or (next(known, "") if self.prompt else "")

    def __str__(self) -> str:
        return f"{self.model} (revision {self.revision[:10]})"


class Counts(NamedTuple):
    """Of the `rows` written, `cut` were longer than the model reads. `skipped` are keys."""

    rows: int
    cut: int
    skipped: list[str]


def read_origin(path: StrPath) -> Origin | None:
    """None for any file that `hubless encode` did not write. The parts of a folder must agree."""
    origins = {part: Origin.of(notes) for part, notes in _notes_of_parts(path).items()}
    known = [(part, origin) for part, origin in origins.items() if origin]
    for part, origin in known:
        if origin[1:3] != known[0][1][1:3]:
            raise InputError(
                f"{part}: was encoded by {origin} with the prompt {origin.prompt!r}, but "
                f"{known[0][0]} by {known[0][1]} with {known[0][1].prompt!r}. Encode all parts "
                "alike."
            )
    return known[0][1] if known else None


def read_rows_of(path: StrPath) -> str:
    """`Space.rows_of`. Parts that number the rows of different inputs match no other file."""
    digests = {str(notes.get("rows_of") or "") for notes in _notes_of_parts(path).values()}
    return "".join(sorted(digests))


def _notes_of_parts(path: StrPath) -> dict[Path, Notes]:
    found: dict[Path, Notes] = {}
    for part in filter(Path.is_file, parts_in(Path(path)) if Path(path).is_dir() else [Path(path)]):
        with suppress(InputError):
            found[part] = read_notes(part)
    return found


def encoded_rows(
    keys: Sequence[str], matrix: np.ndarray, classes: Sequence[str | None] | None
) -> pa.Table:
    vectors = pa.FixedSizeListArray.from_arrays(pa.array(matrix.ravel()), matrix.shape[1])
    table = pa.table({"key": pa.array(keys, pa.string()), "vector": vectors})
    if classes is None:
        return table
    return table.append_column("class", pa.array(classes, pa.string()))


def write_encoded(
    path: StrPath, groups: Iterable[pa.Table], width: int, has_classes: bool, notes: Notes
) -> None:
    """Write the `groups` of `encoded_rows` one by one, so that only one is ever in memory."""
    empty = encoded_rows([], np.empty((0, width), np.float32), [] if has_classes else None)
    with table_writer(path, empty.schema, notes, compression="none", use_dictionary=False) as write:
        for group in groups:
            write(group.cast(empty.schema))


def join_shards(shards: Sequence[StrPath], output: StrPath) -> Counts:
    """One file from the shards of an input, given in order."""
    notes = [read_notes(shard) for shard in shards]
    origins = [Origin.of(noted) for noted in notes]
    for shard, origin in zip(shards, origins, strict=True):
        if origin is None or origin != origins[0]:
            raise InputError(
                f"{shard}: was not encoded as {shards[0]} was, by {origins[0]}. The model has "
                "changed between them: delete the shards, and encode them again."
            )
    counts = Counts(
        sum(noted["rows"] for noted in notes),
        sum(noted["cut"] for noted in notes),
        [key for noted in notes for key in noted["skipped"]],
    )
    schemas = [pq.read_schema(shard) for shard in shards if read_notes(shard)["rows"]]
    if not schemas:
        raise InputError(f"{output}: none of its photos can be read, such as {counts.skipped[0]}.")

    def groups() -> Iterator[pa.Table]:
        for shard in shards:
            with open_parquet(shard) as parquet:
                yield from map(parquet.read_row_group, range(parquet.num_row_groups))

    width = schemas[0].field("vector").type.list_size
    write_encoded(output, groups(), width, "class" in schemas[0].names, notes[0] | counts._asdict())
    return counts
