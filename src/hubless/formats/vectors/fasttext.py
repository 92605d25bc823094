"""The words of a whole fastText model, whose vectors gensim sums from their subwords'."""

import mmap
import struct
from pathlib import Path
from typing import BinaryIO

import numpy as np

from hubless.errors import InputError
from hubless.formats import limits
from hubless.formats.extras import require
from hubless.formats.spaces import Space
from hubless.formats.streams import reporting_damage
from hubless.formats.vectors.arrays import read_only_array
from hubless.formats.vectors.request import Request

MAGIC = b"\xba\x16\x4f\x2f"
_SETTINGS = struct.Struct("<8i")


def is_model(head: bytes) -> bool:
    """Models from before 2017 have no magic number, and start with their settings."""
    if head.startswith(MAGIC) or len(head) < _SETTINGS.size:
        return head.startswith(MAGIC)
    width, window, *_, loss, model = _SETTINGS.unpack_from(head)
    return 0 < width <= limits.MAX_DIMENSIONS and window > 0 and 0 < loss < 5 and 0 < model < 4


def read(request: Request, file: BinaryIO) -> Space:
    gensim = require(request.path, "a whole fastText model", "gensim.models.fasttext")
    with reporting_damage(request.path, AssertionError, struct.error, OverflowError):
        _check_vocabulary(request, file)
        try:
            words = gensim.load_facebook_vectors(str(Path(file.name).absolute()))
        except NotImplementedError as error:
            raise InputError(
                f"{request.path}: is a supervised or quantized fastText model, which gensim does "
                "not read. Give the .vec file that goes with it."
            ) from error
    matrix = read_only_array(request, np.asarray(words.vectors)).matrix
    return Space(words.index_to_key[: len(matrix)], matrix)


def _check_vocabulary(request: Request, file: BinaryIO) -> None:
    """In a model that is cut off here, gensim would wait for ever for the end of a word."""
    with mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as model:
        settings, counts, place = (8, 64, 92) if model[:4] == MAGIC else (0, 56, 76)
        [width], [words] = (struct.unpack_from("<I", model, at) for at in (settings, counts))
        limits.check_shape(request.path, words, width, None)
        for _ in range(words):
            if (end := model.find(b"\0", place)) < 0:
                raise EOFError("it ends inside its vocabulary")
            place = end + 10  # past the word's count and type
