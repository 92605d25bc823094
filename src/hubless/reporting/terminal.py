"""Print Table 1 at the end of a run. The Snakefile imports this, so it loads nothing heavy."""

import sys
import textwrap
import unicodedata
from pathlib import Path

LINE = 100
_IN_ASCII = str.maketrans({"→": ">", "±": "~"})  # one character each, so that columns stay aligned


def show_results(table: str, report: str, since: float) -> None:
    """Print nothing if neither file was written after `since`, because they may be out of date."""
    made = [path for path in map(Path, (table, report)) if path.exists()]
    made = [path for path in made if path.stat().st_mtime >= since]
    if not made:
        return
    fill = textwrap.TextWrapper(LINE, break_long_words=False, break_on_hyphens=False).fill
    lines = Path(table).read_text("utf-8").split("\n")
    lines = [line if line.startswith("|") else fill(line) for line in lines]
    lines.append(f"Tables, as Markdown, LaTeX and CSV: {Path(table).parent}/")
    if Path(report) in made:
        lines.append(f"Report, with the figures: {report}")
    text, encoding = "\n" + "\n".join(lines), sys.stdout.encoding or "ascii"
    if not encoding.lower().startswith("utf"):
        text = unicodedata.normalize("NFKC", text).translate(_IN_ASCII)
    print(text.encode(encoding, "replace").decode(encoding), flush=True)
