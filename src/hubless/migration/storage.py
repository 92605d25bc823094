"""A migration as the file of an ordinary model, whose description has one more part."""

from hubless.errors import InputError, require_version
from hubless.formats.artefacts import read_notes
from hubless.formats.streams import StrPath
from hubless.matching.storage import Packed, reading_models
from hubless.migration.report import Report
from hubless.migration.searcher import Paired, Searcher

FORMAT_VERSION = 2


def save_migration(path: StrPath, searcher: Searcher, report: Report) -> None:
    packed = Packed.of(searcher.model)
    parts = {"adapter": packed.add(searcher.adapter), "anchors": packed.add(list(searcher.anchors))}
    packed.models[0]["migration"] = parts | {"report": report}
    packed.save(path, {"migration": FORMAT_VERSION})


def load_migration(path: StrPath) -> tuple[Searcher, Report]:
    if not (version := read_notes(path).get("migration")):
        raise InputError(f"{path}: is not a migration. Make one with `hubless migrate`.")
    require_version(f"{path}: is a migration", version, FORMAT_VERSION)
    with reading_models(path) as packed:
        model = packed.model()
        if version == 1:  # a second model held the parts, with the anchors side by side
            second, width = packed.models[1], model.dimensions[0]
            adapter, report = second["queries"], second["notes"]
            both = packed.get(second["reference"])
            anchors = both[:, :width], both[:, width:]
        else:
            parts = packed.models[0]["migration"]
            adapter, report = parts["adapter"], parts["report"]
            anchors = packed.get(parts["anchors"])
        return Searcher(model, packed.get(adapter), Paired(*anchors)), report
