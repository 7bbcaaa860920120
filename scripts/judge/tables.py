"""Tables in Markdown, whose figures are the medians of several runs."""

import re
import tempfile
from collections.abc import Callable, Sequence
from pathlib import Path

NUMBER = re.compile(r"(\d[\d,]*(?:\.\d+)?)")
_rows: list[list[str]] = []


def row(*cells: object) -> None:
    _rows.append([str(cell) for cell in cells])


def heading(*cells: str) -> None:
    _rows.extend([[], list(cells), ["---"] * len(cells)])


def _merged(cells: Sequence[str]) -> str:
    """Cells that differ only in their numbers."""
    pieces = [list(same) for same in zip(*(NUMBER.split(cell) for cell in cells), strict=True)]
    for numbers in pieces[1::2]:
        numbers.sort(key=lambda number: float(number.replace(",", "")))
    median = "".join(same[len(same) // 2] for same in pieces)
    is_ratio = len(cells) > 1 and len(pieces) == 3 and median.endswith("x")
    return f"{median} ({pieces[1][0]} to {pieces[1][-1]})" if is_ratio else median


def repeat(measure: Callable[[Path], None], count: int) -> None:
    """Prints the rows that `measure` adds. It gets a new folder for each run."""
    runs = []
    for _ in range(count):
        with tempfile.TemporaryDirectory() as scratch:
            measure(Path(scratch))
        runs.append(_rows.copy())
        _rows.clear()
    for rows in zip(*runs, strict=True):
        cells = [_merged(same) for same in zip(*rows, strict=True)]
        print(f"| {' | '.join(cells)} |" if cells else "", flush=True)
