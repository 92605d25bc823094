"""Print the results at the end of a run. The Snakefile imports this, so it loads nothing heavy."""

import sys
import textwrap
import unicodedata
from pathlib import Path

LINE = 100
_IN_ASCII = str.maketrans(
    {"→": ">", "±": "~", "†": "+"}
)  # one character each, so that columns stay aligned


def show_results(results: str, since: float) -> None:
    """Print nothing unless the tables or the report were written after `since`."""
    claims, table = (Path(results, "tables", name) for name in ("claims.md", "table1.md"))
    report = Path(results, "report.html")
    made = [path for path in (table, report) if path.exists() and path.stat().st_mtime >= since]
    if not made:
        return
    fill = textwrap.TextWrapper(LINE, break_long_words=False, break_on_hyphens=False).fill
    lines = "\n".join(path.read_text("utf-8") for path in (claims, table)).split("\n")
    lines = [line if line.startswith("|") else fill(line) for line in lines]
    lines.append(f"Tables, as Markdown, LaTeX and CSV: {table.parent}/")
    if report in made:
        lines.append(f"Report, with the figures: {report}")
    text, encoding = "\n" + "\n".join(lines), sys.stdout.encoding or "ascii"
    if not encoding.lower().startswith("utf"):
        text = unicodedata.normalize("NFKC", text).translate(_IN_ASCII)
    print(text.encode(encoding, "replace").decode(encoding), flush=True)
