"""A seeded random lesson: a teacher with two tabs, two students, reloads and restarts.

After each move, every page must come to show what a few lines of Python, written from the teacher's guide, expect.
"""

import os
import random
import time
from dataclasses import dataclass
from typing import Any

import pytest

from attention_lab.lessons.reading import read_lessons
from attention_lab.locales import say
from attention_lab.ui.serving import opening
from benchmarks.launching import as_regular
from tests.browser.classroom import free_port, serve, without_gradio

LESSON = "02-one-head"
FILE = read_lessons()[LESSON].file
STEPS = FILE.steps
SECONDS = float(os.environ.get("BROWSER_TIMEOUT", 90_000)) / 1000
SHOWN = """() => {
    // A page that comes back into sight asks the room at once.
    document.dispatchEvent(new Event("visibilitychange"));
    const texts = selector => [...document.querySelectorAll(selector)]
        .map(each => each.textContent.replace(/[\\u2068\\u2069]/g, ""));
    const settled = document.querySelector(".shell:not([data-behind]) header")
        && !document.querySelector("[aria-busy=true]");
    return settled && {
        step: history.state?.lesson?.step ?? null,
        tab: history.state?.tab,
        bar: document.querySelector(".room.led")?.classList[2] ?? null,
        leads: !!document.querySelector(".room input:checked"),
        buttons: texts(".choice").length > 0,
        note: texts(".tally .note")[0] ?? null,
        counts: texts(".tally li b").map(Number),
    };
}"""


@dataclass(eq=False)
class Person:
    page: Any
    step: int | None = None
    mode: str = "following"
    tab: str = "explore"


class Lesson:
    def __init__(self, browser, dice):
        self.port = free_port()
        self.dice, self.errors = dice, []
        self.votes, self.revealed, self.leader = {}, set(), None
        self.restart()
        self.contexts = [browser.new_context(viewport={"width": width, "height": 700}) for width in (1366, 390, 390)]
        self.teachers = [Person(self.new_page(self.contexts[0], self.server.own_link)) for _ in range(2)]
        self.students = [Person(self.new_page(each, self.server.url)) for each in self.contexts[1:]]
        for teacher in self.teachers:
            teacher.page.get_by_role("tab", name="Lessons").click()
            teacher.page.locator(".lesson-list").get_by_text(FILE.title).click()
            teacher.step, teacher.tab = 0, STEPS[0].show["tab"]

    def new_page(self, context, address):
        as_regular(page := without_gradio(context.new_page()))
        page.set_default_timeout(1000 * SECONDS)
        page.on("pageerror", lambda error: self.errors.append(error.stack))
        page.on("dialog", lambda dialog: dialog.accept())
        page.goto(address)
        return page

    def restart(self):
        self.server = serve(port=self.port)

    def moves(self):
        """The moves that can be made now, by kind."""
        everyone, in_lesson = (
            [*self.teachers, *self.students],
            [each for each in self.students if each.step is not None],
        )
        led = self.students if self.leader else []
        moves = {
            self.lead: [each for each in self.teachers if each is not self.leader or self.dice.random() < 0.3],
            self.change_step: self.teachers,
            self.reveal: self.teachers,
            self.vote: [each for each in in_lesson if self.may_vote(each)],
            self.stray: [each for each in led if each.mode == "following"],
            self.leave_or_rejoin: led,
            self.reload: everyone,
            self.move_to_second_tab: in_lesson,
            self.new_class: self.teachers if self.votes else [],
        }
        return {move: people for move, people in moves.items() if people}

    def may_vote(self, student):
        return (student, student.step) not in self.votes and student.step not in self.revealed

    def call_back(self, *modes):
        for student in self.students:
            if student.mode in modes:
                student.mode, student.step, student.tab = "following", self.leader.step, self.leader.tab

    def lead(self, teacher):
        teacher.page.get_by_label("Follow my screen").click()
        self.leader = None if teacher is self.leader else teacher
        if self.leader:
            self.call_back("following", "strayed", "left")

    def change_step(self, teacher):
        panel = teacher.page.locator(".lesson")
        if teacher.step:
            panel.get_by_role("button", name=say("lesson.back")).click()
        else:
            while not panel.get_by_text(STEPS[1].predict).count():
                panel.locator(".choice, .primary").first.click()
        teacher.step = 1 - teacher.step
        teacher.tab = STEPS[teacher.step].show["tab"]
        if teacher is self.leader:
            self.call_back("following", "strayed")

    def reveal(self, teacher):
        teacher.page.locator(".tally button").click()
        self.revealed ^= {teacher.step}

    def new_class(self, teacher):
        teacher.page.locator(".room summary").click()
        teacher.page.get_by_role("button", name="New class").click()
        self.votes, self.revealed = {}, set()

    def vote(self, student):
        choice = self.votes[student, student.step] = self.dice.randrange(len(STEPS[student.step].choices))
        student.page.locator(".choice").nth(choice).click()

    def stray(self, student):
        student.page.get_by_role("tab", name="Positions").click()
        student.mode, student.tab = "strayed", "positions"

    def leave_or_rejoin(self, student):
        leaving = student.mode == "following" or (student.mode == "strayed" and self.dice.random() < 0.5)
        student.page.locator(".room").get_by_role("button", name="Leave" if leaving else "Follow the teacher").click()
        student.mode = "left" if leaving else "following"
        self.call_back("following")

    def reload(self, person):
        person.page.reload()

    def move_to_second_tab(self, student):
        first, student.page = student.page, self.new_page(student.page.context, student.page.url)
        first.close()

    def expected(self, person):
        choices = STEPS[person.step or 0].choices
        cast = [choice for (_, step), choice in self.votes.items() if step == person.step]
        counts = [cast.count(choice) for choice in range(len(choices))] if person.step in self.revealed else []
        shown = {"step": person.step, "tab": person.tab, "counts": counts, "leads": person is self.leader}
        if person in self.teachers:
            return shown | {"bar": None, "note": f"Votes: {len(cast)}"}
        shown["bar"] = person.mode if self.leader else None
        if person.step is None:
            return shown | {"buttons": False, "note": None}
        if (mine := self.votes.get((person, person.step))) is not None:
            return shown | {"buttons": False, "note": f"Your vote is counted: {choices[mine]}"}
        closed = person.step in self.revealed
        note = "The vote has closed." if closed else "Your prediction is a vote, with no name."
        return shown | {"buttons": True, "note": note}

    def check(self, story):
        deadline = time.monotonic() + SECONDS
        while True:
            pairs = [
                (each.page.evaluate(SHOWN) or {}, self.expected(each)) for each in (*self.teachers, *self.students)
            ]
            wrong = [(shown, expected) for shown, expected in pairs if not expected.items() <= shown.items()]
            if not wrong:
                return
            assert time.monotonic() < deadline, (story, wrong)
            time.sleep(0.1)


@pytest.mark.parametrize("seed", [0, *(pytest.param(seed, marks=pytest.mark.full) for seed in (1, 2))])
def test_every_page_follows_the_room_whatever_happens(browser, tmp_path, monkeypatch, seed):
    monkeypatch.setenv("ATTENTION_LAB_DATA", str(tmp_path))
    monkeypatch.setattr(opening, "BUNDLED_MODELS", ("translator-2",))
    dice = random.Random(seed)
    lesson, story, made = Lesson(browser, dice), [], []
    try:
        for number in range(40 if seed else 15):
            lesson.check(story)
            if number % 13 == 12:
                story.append("restart")
                lesson.restart()
                lesson.check(story)
            moves = lesson.moves()
            # Moves that have been rare are likelier, so that even a short walk makes them all.
            [move] = dice.choices(
                list(moves), [(3 if each == lesson.vote else 1) / 4 ** made.count(each) for each in moves]
            )
            person = dice.choice(moves[move])
            made.append(move)
            story.append((move.__name__, [*lesson.teachers, *lesson.students].index(person)))
            move(person)
        lesson.check(story)
        assert len(set(made)) == 9 and not lesson.errors
    finally:
        for context in lesson.contexts:
            context.close()
        lesson.server.stop()
