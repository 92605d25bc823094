"""Download one file over HTTP, with retries. It gets its final name only once it is complete."""

import logging
import os
import re
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from datetime import UTC, datetime
from functools import partial
from importlib import metadata
from itertools import cycle
from pathlib import Path
from time import monotonic
from typing import BinaryIO

import requests
from filelock import FileLock, Timeout
from platformdirs import user_cache_path
from requests.adapters import HTTPAdapter
from urllib3 import Retry
from urllib3.exceptions import HTTPError, ProtocolError
from urllib3.util import parse_url

from hubless.downloads.addresses import short_hash, without_credentials
from hubless.downloads.heads import Head, is_text
from hubless.downloads.receipts import Receipt, write_receipt
from hubless.errors import InputError
from hubless.formats.digests import full_digest
from hubless.formats.streams import PACKED_ENDINGS, StrPath, open_bytes
from hubless.progress import report

CONNECTIONS_PER_HOST = 3  # Wikimedia's limit
CHUNK_BYTES = 1 << 16
SECONDS_PER_REPORT = 2.0
RETRY = Retry(
    status_forcelist={408, 425, 429, 500, 502, 503, 504},
    raise_on_status=False,
    backoff_factor=1,
    backoff_max=60,
    retry_after_max=60,
    other=0,
)
CONTACT_HINT = ". It may want to know who asks: set HUBLESS_CONTACT to your e-mail address"
CAUSES = {
    requests.exceptions.SSLError: "no secure connection to the server could be made",
    requests.ConnectionError: "the server cannot be reached, or is silent",
    requests.TooManyRedirects: "the server redirects without end",
    requests.RequestException: "it is not a valid http or https address",
    HTTPError: "the transfer broke off, or the server fell silent",
}

# Its warnings about retries quote the URL, with any token in the query.
logging.getLogger("urllib3").setLevel(logging.ERROR)


def download(
    url: str,
    destination: StrPath,
    *,
    sha256: str | None = None,
    head_lines: int | None = None,
    attempts: int = 5,
    timeout: float = 60.0,
) -> Path:
    """Put the file at `url` at `destination`, unless something is there already.

    The download fails after `attempts` tries in a row that make no progress, and a later call
    resumes it. A try fails if the server is silent for `timeout` seconds. With `head_lines`, only
    that many lines of a text file (plain or .gz) are fetched, unless `sha256` has to be verified.
    """
    destination = Path(destination)
    transfer = _Transfer(url, destination, None if sha256 else head_lines, timeout)
    try:
        if not destination.exists():
            with FileLock(destination.with_name(f".{destination.name}.lock")):
                # Another run may have fetched it while this one waited for the lock.
                if not destination.exists():
                    with _connection_slot(url):
                        reply = transfer.complete(RETRY.new(total=attempts - 1))
                    write_receipt(destination, transfer.finish(reply, sha256))
                    transfer.part.replace(destination)
    except (InputError, HTTPError, OSError) as error:
        cause = next((text for kind, text in CAUSES.items() if isinstance(error, kind)), error)
        if size := transfer.resume_offset():
            cause = f"{cause}; the next run resumes after {size:,} bytes"
        else:
            transfer.discard()
        raise InputError(
            f"{without_credentials(url)}: cannot be downloaded: {cause}. Get the file some "
            f"other way, and put it by hand at {destination.absolute()}"
        ) from None  # `error` may quote the URL
    transfer.discard()
    return destination


class _Transfer:
    """A download in progress. `part` has the bytes so far, and `version` their ETag or date."""

    def __init__(self, url: str, destination: Path, head_lines: int | None, timeout: float) -> None:
        self.url, self.name = url, destination.name
        self.head_lines, self.timeout = head_lines, timeout
        self.head: Head | None = None
        self.part = destination.with_name(f".{self.name}.{short_hash(url)}.part")
        self.version = self.part.with_suffix(".version")

    def resume_offset(self) -> int:
        """Return the offset to resume at. Without a version, resuming could mix two files."""
        with suppress(OSError):
            return self.part.stat().st_size if self.version.read_text() else 0
        return 0

    def discard(self) -> None:
        for path in (self.version, self.part):
            with suppress(OSError):
                path.unlink()

    def complete(self, retry: Retry) -> requests.Response:
        """Fetch the rest. urllib3 retries failed requests, and this loop retries broken bodies."""
        with requests.Session() as session, self.part.open("a+b") as file:
            for scheme in ("http://", "https://"):
                session.mount(scheme, HTTPAdapter(max_retries=retry))
            left, furthest = retry, 0
            while True:
                try:
                    return self._request(session, file)
                except HTTPError:
                    file.flush()
                    left = (retry if self.resume_offset() > furthest else left).increment()
                    furthest = max(furthest, self.resume_offset())
                    left.sleep()

    def finish(self, reply: requests.Response, sha256: str | None) -> Receipt:
        """Check the downloaded bytes, and return their receipt."""
        self.version.unlink()  # there is nothing left to resume, even if it is refused
        head = self.head if self.head and self.head.is_complete else None
        if head:
            head.cut(self.part)
        _check_content(self.part, Path(self.name).suffix.lower())
        found = full_digest(self.part, "sha256")
        if sha256 and found != sha256.lower():
            raise InputError(f"its SHA-256 is {found}, where {sha256} was expected")
        return Receipt(
            address=self.url,
            final_address=reply.url,
            fetched=datetime.now(UTC).isoformat(timespec="seconds"),
            last_modified=reply.headers.get("Last-Modified"),
            etag=reply.headers.get("ETag"),
            size=self.part.stat().st_size,
            sha256=found,
            head_lines=head.lines if head else None,
        )

    def _request(self, session: requests.Session, file: BinaryIO) -> requests.Response:
        # Ranges count the bytes as sent, so nothing may be compressed or unpacked on the way.
        headers = {"Accept-Encoding": "identity", "User-Agent": user_agent()}
        if start := self.resume_offset():
            headers |= {"Range": f"bytes={start}-", "If-Range": self.version.read_text()}
        with session.get(self.url, headers=headers, stream=True, timeout=self.timeout) as reply:
            # Some servers compress though asked not to; others call a .gz file's own gzip that.
            packed = reply.headers.get("Content-Encoding", "identity") != "identity"
            packed &= not self.name.lower().endswith((".gz", ".tgz"))
            if reply.status_code == requests.codes.ok:
                file.truncate(file.seek(0))
                self.version.write_text("" if packed else _version(reply))
            elif reply.status_code not in (206, 416):
                answer = f"the server answered {reply.status_code} {reply.reason}".strip()
                raise InputError(answer + CONTACT_HINT * (reply.status_code == 403))
            elif not _continues(reply, start, headers.get("If-Range")):
                self.version.write_text("")
                raise ProtocolError("the file changed between two parts")
            self._receive(reply, file, packed)
        return reply

    def _receive(self, reply: requests.Response, file: BinaryIO, packed: bool) -> None:
        if self.head_lines:
            self.head = Head(self.head_lines, self.name)
            file.seek(0)
            for chunk in iter(partial(file.read, CHUNK_BYTES), b""):
                self.head.feed(chunk)
        start, rest = file.seek(0, os.SEEK_END), reply.raw.length_remaining
        size = None if packed or rest is None else start + rest
        called_html = reply.headers.get("Content-Type", "").startswith("text/html")
        reported = 0.0
        for chunk in reply.raw.stream(CHUNK_BYTES, decode_content=packed):
            if not file.tell() and called_html and chunk.lstrip().startswith(b"<"):
                raise InputError("the server sent an HTML page, not data")
            file.write(chunk)
            if self.head:
                self.head.feed(chunk)
                if self.head.is_complete:
                    break
            if monotonic() - reported > SECONDS_PER_REPORT:
                report(f"Downloading {self.name}", file.tell(), size)
                reported = monotonic()
        file.flush()
        os.fsync(file.fileno())


@contextmanager
def _connection_slot(url: str) -> Iterator[None]:
    """Wait for a free connection to the host. The limit covers all jobs and runs of this user."""
    host = re.sub(r"[^\w.-]", "_", parse_url(url).host or "")[-200:]
    folder = user_cache_path("hubless") / "connections"
    with ExitStack() as held:
        for tried, slot in enumerate(cycle(range(CONNECTIONS_PER_HOST))):
            if tried == CONNECTIONS_PER_HOST:
                report(f"Waiting for other downloads from {host}")
            try:
                held.enter_context(FileLock(folder / f"{host}.{slot}.lock", timeout=0.1))
            except Timeout:
                continue
            except OSError:  # without a writable cache folder, the limit is not enforced
                pass
            break
        yield


def user_agent() -> str:
    """Wikimedia, for one, asks clients for a version and a way to reach whoever runs them."""
    contact = " ".join(os.environ.get("HUBLESS_CONTACT", "").split())
    contact = contact and f" ({contact.encode('ascii', 'replace').decode()})"
    return f"hubless/{metadata.version('hubless')}{contact}"


def _version(reply: requests.Response) -> str:
    """Return a validator for If-Range: a strong ETag, or else Last-Modified."""
    tag = reply.headers.get("ETag", "W/")
    return reply.headers.get("Last-Modified", "") if tag.startswith("W/") else tag


def _continues(reply: requests.Response, start: int, version: str | None) -> bool:
    """Whether `reply` is all the rest of the same file. Some servers ignore If-Range."""
    span = re.fullmatch(rf"bytes {start}-(\d+)/(\d+)", reply.headers.get("Content-Range", ""))
    return span is not None and int(span[1]) + 1 == int(span[2]) and _version(reply) == version


def _check_content(part: Path, ending: str) -> None:
    try:
        with open_bytes(part) as stream:
            start = stream.peek()
    except InputError as refusal:
        cause = str(refusal).removeprefix(f"{part}: ").partition(". ")[0]
        raise InputError(f"what the server sent {cause}") from refusal
    if ending in PACKED_ENDINGS and is_text(start):
        raise InputError(f"the server sent text, not a {ending} file")
