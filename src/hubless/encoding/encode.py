"""Encoding a whole input, or one shard of it, in bounded memory and resumably.

The items wait in a temporary SQLite table. Each batch's vectors are committed to a journal beside
the output, under a digest of the model and the item, so a run after a kill encodes only what is
missing, even if the input was edited in between. The journal goes once the output is whole.
"""

import os
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager, suppress
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import xxhash

from hubless import progress
from hubless.encoding.encoders import Encoder, load_encoder, require_extra
from hubless.errors import InputError, warn
from hubless.formats.atomic import discard_unfinished
from hubless.formats.encoded import PHOTOS, TEXTS, Counts, encoded_rows, write_encoded
from hubless.formats.items import Item
from hubless.formats.photos import holds_photos, list_photos
from hubless.formats.spaces import ROW_GROUP_VALUES
from hubless.formats.streams import StrPath
from hubless.formats.texts import USUAL_COLUMNS, TextColumns, read_texts

_SCHEMA = """
PRAGMA locking_mode = EXCLUSIVE; PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL;
CREATE TABLE IF NOT EXISTS vectors (origin TEXT, digest BLOB, vector BLOB, cut INTEGER);
CREATE UNIQUE INDEX IF NOT EXISTS by_digest ON vectors (origin, digest);
CREATE TEMP TABLE items (key TEXT, digest BLOB, class TEXT, content BLOB);
CREATE UNIQUE INDEX temp.by_row ON items (key, digest, class);
"""
_DONE = "items JOIN vectors ON origin = :origin AND vectors.digest = items.digest"


def read_items(
    path: StrPath, columns: TextColumns = USUAL_COLUMNS, encoding: str | None = None
) -> Iterable[Item]:
    """The photos of a folder, or the texts of a file."""
    if not holds_photos(path):
        return read_texts(path, columns, encoding)
    photos = list_photos(path)
    if columns != USUAL_COLUMNS:
        raise InputError(f"{path}: holds photos, which have no columns. Name none.")
    return photos


def journal_of(output: StrPath) -> Path:
    return Path(output).with_name(f".{Path(output).name[-60:]}.journal")


def encode_file(
    path: StrPath,
    output: StrPath,
    model: str,
    *,
    prompt: str | None = None,
    columns: TextColumns = USUAL_COLUMNS,
    encoding: str | None = None,
    limit: int | None = None,
    shard: int = 0,
    shards: int = 1,
) -> Counts:
    """Write the vectors of the first `limit` items or, of `shards` equal runs of them, of one."""
    require_extra()
    kind = PHOTOS if holds_photos(path) else TEXTS
    with _journal(output) as journal:
        items = islice(read_items(path, columns, encoding), limit)
        has_classes = _list(journal, path, items, kind)
        _keep_shard(journal, shard, shards)
        encoder = load_encoder(model, kind, prompt)
        # A folder may move between two runs, and its digest is all that matters.
        origin = {"origin": repr(encoder.origin[1:])}
        _encode_missing(journal, encoder, origin, path)
        tally = _tally(journal, origin)
        if not tally.rows and shards == 1:
            raise InputError(f"{path}: none of its photos can be read. Save them as JPEG or PNG.")
        first = journal.execute(f"SELECT length(vector) FROM {_DONE} LIMIT 1", origin).fetchone()
        width = first[0] // 4 if first else 1
        groups = _groups(journal, origin, width, has_classes)
        write_encoded(
            output, groups, width, has_classes, encoder.origin._asdict() | tally._asdict()
        )
    if tally.cut:
        warn(
            f"{path}: {tally.cut:,} of {tally.rows:,} texts are longer than {model} reads, and "
            "were cut at its length. Split them into passages if their ends matter."
        )
    return tally


@contextmanager
def _journal(output: StrPath) -> Iterator[sqlite3.Connection]:
    """Kept after a failure, unless it holds nothing."""
    path, is_spent = journal_of(output), False
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with closing(sqlite3.connect(path, timeout=0)) as journal:
            journal.executescript(_SCHEMA)
            discard_unfinished(output)
            try:
                yield journal
                is_spent = True
            except InputError:
                is_spent = not journal.execute("SELECT 1 FROM vectors LIMIT 1").fetchone()
                raise
    except sqlite3.Error as error:
        remedy = {
            "SQLITE_BUSY": f"Another run is writing {output}: wait for it",
            "SQLITE_FULL": "Make room, and run the command again to go on",
        }.get(error.sqlite_errorname, "Delete it to start afresh")
        raise InputError(f"{path}: the record of progress: {error}. {remedy}.") from error
    finally:
        if is_spent:
            path.unlink()


def _list(journal: sqlite3.Connection, path: StrPath, items: Iterable[Item], kind: str) -> bool:
    """Read all items before any long work, a repeated row once. Says if any has a class."""
    progress.report(f"reading {path}")

    def row(item: Item) -> tuple[str, bytes, str, bytes]:
        identity = content = item.content.encode(errors="surrogateescape")
        if kind == PHOTOS:
            with suppress(OSError):
                status = os.stat(item.content)  # noqa: PTH116
                identity = f"{item.key} {status.st_size} {status.st_mtime_ns}".encode()
        return item.key, xxhash.xxh3_128_digest(identity), item.class_name or "", content

    with journal:
        journal.executemany("INSERT OR IGNORE INTO items VALUES (?, ?, ?, ?)", map(row, items))
    repeated = "SELECT key FROM items GROUP BY key HAVING count(*) > 1"
    count, example = journal.execute(f"SELECT count(*), min(key) FROM ({repeated})").fetchone()
    if count:
        warn(f"{path}: {count:,} keys have more than one text, such as {example!r}. All are kept.")
    return bool(journal.execute("SELECT 1 FROM items WHERE class != '' LIMIT 1").fetchone())


def _keep_shard(journal: sqlite3.Connection, shard: int, shards: int) -> None:
    [total] = journal.execute("SELECT count(*) FROM items").fetchone()
    bounds = total * shard // shards, total * (shard + 1) // shards
    with journal:
        journal.execute("DELETE FROM items WHERE rowid <= ? OR rowid > ?", bounds)


def _encode_missing(
    journal: sqlite3.Connection, encoder: Encoder, origin: dict[str, str], path: StrPath
) -> None:
    """Longest first: texts of a length waste no padding, and a lack of memory shows at once."""
    [total] = journal.execute("SELECT count(DISTINCT digest) FROM items").fetchone()
    journal.execute(
        "CREATE TEMP TABLE missing AS SELECT digest, content FROM items "
        "WHERE digest NOT IN (SELECT digest FROM vectors WHERE origin = :origin) "
        "GROUP BY digest ORDER BY length(content) DESC, min(rowid)",
        origin,
    )
    done = total - journal.execute("SELECT count(*) FROM missing").fetchone()[0]
    activity = f"encoding {path}" + (f", resumed after {done:,}" if done else "")
    missing = journal.execute("SELECT digest, content FROM missing ORDER BY rowid")
    while batch := missing.fetchmany(encoder.batch_size):
        progress.report(activity, done, total)
        contents = [content.decode(errors="surrogateescape") for _, content in batch]
        rows: list[tuple[Any, ...]] = []
        for (digest, _), (vector, cut, fault) in zip(batch, encoder(contents), strict=True):
            if vector is None:
                warn(f"{fault}, and is skipped.")
            elif not np.isfinite(vector).all():
                raise InputError(f"{encoder.origin.model}: gives NaN or infinity. Use another.")
            else:
                rows.append((origin["origin"], digest, vector.astype("<f4").tobytes(), cut))
        with journal:
            journal.executemany("INSERT INTO vectors VALUES (?, ?, ?, ?)", rows)
        done += len(batch)


def _tally(journal: sqlite3.Connection, origin: dict[str, str]) -> Counts:
    rows, cut = journal.execute(f"SELECT count(*), total(cut) FROM {_DONE}", origin).fetchone()
    skipped = journal.execute(
        f"SELECT key FROM items WHERE rowid NOT IN (SELECT items.rowid FROM {_DONE})", origin
    )
    return Counts(rows, int(cut), [key for [key] in skipped])


def _groups(
    journal: sqlite3.Connection, origin: dict[str, str], width: int, has_classes: bool
) -> Iterator[pa.Table]:
    rows = journal.execute(f"SELECT key, class, vector FROM {_DONE} ORDER BY items.rowid", origin)
    while group := rows.fetchmany(max(1, ROW_GROUP_VALUES // width)):
        keys, classes, vectors = zip(*group, strict=True)
        matrix = np.frombuffer(b"".join(vectors), "<f4").reshape(-1, width)
        yield encoded_rows(keys, matrix, [c or None for c in classes] if has_classes else None)
