"""Input past each limit is refused in a process whose memory and time are capped."""

import gzip
import io
import json
import os
import subprocess
import sys
import zipfile

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from hubless.formats import limits

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's RLIMIT_DATA")

CAPPED_READER = """
import json, pathlib, resource, sys
resource.setrlimit(resource.RLIMIT_DATA, (2 * 2**30, 2 * 2**30))
resource.setrlimit(resource.RLIMIT_CPU, (30, 30))
from hubless import InputError
from hubless.formats import pairs, records, vectors
readers = {"v": vectors.read_vectors, "p": pairs.read_names, "r": records.read_records}
messages = {}
for path in pathlib.Path(sys.argv[1]).iterdir():
    try:
        readers[path.name[0]](path)
    except InputError as error:
        messages[path.name] = str(error)
print(json.dumps(messages))
"""
EXPECTED = {
    "v-rows": "200,000,000 vectors",
    "v-dimensions": "100,000 dimensions",
    "v-values": "32,000,000,000 values",
    "v-wide-row": "100,000 dimensions",
    "v-long-line.gz": "line or a cell past the limit",
    "v-short-lines": "line 3: has 0 values",
    "v-blank-lines.gz": "500 times its size",
    "v-claim.zip": "500 times its size",
    "v-claim.npy": "is cut off",
    "v-too-big-for-memory.npy": "does not fit in memory",
    "p-size": "268,435,456 bytes",
    "r-size": "2,147,483,648 bytes",
    "r-count.parquet": "50,000,000 records",
    "r-authors.xml": "limit of 20,000 authors",
    "r-entities.xml": "not well-formed",
    "r-strings.bib": "characters in a field",
}


def npy_header(shape):
    buffer = io.BytesIO()
    fields = {"descr": "<f2", "fortran_order": False, "shape": shape}
    np.lib.format.write_array_header_1_0(buffer, fields)
    return buffer.getvalue()


def write_inputs(folder):
    authors = "<author>A</author>" * (limits.MAX_AUTHORS + 1)
    entities = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(10))
    strings = "".join(f"@string{{s{n + 1} = s{n} # s{n}}}\n" for n in range(50))
    files = {
        "v-rows": b"200000001 2\na 1 2\n",
        "v-dimensions": b"1 100001\na 1 2\n",
        "v-values": b"200000000 300\na 1 2\n",
        "v-wide-row": b"a" + b" 1" * 200_000,
        "v-long-line.gz": gzip.compress(b"a" * 2**20) * 4096,
        "v-short-lines": b"9 5000\na" + b" 1" * 5000 + b"\nb" * 10**6,
        "v-blank-lines.gz": gzip.compress(b"a 1 2\n") + gzip.compress(b"\n" * 2**20) * 256,
        "v-claim.npy": npy_header((10**12, 300)),
        "v-too-big-for-memory.npy": npy_header((20_000, 50_000)),
        "p-size": b"a\n",
        "r-size": b"name,title\n",
        "r-authors.xml": f"<dblp><book>{authors}</book></dblp>".encode(),
        "r-entities.xml": f'<!DOCTYPE d [<!ENTITY e0 "ha">{entities}]><d>&e10;</d>'.encode(),
        "r-strings.bib": f"@string{{s0 = {{ha}}}}\n{strings}".encode(),
    }
    for name, data in files.items():
        (folder / name).write_bytes(data)
    for name in ("v-too-big-for-memory.npy", "p-size", "r-size"):
        os.truncate(folder / name, 2**32)  # sparse, so it takes no room
    with zipfile.ZipFile(folder / "v-claim.zip", "w") as archive:
        archive.writestr("a.vec", "a 1 2\n")
        archive.filelist[0].file_size = 2**40
    nulls = pa.table({"name": pa.nulls(limits.MAX_RECORDS + 1)})
    pq.write_table(nulls, folder / "r-count.parquet")


@pytest.fixture(scope="module")
def messages(tmp_path_factory):
    folder = tmp_path_factory.mktemp("limits")
    write_inputs(folder)
    # Each thread's stack and buffers count against the cap.
    threads = dict.fromkeys(["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "POLARS_MAX_THREADS"], "1")
    command = [sys.executable, "-c", CAPPED_READER, folder]
    result = subprocess.run(command, capture_output=True, text=True, env=os.environ | threads)
    assert result.returncode == 0, result.stderr
    return json.loads(result.stdout)


@pytest.mark.parametrize("name", EXPECTED)
def test_refused_within_the_caps(messages, name):
    assert EXPECTED[name] in messages[name]
