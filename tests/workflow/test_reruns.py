"""A change reruns what depends on it and nothing else, with or without Snakemake's records."""

import os
import re
import shutil

import pytest
from loopback import serve
from polars.testing import assert_frame_equal
from tiny_workflow import CONFIG, FROM_PAIRING, SCORING, in_words, with_space, write_vectors
from workflow_runs import METRICS, copy_checkout, read_metrics, snakemake

from hubless.formats.artefacts import read_notes

OTHER_K = CONFIG | {"nicdm": {"k": 1}}
TOKENS = "tokens/corpus.txt-fa00e13e/1-of-1.parquet"
TRAINING = {"word2vec/trained.parquet", "spaces/trained.parquet"}


def planned(folder, config=CONFIG, **options):
    run = snakemake(folder, config, METRICS, "--dry-run", **options)
    assert run.ok, run.output
    return run.jobs


def done(folder, config=CONFIG, **options):
    run = snakemake(folder, config, METRICS, **options)
    assert run.ok, run.output
    return run.jobs


def forget(folder):
    shutil.rmtree(folder / ".snakemake")


def test_an_unchanged_run_does_nothing(finished):
    assert done(finished) == set()
    assert planned(finished, CONFIG | {"seed": 1}) == TRAINING | FROM_PAIRING
    assert done(finished) == set()
    forget(finished)
    (finished / "data" / "corpus.txt").touch()
    assert done(finished) == set()


def test_nicdm_k_refits_nothing_and_going_back_restores_the_figures(finished, clean_figures):
    assert done(finished, OTHER_K) == in_words("score/ridge-yx+nicdm")
    assert not read_metrics(finished).equals(clean_figures)
    forget(finished)
    assert done(finished) == in_words("score/ridge-yx+nicdm")
    assert_frame_equal(read_metrics(finished), clean_figures, check_exact=True)


def test_a_new_method_retrains_no_vectors(finished):
    config = CONFIG | {"methods": [*CONFIG["methods"], "cca"]}
    assert planned(finished, config) == in_words("fit/cca", "score/cca")


def test_a_dropped_method_leaves_the_metrics(finished):
    forget(finished)
    assert done(finished, CONFIG | {"methods": ["ridge-yx"]}) == in_words()
    assert set(read_metrics(finished)["method"]) == {"ridge-yx"}


def test_a_setting_of_a_deleted_intermediate_still_counts(finished):
    (finished / "results/word2vec/trained.parquet").unlink()
    assert planned(finished) == set()
    forget(finished)
    config = with_space("trained", corpus="corpus.txt", passages="odd")
    assert planned(finished, config) == TRAINING | FROM_PAIRING


def test_a_file_replaced_by_an_older_one_of_the_same_size(finished):
    vectors = finished / "data" / "listed.vec"
    size = vectors.stat().st_size
    write_vectors(vectors, seed=2)
    os.utime(vectors, (1e9, 1e9))
    assert vectors.stat().st_size == size
    forget(finished)
    assert planned(finished) == {"spaces/listed.parquet"} | FROM_PAIRING


def test_a_corpus_edited_under_its_job_stops_the_run(unstarted, trap):
    edit = trap("os.rename", TOKENS, "echo waa wab >> data/corpus.txt")
    run = snakemake(unstarted, CONFIG, METRICS, env=edit)
    assert "data/corpus.txt: changed during the run" in run.the_error()
    assert {TOKENS} | TRAINING <= planned(unstarted)


@pytest.mark.parametrize(
    ("moment", "action"),
    [
        ("logs/read_space/", "mv data/pairs.tsv kept; sort -r kept | cut -f2 | paste w - >PAIRS"),
        ("logs/pair/", "mv data/pairs.tsv kept; sort -r kept | cut -f2 | paste w - >PAIRS"),
    ],
    ids=["before its job", "as its job starts"],
)
def test_a_dictionary_edited_in_mid_run_and_restored(
    unstarted, trap, clean_figures, moment, action
):
    action = "cut -f1 data/pairs.tsv >w; " + action.replace("PAIRS", "data/pairs.tsv")
    snakemake(unstarted, CONFIG, METRICS, env=trap("open", f"results/{moment}", action))
    (unstarted / "kept").replace(unstarted / "data" / "pairs.tsv")
    assert done(unstarted) >= FROM_PAIRING
    assert_frame_equal(read_metrics(unstarted), clean_figures, check_exact=True)


@pytest.mark.parametrize(
    ("change", "rerun"),
    [
        (with_space("trained", corpus="corpus.txt", limit=60), {"spaces/trained.parquet"}),
        (with_space("trained", corpus="corpus.txt", unit_length=True), {"spaces/trained.parquet"}),
        ({"word2vec": {"dimensions": 8, "epochs": 3}}, TRAINING),
    ],
)
def test_a_setting_reruns_no_earlier_step_of_a_corpus(finished, change, rerun):
    assert planned(finished, CONFIG | change) == rerun | FROM_PAIRING


def test_another_spelling_or_place_of_data_dir_reruns_nothing(unstarted):
    with serve(unstarted / "data") as server:
        config = with_space("trained", corpus=server.url("corpus.txt"))
        assert done(unstarted, config)
        for spelling in ("./data/", "../run/data", str(unstarted / "data")):
            assert planned(unstarted, config | {"data_dir": spelling}) == set()
        (unstarted / "data").rename(unstarted / "moved")
        assert planned(unstarted, config | {"data_dir": "moved"}) == set()


def test_a_dry_run_names_what_changed(finished):
    reasons = snakemake(finished, OTHER_K, METRICS, "--dry-run").output
    assert re.search(r"Params have changed.*before: .*{'k': 3}.*now: .*{'k': 1}", reasons)
    forget(finished)
    reasons = snakemake(finished, OTHER_K, METRICS, "--dry-run").output
    assert "ridge-yx+nicdm.parquet: was made from other params" in reasons


def test_an_earlier_runs_tables_never_stand_beside_a_later_runs_files(finished):
    def products():
        names = ("report.html", "claims.parquet", "metrics.parquet", "table1.md", "norms.svg")
        return {
            path.relative_to(finished / "results").parts[0]
            for name in names
            for path in (finished / "results").rglob(name)
        }

    assert snakemake(finished, CONFIG).ok
    whole = products()
    broken = CONFIG["experiments"] | {"new": CONFIG["experiments"]["words"] | {"pairs": "bad.tsv"}}
    (finished / "data" / "bad.tsv").write_text("hund\tdog\n")
    run = snakemake(finished, CONFIG | {"experiments": broken, "run": ["words", "new"]})
    assert "bad.tsv: none of its" in run.the_error()
    assert products() == {"outdated"}
    assert snakemake(finished, CONFIG).ok
    assert products() == whole
    assert snakemake(finished, OTHER_K, "results/experiments/words/measures.parquet").ok
    assert products() == {"outdated"}


def test_a_stale_output_dated_in_the_future_is_remade(finished):
    os.utime(finished / METRICS, (4e9, 4e9))
    forget(finished)
    (finished / "results" / ".records" / "metrics.parquet.json").unlink()
    assert done(finished) == {"metrics.parquet"}


def test_a_job_follows_an_input_that_was_remade_and_then_deleted(finished):
    scores = "results/experiments/words/score/ridge-yx+nicdm.parquet"
    assert snakemake(finished, OTHER_K, scores).ok
    (finished / scores).unlink()
    assert planned(finished, OTHER_K) == in_words("score/ridge-yx+nicdm")


def test_a_space_that_changes_its_kind_and_changes_back(finished):
    space = "results/spaces/trained.parquet"
    assert snakemake(finished, with_space("trained", vectors="listed.vec"), space).ok
    forget(finished)
    assert planned(finished) == {"spaces/trained.parquet"} | FROM_PAIRING


def test_a_dry_run_writes_nothing(finished):
    def state():
        return {path: path.stat().st_mtime_ns for path in (finished / "results").rglob("*")}

    before = state()
    forget(finished)
    assert planned(finished, OTHER_K)
    assert state() == before
    files = [path for path in (finished / ".snakemake").rglob("*") if path.is_file()]
    assert {path.parent.name for path in files} <= {"iocache", "log"}  # Snakemake's own


@pytest.mark.parametrize(
    ("edits", "rerun"),
    [
        (
            {
                "src/hubless/search/engine.py": '# A comment.\n"""A docstring."""',
                "src/hubless/datasets/word2vec.py": "\n\n# A comment.",
                "scripts/split.py": "# A comment.",
                "src/hubless/mappings/cca.py": "UNUSED = 1",
                "scripts/tokenise.py": "EDITED = 1",
                "src/hubless/datasets/training_text.py": "EDITED = 1",
            },
            set(),
        ),
        ({"src/hubless/search/engine.py": "EDITED = 1"}, SCORING | in_words("fit/ridge-yx")),
        ({"scripts/split.py": "EDITED = 1"}, FROM_PAIRING - in_words("pairs") | in_words()),
        (
            {"src/hubless/pipeline/fingerprints.py": "VERSIONS['word2vec'] += 1"},
            TRAINING | {"spaces/listed.parquet"} | FROM_PAIRING,
        ),
        ({"src/hubless/mappings/ridge.py": "EDITED = 1"}, SCORING | in_words("fit/ridge-yx")),
        (
            {"src/hubless/formats/vectors/__init__.py": "EDITED = 1"},
            {"spaces/listed.parquet"} | FROM_PAIRING,
        ),
    ],
    ids=["no effect", "search", "script", "version", "loaded by name", "package"],
)
def test_an_edit_to_the_code(finished, tmp_path, edits, rerun):
    checkout = copy_checkout(tmp_path / "checkout")
    for file, line in edits.items():
        with (checkout["root"] / file).open("a") as source:
            print(line, file=source)
    forget(finished)
    assert planned(finished, **checkout) == rerun


def test_a_space_is_built_once_and_the_cores_change_no_figure(unstarted, clean_figures):
    again = CONFIG["experiments"]["words"] | {"methods": ["ridge-yx"]}
    experiments = CONFIG["experiments"] | {"again": again}
    config = CONFIG | {"run": ["words", "again"], "experiments": experiments}
    run = snakemake(unstarted, config, METRICS, cores=3, cold=True)
    assert run.ok, run.output
    assert run.output.count("output: results/spaces/") == 2
    figures = read_metrics(unstarted)
    assert_frame_equal(figures.filter(experiment="words"), clean_figures, check_exact=True)
    assert figures.filter(experiment="again").height == clean_figures.height / 2


def test_every_parquet_file_says_what_made_it(clean_run):
    results = clean_run / "results"
    notes = {
        path.relative_to(results).as_posix(): read_notes(path)
        for path in results.rglob("*.parquet")
    }
    assert set(notes) == {TOKENS, "spaces/listed.parquet"} | TRAINING | FROM_PAIRING
    for note in notes.values():
        assert {"node", "parameters", "files"} <= set(note)
        assert {"python", "hubless", "pyarrow"} <= set(note["versions"])
    trained = notes["spaces/trained.parquet"]
    assert "gensim" in trained["versions"]
    assert trained["parameters"]["word2vec"]["dimensions"] == 8
    assert trained["parameters"]["word2vec"]["window"] == 10  # from the default config
    scored = notes["experiments/words/score/ridge-yx+nicdm.parquet"]
    assert scored["parameters"]["correction_settings"] == {"k": 3}
