import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hubless.names.people import conflicts, parse_name, signatures

SPELLINGS = {
    "j. smith": [
        "J. Smith",
        "J Smith",
        "J.Smith",
        "j. smith",
        "john_smith",
        "Smith, John",
        "SMITH, JOHN A.",
        "JOHN SMITH",
        "John SMITH",
        "Smith J",
        "Smith JA",
        "Smith J.A.",
        "JA Smith",
        " John\u00a0 Smith ",
        "John Smith Jr.",
        "John Smith, Jr.",
        "Smith, Jr., John",
        "Smith, John, 1950-",
        "Dr. John Smith",
        "John Smith 0001",
    ],
    "j. garcia": ["José García", unicodedata.normalize("NFD", "José García"), "Garcia, J."],
    "l. beethoven": ["Ludwig van Beethoven", "van Beethoven, Ludwig", "Beethoven, L. van"],
    "l. olstad": ["Łukasz Ølstad", "L. Olstad"],
    "s. obrien": ["Sean O'Brien", "O’Brien, Seán"],
    "j. wu": ["Jun WU", "WU, Jun", "Wu J", "J.-H. Wu", "Wu J-H"],
    "и. петров": ["Иван Петров", "Петров И. С."],
    "山田太郎": ["山田太郎"],
    "": ["", " ", "?", "0001"],
}


@pytest.mark.parametrize(
    ("block", "name"), [(block, name) for block, names in SPELLINGS.items() for name in names]
)
def test_spellings_fall_in_one_block(block, name):
    assert parse_name(name).block == block


@pytest.mark.parametrize(
    ("first", "second", "clash"),
    [
        ("John Smith", "Jane Smith", True),
        ("John A. Smith", "Smith, John B.", True),
        ("Smith JA", "J. B. Smith", True),
        ("Chih-Wei Chen", "Chih-Ming Chen", True),
        ("J. Smith", "Jane Smith", False),
        ("John Smith", "SMITH, JOHN A.", False),
        ("Smith JA", "John Adam Smith", False),
        ("Chih-Wei Chen", "Chihwei Chen", False),
        ("Chih Wei Chen", "C.-W. Chen", False),
        ("Wei Wang 0001", "Wei Wang 0002", False),
        ("Ludwig van Beethoven", "Ludwig A. Beethoven", False),
    ],
)
def test_which_given_names_conflict(first, second, clash):
    found = conflicts(signatures([parse_name(first), parse_name(second)]))
    assert found.tolist() == [[False, clash], [clash, False]]


@given(st.text())
def test_any_text_has_a_block_and_agrees_with_itself(name):
    person = parse_name(name)
    assert person.block.endswith(person.surname)
    assert not conflicts(signatures([person, person])).any()
