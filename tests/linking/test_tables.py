"""`hubless.link`, on the example, on generated people and on the public benchmarks."""

import re
import shutil
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from polars.testing import assert_frame_equal
from pretrained import require_models
from typer.testing import CliRunner

import hubless
from hubless.cli.app import app
from hubless.errors import InputError
from hubless.linking.columns import as_numbers
from hubless.linking.comparison import nearness

MODEL = "sentence-transformers/all-MiniLM-L6-v2"
ROOT = Path(__file__).parents[2]
SHOPS = ROOT / "examples/shops"
NORTH, SOUTH = (pl.read_csv(SHOPS / f"{n}.csv", infer_schema=False) for n in ("north", "south"))
TRUTH = set(pl.read_csv(SHOPS / "truth.tsv", separator="\t").rows())
REAL = ROOT.parent / "shared/data/linkage"
needs_real = pytest.mark.skipif(not REAL.is_dir(), reason="../shared/data/linkage is absent")


def pairs(links):
    return set(links.select("left", "right").rows())


def people(count, seed=0):
    rng = np.random.default_rng(seed)

    def words(length):
        return list(map("".join, rng.choice(list("abcdefghijklmnopqrstuvwxyz"), (count, length))))

    cells = {"name": words(9), "street": words(12), "note": words(30)}
    return pl.DataFrame({"id": list(map(str, range(count))), **cells})


def test_the_example_is_linked_and_rows_with_no_partner_stay_alone():
    assert pairs(hubless.link(NORTH, SOUTH)) == TRUTH


@pytest.mark.parametrize("row", range(0, 20, 4))
def test_the_rows_that_are_left_over_are_not_linked_by_their_price(row):
    north = NORTH.with_columns(NORTH["title"].scatter(row, NORTH["title"][row] + " Бусу Немову"))
    assert pairs(hubless.link(north, SOUTH)) == TRUTH


def test_a_link_shows_both_rows_the_evidence_and_the_runner_up():
    links = hubless.link(NORTH, SOUTH)
    tent = links.filter(left="n15").row(0, named=True)
    assert (tent["left_price"], tent["right_price"]) == ("249.00", "$239.00")
    assert (tent["right"], tent["runner_up"]) == ("s13", "s3")
    assert tent["score"] > tent["runner_up_score"]
    shares = links.select(pl.col("^share_.*$").abs()).sum_horizontal()
    assert shares.to_numpy() == pytest.approx(1, abs=0.01)
    assert links.filter(left="n14")["share_price"].item() == 0  # an empty cell


def test_the_order_of_rows_and_columns_and_the_spelling_of_headings_do_not_matter():
    south = SOUTH.reverse().select("price", "id", Brand="brand", TITLE="title")
    found, usual = (hubless.link(NORTH, one)[:, :3] for one in (south.to_pandas(), SOUTH))
    assert_frame_equal(found, usual, check_exact=False)


def test_a_column_that_says_nothing_gets_no_weight():
    left, other = people(300), people(300, seed=1)
    linkage = hubless.Linkage(left, left.with_columns(other["note"]))
    assert pairs(linkage.links) == {(key, key) for key in left["id"]}
    assert (
        linkage.weights["note"] < 0.03 < 0.2 < linkage.weights["name"] + linkage.weights["street"]
    )


def test_a_few_copies_among_strangers_are_found_with_confidence():
    left = people(400)
    links = hubless.link(left, pl.concat([left[:8], people(400, seed=1)[8:]]))
    assert pairs(links) == {(key, key) for key in left["id"][:8]}
    assert links["confidence"].min() > 0.9


@pytest.mark.parametrize("count", [1, 2, 5, 400])
def test_unrelated_tables_have_no_links(count):
    assert hubless.link(people(count), people(count, seed=1)).is_empty()


@pytest.mark.parametrize("count", [1, 2, 5])
def test_tiny_tables_are_linked(count):
    assert len(hubless.link(people(count), people(count))) == count


def test_numbers_count_by_how_near_they_are():
    left = pl.DataFrame({"title": ["annual report"] * 3, "pages": [20, 200, 2000]})
    right = pl.DataFrame({"title": ["Annual Report"] * 3, "pages": [1900, 21, 210]})
    assert pairs(hubless.link(left, right, min_confidence=0)) == {
        ("0", "1"),
        ("1", "2"),
        ("2", "0"),
    }


def test_two_copies_of_a_row_get_at_most_half_each():
    south = pl.concat([SOUTH, SOUTH.filter(id="s7").with_columns(id=pl.lit("copy"))])
    links = hubless.link(NORTH, south, min_confidence=0).filter(left="n18")
    assert links["confidence"].item() <= 0.5


def test_many_left_rows_share_a_right_row():
    catalogue = people(200)
    rows = np.r_[np.zeros(40, int), np.random.default_rng(0).integers(0, 200, 200)]
    orders = catalogue[rows].with_columns(pl.col("name").str.slice(1)).drop("id")
    orders = pl.concat([orders, people(30, seed=1).drop("id")])
    expected = {(str(order), str(row)) for order, row in enumerate(rows)}
    assert pairs(hubless.link(orders, catalogue, many=True)) == expected
    assert hubless.link(orders, catalogue, min_confidence=0)["right"].is_unique().all()


@pytest.mark.parametrize(
    "columns", ["title=item,price", ["title=item", "price"], {"title": "item"}]
)
def test_columns_are_paired_as_asked(columns):
    linkage = hubless.Linkage(NORTH, SOUTH.rename({"title": "item"}), columns=columns)
    assert "brand" not in linkage.weights
    assert len(pairs(linkage.links) & TRUTH) >= 18


def test_a_column_with_another_heading_still_counts():
    assert len(pairs(hubless.link(NORTH, SOUTH.rename({"title": "item"}))) & TRUTH) >= 17


def test_other_scripts_are_linked():
    left = pl.DataFrame({"name": ["東京大学", "京都大学", "Müller GmbH", "Иванов Пётр"]})
    right = pl.DataFrame({"name": ["Ivanov Petr", "MULLER GMBH", "京都大学 本部", "東京大学 本郷"]})
    assert pairs(hubless.link(left, right)) == {(str(row), str(3 - row)) for row in range(4)}


@pytest.mark.parametrize(
    ("cells", "numbers"),
    [
        (["$1,299.00", "12.5", "27.78 gbp", ""], [1299, 12.5, 27.78, np.nan]),
        (["1.299,00 €", "12,5", "-3"], [1299, 12.5, -3]),
        (["1,299", "12", "1e-05"], [1299, 12, 1e-5]),
        (["02139", "10115", "75001"], None),
        (["1.2.3", "10.0.1"], None),
        (["12 High St", "5"], None),
    ],
)
def test_quantities_are_told_from_codes(cells, numbers):
    np.testing.assert_equal(as_numbers(cells), numbers)


@given(st.lists(st.integers(-5, 5), min_size=3, max_size=12))
def test_nearness_is_the_chance_that_other_numbers_miss_the_range(values):
    low, high = sorted(values[:2])
    outside = np.mean([not low <= value <= high for value in values[2:]])
    found = nearness(np.array(values, float), np.array([0]), np.array([1]))
    assert found == pytest.approx(outside**10, abs=1e-6)


@pytest.mark.parametrize(
    ("left", "options", "cause"),
    [
        (NORTH.rename({"title": "a", "brand": "b", "price": "c"}), {}, "share no heading"),
        (NORTH, {"columns": "titel"}, "Did you mean 'title'"),
        (NORTH, {"columns": "price"}, "quantities alone"),
        (NORTH[:0], {}, "no rows"),
        (pl.concat([NORTH, NORTH[:1]]), {}, "2 rows have the id 'n1'"),
        (NORTH, {"min_confidence": 50}, "from 0 to 1"),
        (NORTH, {"truth": [(b, a) for a, b in TRUTH]}, "swapped"),
        (["a", "b"], {}, "not a table"),
    ],
)
def test_bad_input_is_refused_and_nothing_is_written(left, options, cause, tmp_path):
    with pytest.raises(InputError, match=re.escape(cause)):
        hubless.link(left, SOUTH, **options, output=tmp_path / "links.csv")
    assert not list(tmp_path.iterdir())


def test_the_command_gives_what_the_call_gives_and_its_output_reads_back(tmp_path, monkeypatch):
    shutil.copytree(SHOPS, tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)

    def run(line):
        return CliRunner().invoke(app, f"link north.csv south.csv {line}".split())

    assert "recall 100.0, F1 100.0" in run("-o links.csv --truth truth.tsv").stdout
    assert "F1 100.0" in run("-o links.parquet --truth links.csv").stdout
    assert_frame_equal(pl.read_parquet("links.parquet"), hubless.link(NORTH, SOUTH, truth=TRUTH))
    assert run("-o north.csv").exit_code == 2


@needs_real
@pytest.mark.parametrize(
    ("name", "f1"), [("abt-buy", 95.5), ("amazon-google", 72), ("dblp-acm", 99)]
)
def test_the_benchmarks_are_linked_well_and_with_honest_confidence(name, f1):
    folder = REAL / name
    linkage = hubless.Linkage(folder / "left.csv", folder / "right.csv", truth=folder / "truth.tsv")
    assert linkage.scores["f1"] >= f1
    assert linkage.links.filter(pl.col("confidence") > 0.9)["correct"].mean() >= 0.85


@needs_real
def test_products_are_not_linked_to_papers():
    assert len(hubless.link(REAL / "abt-buy/left.csv", REAL / "dblp-acm/right.csv")) <= 2


@pytest.mark.slow
def test_a_model_links_rows_that_share_no_characters():
    require_models(MODEL)
    left = ["a physician", "an automobile", "my sofa", "", "the ocean", "a violin", "some bread"]
    right = ["loaf", "fiddle", "sea", "tax", "couch", "car", "doctor"]
    tables = pl.DataFrame({"name": left}), pl.DataFrame({"name": right})
    assert hubless.link(*tables).is_empty()
    found = pairs(hubless.link(*tables, MODEL))
    assert len(found) >= 5
    assert found <= {(str(row), str(6 - row)) for row in range(7) if row != 3}
