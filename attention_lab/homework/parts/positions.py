"""Exercise 1: the positional encoding."""

import re
from collections.abc import Callable, Iterable
from functools import partial
from itertools import chain
from typing import Any
from unittest import mock

import numpy as np
import torch
from torch import Tensor

from ..answers import Answer
from ..comparing.anatomy import matrices
from ..comparing.building import Build
from ..comparing.results import call, members, successes
from ..comparing.versions import PAPER, Comparison, DesignChoices, Reference, Result, Version, close, compare, designs
from ..report import Mistake, Unexplained, Unlike, Unsure
from ..source.sizes import D_MODEL, VOCABULARY

LENGTH = 5
ROUGHLY = partial(close, tolerance=1e-2)
"""Some faults make angles so large that float32 keeps only a few of their digits."""


def encoding(length: int, d_model: int, version: Version) -> Tensor:
    row, column = torch.arange(length)[:, None], torch.arange(d_model, dtype=torch.float64)
    i = column // 2
    sines = {"sin_cos_swapped": column % 2 == 1, "sin_only": column >= 0, "sin_only:cosine": column < 0}
    is_sine = version.pick(column % 2 == 0, sines | {"sin_cos_by_position": row % 2 == 0})
    numerators = {
        "exponent_halved": i,
        "exponent_doubled": 4 * i,
        "exponent_by_column": column,
        "exponent_by_column:doubled": 2 * column,
        "exponent_floored": 0 * i,
    }
    base = version.pick(10_000, {"wrong_base:less": 1000, "wrong_base:more": 100_000})
    divisor = base ** (version.pick(2 * i, numerators) / d_model)
    divisor = version.pick(divisor, {"angle_multiplied": 1 / divisor, "exponent_brackets": base ** (2 * i) / d_model})
    angle = version.pick(row, {"position_from_one": row + 1}) / divisor
    table = torch.where(is_sine, angle.sin(), angle.cos())
    if version.has("sin_cos_concatenated"):
        table = torch.cat([table[:, 0::2], table[:, 1::2]], dim=1)
    return version.pick(table, {"encoding_transposed": table.T})


def check_encoding(answer: Answer) -> DesignChoices:
    if answer.strict:
        # The small case comes first: there even a far too large angle survives float32, and can be recognised.
        for length, d_model in ((3, 4), (6, 8), (50, 32), (1, 6)):
            got = answer.definition(length, d_model)
            got = members(got)[0] if isinstance(got, np.ndarray) else got
            compare(got, Reference(encoding, length, d_model), "length, d_model", "hint.encoding")
        return PAPER
    if not answer.mentions({"sin", "cos"}):
        raise Unlike
    reference = Reference(encoding, LENGTH, D_MODEL)
    results = (Result(_first_rows(table), reference) for table in _tables(answer))
    # Tensor2Tensor and fairseq put the sines first, which serves a model just as well.
    if (comparison := Comparison(results, designs(["sin_cos_concatenated"]), ROUGHLY)).right:
        return comparison.design
    comparison.name_fault()
    if isinstance(answer.definition, type) and answer.mentions({"dropout"}):
        for one, again in zip(_tables(answer), _tables(answer), strict=False):
            # Two tables that differ only in which cells are zero have been through dropout.
            if not torch.equal(one == 0, again == 0) and close(one * (again != 0), again * (one != 0)):
                raise Mistake("unrepeatable")
    raise Unsure("unknown_design", "hint.encoding")


def _tables(answer: Answer) -> Iterable[Tensor]:
    """Return what it gives for a length, for positions, or added to a sentence of zeros."""
    positions = torch.arange(LENGTH)
    values = {"length": LENGTH, "d_model": D_MODEL, "zeros": torch.zeros(LENGTH, LENGTH, D_MODEL)}
    values |= {"ids": positions.repeat(LENGTH, 1), "positions": positions}

    def tables_of(function: Callable[..., Any]) -> list[Tensor]:
        """Rotary positions come as two tables, the sines and the cosines, and are not this part."""
        return [tensors[0] for tensors in answer.outputs(function, values) if len(tensors) == 1]

    def tables_in(build: Build) -> list[Tensor]:
        """A whole model keeps its table in a buffer. A module that embeds the words too gets zeros for them."""
        module = build.make()
        for parameter in module.parameters():
            parameter.mul_(VOCABULARY not in parameter.shape)
        return list(module.buffers()) if matrices(module) else tables_of(module)

    if isinstance(answer.definition, type):
        return chain.from_iterable(successes(tables_in, answer.builds()[:8]))
    return tables_of(answer.callable())


def _first_rows(table: Tensor) -> Tensor:
    if table.shape[:2] == (LENGTH, LENGTH) and table.ndim == 3:
        # The positions may be on the first axis, as in PyTorch's own layers.
        table = table[0] if close(table[0], table[-1]) else table[:, 0]
    table = table.squeeze()
    return table[:LENGTH] if table.shape[1:] == (D_MODEL,) else table


def check_plot(answer: Answer) -> None:
    if not answer.strict and not re.search("plot.*(enc|pos)", answer.name.lower()):
        raise Unlike
    table = encoding(20, 12, Version()).float()
    # Showing a figure waits for a browser.
    with mock.patch("plotly.io.show"):
        figure = call(answer.definition, table)
    cells, x_title, y_title = _read_heatmap(figure)
    if not close(cells, table) and not close(cells.T, table):
        raise Unexplained("plot_data")
    if not x_title or not y_title:
        raise Mistake("plot_titles")
    along_positions, along_dimensions = (y_title, x_title) if close(cells, table) else (x_title, y_title)
    if "pos" in along_dimensions.lower() and "pos" not in along_positions.lower():
        raise Mistake("plot_titles_swapped")


def _read_heatmap(figure: Any) -> tuple[Tensor, str | None, str | None]:
    """Return its cells as [y, x], and the titles of x and y. Matplotlib need not be installed."""
    if figure is None:
        raise Unexplained("returned_nothing")
    if hasattr(figure, "select_traces"):
        for trace in figure.select_traces(lambda trace: getattr(trace, "z", None) is not None):
            cells, layout = torch.tensor(np.array(trace.z, dtype=float)), figure.layout
            cells = cells.T if getattr(trace, "transpose", None) else cells
            return cells, layout.xaxis.title.text, layout.yaxis.title.text
    for axes in getattr(getattr(figure, "figure", figure), "get_axes", list)():
        for picture in (*axes.images, *axes.collections):
            if np.ndim(values := picture.get_array()) == 2:
                return torch.tensor(np.array(values, dtype=float)), axes.get_xlabel(), axes.get_ylabel()
    raise Unexplained("plot_no_heatmap")
