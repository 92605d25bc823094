"""The same three made-up papers, as each database exports them."""

import csv
import io

import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from hubless import HublessWarning, InputError
from hubless.formats.records import join_records, read_records
from hubless.formats.records.attribution import Byline
from hubless.formats.records.bylines import split_byline, split_run_together
from hubless.names.people import parse_name

pytestmark = pytest.mark.filterwarnings("error::hubless.HublessWarning")

ADA, IAN, BO = ("Ada", "Quill"), ("Ian", "McTembo"), ("Bo", "van Ashby")
PAPERS = [
    ([ADA, IAN], "Tides, and how they turn", "Sea Letters", "2001"),
    ([BO, ADA, IAN], "Salt on the wind", "Coast Notes", "2002"),
    ([IAN], "Dunes", "Coast Notes", "2003"),
]
BLOCKS = {ADA: "a. quill", IAN: "i. mctembo", BO: "b. ashby"}
EXPECTED = [
    (BLOCKS[author], [BLOCKS[other] for other in authors if other != author], *rest)
    for authors, *rest in PAPERS
    for author in authors
]
ORCID, OTHER_ORCID = "0000-0002-1825-0097", "0000-0001-5109-370X"


def sheet(*rows, **dialect):
    text = io.StringIO()
    csv.writer(text, **dialect).writerows(rows)
    return text.getvalue()


def table(headings, form, joint, **dialect):
    rows = [
        [joint.join(form.format(given, family, given[0]) for given, family in authors), *rest]
        for authors, *rest in PAPERS
    ]
    return sheet(headings.split("|"), *rows, **dialect)


def lines(entry, author):
    return "\n".join(
        entry.format("".join(author.format(*one, one[0][0]) for one in authors), *rest)
        for authors, *rest in PAPERS
    )


def read(folder, data, name="export.txt", **options):
    (folder / name).write_bytes(data.encode() if isinstance(data, str) else data)
    return read_records(folder / name, **options)


RIS = lines("TY  - JOUR\n{}TI  - {}\nT2  - {}\nPY  - {}///\nER  - \n", "AU  - {1}, {0}\n")
WOS = "FN Clarivate\nVR 1.0\n" + lines("PT J\nAF{}TI {}\nSO {}\nPY {}\nER\n", "   {1}, {0}\n")
WOS = WOS.replace("AF   ", "AF ").replace("on the", "on\n   the") + "\nEF"
EXPORTS = {
    "Scopus": table("Author full names|Title|Source title|Year", "{1}, {0} (57000001)", "; "),
    "Scopus until 2022": "\ufeff" + table("Authors|Title|Source title|Year", "{1} {2}.", ", "),
    "Scopus until 2018": table("Authors|Title|Source title|Year", "{1}, {2}.", ", "),
    "OpenAlex": table(
        "authorships.raw_author_name|display_name|primary_location.source.display_name"
        "|publication_year",
        "{0} {1}",
        "|",
    ),
    "OpenAlex until 2024": table(
        "author_names|display_name|primary_location_display_name|publication_year", "{0} {1}", "|"
    ),
    "OpenAlex with readable headings": table("Author|Title|Source|Year", "{0} {1}", "|"),
    "Lens": table("Author/s|Title|Source Title|Publication Year", "{0} {1}", "; "),
    "IEEE": table("Authors|Document Title|Publication Title|Publication Year", "{2}. {1}", "; "),
    "Springer": table("Authors|Item Title|Publication Title|Publication Year", "{0} {1}", ""),
    "Embase": table("Author Names|Title|Source title|Publication Year", "{1} {2}.", ", "),
    "Embase by row": lines(
        '"TITLE","{1}"\n"AUTHOR NAMES"{0}\n"SOURCE","{2} ({3}) 1:2. Date of Publication: {3}"\n',
        ',"{1} {2}."',
    ),
    "Dimensions": '"About the data: Exported today. Criteria: tides, salt."\n'
    + table("Authors|Title|Source title|PubYear", "{1}, {0}", "; "),
    "Zotero": table("Author|Title|Publication Title|Publication Year", "{1}, {0}", "; "),
    "PubMed": table("Authors|Title|Journal/Book|Publication Year", "{1} {2}", ", "),
    "Web of Science by tabs": table("AF|TI|SO|PY", "{1}, {0}", "; ", delimiter="\t").encode(
        "utf-16"
    ),
    "Web of Science": "\ufeff" + WOS,
    "RIS": RIS,
    "RIS with older tags and a notice": "Provider: X\r\n\r\n"
    + RIS.replace("AU  -", "A1 -").replace("TI", "T1").replace("T2", "JO").replace("\n", "\r\n"),
    "RIS pasted from a page": RIS.replace("  - ", "\u00a0\u00a0– "),
    "MEDLINE": lines(
        "PMID- 1\nTI  - {1}.\n{0}JT  - {2}\nDP  - {3} Jan 5\n", "FAU - {1}, {0}\nAU  - {1} {2}\n"
    ).replace("on the", "on \n      the"),
    "MEDLINE without full names": lines(
        "PMID- 1\nTI  - {1}\n{0}TA  - {2}\nDP  - {3}\n", "AU  - {1} {2}\n"
    ),
    "BibTeX with the brace below": lines(
        "@article\n{{k, author={{{}others}}, title={{{}}}, journal={{{}}}, year={}}}",
        "{1}, {0} and ",
    ),
    "BibTeX with commas": lines(
        "@article{{k, author={{{}}}, title={{{}}}, journal={{{}}}, year={}}}", "{0} {1}, "
    ),
}


def plain(fields):
    def block(name):
        return parse_name(name).block

    return [
        (block(name), list(map(block, others.split(";"))) if others else [], *rest)
        for name, others, *rest in fields["name", "coauthors", "title", "venue", "year"].rows()
    ]


@pytest.mark.parametrize("export", EXPORTS)
def test_every_export_gives_the_same_records(tmp_path, export):
    rows, fields = read(tmp_path, EXPORTS[export])
    assert plain(fields) == EXPECTED
    assert rows.cast(pl.String).equals(fields)
    assert rows["position"].min() == 1


def test_flags_name_the_columns_of_any_other_table(tmp_path):
    text = table("Writers|Work|Where|When", "{0} {1}", " and ")
    with pytest.raises(InputError, match="--column authors=HEADING"):
        read(tmp_path, text)
    columns = {"authors": "Writers", "title": "work", "venue": "Where", "year": "When"}
    assert plain(read(tmp_path, text, columns=columns).fields) == EXPECTED
    with pytest.raises(InputError, match="Did you mean 'Writers'"):
        read(tmp_path, text, columns=columns | {"authors": "Writer"})
    with pytest.raises(InputError, match="unknown field 'writers'"):
        read(tmp_path, text, columns={"writers": "Writers"})


def test_a_name_beside_the_authors_makes_a_row_an_authors_unless_it_is_empty(tmp_path):
    row = ["Ada Quill, Bo Li", "Tides"]
    own = read(tmp_path, sheet(["name", "authors", "title"], ["Cy Do", *row])).fields
    assert own["name", "coauthors"].rows() == [("Cy Do", "Ada Quill;Bo Li")]
    embase = read(tmp_path, sheet(["Name", "Author Names", "Title"], ["", *row])).fields
    assert embase["name"].to_list() == ["Ada Quill", "Bo Li"]


@pytest.mark.parametrize("heading", ["coauthors", "authors", "Co-Authors"])
@pytest.mark.parametrize("join", ["; ".join, ", ".join, " and ".join, "\n".join, str])
def test_coauthors_are_the_same_however_they_are_joined(tmp_path, heading, join):
    lists = [["Ada Quill", "B Li"], ["Cy van der Do"], ["E F Gray", "Hal I. Jay", "Kit O'Lee"]]
    text = sheet(["name", heading], *(["J. Smith", join(names)] for names in lists))
    assert read(tmp_path, text).fields["coauthors"].to_list() == list(map(";".join, lists))


def test_several_files_are_one_collection(tmp_path):
    parts = [read(tmp_path, EXPORTS[name], name) for name in ("Scopus", "RIS")]
    rows, fields = join_records(["a", "b"], parts)
    assert plain(fields) == EXPECTED * 2
    assert rows["file"].to_list() == ["a"] * 6 + ["b"] * 6


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("Ada Quill, Bo Li", ["Ada Quill", "Bo Li"]),
        ("Ada Quill, Bo Li, and Cy Do", ["Ada Quill", "Bo Li", "Cy Do"]),
        ("Quill, Ada and Li, Bo", ["Quill, Ada", "Li, Bo"]),
        ("Quill, A., Li, B. C., Jr., & Do, C.", ["Quill, A.", "Li, B. C., Jr.", "Do, C."]),
        ("Quill, Ada, Li, Bo C.", ["Quill, Ada", "Li, Bo C."]),
        ("Quill, Ada, Bo Li, Cy Do", ["Quill, Ada", "Bo Li", "Cy Do"]),
        ("Quill A., Li B., III, Sukarno et al.", ["Quill A.", "Li B., III", "Sukarno"]),
        ("van der Berg, Jan Willem", ["van der Berg, Jan Willem"]),
        ("Quill, Ada", ["Quill, Ada"]),
        ("Quill A, de Li BC Jr; Dune Group.", ["Quill A", "de Li BC Jr", "Dune Group."]),
        ("Ruiz Soto, Ana B; Li, B", ["Ruiz Soto, Ana B", "Li, B"]),
        ("Bo Li and Sukarno and Sea and Salt Agency", ["Bo Li", "Sukarno", "Sea and Salt Agency"]),
        ("A Quill, B Li (Hull, UK), ...", ["A Quill", "B Li (Hull, UK)"]),
        ("Ada Quill / Bo Li", ["Ada Quill", "Bo Li"]),
        ("Food and Drug Administration", ["Food and Drug Administration"]),
        ("""['Ada Quill', "Bo O'Li", 'Do, Cy']""", ["Ada Quill", "Bo O'Li", "Do, Cy"]),
        ("['Ada Quill' 'Bo Li']", ["Ada Quill", "Bo Li"]),
        ('["Jos\\u00e9 Li"]', ["José Li"]),
        ('c("Ada Quill", "Bo Li")', ["Ada Quill", "Bo Li"]),
        ("[{'id': '1', 'name': 'Ada Quill'}]", ["Ada Quill"]),
        ("林青禾，王小河、李白云", ["林青禾", "王小河", "李白云"]),
        ("[No author name available]", []),
        ("[]", []),
    ],
)
def test_bylines(text, names):
    assert split_byline(text) == names


def test_a_column_with_semicolons_has_no_lists_by_commas(tmp_path):
    text = sheet(["Author", "Title"], ["Li, Bo; Do, Cy", "x"], ["Garcia Lopez, Maria Jose", "y"])
    assert read(tmp_path, text).fields["name"][2:].to_list() == ["Garcia Lopez, Maria Jose"]


@given(
    st.lists(
        st.sampled_from(
            [
                "Ada Quill",
                "Yann LeBrun",
                "Anh Le",
                "XiaoMing Li",
                "S. Ravi",
                "Ian M. McKay",
                "Éa Ó Sé",
            ]
        ),
        min_size=1,
        max_size=5,
    ).filter(lambda names: "XiaoMing Li" not in names[1:] or "Anh Le" not in names)
)
def test_names_run_together_come_apart(names):
    assert split_run_together("".join(names)) == names


NAMES = ["Quill, Ada", "Li, Bo", "Li, Cy"]


@pytest.mark.parametrize(
    "text",
    [
        "Quill A., Sea Inst, Hull; Li B., Sea Inst, Hull; Li, Cy, Dune Lab (DL)",
        "[Quill, Ada; Li, B.] Sea Inst, Hull.; [Li, Cy] Dune Lab (DL).",
        "(Quill A., aq@sea.example; Li B.) Sea Inst, Hull. (Li C.) Dune Lab (DL).",
        "Quill, Ada (Sea Inst, Hull); Li, Bo (Sea Inst, Hull); Li, Cy (Dune Lab (DL))",
        "Sea Inst, Hull|Sea Inst, Hull|Dune Lab (DL)",
    ],
)
def test_each_author_gets_their_own_address(text):
    assert Byline(NAMES).affiliations(text) == ["Sea Inst, Hull"] * 2 + ["Dune Lab (DL)"]


@pytest.mark.parametrize(
    ("text", "orcids"),
    [
        (f"None|https://orcid.org/{ORCID}|", [None, ORCID, None]),
        (f"Li, Cy/{OTHER_ORCID}; Quill, A/{ORCID}", [ORCID, None, OTHER_ORCID]),
        (f"Li, Cy/{OTHER_ORCID}; Do, Al/{ORCID}; Li/{ORCID}", [None, None, OTHER_ORCID]),
        (f"{ORCID}|{OTHER_ORCID}", [None] * 3),
    ],
)
def test_an_orcid_goes_only_to_an_author_who_is_surely_its_owner(text, orcids):
    assert Byline(NAMES).orcids(text) == orcids


def test_an_email_goes_to_whom_it_spells_or_follows():
    assert Byline(NAMES).emails("x@a.example; a.quill@b.example")[0] == "a.quill@b.example"
    assert Byline(NAMES).emails("C. Li; Dune Lab; email: x@a.example") == [
        None,
        None,
        "x@a.example",
    ]


def test_medline_keeps_what_follows_each_author(tmp_path):
    text = (
        "PMID- 7\nTI  - [Tides].\nFAU - Quill, Ada\nAU  - Quill A\nFAU - Li, Bo\nAU  - Li B\n"
        f"AUID- ORCID: {ORCID.replace('-', '')}\nAD  - Sea Inst, \n      Hull. Electronic address: "
        "bo@sea.example.\nAD  - Dune Lab.\nCN  - Tide Watchers\nFIR - Do, Cy\nIR  - Do C\n"
        f"AUID- ORCID: {OTHER_ORCID}\nOT  - moon\nAB  - They turn.\n"
    )
    rows, fields = read(tmp_path, text)
    assert rows["name", "affiliation", "email", "orcid"].rows() == [
        ("Quill, Ada", None, None, None),
        ("Li, Bo", "Sea Inst, Hull; Dune Lab", "bo@sea.example", ORCID),
        ("Tide Watchers", None, None, None),
    ]
    assert fields["title", "keywords", "abstract"].row(0) == ("Tides", "moon", "They turn.")
    assert parse_name(fields["name"][2]).is_organisation


def test_author_ids_stay_in_step_with_the_names(tmp_path):
    header = ["Authors", "Author(s) ID", "Title"]
    text = sheet(header, ["Li B., Do C.", "11;12;", "x"], ["Li B., Do C.", "11;", "y"])
    assert read(tmp_path, text).fields["author_id"].to_list() == ["11", "12", None, None]


@pytest.mark.parametrize(
    ("text", "line"), [(RIS[:-20], 18), (RIS.replace("ER  - \n", "", 1), 1), (WOS[:-20], 21)]
)
def test_an_entry_without_its_end_is_refused(tmp_path, text, line):
    with pytest.raises(InputError, match=f"line {line}: this entry is cut off"):
        read(tmp_path, text)


def test_bibtex_names_the_entries_whose_commas_it_cannot_settle(tmp_path):
    text = "@book{a, author={Garcia Lopez, Maria Jose}}\n@book{b, author={{Sea, Salt}, Cy}}"
    with pytest.warns(HublessWarning, match=r"in 1 entries \(a\) a comma"):
        names = read(tmp_path, text).fields["name"].to_list()
    assert names == ["Maria Jose Garcia Lopez", "Cy Sea, Salt"]


def test_a_long_list_of_authors_gives_each_the_nearest_as_coauthors(tmp_path):
    names = [f"A. N{'abcdefghij'[k // 10]}{'abcdefghij'[k % 10]}" for k in range(100)]
    with pytest.warns(HublessWarning, match="1 of 1 entries have over 51 authors"):
        fields = read(tmp_path, sheet(["Authors", "Title"], [";".join(names), "x"])).fields
    assert fields["name"].to_list() == names
    lists = fields["coauthors"].str.split(";").to_list()
    assert (lists[0], lists[60], lists[99]) == (
        names[1:51],
        names[35:60] + names[61:86],
        names[49:99],
    )
