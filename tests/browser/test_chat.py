"""A conversation on the page, with a tiny Llama. What is shaded is compared with the Python API."""

import numpy as np
import pytest

import attention_lab as lab
from attention_lab.experiments.head_examples import head_examples
from attention_lab.experiments.sources import sources

TEXT = "The cat saw <b>the</b> dog 🐕. I like tea.\nA cat runs to the door. The film was not good.\n\nWho runs?"
ASKED = [{"role": "user", "content": TEXT}]
WEIGHTS = """words => words.map(word => {
    word.dispatchEvent(new PointerEvent("pointerover", {bubbles: true}));
    return [word.textContent, parseFloat(word.title.split(" ")[1]) / 100, word.style.background];
})"""

# The tiny model writes its longest reply in about a second, which a click from outside the page can miss.
STOP_AT_THE_FIRST_WORD = """() => new MutationObserver((_, observer) => {
    const stop = [...document.querySelectorAll("button")].find(button => button.textContent.trim() === "Stop");
    if (!stop || !document.querySelector(".being-written p")) return;
    observer.disconnect();
    stop.click();
    window.stopped = true;
}).observe(document.body, {childList: true, subtree: true})"""


@pytest.fixture
def model(families):
    return families["chat"]


@pytest.fixture
def student(guest):
    guest.select("Model", "chat")
    guest.type(TEXT)
    return guest


def word(student, text):
    return student.tab.locator(".given [data-word]").get_by_text(text, exact=True).first


def reply_of(student):
    return student.text(".reply p").replace("↵", "").replace("␣", "").replace("</s>", "").split()


def tokens_of(run, text):
    start = run.source.text.index(text)
    return [
        at for at, piece in enumerate(run.source.pieces) if piece.end > start - 1 and piece.start < start + len(text)
    ]


def assert_shaded(root, run, row):
    """The words of the text that the legend names are shaded by their tokens' weights in that row."""
    shown = {
        text: (weight, colour) for text, weight, colour in root.locator(".given [data-word]").evaluate_all(WEIGHTS)
    }
    for text in ("saw", "like", "door", "film", "good"):
        expected = row[tokens_of(run, text)].sum()
        assert shown[text][0] == pytest.approx(expected, abs=0.006 if expected >= 0.1 else 0.0006), text
    assert len({colour for _, colour in shown.values()}) > 3


def test_the_text_is_shaded_by_what_the_chosen_words_read(student, model):
    run = model.run(ASKED, new_tokens=64)
    attention, written = run.attention["decoder"], len(run.source)
    assert (
        TEXT.replace("\n\n", "\n") in student.texts(".given")[0].replace("↵", "")
        and reply_of(student) == run.output.split()
    )
    assert "".join(student.texts(".given .template")).replace("↵", "").startswith("<s>user")
    assert_shaded(student.tab, run, attention.rows(range(written - 1, attention.shape.query)).mean(axis=(0, 1, 2)))

    student.click(".head-squares [data-id='1-2']")
    student.click(".reply [data-word] >> nth=0")
    first, end = student.state["page"]["text"]["span"]
    assert first == written
    assert_shaded(student.tab, run, attention.head(1, 2)[first - 1 : end - 1].mean(axis=0))

    word(student, "Who").drag_to(word(student, "?"))
    student.select("Head", "All its heads")
    span = tokens_of(run, "Who runs?")[1:]
    assert student.state["page"]["text"]["span"] == [span[0], span[-1] + 1]
    student.restart(student.link)
    assert_shaded(student.tab, run, attention.rows(span)[1].mean(axis=(0, 1)))


def test_a_span_is_chosen_by_keyboard_or_by_touch_and_hidden(student, model):
    run = model.run(ASKED, new_tokens=64)
    tokens = [
        at for at in tokens_of(run, "like tea") if run.source.pieces[at].end > run.source.text.index("I like") + 1
    ]
    word(student, "I").click()
    student.press("ArrowRight", "Shift+ArrowRight")
    assert student.state["page"]["text"]["span"] == [tokens[0], tokens[-1] + 1]
    student.button("Whole reply")
    word(student, "like").tap()
    student.button("Choose more words")
    word(student, "tea").tap()
    student.button("Hide from the model")
    edited = model.edit(run, lab.Intervention(hidden=[lab.Key("decoder", at) for at in tokens]), along_new=True)
    assert reply_of(student) == edited.output.split() and student.texts("[data-marks~=unread]") == ["like", "tea"]
    student.button("Undo")
    assert reply_of(student) == run.output.split()


def test_a_conversation_goes_on_with_a_system_message_and_back(student, model):
    student.button("System message")
    student.control("System message").fill("Be")
    student.press("Shift+Enter", "x", "Enter")
    messages = [{"role": "system", "content": "Be\nx"}, *ASKED]
    first = model.run(messages, new_tokens=64).output
    student.type("And then?", into="Your next message")
    messages += [{"role": "assistant", "content": first}, {"role": "user", "content": "And then?"}]
    assert reply_of(student) == model.run(messages, new_tokens=64).output.split()
    student.button("One message back")
    assert reply_of(student) == first.split() and student.control("Sentence").input_value() == TEXT


def test_a_reply_that_is_stopped_stays_as_far_as_it_was_written(student, model):
    student.control("Sentence").fill("the cat " * 600)
    student.page.evaluate(STOP_AT_THE_FIRST_WORD)
    student.control("Longest reply, in tokens").press("End")
    student.page.wait_for_function("window.stopped")
    count = student.state["scene"]["writing"]["new_tokens"]
    stopped = model.run([{"role": "user", "content": "the cat " * 600}], new_tokens=count)
    assert count < 512 and reply_of(student) == stopped.output.split() and student.text(".most-read button")


def test_a_source_is_ranked_removed_and_put_back_even_after_a_reload(student, model):
    student.choose("Sources")
    found = sources(model, ASKED, new_tokens=64)
    assert student.texts(".sources-list tbody th") == [each.text for each in found]
    drops = [float(text.replace("−", "-")) for text in student.texts(".sources-list tbody td:nth-of-type(1) b + span")]
    np.testing.assert_allclose(drops, [each.drop for each in found], atol=0.06)
    student.click(".sources-list tr:has-text('I like tea.') .button")
    shorter = TEXT.replace(" I like tea.", "")
    assert student.control("Sentence").input_value() == shorter
    assert reply_of(student) == model.run([{"role": "user", "content": shorter}], new_tokens=64).output.split()
    assert "I like tea." not in str(student.state), "a link does not hand on what was removed"
    student.page.reload()
    student.button("Undo removal")
    assert student.control("Sentence").input_value() == TEXT


def test_the_map_zooms_to_tokens_and_on_to_a_cells_arithmetic(student, model):
    student.click(".head-squares [data-id='1-3']")
    student.choose("Map")
    student.click_cell(3, 2, ".text-map")
    student.click_cell(4, 3, ".text-map")
    cell, attention = student.state["page"]["cell"], model.run(ASKED, new_tokens=64).attention["decoder"]
    weight = attention.head(1, 3)[cell["query"], cell["key"]]
    assert float(student.text("[data-number=weight]")) == pytest.approx(weight, abs=1e-4)
    assert "heads 2, 3 of this layer share" in student.text(".inside")
    student.choose("Elsewhere")
    best = head_examples(model, lab.Head("decoder", 1, 3))[0]
    assert student.texts(".head-examples .cell bdi")[:2] == [best.query_token, best.key_token]


def test_a_saved_conversation_opens_offline_on_the_head_on_show(student, model, tmp_path):
    student.click(".head-squares [data-id='1-2']")
    saved = student.downloaded(student.tab.get_by_text("Export", exact=True), "(HTML)")
    (tmp_path / "run.html").write_bytes(saved)
    page, run = student.context.new_page(), model.run(ASKED, new_tokens=64)
    page.goto((tmp_path / "run.html").as_uri())
    page.wait_for_selector(".text-legend")
    assert_shaded(page, run, run.attention["decoder"].head(1, 2)[len(run.source) - 1 :].mean(axis=0))
    page.close()


def test_a_translators_sources_are_words_and_one_can_be_removed(user, translator):
    user.click(".drawer.sources > summary")
    assert user.texts(".sources-list tbody th")[0] == sources(translator, "I have seen the dog.")[0].text
    user.click(".sources-list tr:has-text('seen') .button")
    assert user.answer.split()[0] == translator.run("I have the dog.").output.split()[0]
    assert user.control("Sentence").input_value() == "I have the dog."
