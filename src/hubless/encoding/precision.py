"""Encoding in 16 bits, where the machine is faster at that and the vectors stay the same."""

from collections.abc import Sequence
from contextlib import AbstractContextManager, nullcontext
from typing import Any

import numpy as np

from hubless.encoding.encoders import Encoder
from hubless.errors import InputError

AUTO, FLOAT32, BFLOAT16, FLOAT16 = PRECISIONS = "auto", "float32", "bfloat16", "float16"
CHECKED = 8
MAX_ERROR = 0.03  # as a share of a vector's length, which is a cosine of 0.9995
MAX_ERROR_OF_SPREAD = 0.1  # for models whose vectors all lie close together


def computing_in(precision: str, encoder: Encoder) -> AbstractContextManager[Any]:
    """Only the products are rounded. The weights, sums and norms stay as they are."""
    if precision == FLOAT32:
        return nullcontext()
    import torch

    return torch.autocast(encoder.device, getattr(torch, precision))


def choose(asked: str, encoder: Encoder, first: Sequence[str]) -> str:
    """`first` has the first batch, and one more item if there is one."""
    if asked == AUTO:
        fastest = _fastest(encoder.device) if len(first) > encoder.batch_size else FLOAT32
        return fastest if _agrees(fastest, encoder, first[:CHECKED]) else FLOAT32
    if _agrees(asked, encoder, first[:CHECKED]):
        return asked
    raise InputError(
        f"{encoder.origin.model}: gives other vectors in {asked} than in float32, or cannot run "
        "in it here. Use --precision float32."
    )


def _fastest(device: str) -> str:
    if device != "cpu":
        return FLOAT16
    from llvmlite.binding import get_host_cpu_features

    features = get_host_cpu_features()
    return BFLOAT16 if features.get("avx512bf16") or features.get("amx-bf16") else FLOAT32


def _agrees(precision: str, encoder: Encoder, items: Sequence[str]) -> bool:
    if precision == FLOAT32 or not items:
        return True

    def vectors() -> np.ndarray:
        return np.array([one.vector for one in encoder(items) if one.vector is not None], ndmin=2)

    exact = vectors()
    try:
        with computing_in(precision, encoder):
            errors = np.linalg.norm(vectors() - exact, axis=1)
    except (RuntimeError, TypeError):  # an operation has no kernel for it
        return False
    spread = np.linalg.norm(exact - exact.mean(axis=0), axis=1).mean() or np.inf
    is_close = errors < MAX_ERROR * np.linalg.norm(exact, axis=1)
    return bool(is_close.all() and errors.mean() < MAX_ERROR_OF_SPREAD * spread)
