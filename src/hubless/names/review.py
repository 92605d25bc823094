"""`Review`: ask about the clusters, and keep the answers."""

from collections.abc import Mapping
from itertools import islice
from pathlib import Path
from typing import Any

import polars as pl

from hubless.formats.paths import check_output
from hubless.formats.spreadsheets import check_ending, write_rows
from hubless.formats.streams import StrPath
from hubless.names.authorships import Authorships
from hubless.names.decisions import HEADINGS, read_decisions, read_table
from hubless.names.disambiguation import make_register
from hubless.names.questions import Question, as_decision, describe, open_questions


class Review:
    """Questions on who is who in `records`, whose answers go to the file `decisions` at once.

    The file is created if it is not there. `trust_ids`, `random_state`, `columns`, `model` and
    `encoding` are as in `disambiguate`.

    Examples
    --------
    >>> review = hubless.Review("examples/records.csv", "decisions.csv")
    >>> question = review.question()
    >>> review.answer(question, same=False)
    >>> review.undo()
    True
    """

    def __init__(
        self,
        records: Any,
        decisions: StrPath,
        *,
        trust_ids: bool = False,
        random_state: int = 0,
        columns: Mapping[str, str] | None = None,
        model: str | None = None,
        encoding: str | None = None,
    ) -> None:
        self._path = Path(decisions)
        check_ending(self._path)
        check_output(self._path)
        self._authorships = Authorships(records, encoding, columns)
        links = read_decisions(decisions if len(self._rows()) else None, self._authorships).links
        self._register = make_register(self._authorships, random_state, model, trust_ids)
        self._people = self._register.resolve(links)
        self._history: list[tuple[dict[str, str], bool | None]] = []

    def question(self) -> Question | None:
        """The one that is expected to mend most, or None if none is left."""
        return next(iter(self._questions(1, [one for one, _ in self._history])), None)

    def answer(self, question: Question, same: bool | None) -> None:
        """With None, the question is skipped for the rest of this review."""
        if same is not None:
            row = {**question.decision, "same": str(same).lower()}
            self._write(pl.concat([self._rows(), pl.DataFrame([row])], how="diagonal_relaxed"))
        self._history.append((question.decision, same))

    def undo(self) -> bool:
        """Take back this review's last answer or skip. The result says whether there was one."""
        if not self._history:
            return False
        decision, same = self._history[-1]
        if same is not None:
            rows = self._rows()
            self._write(rows.remove(pl.col("same").is_not_null(), **decision))
        self._history.pop()
        return True

    def write_questions(self, n: int) -> int:
        """Add up to `n` to the file, with an empty `same` to fill in. Returns how many."""
        rows = self._rows()
        asked = [one.as_row() for one in self._questions(n, rows[HEADINGS[:4]].to_dicts())]
        added = pl.DataFrame(asked, dict.fromkeys(asked[0] if asked else HEADINGS, pl.String))
        self._write(pl.concat([rows, added], how="diagonal_relaxed"))
        return len(asked)

    def _questions(self, n: int, passed: list[dict[str, str]]) -> list[Question]:
        authorships = self._authorships
        pairs = open_questions(authorships, self._people)
        fresh = (pair for pair in pairs if as_decision(authorships, pair) not in passed)
        return [describe(authorships, self._people, pair) for pair in islice(fresh, n)]

    def _rows(self) -> pl.DataFrame:
        """Read each time, so that what was saved meanwhile from a spreadsheet is kept."""
        if not self._path.exists() or not self._path.stat().st_size:
            return pl.DataFrame(schema=dict.fromkeys(HEADINGS, pl.String))
        return read_table(self._path, "decisions", HEADINGS)[1]

    def _write(self, rows: pl.DataFrame) -> None:
        links = read_decisions(rows, self._authorships).links
        write_rows(self._path, rows)
        self._people = self._register.resolve(links)
