"""Format a table as LaTeX."""

import re
from dataclasses import replace

from mtassay.exports.cells import collect_export_notes, format_rows, to_file_stem, to_single_line
from mtassay.queries.core.table import METRIC, Table

_ESCAPE_TABLE = str.maketrans(
    {character: "\\" + character for character in "&%$#_{}"}
    | {
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        "[": "{[}",
        "*": "{*}",
        "↑": r"$\uparrow$",
        "↓": r"$\downarrow$",
        "→": r"$\rightarrow$",
        "−": "$-$",
        "–": "--",
        "†": r"\dag{}",
        "±": r"$\pm$",
        "·": r"$\cdot$",
        "≥": r"$\geq$",
        "≤": r"$\leq$",
        "≈": r"$\approx$",
        "◆": r"$\diamond$",
        "α": r"$\alpha$",
        "κ": r"$\kappa$",
        "ρ": r"$\rho$",
        "τ": r"$\tau$",
        "Δ": r"$\Delta$",
    }
)


_ROWS_PER_FLOAT, _MAX_PENDING_FLOATS = 40, 10
_MAX_SINGLE_COLUMN_CHARACTERS = 52  # the width of one column in a two-column layout


def _escape_latex(text: str) -> str:
    """Escape `text`, and prevent TeX from ligating two hyphens or typesetting a minus sign as a hyphen."""
    parts = [part.translate(_ESCAPE_TABLE) for part in re.split(r"(?<=-)(?=-)", text)]
    return re.sub(r"^-(?=\d+(\.\d+)?(\\%)?$)", "$-$", "{}".join(parts))


def format_latex(table: Table) -> str:
    """Return `table` as LaTeX. A float cannot span pages, so a long table is split into floats that share
    one number.
    """
    if METRIC in table.columns:
        from mtassay.measures.metrics import METRICS

        labels = [METRICS[name].label if name in METRICS else name for name in table[METRIC.name]]
        table = replace(table, data={**table.data, METRIC.name: labels})
    header, *rows = (
        " & ".join(row) + r" \\" for row in format_rows(table, _escape_latex, r"\rlap{{\textsuperscript{{{}}}}}")
    )
    character_width = sum(max(map(len, column)) + 2 for column in zip(*format_rows(table, str), strict=True))
    environment = "table" if character_width <= _MAX_SINGLE_COLUMN_CHARACTERS else "table*"
    alignment = "".join("r" if table.is_numeric(column.name) else "l" for column in table.columns)
    title, *notes = (_escape_latex(to_single_line(text)) for text in (table.title, *collect_export_notes(table)))
    label = to_file_stem(table.title).encode("ascii", "ignore").decode()
    lines = [r"% Add \usepackage{booktabs,graphicx} and \usepackage[T1]{fontenc} to the preamble."]
    for float_index, start in enumerate(range(0, max(len(rows), 1), _ROWS_PER_FLOAT)):
        first_caption = rf"\caption{{{title}}}\label{{tab:{label}}}"
        if float_index > 0 and float_index % _MAX_PENDING_FLOATS == 0:
            lines.append(r"\clearpage")
        lines += [
            rf"\begin{{{environment}}}",
            r"\centering\small\providecommand{\resizebox}[3]{#3}",
            rf"\addtocounter{{table}}{{-1}}\caption{{{title} (continued)}}" if float_index else first_caption,
            r"\smallskip\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%",
            rf"\begin{{tabular}}{{{alignment}}}",
            *(r"\toprule", header, r"\midrule", *rows[start : start + _ROWS_PER_FLOAT], r"\bottomrule"),
            r"\end{tabular}}",
        ]
        if notes and start + _ROWS_PER_FLOAT >= len(rows):
            lines += [r"\par\smallskip\scriptsize", *(rf"\par {note}" for note in notes)]
        lines.append(rf"\end{{{environment}}}")
    return "\n".join(lines) + "\n"
