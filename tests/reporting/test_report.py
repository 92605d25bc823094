import hashlib
import json
import os
import re
import shutil
import subprocess

import pyarrow as pa
import pytest
import yaml
from lxml import html
from reporting_runs import AWKWARD_KEY, AWKWARD_NAME, AWKWARD_NOTE, MIXED

import hubless
from hubless.formats.artefacts import write_table
from hubless.pipeline.checking import check_config
from hubless.reporting.experiments import Experiment
from hubless.reporting.findings import find
from hubless.reporting.leads import Lead
from hubless.reporting.measures import Measures
from hubless.reporting.table import one_line

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
QUIET = "headless disable-gpu disable-quic no-first-run disable-background-networking"
QUIET += " disable-component-update disable-sync allow-file-access-from-files"
# The report may run no script, so a page around it does the measuring.
PROBE = """<iframe width=1280 src="report.html"></iframe>
<iframe width=360 src="report.html"></iframe>
<pre></pre><script>onload = () => document.querySelector("pre").textContent = JSON.stringify(
  [...document.querySelectorAll("iframe")].map(({contentDocument: page}) => {
    page.querySelectorAll("details").forEach(part => part.open = true);
    return {
      overflow: page.documentElement.scrollWidth - page.documentElement.clientWidth,
      drawn: [...page.images].filter(image => image.naturalWidth > 0).length,
      headline: page.querySelector("h1").innerText,
    };
  }))</script>"""


@pytest.fixture(scope="module")
def page(mixed):
    return html.fromstring((mixed / "report.html").read_text("utf-8"))


def test_the_report_leads_with_the_finding(page):
    assert page.findtext(".//h1").startswith("Mapping the labels beats mapping the queries")
    assert page.xpath("//h2/text()") == [
        "The papers' claims",
        "Warnings",
        "Tables",
        "Figures",
        "Hubs and queries",
        "This run",
    ]
    assert "(40.8)" in page.xpath("//*[@class='published']/text()")
    assert "numpy" in page.text_content()


def test_the_report_has_the_jobs_warnings_and_what_it_was_made_from(mixed, page):
    text = page.text_content()
    assert "w-cs-en/pairs.parquet: data/pairs.tsv: 3 of 303 pairs are left out" in text
    assert re.search(rf"Made on 20\d\d-\d\d-\d\d .* by hubless {hubless.__version__}", text)
    for file in (mixed.parent / "data").iterdir():
        assert f"{file.name}, SHA-256 {hashlib.sha256(file.read_bytes()).hexdigest()}" in text


def test_the_report_needs_no_other_file(page):
    assert all(link.startswith(("#", "data:")) for _, _, link, _ in page.iterlinks())


def test_users_text_stays_text(page):
    assert not page.xpath("//script | //i")
    assert AWKWARD_NAME in page.xpath("//summary/text()")
    assert one_line(AWKWARD_NOTE) in page.text_content()
    assert page.xpath("//th/bdi")[0].text.startswith(AWKWARD_KEY)


def test_the_worst_hubs_come_first_and_fade_in_the_other_direction(page):
    rows = page.xpath("//details[summary='w-cs-en']/div[1]//tbody/tr")
    _, before, after = zip(
        *([int(cell.text) for cell in row.findall("td")] for row in rows), strict=True
    )
    assert list(before) == sorted(before, reverse=True)
    assert sum(after) < sum(before)


def test_the_config_is_a_config_without_passwords(mixed, page):
    shown = check_config(yaml.safe_load(page.findtext(".//pre")))
    assert shown.run == MIXED["run"]
    assert shown.experiments["w-cs-en"].pairs[1] == "https://example.invalid/pairs.tsv"
    assert not any(b"secret" in path.read_bytes() for path in mixed.rglob("*") if path.is_file())


@pytest.mark.parametrize(
    ("gains", "noise", "fewer_hubs", "headline"),
    [
        ([5, 9], 1, True, "beats mapping the queries, with fewer hubs"),
        ([5, 9], 1, False, "beats mapping the queries"),
        ([5, -9], 1, True, "beats mapping the queries in 1 of 2 experiments"),
        ([5, 9], 10, True, "is not clearly better than mapping the queries here"),
        ([-5, 0], 1, True, "does not beat mapping the queries here"),
    ],
)
def test_the_finding_follows_the_figures(tmp_path, gains, noise, fewer_hubs, headline):
    rows, leads, experiments = [], {}, []
    for name, gain in zip("ab", gains, strict=True):
        figures = {"ridge-xy": (50.0, 2.0), "ridge-yx": (50.0 + gain, 1.0 if fewer_hubs else 3.0)}
        rows += [
            {"experiment": name, "method": method, "metric": metric, "value": value}
            for method, values in figures.items()
            for metric, value in zip(("map", "n1"), values, strict=True)
        ]
        leads[name, "ridge-xy"] = Lead(-gain, -gain - noise, -gain + noise, 100)
        experiments.append(Experiment(name, "pairs", list(figures)))
    write_table(tmp_path / "metrics.parquet", pa.Table.from_pylist(rows))
    finding = find(experiments, Measures(tmp_path / "metrics.parquet"), leads)
    assert finding.headline == f"Mapping the labels {headline}"


@pytest.mark.skipif(not CHROMIUM, reason="needs chromium on the PATH")
def test_a_browser_shows_it_all_at_desktop_and_phone_width(mixed, page, tmp_path):
    shutil.copy(mixed / "report.html", tmp_path)
    (tmp_path / "probe.html").write_text(PROBE)
    flags = [*QUIET.split(), f"user-data-dir={tmp_path / 'profile'}", "dump-dom"]
    flags += ["no-sandbox"] * (hasattr(os, "geteuid") and os.geteuid() == 0)
    command = [CHROMIUM, *(f"--{flag}" for flag in flags), (tmp_path / "probe.html").as_uri()]
    shown = subprocess.run(command, capture_output=True, check=True, timeout=300).stdout
    expected = {"overflow": 0, "drawn": 10, "headline": page.findtext(".//h1")}
    assert json.loads(html.fromstring(shown).findtext(".//pre")) == [expected] * 2
