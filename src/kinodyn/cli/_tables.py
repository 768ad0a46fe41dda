"""Figures as Markdown tables, which also read well in a terminal."""

from collections.abc import Mapping, Sequence
from math import isnan


def markdown(header: Sequence[str], rows: Sequence[Sequence[object]]) -> str:
    """Lay out a table. Numbers get one decimal, and NaN is left empty."""
    body = [[_text(cell) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(header, *body, strict=True)]
    rule = ["-" * width for width in widths]
    lines = []
    for row in (header, rule, *body):
        padded = [cell.ljust(width) for cell, width in zip(row, widths, strict=True)]
        lines.append(f"| {' | '.join(padded)} |")
    return "\n".join(lines)


def figures_table(figures: Mapping[str, Mapping[str, float]]) -> str:
    """Lay out what `kinodyn.evaluate` returns."""
    first_row = next(iter(figures.values()))
    rows = [[activity, *row.values()] for activity, row in figures.items()]
    return f"RMSE per contact in % of body weight\n\n{markdown(['activity', *first_row], rows)}"


def _text(cell: object) -> str:
    if not isinstance(cell, float):
        return str(cell)
    return "" if isnan(cell) else f"{cell:.1f}"
