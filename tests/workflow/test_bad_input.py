"""Bad input gets one message with the cause and the remedy, and leaves no partial output."""

import pytest
from loopback import serve
from tiny_workflow import CONFIG, leftovers, with_space, write_lines
from workflow_runs import METRICS, snakemake

from hubless.errors import InputError
from hubless.pipeline.checking import check_config
from hubless.pipeline.sources import files_of

WORDS = CONFIG["experiments"]["words"]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"fold": 2}, "unknown key 'fold'. Did you mean 'folds'"),
        ({"nicdm": {"kk": 2}}, "at nicdm: unknown key 'kk'. Did you mean 'k'"),
        ({"methods": ["ridge-xz"]}, "at methods.0: .*unknown mapping 'ridge-xz'. Did you mean"),
        ({"methods": ["cca+nicdn"]}, "unknown correction 'nicdn'. Did you mean 'nicdm'"),
        ({"run": ["word"]}, "unknown experiment 'word'. Did you mean 'words'"),
        ({"folds": 0}, "at folds: .*greater than 0, not 0"),
        ({"experiments": {"words": {"task": "pair"}}}, "unknown task 'pair'. Did you mean"),
        ({"experiments": {"words": {}}}, "at experiments.words: needs a `task`"),
        ({"experiments": {"words": WORDS | {"source": None}}}, "words.source: is needed"),
        ({"experiments": {"words": WORDS | {"source": "x"}}}, "unknown space 'x'"),
        ({"experiments": {"words": WORDS | {"pairs": "no.tsv"}}}, "no.tsv does not exist. Put"),
        ({"data_dir": "~nobody-at-all"}, "does not exist.*`data_dir`"),
        (with_space("listed", vectors="x" * 300), "cannot be read: File name too long"),
        (with_space("listed", vectors="a.vec", corpus="b.txt"), "has corpus and vectors"),
        (with_space("listed", vectors="http://127.0.0.1/../a.vec"), "does not name a file"),
        (with_space("listed", vectors="http://me:pass/word@127.0.0.1/a"), "write / as %2F"),
        (with_space("listed", vectors="http://[127.0.0.1/a"), "no valid host"),
    ],
)
def test_a_bad_config_is_refused_while_planning(change, message, clean_run, monkeypatch):
    monkeypatch.chdir(clean_run)
    with pytest.raises(InputError, match=message):
        files_of(check_config(CONFIG | change))


def test_a_bad_config_stops_snakemake_before_it_writes(unstarted):
    run = snakemake(unstarted, with_space("listed", vectors="http://me:secret@127.0.0.1/"))
    assert run.status == 2
    assert run.the_error().startswith("error: config: http://127.0.0.1/ does not name a file")
    assert not (unstarted / "results").exists()


def test_a_target_that_the_config_does_not_make(unstarted):
    run = snakemake(unstarted, CONFIG, "results/experiments/other/pairs.parquet")
    assert "no experiment in `run` makes it" in run.the_error()


def test_a_dictionary_with_no_pair_in_vocabulary_stops_the_run_before_any_fit(finished):
    write_lines(finished / "data" / "foreign.tsv", ["hund\tdog", "katze\tcat"])
    experiments = {"words": WORDS, "foreign": WORDS | {"pairs": "foreign.tsv"}}
    config = CONFIG | {"run": list(experiments), "experiments": experiments, "methods": ["cca"]}
    run = snakemake(finished, config, METRICS)
    assert run.the_error().startswith("error: data/foreign.tsv")
    assert run.jobs == {"experiments/foreign/pairs.parquet"}
    assert not list((finished / "results" / "experiments").glob("foreign/*"))
    assert not leftovers(finished)


def test_a_password_or_a_token_reaches_the_server_and_nothing_else(unstarted):
    with serve(unstarted / "data") as server:
        address = server.url().replace("://", "://me:s3cret@")
        spaces = {
            "listed": {"vectors": f"{address}listed.vec?token=s3cret"},
            "trained": {"vectors": f"{address}missing.vec?token=s3cret"},
        }
        checksums = {"sha256": {spaces["trained"]["vectors"]: "0" * 64}}
        config = CONFIG | {"spaces": spaces, "downloads": checksums}
        run = snakemake(unstarted, config, METRICS, "--keep-going", "--printshellcmds")
    assert "404" in run.the_error()
    assert all("Authorization" in headers for _, headers in server.requests)
    assert (unstarted / "results" / "spaces" / "listed.parquet").exists()
    assert "s3cret" not in run.output
    files = [path for path in unstarted.rglob("*") if path.is_file()]
    assert [path.name for path in files if b"s3cret" in path.read_bytes()] == ["test-config.yaml"]
