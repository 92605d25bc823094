"""The shipped configs. Those of public sources run to the end on small files served on loopback."""

import hashlib
import json
import re

import loopback
import polars as pl
import pytest
import yaml
from public_layouts import build_public_sources
from shipped_configs import CONFIGS, SMALL, on_loopback, shrunk_paper
from workflow_runs import METRICS, ROOT, read_metrics, snakemake

from hubless.formats.artefacts import read_notes
from hubless.pipeline.checking import check_config
from hubless.pipeline.config import Config

LANGUAGES = ("de", "ja", "hi")  # each script has its own tokeniser; the others only repeat German


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    folder = tmp_path_factory.mktemp("public")
    build_public_sources(folder)
    with loopback.serve(folder) as server:
        yield server


def maps(folder):
    metrics = read_metrics(folder).filter(pl.col("metric") == "map")
    return dict(metrics.select("experiment", "value").iter_rows())


def test_the_papers_run_from_the_sources_that_are_alive(server, tmp_path):
    config = shrunk_paper(server)
    directions = ["en-de", *(f"{code}-en" for code in LANGUAGES)]
    config["run"] = [name for name in config["run"] if name in directions or "en" not in name]
    run = snakemake(tmp_path, config, "--set-scatter", "tokenise=2", cores=2, env=server.as_hub)
    assert run.ok, run.output
    assert set(read_metrics(tmp_path)["experiment"]) == set(config["run"])
    found = maps(tmp_path)
    assert min(found[name] for name in directions) > 20
    names = pl.read_parquet(tmp_path / "results/experiments/dblp/names.parquet")
    assert set(names["name"]) == set(config["experiments"]["dblp"]["names"])
    fetched = [name for name, _ in server.requests]
    assert len(fetched) == len(set(fetched))
    report = (tmp_path / "results/report.html").read_text("utf-8")
    assert "20231101.de" in report
    assert "(30.3†)" in report  # the paper's MAP for German, on other data
    assert len([job for job in run.jobs if job.startswith("tokens/20231101.en")]) == 2
    served = hashlib.sha256((server.folder / "AwA2-features.zip").read_bytes()).hexdigest()
    assert re.search(f"AwA2-features.zip[^;]*SHA-256 {served[:16]}", report)


@pytest.mark.parametrize("name", ["paper.yaml", "fasttext.yaml", "xlsa17.yaml"])
def test_every_address_names_a_file_of_a_known_layout(name, server):
    addresses = re.findall(r'"(http://[^"]+)"', json.dumps(on_loopback(name, server)))
    files = {address.rpartition("/")[2] for address in addresses}
    assert files
    assert files <= {file.name for file in server.folder.iterdir()}


def test_the_papers_own_sources_are_used_where_they_are_in_place(server, tmp_path):
    config = shrunk_paper(server) | {"run": ["de-en", "awa"]}
    for place in (
        "polyglot/de_wiki_text.tar.lzma",
        "polyglot/en_wiki_text.tar.lzma",
        "acs/de_en",
        "awa/AwA-features-decaf.tar.bz2",
    ):
        copy = tmp_path / "data" / place
        copy.parent.mkdir(parents=True, exist_ok=True)
        copy.write_bytes((server.folder / copy.name).read_bytes())
    server.requests.clear()
    run = snakemake(tmp_path, config, cores=2)
    assert run.ok, run.output
    assert [name for name, _ in server.requests] == ["AwA2-base.zip"]
    assert min(maps(tmp_path).values()) > 20
    tables = "".join(path.read_text("utf-8") for path in tmp_path.glob("results/tables/*.md"))
    assert "(30.3)" in tables  # the paper's MAP for German


def test_fasttext_fetches_heads_and_ranks_the_whole_vocabulary(server, tmp_path):
    config = on_loopback("fasttext.yaml", server) | SMALL | {"folds": 4, "methods": ["muse+csls"]}
    config["spaces"]["fasttext-en"]["limit"] = 280
    config["run"] = ["muse-de-en", "muse-ja-en"]
    run = snakemake(tmp_path, config, cores=2)
    assert run.ok, run.output
    assert "(72.4)" in run.output
    assert "published by Conneau" in " ".join(run.output.split())
    assert "Acc₁ without identical strings" in run.output
    assert "wiki.de.vec" in (tmp_path / "results/report.html").read_text("utf-8")
    assert set(read_metrics(tmp_path)["fold"]) == {0}
    assert len(maps(tmp_path)) == 2
    assert min(maps(tmp_path).values()) > 20
    [head] = tmp_path.glob("data/**/wiki.en.vec")
    assert len(head.read_bytes().splitlines()) == 281
    experiment = tmp_path / "results/experiments/muse-de-en"
    assert set(pl.read_parquet(experiment / "score/muse+csls.parquet")["candidates"]) == {280}
    assert read_notes(experiment / "pairs.parquet")["out_of_vocabulary"] > 0


def test_xlsa17_in_its_plain_and_generalised_forms(server, tmp_path):
    run = snakemake(
        tmp_path,
        on_loopback("xlsa17.yaml", server) | SMALL | {"methods": ["ridge-yx+csls"]},
        cores=2,
    )
    assert run.ok, run.output
    plain, general, inductive = (
        dict(part.select("metric", "value").iter_rows())
        for part in read_metrics(tmp_path).partition_by("experiment")
    )
    assert plain["macro_acc1"] >= general["unseen"] > 0
    rows = pl.read_csv(tmp_path / "results/tables/table1.csv").filter(metric="map")
    assert rows["mark"].to_list() == ["transductive", "transductive", None]
    assert run.output.count("CSLS (transductive)") == 2
    for figures in (plain, general, inductive):
        seen, unseen = figures["seen"], figures["unseen"]
        assert figures["harmonic"] == pytest.approx(2 * seen * unseen / (seen + unseen))


@pytest.mark.parametrize("path", sorted(CONFIGS.glob("*.yaml")), ids=lambda path: path.stem)
def test_a_dry_run_builds_each_dag_without_a_network(path, server, tmp_path, request):
    config = on_loopback(path.name, server)
    if path.stem in ("benchmark", "embeddings", "study"):
        config["data_dir"] = str(request.getfixturevalue("shared_data"))
    server.requests.clear()
    run = snakemake(tmp_path, config, "-n", env=server.as_hub)
    assert run.ok, run.output
    assert {"metrics.parquet", "report.html"} <= run.jobs
    assert server.requests == []
    assert not (tmp_path / "results").exists()


def test_the_paper_on_awa_comes_out_near_the_reference_figures(shared_data, tmp_path):
    methods = ["ridge-xy", "ridge-xy+nicdm", "ridge-yx"]
    config = {"data_dir": str(shared_data), "run": ["awa"], "methods": methods}
    config["experiments"] = {"awa": {"extra_methods": []}}
    run = snakemake(tmp_path, config, METRICS, cores=2, configfiles=[CONFIGS / "benchmark.yaml"])
    assert run.ok, run.output
    figures = read_metrics(tmp_path).pivot("metric", index="method", values="value")
    assert figures["map"].to_list() == pytest.approx([30.0, 37.1, 53.2], abs=2.5)
    assert figures["n1"][2] < figures["n1"][0]


def test_the_schema_and_the_manual_hold_every_key():
    schema = Config.model_json_schema()
    stored = json.loads((ROOT / "workflow/schemas/config.schema.json").read_text("utf-8"))
    assert stored == schema, "run `make schema`"
    manual = (ROOT / "docs/config.md").read_text("utf-8")
    keys = {key for model in (schema, *schema["$defs"].values()) for key in model["properties"]}
    assert [key for key in sorted(keys) if f"`{key}`" not in manual] == []


def test_the_defaults_file_agrees_with_the_typed_defaults():
    defaults = yaml.safe_load((CONFIGS / "config.yaml").read_text("utf-8"))
    least = {key: defaults[key] for key in ("run", "methods", "spaces", "experiments")}
    assert check_config(least).model_dump() == check_config(defaults).model_dump()
