import os
import pickle
import re
import traceback
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import quote

import numpy as np
import postgres_server
import pytest
from indexes import KEYS, LABELS, QUERIES, assert_same_answers, fitted
from postgres_server import PASSWORD
from typer.testing import CliRunner

from hubless import InputError
from hubless.cli.app import app
from hubless.index.index import Index


@pytest.fixture(scope="module")
def server():
    with postgres_server.running() as server:
        yield server


@pytest.mark.parametrize("keys", [KEYS, np.arange(400) * 2**40], ids=["text", "numbers"])
@pytest.mark.parametrize("method", ["ridge-yx", "ridge-yx+csls", "ridge-yx+nicdm"])
def test_it_gives_the_exact_answers_through_any_changes(method, keys, server):
    index = Index(fitted(method), LABELS[:0], backend=server.url)
    assert index.search(QUERIES[:2])[0].shape == (2, 0)
    index.add(LABELS[:200], keys[:200])
    index.add(LABELS[200:], keys[200:])
    index.remove(keys[np.r_[50:150, 393:396]])
    index.add(LABELS[60:61], keys[393:394])
    rows = np.r_[:50, 150:393, 396:400]
    rebuilt = Index(fitted(method), LABELS[np.r_[rows, 60]], keys[np.r_[rows, 393]])
    assert index.keys.tolist() == rebuilt.keys.tolist()
    assert_same_answers(index, rebuilt)
    np.testing.assert_equal(index.search(QUERIES[:1], 10**30), rebuilt.search(QUERIES[:1], 400))


@pytest.mark.parametrize("method", ["ridge-yx", "ridge-yx+csls", "ridge-yx+nicdm"])
def test_plain_sql_ranks_with_the_correction(method, server):
    matcher = fitted(method)
    index = Index(matcher, LABELS[:9], KEYS[:9], f"{server.url}?table=labels")
    index.add(LABELS[9:], KEYS[9:])
    statement = "SELECT key FROM labels ORDER BY embedding <#> $1::vector LIMIT 10"
    embedded = matcher.embed(LABELS[:1]).queries(QUERIES[:5])
    found = [[key for (key,) in server.query(statement, str(row.tolist()))] for row in embedded]
    assert found == Index(matcher, LABELS, KEYS).search(QUERIES[:5])[0].tolist()


@pytest.mark.parametrize("name", ['x"; DROP TABLE mine; --', "100% $1 {a} it's", "Käse-Brot"])
def test_a_tables_name_stays_text(name, server):
    server.query("CREATE TABLE IF NOT EXISTS mine AS SELECT 1")
    url = f"{server.url}?table={quote(name)}&sslmode=disable"
    index = Index(fitted("ridge-yx"), LABELS[1:], KEYS[1:], url)
    index.add(LABELS[:1], KEYS[:1])
    index.remove(KEYS[1:2])
    assert index.search(QUERIES[:1], 1)[0] == "t0"
    assert {(name,), ("mine",)} <= set(server.query("SELECT tablename FROM pg_tables"))


def test_bad_input_is_refused_and_changes_nothing(server):
    matcher, url = fitted("ridge-yx"), f"{server.url}?table=kept"
    server.query("CREATE TABLE theirs AS SELECT 1")
    index = Index(matcher, LABELS[:50], KEYS[:50], url)
    for call, message in [
        (lambda: index.add(LABELS[:2], ["new", "t7"]), "already has 't7'"),
        (lambda: index.add(LABELS[:1], [77]), "are text, unlike 77"),
        (lambda: index.remove(["t1", "absent"]), "does not have 'absent'"),
        (lambda: Index(matcher, LABELS[:2], ["a", "b\0"], url), "cannot hold"),
        (lambda: Index(matcher, LABELS, backend=url + 60 * "x"), "1 to 63 bytes"),
        (lambda: Index(matcher, LABELS, backend=f"{server.url}?table=theirs"), "would be lost"),
        (lambda: Index(fitted("ridge-yx+sinkhorn"), LABELS, backend=url), "cannot hold the corr"),
    ]:
        with pytest.raises(InputError, match=message):
            call()
    assert_same_answers(index, Index(matcher, LABELS[:50], KEYS[:50]))
    assert server.query("TABLE theirs") == [(1,)]
    Index(fitted("ridge-yx+csls"), LABELS, backend=url)
    with pytest.raises(InputError, match="belongs to another index"):
        index.search(QUERIES[:1])


def test_the_password_is_neither_stored_nor_shown(server, tmp_path, monkeypatch):
    index = Index(fitted("ridge-yx"), LABELS, backend=server.url)
    index.save(tmp_path)
    stored = [file.read_bytes() for file in tmp_path.rglob("*.*")]
    assert not any(b"s3cr" in one for one in [*stored, pickle.dumps(index), repr(index).encode()])
    monkeypatch.setenv("PGPASSFILE", str(tmp_path / "none"))
    monkeypatch.delenv("PGPASSWORD", raising=False)
    with pytest.raises(InputError, match="PGPASSWORD"):
        len(Index.load(tmp_path))
    monkeypatch.setenv("PGPASSWORD", PASSWORD)
    assert_same_answers(Index.load(tmp_path), pickle.loads(pickle.dumps(index)))

    place = f"127.0.0.1:{server.port}/postgres"
    for password in ("wrong-s3cr", "a@s3cr", "a/s3cr", "%zzs3cr"):
        with pytest.raises(InputError) as refusal:
            Index(fitted("ridge-yx"), LABELS, backend=f"postgresql://tester:{password}@{place}")
        assert "s3cr" not in "".join(traceback.format_exception(refusal.value))


def test_the_commands_keep_one_table_for_a_folder(server, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PGPASSWORD", PASSWORD)
    fitted("ridge-yx+csls").save("model")
    np.save("labels.npy", LABELS)
    np.save("queries.npy", QUERIES[:20])

    def run(line):
        return CliRunner().invoke(app, line.split(), catch_exceptions=False).output

    said = {run(f"index model labels.npy -o there --backend {server.url}") for _ in range(2)}
    assert len(said) == 1
    assert re.fullmatch(r"Saved there: .* table 'hubless_\w+' of [\w:/.]+\n", said.pop())
    run("index model labels.npy -o here")
    assert run("search there queries.npy") == run("search here queries.npy")


def test_threads_search_while_one_adds(server):
    matcher, asked = fitted("ridge-yx+csls"), QUERIES[396:]
    index = Index(matcher, LABELS[:100], backend=server.url)
    allowed = {Index(matcher, LABELS[:n]).search(asked)[1].tobytes() for n in (100, 250, 400)}
    with ThreadPoolExecutor(3) as pool:
        searches = [pool.submit(index.search, asked) for _ in range(20)]
        index.add(LABELS[100:250])
        index.add(LABELS[250:])
    assert {search.result()[1].tobytes() for search in searches} <= allowed


@pytest.mark.parametrize("write", ["add", "rebuild"])
def test_a_server_that_goes_away_in_a_write_keeps_the_table_as_it_was(write, server, monkeypatch):
    matcher, url = fitted("ridge-yx+csls"), f"{server.url}?table=crashing"
    index = Index(matcher, LABELS[:100], backend=url)
    with monkeypatch.context() as patch:
        patch.setattr("hubless.index.postgres.WRITTEN_AT_ONCE", 50)
        patch.setattr("hubless.progress.report", lambda _, done, __: done == 250 and server.crash())
        with pytest.raises(InputError, match=rf"127.0.0.1:{server.port}.*Nothing was changed"):
            index.add(LABELS[100:]) if write == "add" else Index(matcher, LABELS, backend=url)
    with pytest.raises(InputError, match="refused"):
        index.search(QUERIES[:1])
    server.start()
    assert_same_answers(index, Index(matcher, LABELS[:100]))
    index.add(LABELS[100:])
    assert_same_answers(index, Index(matcher, LABELS))


def test_it_gives_back_the_vectors_that_the_exact_back_end_does(server):
    exact, table = (Index(fitted("ridge-yx"), LABELS, KEYS, one) for one in ("exact", server.url))
    wanted = [*KEYS[::-7], "absent"]
    assert exact.vectors_of(wanted)[0].tolist() == KEYS[::-7][::-1].tolist()
    np.testing.assert_equal(table.vectors_of(wanted), exact.vectors_of(wanted))


@pytest.mark.parametrize("method", ["ridge-yx+csls", "ridge-xy"], ids=["same width", "another"])
def test_a_rebuild_keeps_the_users_columns_indexes_and_grants(method, server):
    table = f"own_{len(method)}"
    url = f"{server.url}?table={table}"
    Index(fitted("ridge-yx"), LABELS[:300], KEYS[:300], url)
    server.query(
        f"ALTER TABLE {table} ADD note text; UPDATE {table} SET note = 'on ' || key; "
        f"CREATE INDEX {table}_notes ON {table} (note); GRANT SELECT ON {table} TO PUBLIC; "
        f"CREATE INDEX {table}_hnsw ON {table} USING hnsw (embedding vector_ip_ops)"
    )
    rows = np.arange(399, 99, -1)
    rebuilt = Index(fitted(method), LABELS[rows], KEYS[rows], url)
    assert rebuilt.keys.tolist() == KEYS[rows].tolist()
    assert_same_answers(rebuilt, Index(fitted(method), LABELS[rows], KEYS[rows]))
    notes = server.query(f"SELECT key, note FROM {table} WHERE note IS NOT NULL")
    assert set(notes) == {(key, f"on {key}") for key in KEYS[100:300]}
    assert len(server.query("SELECT 1 FROM pg_indexes WHERE tablename = $1", table)) == 3
    assert server.query("SELECT has_table_privilege('public', $1, 'SELECT')", table) == [(True,)]


def test_a_users_hnsw_index_changes_no_answer(server):
    url = f"{server.url}?table=hnsw&options={quote('-c enable_seqscan=off')}"
    index = Index(fitted("ridge-yx+csls"), LABELS, KEYS, url)
    server.query("CREATE INDEX ON hnsw USING hnsw (embedding vector_ip_ops)")
    assert_same_answers(index, Index(fitted("ridge-yx+csls"), LABELS, KEYS), k=100)


def test_a_rebuild_whose_save_fails_leaves_the_working_index(server, tmp_path, monkeypatch):
    monkeypatch.setenv("PGPASSWORD", PASSWORD)
    url = f"{server.url}?table=working"
    Index(fitted("ridge-yx"), LABELS[:100], backend=url, output=tmp_path)

    def full_disk(*_):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr("hubless.index.folder.save_models", full_disk)
    with pytest.raises(InputError, match="No space"):
        Index(fitted("ridge-xy"), LABELS, backend=url, output=tmp_path)
    assert_same_answers(Index.load(tmp_path), Index(fitted("ridge-yx"), LABELS[:100]))


def test_a_schema_and_sqlalchemys_url(server, tmp_path, monkeypatch):
    monkeypatch.setenv("PGPASSWORD", PASSWORD)
    server.query('CREATE SCHEMA "My app"')
    url = server.url.replace("postgresql:", "postgresql+psycopg2:") + "?table=My%20app.labels"
    for _ in range(2):
        Index(fitted("ridge-yx"), LABELS, backend=url, output=tmp_path)
    assert server.query('SELECT count(*) FROM "My app".labels') == [(400,)]
    assert_same_answers(Index.load(tmp_path), Index(fitted("ridge-yx"), LABELS))


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_forked_processes_get_their_own_answers(server):
    index = Index(fitted("ridge-yx"), LABELS, backend=server.url)
    expected = index.search(QUERIES[:90], 1)[0]

    def is_right(rows):
        return all((index.search(QUERIES[[row]], 1)[0] == expected[row]).all() for row in rows)

    children = []
    for start in (0, 30):
        if not (child := os.fork()):
            try:
                os._exit(0 if is_right(range(start, start + 30)) else 1)
            finally:
                os._exit(2)
        children.append(child)
    assert is_right(range(60, 90))
    assert [os.waitpid(child, 0)[1] for child in children] == [0, 0]
    assert is_right(range(3))
