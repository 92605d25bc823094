"""Make users' text safe to show in a table, a figure or a terminal."""

import re

# Control characters, and the separators and overrides that would break or reorder a line.
_INVISIBLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ufffe\uffff]")


def one_line(text: str) -> str:
    return _INVISIBLE.sub(" ", text)
