"""The header's tools: the language, the theme and presenter mode."""

import numpy as np

from attention_lab.lessons.reading import read_lessons
from attention_lab.locales import messages

UK, RU = messages("uk"), messages("ru")


def speak(user, name):
    user.page.locator("header select").select_option(name)
    user.page.get_by_role("tab", name=RU["tab.explore"]).wait_for()
    user.settle()


def test_language_and_theme_come_from_the_browser_and_a_choice_of_either_is_remembered(visit):
    user = visit(locale="uk-UA", color_scheme="dark")
    label = user.tab.locator(".one-head .xtick").first

    def brightness():
        return int(label.evaluate("text => getComputedStyle(text).color").removeprefix("rgb(").split(",")[0])

    user.type("", into=UK["sentence"])
    assert user.text(".alert") == UK["error.empty.source"]
    user.type("I like tea.", into=UK["sentence"])
    assert brightness() > 200
    user.page.get_by_role("button", name=UK["theme"]).click()
    speak(user, "Русский")
    assert brightness() < 60 and user.state["scene"]["text"] == "I like tea."
    user.page.reload()
    assert brightness() < 60 and user.control(RU["sentence"]).input_value() == "I like tea."
    assert user.page.evaluate("document.documentElement.lang") == "ru"


def test_a_change_of_language_rewords_every_tab_and_the_lesson_and_loses_nothing(user):
    lesson = read_lessons()["12-meaning"].translations["ru"]
    user.button("Switch head off")
    user.open("Masks")
    user.type("")
    user.open("Lessons")
    user.click(".lesson-list .card >> nth=0")
    user.page.locator(".choice").nth(1).click()
    speak(user, "Русский")
    user.page.locator(".lesson").get_by_text(lesson.steps[0].do).wait_for()

    def turn_to(tab):
        user.page.get_by_role("tab", name=RU[f"tab.{tab}"]).click()
        user.settle()

    turn_to("masks")
    assert (user.control(RU["sentence"]).input_value(), user.text(".alert")) == ("", RU["error.empty.source"])
    turn_to("lessons")
    assert user.texts(".lesson-list b")[0] == lesson.title
    turn_to("explore")
    assert len(user.chips) == 1 and RU["offer.translator"] in user.text(".sentence-bar select")
    user.button(RU["undo"])
    assert not user.chips


def test_presenter_mode_has_larger_type_and_cells_still_answer_to_their_own_clicks(user):
    def sizes():
        labels = (".guide", ".one-head .xtick")
        return np.array(
            [user.tab.locator(each).first.evaluate("e => parseFloat(getComputedStyle(e).fontSize)") for each in labels]
        )

    before = sizes()
    user.page.get_by_role("button", name="Presenter mode").click()
    user.choose("Cut")
    assert (sizes() > 1.25 * before).all() and user.page.evaluate("document.documentElement.scrollWidth") <= 1366
    user.click_cell(3, 5)
    assert user.chips[0].startswith("Hund → dog") and user.page.evaluate("scrollY") == 0
    for seen_at_once in (".answer", ".one-head .plot"):
        box = user.tab.locator(seen_at_once).first.bounding_box()
        assert box["y"] + box["height"] <= 768
    user.page.get_by_role("button", name="Join this page").click()
    user.page.get_by_text("--host 0.0.0.0").wait_for()
