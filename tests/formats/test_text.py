import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hubless import InputError
from hubless.formats.text import decode, decoded, lines_of

pytestmark = pytest.mark.filterwarnings("error::hubless.HublessWarning")


@given(
    st.text(st.characters(codec="utf-8", exclude_characters="\0\ufeff")),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
)
def test_unicode_is_never_taken_for_a_code_page(text, encoding):
    assert decode("file", f"a{text}".encode(encoding)) == f"a{text}"


@pytest.mark.parametrize(
    ("data", "line"),
    [
        ("name\nYıldız".encode("cp1254"), "2"),
        ("Müller\n".encode() * 50_000 + b"\xa0", "50,001"),
        ("name".encode("utf-16-le"), "1"),
    ],
    ids=["code page", "stray byte", "no mark"],
)
def test_other_text_is_refused_with_its_line(data, line):
    blocks = (data[at : at + 1001] for at in range(0, len(data), 1001))
    with pytest.raises(InputError, match=f"line {line}: is not text in UTF-8.*--encoding"):
        list(decoded("file", blocks))


@given(st.lists(st.text("a\r\n\x85", max_size=4), max_size=5))
def test_lines_are_the_same_wherever_blocks_end(blocks):
    whole = "".join(blocks).replace("\r\r", "\r")
    found = [line for line in lines_of("file", blocks) if line.strip("\r\n")]
    assert [line.rstrip("\r\n") for line in found] == re.findall("[^\r\n]+", whole)


@pytest.mark.parametrize("encoding", ["mac-roman", "utf-16-le", "utf-8"])
def test_a_named_encoding_is_no_guess(encoding):
    mark = "\ufeff" if "utf" in encoding else ""
    assert decode("file", f"{mark}Müller".encode(encoding), encoding) == "Müller"


@pytest.mark.parametrize(
    ("encoding", "message"),
    [("klingon", "unknown encoding"), ("hex", "unknown encoding"), ("utf-8", "line 2: is not")],
)
def test_an_unknown_or_wrong_encoding_is_refused(encoding, message):
    with pytest.raises(InputError, match=message):
        decode("file", "name\nMüller".encode("cp1252"), encoding)
