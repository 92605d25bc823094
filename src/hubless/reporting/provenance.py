"""The notes under a table: what its data was, and how it was scored."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from hubless.downloads.receipts import read_receipt
from hubless.formats.artefacts import read_notes
from hubless.matching.method import UNPAIRED
from hubless.reporting.experiments import Experiment

CANDIDATES = {"test": "the test targets", "all": "all targets"}


def data_notes(columns: Mapping[str, Experiment], folds: Mapping[str, int]) -> list[str]:
    """Of one experiment, or of several by the headings of their columns."""
    experiments = list(columns.values())
    notes = [_said("Data", {key: one.note.strip().rstrip(".") for key, one in columns.items()})]
    sources = dict.fromkeys(source for one in experiments for source in one.sources)
    notes.append(f"Sources: {', '.join(sources)}." if sources else "")
    fetched = dict.fromkeys(_pinned(path) for one in experiments for path in one.downloads)
    notes.append(f"Fetched: {'; '.join(filter(None, fetched))}." if any(fetched) else "")
    stood_in = [one.name for one in experiments if one.stood_in]
    if stood_in:
        notes.append(
            f"No published figures for {', '.join(stood_in)}: a source stood in for the paper's."
        )
    notes.append(_said("Folds", {key: str(folds[key]) for key in columns}))
    if experiments[0].is_matching:
        notes.append(f"Candidates: {CANDIDATES[experiments[0].candidates]}.")
    if experiments[0].task in ("pairs", "retrieval"):
        missing = {
            key: f"{read_notes(one.paths['pairs'])['out_of_vocabulary']:,}"
            for key, one in columns.items()
        }
        notes.append(_said("Pairs out of vocabulary", missing))
    return list(filter(None, notes + _unpaired_notes(columns)))


def _unpaired_notes(columns: Mapping[str, Experiment]) -> list[str]:
    """For each method that had no pairs, what it started from, or that it found nothing."""
    notes = []
    for name, title in UNPAIRED.items():
        outcomes = {
            key: " or ".join(dict.fromkeys(_outcome(model["notes"]) for model in one.fits(name)))
            for key, one in columns.items()
            if name in one.paths.get("fits", ())
        }
        notes.append(_said(title, outcomes))
    return notes


def _outcome(notes: Mapping[str, Any]) -> str:
    return f"aligned by {notes['seeder']}" if notes["aligned"] else "found no alignment"


def _pinned(download: str) -> str:
    """What a file was when it was fetched, which an address such as `latest` does not say."""
    if (receipt := read_receipt(download)) is None:
        return ""
    date = f" of {receipt.last_modified}" if receipt.last_modified else ""
    return f"{Path(download).name}{date}, SHA-256 {receipt.sha256[:16]}"


def _said(topic: str, facts: Mapping[str, str]) -> str:
    """Once if it holds for all, and otherwise for each."""
    if len(set(facts.values())) == 1:
        said = next(iter(facts.values()))
    else:
        said = "; ".join(f"{fact} ({key})" for key, fact in facts.items() if fact)
    return f"{topic}: {said}." if said else ""
