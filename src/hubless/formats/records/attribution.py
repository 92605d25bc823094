"""Assign affiliations, e-mail addresses and ORCIDs to authors, when one field lists them all."""

import re
import unicodedata
from collections import Counter
from functools import cached_property, lru_cache

from hubless.formats.records.bylines import is_real_name, listed_items

ORCID = re.compile(r"\b(\d{4})-?(\d{4})-?(\d{4})-?(\d{3}[\dXx])\b")
EMAIL = re.compile(r"(?<![\w.+-])[\w.+-]+@[\w-]+(?:\.[\w-]+)+")
# An address that cannot be assigned goes to all authors, unless it is longer than this.
MAX_SHARED_ADDRESS = 500
_BRACKETED = re.compile(r"\[([^\[\]]*)\]([^\[]*)")
_PARENTHESISED = re.compile(r"(?:^|(?<=[.;] ))\(([^()]*)\) ")

Values = list[str | None]


class Byline:
    """A paper's authors. An item goes to the author whom it names, or else by its position."""

    def __init__(self, names: list[str]) -> None:
        self.names = names

    def in_order(self, text: str) -> Values | None:
        """An item for each author, or None if the counts differ."""
        items = listed_items(text) or re.split(r"\|" if "|" in text else ";", text)
        if len(items) == len(self.names) + 1 and not items[-1].strip():
            items.pop()
        if len(items) != len(self.names):
            return None
        return [item if is_real_name(item) else None for item in map(str.strip, items)]

    def ids(self, text: str) -> Values | None:
        """Scopus ends the list with a semicolon, and leaves no gap for an author without an id."""
        return self.in_order(text.removesuffix(";"))

    def orcids(self, text: str) -> Values:
        """`Quill, Ada/0000-…` as in Web of Science, or one for each author as in OpenAlex."""
        found: Values = [None] * len(self.names)
        items = self.in_order(text)
        for place, item in enumerate(re.split("[;|]", text) if items is None else items):
            if item and (number := ORCID.search(item)):
                label = re.sub(r"(?i)\S*orcid\S*", "", item[: number.start()])
                named = any(map(str.isalpha, label))
                owner = self._author_named(label) if named else None if items is None else place
                if owner is not None:
                    found[owner] = "-".join(number.groups()).upper()
        return found

    def affiliations(self, text: str) -> Values:
        if text.startswith("["):  # Web of Science: [Quill, Ada; Tembo, Ravi] address
            if groups := [group for group in _BRACKETED.findall(text) if group[1].strip()]:
                return self._by_labels(groups)
        elif text.startswith("("):  # Embase: (Quill A.; Tembo R.) address
            parts = _PARENTHESISED.split(text)
            return self._by_labels(list(zip(parts[1::2], parts[2::2], strict=True)))
        elif text.startswith(f"{self.names[0]} ("):  # Dimensions: Quill, Ada (address); …
            entries = (entry.partition(" (") for entry in _outside_parentheses(text))
            return self._by_labels([(name, rest.removesuffix(")")) for name, _, rest in entries])
        if (items := self.in_order(text)) is None:
            shared = text.replace("|", "; ") if len(text) <= MAX_SHARED_ADDRESS else None
            return [shared if shared and is_real_name(shared) else None] * len(self.names)
        return [item and _without_name(item, n) for item, n in zip(items, self.names, strict=True)]

    def emails(self, text: str) -> Values:
        """Assign by the name inside each address, or a lone address by the name before it."""
        found: Values = [None] * len(self.names)
        addresses = list(dict.fromkeys(EMAIL.findall(text)))
        for address in addresses:
            local = "".join(_words(address.partition("@")[0]))
            letters = Counter[int]()
            for word, authors in self._authors_by_word.items():
                if len(word) > 2 and word in local:
                    letters.update(dict.fromkeys(authors, len(word)))
            owner = _only_best(letters)
            if owner is None and len(addresses) == 1:
                label = re.split(r"[;(]|,[^,]*,", text, maxsplit=1)[0]
                owner = 0 if len(self.names) == 1 else self._author_named(EMAIL.sub("", label))
            if owner is not None:
                found[owner] = found[owner] or address
        return found

    @cached_property
    def _authors_by_word(self) -> dict[str, list[int]]:
        holders: dict[str, list[int]] = {}
        for author, name in enumerate(self.names):
            for word in set(_words(name)):
                holders.setdefault(word, []).append(author)
        return holders

    @cached_property
    def _authors_by_name(self) -> dict[str, list[int]]:
        places: dict[str, list[int]] = {}
        for author, name in enumerate(self.names):
            places.setdefault(name, []).append(author)
        return places

    def _author_named(self, label: str) -> int | None:
        """Find the one author who shares the most words with `label` and whose initials agree."""
        if len(exact := self._authors_by_name.get(label.strip(" /"), [])) == 1:
            return exact[0]
        words, scores = _words(label), Counter[int]()
        for word in words:
            scores.update(self._authors_by_word.get(word, ()) if len(word) > 1 else ())
        for author in scores:
            own = _words(self.names[author])
            theirs, others = (
                {w[0] for w in a if w not in b or len(w) == 1}
                for a, b in ((words, own), (own, words))
            )
            agree = theirs & others or not theirs or not others
            scores[author] = 2 * scores[author] + bool(theirs & others) if agree else 0
        return _only_best(+scores)

    def _by_labels(self, groups: list[tuple[str, str]]) -> Values:
        addresses: list[list[str]] = [[] for _ in self.names]
        for labels, address in groups:
            for label in EMAIL.sub("", labels).split(";"):
                if (owner := self._author_named(label)) is not None:
                    addresses[owner].append(address.strip(" ;.,"))
        return ["; ".join(filter(None, own)) or None for own in addresses]


@lru_cache(maxsize=2**16)
def _words(text: str) -> list[str]:
    decomposed = unicodedata.normalize("NFKD", text).lower()
    return re.findall(r"[^\W\d_]+", re.sub("[\u0300-\u036f]", "", decomposed))


def _only_best(scores: Counter[int]) -> int | None:
    best = scores.most_common(2)
    return best[0][0] if best and (len(best) == 1 or best[0][1] > best[1][1]) else None


def _without_name(item: str, name: str) -> str | None:
    """Scopus begins an author's address with `Quill A., `, `Quill, A., ` or `Quill, Ada, `."""
    parts = item.split(", ")
    own = set(_words(name))
    while parts and (words := _words(parts[0])) and all(w in own or len(w) == 1 for w in words):
        parts.pop(0)
    return ", ".join(parts) or None


def _outside_parentheses(text: str) -> list[str]:
    """Split `text` at the semicolons that are outside parentheses."""
    parts, start, depth = [], 0, 0
    for mark in re.finditer("[();]", text):
        depth = max(0, depth + (mark[0] == "(") - (mark[0] == ")"))
        if mark[0] == ";" and not depth:
            parts.append(text[start : mark.start()].strip())
            start = mark.end()
    return [*parts, text[start:].strip()]
