"""A change reruns what depends on it and nothing else, with or without Snakemake's records."""

import os
import shutil

import pytest
from polars.testing import assert_frame_equal
from tiny_workflow import CONFIG, FROM_PAIRING, SCORING, in_words, with_space, write_vectors
from workflow_runs import METRICS, copy_checkout, read_metrics, snakemake

from hubless.formats.artefacts import read_notes

OTHER_K = CONFIG | {"nicdm": {"k": 1}}
TRAINING = {"tokens/trained.txt", "spaces/trained.parquet"}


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


def test_a_corpus_edited_in_mid_run_leaves_its_vectors_stale(unstarted, trap):
    space = "results/spaces/trained.parquet"
    edit = trap("os.rename", "results/tokens/trained.txt", "echo waa wab >> data/corpus.txt")
    assert snakemake(unstarted, CONFIG, space, env=edit).ok
    assert snakemake(unstarted, CONFIG, space, "--dry-run").jobs == TRAINING


def test_a_stale_output_dated_in_the_future_is_remade(finished):
    os.utime(finished / METRICS, (4e9, 4e9))
    forget(finished)
    shutil.rmtree(finished / "results" / ".stamps" / "metrics.parquet.d")
    assert done(finished) == {"metrics.parquet"}


def test_a_space_that_changes_its_kind_and_changes_back(finished):
    space = "results/spaces/trained.parquet"
    assert snakemake(finished, with_space("trained", vectors="listed.vec"), space).ok
    forget(finished)
    assert planned(finished) == TRAINING | FROM_PAIRING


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
            },
            set(),
        ),
        ({"src/hubless/search/engine.py": "EDITED = 1"}, SCORING | in_words("fit/ridge-yx")),
        ({"scripts/tokenise.py": "EDITED = 1"}, TRAINING | FROM_PAIRING),
        ({"src/hubless/mappings/ridge.py": "EDITED = 1"}, SCORING | in_words("fit/ridge-yx")),
        (
            {"src/hubless/formats/vectors/__init__.py": "EDITED = 1"},
            {"spaces/listed.parquet"} | FROM_PAIRING,
        ),
    ],
    ids=["no effect", "search", "script", "loaded by name", "package"],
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
    assert set(notes) == {"spaces/trained.parquet", "spaces/listed.parquet"} | FROM_PAIRING
    for note in notes.values():
        assert {"node", "parameters", "files"} <= set(note)
        assert {"python", "hubless", "pyarrow"} <= set(note["versions"])
    trained = notes["spaces/trained.parquet"]
    assert "gensim" in trained["versions"]
    assert trained["parameters"]["word2vec"]["dimensions"] == 8
    assert trained["parameters"]["word2vec"]["window"] == 10  # from the default config
    scored = notes["experiments/words/score/ridge-yx+nicdm.parquet"]
    assert scored["parameters"]["correction_settings"] == {"k": 3}
