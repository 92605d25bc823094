import subprocess
import sys

import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from toy_exports import generate_export

from hubless import HublessWarning, InputError
from hubless.datasets.authors import generate_records
from hubless.formats.records import read_records
from hubless.names import comparison, distances, profiles
from hubless.names.protocol import abbreviate_names, cluster_records, draw_records, score_clusters
from hubless.names.registry import DEFAULT_METHOD, METHODS

LABEL_FREE = [name for name, method in METHODS.items() if not method.uses_labels]
COLUMNS = ("name", "coauthors", "title", "venue", "year", "author_id", "record_id")


@pytest.fixture(scope="module")
def generated():
    return generate_records(seed=1, names=4, records_per_name=40, authors_per_name=5)


def frame(*records):
    rows = [record + (None,) * (len(COLUMNS) - len(record)) for record in records]
    return pl.DataFrame(rows, dict.fromkeys(COLUMNS, pl.String), orient="row")


def labels(fields, method=DEFAULT_METHOD):
    return cluster_records(fields, method).sort("row")["cluster"].to_list()


def mean_score(fields, method, metric):
    scores, _ = score_clusters(fields, cluster_records(fields, method))
    return scores.filter(metric=metric)["value"].mean()


def test_the_registry_imports_nothing_heavy():
    code = "import sys, hubless.names.registry; sys.exit('numpy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


def test_generated_records_follow_the_seed(generated):
    assert generated.equals(generate_records(1, 4, 40, 5))
    assert not generated.equals(generate_records(2, 4, 40, 5))
    assert generated["name"].value_counts()["count"].to_list() == [40] * 4


def test_draws(generated):
    first, second = (draw_records(generated, 2, 10, seed) for seed in (0, 1))
    assert generated[first]["name"].value_counts()["count"].to_list() == [10, 10]
    assert first.tolist() == draw_records(generated, 2, 10, 0).tolist() != second.tolist()
    assert draw_records(generated, None, None, 0).tolist() == list(range(160))
    with pytest.raises(InputError, match="5 names are asked for"):
        draw_records(generated, 5, 10, 0)


def test_the_slides_set_up_for_full_names():
    fields = frame(("Jo Smith 0001",), ("Al Jones",), ("Smith, Jane",), ("Jo Smith 0002",))
    assert draw_records(fields, 1, 3, 0).tolist() == [0, 2, 3]
    drawn = abbreviate_names(fields[draw_records(fields, ["J. Smith"], None, 0)])
    assert drawn["name"].to_list() == ["J. Smith"] * 3
    assert drawn["author_id"].n_unique() == 3
    with pytest.raises(InputError, match=r"no record has the name B\. Jones"):
        draw_records(fields, ["Bo Jones"], None, 0)


@pytest.mark.parametrize("method", METHODS)
def test_every_method_gives_clusters_that_are_a_cut_of_its_curves(generated, method):
    clusters = cluster_records(generated, method)
    assert clusters.group_by("cluster").agg(pl.col("name").n_unique())["name"].max() == 1
    scores, curves = score_clusters(generated, clusters)
    table = scores.pivot("metric", index="name")
    assert (table["max_f"] >= table["f"]).all()
    assert table.join(curves, on=["name", "precision", "recall"])["name"].n_unique() == 4


@pytest.mark.parametrize("method", LABEL_FREE)
def test_labels_and_dblp_numbers_and_the_name_among_coauthors_change_nothing(generated, method):
    number = pl.col("author_id").rank("dense").cast(pl.String).str.zfill(4)
    changed = generated.with_columns(
        name=pl.concat_str("name", number, separator=" "),
        coauthors=pl.concat_str("name", "coauthors", separator="; ", ignore_nulls=True),
        author_id=pl.lit("someone"),
    )
    assert labels(changed, method) == labels(generated, method)


@pytest.mark.parametrize("method", LABEL_FREE)
def test_an_initial_never_ties_john_to_jane(method):
    paper = ("Ada Quill;Ravi Tembo", "Query optimisation for column stores", "Databases")
    names = ["J. Smith", "John Smith", "Jane Smith", "Smith, John"]
    other = ("M. Garcia", "Omar Finch", "Vowel harmony", "Phonology")
    initial, john, jane, john_again, _ = labels(frame(*((n, *paper) for n in names), other), method)
    assert john == john_again != jane
    assert initial in (john, jane)


WORDS = st.none() | st.lists(st.sampled_from(["aa", "bb", "cc", "the", "?"])).map(" ".join)
NAMES = ["John Smith", "Jane Smith", "J. Smith", "Al Jones", "", None]


@pytest.mark.filterwarnings("ignore::hubless.HublessWarning")
@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.parametrize("method", LABEL_FREE)
@settings(max_examples=40)
@given(st.lists(st.tuples(st.sampled_from(NAMES), WORDS, WORDS, WORDS), max_size=8))
def test_any_small_file_keeps_its_rows_and_its_people_apart(method, records):
    clusters = cluster_records(frame(*records), method).sort("row")
    assert clusters["row"].to_list() == list(range(len(records)))
    for rows in clusters.group_by("cluster").agg("row")["row"]:
        names = {records[row][0] for row in rows}
        assert len(rows) == 1 or any(
            names <= one for one in ({NAMES[0], NAMES[2]}, {NAMES[1], NAMES[2]}, {NAMES[3]})
        )


def test_records_without_text_or_name_are_alone_and_counted():
    paper = ("Ada Quill", "Column stores")
    fields = frame(
        ("J. Smith",),
        ("J. Smith", *paper),
        ("J. Smith", "John Smith", " "),
        (None, *paper),
        ("J. Smith", *paper),
        (" ", *paper),
    )
    with pytest.warns(HublessWarning) as caught:
        assert labels(fields) == [1, 2, 3, 4, 2, 5]
    assert [str(warning.message)[:30] for warning in caught] == [
        "2 of 6 records have no name; e",
        "2 of 6 records have no co-auth",
    ]


def test_a_file_of_one_name(generated):
    one, *_ = files = generated.partition_by("name")
    scores = [mean_score(file, DEFAULT_METHOD, "f") for file in files]
    assert min(scores) > 0.6
    assert np.mean(scores) > 0.75
    with pytest.warns(HublessWarning, match="no cannot-link pairs"):
        assert labels(one, "learned") == labels(one, "euclidean")


@pytest.mark.parametrize("records", [1, 2, 5, 20])
def test_a_small_name_is_not_joined_on_words_that_everyone_uses(records):
    subjects = [("Al Bo", "Coral reefs", "Ecology"), ("Cy Do", "Steel bridges", "Engineering")]
    papers = [
        ("J. Smith", coauthor, f"Study of {title}", f"Journal of {venue}")
        for coauthor, title, venue in subjects
    ]
    assert labels(frame(*papers * records)) == [1, 2] * records


def test_a_gap_longer_than_a_career_parts_two_records(generated):
    def together(year):
        early = ("J. Smith", None, "Tides of the North Sea", "Nature", "1931")
        late = ("J. Smith", None, "Tides of the Irish Sea", "Nature", year)
        return len(set(labels(pl.concat([frame(early, late), generated.select(COLUMNS)]))[:2])) == 1

    assert together("1935")
    assert together("in press")
    assert not together("2021-05-01")


def test_a_rare_given_name_draws_unlike_records_together(generated):
    smiths = generated.select(COLUMNS).with_columns(name=pl.lit("John Smith"), year=None)

    def together(name):
        papers = frame((name, "Al Bo", "Coral reefs"), (name, "Cy Do", "Marine heat"))
        return len(set(labels(pl.concat([papers, smiths.cast(pl.String)]))[:2])) == 1

    assert together("Jezebel Smith")
    assert not together("John Smith")


ORCIDS = ["0000-0002-1825-0097", "https://orcid.org/0000-0002-1825-0097", "0000-0001-5109-370X"]
UNLIKE = [("Al Bo", "Coral reefs", "Ecology"), ("Cy Do", "Steel bridges", "Engineering")]


@pytest.mark.parametrize("method", LABEL_FREE)
def test_equal_orcids_are_one_person_and_different_ones_two(method):
    fields = frame(("J. Smith", *UNLIKE[0]), ("J. Jones", *UNLIKE[1]), ("J. Smith", *UNLIKE[0]))
    assert labels(fields.with_columns(orcid=pl.Series(ORCIDS)), method) == [1, 1, 2]


@pytest.mark.parametrize(
    ("field", "texts"),
    [
        ("email", ["ww@sea.example", "WW@sea.example"]),
        ("affiliation", ["Sea Institute, Hull", "The Sea Institute of Hull"]),
        ("keywords", ["corrosion; salinity; pilings", "Salinity; Corrosion"]),
        ("abstract", ["Salinity speeds corrosion.", "We measure corrosion by salinity."]),
    ],
)
def test_what_an_export_carries_joins_unlike_papers(generated, field, texts):
    fields = pl.concat([frame(*(("W. Wang", *one) for one in UNLIKE)), generated.select(COLUMNS)])
    assert labels(fields)[:2] == [1, 2]
    told = fields.with_columns(pl.Series(field, texts + [None] * len(generated)))
    assert labels(told)[:2] == [1, 1]


@pytest.mark.parametrize(
    ("name", "people"), [("Ottoline Brackwater", 1), ("Wei Wang", 2), ("J. Smith", 2)]
)
def test_a_rare_full_name_is_one_person_whatever_the_papers(name, people):
    assert len(set(labels(frame(*((name, *one) for one in UNLIKE))))) == people


def test_a_laboratorys_bibliography_comes_out_as_its_people(tmp_path):
    generate_export(60).select("Author full names", "Title").write_csv(tmp_path / "lab.csv")
    fields = read_records(tmp_path / "lab.csv").fields
    assert len(set(labels(fields))) <= fields["author_id"].n_unique()
    assert mean_score(fields, DEFAULT_METHOD, "f") > 0.9


def test_a_rare_full_name_with_several_large_groups_is_several_people():
    fields = generate_records(0, 5, 120, 6)
    name = fields["name"][0]
    renamed = fields.with_columns(pl.col("name").replace(name, "Ottoline Brackwater"))
    abbreviated, full = (
        score_clusters(table, cluster_records(table))[0].filter(name=block, metric="precision")
        for table, block in ((fields, name), (renamed, "O. Brackwater"))
    )
    assert full["value"].item() > abbreviated["value"].item() - 0.05 > 0.5


def test_namesakes_on_one_paper_are_two_people(tmp_path):
    (tmp_path / "in.csv").write_text("Authors,Title\nWang Y.; Wang Y.; Quill A.,Tides\n")
    assert labels(read_records(tmp_path / "in.csv").fields) == [1, 2, 3]


def test_title_vectors_that_tell_authors_apart_raise_f(generated):
    fields = generated.with_columns(coauthors=pl.lit(None, pl.String))
    authors = dict(zip(fields["title"], fields["author_id"].rank("dense"), strict=True))

    def embed(titles):  # with a large part in common, as some models have
        return np.eye(30)[[authors[title] for title in titles]] + 5

    scores = [score_clusters(fields, cluster_records(fields, embed=e))[0] for e in (None, embed)]
    plain, helped = (table.filter(metric="f")["value"].mean() for table in scores)
    assert helped > plain + 0.05
    with pytest.warns(HublessWarning, match="the model is not used"):
        assert cluster_records(fields[:20], embed=embed).equals(cluster_records(fields[:20]))


def test_batches_do_not_change_the_default(generated, monkeypatch):
    whole = labels(generated)
    monkeypatch.setattr(comparison, "BATCH_PAIRS", 100)
    monkeypatch.setattr(profiles, "BATCH_PAIRS", 10)
    assert labels(generated) == whole


def test_the_learned_metric_needs_only_a_sample_of_the_other_names(generated, monkeypatch):
    monkeypatch.setattr(distances, "BATCH_RECORDS", 50)
    monkeypatch.setattr(distances, "SAMPLED_OTHERS", 40)
    learned, plain = (mean_score(generated, method, "max_f") for method in ("learned", "euclidean"))
    assert learned > plain + 0.1


def test_only_labelled_records_are_scored():
    fields = frame(
        *(("J. Smith", None, "Tides", None, None, author) for author in ("a", "a", "b", None)),
        ("A. Jones", None, "Reefs", None, None, "c"),
    )
    scores, _ = score_clusters(fields, cluster_records(fields))
    assert dict(scores.select("metric", "value").rows()) == pytest.approx(
        {"precision": 1 / 3, "recall": 1, "f": 0.5, "max_f": 0.5}
    )


@pytest.mark.parametrize("method", [DEFAULT_METHOD, "tfidf-average"])
def test_a_name_past_the_limit_is_clustered_in_parts_that_are_joined(method, monkeypatch):
    people = [("John", "Cy Do", "Tides"), ("Jane", "Cy Do", "Tides"), ("Jo", "Al Bo", "Bridges")]
    fields = frame(
        *(
            (f"{given} Smith", coauthor, f"{subject} number {given}{paper}", subject)
            for paper in range(10)
            for given, coauthor, subject in people
        )
    )
    monkeypatch.setitem(METHODS, method, METHODS[method]._replace(max_records=8))
    assert labels(fields, method) == [1, 2, 3] * 10


@pytest.mark.parametrize("copies", [2, 500, 1000, 6000])
def test_identical_records_are_one_cluster(copies):
    assert set(labels(frame(*[("J. Smith", "Cy Do", "Tides", "Nature")] * copies))) == {1}


@pytest.mark.filterwarnings("ignore::hubless.HublessWarning")
class TestOnHan:
    @pytest.fixture
    def han(self, shared_data):
        return read_records(shared_data / "authors" / "han.tsv").fields

    def test_the_slides_result(self, han):
        draws = [han[draw_records(han, 8, 100, seed)] for seed in range(4)]
        learned, *plain = (
            np.mean([mean_score(fields, method, "max_f") for fields in draws])
            for method in ("learned", "idf", "euclidean")
        )
        assert learned >= max(plain) + 0.19

    def test_the_default(self, han):
        assert mean_score(han, DEFAULT_METHOD, "f") >= 0.72

    def test_an_export_of_a_search_for_one_name(self, han, tmp_path):
        """Its co-authors have rows too, which weights fitted without such files get wrong."""
        own = han.filter(name="J. Martin")
        authors = pl.concat_str("name", "coauthors", separator=";", ignore_nulls=True)
        own.select("title", "venue", "author_id", authors=authors).with_columns(
            pl.col("author_id")
            + pl.col("authors").str.replace_all("[^;]", "").str.replace_all(";", "|")
        ).write_csv(tmp_path / "export.csv")
        fields = read_records(tmp_path / "export.csv").fields
        assert mean_score(fields, DEFAULT_METHOD, "f") > mean_score(own, DEFAULT_METHOD, "f") - 0.1
