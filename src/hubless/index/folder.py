"""A saved index: `index.json`, and the folder of parts that it names.

A save writes a new folder of parts and only then replaces `index.json`, so a reader finds the old
index or the new one, whenever the writer dies. Nothing is unpickled.
"""

import json
import os
import re
import shutil
from collections.abc import Callable
from contextlib import AbstractContextManager, suppress
from pathlib import Path
from typing import Any, Protocol, TypeVar

import numpy as np
import polars as pl
import xxhash

from hubless.errors import InputError, require_version, writing
from hubless.formats.artefacts import read_table, write_table
from hubless.formats.atomic import atomic_output, sole_writer
from hubless.formats.digests import full_digest
from hubless.index.backend import Parts
from hubless.matching.method import NO_PLUGINS, Plugins
from hubless.matching.model import Model
from hubless.matching.storage import load_model, save_models

INDEX, RETRIEVER = "hubless index", "hubless retriever"
FORMAT_VERSION = 1
MANIFEST = "index.json"
PARTS = re.compile(r"parts-[0-9a-f]{16}")
Versions = dict[str, str]  # by folder: its parts, when an index was last loaded or saved there


class Saved(Protocol):
    @property
    def name(self) -> str: ...

    def state(self) -> tuple[Parts, dict[str, Any]]: ...


Content = TypeVar("Content", bound=Saved)


def kind_of(folder: Path) -> str | None:
    return _manifest(folder).get("format")


def check_destination(folder: Path, kind: str = INDEX) -> None:
    """Refuse to replace anything but a folder of the same kind."""
    if folder.exists() and not folder.is_dir():
        raise InputError(f"{folder}: is a file, but an index is a folder. Choose another name.")
    if (folder / MANIFEST).exists() and kind_of(folder) != kind:
        raise InputError(
            f"{folder / MANIFEST}: is not of a {kind}, and would be lost. "
            "Delete it, or choose another folder."
        )


def save_folder(
    folder: Path,
    kind: str,
    model: Model,
    filling: AbstractContextManager[Content],
    versions: Versions,
) -> Content:
    """Save what `filling` gives, and note the folder's new version in `versions`.

    `filling` ends, and so commits, when all is written but for the renaming of the manifest.
    """
    check_destination(folder, kind)
    is_new, place = not folder.exists(), os.path.realpath(folder)
    try:
        with writing(folder), sole_writer(folder):
            current = _manifest(folder).get("parts")
            if current and versions.get(place, current) != current:
                raise InputError(
                    f"{folder}: was saved by someone else since this index was read from it, and "
                    "that work would be lost. Load it again and repeat the change."
                )
            try:
                with atomic_output(folder / MANIFEST) as scratch, filling as backend:
                    manifest = _write_parts(folder, kind, model, backend)
                    scratch.write_text(json.dumps(manifest, indent=1) + "\n")
            finally:
                _discard_unnamed_parts(folder)
            versions[place] = manifest["parts"]
    finally:
        if is_new:
            with suppress(OSError):
                folder.rmdir()  # which only an empty one allows
    return backend


def _write_parts(folder: Path, kind: str, model: Model, backend: Saved) -> dict[str, Any]:
    """Return the manifest."""
    parts = folder / f"parts-{os.urandom(8).hex()}"
    parts.mkdir()
    save_models(parts / "model.parquet", [model])
    values, notes = backend.state()
    for name, value in values.items():
        _write_part(parts / name, value)
    for file in parts.iterdir():
        with file.open("rb+") as written:
            os.fsync(written.fileno())
    manifest = {
        "format": kind,
        "format_version": FORMAT_VERSION,
        "method": str(model.method),
        "backend": backend.name,
        "notes": notes,
        "parts": parts.name,
        "files": {file.name: _checksum(file) for file in sorted(parts.iterdir())},
    }
    return manifest | {"xxh3": _own_checksum(manifest)}


def _discard_unnamed_parts(folder: Path) -> None:
    """Those of the index that was replaced, of a save that failed, and of any that were killed."""
    current = _manifest(folder).get("parts")
    for parts in folder.iterdir():
        if PARTS.fullmatch(parts.name) and parts.name != current:
            shutil.rmtree(parts, ignore_errors=True)


def load_folder(
    folder: Path,
    kind: str,
    restore: Callable[[Model, str, Parts, dict[str, Any]], Content],
    plugins: Plugins = NO_PLUGINS,
) -> tuple[Model, Content, Versions]:
    while True:
        manifest = _manifest(folder)
        try:
            model, content = _read(folder, kind, manifest, restore, plugins)
            return model, content, {os.path.realpath(folder): manifest["parts"]}
        except InputError:
            if _manifest(folder) == manifest:  # else a save took the parts away meanwhile
                raise


def _read(
    folder: Path,
    kind: str,
    manifest: dict[str, Any],
    restore: Callable[..., Content],
    plugins: Plugins,
) -> tuple[Model, Content]:
    version, found = manifest.get("format_version"), manifest.get("format")
    if found != kind and found in (INDEX, RETRIEVER):
        opener = found.split()[1].title()
        raise InputError(f"{folder}: is a {found}. Open it with hubless.{opener}.load.")
    if found != kind or not isinstance(version, int):
        cause = f"has no readable {MANIFEST} of hubless" if folder.exists() else "does not exist"
        remedy = "Make one: `hubless index` or `hubless build`"
        raise InputError(f"{folder}: {cause}, so it is not an index. {remedy}.")
    require_version(f"{folder}: is an index", version, FORMAT_VERSION)
    try:
        # Versions before 0.4.0 wrote no checksum of the manifest, nor of a large part.
        if manifest.get("xxh3") not in (None, _own_checksum(manifest)):
            raise ValueError(f"{MANIFEST} is changed")
        if not PARTS.fullmatch(manifest["parts"]):
            raise ValueError(f"{MANIFEST} names unknown parts")
        parts = folder / manifest["parts"]
        for name, checksum in manifest["files"].items():
            if not checksum.items() <= _checksum(parts / Path(name).name).items():
                raise ValueError(f"{name} is cut short or changed")
        model = load_model(parts / "model.parquet", plugins)
        names = {Path(name).name for name in manifest["files"]} - {"model.parquet"}
        values = {name: _read_part(parts / name) for name in names}
        return model, restore(model, manifest["backend"], values, manifest["notes"])
    except InputError:
        raise
    except (OSError, ValueError, LookupError, TypeError, AttributeError) as error:
        raise InputError(f"{folder}: is damaged ({error}). Build the index again.") from error


def _write_part(file: Path, value: Any) -> None:
    if file.suffix == ".json":
        file.write_text(json.dumps(value), "ascii")
    elif file.suffix == ".parquet":
        write_table(file, value.to_arrow(), compression="zstd")
    elif file.suffix == ".npz":
        np.savez(file, **value)
    else:
        np.save(file, value)


def _read_part(file: Path) -> Any:
    if file.suffix == ".json":
        return json.loads(file.read_bytes())
    if file.suffix == ".parquet":
        return pl.DataFrame(read_table(file))
    if file.suffix == ".npz":
        with np.load(file) as arrays:
            return dict(arrays)
    return np.load(file, mmap_mode="r")


def _manifest(folder: Path) -> dict[str, Any]:
    """Empty where there is none to read."""
    try:
        manifest = json.loads((folder / MANIFEST).read_bytes())
    except (OSError, ValueError):
        return {}
    return manifest if isinstance(manifest, dict) else {}


def _checksum(file: Path) -> dict[str, Any]:
    return {"bytes": file.stat().st_size, "xxh3": full_digest(file, xxhash.xxh3_64)}


def _own_checksum(manifest: dict[str, Any]) -> str:
    rest = {name: value for name, value in manifest.items() if name != "xxh3"}
    return xxhash.xxh3_64_hexdigest(json.dumps(rest, sort_keys=True).encode())
