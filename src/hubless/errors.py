"""The one exception and the one warning that hubless raises about its input."""

import difflib
import os
import warnings
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from importlib.util import find_spec

EXTRAS = {
    "encode": ("torch", "transformers", "sentence_transformers", "PIL"),
    "japanese": ("fugashi", "ipadic"),
    "models": ("ml_dtypes", "safetensors", "tokenizers"),
}


class InputError(ValueError):
    """Input that cannot be used. The message names the cause, the place and the remedy."""


class HublessWarning(UserWarning):
    """Input that can be used, though not all of it or not as well as it might be."""


def warn(message: str) -> None:
    warnings.warn(message, HublessWarning, stacklevel=3)


def unknown(kind: str, name: str, known: Iterable[str]) -> str:
    """Say that `name` is none of `known`, and suggest the nearest."""
    choices = list(known)
    nearest = difflib.get_close_matches(name, choices, n=1)
    hint = f" Did you mean {nearest[0]!r}?" if nearest else ""
    return f"unknown {kind} {name!r}.{hint} Choose from: {', '.join(choices)}."


def require_choice(kind: str, name: object, known: Collection[str]) -> None:
    if not isinstance(name, str) or name not in known:
        raise InputError(unknown(kind, str(name), known))


def listed(names: Sequence[object], most: int = 3) -> str:
    """The first few of `names`, each cut short, and how many more there are."""
    more = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(repr(name)[:42] for name in names[:most]) + more


def require_extra(extra: str, purpose: str) -> None:
    if missing := ", ".join(module for module in EXTRAS[extra] if not find_spec(module)):
        raise InputError(
            f"{purpose} needs {missing}, which a plain install leaves out. Install the extra "
            f'hubless[{extra}]. In a clone of hubless, run: pip install ".[{extra}]"'
        )


@contextmanager
def refusing_os_errors(path: object, verb: str, remedy: str) -> Iterator[None]:
    """Turn an `OSError` into "`path`: cannot be `verb`", with its cause and the remedy."""
    try:
        yield
    except OSError as error:
        cause = os.strerror(error.errno) if error.errno else str(error)
        raise InputError(f"{path}: cannot be {verb}: {cause}. {remedy}.") from error


reading = partial(refusing_os_errors, verb="read", remedy="Check the path")
writing = partial(reading, verb="written", remedy="Make room, or choose a place you can write to")


def require_version(subject: str, version: int, newest: int) -> None:
    """Refuse stored data of a later format. `subject` begins the sentence."""
    if version > newest:
        raise InputError(
            f"{subject} of format version {version}, newer than version {newest}, the last that "
            "this hubless reads. Upgrade hubless."
        )
