"""Records as the methods see them: blocks of one abbreviated name, and their words."""

import re
from collections.abc import Callable, Container, Iterable, Sequence
from functools import cached_property

import numpy as np
import polars as pl
from scipy import sparse

from hubless.errors import InputError, warn
from hubless.formats.records.attribution import ORCID
from hubless.formats.records.papers import MAX_COAUTHORS
from hubless.names.parsing import fold
from hubless.names.people import Person, conflicts, parse_names, signatures
from hubless.names.registry import MAX_RECORDS_PER_NAME
from hubless.names.weighting import count_matrix, membership, number_values, unit_rows

MIN_TITLES = 50
_WORD = re.compile(r"\w\w+")
STOP_WORDS = frozenset(
    _WORD.findall(
        "about across after against all among an and any are as at be before between but by can "
        "do does during for from has have how in into is it its more most no not of off on one or "
        "other our out over some than that the their them then there these this through to toward "
        "towards two under up upon via was we what when where which while who why with within "
        "without you your"
    )
)

Embed = Callable[[list[str]], np.ndarray]  # texts to their vectors, a row each


class Collection:
    """The records of a `fields` frame.

    `blocks` groups the rows by abbreviated name, at most `max_records` to a block, and omits rows
    with no name or no text.
    """

    def __init__(
        self,
        fields: pl.DataFrame,
        max_records: int = MAX_RECORDS_PER_NAME,
        embed: Embed | None = None,
    ) -> None:
        self.fields, self._embed = fields, embed
        names = fields["name"].fill_null("")
        lists = fields["coauthors"].fill_null("").str.split(";").list.head(MAX_COAUTHORS)
        mentions = pl.Series(lists.rechunk().to_arrow().flatten(), dtype=pl.String)
        spellings = pl.concat([names, mentions]).unique(maintain_order=True)
        parsed, self._spellings = parse_names(spellings), spellings
        # `persons` are all who are named anywhere, and `person_blocks` numbers their blocks.
        self.persons = list(dict.fromkeys(parsed[name] for name in spellings))
        self.person_blocks = number_values(person.block for person in self.persons)
        numbers = pl.Series(number_values(parsed[name] for name in spellings))
        self.authors, others = (
            written.replace_strict(spellings, numbers).cast(pl.Int64).to_numpy()
            for written in (names, mentions)
        )
        self.people = [self.persons[author] for author in self.authors.tolist()]
        self.names = rows_by_name(self.people)

        # A record's own name is no co-author, as every record of the name would share it.
        rows = np.repeat(np.arange(fields.height), lists.list.len().to_numpy())
        namesake = self.person_blocks[others] == self.person_blocks[self.authors][rows]
        kept = ~namesake & np.array([bool(one.surname) for one in self.persons], bool)[others]
        self.bylines = sparse.csr_array(
            (np.ones(kept.sum()), (rows[kept], others[kept])),
            shape=(fields.height, max(len(self.persons), 1)),
        )

        self.orcids = self.codes("orcid", _orcid)
        known = np.column_stack([signatures(self.persons)[self.authors], self.orcids])
        places = self._namesake_numbers(known, rows[namesake], lists.list.len().to_numpy())
        self.signatures = np.column_stack([known, places]).astype(np.int32)

        texts = (self.bylines, self.tokens("title"), self.tokens("venue"))
        self.has_text = sum(np.diff(text.indptr) for text in texts) + self.orcids > 0
        for field in {"affiliation", "email", "keywords", "abstract"} & set(fields.columns):
            self.has_text |= fields[field].is_not_null().to_numpy()
        self.blocks = dict(self._blocks(max_records))

    def coauthors(self, tokens: Callable[[Person], Iterable]) -> sparse.csr_array:
        """Counts of the `tokens` of each record's co-authors."""
        return self.bylines @ count_matrix(map(tokens, self.persons or [Person((), "")]))

    def tokens(
        self, field: str, tokens: Callable[[str], Iterable] | None = None
    ) -> sparse.csr_array:
        """Counts of the `tokens` of each record's `field`, by default its words."""
        texts, numbers = self.distinct(field)
        return count_matrix(map(tokens or words, texts))[numbers]

    def distinct(self, field: str) -> tuple[pl.Series, np.ndarray]:
        """A field's texts, each once, and the number of each record's among them."""
        if field not in self.fields.columns:
            return pl.Series([""]), np.zeros(self.fields.height, int)
        column = self.fields[field].fill_null("")
        # By their hashes, so that an abstract is not copied for each of its authors.
        _, firsts, numbers = np.unique(column.hash(), return_index=True, return_inverse=True)
        order = np.argsort(firsts)
        return column.gather(firsts[order]), np.argsort(order)[numbers]

    def codes(self, field: str, clean: Callable[[str], str]) -> np.ndarray:
        """A number for each value of a field that `clean` leaves, and 0 where it leaves none."""
        texts, numbers = self.distinct(field)
        return number_values(["", *map(clean, texts)])[1:][numbers]

    @cached_property
    def papers(self) -> np.ndarray:
        """One number for the records of one paper: those with the same title, venue and year.

        Different papers share a short title, or have none, so there the authors must agree too.
        """
        titles = self.fields["title"]
        is_long = titles.str.count_matches(r"\w\w+").fill_null(0).to_numpy() > 3
        hashes = np.random.default_rng(0).integers(2**30, size=self.bylines.shape[1])
        byline = np.where(is_long, 0, self.bylines @ hashes + hashes[self.authors])
        texts = (self.distinct(field)[1].tolist() for field in ("title", "venue", "year"))
        # Of a record with neither title nor co-author, nothing shows which paper it is.
        blank = titles.is_null().to_numpy() & (np.diff(self.bylines.indptr) == 0)
        byline = np.where(blank, -1 - np.arange(len(blank)), byline)
        return number_values(zip(*texts, byline, strict=True))

    @cached_property
    def shares(self) -> np.ndarray:
        """For each record, the part of all papers that its abbreviated name is on."""
        blocks = self.person_blocks[self.authors]
        papers = np.diff((membership(blocks) @ membership(self.papers).T).tocsr().indptr)
        return papers[blocks] / (self.papers.max() + 1)

    @cached_property
    def words(self) -> sparse.csr_array:
        """The slides' features: which words a record has, in any field."""
        bylines = self._per_record(lambda one: [w for w in (*one.given, one.surname) if w[1:]])
        return self._with_texts(bylines, words).sign()

    @cached_property
    def terms(self) -> sparse.csr_array:
        """For TF-IDF: counts of whole co-author names, and of all title and venue words."""
        return self._with_texts(self._per_record(lambda one: [one]), lambda text: words(text, ()))

    @cached_property
    def title_vectors(self) -> np.ndarray | None:
        """Centred unit vectors for the `distinct` titles, with zero for an empty title."""
        if self._embed is None:
            return None
        titles = self.distinct("title")[0]
        present = (titles != "").to_numpy()
        if present.sum() < MIN_TITLES:
            warn(f"the model is not used: it needs at least {MIN_TITLES} different titles.")
            return None
        found = unit_rows(self._embed(titles.filter(present).to_list()))
        vectors = np.zeros((len(titles), found.shape[1]))
        vectors[present] = unit_rows(found - found.mean(axis=0))
        return vectors

    def _per_record(self, tokens: Callable[[Person], list]) -> Iterable[list]:
        of_person = list(map(tokens, self.persons))
        for row in range(self.fields.height):
            entries = slice(*self.bylines.indptr[row : row + 2])
            people = zip(self.bylines.indices[entries], self.bylines.data[entries], strict=True)
            yield [token for one, count in people for token in of_person[one] * int(count)]

    def _with_texts(
        self, bylines: Iterable[list], tokens: Callable[[str], list[str]]
    ) -> sparse.csr_array:
        titles, venues = (self.fields[field].fill_null("") for field in ("title", "venue"))
        rows = zip(bylines, titles, venues, strict=True)
        return count_matrix(people + tokens(title) + tokens(venue) for people, title, venue in rows)

    def _namesake_numbers(
        self, known: np.ndarray, with_namesake: np.ndarray, listed: np.ndarray
    ) -> np.ndarray:
        """Number the authors of one paper who could be mistaken for one person. Others get 0.

        A paper is a run of rows with one `record_id` and title, one for each of its authors.
        """
        places = np.zeros(self.fields.height, int)
        if "record_id" not in self.fields.columns or not self.fields.height:
            return places
        suspect = listed >= MAX_COAUTHORS
        suspect[with_namesake] = True
        alike = (
            self.fields.select(
                "record_id",
                paper=pl.struct("record_id", "title").rle_id(),
                row=pl.int_range(pl.len()),
            )
            .with_columns(block=self.person_blocks[self.authors], size=pl.len().over("paper"))
            .filter(pl.col("record_id").is_not_null(), pl.col("size") > listed, suspect)
            .group_by("paper", "block")
            .agg("row")
            .filter(pl.col("row").list.len() > 1)
        )
        for group in alike["row"]:
            rows = np.array(sorted(group, key=lambda row: self.people[row]))
            rows = rows[(~conflicts(known[rows])).sum(axis=1) > 1]
            places[rows] = np.arange(len(rows)) + 1
        return places

    def _blocks(self, max_records: int) -> Iterable[tuple[str, np.ndarray]]:
        for name, rows in self.names.items():
            rows = rows[self.has_text[rows]]
            if len(rows) > max_records:
                parts = -(-len(rows) // max_records)
                ordered = sorted(rows.tolist(), key=lambda row: self.people[row].given)
                for part, some in enumerate(np.array_split(ordered, parts), 1):
                    yield f"{name} ({part})", np.sort(some)
            elif len(rows):
                yield name, rows

    def rows_of(self, only: Sequence[str]) -> np.ndarray:
        """Mark the records that may be by one of `only`. `Wei Wang` matches `W.`, but not `Wen`."""
        asked_for = np.full(self.fields.height, not only)
        parsed = parse_names([*self._spellings, *only]) if only else {}
        for name, person in zip(only, map(parsed.__getitem__, only), strict=True):
            rows = self.names.get(person.block.title(), np.empty(0, int))
            own, *theirs = signatures([person, *(self.people[row] for row in rows)])
            agree = [not ((own != one) & (own > 0) & (one > 0)).any() for one in theirs]
            if not any(agree):
                largest = sorted(self.names, key=lambda known: -len(self.names[known]))
                near = [known for known in largest if known.endswith(person.surname.title())]
                raise InputError(
                    f"no record has the name {name}. Among the names that are there: "
                    f"{', '.join((near or largest)[:10])}."
                )
            asked_for[rows[agree]] = True
        return asked_for


def rows_by_name(people: list[Person]) -> dict[str, np.ndarray]:
    """The rows of each abbreviated name, such as `J. Smith`, in order of first appearance."""
    rows: dict[str, list[int]] = {}
    for row, person in enumerate(people):
        if person.surname:
            rows.setdefault(person.block, []).append(row)
    return {name.title(): np.array(members) for name, members in rows.items()}


def words(text: str, left_out: Container[str] = STOP_WORDS) -> list[str]:
    return [word for word in _WORD.findall(fold(text)) if word not in left_out]


def _orcid(text: str) -> str:
    """The digits alone, since one file may have them with and without the address before."""
    number = ORCID.search(text)
    return "".join(number.groups()).upper().lstrip("0") if number else ""
