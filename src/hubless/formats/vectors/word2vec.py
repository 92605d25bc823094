"""What is particular to word2vec's files: the line `rows dimensions`, and the binary form."""

import codecs
import io
import re

import numpy as np

from hubless.errors import InputError, warn
from hubless.formats import limits
from hubless.formats.spaces import Space
from hubless.formats.streams import StrPath
from hubless.formats.text import decode
from hubless.formats.vectors.matrices import (
    GrowingMatrix,
    first_non_finite,
    non_finite,
    without_repeats,
)
from hubless.formats.vectors.request import Request

HEADER = re.compile(rb"[ \t]*(\d{1,99})[ \t]+(\d{1,99})[ \t\r]*(?:\n|\Z)")
BLOCK_BYTES = 2**22
PHRASE_BYTES = 256
_WORD = re.compile(rb"[^\x00-\x20]{0,99} ")
_CONTROL = re.compile(rb"[\x00-\x08\x0e-\x1f]")
_NUMBERS = re.compile(rb"([-+.,\de \t\r]|nan|inf)+", re.IGNORECASE)


def is_binary(head: bytes) -> bool:
    """Whether raw floats, and not digits, follow the header and the first key."""
    header = HEADER.match(head)
    if not header:
        return False
    width = int(header[2])
    values = head[header.end() :].lstrip(b"\r\n").partition(b" ")[2]
    line = values.partition(b"\n")[0]
    if _NUMBERS.fullmatch(line) and len(line.split()) >= min(width, 4):
        return False
    # Text may be faulty in any way, but floats are not UTF-8 free of control characters for long.
    first_vector, _ = codecs.utf_8_decode(values[: 4 * width], "replace", False)
    return "\ufffd" in first_vector or bool(_CONTROL.search(values[: max(4 * width, 1024)]))


def check_header(path: StrPath, header: re.Match[bytes], limit: int | None) -> tuple[int, int]:
    """The rows and dimensions that the header claims."""
    rows, width = int(header[1]), int(header[2])
    limits.check_shape(f"{path}, line 1", rows, width, limit)
    if width == 0:
        raise InputError(f"{path}, line 1: claims vectors of 0 dimensions. Write the file again.")
    return rows, width


def check_count(path: StrPath, found: int, claimed: int, limit: int | None) -> None:
    if found and found != claimed and (found != limit or found > claimed):
        warn(f"{path}: holds {found:,} vectors, though its header says {claimed:,}.")


def as_vocabulary(request: Request, keys: list[bytes], matrix: np.ndarray) -> Space:
    """Keys are UTF-8, but the original tool cuts long words short, even inside a character."""
    decoded = [key.decode(errors="backslashreplace") for key in keys]
    both = zip(keys, decoded, strict=True)
    broken = [text for key, text in both if "\\x" in text and text.encode() != key]
    if broken and request.encoding:
        decoded = [decode(request.path, key, request.encoding) for key in keys]
    elif broken:
        warn(
            f"{request.path}: {len(broken):,} of {len(keys):,} keys are not UTF-8, and are kept "
            f"with escapes, as in {broken[0]}. If they are needed, name the file's --encoding."
        )
    space = Space(decoded, matrix)
    return space if request.keys_repeat else without_repeats(request.path, space, first_wins=True)


def read_binary(request: Request, stream: io.BufferedReader) -> Space:
    """After the header, each row is a key, a space and little-endian floats, then perhaps LF."""
    path, limit = request.path, request.limit
    header = HEADER.match(stream.readline())
    assert header, "is_binary has seen it"
    claimed, width = check_header(path, header, limit)
    matrix = GrowingMatrix(path, width, min(claimed, limit or claimed))
    keys: list[bytes] = []
    rest = b""
    while len(keys) != limit and (block := stream.read(BLOCK_BYTES)):
        start = len(keys)
        margin = PHRASE_BYTES + 1 if stream.peek(1) else 0
        values, rest = _take_rows(rest + block, width, keys, limit, margin)
        if (bad := first_non_finite(matrix.append(values))) is not None:
            key = keys[start + bad].decode(errors="replace")
            raise non_finite(f"{path}, vector {start + bad + 1}", key)
        if len(rest) > limits.MAX_LINE_BYTES:
            break
    if len(keys) != limit and rest.strip():
        raise InputError(
            f"{path}: is cut off or damaged inside vector {len(keys) + 1:,} of {claimed:,}. "
            "Download it or write it again."
        )
    check_count(path, len(keys), claimed, limit)
    return as_vocabulary(request, keys, matrix.finish())


def _take_rows(
    block: bytes, width: int, keys: list[bytes], limit: int | None, margin: int
) -> tuple[np.ndarray, bytes]:
    """Add the keys of the whole rows in `block` to `keys`. Returns their values, and the rest.

    The last `margin` bytes are only looked ahead to.
    """
    view, size = memoryview(block), 4 * width
    values, start, end = [], 0, len(block) - size - margin
    while len(keys) != limit and 0 <= (space := block.find(b" ", start)) < end:
        if _WORD.match(block, space + 1):
            space = _end_of_phrase(block, space, width, block[start] == ord("\n"))
        keys.append(block[start:space].lstrip(b"\n"))
        start = space + 1 + size
        values.append(view[space + 1 : start])
    return np.frombuffer(b"".join(values), "<f4").reshape(-1, width), block[start:]


def _end_of_phrase(block: bytes, first: int, width: int, has_line_ends: bool) -> int:
    """Which space ends the key, where the bytes after the `first` could be more words of it.

    Letters read as floats, and floats read out of step, come out absurdly large or small. So the
    key ends at the first space that a sound vector follows.
    """
    space = first
    while space + 4 * width < len(block) and space < first + PHRASE_BYTES:
        sizes = np.abs(np.frombuffer(block, "<f4", width, space + 1))
        with np.errstate(invalid="ignore"):
            is_sound = ((sizes == 0) | ((sizes > 1e-15) & (sizes < 1e6))).all()
        after = space + 1 + 4 * width
        if is_sound and (not has_line_ends or block[after : after + 1] in b"\n"):
            return space
        word = _WORD.match(block, space + 1)
        if not word or "\ufffd" in word[0].decode(errors="replace"):
            break
        space = word.end() - 1
    return first
