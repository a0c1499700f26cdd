"""Reading a claim out of a lesson's file."""

import re

from attention_lab.lessons.reading import read_lessons
from attention_lab.ui.tabs.links import SCENES, SECTION_SCENES

LESSONS = {int(name[:2]): lesson for name, lesson in read_lessons().items()}


def step_of(lesson, number, answer):
    """`lesson` is the number in its id, and steps count from 1.

    `answer` is part of the choice that the test goes on to prove."""
    step = LESSONS[lesson].steps[number - 1]
    assert answer in step.choices[step.answer]
    return step


def scene_of(state):
    place = state["tab"], state.get("page", {}).get("section")
    return SECTION_SCENES.get(place, SCENES[state["tab"]]).model_validate(state["scene"])


def quoted(text):
    return re.findall("“(.*?)”", text)


def picture(run, scene):
    """The weights that the scene draws."""
    layer = run.attention[scene.kind].weights[scene.layer]
    return layer.mean(axis=0) if scene.head is None else layer[scene.head]
