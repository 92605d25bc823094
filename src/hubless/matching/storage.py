"""Models as one Parquet file: a description in the metadata, and a row for each array.

Nothing is unpickled. A description can name only the steps of `mappings.transforms`. A plugin's
own objects are read only for a caller who gives that plugin.
"""

import json
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import fields
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import xxhash

from hubless.errors import InputError, require_version
from hubless.formats.artefacts import Notes, read_notes, read_table, write_table
from hubless.formats.paths import check_output
from hubless.formats.streams import StrPath
from hubless.mappings.transforms import STEPS, Mapping
from hubless.matching.method import NO_PLUGINS, Method, Plugins
from hubless.matching.model import Model
from hubless.matching.plugins import as_bytes, from_bytes
from hubless.matching.record import FitRecord
from hubless.plugin import MissingPlugin, Plugin

FORMAT_VERSION = 1
DTYPES = {"float32": "<f4", "float64": "<f8"}


class Packed(NamedTuple):
    """Models as plain values: a JSON description of each, and the bytes of their arrays."""

    models: list[dict[str, Any]]
    blobs: list[bytes]

    @classmethod
    def of(cls, *models: Model) -> "Packed":
        packed = cls([], [])
        for model in models:
            described = {
                "method": str(model.method),
                "dimensions": model.dimensions,
                "correction_settings": model.correction_settings,
                "settings": model.mapping.settings,
                "notes": model.record.to_json(),
                "plugins": list(model.method.plugins),
                "queries": packed.add(model.mapping.queries, model.method.mapping),
                "labels": packed.add(model.mapping.labels, model.method.mapping),
                "reference": packed.add(model.reference),
                "uses_keys": model.uses_keys,
            }
            packed.models.append(described)
        return packed

    def model(self, number: int = 0, plugins: Plugins = NO_PLUGINS) -> Model:
        described = self.models[number]
        name = described["method"]
        method = Method.of(name, plugins) if described.get("plugins") else Method.parse(name)
        if isinstance(method.correction, Plugin):
            method.correction.required()
        steps = [self.get(described[side], method.mapping) for side in ("queries", "labels")]
        return Model(
            method,
            Mapping(steps[0], steps[1], described["settings"]),
            tuple(described["dimensions"]),
            self.get(described["reference"]),
            described["correction_settings"],
            FitRecord.from_json(described["notes"]),
            described.get("uses_keys", False),
        )

    def add(self, value: Any, mapping: str = "") -> Any:
        """The description of a transform or an array, whose bytes join `blobs`."""
        if type(value) in STEPS.values():
            parts = {one.name: self.add(getattr(value, one.name), mapping) for one in fields(value)}
            return {"step": type(value).__name__, **parts}
        if isinstance(value, np.ndarray):
            dtype = "float64" if value.dtype == np.float64 else "float32"
            self.blobs.append(value.astype(DTYPES[dtype]).tobytes())
            return {"array": len(self.blobs) - 1, "dtype": dtype, "shape": list(value.shape)}
        if isinstance(value, list):
            return [self.add(part, mapping) for part in value]
        if isinstance(mapping, Plugin) and not np.isscalar(value):
            self.blobs.append(as_bytes(mapping, value))
            return {"object": len(self.blobs) - 1}
        return value.item() if isinstance(value, np.generic) else value

    def get(self, described: Any, mapping: str = "") -> Any:
        """The inverse of `add`."""
        if isinstance(described, list):
            return [self.get(part, mapping) for part in described]
        if not isinstance(described, dict):
            return described
        if "array" in described:
            flat = np.frombuffer(self.blobs[described["array"]], DTYPES[described["dtype"]])
            return flat.reshape(described["shape"])
        if "object" in described and isinstance(mapping, Plugin):
            mapping.required()
            return from_bytes(self.blobs[described["object"]])
        parts = {name: self.get(one, mapping) for name, one in described.items() if name != "step"}
        return STEPS[described["step"]](**parts)

    @property
    def digest(self) -> str:
        """Parquet's own checksums leave out the metadata, so this one covers both."""
        digest = xxhash.xxh3_128(json.dumps(self.models).encode())
        for blob in self.blobs:
            digest.update(blob or b"")
        return digest.hexdigest()

    def save(self, path: StrPath, notes: Notes | None = None) -> None:
        check_output(Path(path), kind="a model")
        own = {"format_version": FORMAT_VERSION, "models": self.models, "digest": self.digest}
        table = pa.table({"values": pa.array(self.blobs, pa.large_binary())})
        plain = {"compression": "none", "use_dictionary": False, "write_statistics": False}
        write_table(path, table, {**(notes or {}), **own}, row_group_size=1, **plain)


@contextmanager
def reading_models(path: StrPath) -> Iterator[Packed]:
    """The checked content of a file. What the block cannot unpack becomes an `InputError`."""
    notes = read_notes(path)
    if "models" not in notes or not isinstance(notes.get("format_version"), int):
        raise InputError(f"{path}: is not a hubless model. Make one with `hubless fit`.")
    require_version(f"{path}: is a model", notes["format_version"], FORMAT_VERSION)
    table = read_table(path)
    blobs = table["values"].to_pylist() if "values" in table.column_names else []
    if (packed := Packed(notes["models"], blobs)).digest != notes.get("digest"):
        raise InputError(f"{path}: is damaged: its checksum is wrong. Delete it and fit it again.")
    try:
        yield packed
    except MissingPlugin as error:
        raise InputError(f"{path}: {error}") from error
    except (LookupError, TypeError, ValueError) as error:
        raise InputError(
            f"{path}: holds a method or a step that this hubless does not know ({error}). "
            "Upgrade hubless."
        ) from error


def save_models(path: StrPath, models: Sequence[Model], notes: Notes | None = None) -> None:
    Packed.of(*models).save(path, notes)


def load_models(path: StrPath, plugins: Plugins = NO_PLUGINS) -> list[Model]:
    with reading_models(path) as packed:
        return [packed.model(number, plugins) for number in range(len(packed.models))]


def load_model(path: StrPath, plugins: Plugins = NO_PLUGINS) -> Model:
    """The model of a file. The workflow saves one for each fold, and this is the first."""
    with reading_models(path) as packed:
        return packed.model(0, plugins)
