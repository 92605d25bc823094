"""The receipt beside a download says which file it was, as an address with `latest` does not."""

import json
from pathlib import Path
from typing import NamedTuple

from hubless.downloads.addresses import without_credentials
from hubless.formats.atomic import write_text


class Receipt(NamedTuple):
    address: str
    final_address: str  # after any redirects
    fetched: str  # in UTC, as ISO 8601
    last_modified: str | None
    etag: str | None
    size: int
    sha256: str
    head_lines: int | None  # set if only the first lines of the server's file were kept


def write_receipt(path: Path, receipt: Receipt) -> None:
    fields = without_credentials(receipt._asdict())
    write_text(_receipt_path(path), json.dumps(fields, indent=2) + "\n")


def read_receipt(path: str | Path) -> Receipt | None:
    """Return None for a file that hubless did not download, or whose size has changed since."""
    try:
        receipt = Receipt(**json.loads(_receipt_path(Path(path)).read_bytes()))
        return receipt if receipt.size == Path(path).stat().st_size else None
    except (OSError, ValueError, TypeError):
        return None


def _receipt_path(path: Path) -> Path:
    return path.with_name(f".{path.name}.receipt.json")
