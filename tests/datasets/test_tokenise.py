import bz2
import gzip
import json
import lzma
import re
import sys
import tracemalloc
import unicodedata
from itertools import groupby

import polars as pl
import pytest
from corpora import as_tokens, tokens_of
from hypothesis import given
from hypothesis import strategies as st
from public_layouts import wikipedia_dump, wikipedia_page, write_tar, write_zip

from hubless.datasets import tokenise
from hubless.datasets.corpus import Corpus, wikipedia_sample
from hubless.datasets.training_text import LINE_WORDS, write_training_text
from hubless.datasets.words import split_words
from hubless.errors import InputError
from hubless.formats.sources import corpora

PROSE = 'The dog is an animal. Dogs bark, and a dog wags.\n"Where is the Dog?" she asked (2x).\n'
WORDS = "the dog is an animal dogs bark and a dog wags\nwhere is the dog she asked x\n"
TEXT = "Ein Hund , 007\nno\u00a0break next\u0085line\nकिताब\n"


@pytest.fixture
def tokens(tmp_path):
    def of(content, name="corpus.txt", **reading):
        if content is not None:
            (tmp_path / name).write_bytes(content)
        return tokens_of(tmp_path / name, **reading)

    return of


def training_text(folder, text, passages="all"):
    write_training_text(as_tokens(folder, text), [folder / "text"], passages)
    return (folder / "text").read_text("utf-8")


def test_tokenised_text_passes_unchanged_however_it_was_saved(tokens, tmp_path):
    for ending, module in {"gz": gzip, "bz2": bz2, "xz": lzma}.items():
        assert tokens(module.compress(TEXT.encode()), f"corpus.txt.{ending}") == TEXT
    assert tokens(None, write_zip(tmp_path / "corpus.zip", {"text": TEXT}).name) == TEXT
    assert tokens(TEXT.replace("\n", "\r\n\r\n").encode("utf-8-sig")) == TEXT
    assert tokens(TEXT.replace("\n", "\r").encode()) == TEXT
    assert tokens(TEXT.rstrip().encode(), language="ja") == TEXT


@given(st.lists(st.lists(st.text("aé語", min_size=1, max_size=3), max_size=4), min_size=2))
def test_the_halves_are_alternate_passages_wherever_blocks_end(tmp_path_factory, lines):
    lines = [["first"], *lines, ["last"]]
    folder = tmp_path_factory.mktemp("halves")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(corpora, "BLOCK_BYTES", 41)
        patch.setattr(tokenise, "BATCH_CHARACTERS", 300)
        for first, half in enumerate(["even", "odd"]):
            text = training_text(folder, "\n".join(map(" ".join, lines)), half)
            found = [line.split() for line in text.splitlines()]
            assert found == [line for line in lines if line][first::2]


def test_a_corpus_on_one_line_is_wrapped_and_loses_no_word(tmp_path):
    words = [f"wörd{number}" for number in range(100_000)]
    text = training_text(tmp_path, " ".join(words))
    assert text.split() == words
    assert max(len(line.split()) for line in text.splitlines()) == LINE_WORDS


def test_polyglot_packed_either_way_or_unpacked(tokens, tmp_path):
    text = "[[12]]\nÄrger ist [[1]] da .\n\n[[13]]\nДом\n"
    tar = write_tar(tmp_path / "de.tar", {"de/full.txt": text}).read_bytes()
    expected = "ärger ist [[1]] da .\nдом\n"
    for container in (lzma.FORMAT_XZ, lzma.FORMAT_ALONE):
        assert tokens(lzma.compress(tar, container), "de_wiki_text.tar.lzma") == expected
    assert tokens(text.encode(), "full.txt") == expected


def test_a_dump_gives_the_prose_of_its_articles(tokens):
    pages = [
        wikipedia_page(
            "{{Infobox|a={{b}}}}'''Hunde''' sind [[Tier|Tiere]]<ref>Quelle</ref>, seit 1758.\n\n"
            "Sie&nbsp;bellen.\n[[Kategorie:Raubtier]]"
        ),
        wikipedia_page("#WEITERLEITUNG [[Hund]]", redirect=True),
        wikipedia_page("Gerede", namespace=1),
        wikipedia_page(""),
    ]
    dump = wikipedia_dump(pages, "de", "Kategorie")
    assert tokens(dump) == "hunde sind tiere seit\nsie bellen\n"


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("हिन्दी किताबें पढ़ो।", ["हिन्दी", "किताबें", "पढ़ो"]),
        ("क्\u200dष", ["क्ष"]),
        ("Москва\u0301 — мой го\u0301род", ["москва", "мой", "город"]),
        ("L'E\u0301te\u0301 2_x Wasser\u00adfall", ["l", "été", "x", "wasserfall"]),
    ],
)
def test_words_keep_their_marks(text, words):
    assert split_words(pl.Series([text])).item().split() == words


@given(st.text("aZÉİΣß語ก́ािд\u00ad\u200d 1²_-.,\t", max_size=12))
def test_words_are_those_of_a_plain_loop(text):
    spelt = unicodedata.normalize("NFC", text.lower())
    spelt = re.sub("(?<=д)\u0301", "", re.sub("[\u00ad\u200d]", "", spelt))
    runs = groupby(spelt, lambda one: unicodedata.category(one)[0] in "LM")
    words = ["".join(run).lstrip("\u0301\u0307ाि") for is_word, run in runs if is_word]
    assert split_words(pl.Series([text])).item() == " ".join(filter(None, words))


def test_prose_gives_the_same_words_in_every_layout(tokens, tmp_path):
    for encoding in ("utf-8", "utf-8-sig", "utf-16"):
        assert tokens(PROSE.replace("\n", "\r\n").encode(encoding)) == WORDS
    assert tokens("Café, bitte.".encode("cp1252"), encoding="cp1252") == "café bitte\n"
    rows = [{"id": "12", "text": PROSE}, {"id": "13", "text": None}]
    assert tokens("\n".join(map(json.dumps, rows)).encode(), "wiki_00") == WORDS
    assert tokens(json.dumps({"body": PROSE}).encode(), "a.jsonl", column="body") == WORDS
    pl.DataFrame(rows).write_parquet(tmp_path / "a.parquet")
    assert tokens(None, "a.parquet") == WORDS
    (tmp_path / "extracted" / "AA").mkdir(parents=True)
    marked = f'<doc id="1" title="Cat">\n{PROSE}&amp;</doc>\n'.replace("</doc>", "\n</doc>")
    (tmp_path / "extracted" / "AA" / "wiki_00").write_text(marked)
    assert tokens(None, "extracted") == WORDS


def test_tokenised_settles_a_doubt(tokens):
    abbreviated = "Mr. Smith came , saw and left .\n"
    assert tokens(abbreviated.encode()) == abbreviated
    doubtful = "the Dog, he said " + "and so on " * 40
    with pytest.raises(InputError, match="Set `tokenised`"):
        tokens(doubtful.encode())
    assert tokens(None, tokenised=True).startswith("the Dog, he")
    assert tokens(None, tokenised=False).startswith("the dog he")


def test_one_file_of_prose_among_tokenised_ones_is_refused(tmp_path):
    for number in range(20):
        (tmp_path / f"{number}.txt").write_text(PROSE if number == 1 else WORDS)
    with pytest.raises(InputError, match=r"/1\.txt: is prose"):
        tokens_of(tmp_path)


@pytest.mark.parametrize(
    "text",
    [
        "狗是一种常见的家养动物，和人类一起生活。",
        "สุนัขเป็นสัตว์เลี้ยงลูกด้วยนม อาศัยอยู่กับมนุษย์",
        "犬は人と暮らす動物である。",
    ],
)
def test_a_language_without_spaces_is_refused(tokens, text):
    for content, reading in [
        (text.encode(), {}),
        (text.encode(), {"tokenised": False}),
        (wikipedia_dump([wikipedia_page(text)], "zh"), {}),
        (wikipedia_dump([wikipedia_page(text)], "en"), {}),
    ]:
        with pytest.raises(InputError, match="needs a segmenter"):
            tokens(content, **reading)


def test_segmented_chinese_is_tokenised_text(tokens):
    assert tokens("狗 是 一种 动物 。".encode(), language="zh") == "狗 是 一种 动物 。\n"


@given(st.lists(st.integers(1, 50), min_size=1, max_size=6), st.integers(1, 8))
def test_the_parts_are_the_whole_in_order(tmp_path_factory, lengths, count):
    folder = tmp_path_factory.mktemp("parts")
    for number, length in enumerate(lengths):
        (folder / f"{number}.txt").write_text(f"w{number} " * length)
    assert "".join(tokens_of(folder, (part, count)) for part in range(count)) == tokens_of(folder)


def test_the_stand_in_corpora_are_known_to_be_tokenised(shared_data):
    paths = list((shared_data / "bilingual" / "corpora").iterdir())
    assert [Corpus(path).settled().tokenised for path in paths] == [True] * 7


def test_japanese_is_segmented(tokens):
    pytest.importorskip("fugashi", reason="needs the extra hubless[japanese]")
    pages = [wikipedia_page("犬が[[公園]]を走る。")]
    assert tokens(wikipedia_dump(pages, "ja")) == "犬 が 公園 を 走る\n"
    assert tokens(wikipedia_dump(pages, "en"), language="ja") == "犬 が 公園 を 走る\n"
    assert (
        tokens("小学校の前を自動車が走る。".encode(), language="ja")
        == "小学校 の 前 を 自動車 が 走る\n"
    )
    assert tokens(("図書館。" * 5000).encode(), language="ja").split() == ["図書館"] * 5000


def test_japanese_without_the_extra(tokens, monkeypatch):
    monkeypatch.setitem(sys.modules, "fugashi", None)
    with pytest.raises(InputError, match=r"\.\[japanese\]"):
        tokens(wikipedia_dump([wikipedia_page("犬")], "ja"))


def test_the_real_dump(tokens):
    words = tokens(None, wikipedia_sample()).split()
    assert " ".join(words[:5]) == "anarchism is a political philosophy"
    assert 400_000 < len(words) < 500_000
    assert words.count("the") > 100 * sum(map(words.count, ["ref", "nbsp", "http", "infobox"]))


def test_a_real_dump_in_bulgarian_and_utf16(tokens):
    dump = wikipedia_sample().with_name("bgwiki-latest-pages-articles-shortened.xml.bz2")
    words = tokens(None, dump).split()
    assert "календар" in words
    assert "категория" not in words


@pytest.mark.parametrize("layout", ["text", "dump"])
def test_memory_does_not_grow_with_the_corpus(tmp_path, monkeypatch, layout):
    monkeypatch.setattr(corpora, "BLOCK_BYTES", 4096)
    monkeypatch.setattr(tokenise, "BATCH_CHARACTERS", 20_000)

    def peak(passages):
        dump = wikipedia_dump([wikipedia_page("some words")] * passages)
        text = b"some more words " * 20 * passages
        (tmp_path / "corpus").write_bytes(dump if layout == "dump" else text)
        tracemalloc.start()
        tokenise.write_tokens(Corpus(tmp_path / "corpus"), tmp_path / "tokens")
        most = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return most

    tokens_of(write_zip(tmp_path / "w.zip", {"w": wikipedia_dump([wikipedia_page("imports")])}))
    assert peak(5000) < 1.3 * peak(500)


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("corpus.txt", b"", "is empty"),
        ("corpus.txt", b"<!DOCTYPE html><html>", "HTML"),
        (
            "corpus.txt",
            b"one\n" * 100_000 + "café".encode("cp1252"),
            "line 100,001: is not text in UTF-8",
        ),
        ("corpus.txt", b"x" * 600_000, "not tokenised"),
        ("corpus.txt.xz", lzma.compress(TEXT.encode())[:-9], "cut off"),
        ("dump.xml", wikipedia_dump([wikipedia_page("words")])[:-9], "cut off"),
        (
            "a.jsonl",
            b'{"text": "a"}\n{"body": "b"}',
            "row 2: has no text under 'text', but has 'body'",
        ),
        ("a.jsonl", b'{"text": "a"}\n{"text": "b', "line 2: is cut off"),
        ("absent.txt", None, "cannot be read"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_corpus_leaves_the_old_output(tmp_path, name, content, cause):
    if content is not None:
        (tmp_path / name).write_bytes(content)
    (tmp_path / "tokens").write_text("old")
    with pytest.raises(InputError, match=f"{name}.*{cause}"):
        tokenise.write_tokens(Corpus(tmp_path / name), tmp_path / "tokens")
    assert (tmp_path / "tokens").read_text() == "old"
    assert {path.name for path in tmp_path.iterdir()} <= {"tokens", name}


def test_a_tar_of_something_else(tokens, tmp_path):
    with pytest.raises(InputError, match=r"holds no full\.txt"):
        tokens(None, write_tar(tmp_path / "notes.tar", {"notes.txt": TEXT}).name)


def test_an_unknown_choice_of_passages(tmp_path):
    with pytest.raises(InputError, match="Did you mean 'odd'"):
        training_text(tmp_path, "words", "od")
