"""Tables as LaTeX, in ASCII, for pdflatex."""

import re

from pylatexenc.latexencode import RULE_DICT, UnicodeToLatexConversionRule, UnicodeToLatexEncoder

from hubless.reporting.table import CAPTION, Cell, Row, Sheet, Table, one_line

OPENING = r"""% Compile this file alone, or \input it into a document that loads graphicx.
\expandafter\ifx\csname @nodocument\endcsname\relax
\def\hublessend{}
\else
\documentclass{article}
\usepackage[margin=2cm]{geometry}
\usepackage{graphicx}
\def\hublessend{\end{document}}
\begin{document}
\fi"""
FITTED = r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}"

_SIGNS = {
    "→": r"$\rightarrow$",
    "±": r"$\pm$",
    "√": r"$\surd$",
    "²": r"\textsuperscript{2}",
    "₀": r"\textsubscript{0}",
    "₁": r"\textsubscript{1}",
    "|": r"\textbar{}",
    '"': r"\texttt{\char34}",
    "/": r"/\allowbreak{}",
}
_OWN = UnicodeToLatexConversionRule(RULE_DICT, {ord(sign): code for sign, code in _SIGNS.items()})
_ENCODER = UnicodeToLatexEncoder(
    conversion_rules=[_OWN, "defaults"], unknown_char_policy="unihex", unknown_char_warning=False
)
_CYRILLIC = re.compile("[\u0400-\u04ff]")  # its commands need a font encoding that few load


def as_latex(sheet: Sheet) -> str:
    legend = rf"\noindent\textbf{{{CAPTION}{sheet.number}. {sheet.title}.}} {escape(sheet.legend)}"
    return "\n\n".join([OPENING, legend, *map(_table, sheet.tables), "\\hublessend\n"])


def escape(text: str) -> str:
    spelt = _CYRILLIC.sub(lambda letter: f"<U+{ord(letter[0]):04X}>", one_line(text))
    return _ENCODER.unicode_to_latex(spelt)


def _table(table: Table) -> str:
    columns = len(table.header)
    return "\n".join(
        [
            r"\bigskip\noindent\begin{minipage}{\linewidth}\raggedright",
            rf"\textbf{{{CAPTION}{table.number}.}} {escape(table.title)}\par\smallskip",
            rf"{FITTED}{{\begin{{tabular}}{{l{'r' * (columns - 1)}}}",
            r"\hline",
            _row(Row(table.header[0], table.header[1:]), columns),
            r"\hline",
            *(_row(row, columns) for row in table.rows),
            r"\hline",
            r"\end{tabular}}\par\smallskip",
            rf"{{\footnotesize {escape(' '.join(table.notes))}\par}}",
            r"\end{minipage}",
        ]
    )


def _row(row: Row, columns: int) -> str:
    if not row.cells:
        return rf"\multicolumn{{{columns}}}{{l}}{{\emph{{{escape(row.label)}}}}} \\"
    # In braces, or a leading [ or * would be read as part of the line break above.
    return " & ".join([f"{{{escape(row.label)}}}", *map(_cell, row.cells)]) + r" \\"


def _cell(cell: Cell | str) -> str:
    if isinstance(cell, str):
        return escape(cell)
    figure = rf"\textbf{{{cell.figure}}}" if cell.best else cell.figure
    rest = escape(" ".join(filter(None, [cell.uncertainty, cell.as_published])))
    return (figure + (rf" {{\scriptsize {rest}}}" if rest else "")).replace("-", "$-$")
