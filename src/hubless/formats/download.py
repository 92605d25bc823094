"""Fetch a source once, and keep it only if it is whole."""

import codecs
import hashlib
import re
from pathlib import Path
from time import monotonic, sleep
from typing import BinaryIO

import requests
import urllib3
from filelock import FileLock

from hubless.errors import InputError
from hubless.formats.atomic import atomic_output, discard_unfinished
from hubless.formats.streams import PACKED_ENDINGS, StrPath, open_bytes
from hubless.progress import report

CHUNK_BYTES = 1 << 16
FIRST_PAUSE_SECONDS = 1.0
LONGEST_PAUSE_SECONDS = 60.0
SECONDS_PER_REPORT = 2.0
PASSING_STATUSES = {408, 425, 429, 500, 502, 503, 504}
CONTENT_RANGE = re.compile(r"bytes (\d+)-\d+/(\d+)")
NOT_TEXT = re.compile(r"[\0\udc80-\udcff]")
PASSWORD = re.compile(r"(?<=://)[^/]*@")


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

    It gives up after `attempts` in a row that get no further, and takes `timeout` seconds of
    silence for a failed one. With `head_lines` it keeps only so many lines of a plain text file;
    any other file, and any with a checksum to verify, comes whole.
    """
    destination = Path(destination)
    if destination.exists():
        return destination
    try:
        destination.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(destination.with_name(f".{destination.name}.lock")):
            # Another run may have fetched it while this one waited for the lock.
            if not destination.exists():
                discard_unfinished(destination)
                with atomic_output(destination) as scratch, scratch.open("wb") as file:
                    head = None if sha256 else head_lines
                    _Transfer(url, file, destination.name, head, timeout).complete(attempts)
                    file.flush()
                    _verify(scratch, destination, sha256)
    except (_Failure, InputError, OSError) as failure:
        raise InputError(
            f"{PASSWORD.sub('', url)}: cannot be downloaded: {str(failure).rstrip('.')}. Get the "
            f"file some other way, and put it by hand at {destination.absolute()}"
        ) from failure
    return destination


class _Failure(Exception):
    """Asking again would not help."""


class _Setback(Exception):
    """Asking again may help, after the `pause` in seconds that the server asked for."""

    def __init__(self, cause: str, pause: float = 0.0) -> None:
        super().__init__(cause)
        self.pause = pause


class _Transfer:
    """One file, over as many requests as it takes."""

    def __init__(
        self, url: str, file: BinaryIO, name: str, head_lines: int | None, timeout: float
    ) -> None:
        self.url, self.file, self.name = url, file, name
        self.head_lines, self.timeout = head_lines, timeout
        self._start_over()

    def complete(self, attempts: int) -> None:
        failures = furthest = 0
        while True:
            try:
                return self._request()
            except _Setback as setback:
                failures = 1 if self.file.tell() > furthest else failures + 1
                furthest = max(furthest, self.file.tell())
                if failures >= attempts:
                    raise _Failure(f"{setback} (attempts: {attempts})") from setback
                report(f"Downloading {self.name}: {setback}; trying again")
                back_off = FIRST_PAUSE_SECONDS * 2 ** (failures - 1)
                sleep(min(max(back_off, setback.pause), LONGEST_PAUSE_SECONDS))

    def _start_over(self, version: str | None = None, size: int | None = None) -> None:
        self.file.seek(0)
        self.file.truncate()
        self.version, self.size = version, size
        self.head = _Head(self.head_lines)

    def _request(self) -> None:
        # Ranges count the bytes as sent, so nothing may be compressed or unpacked on the way.
        headers = {"Accept-Encoding": "identity", "User-Agent": "hubless"}
        # Without a version there is no telling whether two parts belong to one file.
        if self.file.tell() and self.version:
            headers |= {"Range": f"bytes={self.file.tell()}-", "If-Range": self.version}
        try:
            with requests.get(
                self.url, headers=headers, stream=True, timeout=self.timeout
            ) as reply:
                self._accept(reply)
                self._receive(reply)
        except (requests.Timeout, urllib3.exceptions.ReadTimeoutError) as error:
            raise _Setback(f"the server was silent for {self.timeout:g} s") from error
        except requests.exceptions.SSLError as error:
            raise _Failure("no secure connection to the server could be made") from error
        except requests.ConnectionError as error:
            raise _Setback("the server cannot be reached") from error
        except requests.TooManyRedirects as error:
            raise _Failure("the server redirects without end") from error
        except (requests.RequestException, urllib3.exceptions.LocationValueError) as error:
            raise _Failure("it is not a valid http or https address") from error
        except urllib3.exceptions.HTTPError as error:
            raise _Setback("the transfer broke off") from error

    def _accept(self, reply: requests.Response) -> None:
        """Leave the file ready for the body of `reply`, or raise."""
        status, headers = reply.status_code, reply.headers
        answer = f"the server answered {status} {reply.reason}".rstrip()
        if status == requests.codes.ok:
            length = headers.get("Content-Length", "")
            if self._packed_on_the_way(reply):
                self._start_over()
            else:
                self._start_over(_version(reply), int(length) if length.isdecimal() else None)
        elif status in (requests.codes.partial_content, requests.codes.range_not_satisfiable):
            if not self._continues(reply):
                self._start_over()
                raise _Setback("the file changed between two parts")
        elif status in PASSING_STATUSES:
            pause = headers.get("Retry-After", "")
            raise _Setback(answer, float(pause) if pause.isdecimal() else 0.0)
        else:
            raise _Failure(answer)

    def _packed_on_the_way(self, reply: requests.Response) -> bool:
        """Some servers compress though asked not to; others call a .gz file's own gzip that."""
        encoding = reply.headers.get("Content-Encoding", "identity")
        return encoding != "identity" and not self.name.lower().endswith((".gz", ".tgz"))

    def _continues(self, reply: requests.Response) -> bool:
        """Whether `reply` is the next part of the same file. Some servers overlook If-Range."""
        part = CONTENT_RANGE.fullmatch(reply.headers.get("Content-Range", ""))
        if not part or _version(reply) != self.version:
            return False
        start, size = map(int, part.groups())
        if start != self.file.tell() or self.size not in (None, size):
            return False
        self.size = size
        return True

    def _receive(self, reply: requests.Response) -> None:
        called_html = reply.headers.get("Content-Type", "").startswith("text/html")
        reported = 0.0
        for chunk in reply.raw.stream(CHUNK_BYTES, decode_content=self._packed_on_the_way(reply)):
            if called_html and not self.file.tell() and chunk.lstrip().startswith(b"<"):
                raise _Failure("the server sent an HTML page, not data")
            self.file.write(self.head.take(chunk))
            if self.head.full:
                return
            if monotonic() - reported > SECONDS_PER_REPORT:
                report(f"Downloading {self.name}", self.file.tell(), self.size)
                reported = monotonic()
        if self.size is not None and self.file.tell() != self.size:
            raise _Setback("the transfer broke off")


class _Head:
    """Cuts a stream after some lines, unless it proves not to be text, which a cut would ruin."""

    def __init__(self, lines: int | None) -> None:
        self.lines_left = lines
        self.decoder = codecs.getincrementaldecoder("utf-8")(errors="surrogateescape")

    @property
    def full(self) -> bool:
        return self.lines_left == 0

    def take(self, chunk: bytes) -> bytes:
        if self.lines_left is None:
            return chunk
        if NOT_TEXT.search(self.decoder.decode(chunk)):
            self.lines_left = None
            return chunk
        *lines, rest = chunk.split(b"\n", self.lines_left)
        self.lines_left -= len(lines)
        return chunk[: len(chunk) - len(rest)] if self.full else chunk


def _version(reply: requests.Response) -> str | None:
    """What If-Range may carry: a strong entity tag, or else the time of the last change."""
    tag = reply.headers.get("ETag")
    return tag if tag and not tag.startswith("W/") else reply.headers.get("Last-Modified")


def _verify(scratch: Path, destination: Path, sha256: str | None) -> None:
    try:
        with open_bytes(scratch) as stream:
            text = stream.peek().decode(errors="surrogateescape")
    except InputError as refusal:
        cause = str(refusal).removeprefix(f"{scratch}: ").partition(". ")[0]
        raise _Failure(f"what the server sent {cause}") from refusal
    if destination.suffix.lower() in PACKED_ENDINGS and not NOT_TEXT.search(text):
        raise _Failure(f"the server sent text, not a {destination.suffix} file")
    if sha256:
        with scratch.open("rb") as file:
            found = hashlib.file_digest(file, "sha256").hexdigest()
        if found != sha256.lower():
            raise _Failure(f"its SHA-256 is {found}, where {sha256} was expected")
