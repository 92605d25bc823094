"""Reading vectors beside gensim: the same file, in the same run, with the answers compared.

python -m benchmarks.reading [--rows 200000] [--dimensions 300] [--no-peer]

Each reading has a fresh process, and its times include the imports. The vectors are generated.
"""

import argparse
import tempfile
from pathlib import Path

import xxhash

from benchmarks.harness import Measured, in_fresh_process, measure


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


def load(reader: str, path: Path) -> tuple:
    if reader == "gensim":
        from gensim.models import KeyedVectors

        vectors = KeyedVectors.load_word2vec_format(str(path))
        return vectors.index_to_key, vectors.vectors
    from hubless.formats.vectors import read_vectors

    return read_vectors(path)


def read(reader: str, path: Path) -> Measured:
    """The reading, with a digest of the keys and vectors as its result."""
    run = measure(load, reader, path)
    keys, matrix = run.result
    digest = xxhash.xxh3_64(matrix.data)
    digest.update("\n".join(keys).encode())
    return run._replace(result=digest.hexdigest())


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
    with tempfile.TemporaryDirectory() as folder:
        in_fresh_process(generate, Path(folder), options.rows, options.dimensions)
        for reader, ending in jobs[:2] if options.no_peer else jobs:
            run = in_fresh_process(read, reader, Path(folder, f"vectors.{ending}")).result
            readings.append(run)
            print(
                f"{reader:8} {ending:8} {run.seconds:6.2f} s  {run.cpu_seconds:6.2f} s CPU  "
                f"peak {run.peak_bytes / 1e6:,.0f} MB ({run.peak_bytes / size:.2f}x the vectors)"
            )
    if len({reading.result for reading in readings}) > 1:
        raise SystemExit("The readers' answers differ.")
    print("All answers are identical.")
    if not options.no_peer:
        _, ours, peer = readings
        print(
            f"Text: {peer.seconds / ours.seconds:.1f}x gensim by the clock, "
            f"{peer.cpu_seconds / ours.cpu_seconds:.1f}x by CPU time"
        )


if __name__ == "__main__":
    main()
