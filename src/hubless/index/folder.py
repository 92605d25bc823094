"""A saved index: `index.json`, and the folder of parts that it names.

A save writes a new folder of parts and only then replaces `index.json`, so a reader finds the old
index or the new one, whenever the writer dies. Nothing is unpickled.
"""

import json
import os
import re
import shutil
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
import xxhash

from hubless.errors import InputError, require_version, writing
from hubless.formats.atomic import sole_writer, write_text
from hubless.index.backend import BACKENDS, Backend, backend_class
from hubless.matching.model import Model
from hubless.matching.storage import load_model, save_models

FORMAT = "hubless index"
FORMAT_VERSION = 1
MANIFEST = "index.json"
PARTS = re.compile(r"parts-[0-9a-f]{16}")
LARGEST_FILE_SUMMED = 2**26  # to read a larger one through would undo the memory mapping


def check_destination(folder: Path) -> None:
    """Refuse to replace what is not an index of ours."""
    if folder.exists() and not folder.is_dir():
        raise InputError(f"{folder}: is a file, but an index is a folder. Choose another name.")
    if (folder / MANIFEST).exists() and _manifest(folder).get("format") != FORMAT:
        raise InputError(
            f"{folder / MANIFEST}: is not of a hubless index, and would be lost. "
            "Delete it, or choose another folder."
        )


def save_index(folder: Path, model: Model, backend: Backend) -> None:
    check_destination(folder)
    is_new = not folder.exists()
    try:
        with writing(folder), sole_writer(folder):
            try:
                _write(folder, model, backend)
            finally:
                _discard_unnamed_parts(folder)
    finally:
        if is_new:
            with suppress(OSError):
                folder.rmdir()  # which only an empty one allows


def _write(folder: Path, model: Model, backend: Backend) -> None:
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
        "format": FORMAT,
        "format_version": FORMAT_VERSION,
        "method": str(model.method),
        "backend": backend.name,
        "notes": notes,
        "parts": parts.name,
        "files": {file.name: _checksum(file) for file in sorted(parts.iterdir())},
    }
    write_text(folder / MANIFEST, json.dumps(manifest, indent=1) + "\n")


def _discard_unnamed_parts(folder: Path) -> None:
    """Those of the index that was replaced, of a save that failed, and of any that were killed."""
    current = _manifest(folder).get("parts")
    for parts in folder.iterdir():
        if PARTS.fullmatch(parts.name) and parts.name != current:
            shutil.rmtree(parts, ignore_errors=True)


def load_index(folder: Path) -> tuple[Model, Backend]:
    while True:
        manifest = _manifest(folder)
        try:
            return _read(folder, manifest)
        except InputError:
            if _manifest(folder) == manifest:  # else a save took the parts away meanwhile
                raise


def _read(folder: Path, manifest: dict[str, Any]) -> tuple[Model, Backend]:
    version = manifest.get("format_version")
    if manifest.get("format") != FORMAT or not isinstance(version, int):
        cause = f"has no readable {MANIFEST} of hubless" if folder.exists() else "does not exist"
        raise InputError(f"{folder}: {cause}, so it is not an index. Make one: `hubless index`.")
    require_version(f"{folder}: is an index", version, FORMAT_VERSION)
    try:
        if not PARTS.fullmatch(manifest["parts"]) or manifest["backend"] not in BACKENDS:
            raise ValueError(f"{MANIFEST} names unknown parts or an unknown back end")
        parts = folder / manifest["parts"]
        for name, checksum in manifest["files"].items():
            if _checksum(parts / Path(name).name) != checksum:
                raise ValueError(f"{name} is cut short or changed")
        model = load_model(parts / "model.parquet")
        names = {Path(name).name for name in manifest["files"]} - {"model.parquet"}
        values = {name: _read_part(parts / name) for name in names}
        return model, backend_class(manifest["backend"]).restore(model, values, manifest["notes"])
    except InputError:
        raise
    except (OSError, ValueError, LookupError, TypeError, AttributeError) as error:
        raise InputError(f"{folder}: is damaged ({error}). Build the index again.") from error


def _write_part(file: Path, value: Any) -> None:
    if file.suffix == ".json":
        file.write_text(json.dumps(value), "ascii")
    elif file.suffix == ".npz":
        np.savez(file, **value)
    else:
        np.save(file, value)


def _read_part(file: Path) -> Any:
    if file.suffix == ".json":
        return json.loads(file.read_bytes())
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
    size = file.stat().st_size
    if size > LARGEST_FILE_SUMMED:
        return {"bytes": size}
    return {"bytes": size, "xxh3": xxhash.xxh3_64_hexdigest(file.read_bytes())}
