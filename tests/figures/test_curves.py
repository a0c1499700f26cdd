import pytest

from attention_lab.figures.curves import Series, curves
from attention_lab.payloads.drawing import pack_figure

SERIES = [Series("a", [1, 10, 1000], [1, 2, 3]), Series("b", [1, 10, 1000], [3, 2, 1])]


@pytest.mark.parametrize(("log_x", "label_at"), [(False, 100), (True, 2)])
def test_a_marks_label_stands_at_its_line(log_x, label_at):
    layout = pack_figure(curves(SERIES, "x", "y", log_x=log_x, marks=[(100, "here")]))["layout"]
    assert (layout["shapes"][0]["x0"], layout["annotations"][0]["x"]) == (100, label_at)


def test_series_can_be_told_apart_without_colour():
    first, second = pack_figure(curves(SERIES, "x", "y"))["data"]
    assert first["line"]["dash"] != second["line"]["dash"]
