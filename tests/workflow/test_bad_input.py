"""Bad input gets one message with the cause and the remedy, and leaves no partial output."""

import re
import subprocess
import sys

import pytest
import yaml
from loopback import serve
from tiny_workflow import CONFIG, leftovers, with_space, write_lines
from workflow_runs import METRICS, snakemake

from hubless.errors import InputError
from hubless.pipeline.checking import check_config
from hubless.pipeline.sources import files_of

WORDS = CONFIG["experiments"]["words"]
NESTED = "a0: &a0 [x]\n" + "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n}, ' * 9}]\n" for n in range(10))


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"fold": 2}, "unknown key 'fold'. Did you mean 'folds'"),
        ({"nicdm": {"kk": 2}}, "at nicdm: unknown key 'kk'. Did you mean 'k'"),
        ({"methods": ["ridge-xz"]}, "at methods.0: .*unknown mapping 'ridge-xz'. Did you mean"),
        ({"methods": ["cca+nicdn"]}, "unknown correction 'nicdn'. Did you mean 'nicdm'"),
        ({"run": ["word"]}, "unknown experiment 'word'. Did you mean 'words'"),
        ({"folds": 0}, "at folds: .*greater than 0, not 0"),
        ({"folds": 1_000_000}, "at folds: .*100, not 1000000"),
        ({"test_share": 1e-300}, "at test_share: .*0.001"),
        ({"word2vec": {"learning_rate": float("inf")}}, "at word2vec.learning_rate: .*not inf"),
        ({"word2vec": {"learning_rate": float("nan")}}, "at word2vec.learning_rate: .*not nan"),
        ({"word2vec": {"learning_rate": 1e-30}}, "at word2vec.learning_rate: .*0.0001"),
        ({"word2vec": {"dimensions": 10**9}}, "at word2vec.dimensions"),
        ({"inverted_softmax": {"beta": float("inf")}}, "at inverted_softmax"),
        ({"grids": {"ridge": {"penalty": 1}}}, "at grids: unknown mapping 'ridge'"),
        ({"grids": {"cca": {"lambda": 1}}}, "unknown setting of cca 'lambda'"),
        ({"grids": {"cca": {"penalty": [-1]}}}, "penalty must be 0 or a number"),
        ({"grids": {"cca": {"penalty": [float("inf")]}}}, "penalty must be .* not inf"),
        ({"grids": {"cca": {"share": 0}}}, "share must be a number .* to 1, not 0"),
        ({"grids": {"cca": {"share": []}}}, "grids.cca.share: .* at least 1 item"),
        ({"grids": {"procrustes": {}}}, "has no settings to tune"),
        (yaml.safe_load("run: &a [*a]"), "at run: .*aliases that nest or refer to themselves"),
        (yaml.safe_load(NESTED), "aliases that nest"),
        (with_space("listed", vectors="hf://datasets/a/b/c"), "only a `corpus`"),
        (with_space("trained", corpus="hf://a/b"), "hf://datasets/OWNER"),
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


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"experiments": {"words": WORDS | {"published": "cz-en"}}}, "Did you mean 'cs-en'"),
        ({"experiments": {"words": WORDS | {"published": "dblp"}}}, "unknown data 'dblp'"),
        (with_space("trained", corpus="hf://datasets/a/b/20231101.zh"), "needs a segmenter"),
    ],
)
def test_what_would_fail_late_stops_a_dry_run(unstarted, change, message):
    assert message in snakemake(unstarted, CONFIG | change, "--dry-run").the_error()


@pytest.mark.parametrize(
    ("module", "space", "extra"),
    [
        ("ipadic", {"corpus": "hf://datasets/a/b/20231101.ja"}, "japanese"),
        ("torch", {"texts": "corpus.txt", "model": "any"}, "encode"),
    ],
)
def test_a_missing_extra_stops_the_run_before_its_first_job(unstarted, module, space, extra):
    (unstarted / "sitecustomize.py").write_text(f"import sys; sys.modules[{module!r}] = None")
    env = {"PYTHONPATH": str(unstarted)}
    run = snakemake(unstarted, with_space("trained", **space), "--dry-run", env=env)
    assert f"hubless[{extra}]" in run.the_error()
    assert not run.jobs


def test_the_command_refuses_aliases_that_snakemake_would_expand_for_ever(tmp_path):
    (tmp_path / "mine.yaml").write_text("spaces: &spaces {one: *spaces}")
    command = [sys.executable, "-m", "hubless", "run", "--configfile", "mine.yaml"]
    run = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert run.returncode == 2
    assert re.fullmatch(r"error: config at spaces: .*refer to themselves\.\n", run.stderr)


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
