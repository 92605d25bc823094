"""The record of how each output was made, which outlives `.snakemake/` and shows damage."""

import json
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from hubless.downloads.checksums import listed_shards
from hubless.errors import InputError
from hubless.formats.digests import quick_digest
from hubless.pipeline.failures import writing_in
from hubless.pipeline.fingerprints import fingerprint


class Record(NamedTuple):
    made_from: dict[str, Any]  # the job's param of that name
    content: str  # a digest of the job's outputs
    fetched: str | None  # for a download, a digest of the file that its output names
    inputs: dict[str, str | None]  # the `version` of each input that another job made
    warnings: list[str]

    @property
    def version(self) -> str:
        return fingerprint(self.content, self.fetched)


def digest_of_files(files: Iterable[str | Path]) -> str:
    """Digest the content and names of users' files, whichever way their folder is spelt."""
    paths = list(map(Path, files))
    with suppress(InputError):  # the job that reads a bad list reports it
        paths += [shard for path in paths for shard in listed_shards(path)]
    return fingerprint([(path.name, quick_digest(path)) for path in paths])


def content_of(outputs: Sequence[str]) -> str:
    return fingerprint([quick_digest(output, dated=False) for output in outputs])


def versions_of(inputs: Iterable[str]) -> dict[str, str | None]:
    return {str(path): record.version for path in inputs if (record := read_record(path))}


def read_record(output: str) -> Record | None:
    try:
        return Record(**json.loads(_place(output).read_bytes()))
    except (OSError, ValueError, TypeError):
        return None


def write_record(outputs: Sequence[str], record: Record) -> None:
    with writing_in("results"):
        for place in map(_place, outputs):
            place.parent.mkdir(parents=True, exist_ok=True)
            place.write_text(json.dumps(record._asdict()), "ascii")


def accept(outputs: Sequence[str], made_from: dict[str, Any], fetched: str | None) -> None:
    """Take the outputs as they are for current, as `--touch` asks."""
    old = read_record(outputs[0])
    inputs, warnings = (dict.fromkeys(old.inputs), old.warnings) if old else ({}, [])
    write_record(outputs, Record(made_from, content_of(outputs), fetched, inputs, warnings))


def why_stale(outputs: Sequence[str], made_from: dict[str, Any], fetched: str | None) -> str | None:
    """Return the reason to make the outputs again. A missing one is left to Snakemake."""
    exist = [Path(output).exists() for output in outputs]
    if not (record := read_record(outputs[0])):
        return "has no record of how it was made" if any(exist) else None
    if changed := [key for key in made_from if made_from[key] != record.made_from.get(key)]:
        return f"was made from other {' and '.join(changed)}"
    if fetched != record.fetched:
        return "names a file that has changed or gone"
    if all(exist) and content_of(outputs) != record.content:
        return "was damaged or edited"
    now = versions_of(record.inputs)
    older = (path for path, then in record.inputs.items() if then and then != now.get(path, then))
    return next((f"was made from an earlier {path}" for path in older), None)


def lineage(outputs: Iterable[str]) -> dict[str, Record]:
    """Return the records of these outputs, and of all that they were made from."""
    found, pending = {}, list(map(str, outputs))
    while pending:
        if (output := pending.pop()) not in found and (record := read_record(output)):
            found[output] = record
            pending += record.inputs
    return found


def _place(output: str) -> Path:
    if output.startswith(".snakemake/"):  # the local copy of a file in remote storage
        output = "results/" + output.removeprefix(".snakemake/")
    prefix, _, rest = output.partition("results/")
    return Path(f"{prefix}results/.records/{rest}.json")
