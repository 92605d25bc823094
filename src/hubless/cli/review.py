"""`hubless review`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from rich.console import Console
from rich.table import Table
from rich.text import Text

import hubless
from hubless.cli import arguments as args
from hubless.cli.arguments import option
from hubless.cli.console import printable, working
from hubless.cli.disambiguate import Columns, Model, Records, TrustIds, named_columns

if TYPE_CHECKING:
    from hubless.names.questions import Question

ANSWERS = {
    **dict.fromkeys(["y", "yes", "same"], True),
    **dict.fromkeys(["n", "no", "different"], False),
    **dict.fromkeys(["k", "skip"]),
}
PROMPT = "One person? y: same, n: different, k: skip, u: undo, q: quit > "
SHOWN_CHARACTERS = 200


def review(
    records: Records,
    decisions: Annotated[
        Path, option("FILE", "The .csv, .tsv or .parquet file of answers, which is added to.")
    ],
    write: Annotated[
        int | None,
        option("N", "Ask nothing, and add N questions to the file, for a spreadsheet.", min=1),
    ] = None,
    trust_ids: TrustIds = False,
    seed: args.Seed = 0,
    column: Columns = None,
    model: Model = None,
    encoding: args.Encoding = None,
) -> None:
    """Answer the questions on authors that should mend most.

    Each answer is saved at once. Give the file to `hubless disambiguate --decisions`.

    \b
    Examples:
      hubless review scopus.csv --decisions decisions.csv
      hubless review scopus.csv --decisions decisions.csv --write 50
    """
    args.check_table_output(decisions, *records)
    how: dict[str, Any] = {"trust_ids": trust_ids, "random_state": seed, "model": model}
    with working():
        asking = hubless.Review(
            records, decisions, columns=named_columns(column), encoding=encoding, **how
        )
    if write:
        count = asking.write_questions(write)
        print(f"Added {count:,} questions to {decisions}. Put yes or no in the column same.")
        return
    while question := asking.question():
        Console().print(_side_by_side(question))
        reply = _reply()
        if reply in ANSWERS:
            asking.answer(question, ANSWERS[reply])
        elif reply.startswith("q"):
            return
        elif not asking.undo():
            print("There is nothing to undo.")
    print("No question is left.")


def _reply() -> str:
    try:
        while (reply := input(PROMPT).strip().lower()) not in (*ANSWERS, "u", "undo", "q", "quit"):
            pass
    except EOFError:
        return "quit"
    return reply


def _side_by_side(question: "Question") -> Table:
    titles = (
        f"{side}: {count:,} records" for side, count in zip("AB", question.records, strict=True)
    )
    table = Table("", *titles, "shared", show_lines=True)
    for aspect, sides in question.aspects.items():
        if any(sides):
            cells = ("\n".join(printable(text[:SHOWN_CHARACTERS]) for text in s) for s in sides)
            table.add_row(aspect, *map(Text, cells))
    return table
