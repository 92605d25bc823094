"""What the rules ask a scheduler for, and the environment that they name."""

import os
import re
import subprocess
import sys
import tomllib

import pytest
import yaml
from public_layouts import wikipedia_dump, wikipedia_page
from tiny_workflow import CONFIG, with_space
from workflow_runs import ROOT, snakemake

from hubless.pipeline.resources import need, request


def is_more(request, other):
    return all(one > another for one, another in zip(request, other, strict=True))


def test_a_request_grows_with_the_input_the_mapping_and_the_attempt():
    def asked(mapping, size, attempt=1):
        return request(need("fit", {"mapping": mapping}, [size / 1e6], 2), attempt)

    large = asked("ridge-yx", 10**9)
    assert is_more(large, asked("ridge-yx", 1000))
    assert is_more(asked("auto", 10**9), large)
    assert asked("ridge-yx", 10**9, attempt=3) == (4 * large[0], 4 * large[1])


def test_a_request_grows_with_generated_data():
    shape = {"latent": 3000, "dimensions": 300}
    small, large = (
        request(need("generate", shape | {"size": size}, [], 4)) for size in (100, 10**6)
    )
    assert is_more(large, small)


def test_a_rule_asks_by_the_size_of_its_file_and_by_its_params(unstarted):
    os.truncate(unstarted / "data" / "listed.vec", 6 * 10**9)
    spaces = {"trained": {"vectors": "listed.vec", "limit": 10_000}}
    config = CONFIG | {"spaces": CONFIG["spaces"] | spaces}
    targets = [f"results/spaces/{name}.parquet" for name in ("trained", "listed")]
    shown = snakemake(unstarted, config, *targets, "--dry-run").output
    asked = dict(re.findall(r"wildcards: space=(\w+)\n.*?mem_mb=(\d+)", shown, re.DOTALL))
    assert int(asked["trained"]) < 2000 < 6000 < int(asked["listed"])


def test_a_list_of_shards_asks_by_the_size_of_its_shards(unstarted):
    shard = unstarted / "data" / "part.xml"
    shard.write_bytes(wikipedia_dump([wikipedia_page("words")]))
    os.truncate(shard, 5 * 10**9)
    (unstarted / "data" / "SHA256SUMS").write_text(f"{'0' * 64}  part.xml\n")
    config = with_space("trained", corpus="SHA256SUMS")
    shown = snakemake(unstarted, config, "results/word2vec/trained.parquet", "--dry-run").output
    asked = dict(re.findall(r"^rule (\w+):.*?runtime=(\d+)", shown, re.DOTALL | re.MULTILINE))
    assert int(asked["tokenise"]) > 60
    assert int(asked["word2vec"]) > 10


def test_a_dry_run_of_the_papers_says_what_it_will_take(tmp_path):
    pytest.importorskip("ipadic", reason="needs the extra hubless[japanese]")
    shown = snakemake(tmp_path, {}, "--dry-run", configfiles=[ROOT / "config/paper.yaml"]).output
    english = re.search(
        r"output: results/word2vec/wikipedia-en.parquet.*?runtime=(\d+)", shown, re.S
    )
    assert int(english[1]) > 120
    jobs, cpu, longest, memory, disk = re.search(r"^word2vec((?: +[\d.]+){5})$", shown, re.M)[
        1
    ].split()
    assert int(jobs) == 8
    assert float(cpu) > 8 * float(longest) > 8
    assert float(memory) > 10
    assert float(disk) > 50
    assert re.search(r"Substitute for polyglot/en_wiki_text.tar.lzma: hf://.*20231101.en", shown)
    assert "Substitute for the published dblp" in shown


def test_the_comparison_names_the_one_job_past_its_request(finished):
    command = [sys.executable, "-m", "benchmarks.resources", finished]
    benchmark = finished / "results" / "benchmarks" / "fit" / "words" / "ridge-yx.tsv"
    header, row = (line.split("\t") for line in benchmark.read_text().splitlines())
    row[header.index("max_rss")] = "99999"
    benchmark.write_text("\t".join(header) + "\n" + "\t".join(row) + "\n")
    shown = subprocess.run(command, cwd=ROOT, capture_output=True, text=True)
    assert shown.returncode == 1, shown.stderr
    assert re.search(r"\n1 of \d+ jobs used more .* fit/words/ridge-yx\n", shown.stdout)


def test_the_conda_file_has_the_ranges_of_pyproject():
    def ranges(requirements):
        parts = (
            re.fullmatch(r"(?:python-)?([\w-]+?)(?:-base|\[\w+\])?([<>=][^;]*)?(;.*)?", r)
            for r in requirements
        )
        return {part[1].replace("_", "-"): part[2] for part in parts}

    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    environment = yaml.safe_load((ROOT / "workflow" / "envs" / "hubless.yaml").read_text())
    *conda, pip = environment["dependencies"]
    wanted, listed = ranges(project["dependencies"]), ranges(conda + pip["pip"])
    not_for_jobs = {"snakemake", "typer", "rich"}
    assert {name: listed.get(name) for name in wanted.keys() - not_for_jobs} == {
        name: wanted[name] for name in wanted.keys() - not_for_jobs
    }
