"""Exact products of int8 matrices, by ONNX Runtime, which has a kernel for each kind of CPU."""

import os
import sys
import threading
import timeit
from functools import cache
from typing import Any

import numpy as np

# Without VNNI, x86 adds two products in 16 bits, which is exact only if one side has 7.
LEFT_LEVELS, RIGHT_LEVELS = 63, 127
MAX_WIDTH = 2**31 // (2 * LEFT_LEVELS + 1) // RIGHT_LEVELS
MAX_TIME_SHARE = 0.75  # of float32's, for the rest of the first pass to pay
NO_TELEMETRY = "ORT_DISABLE_TELEMETRY"
_ZERO = np.array(LEFT_LEVELS + 1, np.uint8)
_first_use = threading.Lock()


def unsigned(left: np.ndarray) -> np.ndarray:
    """The left matrix as `product` takes it. The fast kernels are unsigned times signed."""
    return left.view(np.uint8) + _ZERO


def product(left: np.ndarray, right: np.ndarray, out: np.ndarray) -> None:
    """Write the products of the rows of `left` with those of `right` to `out`, which is int32."""
    binding = _session().io_binding()
    for name, array in (("left", left), ("right", right), ("zero", _ZERO)):
        binding.bind_cpu_input(name, array)
    binding.bind_output("out", "cpu", 0, np.int32, out.shape, out.ctypes.data)
    _session().run_with_iobinding(binding)


def is_faster() -> bool:
    """Whether `product` may be used, is exact, and beats float32 on this CPU."""
    with _first_use:
        return _is_faster()


@cache
def _is_faster() -> bool:
    # Telemetry can be turned off only before the first import.
    if "onnxruntime" in sys.modules and os.environ.get(NO_TELEMETRY) != "1":
        return False
    left, right = np.full((256, 256), LEFT_LEVELS), np.full((512, 256), RIGHT_LEVELS)
    floats = left.astype(np.float32), right.astype(np.float32).T, np.empty((256, 512), np.float32)
    bytes_ = unsigned(left.astype(np.int8)), right.astype(np.int8), np.empty((256, 512), np.int32)
    try:
        seconds = min(timeit.repeat(lambda: product(*bytes_), number=1, repeat=7))
    except ImportError:  # it has no build for some platforms
        return False
    usual = min(timeit.repeat(lambda: np.matmul(*floats), number=1, repeat=7))
    return seconds < MAX_TIME_SHARE * usual and np.array_equal(bytes_[2], floats[2])


@cache
def _session() -> Any:
    os.environ[NO_TELEMETRY] = "1"
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1  # the search has its own
    options.enable_cpu_mem_arena = False
    return onnxruntime.InferenceSession(_model(), options, ["CPUExecutionProvider"])


def _model() -> bytes:
    """out = MatMulInteger(left, Transpose(right), zero), with the field numbers of onnx.proto."""

    def node(operator: bytes, output: bytes, *inputs: bytes) -> bytes:
        return _message(*((1, name) for name in inputs), (2, output), (4, operator))

    def tensor(name: bytes, element_type: int) -> bytes:
        return _message((1, name), (2, _message((1, _message((1, element_type))))))

    uint8, int8, int32 = 2, 3, 6
    graph = _message(
        (1, node(b"Transpose", b"columns", b"right")),
        (1, node(b"MatMulInteger", b"out", b"left", b"columns", b"zero")),
        (2, b"product"),
        (11, tensor(b"left", uint8)),
        (11, tensor(b"right", int8)),
        (11, tensor(b"zero", uint8)),
        (12, tensor(b"out", int32)),
    )
    return _message((1, 8), (7, graph), (8, _message((2, 13))))  # IR version 8, operator set 13


def _message(*fields: tuple[int, int | bytes]) -> bytes:
    """A protocol buffer, for numbers below 128 and fields shorter than 2¹⁴ bytes."""
    return b"".join(
        bytes([field << 3, value])
        if isinstance(value, int)
        else bytes([field << 3 | 2, len(value) & 127 | 128, len(value) >> 7]) + value
        for field, value in fields
    )
