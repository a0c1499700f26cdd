import pytest


@pytest.mark.parametrize("width", [390, 1366])
def test_no_tab_is_wider_than_the_screen_and_hidden_plots_fill_their_space(user, translator, width):
    user.page.set_viewport_size({"width": 700, "height": 768})
    user.open("Masks")
    user.page.set_viewport_size({"width": width, "height": 768})
    user.type("I like tea")
    for tab in ("Explore", "Anatomy", "Positions", "Masks", "Train", "Lessons"):
        user.open(tab)
        assert user.page.evaluate("document.documentElement.scrollWidth") <= width, tab
        assert user.page.locator(".tab-list").evaluate("tabs => tabs.scrollWidth <= tabs.clientWidth")
        for scroller in user.tab.locator(".heatmap:visible").all():
            room, plot = scroller.bounding_box(), scroller.locator(".main-svg").first.bounding_box()
            assert 0.5 * room["width"] < plot["width"] <= room["width"] + 1, tab
    user.open("Explore")
    assert user.answer == translator.run("I like tea").output


def test_explore_fits_a_projector(user):
    user.wait_for_roles()
    user.type("My brother wants to buy a new red car before the winter.")
    user.choose("Cut")
    user.button("Switch head off")
    panels = user.tab.locator(".panels").bounding_box()
    # The page may have scrolled, to keep the heatmap under the pointer as the answer grew.
    assert user.page.evaluate("scrollY") + panels["y"] + panels["height"] <= 768


def test_a_long_translation_is_whole_beside_the_one_before_the_edit(user):
    user.type("My brother, who lives in a small house near the river, wants to buy a new red car for his mother. " * 2)
    user.click(".sentence-word:has-text('river') >> nth=0")
    assert user.tab.locator(".answer:has(.was)").evaluate("it => it.scrollHeight <= it.clientHeight + 4")


def test_only_the_pages_own_files_are_served(user, address, tmp_path):
    (tmp_path / "notes.txt").write_text("private")
    assert user.page.request.get(f"{address}_lab/core/store.js").ok
    for path in (
        "_lab/examples.json",
        "_lab/%2e%2e/examples.json",
        "_lab//etc/hostname",
        "gradio_api/file=app.py",
        f"gradio_api/file={tmp_path}/notes.txt",
    ):
        assert user.page.request.get(address + path).status in (403, 404), path
