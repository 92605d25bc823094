"""The one exception and the one warning that hubless raises about its input."""

import difflib
import warnings
from collections.abc import Iterable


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


def require_version(subject: str, version: int, newest: int) -> None:
    """Refuse stored data of a later format. `subject` begins the sentence."""
    if version > newest:
        raise InputError(
            f"{subject} of format version {version}, newer than version {newest}, the last that "
            "this hubless reads. Upgrade hubless."
        )
