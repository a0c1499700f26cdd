"""No old answer stands under a new question, and nothing that was typed is lost. tests/page has the rule itself."""

import numpy as np

import attention_lab as lab
from attention_lab.locales import say

TOO_LONG = "very " * 150


def test_after_a_refusal_the_answer_stays_marked_as_old_and_takes_no_edit(user, classifier):
    user.select("Model", "Classify sentiment")
    user.type("I really loved this book.")
    user.choose("Cut")
    user.type(TOO_LONG + "bad")
    user.choose("Whole words")
    user.click_cell(-0.8, 3)
    user.button("Switch head off")
    assert (
        "Please shorten it" in user.text(".alert") and user.is_faded(".outcome") and user.is_faded(".one-head .frame")
    )
    assert user.control("Whole words").is_checked() and not user.chips
    assert user.state["scene"]["text"] == "I really loved this book."
    user.type("What a boring film.")
    assert not user.text(".alert") and not user.is_faded(".outcome") and not user.chips
    assert user.answer == classifier.run("What a boring film.").output


def test_what_is_typed_during_a_cut_is_marked_and_then_answered(user, translator):
    user.page.route("**/_lab/ask", lambda route: route.abort())
    user.control("Sentence").fill("I like tea.")
    user.choose("Encoder positions")
    assert "did not answer" in user.text(".alert") and user.is_faded(".outcome")
    assert not user.control("Encoder positions").is_checked() and user.answer == "Ich habe den Hund gesehen."
    user.page.unroute_all()
    user.page.wait_for_selector(".explore[data-state=current]")
    assert user.answer == translator.run("I like tea.", lab.Intervention(positions_off=["encoder"])).output
    assert not user.page.locator(".status").inner_text()
    user.control("Sentence").fill("")
    user.settle()
    assert "Type a sentence" in user.text(".alert") and user.is_faded(".outcome")


def test_the_answer_follows_a_composing_keyboard(user, translator):
    user.control("Sentence").fill("I like ")
    keyboard = user.context.new_cdp_session(user.page)
    for text in ("t", "te", "tea"):
        keyboard.send("Input.imeSetComposition", {"text": text, "selectionStart": len(text), "selectionEnd": len(text)})
        user.settle()
    keyboard.send("Input.insertText", {"text": "tea"})
    user.settle()
    assert (user.control("Sentence").input_value(), user.answer) == ("I like tea", translator.run("I like tea").output)


def test_second_texts_outlive_other_clicks_and_an_example_keeps_the_users_sentence_at_hand(user, translator):
    user.button("Write the answer")
    user.control("Your answer").fill("Ein Hund läuft.")
    user.click(".compare > summary")
    user.control("Second sentence").fill("We like tea")
    user.pick("decoder", 1, 1)
    user.type("A dog runs.")
    user.button("Run")
    assert [user.control(box).input_value() for box in ("Your answer", "Second sentence")] == [
        "Ein Hund läuft.",
        "We like tea",
    ]
    assert user.texts(".one-head .ytick") == ["<s>", "Ein", "Hund", "läuft", "."]
    assert user.texts(".small-answer b")[1] == translator.run("We like tea").output
    for sentence in ("The cat chased the dog.", "A dog runs."):
        user.click("summary:text-is('Examples')")
        user.button(sentence)
        assert user.state["scene"]["target"] is None
    user.button("Write the answer")
    assert user.state["scene"]["target"] == "Ein Hund läuft."


def test_two_typed_orders_outlive_a_change_of_model(user):
    user.open("Positions", "Word order")
    for box, text in (("First order", "tea is good"), ("Second order", "good is tea")):
        user.control(box).fill(text)
    user.select("Model", "Classify sentiment")
    assert [user.state["scene"][field] for field in ("model", "text", "other")] == [
        "classifier",
        "tea is good",
        "good is tea",
    ]


def test_pruning_waits_for_the_new_sentence_and_keeps_earlier_edits(user):
    user.pick("cross", 2, 7)
    user.button("Switch head off")
    user.click(".prune > summary")
    held, apply = [], user.tab.get_by_role("button", name="Switch those")
    user.intercept("pruning", held.append)
    user.control("Sentence").fill("I like tea.")
    while not held:
        user.page.wait_for_timeout(20)
    apply.dispatch_event("click")
    assert apply.get_attribute("aria-disabled") == "true" and len(user.chips) == 1
    held[0].continue_()
    user.page.unroute_all()
    user.settle()
    apply.click()
    off = user.state["scene"]["intervention"]["heads_off"]
    assert len(off) > 1 and off[0] == {"kind": "cross", "layer": 2, "head": 7}


def test_a_refused_batch_sentence_gets_its_message_beside_its_box(user):
    user.open("Masks")
    user.click("[data-id=leak]")
    for text, message in (("", "Type a second sentence"), (TOO_LONG, "Please shorten it")):
        user.type(text, into="The batch's other sentence")
        assert message in user.text(".batch-card .alert") and user.is_faded(".batch-card .drawn")


def test_alignment_says_when_it_is_of_the_translation_before_the_edits(user):
    user.type("My sister bought a red car yesterday.")
    user.click(".align > summary")
    before = user.answer
    assert not user.text(".align .notice")
    user.choose("Cut")
    user.click_cell(-0.8, 5)
    assert user.answer != before and user.text(".align .notice") == say("align.before_edits", followed=before)


def test_steps_and_inside_give_the_heatmaps_own_numbers_or_none(user):
    user.type("My brother drinks cold lemonade every morning.")
    user.pick("cross", 2, 7)
    user.choose("Whole words", "Hide special tokens")
    user.click(".token:has-text('kalt')")
    row = next(index for index, word in enumerate(user.texts(".one-head .ytick")) if word.startswith("kalt"))
    assert user.texts(".steps .word bdi") == user.texts(".one-head .xtick")
    shares = [float(text[:-1]) / 100 for text in user.texts(".steps .word small")]
    np.testing.assert_allclose(shares, user.drawn()[row], atol=0.006)
    user.pick("encoder", 1, None)
    user.click_cell(1, 2)
    for measure in ("Weights", "Across layers (rollout)"):
        user.select("Show", measure)
        assert "arithmetic of its own" in user.text(".inside") and not user.tab.locator("[data-number]:visible").count()


def test_a_word_with_one_piece_hidden_is_drawn_as_partly_blocked(user):
    user.type("The zebra sleeps.")
    user.choose("Encoder", "Cut")
    user.click_cell(-0.8, 3)
    user.choose("Whole words")
    assert (user.covered(".dots") == [False, False, True, False, False, False]).all()
    user.page.mouse.move(*user.position(1, 2))
    assert user.text(".one-head .readout").endswith("partly blocked")


def test_each_change_of_the_blur_is_one_step_of_undo(user):
    slider = user.tab.locator(".knobs input[type=range]")
    for _ in range(2):
        slider.press("ArrowRight")
    user.button("Undo")
    assert user.state["scene"]["intervention"]["temperature"] == 1.5


def test_enter_sends_a_request_that_hangs_again(user, translator):
    held = []
    user.intercept("every_head", lambda route: route.fallback() if held else held.append(route))
    user.control("Sentence").fill("I like tea.")
    user.page.wait_for_timeout(1100)
    user.press("Enter")
    assert held and user.answer == translator.run("I like tea.").output


def test_a_warning_about_the_input_stands_above_the_answer(user):
    user.type("Я бачив собаку.")
    warning, answer = (user.tab.locator(each).bounding_box() for each in (".notice.warning", ".answer"))
    assert "English only" in user.text(".notice.warning") and warning["y"] + warning["height"] <= answer["y"]


def test_beside_a_written_answer_a_notice_says_that_it_is_about_the_models_own(user, translator):
    text = "Quixotic zebras juxtapose fjords and sphinxes."
    notice = translator.run(text).notices["unsure"]
    user.type(text)
    user.button("Write the answer")
    user.type("Zebras laufen.", into="Your answer")
    assert user.texts(".outcome .notice") == [say("outcome.about_own", notice=notice)]
