import csv
import gzip
import io

import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from hubless import HublessWarning, InputError
from hubless.formats.records import read_records
from hubless.formats.spreadsheets import check_ending, write_rows

pytestmark = pytest.mark.filterwarnings("error::hubless.HublessWarning")

HEADER = ["name", "title", "coauthors", "year", "shelf"]
ROWS = [
    ["J. Müller", '"Hubs" and more, again', "José Muñoz;A. Li", "2001", "007"],
    ["null", '"Open quote', "", "", "1e3"],
    ["", 'closed here"', "B. Wu", "1999", ""],
]
FIELDS = [
    (None, "J. Müller", None, "José Muñoz;A. Li", '"Hubs" and more, again', None, "2001"),
    (None, "null", None, None, '"Open quote', None, None),
    (None, None, None, "B. Wu", 'closed here"', None, "1999"),
]
RAW = "".join("\t".join(row) + "\n" for row in [HEADER, *ROWS])


def sheet(*rows, **dialect):
    text = io.StringIO()
    csv.writer(text, **dialect).writerows(rows or [HEADER, *ROWS])
    return text.getvalue()


def read(folder, data, name="records", keep=None):
    (folder / name).write_bytes(data.encode() if isinstance(data, str) else data)
    return read_records(folder / name, keep)


FORMS = {
    "unquoted tsv": RAW,
    "quoted tsv": sheet(delimiter="\t"),
    "all quoted": sheet(delimiter="\t", quoting=csv.QUOTE_ALL),
    "csv": "\ufeff" + sheet(),
    "semicolons": "sep=;\r\n" + sheet(delimiter=";"),
    "utf-16": sheet(delimiter="\t").encode("utf-16"),
    "title": sheet(["Title", "", ""], ["Papers, by name"], [], HEADER, *ROWS, [""] * 5),
    "headings": sheet([" NAME", "Title", "Co-Authors", "Year", "x"], *ROWS),
}


@pytest.mark.parametrize("form", FORMS)
def test_every_table_gives_the_same_records(tmp_path, form):
    rows, fields = read(tmp_path, FORMS[form])
    assert rows.rows() == [tuple(cell or None for cell in row) for row in ROWS]
    assert fields.rows() == FIELDS


def test_a_code_page_must_be_named(tmp_path):
    with pytest.raises(InputError, match=r"line 2: is not text in UTF-8.*--encoding"):
        read(tmp_path, sheet().encode("cp1252"))
    assert read_records(tmp_path / "records", encoding="cp1252").fields.rows() == FIELDS


@pytest.mark.parametrize("separator", ",\t")
def test_fields_are_tidied_and_rows_are_not(tmp_path, separator):
    text = sheet(HEADER[:2], [" A.\xa0Li", "two\nlines"], delimiter=separator)
    rows, fields = read(tmp_path, text)
    assert rows.rows() == [(" A.\xa0Li", "two\nlines")]
    assert fields.select("name", "title").rows() == [("A. Li", "two lines")]


def test_parquet_keeps_its_types(tmp_path):
    frame = pl.DataFrame(
        {"Name": ["A", "B"], "coauthors": [["x", "y"], []], "year": [1999.0, None]}
    )
    frame.write_parquet(tmp_path / "records")
    rows, fields = read_records(tmp_path / "records")
    assert rows.equals(frame)
    assert fields.select("coauthors", "year").rows() == [("x;y", "1999"), (None, None)]


def test_parquet_with_metadata_that_is_not_text(tmp_path):
    table = pa.table({"name": ["A"], "title": ["x"]}, metadata={b"note": b"\xff"})
    pq.write_table(table, tmp_path / "records")
    assert read_records(tmp_path / "records").rows.rows() == [("A", "x")]


def test_keep_filters_a_table(tmp_path):
    rows, fields = read(tmp_path, RAW, keep="null".__eq__)
    assert (rows["shelf"].to_list(), fields.rows()) == (["1e3"], FIELDS[1:2])


BIBTEX = r"""% Encoding: UTF-8
@string{jml = "J. Machine"}
@Article{a, Author = {M{\"u}ller, J. and {Barnes and Noble} and Mart{\'\i}n, Jos\'e and others},
  title = "The {GPU}: 50% # R&D" # { \emph{again}}, journal = jml # " Learning", year = 2000}
@inproceedings{a, author = {Ludwig van Beethoven}, title = {Two
   lines}, crossref = {conf}}
@proceedings{conf, editor = {E. Ditor}, title = {Proc. X}, date = {2003-05-01}}
"""


def test_bibtex(tmp_path):
    with pytest.warns(HublessWarning, match="1 of 3 entries have no author"):
        rows, fields = read(tmp_path, BIBTEX)
    paper = ("The GPU: 50% # R&D again", "J. Machine Learning", "2000")
    assert rows.cast(pl.String).equals(fields)
    assert rows["position"].to_list() == [1, 2, 3, 1]
    assert fields.drop("position").rows() == [
        ("a", "J. Müller", None, "Barnes and Noble;José Martín", *paper),
        ("a", "Barnes and Noble", None, "J. Müller;José Martín", *paper),
        ("a", "José Martín", None, "J. Müller;Barnes and Noble", *paper),
        ("a", "Ludwig van Beethoven", None, None, "Two lines", "Proc. X", "2003"),
    ]


DBLP = """<?xml version="1.0" encoding="ISO-8859-1"?>
<!DOCTYPE dblp SYSTEM "dblp.dtd">
<dblp>
<www key="homepages/1"><author>Wei Wang 0001</author><title>Home Page</title></www>
<article key="j/1"><author>Wei Wang 0001</author><author>J&uuml;rgen Li</author>
<title>On H<sub>2</sub>O &amp; <i>ice</i>.</title><year>2001</year><journal>J. X</journal></article>
</dblp>
"""
PAPER = ("On H2O & ice.", "J. X", "2001")


def test_dblp(tmp_path):
    assert read(tmp_path, gzip.compress(DBLP.encode()), "dblp.xml.gz").fields.rows() == [
        ("j/1", "Wei Wang", "Wei Wang 0001", "Jürgen Li", *PAPER, "1"),
        ("j/1", "Jürgen Li", "Jürgen Li", "Wei Wang", *PAPER, "2"),
    ]
    assert read(tmp_path, DBLP, keep="Wei Wang".__eq__).rows["coauthors"].to_list() == ["Jürgen Li"]
    assert read(tmp_path, DBLP, keep="Nobody".__eq__).fields.shape == (0, 7)


def test_dblps_person_pages_say_who_is_who(tmp_path):
    names = ["Wei Wang", "Wei Wang 0002", "Ada Quill", "Ada Q. Tembo", "Bo Li", "Cy Do"]
    authors = "".join(f"<author>{name}</author>" for name in names)
    dump = f"""<!DOCTYPE dblp SYSTEM "dblp-2023-06-28.dtd"><dblp>
    <www key="homepages/1" publtype="disambiguation"><author>Wei Wang</author></www>
    <article key="a">{authors}<title>&Eacute;t&eacute;</title></article>
    <www key="homepages/2"><author>Ada Q. Tembo</author><author>Ada Quill</author></www>
    <www key="www/a-site"><author>Bo Li</author><author>Cy Do</author></www></dblp>"""
    fields = read(tmp_path, dump).fields
    assert fields["author_id"].to_list() == [None, names[1], names[3], *names[3:]]
    assert fields["title"][0] == "Été"


def test_dblp_takes_entities_from_the_dtd_beside_it(tmp_path):
    (tmp_path / "dblp.dtd").write_text('<!ENTITY own "&#248;">')
    assert read(tmp_path, DBLP.replace("uuml", "own")).fields["name"][1] == "Jørgen Li"


@pytest.mark.parametrize(
    "declaration", ['<!ENTITY uuml SYSTEM "{}">', '<!ENTITY % other SYSTEM "{}"> %other;']
)
def test_dblp_reads_no_other_file(tmp_path, declaration):
    (tmp_path / "other.txt").write_text("private")
    subset = declaration.format((tmp_path / "other.txt").as_uri())
    with pytest.raises(InputError, match=r"no file but dblp\.dtd"):
        read(tmp_path, DBLP.replace('"dblp.dtd"', f'"dblp.dtd" [{subset}]'))


REFUSED = [
    ("who,title\nA,B\n", "no column called name. The columns found are: 'who', 'title'"),
    ("name,year\nA,1\n", "no column called title, coauthors or venue"),
    ("name,title\n", "no records"),
    (RAW + "A\tB\n", "line 5: has 2 cells, where the table has 5"),
    (RAW + "A\tB", "line 5: is cut off"),
    ('name,title\nA,"x\ny"\nB,x,y\n', "line 4: has 3 cells"),
    ('name,title\nA,"x\nB,y\n', "line 2: has a quotation mark that is not closed"),
    (BIBTEX[:-20], "line 7: this entry is cut off"),
    (DBLP[:-30], "line 6: is cut off"),
    (DBLP.replace("uuml", "unknown"), "line 5: .*unknown"),
    ('<?xml version="1.0"?><library/>', "no DBLP publication"),
]


@pytest.mark.parametrize(("data", "message"), REFUSED, ids=[message for _, message in REFUSED])
def test_refuses(tmp_path, data, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path, data)


@pytest.mark.parametrize("collection", ["han", "kim"])
def test_real_records(shared_data, collection):
    path = shared_data / "authors" / f"{collection}.tsv"
    expected = pl.read_csv(path, separator="\t", quote_char=None, infer_schema=False)
    assert read_records(path).rows.equals(expected)


@pytest.mark.parametrize("ending", [".csv", ".TSV", ".parquet"])
def test_written_rows_read_back(tmp_path, ending):
    rows = read(tmp_path, RAW).rows
    write_rows(tmp_path / f"out{ending}", rows)
    assert read_records(tmp_path / f"out{ending}").rows.equals(rows)


def test_text_never_becomes_a_formula(tmp_path):
    formulas = ["=1+1", "+A1", "-2+3", "@SUM(A1)", " =1", "\t=1", "-1\n+A1"]
    plain = ["-5", "+1.5e3", "a=b", None]
    texts = formulas + plain
    write_rows(tmp_path / "out.csv", pl.DataFrame({"=h": texts, "n": -1, "l": [["=1", "b"]] * 11}))
    with (tmp_path / "out.csv").open(newline="") as file:
        header, *rows = csv.reader(file)
    assert header == ["'=h", "n", "l"]
    expected = [f"'{text}" for text in formulas] + [text or "" for text in plain]
    assert rows == [[text, "-1", "'=1;b"] for text in expected]


def test_an_unknown_ending_is_refused():
    with pytest.raises(InputError, match=r"\.parquet, \.csv or \.tsv"):
        check_ending("out.xlsx")
