"""Real clicks, touches and keys become the Intervention that they promise."""

import json
import re

import numpy as np
import pytest

import attention_lab as lab
from attention_lab.analysis.words import words_of
from attention_lab.locales import say
from attention_lab.ui.scene import Scene
from attention_lab.ui.serving.examples import EXAMPLES
from tests.browser.classroom import without_gradio

OPENING = "I have seen the dog."


def expect(user, model, kind, layer, head, text=OPENING, **edits):
    run = model.run(text, lab.Intervention(**edits))
    attention = run.attention[kind]
    user.shows(np.where(attention.mask, attention.weights, np.nan)[layer, head])
    assert user.answer == run.output
    return run


def test_a_click_cuts_a_cell_here_or_everywhere_and_again_restores_it(user, translator):
    user.pick("cross", 2, 1)
    user.choose("Cut")
    where = user.position(3, 5)
    user.click_cell(3, 5)
    expect(user, translator, "cross", 2, 1, blocked=[lab.Cell("cross", 3, 5, layer=2, head=1)])
    assert user.position(3, 5) == pytest.approx(where, abs=1), "the picture stays under the pointer"
    user.click_cell(3, 5)
    expect(user, translator, "cross", 2, 1)
    user.choose("Everywhere")
    user.click_cell(3, 5)
    run = expect(user, translator, "cross", 2, 1, blocked=[lab.Cell("cross", 3, 5)])
    assert user.chips == ["Hund → dog cut (Cross, all heads)"]

    user.shows((run.attention["cross"].weights - run.before.attention["cross"].weights)[2, 1], inside=".side .change")
    changes = [float(text.replace("−", "-")) / 100 for text in user.texts(".token .change")]
    assert changes == pytest.approx(
        [a.probability - b.probability for a, b in zip(run.steps, run.before.steps, strict=True)], abs=0.006
    )
    assert "Hund" in user.texts(".answer del")
    words, old_words = (re.findall(r"\w+", each.output) for each in (run, run.before))
    assert user.texts(".answer mark") == [word for word in words if word not in old_words]
    later, _ = lab.most_changed_head(run)
    user.click(".later button")
    assert user.text(".one-head h2") == f"{later.kind.capitalize()} layer {later.layer}, head {later.head}"


def test_a_key_label_hides_the_token_and_a_drag_paints_one_undoable_stroke(user, translator):
    user.pick("encoder", 0, 0)
    user.choose("Cut")
    user.click_cell(-0.8, 5)
    hidden = [lab.Key("encoder", 5)]
    expect(user, translator, "encoder", 0, 0, hidden=hidden)
    user.page.mouse.move(*user.position(2, 0))
    user.page.mouse.down()
    user.page.mouse.move(*user.position(2, 7))
    user.page.mouse.up()
    user.settle()
    row = [lab.Cell("encoder", 2, key, layer=0, head=0) for key in range(8) if key != 5]
    expect(user, translator, "encoder", 0, 0, hidden=hidden, blocked=row)
    assert "every key blocked" in user.text(".outcome .aside")
    assert user.chips == ["7 cells cut (Encoder layer 0, head 0)", "dog hidden"]
    user.button("Undo")
    expect(user, translator, "encoder", 0, 0, hidden=hidden)
    user.button("Reset")
    expect(user, translator, "encoder", 0, 0)
    user.button("Undo")
    assert user.chips == ["dog hidden"]


def test_a_word_is_cut_in_all_its_pieces_and_cells_go_when_the_text_changes(user, translator):
    text = "The zebra sleeps."
    user.type(text)
    user.pick("encoder", 0, 1)
    user.choose("Whole words", "Hide special tokens", "Cut")
    user.click_cell(0, 1)
    user.button("Switch head off")
    user.choose("Whole words", "Hide special tokens")
    pieces = [i for i, p in enumerate(translator.run(text).source.pieces) if p.start >= 3 and 3 < p.end <= 9]
    assert len(pieces) > 1
    off = [lab.Head("encoder", 0, 1)]
    expect(
        user,
        translator,
        "encoder",
        0,
        1,
        text,
        heads_off=off,
        blocked=[lab.Cell("encoder", 1, k, 0, 1) for k in pieces],
    )
    user.type("I like tea")
    expect(user, translator, "encoder", 0, 1, "I like tea", heads_off=off)
    assert "were cleared" in user.text(".chip-list .none")
    user.open("Masks")
    user.select("Model", "Classify sentiment")
    user.open("Explore")
    expect(user, translator, "encoder", 0, 1, "I like tea", heads_off=off)


def test_heads_and_layers_switch_off_from_the_grid(user, translator):
    user.pick("cross", 2, 0)
    user.choose("Cut", "Cross layer 0, head 3: on or off", "Cross layer 1: on or off")
    expect(user, translator, "cross", 2, 0, heads_off=[lab.Head("cross", 0, 3), lab.Head("cross", 1)])
    assert user.chips == ["Cross layer 0, head 3 off", "Cross layer 1 off"]
    user.button("Remove: Cross layer 1 off")
    expect(user, translator, "cross", 2, 0, heads_off=[lab.Head("cross", 0, 3)])


def test_every_edit_can_be_made_by_keyboard(user, translator):
    user.pick("encoder", 1, 2)
    user.control("Look").focus()
    user.press("ArrowRight")
    user.tab.locator(".tile[aria-current=true]").focus()
    user.press("ArrowLeft", "Space")
    user.press("ArrowRight")
    user.tab.locator(".one-head .frame").focus()
    user.press("ArrowDown", "ArrowRight", "Enter")
    user.press("ArrowDown")
    user.page.keyboard.down("Shift")
    user.press("ArrowRight", "ArrowRight")
    user.page.keyboard.up("Shift")
    user.press("ArrowUp", "ArrowUp", "ArrowUp", "ArrowRight", "Enter")
    user.control("Blur attention").focus()
    user.press("ArrowRight")
    edits = {
        "heads_off": [lab.Head("encoder", 1, 1)],
        "blocked": [lab.Cell("encoder", q, k, 1, 2) for q, k in ((1, 1), (2, 1), (2, 2), (2, 3))],
        "hidden": [lab.Key("encoder", 4)],
    }
    expect(user, translator, "encoder", 1, 2, temperature=1.5, **edits)
    user.button("Undo")
    expect(user, translator, "encoder", 1, 2, **edits)


def test_a_finger_taps_and_paints_on_a_phone(visit, translator):
    user = visit(viewport={"width": 390, "height": 844}, has_touch=True, is_mobile=True)
    user.pick("encoder", 0, 0)
    user.choose("Cut")
    where = user.position(1, 1)
    user.page.touchscreen.tap(*where)
    user.settle()
    assert user.position(1, 1) == pytest.approx(where, abs=1), "the picture stays under the finger"
    touch = user.context.new_cdp_session(user.page)

    def swipe(*cells):
        for index, (x, y) in enumerate([user.position(*cell) for cell in cells]):
            kind = "touchMove" if index else "touchStart"
            touch.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": [{"x": x, "y": y}]})
        touch.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
        user.settle()

    swipe((3, 2), (3, 3), (3, 4), (4, 4))
    scrolled = user.page.evaluate("scrollY")
    swipe((6, 6), (5, 6), (2, 6))
    assert user.page.evaluate("scrollY") > scrolled, "a swipe that starts upright scrolls"
    cells = [(1, 1), (3, 2), (3, 3), (3, 4), (4, 4)]
    expect(user, translator, "encoder", 0, 0, blocked=[lab.Cell("encoder", q, k, 0, 0) for q, k in cells])


def test_positions_and_scaling_switch_off_with_a_word_about_surprise(user, translator):
    user.pick("decoder", 1, 1)
    user.choose("Decoder positions", "÷ √dₖ")
    expect(user, translator, "decoder", 1, 1, positions_off=["decoder"], scaling=False)
    assert "surprise" in user.text(".outcome .aside")
    user.choose("Encoder positions", "Decoder positions")
    expect(user, translator, "decoder", 1, 1, positions_off=["encoder"], scaling=False)


def test_an_example_edit_stays_on_a_model_that_the_stored_examples_do_not_name(user, translator):
    user.click("summary:text-is('Try an edit')")
    user.button(say("try.hide"))
    assert user.state["scene"]["model"] == "translator" and user.chips == ["have hidden"]
    assert (
        user.answer == translator.run("I have seen the dog.", lab.Intervention(hidden=[lab.Key("encoder", 2)])).output
    )


@pytest.mark.parametrize(("name", "stack"), [("wrapped", "encoder"), ("gpt", "decoder")])
def test_example_edits_run_on_a_users_own_module_and_undo_brings_back_their_own(guest, families, name, stack):
    text, model = "the film was good", families[name]
    guest.select("Model", name)
    guest.type(text)
    guest.click(".tile[data-id='0-1']")
    film = next(word.pieces for word in words_of(model.run(text).source) if word.label == "film")
    examples = {
        "hide": lab.Intervention(hidden=[lab.Key(stack, piece) for piece in film]),
        "head": lab.Intervention(heads_off=[lab.Head(stack, 0, 1)]),
        "layer": lab.Intervention(heads_off=[lab.Head(stack, 0, head) for head in range(model.sizes[stack][1])]),
        "scaling": lab.Intervention(scaling=False),
        "temperature": lab.Intervention(temperature=5),
    }
    for example, edits in examples.items():
        guest.click("summary:text-is('Try an edit')")
        assert guest.texts(".menu[open] button") == [say(f"try.{each}") for each in examples]
        guest.button(say(f"try.{example}"))
        scene = Scene.model_validate(guest.state["scene"])
        assert (scene.model, scene.text, scene.intervention) == (name, text, edits)
    guest.button("Undo")
    guest.click(".tile[data-id='1-0']")
    attention = model.run(text, examples["scaling"]).attention[stack]
    guest.shows(np.where(attention.mask, attention.weights, np.nan)[1, 0])


def test_every_one_click_example_changes_the_answer(user):
    user.select("Model", "translator-2")
    for example in json.loads(EXAMPLES.read_bytes())["edits"]:
        user.click("summary:text-is('Try an edit')")
        user.button(say(f"try.{example['id']}"))
        assert user.control("Sentence").input_value() == example["text"]
        assert user.tab.locator(".answer .was").count() == 1, example["id"]
        assert user.tab.locator(".later button").count() == 1, example["id"]
        assert user.chips and np.abs(user.drawn(".side .change")).max() > 0.05, example["id"]


def test_two_browsers_each_get_what_they_get_alone(user, visit, classifier):
    first, second = user, visit(prepare=[without_gradio])
    for user in (first, second):
        user.select("Model", "Classify sentiment")
        user.pick("encoder", 0, 0)
    first.button("Switch head off")
    for user, text in ((first, "good film"), (second, "bad film")):
        user.pick("encoder", 2, 0)
        user.control("Sentence").fill(text)
    for user in (first, second):
        user.page.keyboard.press("Enter")
    for user in (first, second):
        user.settle()
    expect(first, classifier, "encoder", 2, 0, "good film", heads_off=[lab.Head("encoder", 0, 0)])
    expect(second, classifier, "encoder", 2, 0, "bad film")
