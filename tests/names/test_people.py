import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hubless.names.people import conflicts, parse_name, parse_names, signatures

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
        "Smith JR",
        "Smith JRR Jr",
        "Smith JA 3rd",
        "Smith J 2nd",
        "Smith J.A., III",
        "Smith III, J.A.",
        "Smith Jr., John",
        "Smith, John, IV",
        "Smith, John A. Jnr",
        "John Smith IV",
        "John A. Smith II",
        "John Smith Jnr",
        "John Smith Junior",
        "John Smith, PhD",
        "John Smith, MD",
        "Prof. John Smith, Ph.D.",
        "Smith Junior JA",
        "Mr John Smith",
        "Smith J*",
        "SMITH John",
        "Smith, John (57000001)",
    ],
    "m. smith": ["Smith MA", "Smith MD", "Smith MS", "Smith, MA"],
    "i. smith": ["Smith IV", "Smith II", "Smith, I.V."],
    "a. lee": ["Lee ACL", "Lee A-C", "Lee ACLM", "Ann LEE", "LEE Ann"],
    "m. berg": ["van der Berg, MA"],
    "y. ma": ["Ma Y", "Yi Ma", "Yi Wen Ma", "Ma, Yi", "Ma YW"],
    "j. berg": ["van der Berg JW", "Van Der Berg, J.W.", "Jan van der Berg", "Berg, Jan van der"],
    "y. ivanov": ["Ivanov Yu.A.", "Yuri A. Ivanov"],
    "w. wang": ["WANG Wei", "Wei Wang (王伟)", "Wei Wang 王伟"],
    "박하늘": ["박하늘", "박 하늘", "박, 하늘"],
    "dune survey group": ["Dune Survey Group", "The Dune Survey Group", "{Dune Survey Group}"],
    "tide watchers": ["{Tide Watchers}"],
    "j. garcia": ["José García", unicodedata.normalize("NFD", "José García"), "Garcia, J."],
    "l. beethoven": ["Ludwig van Beethoven", "van Beethoven, Ludwig", "Beethoven, L. van"],
    "l. olstad": ["Łukasz Ølstad", "L. Olstad"],
    "s. obrien": ["Sean O'Brien", "O’Brien, Seán"],
    "j. wu": ["Jun WU", "WU, Jun", "Wu J", "J.-H. Wu", "Wu J-H"],
    "и. петров": ["Иван Петров", "Петров И. С."],
    "山田太郎": ["山田太郎", "山田 太郎", "山田\u3000太郎", "山田, 太郎", "山田，太郎"],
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
        ("LEE, JUN", "Jun Lee", False),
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


@pytest.mark.parametrize(
    ("names", "blocks"),
    [
        (["Hao NI", "Hao Ni"], ["h. ni"] * 2),
        (["Hao NI", "Hao, Nan I."], ["n. hao"] * 2),
        (["Ian Tembo V", "Ian Tembo", "Ruiz Soto V"], ["i. tembo", "i. tembo", "v. soto"]),
        (["Smith LI", "Quill AB", "Tembo RC"], ["l. smith", "a. quill", "r. tembo"]),
        (["Jörg Müller", "Joerg Mueller", "J. Muller"], ["j. muller"] * 3),
        (["Bo Yue", "Bo Yü", "Bo Yu"], ["b. yue", "b. yu", "b. yu"]),
        (["Ruiz Soto, A.", "Ana Ruiz-Soto", "Ana Ruiz Soto"], ["a. soto"] * 3),
        (["山田太郎", "太郎 山田"], ["山田太郎"] * 2),
    ],
)
def test_one_spelling_settles_another(names, blocks):
    people = parse_names(names)
    assert [people[name].block for name in names] == blocks


@given(st.text())
def test_any_text_has_a_block_and_agrees_with_itself(name):
    person = parse_name(name)
    assert person.block.endswith(person.surname)
    assert not conflicts(signatures([person, person])).any()
