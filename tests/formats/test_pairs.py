import unicodedata

import pytest

from hubless import HublessWarning, InputError
from hubless.formats.keys import SCANS, KeyIndex
from hubless.formats.pairs import pair_rows, read_names

pytestmark = pytest.mark.filterwarnings("error::hubless.HublessWarning")

SOURCE = ["hund", "bär", "niño", "haus", '"', "null", "deutsch"]
TARGET = ["house", "home", "dog", "bear", "child", '"', "german", "007"]
CLEAN = "hund\tdog\nbär\tbear\nniño\tchild\nhaus\thouse\nhaus\thome\nnull\t007\n"
EXPECTED = [(0, 2), (1, 3), (2, 4), (3, 0), (3, 1), (5, 7)]
COMMAS = CLEAN.replace("\t", ",")
NUMBERED = "".join(f"{row},{line}\n" for row, line in enumerate(COMMAS.split()))
QUOTED = "".join('"' + line.replace(",", '","') + '"\n' for line in NUMBERED.split())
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
    return list(zip(pairs.source.tolist(), pairs.target.tolist(), strict=True)), *pairs[2:]


@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_same_pairs(tmp_path, form):
    assert read(tmp_path, FORMS[form]) == (EXPECTED, 6, 5)


@pytest.mark.parametrize(
    ("word", "encoding"),
    [("řeč", "cp1250"), ("да", "cp1251"), ("犬", "cp932"), ("søn", "cp1252"), ("kız", "cp1254")],
)
def test_the_vocabulary_settles_the_code_page(tmp_path, word, encoding):
    data = f"{word};dog\r\n".encode(encoding)
    with pytest.warns(HublessWarning, match=f"code page .*{word}"):
        assert read(tmp_path, data, [word]) == ([(0, 2)], 1, 1)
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
    with pytest.warns(HublessWarning, match=encoding):
        found, *_ = read(tmp_path, data, source, target)
    assert [[source[left], target[right]] for left, right in found] == words
