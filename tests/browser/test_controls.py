"""Every control is walked: a link restores what it did, and a saved figure names it."""

from pathlib import Path

import pytest

SCRIPTS = Path(__file__).parent
LOOK, SAVE = ((SCRIPTS / name).read_text(encoding="utf-8") for name in ("look.js", "save.js"))
VIEWS = {
    ("Explore",): ["text=Write the answer", ".tile[data-id='1-2']", ".side input >> nth=1", ".stepper button >> nth=1"],
    ("Anatomy",): [".story-word >> nth=2"],
    ("Anatomy", "The whole model"): ["[data-id=word-1]", "[data-id=cross-attention]"],
    ("Anatomy", "The whole model", "Every token"): ["[data-id=cross-attention]"],
    ("Anatomy", "What a vector means"): ["text=Try the two meanings", "[data-id=river]"],
    ("Anatomy", "By hand", "Numbers"): [],
    ("Positions",): [],
    ("Positions", "Word order"): [],
    ("Masks",): ["[data-id=padding]", None, "[data-id=window]"],
    ("Train",): [],
    ("Train", "Replay"): [".replay-sentence >> nth=1"],
    ("Train", "Break it"): [],
}
"""With the buttons to press on each, which are no form controls. None is the turn of those, which else come last."""


def change(user, control):
    element = user.tab.locator("[data-walked]").nth(control["index"])
    if control["type"] == "select-one":
        element.select_option(index=control["next"])
    elif control["type"] == "radiogroup":
        element.locator("input").nth(control["next"]).click()
    elif control["type"] == "range":
        element.press("ArrowLeft" if control["value"] != "0" else "ArrowRight")
    elif control["type"] in ("text", "number"):
        element.fill("12" if control["value"].isdigit() else f"{control['value']} Tea is good.")
    else:
        element.click()
    user.settle()


def recorded(user, captions):
    """The link and the look. No caption in `captions` may come to stand over two figures."""
    look = user.page.evaluate(LOOK)
    assert not any(user.texts(".alert")), look["controls"]
    link = user.link
    for place, caption, content in user.page.evaluate(SAVE):
        assert captions.setdefault((place, caption), content) == content, f"{caption} is two figures"
    return link, look


def seen(look):
    """An empty box asks nothing, so a link does not open it."""
    return look | {"controls": [(each["name"], each["value"]) for each in look["controls"] if each["value"] != ""]}


@pytest.mark.parametrize("view", VIEWS, ids=" ".join)
def test_a_link_restores_every_control_and_a_figure_that_differs_says_so(user, view):
    user.wait_for_roles()
    user.open(*view)
    walked, trail, captions = set(), [], {}

    def record():
        trail.append(recorded(user, captions))
        # From the foot of the page up, since the controls at its top replace those below.
        return [control for control in reversed(trail[-1][1]["controls"]) if control["step"] not in walked]

    for button in [*VIEWS[view], None]:
        while (left := record()) and not button:
            walked.add(left[0]["step"])
            change(user, left[0])
        if button:
            user.click(button)
    assert len(walked) >= 3 and len({link for link, _ in trail}) > len(trail) / 2

    def names(look):
        return {control["name"] for control in look["controls"]}

    # What a control did is in every later link, until it leaves the screen.
    for (link, look), (_, following) in zip(trail, [*trail[1:], (None, {"controls": []})], strict=True):
        if not names(look) <= names(following):
            user.restart(link)
            assert seen(user.page.evaluate(LOOK)) == seen(look)


def test_a_link_restores_every_question_put_to_the_grid_and_a_figure_that_differs_says_so(user):
    """Each of these replaces the one before, so each has its own link opened."""
    user.wait_for_roles()
    captions, looks = {}, []
    for actions in (
        [lambda: user.click_cell(1, 2), lambda: user.select("key", "4 the")],
        [lambda: user.click(".token >> nth=3"), lambda: user.click(".candidate >> nth=2"), lambda: user.choose("Sort")],
        [
            lambda: user.button("Next step"),
            lambda: user.click(".layer-menu"),
            lambda: user.click(".layer-menu button >> nth=3"),
        ],
        [
            lambda: user.click(".compare > summary"),
            lambda: user.type("I have seen the cat.", into="Second sentence"),
            lambda: user.button("Which head carries the difference?"),
            lambda: user.type("I have seen the man.", into="Second sentence"),
            lambda: user.click(".tile[data-id='2-1']"),
        ],
    ):
        for action in actions:
            action()
            if not user.tab.locator(".menu[open]").count():
                link, look = recorded(user, captions)
        user.restart(link)
        user.wait_for_roles()
        assert seen(user.page.evaluate(LOOK)) == seen(look) not in looks
        looks.append(seen(look))
