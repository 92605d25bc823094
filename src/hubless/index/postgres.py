"""The pgvector back end: a table in which plain SQL ranks with the correction.

`embedding` is the label as `Matcher.embed` folds it, so that `ORDER BY embedding <#> query` gives
the ranking. The other columns let a search score the server's shortlist exactly.
"""

import os
import struct
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass, replace
from typing import Any, Self

import numpy as np
import psycopg
from psycopg import sql

from hubless import progress
from hubless.arrays import squared_norms
from hubless.errors import InputError
from hubless.index.backend import Backend, Parts, require_foldable_for
from hubless.index.database import Database, parse_url
from hubless.index.keys import as_keys, is_text, refuse_absent, refuse_present, require_same_kind
from hubless.index.labels import MappedLabels
from hubless.matching.embedding import Folding
from hubless.matching.model import Model
from hubless.search.blocks import gather, spans

MARK = "hubless index "  # begins the comment of every table that hubless made
LONGEST_NAME = 63  # bytes; PostgreSQL would cut a longer one without a word
MAX_DIMENSIONS = 16_000
SPARE_CANDIDATES = 20  # for near ties, which the server's float32 may order wrongly
WRITTEN_AT_ONCE = 4096
NO_LABELS = np.empty((0, 0), np.float32)

# `embedding` stays in its row, and `mapped` goes elsewhere if need be: only the first is scanned.
CREATE = """
CREATE TABLE {table} (
    key {key_type} PRIMARY KEY,
    embedding vector({width}) NOT NULL,
    position bigint GENERATED ALWAYS AS IDENTITY,
    mapped bytea NOT NULL,
    squared_norm float8 NOT NULL,
    scale float8 NOT NULL,
    shift float8 NOT NULL
);
ALTER TABLE {table} ALTER embedding SET STORAGE MAIN, ALTER mapped SET STORAGE EXTERNAL
"""
# A rebuild changes rows in place, so that the user's own columns, indexes and grants stay.
STAGE = """
CREATE TEMP TABLE hubless_rebuilt (
    key {key_type}, embedding vector, position bigint GENERATED ALWAYS AS IDENTITY,
    mapped bytea, squared_norm float8, scale float8, shift float8
) ON COMMIT DROP
"""
MERGE = """
DELETE FROM {table} old
WHERE NOT EXISTS (SELECT FROM hubless_rebuilt new WHERE new.key::text = old.key::text);
{retype}
INSERT INTO {table} (key, embedding, mapped, squared_norm, scale, shift)
SELECT key, embedding, mapped, squared_norm, scale, shift FROM hubless_rebuilt ORDER BY position
ON CONFLICT (key) DO UPDATE SET position = DEFAULT, (embedding, mapped, squared_norm, scale, shift)
= (excluded.embedding, excluded.mapped, excluded.squared_norm, excluded.scale, excluded.shift)
"""
RETYPE = """
ALTER TABLE {table} ALTER key TYPE {key_type} USING key::text::{key_type},
ALTER embedding TYPE vector({width}) USING array_fill(1, ARRAY[{width}])::vector,
ALTER embedding SET STORAGE MAIN;
"""
TYPES = """
SELECT format_type(atttypid, atttypmod) FROM pg_attribute
WHERE attrelid = to_regclass($1) AND attname IN ('key', 'embedding') ORDER BY attname DESC
"""
COPIED = "(key, embedding, mapped, squared_norm, scale, shift) FROM STDIN (FORMAT BINARY)"
# The best by the correction, and the nearest by plain distance, which a query's own term needs.
# `+ 0` keeps the server from a user's HNSW index, which is approximate and ends after 40 rows.
SHORTLIST = """
(SELECT position, key, mapped, scale, shift FROM {table}
 ORDER BY (embedding <#> $1::vector) + 0, position LIMIT $2)
UNION ALL
(SELECT position, key, mapped, scale, shift FROM {table}
 ORDER BY squared_norm + $3 * (embedding <#> $4::vector) / scale, position LIMIT $5)
"""


@dataclass(frozen=True, eq=False)
class PostgresBackend(Backend):
    """`mark` is the table's comment, by which to see that no other index has taken its name."""

    database: Database
    table: str
    mark: str
    folding: Folding
    schema: str | None = None
    name = "pgvector"

    @classmethod
    def empty(cls, model: Model, backend: str) -> Self:
        require_foldable_for(cls.name, model)
        (settings, table), token = parse_url(backend), os.urandom(8).hex()
        table = f"hubless_{token}" if table is None else table
        *schema, table = names = table.split(".", 1)
        if not all(n.isprintable() and 0 < len(n.encode()) <= LONGEST_NAME for n in names):
            raise InputError(f"a table's name must be 1 to {LONGEST_NAME} bytes of printable text.")
        empty = cls(Database(settings), table, MARK + token, Folding.of(model, NO_LABELS), *schema)
        if empty.folding.width > MAX_DIMENSIONS:
            raise InputError(f"pgvector holds {MAX_DIMENSIONS:,} dimensions, too few for this.")
        with empty.database.transaction() as cursor:
            cursor.execute("CREATE EXTENSION IF NOT EXISTS vector")
            empty._require_replaceable(cursor)
        return empty

    def filled(
        self, model: Model, keys: np.ndarray, labels: MappedLabels, sample: np.ndarray | None
    ) -> Self:
        with self.filling(model, keys, labels, sample) as filled:
            return filled

    @contextmanager
    def filling(
        self, model: Model, keys: np.ndarray, labels: MappedLabels, sample: np.ndarray | None
    ) -> Iterator[Self]:
        filled = replace(self, folding=Folding.of(model, gather(labels.vectors)))
        key_type, width = "text" if is_text(keys) else "bigint", self.folding.width
        types = {"key_type": sql.SQL(key_type), "width": width}
        with self.database.transaction() as cursor:
            self._require_replaceable(cursor)
            if self._comment(cursor) is None:
                cursor.execute(self._sql(CREATE, **types))
                filled._copy(cursor, keys, labels)
            else:
                cursor.execute(self._sql(STAGE, **types))
                filled._copy(cursor, keys, labels, "hubless_rebuilt")
                cursor.execute(self._sql("LOCK {table} IN EXCLUSIVE MODE"))
                held = self._values(cursor, TYPES, self._sql("{table}").as_string())
                is_same = held[0] == key_type and held[1].endswith(f"vector({width})")
                cursor.execute(
                    self._sql(MERGE, retype=self._sql("" if is_same else RETYPE, **types))
                )
            cursor.execute(self._sql("COMMENT ON TABLE {table} IS {mark}", mark=self.mark))
            yield filled

    def added(self, model: Model, keys: np.ndarray, labels: MappedLabels) -> Self:
        with self._open(for_writing=True) as cursor:
            if first := self._values(cursor, "SELECT key FROM {table} LIMIT 1"):
                require_same_kind(keys, first)
            else:
                kind = "text" if is_text(keys) else "bigint"
                cursor.execute(self._sql(f"ALTER TABLE {{table}} ALTER key TYPE {kind} USING NULL"))
            statement = "SELECT key FROM {table} WHERE key = ANY($1)"
            refuse_present(self._values(cursor, statement, _storable(keys)))
            self._copy(cursor, keys, labels)
        return self

    def removed(self, model: Model, keys: np.ndarray) -> Self:
        with self._open(for_writing=True) as cursor:
            gone = set()
            if first := self._values(cursor, "SELECT key FROM {table} LIMIT 1"):
                require_same_kind(keys, first)
                statement = "DELETE FROM {table} WHERE key = ANY($1) RETURNING key"
                gone = set(self._values(cursor, statement, _storable(keys)))
            refuse_absent([key for key in keys.tolist() if key not in gone])
        return self

    def search(self, model: Model, asked: np.ndarray, k: int) -> tuple[np.ndarray, np.ndarray]:
        keys, scores = [], []
        with self._open() as cursor:
            for query in asked:
                rows = self._shortlist(cursor, query, k, model.correction.query_neighbours)
                if not rows:
                    break
                vectors = np.array([np.frombuffer(row[2], "<f4") for row in rows], np.float32)
                terms = np.array([row[3:] for row in rows])
                places, best = model.correction.rank_shortlist(query, vectors, terms, k)
                keys.append([rows[place][1] for place in places])
                scores.append(best)
        if not keys:
            shape = len(asked), 0 if len(asked) else min(k, len(self))
            return np.empty(shape, np.int64), np.empty(shape)
        return np.array(keys, as_keys(keys[0][:1]).dtype), np.array(scores)

    def vectors_of(self, keys: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        statement = "SELECT key, mapped FROM {table} WHERE key = ANY($1) ORDER BY position"
        with self._open() as cursor:
            rows = cursor.execute(self._sql(statement), [_storable(keys)], binary=True).fetchall()
        vectors = [np.frombuffer(mapped, "<f4") for _, mapped in rows]
        return np.array([key for key, _ in rows], keys.dtype), np.array(vectors)

    def keys(self) -> np.ndarray:
        with self._open() as cursor:
            return as_keys(self._values(cursor, "SELECT key FROM {table} ORDER BY position"))

    def __len__(self) -> int:
        with self._open() as cursor:
            return self._values(cursor, "SELECT count(*) FROM {table}")[0]

    def __str__(self) -> str:
        return f"the table {'.'.join(self._names)!r} of {self.database}"

    def state(self) -> tuple[Parts, dict[str, Any]]:
        place = {"address": self.database.address, "table": self.table, "mark": self.mark}
        return {}, place | {"schema": self.schema, "folding": asdict(self.folding)}

    @classmethod
    def restore(cls, model: Model, parts: Parts, notes: dict[str, Any]) -> Self:
        folding = Folding(**notes["folding"])
        place = Database(notes["address"]), notes["table"], notes["mark"]
        return cls(*place, folding, notes.get("schema"))

    @property
    def _names(self) -> list[str]:
        return [self.schema, self.table] if self.schema else [self.table]

    @contextmanager
    def _open(self, for_writing: bool = False) -> Iterator[psycopg.Cursor]:
        """Writers take turns. A reader waits for none of them, and sees one state throughout."""
        with self.database.transaction() as cursor:
            if not for_writing:
                cursor.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ")
            mode = "EXCLUSIVE" if for_writing else "ACCESS SHARE"
            cursor.execute(self._sql(f"LOCK {{table}} IN {mode} MODE"))
            if self._comment(cursor) != self.mark:
                raise InputError(f"{self} now belongs to another index. Build this one again.")
            yield cursor

    def _comment(self, cursor: psycopg.Cursor) -> str | None:
        """None if there is no such table."""
        statement = (
            "SELECT coalesce(obj_description(oid, 'pg_class'), '') FROM pg_class "
            "WHERE oid = to_regclass($1)"
        )
        return next(iter(self._values(cursor, statement, self._sql("{table}").as_string())), None)

    def _require_replaceable(self, cursor: psycopg.Cursor) -> None:
        comment = self._comment(cursor)
        if comment is not None and not comment.startswith(MARK):
            raise InputError(f"{self} was not made by hubless, and would be lost. Name another.")

    def _copy(
        self, cursor: psycopg.Cursor, keys: np.ndarray, labels: MappedLabels, into: str = "{table}"
    ) -> None:
        # A vector's binary form goes as bytes: COPY is not told the types.
        types = ["text" if is_text(keys) else "int8", "bytea", "bytea", *3 * ["float8"]]
        storable = _storable(keys)
        with cursor.copy(self._sql(f"COPY {into} {COPIED}")) as copy:
            copy.set_types(types)
            for rows in spans(len(keys), WRITTEN_AT_ONCE):
                progress.report("writing the table", rows.start, len(keys))
                mapped, terms = labels.vectors[rows], labels.terms[rows]
                folded = self.folding.labels(mapped, terms)
                numbers = np.column_stack([squared_norms(mapped), terms]).tolist()
                columns = storable[rows], folded, mapped, numbers
                for key, embedding, vector, own in zip(*columns, strict=True):
                    copy.write_row((key, _binary(embedding), vector.astype("<f4").tobytes(), *own))

    def _shortlist(
        self, cursor: psycopg.Cursor, query: np.ndarray, k: int, plain_k: int
    ) -> list[tuple[Any, ...]]:
        """Distinct rows, in the order of adding."""
        folded = self.folding.queries(query[None])[0]
        plain, factor = self.folding.plain_product(query)
        most = [min(count, 2**62) + SPARE_CANDIDATES if count else 0 for count in (k, plain_k)]
        values = str(folded.tolist()), most[0], 2 * factor, str(plain.tolist()), most[1]
        return sorted(set(cursor.execute(self._sql(SHORTLIST), values, binary=True)))

    def _values(self, cursor: psycopg.Cursor, statement: str, *values: Any) -> list[Any]:
        return [value for (value,) in cursor.execute(self._sql(statement), values)]

    def _sql(self, statement: str, **parts: Any) -> sql.Composed:
        return sql.SQL(statement).format(table=sql.Identifier(*self._names), **parts)


def _binary(vector: np.ndarray) -> bytes:
    """As pgvector receives a vector: its length, two unused bytes, and big-endian float32."""
    return struct.pack(">HH", len(vector), 0) + vector.astype(">f4").tobytes()


def _storable(keys: np.ndarray) -> list[Any]:
    listed = keys.tolist()
    for key in listed if is_text(keys) else ():
        if "\0" in key or key != key.encode(errors="replace").decode():
            raise InputError(f"the key {key[:40]!r} has a character that PostgreSQL cannot hold.")
    return listed
