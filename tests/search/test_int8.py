"""The first pass in int8 changes no answer, and its library sends nothing."""

import os
import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from hubless.search import engine, int8, kernels
from hubless.search.ranks import Answers


@given(
    st.tuples(*[st.sampled_from([1, 2, 15, 65])] * 2, st.sampled_from([1, 3, 64, 385, 4100])),
    st.sampled_from([(1, 1), (1, -1), (-1, 1), (-1, -1), None]),
)
def test_products_are_exact_even_at_the_largest_values(shape, signs):
    rng, (height, count, width) = np.random.default_rng(0), shape
    left, right = (
        np.full((rows, width), sign * top) if signs else rng.integers(-top, top + 1, (rows, width))
        for rows, top, sign in zip(
            (height, count), (int8.LEFT_LEVELS, int8.RIGHT_LEVELS), signs or (0, 0), strict=True
        )
    )
    out = np.empty((height, count), np.int32)
    int8.product(int8.unsigned(left.astype(np.int8)), right.astype(np.int8), out)
    np.testing.assert_array_equal(out, left @ right.T)


AWKWARD = {
    "plain": lambda vectors, rng: vectors,
    "one huge axis": lambda vectors, rng: vectors * np.r_[1e4, np.ones(vectors.shape[1] - 1)],
    "lengths far apart": lambda vectors, rng: vectors * 10 ** rng.uniform(-6, 6, (len(vectors), 1)),
    "tight clusters": lambda vectors, rng: 1e-3 * vectors + rng.integers(2, size=(len(vectors), 1)),
    "ties and zeros": lambda vectors, rng: (vectors / 5).round(),
    "subnormal": lambda vectors, rng: vectors * 1e-310,
    # Every value is rounded the same way, so that the errors add up and meet their bound.
    "halves": lambda vectors, rng: np.c_[np.full(len(vectors), 127), vectors[:, 1:].round() + 0.49],
}


@pytest.mark.parametrize("kind", [kernels.PLAIN, kernels.LINEAR, kernels.PROXIMITY, kernels.RATIO])
@pytest.mark.parametrize("data", AWKWARD)
def test_both_first_passes_give_the_same_bits(data, kind, monkeypatch):
    monkeypatch.setattr(engine, "INT8_MAX_DOUBT", np.inf)
    rng = np.random.default_rng(0)
    queries, labels = (AWKWARD[data](rng.normal(size=(count, 40)), rng) for count in (70, 900))
    cost = engine.Cost(kind, rng.uniform(1, 2, (2, 900)), rng.uniform(1, 2, (2, 70)))
    how = {"cost": cost, "answers": Answers(np.arange(70), rng.integers(900, size=70))}
    quantised, usual = (
        engine.search(queries, labels, 7, **how, plain_k=3, tile=(32, 256), in_int8=choice)
        for choice in (True, False)
    )
    for one, other in zip(quantised, usual, strict=True):
        np.testing.assert_array_equal(one, other)


@pytest.mark.parametrize(("data", "tiles"), [("plain", 10), ("tight clusters", 1)])
def test_float32_takes_over_where_the_bounds_leave_too_much_doubt(data, tiles, monkeypatch):
    calls, product, rng = [], int8.product, np.random.default_rng(0)
    monkeypatch.setattr(int8, "product", lambda *arrays: calls.append(product(*arrays)))
    queries, labels = (AWKWARD[data](rng.normal(size=(count, 100)), rng) for count in (50, 10_240))
    found = engine.search(queries, labels, 10, threads=1, in_int8=True)
    assert len(calls) == tiles
    np.testing.assert_array_equal(
        found.labels, engine.search(queries, labels, 10, in_int8=False)[0]
    )


def run(code):
    environment = os.environ | {int8.NO_TELEMETRY: "0"}
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, env=environment)
    assert not done.returncode, done.stderr
    return done.stdout.decode().split()


def test_telemetry_is_turned_off_before_the_library_is_imported():
    code = """
import os, sys
class Spy:
    def find_spec(self, name, *_):
        if name == "onnxruntime":
            print(os.environ["ORT_DISABLE_TELEMETRY"])
            raise ImportError
sys.meta_path.insert(0, Spy())
from hubless.search import int8
print(int8.is_faster())
"""
    assert run(code) == ["1", "False"]


def test_a_copy_that_was_imported_with_telemetry_on_is_not_used():
    code = """
import sys, types
sys.modules["onnxruntime"] = types.ModuleType("onnxruntime")  # any use of it would raise
from hubless.search import int8
print(int8.is_faster())
"""
    assert run(code) == ["False"]


def test_the_installed_version_documents_that_switch():
    from importlib.metadata import files

    [privacy] = [file for file in files("onnxruntime") if file.name == "Privacy.md"]
    assert f"{int8.NO_TELEMETRY}=1" in privacy.read_text()
