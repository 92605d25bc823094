import sys

import pytest
from corpora import tokens_of
from public_layouts import wikipedia_dump, wikipedia_page

from hubless import InputError
from hubless.formats.sources import corpora
from hubless.formats.sources.corpora import read_shard


def words(folder, markup, language="de"):
    (folder / "dump.xml").write_bytes(
        wikipedia_dump([wikipedia_page(markup)], language, "Kategorie")
    )
    return " ".join(tokens_of(folder / "dump.xml").split())


@pytest.mark.parametrize(
    "markup",
    [
        "[[Bild:Hund.JPG|mini|200px|links|Ein [[Hund]]]]",
        "[[File:Hund.djvu|thumb]][[kategorie:Tier|H]][[fr:Chien]]",
        "<gallery>\nHund.jpg|Hund\n</gallery>",
        '\n{| class="wikitable"\n|-\n| style="x" | Zelle\n|}\n',
        '\n:{| class="wikitable"\n|-\n| align="left" | Zelle\n|}\n',
        "\n{| class=x\n|- bgcolor=silver\n| Zelle\n{{end}}\n",
        "\n{|\n|\n {|\n| innen\n|}\n| {{Vorlage\n|}} Zelle\n{{s-end}}\n",
        '<ref name="a" /><ref>{{Buch|Titel=<i>x</i>}} Seite</ref>',
        r"<math>\frac{x}{y}</math><!-- Notiz -->__NOTOC__",
        "https://example.org/seite [https://example.org/andere]",
        "&#xD800;&nbsp;<br/>",
    ],
)
def test_markup_leaves_no_words(tmp_path, monkeypatch, markup):
    monkeypatch.setitem(sys.modules, "gensim", None)
    assert words(tmp_path, f"vor {markup} nach") == "vor nach"


def test_a_dropped_template_parts_its_neighbours(tmp_path):
    assert words(tmp_path, "Nord{{ndash}}Süd") == "nord süd"


def test_a_heading_ends_a_table_that_was_left_open(tmp_path):
    assert words(tmp_path, "vor\n{| class=x\n| Zelle\n== Titel ==\nnach") == "vor titel nach"


def test_what_a_reader_sees_stays(tmp_path):
    markup = "== Titel ==\n'''H'''unde <small>und</small> [[Tier]]e, [[wikt:Wort|W&ouml;rter]], "
    markup += "[[Alien: Covenant]] [https://example.org im Netz]\n* eins"
    assert words(tmp_path, markup) == "titel hunde und tiere wörter alien covenant im netz eins"


def test_half_a_character_does_not_reach_the_segmenter(tmp_path):
    pytest.importorskip("fugashi", reason="needs the extra hubless[japanese]")
    assert words(tmp_path, "犬&#xD800;が走る", "ja") == "犬 が 走る"


@pytest.mark.parametrize("size", range(200, 208))
def test_half_a_character_in_the_xml_itself(tmp_path, monkeypatch, size):
    monkeypatch.setattr(corpora, "BLOCK_BYTES", size)
    dump = wikipedia_dump([wikipedia_page("a&#xD800;b " * 60)]).replace(b"&amp;#", b"&#")
    (tmp_path / "dump.xml").write_bytes(dump)
    assert list(read_shard(tmp_path / "dump.xml").texts) == ["a b " * 60]


def test_shards_of_a_dump_are_one_corpus(tmp_path):
    for name, text in [("wiki-p10p99.xml", "zwei"), ("wiki-p1p9.xml", "eins")]:
        (tmp_path / name).write_bytes(wikipedia_dump([wikipedia_page(text)], "de"))
    assert tokens_of(tmp_path) == "eins\nzwei\n"
    (tmp_path / "wiki-readme.txt").write_text("notes")
    with pytest.raises(InputError, match=r"readme\.txt: is another kind"):
        tokens_of(tmp_path)
