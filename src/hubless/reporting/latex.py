"""Tables as LaTeX, in ASCII, for pdflatex."""

import re
import unicodedata

from pylatexenc.latexencode import get_builtin_uni2latex_dict

from hubless.reporting.table import Cell, Row, Sheet, Table, one_line

OPENING = r"""% Compile this file alone, or \input it where booktabs and graphicx are loaded.
\expandafter\ifx\csname @nodocument\endcsname\relax
\def\hublessend{}
\def\hublessnumber#1{}
\ifx\toprule\undefined\let\toprule\hline\let\midrule\hline\let\bottomrule\hline\fi
\else
\documentclass{article}
\usepackage[margin=2cm]{geometry}
\usepackage{booktabs,graphicx}
\def\hublessend{\end{document}}
\def\hublessnumber#1{\renewcommand{\thetable}{H#1}}
\begin{document}
\fi"""
FITTED = r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}"
MARKS = (0.05, 0.01, 0.001)
MARKS_NOTE = "Stars mark p < 0.05, 0.01 and 0.001 in a paired test, after Holm's correction."
ROWS_ON_A_PAGE = 36
FLOATS_AT_ONCE = 12  # LaTeX fails if too many wait for a page

_USUAL = get_builtin_uni2latex_dict()
# Only what LaTeX has without a package. Other letters are written as their code points.
_LATIN = {chr(code): _USUAL[code] for code in range(0x20, 0x17F) if code in _USUAL}
_GREEK = [*map(chr, range(0x3B1, 0x3CA)), *"ΓΔΘΛΞΠΣΦΨΩ"]
_SIGNS = (
    {sign: code for sign, code in _LATIN.items() if sign not in "ĦħĸĿŀŉŦŧ"}
    | {sign: _USUAL[ord(sign)] for sign in [*_GREEK, *"–—‘’‚“”„†‡•…‹›€−≤≥≈≠∞←"]}
    | {chr(0x2080 + digit): rf"\textsubscript{{{digit}}}" for digit in range(10)}
    | {"→": r"$\rightarrow$", "±": r"$\pm$", "√": r"$\surd$", "²": r"\textsuperscript{2}"}
    | {"|": r"\textbar", '"': r"\texttt{\char34}", "/": r"/\allowbreak"}
)
_NEEDS_T1 = "«»‹›‚„ÐðÞþĐđŊŋĄąĘęĮįŲų"


def as_latex(sheet: Sheet, stem: str) -> str:
    """Each table is a float with the label `tab:STEM-TITLE`. A long one takes several."""
    floats, labels = [], set[str]()
    for table in sheet.tables:
        label = "-".join([f"tab:{stem}", *re.findall("[A-Za-z0-9]+", table.title)])
        labels.add(label := f"{label}-{table.number}" if label in labels else label)
        for start in range(0, len(table.rows) or 1, ROWS_ON_A_PAGE):
            floats.append(_table(sheet, table, label, start))
    breaks = ("\n\\clearpage" * (at % FLOATS_AT_ONCE == 0) for at in range(1, len(floats) + 1))
    return "\n\n".join([OPENING, *map(str.__add__, floats, breaks), "\\hublessend\n"])


def escape(text: str) -> str:
    return "".join(map(_letter, unicodedata.normalize("NFC", one_line(text))))


def _letter(letter: str) -> str:
    if letter in _NEEDS_T1:  # which the user's paper need not have chosen
        return rf"{{\fontencoding{{T1}}\selectfont{_SIGNS[letter]}}}"
    if code := _SIGNS.get(letter):
        return code + "{}" * code[-1].isalpha()
    return letter if letter.isascii() else rf"\texttt{{<U+{ord(letter):04X}>}}"


def _table(sheet: Sheet, table: Table, label: str, start: int) -> str:
    columns, rows = len(table.header), table.rows[start : start + ROWS_ON_A_PAGE]
    notes = [*table.notes, sheet.legend] if start + ROWS_ON_A_PAGE >= len(table.rows) else []
    notes += [MARKS_NOTE] * any(_stars(cell) for row in rows for cell in row.cells)
    caption = rf"\caption{{{sheet.title}: {escape(table.title)}{' (continued)' * bool(start)}}}"
    return "\n".join(
        [
            rf"\begin{{table}}[!htbp]\centering\hublessnumber{{{table.number}}}",
            caption + rf"\label{{{label}}}" * (not start) + r"\smallskip",
            rf"{FITTED}{{\begin{{tabular}}{{l{'r' * (columns - 1)}}}",
            r"\toprule",
            _row(Row(table.header[0], table.header[1:]), columns),
            r"\midrule",
            *(_row(row, columns) for row in rows),
            r"\bottomrule",
            r"\end{tabular}}\par\smallskip",
            rf"{{\raggedright\footnotesize {escape(' '.join(notes))}\par}}",
            r"\end{table}",
        ]
    )


def _row(row: Row, columns: int) -> str:
    if not row.cells:
        return rf"\multicolumn{{{columns}}}{{l}}{{\emph{{{escape(row.label)}}}}} \\"
    # In braces, or a leading [ or * would be read as part of the line break above.
    return " & ".join([f"{{{escape(row.label)}}}", *map(_cell, row.cells)]) + r" \\"


def _stars(cell: Cell | str) -> str:
    p = None if isinstance(cell, str) else cell.p_holm
    count = 0 if p is None else sum(p < level for level in MARKS)
    return f"$^{{{'*' * count}}}$" if count else ""


def _cell(cell: Cell | str) -> str:
    if isinstance(cell, str):
        return escape(cell)
    figure = (rf"\textbf{{{cell.figure}}}" if cell.best else cell.figure) + _stars(cell)
    rest = escape(" ".join(filter(None, [cell.uncertainty, cell.as_published])))
    return (figure + (rf" {{\scriptsize {rest}}}" if rest else "")).replace("-", "$-$")
