"""The manual, followed as a newcomer would: each page's blocks run in order, in an empty folder.

A `text` block shows lines that the block before it must print. Two kinds of block are not run as
they stand: those that `.ci/run` itself holds, and runs of a shipped config, which take up to days
and so become dry runs.
"""

import os
import re
import subprocess
import sys
import tomllib
from contextlib import ExitStack
from pathlib import Path

import postgres_server
import pytest
from pretrained import require_models
from startup import warm

from hubless.retrieval.retriever import DEFAULT_MODEL

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r"^```(\w*)\n(.*?)^```", re.MULTILINE | re.DOTALL)
RUN = {"sh", "python", "yaml", "text"}
MODEL = re.compile(r"(?:sentence-transformers|microsoft)/[\w-]+")
DECIMAL = re.compile(r"-?\d+\.\d+")
PRELUDE = f"""set -euo pipefail
snakemake() {{ command snakemake "$@" --snakefile '{ROOT}/Snakefile' --dry-run; }}
"""


def blocks(page):
    return BLOCK.findall(page.read_text("utf-8"))


def job_pages():
    table = (ROOT / "README.md").read_text("utf-8").partition("| job | ")[2].partition("\n\n")[0]
    return [ROOT / name for name in re.findall(r"\]\((docs/[\w-]+\.md)\)", table)]


def is_run_by_ci(code):
    script = (ROOT / ".ci/run").read_text("utf-8")
    commands = [line.partition("#")[0].strip() for line in code.splitlines()]
    return all(re.search(rf"^{re.escape(one)}( |$)", script, re.MULTILINE) for one in commands)


def shows(output, shown):
    """Whether a line was printed, but for its spacing, and with its decimals about the same."""

    def parts(line):
        return DECIMAL.sub("#", line).split(), [float(one) for one in DECIMAL.findall(line)]

    words, numbers = parts(shown)
    about = pytest.approx(numbers, rel=0.03, abs=0.03)
    return any(parts(line) == (words, about) for line in output.splitlines())


def run_shell(code):
    done = subprocess.run(
        ["bash", "-c", PRELUDE + code], capture_output=True, text=True, stdin=subprocess.DEVNULL
    )
    assert done.returncode == 0, code + done.stdout + done.stderr
    return done.stdout


@pytest.fixture
def newcomer(page, tmp_path, monkeypatch, request):
    """The folder, models, data and database that the page takes for granted."""
    shell = "".join(code for language, code in blocks(page) if language == "sh")
    require_models(*MODEL.findall(shell), *[DEFAULT_MODEL] * ("hubless build" in shell))
    if "../shared/data" in shell:
        (tmp_path / "shared").symlink_to(request.getfixturevalue("shared_data").parent)
    (tmp_path / "checkout").mkdir()
    monkeypatch.chdir(tmp_path / "checkout")
    for name in ("config", "examples", "workflow"):
        Path(name).symlink_to(ROOT / name)
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
    if page.name != "encode.md":  # That one loads PyTorch as a user does.
        for name, value in warm.environment().items():
            monkeypatch.setenv(name, value)
    with ExitStack() as servers:
        if "DATABASE_URL" in shell:
            monkeypatch.setenv("DATABASE_URL", servers.enter_context(postgres_server.running()).url)
        yield


@pytest.mark.parametrize(
    "page",
    [page for page in PAGES if any(language in ("sh", "python") for language, _ in blocks(page))],
    ids=lambda page: page.name,
)
@pytest.mark.usefixtures("newcomer")
def test_a_page_runs_and_prints_what_it_shows(page, capsys):
    names, output = {}, ""
    for language, code in blocks(page):
        if language == "sh" and not is_run_by_ci(code):
            output = run_shell(code)
        elif language == "python":
            if file := re.match(r"# (\w+\.py)\n", code):
                Path(file[1]).write_text(code, "utf-8")
            exec(compile(code, page.name, "exec"), names)
            output = capsys.readouterr().out
        elif language == "yaml":
            Path(code.splitlines()[0].removeprefix("# ")).write_text(code, "utf-8")
        elif language == "text":
            assert all(shows(output, line) for line in code.splitlines()), f"{code}\n{output}"


def test_a_shown_line_must_have_the_same_words_and_about_the_same_figures():
    assert shows("query\tscore\nq2\t0.6226\n", "q2   0.62")
    assert not shows("q2\t0.6226\n", "q2 0.7")
    assert not shows("q2\t0.6226\n", "q3 0.62")


def test_the_readme_and_the_job_pages_have_no_block_that_is_not_run():
    assert len(job_pages()) >= 10
    for page in (ROOT / "README.md", *job_pages()):
        languages = {language for language, _ in blocks(page)}
        assert languages <= RUN and languages & {"sh", "python"}, page


def test_the_readme_leads_to_every_page():
    readme = (ROOT / "README.md").read_text("utf-8")
    assert not [page for page in PAGES[1:] if f"(docs/{page.name})" not in readme]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_extras_and_benchmarks_that_a_page_names_exist(page):
    text = page.read_text("utf-8")
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    extras = re.findall(r"(?:\.\[|hubless\[|extra `)(\w+)", text)
    assert set(extras) <= set(project["optional-dependencies"])
    for name in re.findall(r"-m benchmarks\.(\w+)", text):
        assert (ROOT / "benchmarks" / f"{name}.py").is_file(), name


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_files_and_headings(page):
    for target in re.findall(r"\]\((?!https?:)([^)]+)\)", page.read_text("utf-8")):
        name, _, anchor = target.partition("#")
        file = page.parent / name if name else page
        assert file.exists(), target
        if anchor:
            prose = BLOCK.sub("", file.read_text("utf-8"))
            headings = re.findall(r"^#+ (.*)", prose, re.MULTILINE)
            slugs = [re.sub(r"[^\w -]", "", text.lower()).replace(" ", "-") for text in headings]
            assert anchor in slugs, target
