"""Finding a word, as someone typed it, among the keys of a space."""

import unicodedata
from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property

# A scan costs about a twentieth of building the table, so the first few words go without it.
SCANS = 8


class KeyIndex:
    """Finds a key exactly, else in another Unicode form, else in its only other letter case."""

    def __init__(self, keys: Sequence[str]) -> None:
        self._keys = keys
        self._scans_left = SCANS

    def __len__(self) -> int:
        return len(self._keys)

    def find(self, word: str) -> int | None:
        """The row of `word`: the first, if its key repeats. None if there is no such key."""
        if self._scans_left:
            self._scans_left -= 1
            with suppress(ValueError):
                return self._keys.index(word)
        if word in self._rows:
            return self._rows[word]
        composed, folded = _compose(word), _fold(word)
        spellings = self._spellings.get(folded, [])
        if folded in self._rows:
            spellings = sorted([*spellings, self._rows[folded]])
        forms = [_compose(self._keys[row]) for row in spellings]
        if composed in forms:
            return spellings[forms.index(composed)]
        return spellings[0] if len(set(forms)) == 1 else None

    @cached_property
    def _rows(self) -> dict[str, int]:
        return dict(zip(reversed(self._keys), reversed(range(len(self._keys))), strict=True))

    @cached_property
    def _spellings(self) -> dict[str, list[int]]:
        """The rows of the keys that folding changes, by what it changes them to."""
        spellings: dict[str, list[int]] = {}
        for row, key in enumerate(self._keys):
            if (folded := _fold(key)) != key:
                spellings.setdefault(folded, []).append(row)
        return spellings


def _compose(word: str) -> str:
    return unicodedata.normalize("NFC", word)


def _fold(word: str) -> str:
    # Not casefold, which would take German "Maße" for "Masse".
    return _compose(word.lower())
