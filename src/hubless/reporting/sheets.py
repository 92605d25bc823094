"""All the tables of a run, grouped into the files of `results/tables/` and written there."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import polars as pl

from hubless.formats.atomic import write_text
from hubless.formats.spreadsheets import write_rows
from hubless.reporting.claims import OYAMA, SHIGETO, Verdict
from hubless.reporting.claims_table import claims_tables
from hubless.reporting.experiments import Experiment
from hubless.reporting.latex import as_latex
from hubless.reporting.leads import Row, at_main_points
from hubless.reporting.markdown import as_markdown
from hubless.reporting.matching_tables import MatchingTables
from hubless.reporting.measures import Measures, Published
from hubless.reporting.method_table import linkage_table
from hubless.reporting.migration_table import migration_table
from hubless.reporting.names_table import names_table
from hubless.reporting.sweep_table import sweep_table
from hubless.reporting.table import OTHER_DATA_NOTE, Cell, Sheet, Table, cells_in
from hubless.reporting.theory_tables import theory_tables
from hubless.reporting.tuning_table import tuning_table

CLAIMS = (
    "A claim held or failed if a 95% interval says so, and is otherwise within noise. Our tables "
    "are numbered with an H, to tell them from Table 1 of Shigeto et al."
)
TUNING = (
    "Each setting was chosen by cross-validated MAP on the fold's training pairs. "
    "A penalty is λ divided by the mean eigenvalue of the inputs' scatter matrix."
)
THEORY = "Each claim of Shigeto et al. (2015) is compared with a simulation of its assumptions."
EXPLANATIONS = {
    "map": "MAP and accuracy are in percent. N₁ and N₁₀ are skewness, and lower means fewer hubs.",
    "map_lead": "A lead is a difference in MAP, shown with its 95% paired bootstrap interval.",
    "max_f": "Maximum F is the F at the best cut of the dendrogram, chosen with the true authors.",
}


def make_sheets(
    experiments: Sequence[Experiment],
    measures: Measures,
    leads: Sequence[Row],
    published: Published,
    theory: Mapping[str, str],
    verdicts: Sequence[Verdict],
) -> dict[str, Sheet]:
    """Return the sheets by file stem. `theory` has the paths of the simulations, if they ran."""
    matching = [one for one in experiments if one.is_matching]
    results = list(
        MatchingTables(measures, at_main_points(leads, experiments), published).of(matching)
    )
    results += [migration_table(one, measures) for one in experiments if one.task == "migration"]
    results += [linkage_table(one, measures) for one in experiments if one.task == "linkage"]
    results += [names_table(one, measures, published) for one in experiments if one.task == "names"]
    fitted = [one for one in matching if one.paths["fits"]]
    sweeps = [sweep_table(one, measures, leads) for one in matching if one.sweep]
    parts = {
        "claims": ("The papers' claims", CLAIMS, list(claims_tables(verdicts))),
        "table1": ("Results", _legend(results), results),
        "tuning": ("What tuning chose", TUNING, [tuning_table(one) for one in fitted]),
        "theory": ("The theory, by simulation", THEORY, list(theory_tables(theory))),
        "sweeps": ("Sweeps", _legend(sweeps), sweeps),
    }
    present = [(stem, part) for stem, part in parts.items() if part[2]]
    return {stem: Sheet.lettered(n, *part) for n, (stem, part) in enumerate(present)}


def _paper(cell: Cell) -> str:
    if cell.metric == "max_f":
        return OYAMA
    return "Conneau et al. (2018)" if cell.method.startswith("muse") else SHIGETO


def _legend(tables: Sequence[Table]) -> str:
    cells = [cell for table in tables for cell in cells_in(table.rows)]
    papers = dict.fromkeys(_paper(cell) for cell in cells if cell.published is not None)
    metrics = {cell.metric for cell in cells}
    sentences = ["Each cell is the mean ± standard deviation over the folds."]
    sentences += ["The best is in bold."] * any(cell.best for cell in cells)
    if papers:
        sentences.append(f"Figures in parentheses were published by {' or '.join(papers)}.")
    sentences += [OTHER_DATA_NOTE] * any(cell.other_data for cell in cells)
    sentences += [sentence for metric, sentence in EXPLANATIONS.items() if metric in metrics]
    return " ".join(sentences)


def write_sheet(path: str, sheet: Sheet) -> None:
    """Write the sheet in the format that the ending of `path` names."""
    ending = Path(path).suffix
    if ending == ".csv":
        write_rows(path, _as_frame(sheet))
    else:
        write_text(
            path, as_markdown(sheet) if ending == ".md" else as_latex(sheet, Path(path).stem)
        )


def _as_frame(sheet: Sheet) -> pl.DataFrame:
    """Return a row for each figure, at full precision. Results also carry their table's notes."""
    rows = [
        {"table": table.number, **record}
        | ({"notes": " ".join(table.notes)} if "mean" in record else {})
        for table in sheet.tables
        for record in table.records
    ]
    return pl.DataFrame(rows or {"table": []}, infer_schema_length=None)
