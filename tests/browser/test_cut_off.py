"""Nothing is cut off on a phone or a projector, on any tab, in any language. A quick run tries Ukrainian only."""

from pathlib import Path

import pytest

from attention_lab.locales import languages

CUT_OFF = Path(__file__).with_name("cut-off.js").read_text(encoding="utf-8")
LONG = "My grandmother is reading an interesting book in the kitchen."
SCREENS = ({"width": 1366, "height": 768}, {"width": 390, "height": 800})


def cut_off(user, view):
    """Runs the long sentence, if the view has a box for one, and looks at it on both screens."""
    for box in user.tab.locator(":is(.sentence-bar, .order-text) .text-box input:visible").all()[:1]:
        box.fill(LONG)
        user.press("Enter")
    for screen in sorted(SCREENS, key=lambda each: each != user.page.viewport_size):
        user.page.set_viewport_size(screen)
        # A figure is drawn again in the frame after it has learned its new width.
        user.settle()
        user.settle()
        yield from (f"{screen['width']} px, {view}: {each}" for each in user.page.evaluate(CUT_OFF))


@pytest.mark.parametrize(
    "language", [pytest.param(each, marks=() if each == "uk" else pytest.mark.full) for each in languages()]
)
def test_nothing_is_cut_off(user, language):
    user.page.evaluate("code => { localStorage.clear(); localStorage['attention-lab.language'] = code }", language)
    user.restart(newcomer=True, remembering=True)
    assert user.page.evaluate("document.documentElement.lang") == language
    found = list(cut_off(user, "first screen"))
    user.restart(remembering=True)
    for tab in user.page.get_by_role("tab").all():
        tab.click()
        user.settle()
        sections = user.tab.locator(".sections label").all()
        for section in sections:
            section.click()
            user.settle()
            found += cut_off(user, section.inner_text())
        found += [] if sections else cut_off(user, tab.inner_text())
    assert not found, "\n".join(found)


def test_the_search_finds_what_is_cut_off(user):
    before = user.page.evaluate(CUT_OFF)
    user.page.locator("h1 span").evaluate("title => title.style.cssText = 'width: 3em; overflow: hidden'")
    assert len(user.page.evaluate(CUT_OFF)) == len(before) + 1
