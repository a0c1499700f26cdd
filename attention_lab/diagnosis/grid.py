"""The picture that goes with a finding: a small table of numbers, in which the cells that show the bug are marked."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor

from attention_lab.locales import say

MOST = 10
"""A larger table is cut to this many rows and columns."""
SHADES = "·░▒▓█"


@dataclass(frozen=True)
class Grid:
    name: str
    """Names its caption in the locales."""
    row_names: Sequence[str]
    """A name that starts with "grid." is looked up in the locales."""
    columns: Sequence[str]
    cells: Sequence[Sequence[float | None]]
    """None stands for NaN."""
    marked: Sequence[Sequence[bool]]

    @classmethod
    def of(
        cls, name: str, cells: Any, marked: Any = False, rows: Sequence[str] = (), columns: Sequence[str] = ()
    ) -> "Grid":
        """`marked` broadcasts to `cells`. Rows and columns with no names are numbered."""
        values: Tensor = torch.as_tensor(cells).float().cpu()
        marks = torch.as_tensor(marked).cpu().expand(values.shape)[:MOST, :MOST]
        numbers = [[float(each) if each.isfinite() else None for each in row] for row in values[:MOST, :MOST]]
        rows, columns = (
            [*map(str, names or range(size))][:size] for names, size in zip((rows, columns), marks.shape, strict=True)
        )
        return cls(name, rows, columns, numbers, marks.tolist())

    @classmethod
    def pair(cls, name: str, rows: Mapping[str, Tensor], marked: int = 1) -> "Grid":
        """Return two named rows to compare, with one of them marked."""
        return cls.of(name, torch.stack([*rows.values()]), [[marked == 0], [marked == 1]], [*rows])

    @property
    def caption(self) -> str:
        return say(f"grid.{self.name}")

    @property
    def rows(self) -> list[str]:
        return [say(name) if name.startswith("grid.") else name for name in self.row_names]

    @property
    def shades(self) -> list[list[float]]:
        """Each cell's size beside the largest, from 0 to 1."""
        largest = max(abs(each or 0) for row in self.cells for each in row) or 1
        return [[abs(each or 0) / largest for each in row] for row in self.cells]

    def __str__(self) -> str:
        """Draw it in characters, with the marked cells in brackets."""
        left, width = max(map(len, self.rows)), max(5, *(len(name) + 1 for name in self.columns))
        lines = [" " * left + " " + "".join(name.center(width) for name in self.columns)]
        for name, cells, shades, marks in zip(self.rows, self.cells, self.shades, self.marked, strict=True):
            drawn = [
                "NaN" if cell is None else 3 * SHADES[min(4, int(4 * shade + 0.99))]
                for cell, shade in zip(cells, shades, strict=True)
            ]
            framed = (f"[{each}]" if mark else each for each, mark in zip(drawn, marks, strict=True))
            lines.append(name.rjust(left) + " " + "".join(each.center(width) for each in framed))
        return "\n".join(line.rstrip() for line in lines)
