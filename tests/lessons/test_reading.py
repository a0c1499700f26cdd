import json
import re
from base64 import b64encode
from pathlib import Path

import pytest

from attention_lab.experiments.cost import Cost, CostPoint
from attention_lab.lessons.reading import FOLDER, read_lessons
from attention_lab.locales import messages, say, speaking
from attention_lab.model import InputError
from attention_lab.ui.serving.host import Host
from attention_lab.ui.serving.models import PRESETS
from attention_lab.ui.tabs import explore, links, masks, positions
from attention_lab.ui.tabs import lessons as lessons_tab
from attention_lab.ui.tabs import train as training
from attention_lab.ui.tabs.anatomy import diagram as anatomy
from attention_lab.ui.tabs.anatomy import experiments as reasons
from attention_lab.ui.tabs.anatomy.meaning import meaning
from attention_lab.ui.tabs.anatomy.story import story

LESSONS = read_lessons()
STEPS = {f"{name}-{number}": step for name, each in LESSONS.items() for number, step in enumerate(each.steps, start=1)}
DOWNLOADING = [name for name, each in LESSONS.items() if set(each.models) & set(PRESETS)]
BUNDLED_STEPS = {name: step for name, step in STEPS.items() if name.rpartition("-")[0] not in DOWNLOADING}
TRANSLATED = ("uk", "ru")
GUIDE = Path(__file__).parents[2] / "docs" / "teaching.md"

SCENE_HANDLERS = {
    "explore": [explore.every_head, explore.one_head],
    "anatomy": [anatomy.block],
    "positions": [positions.two_orders],
    "masks": [masks.one_mask, masks.every_mask],
}
DRAWERS = {"prune": explore.pruning, "hide": explore.hiding, "compare": explore.compared}
SECTIONS = {
    "hand": (reasons.by_hand, {"q": [[0] * 4] * 3, "k": [[0] * 4] * 3, "v": [[0] * 2] * 3}),
    "scaling": (reasons.scaling, {}),
    "cost": (reasons.cost, {}),
    "encoding": (positions.encoding, {"length": 48, "d_model": 64, "base": 10000, "dimensions": []}),
}


def requests(given):
    """What the page asks for when it opens that state."""
    state = links.read_state(given)
    scene, page = state["scene"], links.Page(**state["page"]).model_dump(mode="json")
    if page["section"] == "break":
        return [(training.recorded_toy, {"variant": page["variant"]})]
    if page["section"] in ("meaning", "story"):
        return [({"meaning": meaning, "story": story}[page["section"]], scene)]
    if scene is None:
        return [SECTIONS[page["section"]]]
    other = scene | {"text": page["compared"]}
    drawers = [(DRAWERS[name], other if name == "compare" else scene) for name in page["drawers"]]
    return [(handler, scene) for handler in SCENE_HANDLERS[state["tab"]]] + drawers


def test_there_are_short_lessons_and_the_course_has_them_all():
    links.check_lessons(LESSONS)
    assert set(LESSONS) == {path.name.partition(".")[0] for path in FOLDER.iterdir()}
    assert all(2 <= len(each.steps) <= 4 for each in LESSONS.values())
    assert "12-meaning" not in DOWNLOADING
    assert all(PRESETS[model]["megabytes"] for name in DOWNLOADING for model in LESSONS[name].models)
    assert max(len(text) for step in STEPS.values() for text in (step.predict, step.do, step.explain)) <= 270


def test_a_stored_link_to_a_released_lesson_still_finds_its_step():
    released = {"01-tokens": 3, "02-one-head": 4, "03-scaling": 3, "04-word-order": 3, "05-many-heads": 4}
    released |= {"06-cross-attention": 4, "07-causal-mask": 3, "08-padding": 3, "09-not-explanation": 4}
    released |= {"10-find-the-bug": 4, "11-it": 4, "12-meaning": 3, "13-block": 4, "14-families": 4}
    assert all(len(LESSONS[name].steps) >= steps for name, steps in released.items())


def test_no_lesson_uses_a_superseded_model_and_the_first_shows_no_code():
    assert "translator" not in {model for each in LESSONS.values() for model in each.models}
    assert {step.show["page"]["section"] for step in next(iter(LESSONS.values())).steps} == {"meaning"}


def test_each_class_of_the_guide_has_time_for_its_lessons_and_the_two_cover_the_course():
    rows = re.findall(r"^\| (\d+)–(\d+) \| (.*?) \|", GUIDE.read_text(encoding="utf-8"), re.MULTILINE)
    course, taught = list(LESSONS), []
    for start, end, lessons in rows:
        named = re.findall(r"(\d+) ([^\d]+)", lessons)
        taught += (ids := [course[int(number) - 1] for number, _ in named])
        assert sum(LESSONS[id].file.minutes for id in ids) <= int(end) - int(start)
        assert ["↓" in name for _, name in named] == [id in DOWNLOADING for id in ids]
    assert taught == course and [end for _, end, _ in rows].count("90") == 2


def test_always_choosing_one_place_is_mostly_wrong():
    answers = [step.answer for step in STEPS.values()]
    assert max(map(answers.count, answers)) < 0.45 * len(answers)


@pytest.mark.parametrize("name", BUNDLED_STEPS)
def test_each_state_is_answered_by_its_tab(ask, monkeypatch, name):
    # The real measurement takes seconds and a gigabyte.
    points = [CostPoint(length, Cost(0.001, 10**6), Cost(0.01, 10**7)) for length in (16, 32)]
    monkeypatch.setattr(reasons, "_measured", lambda config, device: points)
    step = STEPS[name]
    assert step.done != step.show
    for state in filter(None, (step.show, step.done)):
        for handler, request in requests(state):
            assert ask(handler, request)


def placed_edits(step):
    edits = (step.done or {}).get("scene", {}).get("intervention", {})
    return [key["position"] for key in edits.get("hidden", [])] + [cell["query"] for cell in edits.get("blocked", [])]


@pytest.mark.parametrize("name", [name for name, step in BUNDLED_STEPS.items() if placed_edits(step)])
def test_an_edit_is_on_the_token_that_the_student_is_told_to_click(host, name):
    step = STEPS[name]
    scene = step.done["scene"]
    labels = host.model(scene["model"]).run(scene["text"]).source.labels
    assert {labels[position] for position in placed_edits(step)} == set(re.findall("the label “(.*?)”", step.do))


@pytest.mark.parametrize("language", TRANSLATED)
@pytest.mark.parametrize("name", LESSONS)
def test_each_lesson_is_served_in_each_language(ask, name, language):
    assert language in LESSONS[name].translations
    english = ask(lessons_tab.lesson, {"id": name})
    with speaking(language):
        served = ask(lessons_tab.lesson, {"id": name})
    prose = [step[part] for step in served["steps"] for part in ("predict", "do", "explain")]
    assert all(re.search("[а-я]", text) for text in (served["title"], served["about"], *prose))
    for step, original in zip(served["steps"], english["steps"], strict=True):
        assert all(step[part] == original[part] for part in ("answer", "show", "done"))


@pytest.mark.parametrize("language", TRANSLATED)
@pytest.mark.parametrize("name", LESSONS)
def test_a_translation_names_the_controls_as_its_page_does(name, language):
    lesson, own = LESSONS[name], messages(language)
    for step, translated in zip(lesson.steps, lesson.translations[language].steps, strict=True):
        for part in ("predict", "do", "explain"):
            for control in re.findall("“([^a-z].*?)”", getattr(step, part)):
                names = {f"«{own[key]}»" for key, text in messages().items() if text == control}
                assert not names or any(each in getattr(translated, part) for each in names), names


@pytest.mark.parametrize("name", LESSONS)
def test_what_a_step_tells_the_student_to_use_is_a_label_of_the_page_or_a_word_of_its_view(name):
    labels = set(messages().values())
    for step in LESSONS[name].steps:
        words = json.dumps([step.scenes, step.predict, step.explain], ensure_ascii=False) + say("hand.tokens")
        assert [
            each for each in re.findall("“([^”]*[^.”])”", step.do) if each not in labels and each not in words
        ] == []


@pytest.fixture
def example():
    """The lesson in the teacher's guide."""
    return json.loads(re.search(r"```json\n(.*?)```", GUIDE.read_text(encoding="utf-8"), re.DOTALL)[1])


def write(path, content):
    path.write_text(json.dumps(content), encoding="utf-8")
    return path


def words_of(lesson, **changes):
    steps = [{part: step[part] for part in ("predict", "choices", "do", "explain")} for step in lesson["steps"]]
    return {"format_version": 1, "title": "Свій урок", "steps": [step | changes for step in steps]}


def refusal(folder):
    with pytest.raises(InputError) as caught:
        links.check_lessons(read_lessons(folder))
    return str(caught.value)


def test_a_teachers_folder_adds_a_lesson_after_the_bundled_ones(host, ask, tmp_path, example):
    write(tmp_path / "mine.json", example)
    write(tmp_path / "mine.uk.json", words_of(example))
    lessons = read_lessons(tmp_path)
    links.check_lessons(lessons)
    assert list(lessons) == [*LESSONS, "mine"]
    own = Host(host.models, lessons=lessons)
    for language, title in (("en", example["title"]), ("uk", "Свій урок"), ("ru", example["title"])):
        with speaking(language):
            assert own.answer(lessons_tab.lesson, {"id": "mine"})["data"]["title"] == title
    [step] = lessons["mine"].steps
    assert all(ask(*request) for state in (step.show, step.done) for request in requests(state))
    after = host.run(links.Scene.model_validate(step.done["scene"]))
    assert "Tee" in after.before.output and "Tee" not in after.output


def test_a_lessons_model_is_that_of_each_scene_that_names_none(tmp_path, example):
    [step] = example["steps"]
    step["done"]["scene"]["model"] = "classifier"
    write(tmp_path / "mine.json", example | {"model": "translator"})
    lesson = read_lessons(tmp_path)["mine"]
    assert [scene["model"] for scene in lesson.steps[0].scenes] == lesson.models == ["translator", "classifier"]


def test_the_stored_sample_of_version_2_opens_whole():
    lesson = read_lessons(Path(__file__).parents[1] / "formats" / "lesson-2")["tea"]
    links.check_lessons({"tea": lesson})
    assert [(scene["model"], scene["text"]) for scene in lesson.steps[0].scenes] == [
        ("translator-2", "I like tea.")
    ] * 2


def test_a_teachers_lesson_replaces_a_bundled_one_of_the_same_name(tmp_path, example):
    write(tmp_path / "08-padding.json", example)
    lessons = read_lessons(tmp_path)
    assert list(lessons) == list(LESSONS) and lessons["08-padding"].summary("", "uk")["title"] == example["title"]


@pytest.mark.parametrize(
    ("mistake", "place"),
    [
        ({"answer": 7}, "steps 2: .*answer is 7"),
        ({"choices": ["Only one"]}, "steps 2 choices"),
        ({"explain": None}, "steps 2 explain"),
        ({"hint": "No such field"}, "steps 2 hint"),
        ({"show": {"tab": "nowhere"}}, "step 2: tab"),
        ({"show": {"tab": "explore", "scene": "I like tea."}}, "step 2: scene"),
        ({"show": {"tab": "explore", "scene": {"model": "translator"}}}, "step 2: text"),
        ({"done": {"tab": "train", "page": {"variant": "typo"}}}, "step 2: variant cannot be 'typo'"),
        ({"done": {"tab": "anatomy", "page": {"section": "typo"}}}, "step 2: page.section"),
    ],
)
def test_a_mistake_in_a_step_is_reported_with_its_file_and_place(tmp_path, example, mistake, place):
    [step] = example["steps"]
    path = write(tmp_path / "mine.json", example | {"steps": [step, step | mistake]})
    assert re.match(f"{re.escape(str(path))}.*{place}", refusal(tmp_path))


@pytest.mark.parametrize(
    ("content", "place"),
    [
        ('{\n  "title": "Mine",\n  steps\n}', "line 3"),
        ("", "line 1"),
        ('{"format_version": 3}', "format_version"),
        ('{"format_version": 1, "title": "Mine", "steps": []}', "steps"),
    ],
)
def test_a_file_that_is_no_lesson_is_reported_with_its_name_and_place(tmp_path, content, place):
    (path := tmp_path / "mine.json").write_text(content)
    assert re.match(f"{re.escape(str(path))}.*{place}", refusal(tmp_path))


def test_a_translation_with_other_choices_names_both_files(tmp_path, example):
    write(tmp_path / "mine.json", example)
    write(tmp_path / "mine.uk.json", words_of(example, choices=list("абвг")))
    assert re.search(r"mine\.uk\.json.* mine\.json", refusal(tmp_path))


@pytest.mark.parametrize("name", ["mine.ua", "mine.uk-UA", "mine.ukrainian", "mine_uk", "Mine.uk", "typo.uk"])
def test_a_misnamed_translation_gets_an_error_that_names_the_languages(tmp_path, example, name):
    write(tmp_path / "mine.json", example)
    path = write(tmp_path / f"{name}.json", words_of(example))
    assert re.match(f"{re.escape(str(path))}.*en, ru, uk", refusal(tmp_path))


def test_an_uploaded_lesson_is_checked_as_at_start_up_and_is_not_kept(host, example):
    def upload(content):
        return host.answer(lessons_tab.lesson_file, {"name": "mine.json", "content": b64encode(content).decode()})

    text = json.dumps(example | {"title": "Без чаю"}, ensure_ascii=False)
    for encoding in ("utf-8", "utf-8-sig", "utf-16"):
        opened = upload(text.encode(encoding))["data"]
        assert opened["title"] == "Без чаю" and opened["steps"][0]["done"]["scene"]["model"] == example["model"]
    assert list(host.lessons) == list(LESSONS)
    assert re.match(r"mine\.json.*UTF-8", upload(text.encode("cp1251"))["error"])
    assert upload(text.replace("explore", "nowhere").encode())["error"].startswith("mine.json, step 1")
    assert all(upload(content)["error"].startswith("mine.json") for content in (b"", b"[]", b"[" * 100_000))


def test_the_host_alone_adds_a_lesson_and_its_title_replaces_it(example):
    host = Host({}, lessons=LESSONS)

    def add(key, **changes):
        content = b64encode(json.dumps(example | {"title": "Без чаю!"} | changes).encode()).decode()
        return host.answer(lessons_tab.add_lesson, {"key": key, "name": "mine.json", "content": content})

    assert "error" in add("a guess") and "error" in add(host.access.key, steps=[]) and host.lessons == LESSONS
    assert [add(host.access.key, minutes=each)["data"]["id"] for each in (3, 4)] == ["own-без-чаю"] * 2
    *bundled, own = host.answer(lessons_tab.course, {})["data"]["lessons"]
    assert len(bundled) == len(LESSONS) and (own["part"], own["minutes"]) == ("own", 4)
    assert host.answer(lessons_tab.lesson, {"id": own["id"]})["data"]["title"] == "Без чаю!"


def test_a_folder_with_no_lessons_is_named(tmp_path):
    assert all(str(folder) in refusal(folder) for folder in (tmp_path, tmp_path / "missing"))
