"""The one loop that encodes items in batches, in bounded memory and resumably.

The items wait in a temporary SQLite table. Each batch's vectors are committed to a journal beside
the output, under a digest of the model and the item, so a run after a kill encodes only what is
missing, even if the input was edited in between. The journal goes once the output is whole.
"""

import os
import sqlite3
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import xxhash

from hubless import progress
from hubless.encoding.encoders import Encoder
from hubless.encoding.precision import AUTO, FLOAT32, PRECISIONS, choose, computing_in
from hubless.encoding.text_encoder import TextEncoder
from hubless.errors import InputError, warn
from hubless.formats.atomic import discard_unfinished
from hubless.formats.encoded import PHOTOS, Counts, Origin, encoded_rows, write_encoded
from hubless.formats.items import Item, RowNumber
from hubless.formats.spaces import ROW_GROUP_VALUES, Space
from hubless.formats.streams import StrPath

_SCHEMA = """
PRAGMA locking_mode = EXCLUSIVE; PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL;
CREATE TABLE IF NOT EXISTS vectors (origin TEXT, digest BLOB, vector BLOB, cut INTEGER);
CREATE UNIQUE INDEX IF NOT EXISTS by_digest ON vectors (origin, digest);
CREATE TEMP TABLE items (key TEXT, digest BLOB, class TEXT, content BLOB, is_whole DEFAULT 0);
CREATE UNIQUE INDEX temp.by_row ON items (key, digest, class);
"""
_DONE = "items JOIN vectors ON origin = :origin AND vectors.digest = items.digest"


def journal_of(output: StrPath) -> Path:
    name = Path(output).name  # which may be too long to add to
    short = name if len(name) <= 60 else xxhash.xxh3_64_hexdigest(os.fsencode(name)) + name[-40:]
    return Path(output).with_name(f".{short}.journal")


class Job(NamedTuple):
    """`name` is what messages call the items. `load` is called once they have all been read."""

    name: object
    items: Iterable[Item]
    kind: str
    load: Callable[[], Encoder]
    identity: str = ""  # a digest of the whole input, which marks any keys that number its rows
    precision: str = FLOAT32


def encode_in_memory(job: Job) -> Space:
    with closing(sqlite3.connect(":memory:")) as journal:
        journal.executescript(_SCHEMA)
        origin, precision, _ = _encode(journal, job, 0, 1)
        keys, matrix, classes = next(_batches(journal, _identity(origin, precision), 2**31 - 1))
        [rows_of] = journal.execute("SELECT rows_of FROM input").fetchone()
    space = Space(list(keys), matrix).replace(origin=origin, rows_of=rows_of)
    return space.replace(classes=classes if any(classes) else ())


def encode_to_file(job: Job, output: StrPath, shard: int = 0, shards: int = 1) -> Counts:
    """Write the vectors of all items, or of one of `shards` equal runs of them."""
    with _journal(output) as journal:
        origin, precision, counts = _encode(journal, job, shard, shards)
        made_by = _identity(origin, precision)
        first = next(_batches(journal, made_by, 1), None)
        width = first[1].shape[1] if first else 1
        has_classes, rows_of = journal.execute("SELECT has_classes, rows_of FROM input").fetchone()
        groups = (
            encoded_rows(keys, matrix, classes if has_classes else None)
            for keys, matrix, classes in _batches(journal, made_by, ROW_GROUP_VALUES // width or 1)
        )
        notes = origin._asdict() | counts._asdict() | {"rows_of": rows_of, "precision": precision}
        write_encoded(output, groups, width, has_classes, notes)
    return counts


def _encode(
    journal: sqlite3.Connection, job: Job, shard: int, shards: int
) -> tuple[Origin, str, Counts]:
    _list(journal, job)
    encoder = job.load()
    if isinstance(encoder, TextEncoder) and encoder.max_length:
        _mark_texts_cut_alike(journal, encoder, encoder.max_length // 2)
    _keep_shard(journal, shard, shards)
    precision = _precision(journal, encoder, job.precision)
    made_by = _identity(encoder.origin, precision)
    with computing_in(precision, encoder):
        _encode_missing(journal, encoder, made_by, job.name)
    counts = _count(journal, made_by)
    if not counts.rows and shards == 1:
        raise InputError(f"{job.name}: no photo can be read. Save them as JPEG or PNG.")
    if counts.cut:
        warn(
            f"{job.name}: {counts.cut:,} of {counts.rows:,} texts are longer than "
            f"{encoder.origin.model} reads, and were cut at its length, unless only their ends "
            "tell them apart. Split them into passages if their ends matter."
        )
    return encoder.origin, precision, counts


def _precision(journal: sqlite3.Connection, encoder: Encoder, asked: str) -> str:
    """A resumed run keeps the one that it began in, unless another is named."""
    if asked == FLOAT32:
        return asked
    for begun in PRECISIONS[1:] if asked == AUTO else ():
        found = "SELECT 1 FROM vectors WHERE origin = :origin LIMIT 1"
        if journal.execute(found, _identity(encoder.origin, begun)).fetchone():
            return begun
    longest = "SELECT content FROM items GROUP BY digest ORDER BY length(content) DESC LIMIT ?"
    first = journal.execute(longest, [encoder.batch_size + 1])
    return choose(asked, encoder, [one.decode(errors="surrogateescape") for [one] in first])


def _identity(origin: Origin, precision: str) -> dict[str, str]:
    """Without the model's name, because a folder may move between two runs."""
    return {"origin": repr(origin[1:]) + precision.removeprefix(FLOAT32)}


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


def _list(journal: sqlite3.Connection, job: Job) -> None:
    """Read all items before any long work, and keep a repeated row once."""
    path, items, kind, _, whole, _ = job
    rows_of = ""
    progress.report(f"reading {path}")

    def row(item: Item) -> tuple[str, bytes, str, bytes]:
        nonlocal rows_of
        rows_of = whole if isinstance(item.key, RowNumber) else rows_of
        identity = content = item.content.encode(errors="surrogateescape")
        if kind == PHOTOS:
            with suppress(OSError):
                status = os.stat(item.content)  # noqa: PTH116
                # A copy can keep a name, a size and a time, but not the inode and its own time.
                facts = status.st_size, status.st_mtime_ns, status.st_ino, status.st_ctime_ns
                identity = f"{item.key} {facts}".encode()
        return str(item.key), xxhash.xxh3_128_digest(identity), item.class_name or "", content

    with journal:
        journal.executemany("INSERT OR IGNORE INTO items VALUES (?, ?, ?, ?, 0)", map(row, items))
    repeated = "SELECT key FROM items GROUP BY key HAVING count(*) > 1"
    count, example = journal.execute(f"SELECT count(*), min(key) FROM ({repeated})").fetchone()
    if count:
        warn(
            f"{path}: {count:,} keys have more than one text, such as {example!r}. All are kept, "
            "which suits classes. To search them, give each chunk an id of its own."
        )
    # Noted before sharding, so that all shards get the same columns.
    facts = "max(class != '') AS has_classes, ? AS rows_of"
    journal.execute(f"CREATE TEMP TABLE input AS SELECT {facts} FROM items", [rows_of])


def _mark_texts_cut_alike(journal: sqlite3.Connection, encoder: TextEncoder, start: int) -> None:
    """Texts that differ only past the model's length would get one vector, so are read whole.

    Only those that share their first `start` bytes are worth tokenising.
    """
    suspects = journal.execute(
        "SELECT DISTINCT digest, content FROM items WHERE substr(content, 1, :n) IN (SELECT "
        "substr(content, 1, :n) FROM items GROUP BY 1 HAVING count(DISTINCT digest) > 1)",
        {"n": start},
    )
    alike: dict[int, list[tuple[bytes, int]]] = {}
    for digest, content in suspects:
        text = content.decode(errors="surrogateescape")
        read, whole = (hash(tuple(cut(text))) for cut in (encoder.tokens_read, encoder.tokens))
        alike.setdefault(read, []).append((digest, whole))
    marked = {d for same in alike.values() if len(set(dict(same).values())) > 1 for d, _ in same}
    journal.create_function("is_marked", 1, marked.__contains__)
    with journal:
        journal.execute(
            "UPDATE items SET is_whole = 1, digest = hex(digest) WHERE is_marked(digest)"
        )


def _keep_shard(journal: sqlite3.Connection, shard: int, shards: int) -> None:
    [total] = journal.execute("SELECT count(*) FROM items").fetchone()
    bounds = total * shard // shards, total * (shard + 1) // shards
    with journal:
        journal.execute("DELETE FROM items WHERE rowid <= ? OR rowid > ?", bounds)


def _encode_missing(
    journal: sqlite3.Connection, encoder: Encoder, origin: dict[str, str], path: object
) -> None:
    """Longest first: texts of a length waste no padding, and a lack of memory shows at once."""
    [total] = journal.execute("SELECT count(DISTINCT digest) FROM items").fetchone()
    journal.execute(
        "CREATE TEMP TABLE missing AS SELECT digest, content, is_whole FROM items "
        "WHERE digest NOT IN (SELECT digest FROM vectors WHERE origin = :origin) "
        "GROUP BY digest ORDER BY length(content) DESC, min(rowid)",
        origin,
    )
    done = total - journal.execute("SELECT count(*) FROM missing").fetchone()[0]
    activity = f"encoding {path}" + (f", resumed after {done:,}" if done else "")
    missing = journal.execute("SELECT digest, content, is_whole FROM missing ORDER BY rowid")
    while batch := missing.fetchmany(encoder.batch_size):
        progress.report(activity, done, total)
        contents = [content.decode(errors="surrogateescape") for _, content, _ in batch]
        rows: list[tuple[Any, ...]] = []
        for (digest, _, is_whole), text, found in zip(
            batch, contents, encoder(contents), strict=True
        ):
            if is_whole and found.cut and isinstance(encoder, TextEncoder):
                found = encoder.whole(text)
            vector, cut, fault = found
            if vector is None:
                warn(f"{fault}, and is skipped.")
            elif not np.isfinite(vector).all():
                raise InputError(
                    f"{encoder.origin.model}: gives NaN or infinity. Use --precision float32, "
                    "or another model."
                )
            else:
                rows.append((origin["origin"], digest, vector.astype("<f4").tobytes(), cut))
        with journal:
            journal.executemany("INSERT INTO vectors VALUES (?, ?, ?, ?)", rows)
        done += len(batch)


def _count(journal: sqlite3.Connection, origin: dict[str, str]) -> Counts:
    rows, cut = journal.execute(f"SELECT count(*), total(cut) FROM {_DONE}", origin).fetchone()
    skipped = journal.execute(
        f"SELECT key FROM items WHERE rowid NOT IN (SELECT items.rowid FROM {_DONE})", origin
    )
    return Counts(rows, int(cut), [key for [key] in skipped])


def _batches(
    journal: sqlite3.Connection, origin: dict[str, str], size: int
) -> Iterator[tuple[Sequence[str], np.ndarray, list[str | None]]]:
    """The keys, vectors and classes of the items, in their order, `size` rows at a time."""
    statement = f"SELECT key, class, vector FROM {_DONE} ORDER BY items.rowid"
    with closing(journal.execute(statement, origin)) as rows:
        while batch := rows.fetchmany(size):
            keys, classes, vectors = zip(*batch, strict=True)
            matrix = np.frombuffer(bytearray().join(vectors), "<f4").reshape(len(keys), -1)
            yield keys, matrix, [name or None for name in classes]
