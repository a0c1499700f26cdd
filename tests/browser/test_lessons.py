"""A lesson on the page, on paper, and in the editor."""

import json

import numpy as np
import pytest

import attention_lab as lab
from attention_lab.lessons.reading import read_lessons
from attention_lab.ui.tabs.links import check_lessons
from tests.browser.test_links import link_to, within

LESSONS = read_lessons()


def card(user, name):
    user.page.get_by_role("tab", name="Lessons").click()
    return user.page.locator(".lesson-list li").nth(list(LESSONS).index(name))


def handout(user, name):
    card(user, name).get_by_role("button", name="Handout").click()
    user.page.wait_for_selector(".handout :is(.questions, .consent)")
    for agree in user.page.locator(".consent .primary").all():
        agree.click()
    user.settle()
    return user.page.locator(".handout")


def at_step(user, name, step):
    state = {"tab": "lessons", "lesson": {"id": name, "step": step}}
    user.page.evaluate("state => (history.replaceState(state, ''), onpopstate())", state)
    return user.page.locator(".lesson")


def test_a_double_click_skips_no_explanation_and_a_reload_forgets_no_prediction(user):
    card(user, "01-tokens").locator(".card").click()
    panel, step = user.page.locator(".lesson"), LESSONS["01-tokens"].steps[0]
    panel.locator(".choice").nth(1).click()
    panel.locator(".primary").dblclick()
    assert panel.locator(".stage").inner_text() == "Why" and panel.locator(".stage").bounding_box()["width"] < 100
    user.restart(user.link, remembering=True)
    assert f"You predicted “{step.choices[1]}”" in panel.inner_text() and not panel.locator(".choice").count()


def test_a_download_is_told_with_its_size_on_the_card_and_before_the_way_on(user):
    assert "once: bert-base-uncased (441 MB), distilgpt2 (356 MB), vit" in card(user, "14-families").inner_text()
    assert "download" not in card(user, "12-meaning").inner_text()
    panel = at_step(user, "12-meaning", 2)
    panel.locator(".choice").first.click()
    panel.locator(".primary").click()
    assert "bert-base-uncased (441 MB)" in panel.inner_text()
    panel.get_by_role("button", name="Finish").click()
    assert panel.is_hidden() and "done" in card(user, "12-meaning").inner_text()


def test_a_drawer_that_a_step_opens_is_in_sight_under_the_lesson(user):
    panel = at_step(user, "09-not-explanation", 1)
    panel.locator(".choice").first.click()
    panel.get_by_role("button", name="Show me").click()
    user.page.locator(".effects td").first.wait_for()
    user.settle()
    lesson, table = panel.bounding_box(), user.tab.locator(".effects").bounding_box()
    assert 0 <= lesson["y"] < table["y"] - lesson["height"] and table["y"] + table["height"] <= 768


def test_on_a_phone_show_me_goes_to_the_result_and_a_new_step_to_its_question(user):
    user.page.set_viewport_size({"width": 390, "height": 700})
    card(user, "01-tokens").locator(".card").click()
    user.page.locator(".lesson .choice").first.click()
    user.page.get_by_role("button", name="Show me").click()
    user.settle()
    assert user.page.locator(".lesson").bounding_box()["y"] < 0 <= user.tab.bounding_box()["y"] + 1
    panel = at_step(user, "01-tokens", 1)
    panel.get_by_text("step 2").wait_for()
    assert 0 < panel.bounding_box()["y"] < 350


def test_a_handout_keeps_the_answers_apart_has_the_models_own_numbers_on_white_and_back_leaves_it(user):
    user.page.get_by_role("button", name="light and dark").click()
    card(user, "06-cross-attention").wait_for()
    assert user.state["tab"] == "lessons"
    paper, lesson = handout(user, "06-cross-attention"), LESSONS["06-cross-attention"]
    questions, answers = paper.locator("> .questions, > .answers").all_inner_texts()
    for step in lesson.steps:
        assert all(text in questions for text in (step.predict, *step.choices, step.do))
        assert step.explain in answers and step.explain not in questions
    scene = lesson.steps[0].done["scene"]
    weights = lab.load(scene["model"], device="cpu").run(scene["text"]).attention["cross"].weights
    drawn = paper.locator("> .answers .plot:visible").first.evaluate("plot => plot.data[0].z")
    np.testing.assert_allclose(drawn, weights[scene["layer"]].mean(axis=0), atol=5e-3)
    assert paper.locator("> .answers .one-head h2").first.inner_text().strip() == f"Cross layer {scene['layer']}, mean"
    assert paper.locator(".token-row").evaluate_all("rows => rows.every(row => row.scrollWidth <= row.clientWidth)")
    assert not user.page.locator("body.dark").count() and not paper.locator(".printed select:visible").count()
    whole = user.page.pdf().count(b"/Type /Page\n")
    paper.get_by_label("With the answers").click()
    assert 0 < user.page.pdf().count(b"/Type /Page\n") < whole <= 6
    assert user.state["page"]["handout"] == "06-cross-attention"
    user.page.go_back()
    user.page.locator("body.dark .lesson-list").first.wait_for()
    assert not paper.count()


def test_a_picture_that_is_refused_is_a_message_and_not_another_picture(user):
    refusal = {"error": "No room."}
    user.intercept(
        "meaning", lambda route: route.fulfill(json=refusal) if "watch" in route.request.post_data else route.fallback()
    )
    paper = handout(user, "12-meaning")
    assert paper.locator(".printed").count() == 2
    assert ["No room." in text for text in paper.locator("section > .alert").all_inner_texts()] == [True] * 4


def test_an_experiment_asks_for_no_model_before_it_has_told_the_size(user):
    asked = []
    user.intercept("moved_sentence", lambda route: (asked.append(route), route.fulfill(json={"error": "Offline."})))
    user.open("Positions", "Rotary positions")
    assert "SmolLM2-135M-Instruct (272 MB)" in user.text(".consent") and not asked
    user.button("Download and go on")
    assert asked and "Offline." in user.texts(".alert")


@pytest.mark.parametrize(
    ("state", "handler"),
    [
        ({**LESSONS["11-it"].steps[0].show, "lesson": {"id": "11-it"}}, "every_head"),
        ({"tab": "lessons", "page": {"handout": "11-it"}}, "every_head"),
        ({"tab": "positions", "page": {"section": "schemes", "scheme": "bert"}}, "scheme"),
        ({"tab": "masks", "page": {"drawers": ["families"]}}, "family_masks"),
    ],
    ids=["lesson", "handout", "scheme", "families"],
)
def test_a_pasted_link_asks_for_no_model_before_it_has_told_the_size_and_stays_in_the_address(user, state, handler):
    asked = []
    user.intercept(handler, lambda route: (asked.append(route), route.fulfill(json={"error": "Offline."})))
    user.page.evaluate("link => location.hash = link", link := link_to(state))
    consent = user.page.locator(".consent:visible")
    assert "bert-base-uncased (441 MB)" in consent.inner_text()
    user.settle()
    assert not asked and (user.page.url.endswith(link) or within(state, user.state))
    with user.page.expect_response(lambda reply: f'"name":"{handler}"' in (reply.request.post_data or "")):
        consent.get_by_role("button", name="Download and go on").click()


def test_an_experiment_keeps_its_model_and_its_text_to_itself(guest):
    before = guest.state["scene"]
    guest.open("Anatomy", "The cache")
    guest.type("The cat sat")
    assert guest.state["scene"]["model"] == "chat"
    guest.open("Explore")
    assert guest.state["scene"] == before
    same_text = {"model": "chat", "text": before["text"]}
    guest.restart(link_to({"tab": "anatomy", "scene": same_text, "page": {"section": "cache"}}))
    assert not guest.text(".cache-experiment .notice")


@pytest.mark.full
def test_the_experiments_draw_what_the_real_model_does_and_save_it(user):
    gpt = lab.load("HuggingFaceTB/SmolLM2-135M-Instruct", device="cpu")
    user.open("Anatomy", "Making tokens")
    user.button("Download and go on")
    user.type(text := "An <b>odd</b> їжак")
    assert user.texts(".pieces >> nth=0 >> small") == [str(token) for token in gpt.run(text).source.ids]
    assert b"&lt;" in user.downloaded(user.tab.locator(".tokens-experiment .figure-menu summary"), "SVG")

    user.choose("Choosing a token")
    user.control("Temperature").fill("0")
    user.settle()
    text = user.control("Sentence").input_value()
    user.click(".draws button >> nth=19")
    assert user.state["scene"]["text"] == text + gpt.run(text).output

    user.choose("The cache", "Keep keys and values")
    widths = [each.bounding_box()["width"] for each in user.tab.locator(".cached .worked >> nth=-1 >> i").all()]
    assert widths[0] / widths[1] == pytest.approx(len(gpt.run(user.state["scene"]["text"]).source) + 6, rel=0.02)

    user.choose("Shared keys")
    user.click(".key-group >> nth=1")
    user.restart(user.link)
    scene = user.state["scene"]
    weights = gpt.run(scene["text"]).attention["decoder"].weights[scene["layer"], 4]
    np.testing.assert_allclose(np.nan_to_num(user.drawn(".head-4")), weights, atol=1e-4)


def open_editor(user):
    user.page.get_by_role("tab", name="Lessons").click()
    user.page.get_by_role("button", name="Make a lesson").click()
    user.page.locator(".view.explore:visible").wait_for()
    user.settle()
    return user.page.locator(".lesson-editor")


def add_step(editor, question):
    editor.get_by_role("button", name="Add as a step").click()
    editor.get_by_role("button", name="Add a choice").click()
    boxes = {"Question": question, "What to try": "Look.", "Explanation": "Бо так."}
    for name, text in (boxes | {"Choice 1": "No", "Choice 2": "Spare", "Choice 3": "Yes"}).items():
        editor.get_by_role("textbox", name=name, exact=True).fill(text)
    editor.get_by_label("Choice 3 is right").click()
    editor.get_by_label("Delete: Choice 2").click()


def from_menu(editor, item):
    editor.locator("summary").click()
    editor.get_by_role("button", name=item).click()


def test_a_teacher_makes_a_lesson_through_a_reload_saves_it_tries_it_and_opens_it_again(user, tmp_path):
    editor = open_editor(user)
    user.type("I like tea.")
    add_step(editor, "<b>First?</b>")
    user.type("I like coffee.")
    editor.get_by_role("group", name="“Show me” opens").get_by_role("button", name="Use the view below").click()
    user.open("Masks")
    add_step(editor, "Second?")
    editor.get_by_role("button", name="Move earlier").click()
    editor.get_by_role("button", name="Save the file").click()
    assert editor.get_by_role("status").inner_text() == "Give the lesson a title."
    editor.get_by_label("Title").fill("Мій урок 1.2")
    user.restart(remembering=True)
    with user.page.expect_download() as download:
        editor.get_by_role("button", name="Save the file").click()
    download.value.save_as(path := tmp_path / download.value.suggested_filename)

    check_lessons(lessons := read_lessons(tmp_path))
    masks, tea = lessons[path.stem].steps
    assert (masks.predict, masks.show["tab"], masks.done) == ("Second?", "masks", None)
    assert (tea.choices, tea.answer, tea.explain) == (["No", "Yes"], 1, "Бо так.")
    assert [scene["text"] for scene in tea.scenes] == ["I like tea.", "I like coffee."]

    from_menu(editor, "Start a new lesson")
    assert not editor.get_by_label("Title").input_value()
    editor.locator("[type=file]").set_input_files(path)
    editor.get_by_label("Step 2").click()
    assert editor.get_by_label("Title").input_value() == "Мій урок 1.2"
    from_menu(editor, "Try it as a student")
    panel = user.page.locator(".lesson")
    for question, onward in (("Second?", "Next step"), ("<b>First?</b>", "Finish")):
        panel.get_by_text(question).wait_for()
        for name in ("Yes", "Done: explain it", onward):
            panel.get_by_role("button", name=name).click()
    editor.wait_for()


def test_neither_a_bad_file_nor_a_declined_question_costs_the_draft(user, tmp_path):
    editor = open_editor(user)
    add_step(editor, "Kept?")
    (path := tmp_path / "bad.json").write_text(json.dumps({"format_version": 2, "title": "Bad", "steps": []}))
    editor.locator("[type=file]").set_input_files(path)
    editor.get_by_text("bad.json cannot be read").wait_for()
    # Playwright answers "Cancel" to a dialog that nobody listens for.
    from_menu(editor, "Start a new lesson")
    editor.get_by_role("button", name="Delete the step").click()
    assert editor.get_by_label("Question").input_value() == "Kept?"


@pytest.mark.full
@pytest.mark.parametrize("name", LESSONS)
def test_every_step_of_every_lesson_sets_the_page_can_be_shown_and_prints(user, name):
    card(user, name).locator(".card").click()
    panel = user.page.locator(".lesson")

    def check(state):
        user.page.locator(f".view.{state['tab']}:visible").wait_for()
        user.settle()
        assert not any(user.texts(".alert")) and not user.page.locator(".status").inner_text(), state
        now = user.state
        for part in ("scene", "page"):
            simple = {name: value for name, value in state.get(part, {}).items() if not isinstance(value, dict)}
            assert {name: now[part][name] for name in simple} == simple

    for step in LESSONS[name].steps:
        panel.get_by_text(step.predict).wait_for()
        check(step.show)
        panel.locator(".choice").nth(step.answer).click()
        if step.done:
            panel.get_by_role("button", name="Show me").click()
            check(step.done)
        panel.locator(".primary").click()
        assert "You were right" in panel.inner_text() and step.explain in panel.inner_text()
        panel.get_by_role("button", name="Finish").or_(panel.locator(".primary")).last.click()
    card(user, name).locator(".tag").wait_for()
    user.restart()
    paper = handout(user, name)
    assert not any(paper.locator(".alert").all_inner_texts())
    assert all(picture.bounding_box()["height"] > 30 for picture in paper.locator(".printed").all())
