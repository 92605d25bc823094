"""URLs: where each one is cached, and how it is shown without its credentials.

Every job imports this module, so it uses only the standard library.
"""

import hashlib
import re
from pathlib import Path, PurePosixPath
from typing import Any
from urllib.parse import unquote, urlsplit

from hubless.errors import InputError

# One slash is enough, because `Path` makes `ftp:/host` of a URL that is mistaken for a path.
_LOGIN = re.compile(r"(\w\w://?)[^/]*@")
_QUERY = re.compile(r"(\w\w:/[^?#\n]*)(?<! )[?#]\S+")
HUB = "hf://"
_HUB_FOLDER = re.compile(r"hf://datasets/([\w.-]+/[\w.-]+)(?:@([\w.-]+))?/([\w./=-]+?)/?")


def is_url(source: str) -> bool:
    return source.lower().startswith(("http://", "https://", HUB))


def hub_folder(address: str) -> tuple[str, str, str]:
    """Return the data set, the revision and the folder of an address on the Hugging Face Hub."""
    if not (parts := _HUB_FOLDER.fullmatch(address)):
        raise InputError(
            f"config: {without_credentials(address)} is not the folder of a data set. Write it as "
            "hf://datasets/OWNER/NAME@REVISION/FOLDER."
        )
    return parts[1], parts[2] or "main", parts[3]


def without_credentials(value: Any) -> Any:
    """Remove the user, password, query and fragment from every URL in `value`.

    `value` is a text, or any nesting of lists and dictionaries, whose keys are cleaned too.
    """
    if isinstance(value, dict):
        return {without_credentials(key): without_credentials(part) for key, part in value.items()}
    if isinstance(value, list):
        return [without_credentials(part) for part in value]
    return _QUERY.sub(r"\1", _LOGIN.sub(r"\1", value)) if isinstance(value, str) else value


def cache_path(address: str) -> Path:
    """Return `downloads/HOST/PATH`, with a folder for the hash of the query if there is one."""
    if address.startswith(HUB):
        address = "https://huggingface.co/" + "/".join(("datasets", *hub_folder(address)))
    try:
        url = urlsplit(address)
        _ = url.port
    except ValueError:
        # The URL is not shown: the usual cause is a password that cannot be told from the rest.
        raise InputError(
            "config: a URL has no valid host and port. In a password, write / as %2F, ? as %3F "
            "and # as %23."
        ) from None
    host = url.netloc.rpartition("@")[2].replace(":", "_")
    parts = [host, *PurePosixPath(unquote(url.path)).parts[1:]]
    if url.query:
        parts.insert(1, short_hash(url.query))
    if len(parts) < 2 or {"", ".", ".."} & set(parts):
        raise InputError(
            f"config: {without_credentials(address)} does not name a file on a server. "
            "Correct the address."
        )
    return Path("downloads", *parts)


def short_hash(text: str) -> str:
    return hashlib.sha256(text.encode(errors="surrogateescape")).hexdigest()[:8]
