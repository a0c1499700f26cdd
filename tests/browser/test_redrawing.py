"""What is redrawn in part must look as if it had been drawn whole."""

import io
import json

import numpy as np
from PIL import Image
from playwright.sync_api import expect

COUNT_WHOLE_DRAWINGS = """plot => {
    plot.wholeDrawings = 0;
    plot.on("plotly_react", () => plot.wholeDrawings++);
}"""
DRAW_ANEW = """async plot => {
    const {data, layout, _context, wholeDrawings} = plot;
    await Plotly.newPlot(plot, data, layout, _context);
    return wholeDrawings;
}"""
THUMBNAILS = "canvases => canvases.map(each => [each.closest('.tile').ariaLabel, each.toDataURL()])"


def picture_of(user, plot):
    user.page.mouse.move(0, 0)
    user.settle()
    return np.array(Image.open(io.BytesIO(plot.screenshot())))


def redrawn_in_part(user, plot, change):
    plot.evaluate(COUNT_WHOLE_DRAWINGS)
    change()
    redrawn = picture_of(user, plot)
    assert plot.evaluate(DRAW_ANEW) == 0
    np.testing.assert_array_equal(redrawn, picture_of(user, plot))
    return redrawn


def test_after_an_edit_or_another_head_the_cells_alone_are_drawn_and_the_picture_is_plotlys_own(user):
    user.pick("cross", 2, 4)
    user.choose("Cut")
    plot = user.tab.locator(".one-head .plot")
    # Hatching comes, and then goes.
    for change in (lambda: user.click_cell(3, 5), lambda: user.click(".tile[data-id='1-2']")):
        assert not np.array_equal(picture_of(user, plot), redrawn_in_part(user, plot, change))


def test_change_is_drawn_ahead_unseen_and_then_gets_each_edits_own_cells_and_scale(user):
    user.pick("cross", 2, 4)
    side = user.tab.locator(".side")
    before = picture_of(user, side)
    user.choose("Cut")
    plot, scales = side.locator(".change .plot"), set()
    plot.locator(".heatmaplayer image").wait_for(state="attached")
    np.testing.assert_array_equal(picture_of(user, side), before)
    row = user.tab.locator(".one-head .plot").evaluate("plot => plot.data[0].z[3]")
    for change in (lambda: user.click_cell(3, row.index(max(row))), lambda: user.click(".tile[data-id='1-2']")):
        redrawn_in_part(user, plot, change)
        scales.add(plot.evaluate("plot => plot.data[0].zmax"))
    assert len(scales - {1}) == 2


def test_the_hover_label_has_the_redrawn_number(user):
    user.pick("cross", 2, 4)
    user.click(".tile[data-id='1-2']")
    user.page.mouse.move(*user.position(3, 5))
    weight = user.tab.locator(".one-head .plot").evaluate("plot => plot.data[0].z[3][5]")
    expect(user.tab.locator(".one-head .hovertext")).to_contain_text(f"{weight:.3f}")


def test_an_edit_does_not_restyle_the_whole_tab(user, browser):
    """One rule can do that at every change, such as a :has() with only a :not() or a "*" after it."""
    user.choose("Cut")
    browser.start_tracing(page=user.page, categories=["devtools.timeline"])
    user.click_cell(3, 5)
    events = json.loads(browser.stop_tracing())["traceEvents"]
    restyled = [each["args"].get("elementCount", 0) for each in events if each["name"] == "UpdateLayoutTree"]
    assert user.chips and 0 < max(restyled) < 0.6 * user.tab.locator("*:visible").count()


def test_a_page_at_rest_draws_nothing(user, browser):
    user.wait_for_roles()
    assert user.state
    browser.start_tracing(page=user.page, categories=["devtools.timeline"])
    user.page.wait_for_timeout(500)
    events = json.loads(browser.stop_tracing())["traceEvents"]
    assert events and not [each for each in events if each["name"] in ("Layout", "Paint")]


def test_thumbnails_that_are_drawn_over_are_those_of_a_new_visit(user):
    before = user.tab.locator(".tile canvas").evaluate_all(THUMBNAILS)
    user.type("My sister bought a red car yesterday.")
    user.wait_for_roles()
    redrawn = user.tab.locator(".tile canvas").evaluate_all(THUMBNAILS)
    user.restart(user.link)
    user.wait_for_roles()
    assert before != redrawn == user.tab.locator(".tile canvas").evaluate_all(THUMBNAILS)
