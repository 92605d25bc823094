import gzip
import hashlib
import logging
import random
import time
import traceback
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import pytest
from corpora import tokens_of
from hypothesis import given, settings
from hypothesis import strategies as st
from loopback import Fault, serve

from hubless import __version__
from hubless.downloads.client import CHUNK_BYTES, download
from hubless.downloads.fetching import fetch
from hubless.downloads.receipts import read_receipt
from hubless.errors import InputError
from hubless.formats.vectors import read_vectors

ROWS = [f"wörd{row} {row} 0.5 \n".encode() for row in range(20_000)]
DATA = b"20000 2\n" + b"".join(ROWS)
CHANGED = DATA.replace(b"0.5", b"0.7")
DIGEST = hashlib.sha256(DATA).hexdigest()
PART = CHUNK_BYTES + 1000
DATED = {"ETag": 'W/"weak"', "Last-Modified": "Mon, 01 Jan 2024 00:00:00 GMT"}


@pytest.fixture(autouse=True)
def pauses(monkeypatch, tmp_path_factory):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.mktemp("cache")))
    taken = []
    monkeypatch.setattr("urllib3.util.retry.time", SimpleNamespace(sleep=taken.append))
    return taken


@pytest.fixture
def server(tmp_path_factory):
    folder = tmp_path_factory.mktemp("served")
    (folder / "words.vec").write_bytes(DATA)
    with serve(folder) as server:
        yield server


@pytest.fixture
def destination(tmp_path):
    return tmp_path / "my dätä" / "words.vec"


def ranges(server):
    return [headers["Range"] for _, headers in server.requests]


def kept(destination):
    return [path for path in destination.parent.iterdir() if path.suffix not in (".lock", ".json")]


def test_fetches_once_and_reports_progress(server, destination, caplog):
    with caplog.at_level(logging.INFO, "hubless"):
        for _ in range(2):
            download(server.url("words.vec"), destination, sha256=DIGEST.upper())
    assert destination.read_bytes() == DATA
    assert len(server.requests) == 1
    assert kept(destination) == [destination]
    assert {record.total for record in caplog.records} == {len(DATA)}


def test_a_copy_placed_by_hand_is_used_as_it_is(server, tmp_path):
    (tmp_path / "mine.vec").write_text("mine 1")
    assert (
        download(server.url("gone"), tmp_path / "mine.vec", sha256=DIGEST).read_text() == "mine 1"
    )
    assert not server.requests


def test_two_runs_fetch_one_copy(server, destination):
    server.faults += [Fault(delay=0.2)]
    with ThreadPoolExecutor() as pool:
        paths = pool.map(download, [server.url("words.vec")] * 2, [destination] * 2)
    assert [path.read_bytes() for path in paths] == [DATA, DATA]
    assert len(server.requests) == 1


@pytest.mark.parametrize("headers", [{}, DATED], ids=["by tag", "by date"])
@pytest.mark.parametrize("stall", [False, True], ids=["cut", "stalled"])
def test_resumes_by_range(server, destination, headers, stall):
    server.faults += [Fault(cut_after=PART, stall=stall, headers=headers), Fault(headers=headers)]
    download(server.url("words.vec"), destination, timeout=0.5)
    assert destination.read_bytes() == DATA
    assert ranges(server)[1:] in ([f"bytes={PART}-"], [f"bytes={CHUNK_BYTES}-"])


def test_breaks_that_get_further_do_not_use_up_the_attempts(server, destination):
    server.faults += [Fault(cut_after=CHUNK_BYTES)] * 4
    assert download(server.url("words.vec"), destination, attempts=2).read_bytes() == DATA
    assert len(server.requests) == 5


@pytest.mark.parametrize(
    ("later", "expected"),
    [
        ([Fault(ignore_range=True)], DATA),
        ([Fault(body=CHANGED)], CHANGED),
        ([Fault(body=CHANGED, ignore_if_range=True), Fault(body=CHANGED)], CHANGED),
        ([Fault(body=ROWS[0], ignore_if_range=True), Fault(body=ROWS[0])], ROWS[0]),
        ([Fault(headers={"Content-Range": f"bytes 5-{len(DATA) - 1}/{len(DATA)}"})], DATA),
    ],
    ids=["ranges ignored", "changed", "If-Range ignored", "shrunk", "another range"],
)
def test_never_joins_parts_that_do_not_belong_together(server, destination, later, expected):
    server.faults += [Fault(cut_after=PART), *later]
    assert download(server.url("words.vec"), destination).read_bytes() == expected


def test_starts_again_where_the_server_gives_no_version(server, destination):
    server.faults += [Fault(cut_after=PART, headers={"ETag": None}), Fault(body=CHANGED)]
    assert download(server.url("words.vec"), destination).read_bytes() == CHANGED
    assert ranges(server) == [None, None]


@pytest.mark.parametrize("served", [DATA, CHANGED], ids=["same", "changed meanwhile"])
def test_the_next_run_resumes(server, destination, served):
    server.faults += [Fault(cut_after=CHUNK_BYTES), Fault(body=served)]
    with pytest.raises(InputError, match=f"resumes after {CHUNK_BYTES:,} bytes"):
        download(server.url("words.vec"), destination, attempts=1)
    assert not destination.exists()
    assert download(server.url("words.vec"), destination).read_bytes() == served
    assert ranges(server) == [None, f"bytes={CHUNK_BYTES}-"]
    assert kept(destination) == [destination]


def test_a_part_from_another_address_is_not_resumed(server, destination):
    server.faults += [Fault(cut_after=PART, headers=DATED), Fault(body=CHANGED, headers=DATED)]
    with pytest.raises(InputError):
        download(server.url("words.vec"), destination, attempts=1)
    assert download(server.url("other.vec"), destination).read_bytes() == CHANGED


def test_the_user_agent_carries_the_users_contact(server, tmp_path, monkeypatch):
    for name, contact in [("a", ""), ("b", "me@example.org\n")]:
        monkeypatch.setenv("HUBLESS_CONTACT", contact)
        download(server.url("words.vec"), tmp_path / name)
    agents = [headers["User-Agent"] for _, headers in server.requests]
    assert agents == [f"hubless/{__version__}", f"hubless/{__version__} (me@example.org)"]
    server.faults.append(Fault(status=403))
    with pytest.raises(InputError, match=r"403 Forbidden.*set HUBLESS_CONTACT"):
        download(server.url("words.vec"), tmp_path / "c")


def test_backs_off_and_heeds_retry_after(server, destination, pauses):
    server.faults += [Fault(status=503)] * 3 + [Fault(status=429, headers={"Retry-After": "9999"})]
    assert download(server.url("words.vec"), destination).read_bytes() == DATA
    assert pauses == [2, 4, 60]


@pytest.mark.parametrize("name", ["words.vec", "words.vec.gz"])
def test_compression_on_the_way_is_undone_but_a_gz_file_stays_one(server, tmp_path, name):
    packed = gzip.compress(DATA)
    server.faults += [Fault(body=packed, headers={"Content-Encoding": "gzip"})]
    fetched = download(server.url(name), tmp_path / name).read_bytes()
    assert fetched == (packed if name.endswith(".gz") else DATA)


HTML = {"Content-Type": "text/html; charset=utf-8"}
REFUSALS = {
    "gone": ([Fault(status=404)], {}, "answered 404", 1),
    "busy": ([Fault(status=500)] * 9, {}, "answered 500", 3),
    "page": ([Fault(body=b"\n<!DOCTYPE html><p>Sign in")], {}, "HTML", 1),
    "fragment": ([Fault(body=b"<h1>Quota exceeded</h1>", headers=HTML)], {}, "HTML", 1),
    "empty": ([Fault(body=b"")], {}, "is empty", 1),
    "checksum": ([Fault(body=CHANGED)], {"sha256": DIGEST}, "SHA-256", 1),
    "silent": ([Fault(cut_after=0, stall=True)] * 9, {"timeout": 0.1}, "silent", 3),
    "always cut": ([Fault(cut_after=PART, headers={"ETag": None})] * 9, {}, "broke off", 3),
    "loop": ([Fault(status=302, headers={"Location": "/words.vec"})] * 40, {}, "redirects", 31),
}


@pytest.mark.parametrize(("faults", "options", "cause", "asked"), REFUSALS.values(), ids=REFUSALS)
def test_failure_names_the_source_and_caches_nothing(
    server, destination, faults, options, cause, asked
):
    server.faults += faults
    with pytest.raises(InputError, match=cause) as refusal:
        download(server.url("words.vec"), destination, attempts=3, **options)
    assert str(refusal.value).startswith(server.url("words.vec"))
    assert str(refusal.value).endswith(f"by hand at {destination}")
    assert kept(destination) == []
    assert len(server.requests) == asked


def test_text_in_place_of_an_archive_is_refused(server, tmp_path):
    server.faults += [Fault(body=b"Too many downloads today")]
    with pytest.raises(InputError, match=r"text, not a \.zip"):
        download(server.url("base.zip"), tmp_path / "base.zip")
    assert not (tmp_path / "base.zip").exists()


def test_data_mislabelled_as_html_is_kept(server, destination):
    server.faults += [Fault(headers=HTML)]
    assert download(server.url("words.vec"), destination).read_bytes() == DATA


def test_an_address_of_another_scheme_is_refused(server, destination):
    with pytest.raises(InputError, match="not a valid http"):
        download(server.url("words.vec").replace("http", "ftp"), destination)


@pytest.mark.parametrize("fault", [Fault(status=404), Fault(delay=1)], ids=["gone", "silent"])
def test_credentials_stay_out_of_the_message_and_the_log(server, destination, fault, caplog):
    server.faults += [fault] * 2
    url = server.url("words.vec?token=secret#secret").replace("//", "//me:secret@")
    with pytest.raises(InputError, match="404" if fault.status == 404 else "silent") as refusal:
        download(url, destination, attempts=2, timeout=0.2 if fault.delay else 60)
    assert str(refusal.value).startswith(f"{server.url('words.vec')}: ")
    assert "secret" not in "".join(traceback.format_exception(refusal.value)) + caplog.text


def test_a_destination_that_cannot_be_written(server, tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(InputError, match="by hand"):
        download(server.url("words.vec"), tmp_path / "file" / "words.vec")


def test_the_head_is_all_that_is_fetched(server, destination):
    server.faults += [Fault(cut_after=PART, stall=True)]
    download(server.url("words.vec"), destination, head_lines=11, attempts=1)
    assert destination.read_bytes() == b"20000 2\n" + b"".join(ROWS[:10])
    assert len(read_vectors(destination, limit=10).keys) == 10


@settings(max_examples=20)
@given(st.integers(1, 21_000), st.lists(st.tuples(st.integers(0, len(DATA)), st.booleans())))
def test_the_head_survives_any_breaks(tmp_path_factory, lines, breaks):
    folder = tmp_path_factory.mktemp("head")
    (folder / "words.vec").write_bytes(DATA)
    with serve(folder) as server:
        server.faults += [Fault(cut_after=cut, ignore_range=ignore) for cut, ignore in breaks]
        head = download(server.url("words.vec"), folder / "head", head_lines=lines, attempts=99)
    assert head.read_bytes() == b"".join(DATA.splitlines(keepends=True)[:lines])


def test_a_file_that_a_cut_would_ruin_comes_whole(server, tmp_path):
    packed = gzip.compress(b"2 1\na \0\0\0\0\n" + DATA)
    server.faults += [Fault(body=packed)]
    assert download(server.url("v.gz"), tmp_path / "v.gz", head_lines=2).read_bytes() == packed
    checked = download(server.url("words.vec"), tmp_path / "v", head_lines=2, sha256=DIGEST)
    assert checked.read_bytes() == DATA


@pytest.mark.parametrize("lines", [11, 9000, 10**6])
def test_the_head_of_a_gz_file(server, tmp_path, lines):
    noise = random.Random(0)
    rows = [b"w%d %r\n" % (row, noise.random()) for row in range(20_000)]
    (server.folder / "v.vec.gz").write_bytes(packed := gzip.compress(b"".join(rows)))
    # It is resumed once, and the end comes only to a third request.
    server.faults += [Fault(cut_after=CHUNK_BYTES), Fault(cut_after=len(packed) // 2)]
    head = download(server.url("v.vec.gz"), tmp_path / "v.vec.gz", head_lines=lines)
    assert gzip.decompress(head.read_bytes()) == b"".join(rows[:lines])
    assert len(server.requests) == {11: 1, 9000: 2, 10**6: 3}[lines]
    assert read_receipt(head).head_lines == (lines if lines < len(rows) else None)


def test_a_host_gets_three_connections_at_most(server, tmp_path):
    server.faults += [Fault(delay=60)] * 3
    with ThreadPoolExecutor(5) as pool:
        jobs = [pool.submit(download, server.url("words.vec"), tmp_path / n) for n in "abcde"]
        deadline = time.monotonic() + 30
        while len(server.requests) < 3 and time.monotonic() < deadline:
            time.sleep(0.02)
        time.sleep(0.5)
        at_once = len(server.requests)
        server.closing.set()  # which ends the delays
    assert at_once == 3
    assert [job.result().read_bytes() for job in jobs] == [DATA] * 5


def test_a_cache_that_cannot_be_written_stops_no_download(server, tmp_path, monkeypatch):
    (tmp_path / "file").touch()
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "file"))
    assert download(server.url("words.vec"), tmp_path / "v").read_bytes() == DATA


def test_what_was_fetched_is_noted_without_secrets(server, destination):
    moved = Fault(status=302, body=b"", headers={"Location": "/2024/words.vec?signed=secret"})
    server.faults += [moved, Fault(headers=DATED)]
    download(server.url("latest?token=secret").replace("//", "//me:secret@"), destination)
    receipt = read_receipt(destination)
    assert receipt[:2] == (server.url("latest"), server.url("2024/words.vec"))
    assert receipt[3:] == (DATED["Last-Modified"], DATED["ETag"], len(DATA), DIGEST, None)
    assert receipt.fetched.endswith("+00:00")
    assert not any(b"secret" in path.read_bytes() for path in destination.parent.iterdir())
    destination.write_text("by hand 1")
    assert read_receipt(destination) is None


def serve_shards(server, shards):
    for name, data in shards.items():
        (server.folder / name).write_bytes(data)
    lines = (f"{hashlib.sha256(data).hexdigest()}  {name}\n" for name, data in shards.items())
    (server.folder / "SHA256SUMS").write_text("".join(lines))


def test_a_list_of_checksums_brings_its_shards(server, tmp_path):
    def passages(corpus):
        return tokens_of(corpus).encode().splitlines()

    serve_shards(server, {"p10 b.txt.gz": gzip.compress(b"three\n"), "p9.txt": b"one\ntwo"})
    listing = tmp_path / "SHA256SUMS"
    server.faults += [Fault(), Fault(), Fault(body=gzip.compress(b"other"))]
    with pytest.raises(InputError, match=r"p10%20b\.txt\.gz.*SHA-256"):
        fetch(server.url("x/SHA256SUMS"), listing, None)
    with pytest.raises(InputError, match="1 of its shards are missing"):
        passages(listing)
    fetch(server.url("x/SHA256SUMS"), listing, None)
    assert len(server.requests) == 4
    for corpus in (listing, tmp_path):
        assert passages(corpus) == [b"one", b"two", b"three"]
    listing.unlink()
    assert passages(tmp_path) == [b"one", b"two", b"three"]


@pytest.mark.parametrize(
    ("line", "message"),
    [(f"{DIGEST}  ../words.vec", "points outside"), ("md5 x", "line 1: is not")],
)
def test_a_bad_list_of_checksums_fetches_nothing(server, tmp_path, line, message):
    server.faults += [Fault(body=line.encode())]
    with pytest.raises(InputError, match=message):
        fetch(server.url("SHA256SUMS"), tmp_path / "SHA256SUMS", None)
    assert len(server.requests) == 1
