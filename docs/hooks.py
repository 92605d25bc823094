"""Adds to the site the pages that live outside docs/, with the README as its home."""

from pathlib import Path

from mkdocs.config.defaults import MkDocsConfig
from mkdocs.structure.files import File, Files

ROOT = Path(__file__).parents[1]


def on_files(files: Files, config: MkDocsConfig) -> Files:
    for name in ("README.md", "CHANGELOG.md", "CITATION.cff", "examples/README.md"):
        text = (ROOT / name).read_text("utf-8").replace("](docs/", "](")
        place = "index.md" if name == "README.md" else name
        files.append(File.generated(config, place, content=text))
    return files
