import html

import numpy as np
import pytest
from numpy.testing import assert_allclose

import attention_lab as lab


def labels(axis):
    return [html.unescape(text) for text in axis.ticktext]


@pytest.mark.parametrize("head", [1, None])
def test_a_figure_has_the_runs_weights_and_each_row_names_the_token_that_it_writes(tiny_translating, head):
    run = tiny_translating.run("I like tea.", target="cat dog")
    drawn, weights = lab.figure(run, "cross", layer=1, head=head), run.attention["cross"].weights[1]
    assert_allclose(drawn.data[0].z, weights.mean(axis=0) if head is None else weights[head], atol=1e-6)
    assert labels(drawn.layout.xaxis) == list(run.source.labels)
    assert labels(drawn.layout.yaxis) == list(run.target.labels[1:])


def test_blocked_cells_are_blank_and_striped(tiny_translating):
    edits = lab.Intervention(blocked=[lab.Cell("decoder", 2, 0)])
    run = tiny_translating.run("I like tea.", edits, target="cat dog")
    cells, stripes, _ = lab.figure(run, "decoder", layer=0, head=0).data
    allowed = run.attention["decoder"].mask[0, 0]
    striped = np.zeros_like(allowed)
    for left, right, top in zip(stripes.x[::5], stripes.x[1::5], stripes.y[::5], strict=True):
        striped[int(top + 0.5), int(left + 0.5) : int(right + 0.5)] = True
    assert not allowed[2, 0] and (striped == ~allowed).all() and (np.isnan(cells.z) == ~allowed).all()


def test_labels_stay_text():
    tokens = ["<b>bold</b>", "%{z}", "$x$", "&amp;"]
    drawn = lab.figure(lab.show(np.eye(4), tokens), "encoder", layer=0, head=0)
    assert labels(drawn.layout.xaxis) == tokens
    assert not set("<>%$") & set("".join(drawn.layout.xaxis.ticktext + drawn.layout.yaxis.ticktext))


def test_a_head_that_is_not_there_is_refused(tiny_translating):
    with pytest.raises(lab.InputError, match="no head 99"):
        lab.figure(tiny_translating.run("I like tea."), "cross", layer=0, head=99)
