"""Reading vectors beside gensim: the same file, in the same run, with the answers compared.

python -m benchmarks.reading [--rows 200000] [--dimensions 300] [--no-peer]

Each reading has a fresh process, and its times include the imports. The vectors are generated.
"""

import argparse
import multiprocessing
import re
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

import xxhash

TARGET_SPEED_UP = 15


class Reading(NamedTuple):
    seconds: float
    cpu_seconds: float
    peak_bytes: int
    digest: str


def generate(folder: Path, rows: int, dimensions: int) -> None:
    """The same vectors as fastText's text, and as Parquet."""
    import numpy as np
    import polars as pl

    from hubless.formats.spaces import Space, write_space

    keys = [f"wört{row}" for row in range(rows)]
    generator = np.random.default_rng(0)
    matrix = np.empty((rows, dimensions), np.float32)
    with (folder / "vectors.vec").open("wb") as text:
        text.write(f"{rows} {dimensions}\n".encode())
        for start in range(0, rows, 20_000):
            block = matrix[start : start + 20_000]
            block[:] = generator.normal(0, 0.3, block.shape).round(5)
            frame = pl.DataFrame(block, orient="row")
            frame.insert_column(0, pl.Series("key", keys[start : start + len(block)]))
            lines = frame.write_csv(
                separator=" ", line_terminator=" \n", include_header=False, float_precision=5
            )
            text.write(lines.encode())
    write_space(folder / "vectors.parquet", Space(keys, matrix))


def read(reader: str, path: Path) -> Reading:
    started, cpu_started = time.perf_counter(), time.process_time()
    if reader == "gensim":
        from gensim.models import KeyedVectors

        vectors = KeyedVectors.load_word2vec_format(str(path))
        keys, matrix = vectors.index_to_key, vectors.vectors
    else:
        from hubless.formats.vectors import read_vectors

        keys, matrix = read_vectors(path)
    seconds, cpu_seconds = time.perf_counter() - started, time.process_time() - cpu_started
    # Unlike ru_maxrss, this peak owes nothing to the parent process.
    [peak_kib] = re.findall(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())
    digest = xxhash.xxh3_64(matrix.data)
    digest.update("\n".join(keys).encode())
    return Reading(seconds, cpu_seconds, 1024 * int(peak_kib), digest.hexdigest())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=200_000)
    parser.add_argument("--dimensions", type=int, default=300)
    parser.add_argument("--no-peer", action="store_true", help="leave out gensim, which is slow")
    options = parser.parse_args()
    size = 4 * options.rows * options.dimensions
    jobs = [("hubless", "parquet"), ("hubless", "vec"), ("gensim", "vec")]
    print(f"{options.rows:,} x {options.dimensions} generated vectors, {size / 1e6:,.0f} MB")
    readings = []
    context = multiprocessing.get_context("spawn")
    with tempfile.TemporaryDirectory() as folder, context.Pool(1, maxtasksperchild=1) as pool:
        pool.apply(generate, (Path(folder), options.rows, options.dimensions))
        for reader, ending in jobs[:2] if options.no_peer else jobs:
            readings.append(pool.apply(read, (reader, Path(folder, f"vectors.{ending}"))))
            seconds, cpu_seconds, peak, _ = readings[-1]
            print(
                f"{reader:8} {ending:8} {seconds:6.2f} s  {cpu_seconds:6.2f} s CPU  "
                f"peak {peak / 1e6:,.0f} MB ({peak / size:.2f}x the vectors)"
            )
    if len({reading.digest for reading in readings}) > 1:
        raise SystemExit("The readers' answers differ.")
    print("All answers are identical.")
    if not options.no_peer:
        _, ours, peer = readings
        print(
            f"Text: {peer.seconds / ours.seconds:.1f}x gensim by the clock, "
            f"{peer.cpu_seconds / ours.cpu_seconds:.1f}x by CPU time (target {TARGET_SPEED_UP}x)"
        )


if __name__ == "__main__":
    main()
