"""Only what has changed is drawn again, and it looks as it would on a new visit."""

import json

import numpy as np
import pytest
from playwright.sync_api import expect

COUNT_DRAWINGS = """plot => {
    plot.drawings = 0;
    plot.on("plotly_afterplot", () => plot.drawings++);
}"""
NEXT_FRAME = """async (tab, tile) => {
    tab.querySelector(tile).click();
    await new Promise(requestAnimationFrame);
    const canvas = tab.querySelector(".one-head canvas");
    return [...canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height).data];
}"""
PLOTTED = """async tab => {
    const {width, height} = tab.querySelector(".one-head canvas"), image = new Image();
    image.src = tab.querySelector(".one-head .plot image").href.baseVal;
    await image.decode();
    const pen = Object.assign(new OffscreenCanvas(width, height).getContext("2d"), {imageSmoothingEnabled: false});
    pen.drawImage(image, 0, 0, width, height);
    return [...pen.getImageData(0, 0, width, height).data];
}"""
THUMBNAILS = "canvases => canvases.map(each => [each.closest('.tile').ariaLabel, each.toDataURL()])"


def test_a_heatmap_is_drawn_once_for_new_numbers_and_not_at_all_for_the_same(user):
    user.pick("encoder", 0, 1)
    plot = user.tab.locator(".one-head .plot")
    plot.evaluate(COUNT_DRAWINGS)
    # The decoder comes after this head, which therefore stays as it is.
    user.choose("Decoder positions")
    assert user.chips and plot.evaluate("plot => plot.drawings") == 0
    user.click(".tile[data-id='1-2']")
    assert plot.evaluate("plot => plot.drawings") == 1


def test_another_head_is_on_the_screen_in_the_very_next_frame_as_plotly_then_draws_it(user):
    user.pick("decoder", 0, 1)
    before = user.drawn()
    at_once = user.tab.evaluate(NEXT_FRAME, "[data-id='1-2']")
    user.settle()
    plotted = np.array(user.tab.evaluate(PLOTTED)).reshape(-1, 4)
    assert not np.allclose(user.drawn(), before, equal_nan=True)
    assert (plotted[:, 3] == 0).tolist() == np.isnan(user.drawn()).ravel().tolist()
    np.testing.assert_allclose(np.reshape(at_once, (-1, 4)), plotted, atol=3)


def test_the_hover_label_has_the_redrawn_number(user):
    user.pick("cross", 2, 4)
    user.click(".tile[data-id='1-2']")
    user.page.mouse.move(*user.position(3, 5))
    weight = user.tab.locator(".one-head .plot").evaluate("plot => plot.data[0].z[3][5]")
    expect(user.tab.locator(".one-head .hovertext")).to_contain_text(f"{weight:.4f}")


@pytest.mark.parametrize("late", [False, True])
def test_an_edit_does_not_restyle_the_whole_tab(user, browser, late):
    """A rule with :has() in front of its last part does that at every change below it, once the browser has tried
    the rule. Printing makes it try the rules for paper too.
    """
    user.wait_for_roles()
    user.page.pdf()
    user.choose("Cut")
    held = []
    user.intercept("every_head", held.append if late else lambda route: route.fallback())
    browser.start_tracing(page=user.page, categories=["devtools.timeline"])
    user.page.mouse.click(*user.position(3, 5))
    if late:
        user.page.wait_for_selector(".explore.slow")
        held[0].fallback()
    user.settle()
    events = json.loads(browser.stop_tracing())["traceEvents"]
    restyled = [each["args"].get("elementCount", 0) for each in events if each["name"] == "UpdateLayoutTree"]
    assert user.chips and 0 < max(restyled) < 0.6 * user.tab.locator("*:visible").count()


def test_the_dark_theme_changes_colours_and_no_size(user):
    user.wait_for_roles()
    sizes = "all => all.map(each => getComputedStyle(each).fontSize)"
    light = user.tab.locator("*:visible").evaluate_all(sizes)
    user.page.evaluate("document.body.classList.add('dark')")
    assert set(user.tab.locator("*:visible").evaluate_all(sizes)) == set(light)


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
