"""The sizes of a run's files in megabytes, measured or, before they exist, expected."""

import math
from contextlib import suppress
from pathlib import Path

from hubless.downloads.checksums import listed_shards
from hubless.errors import InputError

# How much larger a file is once unpacked. Parquet of text is about half its size.
UNPACKING = dict.fromkeys((".gz", ".bz2", ".xz", ".lzma", ".zip", ".tgz"), 4.0)
PARQUET_TEXT = 1.8
PROSE_IN_DUMP = 0.25
# Wikimedia's snapshot has up to 500 MB of text a shard. These counts of shards serve only for
# estimates before a download; Czech's is a guess.
SNAPSHOT_SHARDS = {"en": 41, "de": 20, "fr": 17, "ru": 21, "ja": 15, "hi": 2, "cs": 4}
SNAPSHOT = {f"20231101.{language}": 500.0 * count for language, count in SNAPSHOT_SHARDS.items()}


def of_source(path: Path) -> float:
    """The unpacked size of a file, a folder or a list of shards. An unknown size is 0."""
    if not path.exists():
        return SNAPSHOT.get(path.name, 0.0)
    is_text = path.name in SNAPSHOT or path.parent.parent.name == "tokens"
    ratios = UNPACKING | {".parquet": PARQUET_TEXT if is_text else 1.0}
    return sum(file.stat().st_size / 1e6 * ratios.get(file.suffix, 1) for file in _files(path))


def of_download(path: Path) -> float | None:
    return SNAPSHOT[path.name] / PARQUET_TEXT if path.name in SNAPSHOT else None


def of_vectors(text: float, dimensions: int, limit: int | None = None) -> float:
    """The vectors trained on so much text. A vocabulary grows as the root of its corpus."""
    return min(20_000 * math.sqrt(text), limit or math.inf) * 4 * dimensions / 1e6


def is_dump(path: Path) -> bool:
    return any(".xml" in file.name or "xml" in file.parts[-3:] for file in [path, *_files(path)])


def _files(path: Path) -> list[Path]:
    with suppress(InputError):  # the job that reads a bad list reports it
        if shards := listed_shards(path):
            return shards
    return list(filter(Path.is_file, path.rglob("*") if path.is_dir() else [path]))
