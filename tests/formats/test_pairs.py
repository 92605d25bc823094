import io
import json
import unicodedata

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from hubless import HublessWarning, InputError
from hubless.formats.keys import SCANS, KeyIndex
from hubless.formats.pairs import pair_rows, read_names
from hubless.formats.spreadsheets import answers_table, write_rows

pytestmark = pytest.mark.filterwarnings("error::hubless.HublessWarning")

SOURCE = ["hund", "bär", "niño", "haus", '"', "null", "deutsch"]
TARGET = ["house", "home", "dog", "bear", "child", '"', "german", "007"]
CLEAN = "hund\tdog\nbär\tbear\nniño\tchild\nhaus\thouse\nhaus\thome\nnull\t007\n"
EXPECTED = [(0, 2), (1, 3), (2, 4), (3, 0), (3, 1), (5, 7)]
COMMAS = CLEAN.replace("\t", ",")
NUMBERED = "".join(f"{row},{line}\n" for row, line in enumerate(COMMAS.split()))
QUOTED = "".join('"' + line.replace(",", '","') + '"\n' for line in NUMBERED.split())
JUDGED = pl.read_csv(
    ("query-id,corpus-id,score\nhund,bear,0\n" + COMMAS.replace("\n", ",1\n")).encode(),
    infer_schema=False,
).cast({"score": pl.Int64})


def as_bytes(write):
    write(buffer := io.BytesIO())
    return buffer.getvalue()


FORMS = {
    "tabs": CLEAN,
    "spaces": CLEAN.replace("\t", " "),
    "tabs and spaces": CLEAN.replace("\t", " ", 2),
    "commas": COMMAS,
    "typed": CLEAN.replace("\t", ", "),
    "semicolons": CLEAN.replace("\t", ";").replace("\n", "\r\n"),
    "quoted": '"' + CLEAN.strip().replace("\t", '","').replace("\n", '"\n"') + '"',
    "header": "German word\tEnglish word\n" + CLEAN,
    "header of codes": "de en\n" + CLEAN.replace("\t", " "),
    "header that reorders": "target,source\n"
    + "".join(",".join(line.split()[::-1]) + "\n" for line in CLEAN.splitlines()),
    "pandas": ",word_1,word_2\n" + "".join(f"0,{line}\n" for line in COMMAS.split()),
    "numbered": "ID,German,English\n" + "".join(f"1,{line}\n" for line in COMMAS.split()),
    "pandas, other headings": ",bild,satz\n" + NUMBERED,
    "pandas, saved twice": "Unnamed: 0,bild,satz\n" + NUMBERED,
    "ids of text": "id,German,English\n" + "".join(f"p{line}\n" for line in NUMBERED.split()),
    "pandas, no header": NUMBERED,
    "pandas, keys as index": ",gloss,weight\n" + COMMAS.replace("\n", ",1\n"),
    "write.csv": '"","bild","satz"\n' + QUOTED,
    "write.table": '"bild" "satz"\n' + QUOTED.replace(",", " "),
    "write.table, named sides": "source\ttarget\n" + NUMBERED.replace(",", "\t"),
    "beir": "query-id\tcorpus-id\tscore\nhund\tbear\t0\n" + CLEAN.replace("\n", "\t2\n"),
    "trec": "hund 0 bear -1\n" + CLEAN.replace("\t", " 0 ").replace("\n", " 1\n"),
    "a third column of zeros": CLEAN.replace("\n", "\t0\n"),
    "beir, a trailing tab": "query-id\tcorpus-id\tscore\t\nhund\tbear\t0\t\n"
    + CLEAN.replace("\n", "\t2\t\n"),
    "trec, rounds": "hund 0.5  bear 0\n" + CLEAN.replace("\t", " 1 ").replace("\n", " 2\t\n"),
    "grades, no header": "hund\tbear\t0\n" + CLEAN.replace("\n", "\t1\n"),
    "ir_datasets": "query_id\tdoc_id\trelevance\titeration\nhund\tbear\t0\t0\n"
    + CLEAN.replace("\n", "\t1\t0\n"),
    "pyterrier": "qid,docno,label\nhund,bear,0\n" + COMMAS.replace("\n", ",1.0\n"),
    "grades first": "relevant,qid,pid\nFalse,hund,bear\n"
    + "".join(f"True,{p}\n" for p in COMMAS.split()),
    "grades as R writes them": "from,to,relevance\nhund,bear,0e+00\n"
    + COMMAS.replace("\n", ",1e+00\n"),
    "json lines": JUDGED.write_ndjson(),
    "json pairs": json.dumps([pair.split(",") for pair in COMMAS.split()]),
    "parquet": as_bytes(JUDGED.write_parquet),
    "arrow": as_bytes(JUDGED.write_ipc),
    "own output": "query\trank\tlabel\tscore\n"
    + CLEAN.replace("\t", "\t1\t").replace("\n", "\t0.0\n"),
    "title": "My dictionary\n\n" + CLEAN,
    "title and header": "sep=,\nWords,\nExported on 1 May, by me\n,\nsource,target\n" + COMMAS,
    "title above spaces": "A list of words\n\n" + CLEAN.replace("\t", " "),
    "blank lines and repeats": "\n" + CLEAN.replace("\n", "\n\n") + CLEAN.upper(),
    "third column": CLEAN.replace("\n", "\t0.5\n"),
    "one note": CLEAN.replace("\n", "\ta, b; c\n", 1),
    "note of two lines": COMMAS.replace("bear", 'bear,"big,\nand ""brown"""'),
    "bom": "\ufeff" + CLEAN,
    "utf-16": CLEAN.encode("utf-16"),
    "nfd": unicodedata.normalize("NFD", CLEAN),
    "capitals": CLEAN.title(),
    "wikt2dict": "".join("de\t{}\ten\t{}\tx\n".format(*p.split()) for p in CLEAN.splitlines()),
}


def read(folder, data, source=SOURCE, target=TARGET, **options):
    (folder / "pairs").write_bytes(data.encode() if isinstance(data, str) else data)
    pairs = pair_rows(folder / "pairs", source, target, **options)
    return list(zip(pairs.source.tolist(), pairs.target.tolist(), strict=True)), *pairs[2:4]


@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_same_pairs(tmp_path, form):
    assert read(tmp_path, FORMS[form]) == (EXPECTED, 6, 5)


@pytest.mark.parametrize(
    ("word", "encoding"),
    [("řeč", "cp1250"), ("да", "cp1251"), ("犬", "cp932"), ("søn", "cp1252"), ("kız", "cp1254")],
)
def test_a_code_page_must_be_named(tmp_path, word, encoding):
    data = f"{word};dog\r\n".encode(encoding)
    with pytest.raises(InputError, match=r"line 1.*--encoding"):
        read(tmp_path, data, [word])
    assert read(tmp_path, data, [word], encoding=encoding) == ([(0, 2)], 1, 1)


def test_first_pairs_that_look_like_something_else(tmp_path):
    assert read(tmp_path, "deutsch\tgerman\n" + CLEAN)[0][0] == (6, 6)
    assert read(tmp_path, '"\t"\n' + CLEAN)[0][0] == (4, 5)


@pytest.mark.parametrize("first", ["es\tit", "de\ten", "word\tlabel"])
def test_a_first_row_of_two_known_words_is_a_pair(tmp_path, first):
    left, right = first.split()
    text = f"{first}\n{CLEAN}"
    assert read(tmp_path, text, [*SOURCE, left], [*TARGET, right])[0] == [(7, 8), *EXPECTED]
    assert read(tmp_path, text, [*SOURCE, left]) == (EXPECTED, 6, 5)


def test_row_numbers_as_keys(tmp_path):
    keys = list("0123")
    assert read(tmp_path, ",left,right\n0,2,3\n1,3,1\n", keys, keys)[0] == [(2, 3), (3, 1)]
    assert read(tmp_path, "0,2,3\n1,3,1\n", keys, keys)[0] == [(0, 2), (1, 3)]
    assert read(tmp_path, "query-id\tcorpus-id\tscore\n2\t3\t1\n", keys, keys)[0] == [(2, 3)]


def test_the_headings_of_the_keys_name_the_columns(tmp_path):
    keys, headings = list(map(str, range(99))), ("user_id", "item_id")
    for text in ("Item ID,User ID\n31,20\n45,27\n", "pair_id,user_id,item_id\n7,20,31\n3,27,45\n"):
        assert read(tmp_path, text, keys, keys, headings=headings) == ([(20, 31), (27, 45)], 2, 2)
    with pytest.raises(InputError, match="several of its columns may hold keys"):
        read(tmp_path, text, keys, keys)
    with pytest.raises(InputError, match="several of its columns may hold keys"):
        read(tmp_path, "0,20,31\n1,27,45\n", keys, keys)


def test_zeros_under_an_unknown_heading_are_refused(tmp_path):
    with pytest.raises(InputError, match=r"zeros in column 3.*`relevance`"):
        read(tmp_path, "source,target,fold\nhund,dog,0\nhaus,home,1\n")


@given(
    st.lists(
        st.text("a'@-=1 ,\t\"\n", min_size=1, max_size=4).filter(str.strip),
        min_size=1,
        max_size=4,
        unique=True,
    ),
    st.sampled_from(["csv", "tsv", "parquet"]),
)
def test_answers_read_back_as_they_were_written(tmp_path_factory, keys, ending):
    path = tmp_path_factory.getbasetemp() / f"answers.{ending}"
    write_rows(
        path, answers_table(keys, np.array(keys[::-1], object)[:, None], -np.ones((len(keys), 1)))
    )
    found = pair_rows(path, keys, keys)
    assert found.source.tolist() == found.target.tolist()[::-1] == list(range(len(keys)))


def test_stray_quotation_marks_join_no_rows(tmp_path):
    assert read(tmp_path, '",dog\nhaus,home\n",bear\n')[0] == [(4, 2), (3, 1), (4, 3)]


def test_counts_what_is_out_of_vocabulary(tmp_path):
    with pytest.warns(HublessWarning, match=r"2 of 8 pairs .*'maus' \(1 in the source, 2 in the"):
        assert read(tmp_path, "maus\tmouse\n" + CLEAN + "hund\thound\n") == (EXPECTED, 8, 6)


def test_counts_rows_with_an_empty_cell(tmp_path):
    with pytest.warns(HublessWarning, match="1 rows have an empty cell"):
        assert read(tmp_path, COMMAS + "maus,\n") == (EXPECTED, 6, 5)


@pytest.mark.parametrize("shared", [2, 60])
def test_swapped_columns_are_refused_though_some_pairs_fit(tmp_path, shared):
    """Large vocabularies hold many words of each other's language."""
    french, english = ([f"{side}{number}" for number in range(100)] for side in ("mot", "word"))
    text = "".join(f"{left}\t{right}\n" for left, right in zip(french, english, strict=True))
    with pytest.raises(InputError, match=f"{shared} of its 100 pairs.*swapped, 100 would fit"):
        read(tmp_path, text, english + french[:shared], french + english[:shared])


def test_swapped_columns(tmp_path):
    with pytest.raises(InputError, match="columns swapped, 6 would fit"):
        read(tmp_path, CLEAN, TARGET, SOURCE)
    assert read(tmp_path, CLEAN, TARGET, SOURCE, swap=True)[0] == [p[::-1] for p in EXPECTED]


def test_languages_pick_and_orient_rows(tmp_path):
    text = "en\tdog\tde\thund\nen\tdog\tfr\tchien\nde\tbär\ten\tbear\n"
    assert read(tmp_path, text, languages=("de", "en")) == (EXPECTED[:2], 2, 2)
    with pytest.raises(InputError, match="has pairs of en-fr"):
        read(tmp_path, text)


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (CLEAN + "maus\n", "line 7: 'maus' is not a pair"),
        ("source,target\n", "holds no pairs"),
        ("qid,docno,relevance\nhund,dog,1\nhaus,dog,n/a\n", "line 3: has no number for a grade"),
        ("maus\tmouse\n", "none of its 1 pairs.*belong together"),
        (b"PK\x03\x04\x00\x00", "from a spreadsheet, as 'CSV UTF-8'"),
    ],
)
def test_refuses(tmp_path, data, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path, data)


def test_key_index_before_and_after_it_builds_its_table():
    index = KeyIndex(["Essen", "essen", "Hund", "ba\u0308r", "Bär", "masse", "essen"])
    expected = {"essen": 1, "Essen": 0, "ESSEN": None, "hund": 2, "bär": 3, "maße": None}
    for _ in range(SCANS):
        assert {word: index.find(word) for word in expected} == expected


@pytest.mark.parametrize("text", ["\ufeffox\r\n\r\nblue whale \r\n", "  1\tox\n  2\tblue whale"])
def test_names(tmp_path, text):
    (tmp_path / "names").write_bytes(text.encode())
    assert read_names(tmp_path / "names") == ["ox", "blue whale"]


@pytest.mark.parametrize(("language", "encoding"), [("cs", "cp1250"), ("ru", "cp1251")])
def test_real_dictionaries_from_windows(tmp_path, shared_data, language, encoding):
    text = (shared_data / "bilingual" / "dictionaries" / f"{language}-en.tsv").read_text("utf-8")
    data = "\n".join(text.split("\n")[::10]).encode(encoding, "ignore")
    words = [line.split("\t") for line in data.decode(encoding).strip().split("\n")]
    source, target = ([*dict.fromkeys(side)] for side in zip(*words, strict=True))
    found, *_ = read(tmp_path, data, source, target, encoding=encoding)
    assert [[source[left], target[right]] for left, right in found] == words
