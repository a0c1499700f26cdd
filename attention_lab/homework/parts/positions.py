"""Exercise 1: the positional encoding."""

import re
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any
from unittest import mock

import numpy as np
import torch
from torch import Tensor, nn

from ..answers import Answer, Unlike
from ..comparing.anatomy import matrices
from ..comparing.building import Build, plans
from ..comparing.versions import RIGHT, Faults, Result, call, close, compare, designs, identify, pick
from ..report import Mistake, Unsure
from ..source.sizes import D_MODEL, VALUES, VOCABULARY

LENGTH = 5
ROUGHLY = partial(close, tolerance=1e-2)
"""Some faults make angles so large that float32 keeps only a few of their digits."""
FAULTS = (
    "sin_cos_swapped",
    "sin_cos_concatenated",
    "sin_only",
    "sin_only:cosine",
    "sin_cos_by_position",
    "exponent_halved",
    "exponent_doubled",
    "exponent_by_column",
    "exponent_by_column:doubled",
    "exponent_floored",
    "exponent_brackets",
    "angle_multiplied",
    "wrong_base:less",
    "wrong_base:more",
    "position_from_one",
    "encoding_transposed",
)


def encoding(length: int, d_model: int, faults: Faults) -> Tensor:
    column = torch.arange(d_model, dtype=torch.float64)
    i = column // 2
    numerators = {
        "exponent_halved": i,
        "exponent_doubled": 4 * i,
        "exponent_by_column": column,
        "exponent_by_column:doubled": 2 * column,
        "exponent_floored": 0 * i,
    }
    base = pick(faults, 10_000, {"wrong_base:less": 1000, "wrong_base:more": 100_000})
    divisor = base ** (pick(faults, 2 * i, numerators) / d_model)
    divisor = pick(faults, divisor, {"angle_multiplied": 1 / divisor, "exponent_brackets": base ** (2 * i) / d_model})
    angle = (torch.arange(length)[:, None] + int("position_from_one" in faults)) / divisor
    sine = pick(faults, column % 2 == 0, {"sin_cos_swapped": column % 2 == 1, "sin_only": column >= 0})
    even_rows = torch.arange(length)[:, None] % 2 == 0
    sine = pick(faults, sine, {"sin_only:cosine": column < 0, "sin_cos_by_position": even_rows})
    table = torch.where(sine, angle.sin(), angle.cos())
    if "sin_cos_concatenated" in faults:
        table = torch.cat([table[:, 0::2], table[:, 1::2]], dim=1)
    return table.T if "encoding_transposed" in faults else table


def check_encoding(answer: Answer) -> Faults:
    if answer.strict:
        # The small case comes first: there even a far too large angle survives float32, and can be recognised.
        for length, d_model in ((3, 4), (6, 8), (50, 32), (1, 6)):
            got = _as_tensor(answer.definition(length, d_model))
            compare(got, partial(encoding, length, d_model), FAULTS, "length, d_model", "hint.encoding")
        return RIGHT
    if not answer.mentions({"sin", "cos"}):
        raise Unlike
    errors: list[Exception] = []
    version = partial(encoding, LENGTH, D_MODEL)
    tables = (Result(table, version) for table in _tables(answer, errors))
    # Tensor2Tensor and fairseq put the sines first, which serves a model just as well.
    if found := identify(tables, FAULTS, designs(["sin_cos_concatenated"]), same=ROUGHLY):
        return found.design
    if isinstance(answer.definition, type) and answer.mentions({"dropout"}):
        for one, again in zip(_tables(answer, []), _tables(answer, []), strict=False):
            # Two tables that differ only in which cells are zero have been through dropout.
            if not torch.equal(one == 0, again == 0) and close(one * (again != 0), again * (one != 0)):
                raise Mistake("unrepeatable")
    raise errors[0] if errors else Unsure("unknown_design", "hint.encoding")


def _tables(answer: Answer, errors: list[Exception]) -> Iterator[Tensor]:
    """Yield the first rows of what it gives for a length, for positions, or added to a sentence of zeros."""
    runs: list[Callable[[], Any]] = []
    positions = torch.arange(LENGTH)
    inputs = [torch.zeros(LENGTH, LENGTH, D_MODEL), positions.repeat(LENGTH, 1), positions, LENGTH]
    for build in answer.builds()[:8] if isinstance(answer.definition, type) else [None]:
        function = answer.callable() if build is None else _without_words(build)
        if build and matrices(build.module):
            runs += [each.clone for each in build.module.buffers()]
            continue
        for plan in plans(function, ("length", "d_model"))[:12]:
            if not {*plan.values()} <= {*VALUES}:
                continue
            # Here `n` is the length, and `depth` is the width.
            for other in (LENGTH, D_MODEL) if "n_layers" in plan.values() else (LENGTH,):
                arguments = answer.builder.arguments(plan, length=LENGTH, n_layers=other)
                first = [dict.fromkeys(list(arguments)[:1], each) for each in inputs]
                runs += [partial(call, function, **arguments | each) for each in ({}, *first)]
    for run in runs:
        try:
            table = _as_tensor(run())
            if table.shape[:2] == (LENGTH, LENGTH) and table.ndim == 3:
                # The positions may be on the first axis, as in PyTorch's own layers.
                table = table[0] if close(table[0], table[-1]) else table[:, 0]
            table = table.squeeze()
        except Exception as error:
            errors.append(error)
        else:
            yield table[:LENGTH] if table.shape[1:] == (D_MODEL,) else table
    if len(errors) < len(runs):
        errors.clear()


def _without_words(build: Build) -> nn.Module:
    """Return the module with its words' vectors set to zero, in case it embeds them too."""
    module = build.make()
    for parameter in module.parameters():
        parameter.mul_(VOCABULARY not in parameter.shape)
    return module


def _as_tensor(got: Any) -> Any:
    return torch.from_numpy(got.copy()) if isinstance(got, np.ndarray) else got


def check_plot(answer: Answer) -> Faults:
    if not answer.strict and not re.search("plot.*(enc|pos)", answer.name.lower()):
        raise Unlike
    table = encoding(20, 12, RIGHT).float()
    # Showing a figure waits for a browser.
    with mock.patch("plotly.io.show"):
        figure = call(answer.definition, table)
    cells, x_title, y_title = _read_heatmap(figure)
    if not close(cells, table) and not close(cells.T, table):
        raise Mistake("plot_data")
    if not x_title or not y_title:
        raise Mistake("plot_titles")
    along_positions, along_dimensions = (y_title, x_title) if close(cells, table) else (x_title, y_title)
    if "pos" in along_dimensions.lower() and "pos" not in along_positions.lower():
        raise Mistake("plot_titles_swapped")
    return RIGHT


def _read_heatmap(figure: Any) -> tuple[Tensor, str | None, str | None]:
    """Return its cells as [y, x], and the titles of x and y. Matplotlib need not be installed."""
    if figure is None:
        raise Mistake("returned_nothing")
    if hasattr(figure, "select_traces"):
        for trace in figure.select_traces(lambda trace: getattr(trace, "z", None) is not None):
            cells, layout = torch.tensor(np.array(trace.z, dtype=float)), figure.layout
            cells = cells.T if getattr(trace, "transpose", None) else cells
            return cells, layout.xaxis.title.text, layout.yaxis.title.text
    for axes in getattr(getattr(figure, "figure", figure), "get_axes", list)():
        for picture in (*axes.images, *axes.collections):
            if np.ndim(values := picture.get_array()) == 2:
                return torch.tensor(np.array(values, dtype=float)), axes.get_xlabel(), axes.get_ylabel()
    raise Mistake("plot_no_heatmap")
