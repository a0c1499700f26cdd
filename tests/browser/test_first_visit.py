"""What a newcomer meets: the calm screen, and words that explain themselves."""

from itertools import combinations

import numpy as np
import pytest

import attention_lab as lab
from attention_lab.experiments.aligning import best_aligned_head

OPENING, ELEVEN = "I have seen the dog.", "A little girl is playing with a ball in the park."
PHONE = {"width": 390, "height": 700}
CONTROLS = ":is(button:not(.sentence-word, .answer-word), select, input, summary):visible"
WITHOUT_DOG = lab.Intervention(hidden=[lab.Key("encoder", 5)])


def word(user, label):
    return user.tab.get_by_role("toolbar").get_by_role("button", name=label, exact=True)


def press(user, label):
    word(user, label).click()
    user.settle()


def on_show(user, run):
    scene = user.state["scene"]
    attention = run.attention[scene["kind"]]
    return np.where(attention.mask, attention.weights, np.nan)[scene["layer"], scene["head"]]


def again(user, link=""):
    """Another visit, with all that is remembered."""
    user.restart(link, newcomer=True, remembering=True)


def test_a_word_of_the_sentence_hides_with_no_mode_and_the_map_can_follow_the_new_translation(newcomer, translator):
    user, run = newcomer, translator.run(OPENING, WITHOUT_DOG)
    assert user.tab.locator(CONTROLS).count() <= 12
    press(user, "dog")
    assert user.answer == run.output != run.before.output and word(user, "dog").get_attribute("aria-pressed") == "true"
    user.shows(on_show(user, run))
    assert "still the old translation" in user.text(".following")
    user.button("Show the new one")
    new = translator.run(OPENING, WITHOUT_DOG, target=run.output)
    user.shows(on_show(user, new))
    assert user.texts(".one-head .ytick") == new.target.labels[1:] and user.answer == run.output
    user.restart(user.link, newcomer=True)
    assert "are the new translation" in user.text(".following") and not user.tab.locator(".grid").is_visible()
    word(user, "I").focus()
    user.press(*["ArrowRight"] * 4, "Space")
    assert user.answer == run.before.output and not user.tab.locator(".following").count()
    user.click_cell(-0.8, 5)
    assert user.answer == run.output


def test_ctrl_z_takes_back_an_edit_on_any_keyboard_but_not_from_the_text_box(newcomer):
    user, before = newcomer, newcomer.answer
    for label in ("dog", "seen"):
        press(user, label)
    user.press("Control+z")
    assert user.texts(".sentence-word[aria-pressed=true]") == ["dog"]
    user.control("Sentence").dispatch_event("keydown", {"key": "z", "code": "KeyZ", "ctrlKey": True})
    assert user.state["scene"]["intervention"]["hidden"]
    user.page.locator("body").dispatch_event("keydown", {"key": "я", "code": "KeyZ", "metaKey": True})
    assert not user.state["scene"]["intervention"]["hidden"] and user.answer == before


def test_a_word_hides_in_all_its_pieces_and_not_while_the_answer_is_old(newcomer, translator):
    user, text = newcomer, "The hippopotamus sleeps."
    user.type(text)
    press(user, "hippopotamus")
    pieces = [at for at, piece in enumerate(translator.run(text).source.pieces) if 3 < piece.end <= 16]
    hidden = [{"stack": "encoder", "position": at} for at in pieces if at < len(translator.run(text).source) - 1]
    assert len(hidden) > 1 and user.state["scene"]["intervention"]["hidden"] == hidden
    user.type("")
    press(user, "sleeps")
    user.type(text)
    assert user.state["scene"]["intervention"]["hidden"] == hidden


def test_a_classifier_changes_its_mind_and_offers_why_only_with_the_grid(newcomer, classifier):
    user, text = newcomer, "The film was not good."
    user.select("Model", "Classify sentiment")
    user.type(text)
    press(user, "not")
    run = classifier.run(text, lab.Intervention(hidden=[lab.Key("encoder", 4)]))
    assert user.answer == run.output != run.before.output and not user.tab.locator("button.label").count()
    user.button("All controls")
    assert user.tab.locator("button.label").count() == 2


@pytest.mark.parametrize("locale", ["en", "uk"])
def test_a_phone_shows_it_all_and_nothing_moves_under_the_finger(visit, locale):
    user = visit(newcomer=True, viewport=PHONE, has_touch=True, is_mobile=True, locale=locale)
    parts = [user.tab.locator(each) for each in (".word-row", ".outcome", ".one-head .frame")]
    tabs = user.page.get_by_role("tab").last.bounding_box()
    assert tabs["x"] + tabs["width"] <= PHONE["width"]
    for text, labels in ((OPENING, ["dog", "seen", "dog"]), (ELEVEN, ["ball", "girl"])):
        user.tab.locator(".sentence-bar input[type=text]").fill(text)
        user.settle()
        boxes = [part.bounding_box() for part in parts]
        assert boxes[-1]["y"] + boxes[-1]["height"] <= PHONE["height"] and user.page.evaluate("scrollY") == 0
        assert (len(user.texts(".one-head .ytick")), len(user.texts(".one-head .xtick"))) == user.drawn().shape
        for label in labels:
            before = user.answer
            word(user, label).tap()
            user.settle()
            assert user.answer != before and [part.bounding_box() for part in parts] == boxes
        if text == OPENING:
            user.click(".decline")


def test_all_controls_open_from_one_place_are_remembered_and_open_for_a_link_that_has_them(newcomer):
    user = newcomer
    press(user, "dog")
    answer = user.answer
    user.button("All controls")
    assert user.tab.locator(CONTROLS).count() > 40 and user.chips == ["dog hidden"] and user.answer == answer
    user.button("Switch head off")
    link = user.link
    again(user)
    assert user.tab.locator(".grid").is_visible()
    user.choose("Cut")
    user.button("Switch head off")
    user.button("Fewer controls")
    assert "off" in user.text(".other-edits") and not user.state["page"]["blocking"]
    user.button("Reset")
    assert not user.state["scene"]["intervention"]["heads_off"]
    again(user, link)
    assert user.tab.locator(".grid").is_visible() and len(user.chips) == 2
    again(user)
    assert not user.tab.locator(".grid").is_visible()


def test_terms_explain_themselves_to_a_press_the_mouse_and_the_keyboard(newcomer):
    user, bubble = newcomer, newcomer.page.locator(".term-bubble")
    for name in ("head", "layer", "query", "key"):
        term = user.tab.get_by_role("button", name=name, exact=True).first
        term.focus()
        user.press("Enter")
        assert bubble.inner_text().lower().startswith(name)
        user.press("Escape")
        assert not bubble.inner_text()
    term.hover()
    assert bubble.inner_text().startswith("Key")
    user.click_cell(-0.8, 0)
    assert bubble.inner_text().startswith("<s> marks the start") and not user.state["scene"]["intervention"]["hidden"]
    word(user, "dog").focus()
    user.page.mouse.click(5, 400)
    assert not bubble.inner_text()


def test_the_sentence_beside_the_map_reads_the_row_that_is_pointed_at(newcomer, translator):
    run = translator.run(OPENING)
    for row, weights in enumerate(on_show(newcomer, run)):
        newcomer.page.mouse.move(*newcomer.position(row, 3))
        query, key = run.target.labels[row + 1], run.source.labels[weights.argmax()]
        clear = f"To write “{query}”, it looks most at “{key}” ({weights.max():.0%})."
        unclear = f"To write “{query}”, no word stands out: “{key}” gets the most, and only {weights.max():.0%}."
        assert newcomer.text(".look") == (clear if weights.max() >= 0.4 else unclear)


def test_a_strong_first_column_is_explained_and_can_be_left_out(user, translator):
    weights = translator.run(OPENING).attention["decoder"].weights
    firsts = weights[..., 1:, 0].mean(axis=-1)
    user.pick("decoder", *np.unravel_index(firsts.argmin(), firsts.shape))
    assert not user.tab.locator(".sink").count()
    user.pick("decoder", *(place := np.unravel_index(firsts.argmax(), firsts.shape)))
    user.button("Why is the first column so strong?")
    assert "Attention sink" in user.page.locator(".term-bubble").inner_text()
    user.button("Leave it out")
    user.shows(np.where(np.tri(len(weights[place])), weights[place], np.nan)[1:, 1:])


def test_it_opens_on_the_head_that_aligns_best_beside_heads_that_differ(newcomer, translator):
    user, run = newcomer, translator.run(OPENING)
    assert tuple(user.state["scene"][name] for name in ("layer", "head")) == best_aligned_head(translator)
    habits, maps = user.texts(".strip-head b"), []
    for index in range(len(habits)):
        user.click(f".strip-head >> nth={index}")
        user.shows(on_show(user, run))
        maps.append(user.drawn())
    assert len(set(habits)) == len(habits) >= 4
    assert all(one.shape != other.shape or np.nanmax(abs(one - other)) > 0.5 for one, other in combinations(maps, 2))


def test_a_tap_on_a_german_word_reads_out_its_row_in_whole_words(newcomer, translator):
    user, text = newcomer, "My grandmother bought a red bicycle yesterday."
    user.type(text)
    user.click(".strip-head >> nth=1")
    _, rows, columns = lab.by_word(translator.run(text).attention["cross"])
    user.click(".answer-word:has-text('gestern')")
    user.page.mouse.move(0, 0)
    assert "To write “gestern”, it looks most at “yesterday”" in user.text(".look")
    assert user.texts(".one-head .xtick") == columns and user.texts(".one-head .ytick")[:-1] == rows[1:]
    press(user, "yesterday")
    user.click(".now .answer-word >> nth=-2")
    user.page.mouse.move(0, 0)
    assert "are the new" in user.text(".following") and f"“{user.answer.split()[-1][:-1]}”" in user.text(".look")


def test_the_default_model_opens_on_a_head_that_follows_the_words_which_german_moves(newcomer):
    user = newcomer
    user.select("Model", "translator-2")
    user.type("My sister bought a red car yesterday.")
    for german, english in {"gestern": "yesterday", "gekauft": "bought"}.items():
        user.click(f".answer-word:has-text('{german}')")
        assert f"To write “{german}”, it looks most at “{english}”" in user.text(".look")


def test_a_long_answer_covers_no_notice_and_stripes_are_explained_only_where_there_are_some(newcomer):
    user = newcomer
    assert "Striped" not in user.text(".about-map") and "value" in user.text(".about-map")
    press(user, "dog")
    assert "Striped" in user.text(".about-map")
    user.type(f"{ELEVEN} My grandmother is reading an interesting book in the kitchen. My sister bought a red car.")
    user.page.set_viewport_size(PHONE)
    user.settle()
    answer = user.tab.locator(".answer")
    assert "long" in answer.get_attribute("class") and answer.evaluate("it => it.scrollHeight <= it.clientHeight + 4")
