"""Joins across names, decisions, ids and repeated papers."""

import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from toy_exports import generate_export

import hubless
from hubless import HublessWarning, InputError
from hubless.datasets.authors import generate_records
from hubless.names.decisions import HEADINGS
from hubless.names.people import parse_name
from hubless.names.register import Register
from hubless.names.scores import b_cubed_scores
from hubless.names.spellings import Kind, agreement

RECORDS = generate_records(0, 3, 40, 6)
KEYS = RECORDS.select("record_id", "name").rows()


def decisions(*links):
    rows = [(*KEYS[first], *KEYS[second], same) for first, second, same in links]
    return pl.DataFrame(rows, HEADINGS, orient="row")


def clusters(*records, columns=("name", "coauthors", "title", "email")):
    table = pl.DataFrame(records, columns[: len(records[0])], orient="row")
    return hubless.disambiguate(table).records["cluster"].to_list()


@pytest.mark.parametrize(
    ("first", "second", "kind"),
    [
        ("Wang Wei", "Wei Wang", Kind.REORDERED),
        ("Garcia Lopez, Maria", "Garcia, M.", Kind.REORDERED),
        ("Sathishkumar, M.", "Kumar, M. Sathish", Kind.REORDERED),
        ("Chris Quill", "Christopher Quill", Kind.RESPELT),
        ("Bharathi Mohan", "Bharati Mohan", Kind.RESPELT),
        ("Paul Quill", "Paula Quill", Kind.CONFLICTING),
        ("Xiaoping Li", "Xiaoming Li", Kind.CONFLICTING),
        ("John A. Smith", "John B. Smith", Kind.CONFLICTING),
        ("J. Smith", "S. Jones", Kind.CONFLICTING),
    ],
)
def test_how_names_agree(first, second, kind):
    first, second = parse_name(first), parse_name(second)
    assert agreement(first, second).kind == agreement(second, first).kind == kind


@pytest.mark.parametrize(
    ("first", "second", "together"),
    [
        ("Chris Quill", "Christopher Quill", True),
        ("Wei Wang", "Wang Wei", True),
        ("Garcia, Maria", "Garcia Lopez, Maria", True),
        ("John Smith", "Jane Smith", False),
        ("John A. Smith", "John B. Smith", False),
    ],
)
def test_strong_evidence_joins_names_that_can_be_one(first, second, together):
    shared = ("Al Bo; Cy Do", "Al Bo; Cy Do")
    papers = zip(
        (first, second), shared, ("Coral reefs", "Sea heat"), ["me@sea.example"] * 2, strict=True
    )
    assert clusters(*papers) == [1, 2 - together]


def test_a_swapped_name_alone_joins_nothing():
    assert clusters(("Wei Wang", "Al Bo", "Coral"), ("Wang Wei", "Cy Do", "Steel")) == [1, 2]


def test_a_short_name_does_not_tie_two_long_ones_together():
    names = ["Christopher Quill", "Christine Quill"] * 2 + ["Chris Quill"]
    found = clusters(*((name, "Al Bo; Cy Do", f"Reefs {i}") for i, name in enumerate(names)))
    assert found[:4] == [1, 2, 1, 2]


@pytest.mark.parametrize("name", ["{CERN}", "Dune Survey Group", "{Sea and Sky}"])
def test_an_organisation_is_one_cluster(name, tmp_path):
    titles = [f"{one} of {other}" for one in ("Tides", "Taxes") for other in ("1911", "Mars")]
    entries = (
        f"@misc{{k{i}, author={{{name}}}, title={{{t}}}, year={1900 + 40 * i}}}"
        for i, t in enumerate(titles)
    )
    (tmp_path / "in.bib").write_text("\n".join(entries))
    assert hubless.disambiguate(tmp_path / "in.bib").people.height == 1


@pytest.fixture(scope="module")
def register():
    return Register(RECORDS)


@settings(max_examples=30)
@given(
    st.lists(st.integers(0, 3), min_size=120, max_size=120),
    st.lists(st.tuples(st.integers(0, 119), st.integers(0, 119)), max_size=60),
)
def test_any_consistent_decisions_are_obeyed_and_not_asked_again(register, truth, pairs):
    links = [(a, b, truth[a] == truth[b]) for a, b in pairs if a != b]
    people = register.resolve(links)
    assert all((people.clusters[a] == people.clusters[b]) == same for a, b, same in links)
    assert {frozenset(one[:2]) for one in links}.isdisjoint(
        map(frozenset, people.questions.tolist())
    )
    assert ((people.confidence >= 0) & (people.confidence <= 1)).all()


def test_decisions_teach_the_other_names(register):
    before = register.resolve()
    asked = [pair for pair in before.questions.tolist() if len(set(before.clusters[pair])) == 1]
    spared = (RECORDS["name"] == RECORDS["name"][asked[0][0]]).to_numpy()
    after = register.resolve([(a, b, False) for a, b in asked if not spared[a]][:30])
    assert len(set(after.clusters[spared])) > len(set(before.clusters[spared]))


def test_decisions_hold_in_any_order_of_the_rows_and_without_ids():
    records = RECORDS.drop("record_id")
    first = hubless.disambiguate(records)
    asked = first.questions(3)
    assert asked.columns == list(HEADINGS[:4])

    def together(result):
        person = dict(result.records.select("record_id", "person").rows())
        return [person[a] == person[b] for a, b in asked.select("record_a", "record_b").rows()]

    opposite = [not same for same in together(first)]
    second = hubless.disambiguate(records.reverse(), asked.with_columns(same=pl.Series(opposite)))
    assert together(second) == opposite


def test_a_contradiction_is_refused_with_its_rows():
    table = decisions((0, 1, True), (5, 6, True), (1, 2, True), (2, 0, False))
    with pytest.raises(
        InputError, match=r"cannot all hold.*row 1: .*row 3: .*row 4: .* is not "
    ) as error:
        hubless.disambiguate(RECORDS, table)
    assert "row 2" not in str(error.value)


def test_a_decision_on_a_record_that_is_gone_is_counted_and_still_connects():
    other = RECORDS["name"].ne(KEYS[1][1]).arg_true()[-1]
    with pytest.warns(HublessWarning, match="2 of 2 decisions name an authorship"):
        result = hubless.disambiguate(RECORDS[1:], decisions((1, 0, True), (0, other, True)))
    assert result.summary["decisions_on_absent_records"] == 2
    assert result.records["person"][0] == result.records["person"][other - 1]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("record_a,name_a,record_b,name_b\na,b,c,d\n", "no column called same"),
        ("record_a;name_a;record_b;name_b;same\na;b;c;d;perhaps\n", "row 1 .* 'perhaps'"),
        ("record_a,name_a,record_b,name_b,same\na,b,,d,no\n", "record_b is empty"),
        ("record_a,name_a,record_b,name_b,same\np,Wang Y.,p,Quill A.,no\n", "several authors"),
    ],
)
def test_bad_decisions_are_refused(tmp_path, text, message):
    (tmp_path / "d.csv").write_text(text)
    papers = pl.DataFrame(
        {"id": ["p"], "authors": ["Wang Y.; Wang Y.; Quill A."], "title": ["Tides"]}
    )
    with pytest.raises(InputError, match=message):
        hubless.disambiguate(papers, tmp_path / "d.csv")


def test_trusted_ids_are_must_links_that_a_decision_overrules():
    twin = RECORDS["author_id"].eq(RECORDS["author_id"][0]).arg_true()[1]
    trusted = hubless.disambiguate(RECORDS, trust_ids=True)
    assert trusted.records.group_by("author_id").n_unique()["person"].max() == 1
    assert "f" not in trusted.summary
    parted = hubless.disambiguate(RECORDS, decisions((0, twin, False)), trust_ids=True).records
    assert parted["person"][0] != parted["person"][twin]
    with pytest.raises(InputError, match="no author ids to trust"):
        hubless.disambiguate(RECORDS.drop("author_id"), trust_ids=True)


def test_people_keep_their_ids_and_merges_and_splits_are_listed():
    old = hubless.disambiguate(RECORDS).records.with_row_index("row")
    large, small, third = (
        old.group_by("person")
        .agg("row")
        .sort(pl.col("row").list.len(), "person", descending=True)["row"][:3]
    )
    table = decisions((large[0], small[0], True), (third[0], third[1], False))
    renamed = old.with_columns(person="mine-" + pl.col("person"))
    new = hubless.disambiguate(RECORDS, table, renamed)
    before, after = renamed["person"], new.records["person"]
    assert after[small[0]] == after[large[0]] == before[large[0]]
    changed = (before != after).arg_true()
    assert set(changed) <= {*small, *third}
    assert new.changes.select("change", "previous").rows() == [
        ("merged", before[small[0]]),
        ("split", before[third[0]]),
    ]
    assert new.changes["records"].sum() == len(changed)
    with pytest.raises(InputError, match="has none of these records"):
        hubless.disambiguate(RECORDS, previous=old.with_columns(record_id=pl.lit("other")))


def test_the_same_paper_twice_counts_once(shared_data):
    folder = shared_data.parent / "cases" / "same-paper-twice"
    with pytest.warns(HublessWarning, match="2 entries repeat"):
        result = hubless.disambiguate([folder / "scopus.csv", folder / "library.bib"])
    assert result.people["records"].to_list() == [4, 1, 1]
    assert result.records.select("doi", "position").rows()[:2] == [
        ("10.1000/a1", 1),
        ("10.1000/a1", 2),
    ]


def test_an_export_given_twice_gives_the_same_people():
    export = generate_export(40)
    with pytest.warns(HublessWarning, match="40 entries repeat"):
        twice = hubless.disambiguate([export, export.reverse()])
    assert twice.people.equals(hubless.disambiguate(export).people)


def test_one_title_by_two_people_is_two_papers():
    names = ["John Smith", "Jane Smith", "Smith J."]
    papers = pl.DataFrame({"authors": names, "title": "Book review", "year": "2020"})
    with pytest.warns(HublessWarning, match="1 entries repeat"):
        assert hubless.disambiguate(papers).records["name"].to_list() == names[:2]


def test_a_table_of_authors_keeps_its_repeats_and_counts_them_once():
    with pytest.warns(HublessWarning, match="repeat"):
        result = hubless.disambiguate(pl.concat([RECORDS, RECORDS[:5]]), decisions((0, 9, True)))
    assert (len(result.records), result.people["records"].sum()) == (125, 120)
    assert result.records["person"][[0, 9, 120]].n_unique() == 1


def test_b_cubed():
    scores = b_cubed_scores(np.array([0, 0, 0, 1, -1]), np.array([0, 0, 1, 1, 1]))
    assert scores[:2] == pytest.approx((3 / 4, (2 / 3 + 2 / 3 + 1 / 3 + 1) / 4))


@pytest.mark.filterwarnings("ignore::hubless.HublessWarning")
@pytest.mark.parametrize(("file", "least"), [("university-scopus.csv", 0.92), ("pubmed.csv", 0.89)])
def test_real_collections(shared_data, file, least):
    result = hubless.disambiguate(shared_data / "authors" / file)
    assert result.summary["pooled"]["f"] > least
