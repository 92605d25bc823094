"""Reading what is to be encoded. Nothing here loads PyTorch."""

import csv
import gzip
import json
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from typer.testing import CliRunner

from hubless import VectorFile
from hubless.cli.app import app
from hubless.encoding.encode import read_items
from hubless.encoding.queries import encode_if_needed
from hubless.errors import HublessWarning, InputError
from hubless.formats.encoded import Origin
from hubless.formats.items import Item
from hubless.formats.photos import list_photos, open_photo
from hubless.formats.records import read_records
from hubless.formats.spaces import Space, write_space
from hubless.formats.texts import TextColumns, read_texts

ITEMS = [Item("007", 'She said "no", twice', "café"), Item("null", "two\nlines", "b")]
TABLE = pl.DataFrame([item[:3] for item in ITEMS], ["ID", "Text", "Label"], orient="row")
RED, BLUE = (200, 0, 0), (0, 0, 200)


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def pillow():
    return pytest.importorskip("PIL.Image", reason="needs the extra hubless[encode]")


def texts(name, content, **columns):
    Path(name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return list(read_texts(name, TextColumns(**columns)))


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", TABLE.write_csv()),
        ("a.csv", "Tickets\n\n" + TABLE.write_csv(separator=";", include_bom=False)),
        ("a.csv", TABLE.write_csv().replace("\n", "\r\n").encode("utf-8-sig")),
        ("a.csv.gz", gzip.compress(TABLE.write_csv().encode())),
        ("a.tsv", TABLE.write_csv(separator="\t").encode("utf-16")),
        ("a.jsonl", TABLE.write_ndjson() + "\n"),
        ("a.json", json.dumps(TABLE.to_dicts(), indent=1)),
        ("no-ending", TABLE.write_ndjson()),
    ],
    ids=lambda value: value if len(value) < 12 else "",
)
def test_every_form_of_a_table_gives_the_same_items(name, content):
    assert texts(name, content) == ITEMS


def test_parquet_with_numbers_for_keys_and_classes():
    pl.DataFrame({"id": [7, 8], "review": ["a", "b"], "label": [0, None]}).write_parquet(
        "a.parquet"
    )
    assert list(read_texts("a.parquet")) == [Item("7", "a", "0"), Item("8", "b")]


@given(st.lists(st.text("ab ,;\t\"'\né", min_size=1).filter(str.strip), min_size=1, max_size=5))
def test_any_text_survives_a_csv(tmp_path_factory, written):
    path = tmp_path_factory.getbasetemp() / "any.csv"
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([("text", "class"), *((text, "c") for text in written)])
    assert [item.content for item in read_texts(path)] == [text.strip() for text in written]


@pytest.mark.parametrize(
    ("name", "content", "columns"),
    [
        ("a.jsonl", '{"doc_id": 41, "text": "\\"a"}\n{"doc_id": 7, "text": "b"}', {}),
        ("a.csv", 'user_id,reviewId,text\n1,41,"""a"\n1,7,b\n', {}),
        ("a.txt", '41\t"a\n7\tb\n', {}),
        ("a.tsv", 'x\t"a\t41\nx\tb\t7\n', {"text": ["2"], "key": "3"}),
        (
            "a",
            '<top>\n<num> Number: 041\n<title> "a\n<desc> c\n</top>\n<top><num>7<title>b</top>',
            {},
        ),
    ],
    ids=range(5),
)
def test_an_id_is_the_key(name, content, columns):
    assert texts(name, content, **columns) == [Item("41", '"a'), Item("7", "b")]


def test_a_text_that_is_a_usual_heading_is_no_header():
    assert [item.key for item in texts("a.tsv", "1\tfirst\t\n2\ttitle\t\n3\tlast\t\n")] == list(
        "123"
    )


def test_a_folder_of_parts_in_parquet_or_arrow():
    for name, write in (
        ("parquet", pl.DataFrame.write_parquet),
        ("arrow", pl.DataFrame.write_ipc_stream),
    ):
        Path(name).mkdir()
        Path(name, "state.json").write_text("{}")
        for part in range(2):
            write(TABLE[part], f"{name}/data-{part}.{name}")
        assert list(read_items(name)) == ITEMS


@pytest.mark.parametrize("name", ["a.txt", "a.csv", "a.jsonl", "a.json", "a.parquet"])
def test_every_reader_refuses_a_cell_past_the_limit(name, monkeypatch):
    monkeypatch.setattr("hubless.formats.limits.MAX_LINE_BYTES", 1000)
    table = pl.DataFrame({"name": ["A. Quill", "R. Tembo"], "title": ["a", "b" * 1001]})
    writers = {"a.jsonl": "write_ndjson", "a.json": "write_json", "a.parquet": "write_parquet"}
    getattr(table, writers.get(name, "write_csv"))(name)
    for read in (lambda: list(read_texts(name)), lambda: read_records(name)):
        with pytest.raises(InputError, match="line or a cell past the limit"):
            read()


def test_lines_keep_their_numbers_past_an_empty_one():
    with pytest.warns(HublessWarning, match="1 empty texts .* '1'"):
        found = texts("a.txt", "text, id\r\n\r\nx\u2028y\x85z\r\n\r\n\r\n")
    assert found == [Item("0", "text, id"), Item("2", "x\u2028y\x85z")]


def test_beirs_title_goes_first_unless_a_column_is_named():
    rows = '{"_id": 1.10, "text": "b"}\n{"_id": "d", "title": "A", "text": "c \\ud83d"}'
    assert texts("corpus.jsonl", rows) == [Item("1.10", "b"), Item("d", "A c ?")]
    assert texts("corpus.jsonl", rows, text=["text"])[1].content == "c ?"


def test_a_template_makes_one_text_of_several_columns():
    table = "class,kind,about {it}\nPink-Lady,Apple,Sweet {kind}\n"
    found = texts("a.csv", table, text=["{class:words} ({KIND}).", "about {it}"], key="class")
    assert found == [Item("Pink-Lady", "Pink Lady (Apple). Sweet {kind}", "Pink-Lady")]


@pytest.mark.parametrize(
    ("name", "content", "columns", "message"),
    [
        ("a.csv", "a first text\na second\n", {}, "no column is headed"),
        ("a.csv", "id,de,en\n1,Hund,dog\n", {}, "'de', 'en'"),
        ("a.csv", "id,text\n1,a\n", {"text": ["{txet}"]}, "unknown column 'txet'.*'text'"),
        ("a.csv", "id,text\n1,a\n,b\n", {}, "row 2: has no 'id'"),
        ("a.csv", "id,text\n", {}, "holds no texts"),
        ("a.jsonl", '{"text": "a"}\n{"text": "b', {}, "line 2: is cut off"),
        ("a.csv", "qid,docid,text\n1,7,a\n2,8,b\n", {}, "any of qid, docid could be the keys"),
        ("a.txt", "ham\tsee you\nspam\twin now\n", {}, "give its number"),
        ("a.txt", "<DOC>\n<DOCNO>1</DOCNO>\n</DOC>\n", {}, "is markup or JSON, and not a table"),
        ("a.txt", "<!doctype html><p>Not found", {}, "HTML"),
    ],
)
def test_bad_texts_are_refused(name, content, columns, message):
    with pytest.raises(InputError, match=message):
        texts(name, content, **columns)


def test_a_folder_is_listed_without_its_litter():
    names = ["b/2.JPG", "a/trip/1.png", "0.jpg", "a/.DS_Store", "a/._1.png", "a/Thumbs.db"]
    for name in [*names, "__MACOSX/a/1.png", ".thumbnails/1.png", "notes.txt"]:
        Path("photos", name).parent.mkdir(parents=True, exist_ok=True)
        Path("photos", name).touch()
    Path("photos/a/loop").symlink_to("..")
    with pytest.warns(HublessWarning, match="1 files are not photos .* 'notes.txt'"):
        found = [(item.key, item.class_name) for item in list_photos("photos")]
    assert found == [("0.jpg", None), ("a/trip/1.png", "a"), ("b/2.JPG", "b")]


def test_classes_are_not_the_splits_and_metadata_names_them():
    for name in (
        "splits/train/ox/1.png",
        "splits/test/yak/2.png",
        "vehicles/train/3.png",
        "vehicles/bus/4.png",
    ):
        Path(name).parent.mkdir(parents=True)
        Path(name).touch()
    assert [item.class_name for item in list_photos("splits")] == ["yak", "ox"]
    assert [item.class_name for item in list_photos("vehicles")] == ["bus", "train"]
    Path("vehicles/metadata.csv").write_text("file_name,label,colour\ntrain/3.png,rail,red\n")
    assert [item.class_name for item in list_photos("vehicles")] == [None, "rail"]
    assert [item.class_name for item in list_photos("vehicles", "colour")] == [None, "red"]


def test_heic_is_read_and_a_sliver_is_not(pillow):
    pytest.importorskip("pillow_heif").from_pillow(pillow.new("RGB", (64, 64), RED)).save("a.HEIC")
    np.testing.assert_allclose(open_photo("a.HEIC"), np.broadcast_to(RED, (64, 64, 3)), atol=4)
    pillow.new("RGB", (12_000, 1)).save("a.png")
    with pytest.raises(InputError, match="over 100 times the other"):
        open_photo("a.png")


def test_beirs_folder_is_told_which_files_to_encode():
    with pytest.raises(InputError, match=r"corpus\.jsonl and queries\.jsonl"):
        list_photos(Path(__file__).parents[2] / "examples/handbook")


def test_a_photo_is_turned_upright(pillow):
    upright = pillow.new("RGB", (4, 2), RED)
    upright.putpixel((0, 0), BLUE)
    exif = pillow.Exif()
    exif[0x0112] = 6
    upright.rotate(90, expand=True).save("a.png", exif=exif)
    np.testing.assert_array_equal(open_photo("a.png"), upright)


@pytest.mark.parametrize(
    ("name", "mode", "colour", "options", "shown"),
    [
        ("a.jpg", "L", 100, {}, (100, 100, 100)),
        ("a.png", "I;16", 100 * 257, {}, (100, 100, 100)),
        ("a.tif", "I;16", 1606, {}, (100, 100, 100)),
        ("a.tif", "F", 100 / 255, {}, (100, 100, 100)),
        ("a.tif", "F", 100.0, {}, (100, 100, 100)),
        ("a.jpg", "CMYK", (0, 255, 255, 0), {}, (255, 0, 0)),
        ("a.png", "RGBA", (0, 0, 0, 0), {}, (255, 255, 255)),
        ("a.png", "LA", (0, 128), {}, (127, 127, 127)),
        ("a.gif", "P", 0, {"transparency": 0}, (255, 255, 255)),
    ],
)
def test_a_photo_is_read_as_a_viewer_shows_it(pillow, name, mode, colour, options, shown):
    pillow.new(mode, (8, 8), colour).save(name, **options)
    np.testing.assert_allclose(open_photo(name), np.broadcast_to(shown, (8, 8, 3)), atol=2)


def test_without_the_extra_one_message_says_what_to_install(monkeypatch):
    monkeypatch.setattr("hubless.errors.find_spec", lambda name: None)
    Path("a.txt").write_text("a text")
    result = CliRunner().invoke(app, ["encode", "a.txt", "-o", "a.parquet", "--model", "any"])
    assert (result.exit_code, result.stderr.count("\n")) == (2, 1)
    assert "hubless[encode]" in result.stderr


def test_vectors_and_mistyped_paths_are_not_taken_for_text(monkeypatch):
    def listed(name, items, origin):
        items = list(items)
        return Space([item.key for item in items], items)

    monkeypatch.setattr("hubless.encoding.queries._encode", listed)
    origin, matrix = Origin("a model", "1"), np.random.default_rng(0).normal(size=(3, 5))
    write_space("v.parquet", Space(["a", "b", "c"], matrix))
    pl.DataFrame(matrix).write_parquet("wide.parquet")
    pl.DataFrame({"text": list("abc"), "vector": matrix}).write_ndjson("v.jsonl")
    np.savetxt("v.txt", matrix)
    np.savetxt("v.csv", matrix, delimiter=",")
    for query in ("v.parquet", "wide.parquet", "v.txt", "v.csv", "v.jsonl"):
        assert encode_if_needed(query, origin) is None
    Path("data").mkdir()
    for query in ("typo.parquet", "data/typo", "package.json"):
        with pytest.raises(InputError, match=r"does not exist.*--texts"):
            encode_if_needed(query, origin)
        assert encode_if_needed(VectorFile(query, texts=True), origin).keys == [query]
    TABLE.write_parquet("t.parquet")
    TABLE.write_csv("t.csv")
    assert encode_if_needed("t.parquet", origin)[1] == encode_if_needed("t.csv", origin)[1] == ITEMS
    for text in ("Is 1.5 more than 1/2?", "TCP/IP", "what goes in package.json", "long " * 200):
        assert encode_if_needed(text, origin) == ([text], [Item("0", text.strip())])
