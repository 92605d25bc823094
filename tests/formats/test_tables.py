import csv
import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hubless import InputError
from hubless.formats import records
from hubless.formats.tables import read_headed, split_rows
from hubless.formats.text import lines_of


def read(text):
    frame = records._as_frame(
        "file", *read_headed("file", lines_of("file", [text]), {"name", "title", "TI"}.__contains__)
    )
    return [tuple(frame.columns), *frame.rows()]


@given(
    st.lists(st.lists(st.text('a ",;\t\n\x85', max_size=4), min_size=2, max_size=2), max_size=5),
    st.sampled_from(",;\t"),
    st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
)
def test_gives_back_what_the_csv_module_wrote(rows, separator, quoting):
    rows = [["k", *row] for row in rows]
    text = io.StringIO()
    csv.writer(text, delimiter=separator, quoting=quoting).writerows(rows)
    assert [
        row.cells for row in split_rows("f", lines_of("f", [text.getvalue()]), separator)
    ] == rows


@pytest.mark.parametrize(
    "title", ['On "Kilns"', '"Kilns" at work', 'The "red", the "blue", and more', 'A 5" pipe']
)
def test_quotation_marks_that_are_not_doubled(title):
    text = f'"name","title","note","year"\n"A, B","{title}",,2021\n"C","x ""y""",,\n'
    assert read(text)[1:] == [("A, B", title, None, "2021"), ("C", 'x "y"', None, None)]


def test_web_of_science_quotes_nothing_and_ends_rows_with_a_tab():
    text = 'PT\tTI\tPY\r\nJ\t"Open start\t2001\t\r\nJ\t"Whole"\t\t\r\nJ\tend"\t2003\t\r\n'
    expected = [("J", '"Open start', "2001"), ("J", '"Whole"', None), ("J", 'end"', "2003")]
    assert read(text)[1:] == expected


def test_notices_above_the_header_and_rows_in_batches(monkeypatch):
    monkeypatch.setattr(records, "BATCH_ROWS", 2)
    text = '"About the data: exported today, by name"\nQUERY,x,y\n\nname,title\n' + "a,b\n" * 5
    assert read(text) == [("name", "title"), *[("a", "b")] * 5]


def test_a_cell_that_is_never_closed_is_named():
    with pytest.raises(InputError, match="line 4: has a quotation mark"):
        read('name,title\na,"two\nlines"\nb,"open\nc,d\n')
