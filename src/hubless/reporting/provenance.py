"""The notes under a table: what its data was, and how it was scored."""

from collections.abc import Callable, Iterator, Mapping
from functools import partial
from pathlib import Path

from hubless.downloads.receipts import read_receipt
from hubless.formats.artefacts import read_notes
from hubless.formats.folds import read_folds, read_scores
from hubless.matching.method import UNPAIRED
from hubless.reporting.experiments import Experiment, grid_ends
from hubless.reporting.measures import Measures

CANDIDATES = {"test": "the test targets", "all": "all targets"}


def data_notes(columns: Mapping[str, Experiment], measures: Measures) -> list[str]:
    """Describe the experiments of one table, which are keyed by the headings of their columns."""
    experiments = list(columns.values())

    note = partial(_note, columns)

    def folds(one: Experiment) -> str:
        return str(
            len(measures.values(one.name, one.methods[0], one.main_metric)) // len(one.seeds)
        )

    notes = [note("Data", lambda one: one.note.strip().rstrip("."))]
    if sources := dict.fromkeys(source for one in experiments for source in one.sources):
        notes.append(f"Sources: {', '.join(sources)}.")
    if fetched := dict.fromkeys(text for one in experiments for text in _downloads(one)):
        notes.append(f"Fetched: {'; '.join(fetched)}.")
    if names := ", ".join(one.name for one in experiments if one.substituted):
        notes.append(f"The data of {names} stands in for the paper's own.")
    notes.append(note("Folds", folds))
    notes.append(note("Seeds", lambda one: ", ".join(map(str, one.seeds)) * bool(one.seeds[1:])))
    notes.append(note("Of the sweep", _main_values))
    if experiments[0].is_matching:
        notes += count_notes(columns)
        notes.append(note("Chosen at an end of its grid", _at_grid_ends))
    if experiments[0].task in ("pairs", "retrieval"):
        notes.append(note("Pairs out of vocabulary", _out_of_vocabulary))
    notes += [note(title, partial(_alignment, method)) for method, title in UNPAIRED.items()]
    return list(filter(None, notes))


def count_notes(columns: Mapping[str, Experiment]) -> list[str]:
    """How many pairs, queries and candidates a fold of each matching experiment has."""
    counts = {one.name: _counts(one) for one in columns.values()}
    kind = CANDIDATES[next(iter(columns.values())).candidates]
    topics = ("Training pairs", "Queries", f"Candidates ({kind})")
    return [
        _note(columns, topic, lambda one, at=at: counts[one.name][at])  # type: ignore[misc]
        for at, topic in enumerate(topics)
    ]


def _note(
    columns: Mapping[str, Experiment], topic: str, fact_of: Callable[[Experiment], str]
) -> str:
    """State a fact once if it holds for all the experiments, and otherwise for each."""
    facts = {heading: fact_of(one) for heading, one in columns.items()}
    each = "; ".join(f"{fact} ({heading})" for heading, fact in facts.items() if fact)
    text = each if len(set(facts.values())) > 1 else next(iter(facts.values()))
    return text and f"{topic}: {text}."


def _main_values(experiment: Experiment) -> str:
    return ", ".join(f"{key} = {experiment.point[key]}" for key in experiment.sweep)


def _counts(experiment: Experiment) -> list[str]:
    pairs = [len(fold.train.source) for fold in read_folds(experiment.paths["splits"])]
    scores = list(read_scores(experiment.paths["scores"][experiment.methods[0]]))
    counts = pairs, [len(one.queries) for one in scores], [one.candidates for one in scores]
    return [" to ".join(f"{n:,}" for n in sorted({min(each), max(each)})) for each in counts]


def _at_grid_ends(experiment: Experiment) -> str:
    ends = (
        f"the {end} {setting} of {mapping}"
        for mapping in experiment.paths["fits"]
        for model in experiment.fits(mapping)
        for setting, end in grid_ends(model).items()
    )
    return ", ".join(dict.fromkeys(ends))


def _out_of_vocabulary(experiment: Experiment) -> str:
    return f"{read_notes(experiment.paths['pairs'])['out_of_vocabulary']:,}"


def _alignment(method: str, experiment: Experiment) -> str:
    """Say how a method without training pairs aligned the two spaces, if it ran."""
    models = experiment.fits(method) if method in experiment.paths.get("fits", ()) else []
    outcomes = (
        f"aligned by {notes['seeder']}" if notes["aligned"] else "found no alignment"
        for notes in (model["notes"] for model in models)
    )
    return " or ".join(dict.fromkeys(outcomes))


def _downloads(experiment: Experiment) -> Iterator[str]:
    """Identify each downloaded file by its date and checksum."""
    for path in experiment.downloads:
        if receipt := read_receipt(path):
            date = f" of {receipt.last_modified}" if receipt.last_modified else ""
            yield f"{Path(path).name}{date}, SHA-256 {receipt.sha256[:16]}"
