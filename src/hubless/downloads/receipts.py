"""What was fetched, noted beside the file: an address such as `latest` does not say."""

import json
from pathlib import Path
from typing import NamedTuple
from urllib.parse import urlsplit

from hubless.formats.atomic import write_text


class Receipt(NamedTuple):
    address: str
    final_address: str  # after any redirects
    fetched: str  # in UTC, as ISO 8601
    last_modified: str | None
    etag: str | None
    size: int
    sha256: str
    head_lines: int | None  # if the file is only the head of the server's


def write_receipt(path: Path, receipt: Receipt) -> None:
    public = receipt._replace(
        address=public_address(receipt.address), final_address=public_address(receipt.final_address)
    )
    write_text(_note(path), json.dumps(public._asdict(), indent=2) + "\n")


def read_receipt(path: str | Path) -> Receipt | None:
    """None for a file that hubless did not fetch, or that has changed in size since."""
    try:
        receipt = Receipt(**json.loads(_note(Path(path)).read_bytes()))
        return receipt if receipt.size == Path(path).stat().st_size else None
    except (OSError, ValueError, TypeError):
        return None


def public_address(url: str) -> str:
    """Less its user, password, query and fragment."""
    parts = urlsplit(url)
    return f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}{parts.path}"


def _note(path: Path) -> Path:
    return path.with_name(f".{path.name}.receipt.json")
