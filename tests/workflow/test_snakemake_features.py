"""What a Snakemake user expects of any workflow."""

import json
import os
import re
import shutil
import site
import subprocess
import sys
import zipfile

import pytest
from polars.testing import assert_frame_equal
from tiny_workflow import CONFIG, in_words
from workflow_runs import METRICS, ROOT, copy_checkout, read_metrics, snakemake

OTHER_K = CONFIG | {"nicdm": {"k": 1}}
SPACE = "results/spaces/listed.parquet"


def test_as_a_module_twice_under_two_prefixes(unstarted, clean_figures):
    one = {key: value for key, value in CONFIG.items() if key != "nicdm"}  # k comes from defaults
    imports = [
        f"module {name}:\n    snakefile: {str(ROOT / 'Snakefile')!r}\n    config: {config!r}\n"
        f"    prefix: {name!r}\n\nuse rule * from {name} as {name}_*\n\n"
        for name, config in (("mine", CONFIG), ("other", one))
    ]
    (unstarted / "Snakefile").write_text(
        "".join(imports) + "rule copy:\n    input: rules.mine_metrics.output.metrics\n"
        f"    output: {METRICS!r}\n    shell: 'cp {{input}} {{output}}'\n"
    )
    targets = METRICS, f"other/{SPACE}"
    run = snakemake(unstarted, {}, *targets, root=unstarted)
    assert run.ok, run.output
    assert_frame_equal(read_metrics(unstarted), clean_figures, check_exact=True)
    assert [path.name for path in (unstarted / "results").iterdir()] == ["metrics.parquet"]
    shutil.rmtree(unstarted / ".snakemake")
    assert "Nothing to be done" in snakemake(unstarted, {}, *targets, root=unstarted).output


def test_touch_takes_the_results_for_current(finished, clean_figures):
    run = snakemake(finished, OTHER_K, METRICS, "--touch")
    assert run.ok, run.output
    assert_frame_equal(read_metrics(finished), clean_figures, check_exact=True)
    assert snakemake(finished, OTHER_K, METRICS, "-n").jobs == set()
    shutil.rmtree(finished / ".snakemake")
    assert snakemake(finished, OTHER_K, METRICS, "-n").jobs == set()
    assert snakemake(finished, CONFIG, METRICS, "-n").jobs == in_words("score/ridge-yx+nicdm")


def test_the_report_holds_the_tables_and_figures_and_no_password(finished):
    config = CONFIG | {"spaces": CONFIG["spaces"] | {"unused": {"vectors": "http://a:s3cret@b/c"}}}
    assert snakemake(finished, config).ok
    run = snakemake(finished, config, "--report", "report.zip")
    assert run.ok, run.output
    with zipfile.ZipFile(finished / "report.zip") as archive:
        names = {name.rpartition("/")[2] for name in archive.namelist()}
        assert {"table1.md", "accuracy-hubness.svg", "report.html"} <= names
        assert not any(b"s3cret" in archive.read(name) for name in archive.namelist())


def test_a_default_storage_provider(unstarted, tmp_path, clean_figures):
    pytest.importorskip("snakemake_storage_plugin_fs")
    if not shutil.which("rsync"):
        pytest.skip("the fs plugin needs rsync")
    store = tmp_path / "store"
    flags = "--default-storage-provider", "fs", "--default-storage-prefix", store
    run = snakemake(unstarted, CONFIG, *flags)
    assert run.ok, run.output
    assert_frame_equal(read_metrics(store), clean_figures, check_exact=True)
    assert (store / "results" / "report.html").exists()
    assert not (unstarted / METRICS).exists()
    shutil.rmtree(unstarted / ".snakemake")
    assert "Nothing to be done" in snakemake(unstarted, CONFIG, *flags).output
    planned = snakemake(unstarted, OTHER_K, *flags, "-n").output
    assert set(re.findall(r"^(?:local)?rule (\w+):", planned, re.M)) == {
        *("score", "measure", "metrics", "tables", "figures", "html_report", "all")
    }


def test_python_the_workflow_and_the_results_under_a_path_with_spaces(unstarted, tmp_path):
    home = tmp_path / "my own folder"
    checkout = copy_checkout(home / "check out")
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", home / ".venv"], check=True)
    [packages] = home.glob(".venv/lib/*/site-packages")
    added = "; ".join(f"site.addsitedir({folder!r})" for folder in site.getsitepackages())
    (packages / "outer.pth").write_text(f"import site; {added}\n")
    folder = unstarted.rename(home / "my run")
    run = snakemake(folder, CONFIG, SPACE, python=home / ".venv/bin/python", **checkout)
    assert run.ok, run.output
    assert (folder / SPACE).exists()


def test_the_graph_shows_what_each_rule_reads(unstarted):
    drawn = json.loads(re.search(r'{"nodes.*}', snakemake(unstarted, CONFIG, "--d3dag").output)[0])
    rules = {node["id"]: node["value"]["rule"] for node in drawn["nodes"]}
    edges = {(rules[link["u"]], rules[link["v"]]) for link in drawn["edges"]}
    before_score = {earlier for earlier, later in edges if later == "score"}
    assert before_score == {"fit", "read_space", "split"}


def test_the_manuals_own_rule_runs_and_follows_its_params(finished, tmp_path):
    checkout = copy_checkout(tmp_path / "checkout")
    page = (ROOT / "docs" / "architecture.md").read_text("utf-8")
    for name, code in re.findall(r"```\w+\n# ((?:workflow|scripts)/\S+)\n(.*?)```", page, re.S):
        with (checkout["root"] / name).open("a") as file:
            file.write(f"\n\n{code}")
    target = "results/experiments/words/misses/ridge-yx.csv"
    run = snakemake(finished, CONFIG, target, **checkout)
    assert run.jobs == {target.removeprefix("results/")}, run.output
    assert (finished / target).read_text().startswith(f"fold,query,rank{os.linesep}")
