"""Split the one cell or field that holds all of a paper's authors into their names."""

import ast
import html
import re
from collections.abc import Iterable
from contextlib import suppress
from itertools import pairwise, permutations

_ORGANISATION = re.compile(
    r"(?-i: (and|&|for|of) .*\w\w)|\b(academy|administration|agency|alliance|association|clinic"
    r"|collaborati(on|ve)|collaborators|commission|committee|consortium|core team|corp(oration)?"
    r"|department|federation|foundation|gmbh|group|hospital|inc|initiative|institut[eo]?"
    r"|investigators|laborator(y|ies)|llc|ltd|ministry|network|organi[sz]ation|society|task force"
    r"|united nations|universit\w+)\b"
    # These are surnames too, and so count only after two other words.
    r"|[\w-]{2} [\w-]{2,} "
    r"(bank|board|cent(er|re)|council|panel|program(me)?|project|study|team)\b",
    re.IGNORECASE,
)
# Chinese, Japanese and Korean, whose names have the surname first and no initials.
EAST_ASIAN = re.compile(r"[\u3005\u3040-\u30fa\u30fc\u3400-\u9fff\uac00-\ud7af\uf900-\ufaff]")
PARTICLES = frozenset(
    {"al", "da", "das", "de", "del", "della", "den", "der", "di", "do", "dos", "du", "el"}
    | {"la", "le", "te", "ten", "ter", "van", "vom", "von", "zu"}
)
_SEPARATOR = re.compile(r"[;|；、]| [/·•] ")
_COMMA = re.compile(r"[,，](?![^()]{0,200}\))")  # outside parentheses
_AND = re.compile(r",?\s+(?:and|AND|&)\s+")
_QUOTED = re.compile(r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*\"""")
_NAMED = re.compile(rf"""["'](?:display_|full_?)?name["']: ?({_QUOTED.pattern})""")
_LIST = re.compile(r"""(c?\(|\[|\{)\s*u?["']""")
_PLACEHOLDER = re.compile(
    r"\[?(anon(ymous)?\.?|no authors? .*|others|et\.? al\.?|n/?a|nan|none|null|unknown)?\]?",
    re.IGNORECASE,
)
_ET_AL = re.compile(r"(,?\s+et\.? al\.?|,? ?(…|\.\.\.))$")
_SUFFIX = re.compile(r"(?i:[js]n?r|junior|ph\.? ?d|inc|ltd|llc)\.?|I{2,3}|IV|\d\w*\W*\d*")
_INITIAL = re.compile(r"[^\W\d]\.|[^\W\d]$")
_ABBREVIATED = re.compile(r"\w\w [^\W\da-z]{1,4}( (Jr|Sr|\d\w\w))?\.?$")
# A capital inside a word, as in LeCun, that need not begin the next author.
_PREFIX = re.compile(r"\b(?:D[aeiu]|Del|El|Fitz|L[aeo]|Van)$")


def is_organisation(name: str) -> bool:
    """Detect an organisation by BibTeX's braces, or by a word that no person's name has."""
    return name[:1] + name[-1:] == "{}" or (" " in name and bool(_ORGANISATION.search(name)))


def as_organisation(name: str) -> str:
    return name if is_organisation(name) else f"{{{name}}}"


def is_real_name(name: str) -> bool:
    return not _PLACEHOLDER.fullmatch(name)


def commas_separate_authors(bylines: Iterable[str]) -> bool:
    """Decide whether `Garcia Lopez, Maria Jose` is two people, by the whole column's style."""
    votes = (-1 if _SEPARATOR.search(text) else text.count(",") > 1 for text in bylines)
    return sum(votes) >= 0


def split_byline(text: str, by_commas: bool = True) -> list[str]:
    """Split at `;`, `|`, `and` or commas, or read a list as Python, JSON or R prints it.

    A gap between two separators is kept as "", so that a list of ids beside it stays in step.
    """
    if items := listed_items(text):
        return items
    text = _ET_AL.sub("", html.unescape(text) if "&" in text else text).strip()
    if not is_real_name(text):
        return []
    if text[0] + text[-1] == "[]":
        text = text[1:-1]
    if "、" in text:
        text = text.replace("，", "、")
    if _SEPARATOR.search(text):
        parts = [re.sub("^(and|&) ", "", part.strip()) for part in _SEPARATOR.split(text)]
        last = _split_at_and(parts[-1])
        parts[-1:] = last if all(map(_is_full_name, last)) else parts[-1:]
        return [name for part in parts for name in _split_abbreviated(part)]
    return [name for part in _split_at_and(text) for name in split_at_commas(part, by_commas)]


def listed_items(text: str) -> list[str]:
    """The strings of `['A', 'B']` or `c("A", "B")`, or the names of `[{'name': 'A'}]`."""
    quoted = (text[:1] in "[{" and _NAMED.findall(text)) or (
        _QUOTED.findall(text) if _LIST.match(text) else []
    )
    return [_unquoted(item).replace(";", ",").strip() for item in quoted]


def split_at_commas(text: str, by_commas: bool = True) -> list[str]:
    """Tell `Ada Quill, Ravi Tembo` from `Quill, Ada`, also in `Quill, A., Tembo, R., Jr.`."""
    parts: list[str] = []
    for part in filter(None, map(str.strip, _COMMA.split(text))):
        if parts and (_SUFFIX.fullmatch(part) or _is_initials(part)):
            parts[-1] += f", {part}"
        else:
            parts.append(part)
    whole = list(map(_is_full_name, parts))
    if len(parts) == 2:
        plain = any(_INITIAL.match(part) or "," in part for part in parts) or all(
            _is_initials(part.split()[-1]) for part in parts
        )
        return parts if all(whole) and (by_commas or plain) else [", ".join(parts)]
    if len(parts) > 2 and not any(whole[:2]) and all(whole[2:]):  # only the first is inverted
        return [", ".join(parts[:2]), *parts[2:]]
    if len(parts) % 2 == 0 and 2 * sum(whole[::2]) <= len(whole[::2]):
        return [", ".join(pair) for pair in zip(parts[::2], parts[1::2], strict=True)]
    return parts


def split_run_together(text: str) -> list[str]:
    """Springer's `Ada QuillIan McTembo`: a name ends at a capital inside a later word."""
    if re.search("[,;|]", text) and (len(names := split_byline(text)) > 1):
        return names
    names, start = [], 0
    for at in range(1, len(text) - 1):
        before, after = text[at - 1], text[at + 1]
        if not text[at].isupper() or not (
            before.islower() or (after.islower() and (before.isupper() or before == "."))
        ):
            continue
        name, (word, space, _) = text[start:at], text[at : at + 60].partition(" ")
        if " " not in name or not space or name.endswith((" Mc", "-Mc", " Mac")):
            continue
        # After `Le`, a word that itself runs into a name is the rest of a surname.
        runs_on = any(a.islower() and b.isupper() for a, b in pairwise(word))
        if not (runs_on and _PREFIX.search(name)):
            names.append(name)
            start = at
    return [*names, text[start:]]


def _split_abbreviated(text: str) -> list[str]:
    """PubMed keeps its semicolon for groups: `Quill A, Tembo RC; Dune Study Group`."""
    parts = text.split(", ")
    return parts if parts[1:] and all(map(_ABBREVIATED.search, parts)) else [text]


def _split_at_and(text: str) -> list[str]:
    """Split at `and`, except inside an organisation such as `Food and Drug Administration`."""
    names: list[str] = []
    for part in _AND.split(text):
        sides = permutations([*names[-1:], part], 2)
        if any(is_organisation(one) and not _is_full_name(other) for one, other in sides):
            names[-1] += f" and {part}"
        else:
            names.append(part)
    return names


def _is_full_name(name: str) -> bool:
    """Whether `name` is more than a surname."""
    if EAST_ASIAN.match(name):
        return len(name) > 1
    words = re.findall(r"[^\s.,]+", name)
    # SR, JR and IV are initials before a surname, and after a lone one.
    if not (len(words) == 2 and "," not in name and _is_initials(words[1])):
        words[1:] = [word for word in words[1:] if not _SUFFIX.fullmatch(word)]
    # Di Ma and Le Song are people, where de Vries and Van der Berg are surnames.
    particles = sum(word in PARTICLES for word in words)
    if particles and words[0].lower() in PARTICLES:
        particles = sum(word.lower() in PARTICLES for word in words)
    return len(words) - particles > 1


def _is_initials(part: str) -> bool:
    words = re.findall(r"\w+", part)
    return part.isupper() and (max(map(len, words)) == 1 or len(part) <= 3)


def _unquoted(item: str) -> str:
    if "\\" in item:
        with suppress(SyntaxError, ValueError):
            # JSON writes a rare character as two surrogates.
            text = ast.literal_eval(item).encode(errors="surrogatepass", encoding="utf-16")
            return text.decode("utf-16")
    return item[1:-1]
