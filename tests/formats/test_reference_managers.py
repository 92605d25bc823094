"""One small bibliography, as reference managers and services write it."""

import json
import zipfile
from xml.sax.saxutils import escape

import pytest

from hubless import InputError, read_vectors
from hubless.formats.records import read_records
from hubless.formats.records.bylines import split_byline
from hubless.formats.texts import read_texts
from hubless.names.people import parse_name, parse_names

PAPERS = [
    ("Kilns of the north", "Clay Letters", 2019, [("Quill", "Ada"), ("Tembo", "Ravi")]),
    ("Salt glazes", "Glaze Review", 2021, [("Garcia Lopez", "Maria Jose")]),
]
EXPECTED = [
    ("a. quill", "Kilns of the north", "Clay Letters", "2019"),
    ("r. tembo", "Kilns of the north", "Clay Letters", "2019"),
    ("m. lopez", "Salt glazes", "Glaze Review", "2021"),
]


def each(form, author, joint=""):
    return "".join(
        form.format(title, venue, year, joint.join(author.format(*name) for name in names))
        for title, venue, year, names in PAPERS
    )


def write_workbook(path, *sheets):
    """The least that Excel opens."""
    main = 'xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main"'
    relations = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
    numbers = range(1, len(sheets) + 1)
    listed = "".join(f'<sheet name="S{n}" sheetId="{n}" r:id="r{n}"/>' for n in numbers)
    targets = "".join(
        f'<Relationship Id="r{n}" Type="{relations}/worksheet" Target="worksheets/sheet{n}.xml"/>'
        for n in numbers
    )

    def cell(value):
        if isinstance(value, str):
            return f'<c t="inlineStr"><is><t>{escape(value)}</t></is></c>'
        return f"<c><v>{value}</v></c>"

    with zipfile.ZipFile(path, "w") as book:
        root = f'<Relationship Id="r" Type="{relations}/officeDocument" Target="xl/workbook.xml"/>'
        book.writestr("_rels/.rels", f"<Relationships>{root}</Relationships>")
        book.writestr(
            "xl/workbook.xml",
            f'<workbook {main} xmlns:r="{relations}"><sheets>{listed}</sheets></workbook>',
        )
        book.writestr("xl/_rels/workbook.xml.rels", f"<Relationships>{targets}</Relationships>")
        for number, rows in zip(numbers, sheets, strict=True):
            cells = "".join(f"<row>{''.join(map(cell, row))}</row>" for row in rows)
            book.writestr(
                f"xl/worksheets/sheet{number}.xml",
                f"<worksheet {main}><sheetData>{cells}</sheetData></worksheet>",
            )
    return path


CSL = [
    {"title": title, "container-title": venue, "issued": {"date-parts": [[year, 3]]}}
    | {"author": [{"family": family, "given": given} for family, given in names]}
    for title, venue, year, names in PAPERS
]
FORMS = {
    "csl": json.dumps(CSL, indent=2),
    "crossref": json.dumps(
        {"message": {"items": [one | {"title": [one["title"]]} for one in CSL]}}
    ),
    "openalex": "\n".join(
        json.dumps(
            {"title": title, "publication_year": year}
            | {"primary_location": {"source": {"display_name": venue}}}
            | {"authorships": [{"author": {"display_name": f"{g} {f}"}} for f, g in names]}
        )
        for title, venue, year, names in PAPERS
    ),
    "enw": each("%0 Journal Article\n%T {}\n%J {}\n%D {}\n{}\n", "%A {}, {}\n"),
    "endnote": "<?xml version='1.0'?><xml><records>"
    + each(
        "<record><titles><title><style>{}</style></title><secondary-title>{}</secondary-title>"
        "</titles><dates><year>{}</year></dates><contributors><authors>{}</authors>"
        "<secondary-authors><author>Editor, An</author></secondary-authors>"
        "</contributors></record>",
        "<author>{}, {}</author>",
    )
    + "</records></xml>",
    "pubmed": '<!DOCTYPE PubmedArticleSet SYSTEM "absent.dtd"><PubmedArticleSet>'
    + each(
        "<PubmedArticle><MedlineCitation><Article><ArticleTitle>{}.</ArticleTitle><Journal>"
        "<Title>{}</Title><PubDate><Year>{}</Year></PubDate></Journal><AuthorList>{}</AuthorList>"
        "</Article></MedlineCitation></PubmedArticle>",
        "<Author><LastName>{}</LastName><ForeName>{}</ForeName></Author>",
    )
    + "</PubmedArticleSet>",
    "biblatex": each(
        "@article{{k, title={{{}}}, journaltitle={{{}}}, date={{{}}}, author={{{}}}}}\n",
        "given={1}, family={0}",
        " and\n ",
    ),
    "publish or perish": "Title,Source,Year,Authors,Publisher\n"
    + each('{},{},{},"{}",Big House\n', "{1} {0}", ", "),
    "ragged scopus": "Title,Funding Text 1,Funding Text 2,Source title,Year,Authors,EID\n"
    + each('{},{},{},"{}",e\n', "{1} {0}", "; ").replace("glazes,", "glazes,a,b,c,"),
}


def records(path):
    fields = read_records(path).fields.select("name", "title", "venue", "year")
    return [(parse_name(name).block, *rest) for name, *rest in fields.rows()]


@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_same_records(tmp_path, form):
    (tmp_path / "export").write_text(FORMS[form])
    assert records(tmp_path / "export") == EXPECTED


def test_a_workbook_is_a_table_for_every_reader(tmp_path):
    rows = [["; ".join(map(", ".join, names)), *paper] for *paper, names in PAPERS]
    header = ["Authors", "Title", "Journal", "Year"]
    assert (
        records(write_workbook(tmp_path / "a.xlsx", [["My papers"], header, *rows], [])) == EXPECTED
    )
    assert [item.content for item in read_texts(tmp_path / "a.xlsx")] == [row[1] for row in rows]
    write_workbook(
        tmp_path / "a.xlsx", [["word", "d0", "d1"], ["007", 0.5, 2], ['a "b"', -1.25, 4]]
    )
    keys, matrix = read_vectors(tmp_path / "a.xlsx")
    assert (keys, matrix.tolist()) == (["007", 'a "b"'], [[0.5, 2], [-1.25, 4]])
    with pytest.raises(InputError, match="has 2 sheets with cells"):
        read_records(write_workbook(tmp_path / "a.xlsx", [header, rows[0]], [header, rows[1]]))


def test_web_of_sciences_bibtex_has_an_item_a_line(tmp_path):
    (tmp_path / "a.bib").write_text(
        "@article{ WOS:1, Author = {Quill, Ada and Tembo, Ravi and Li, Bo}, Title = {Kilns},\n"
        "Affiliation = {Quill, A (Corresponding Author), Clay Inst, Leeds, England.\n"
        "   Quill, Ada; Li, Bo, Clay Inst, Leeds,\n   England.\n"
        "   Tembo, Ravi, Univ Pune, India.},\n"
        "ORCID-Numbers = {Li, Bo/0000-0000-0000-0001\n   Quill, Ada/0000-0000-0000-001X},\n"
        "Unique-ID = {WOS:1}}"
    )
    assert read_records(tmp_path / "a.bib").fields.select("affiliation", "orcid").rows() == [
        ("Clay Inst, Leeds, England", "0000-0000-0000-001X"),
        ("Univ Pune, India", None),
        ("Clay Inst, Leeds, England", "0000-0000-0000-0001"),
    ]


@pytest.mark.parametrize(
    ("byline", "names"),
    [
        ("SR Quill, JR Tembo", ["SR Quill", "JR Tembo"]),
        ("Quill SR, Tembo IV", ["Quill SR", "Tembo IV"]),
        ("Quill, Ada; Tembo, Ravi & Li, Bo", ["Quill, Ada", "Tembo, Ravi", "Li, Bo"]),
        ("Ada Quill; Food and Drug Administration", ["Ada Quill", "Food and Drug Administration"]),
    ],
)
def test_bylines(byline, names):
    assert split_byline(byline) == names


def test_a_degree_before_a_name_is_no_given_name():
    people = parse_names(["Ada Quill", "MD Ada Quill", "PhD Ada Quill", "MD Garcia Lopez"])
    assert [person.block for person in people.values()] == [*["a. quill"] * 3, "m. lopez"]
