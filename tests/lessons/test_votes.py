"""The room through its handlers, as the pages of a class ask."""

import base64
import csv
import io
import json
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from attention_lab.lessons.reading import read_lessons
from attention_lab.locales import say, speaking
from attention_lab.ui.serving import room as state
from attention_lab.ui.serving.access import Access
from attention_lab.ui.serving.host import Host
from attention_lab.ui.tabs.room import lead_room, room, room_answers

LESSONS = read_lessons()
FIRST, SECOND = ({"id": "01-tokens", "step": step} for step in (0, 1))
VIEW = {"tab": "explore", "scene": {"model": "translator", "text": "I like tea."}, "lesson": FIRST}


class Class:
    """It has no models, so a request that needed one would fail."""

    def __init__(self, lessons=LESSONS):
        self.host, self.now = Host({}, access=Access(allow_training=True), lessons=lessons), 0.0
        self.host.room = state.Room(clock=lambda: self.now)

    def student(self, number, place=FIRST, choice=None, **request):
        votes = [] if choice is None else [place | {"choice": choice}]
        return self.host.answer(room, {"voter": f"{number:032x}", "place": place, "votes": votes} | request)["data"]

    def teacher(self, place=FIRST, choice=None, tab=""):
        return self.student(0, place, choice, key=self.host.access.key, tab=tab)

    def order(self, **changes):
        return self.host.answer(lead_room, {"key": self.host.access.key} | changes)

    def rows(self):
        content = self.host.answer(room_answers, {"key": self.host.access.key})["data"]["content"]
        return list(csv.DictReader(io.StringIO(base64.b64decode(content).decode("utf-8-sig"))))


@pytest.fixture
def lab():
    return Class()


def test_nobody_is_sent_the_counts_until_the_host_reveals_that_step(lab):
    for number, choice in enumerate([2, 2, 0], start=1):
        lab.student(number, FIRST, choice)
        lab.student(number, SECOND, 1)
    assert lab.teacher()["tally"] == {"voted": 3, "counts": None, "mine": None, "full": False}
    assert lab.student(3)["tally"] == {"voted": 3, "counts": None, "mine": 0, "full": False}
    lab.order(reveal=FIRST)
    assert lab.teacher()["tally"]["counts"] == lab.student(9)["tally"]["counts"] == [1, 0, 2, 0]
    assert lab.student(1, SECOND)["tally"]["counts"] is None


def test_a_vote_is_closed_while_it_is_on_show_and_the_host_has_none(lab):
    lab.teacher(choice=1)
    lab.order(reveal=FIRST)
    assert lab.student(1, choice=2)["tally"] == {"voted": 0, "counts": [0, 0, 0, 0], "mine": None, "full": False}
    lab.order(conceal=FIRST)
    assert lab.student(1, choice=2)["tally"] == {"voted": 1, "counts": None, "mine": 2, "full": False}


@given(st.lists(st.tuples(st.integers(1, 6), st.integers(0, 1), st.integers(0, 2)), max_size=40))
def test_the_tally_and_the_file_have_each_students_first_vote(votes):
    lab, places = Class(), [FIRST, SECOND]
    for number, step, choice in votes:
        lab.student(number, places[step], choice)
    first = {(number, step): choice for number, step, choice in reversed(votes)}
    order = list(dict.fromkeys(number for number, _, _ in votes))
    assert [(int(row["step"]), int(row["student"]), int(row["choice"])) for row in lab.rows()] == sorted(
        (step + 1, order.index(number) + 1, choice + 1) for (number, step), choice in first.items()
    )
    lab.order(reveal=SECOND)
    expected = Counter(choice for (_, step), choice in first.items() if step == 1)
    assert lab.teacher(SECOND)["tally"]["counts"] == [expected[choice] for choice in range(3)]


def test_votes_that_come_at_once_are_all_counted_once(lab):
    with ThreadPoolExecutor(8) as threads:
        list(threads.map(lambda number: lab.student(1 + number % 100, choice=number % 4), range(300)))
    lab.order(reveal=FIRST)
    assert lab.teacher()["tally"]["counts"] == [25] * 4


@pytest.mark.parametrize("key", ["", "guess", "ключ"])
def test_only_the_host_reveals_leads_clears_or_saves_even_where_all_may_train(lab, key):
    lab.student(1, choice=0)
    for handler, request in [
        *((lead_room, order) for order in ({"reveal": FIRST}, {"leading": True, "view": VIEW}, {"new_class": True})),
        (room_answers, {}),
    ]:
        assert lab.host.answer(handler, request | {"key": key}) == {"error": say("room.host_only")}
    tally = {"voted": 1, "counts": None, "mine": 0, "full": False}
    assert lab.student(1, key=key) == {"hosted": False, "attendance": None, "tally": tally, "lead": None}


def test_a_follower_is_sent_each_view_once_and_one_who_left_is_sent_none_until_the_next_call(lab):
    lab.order(view=VIEW)
    assert lab.student(1)["lead"] is None
    lab.order(leading=True, view=VIEW)
    lead = lab.student(1)["lead"]
    assert (lead["view"]["scene"]["text"], lead["view"]["lesson"]) == ("I like tea.", FIRST)
    lab.order(view=VIEW)
    assert lab.student(1, seen=lead["version"])["lead"]["view"] is None
    lab.order(view={"tab": "masks"})
    assert lab.student(1, seen=lead["version"])["lead"]["view"]["tab"] == "masks"
    assert lab.student(2, left=lead["call"])["lead"]["view"] is None
    assert lab.teacher()["attendance"] == {"here": 2, "following": 1, "has_votes": False}
    lab.order(leading=False)
    assert lab.student(1)["lead"] is None
    lab.order(leading=True, view=VIEW)
    assert lab.student(2, left=lead["call"])["lead"]["view"]["tab"] == "explore"


def test_the_hosts_second_tab_moves_the_class_only_once_it_is_told_to_lead(lab):
    lab.order(tab="first", leading=True, view=VIEW)
    lab.order(tab="second", view={"tab": "masks"})
    assert lab.student(1)["lead"]["view"]["tab"] == "explore"
    assert [lab.teacher(tab=tab)["lead"]["yours"] for tab in ("first", "second")] == [True, False]
    lab.order(tab="second", leading=True, view={"tab": "masks"})
    assert lab.student(1)["lead"]["view"]["tab"] == "masks" and not lab.teacher(tab="first")["lead"]["yours"]
    lab.now += state.HOST_SECONDS
    assert lab.teacher(tab="first")["lead"] is None


@pytest.mark.parametrize("view", [{"tab": "nowhere"}, {"tab": "explore", "page": {"compared": "a" * 100_000}}])
def test_a_view_that_is_refused_leaves_the_class_on_the_one_before(lab, view):
    lab.order(leading=True, view=VIEW)
    assert "error" in lab.order(view=view)
    assert lab.student(1)["lead"]["view"]["scene"]["text"] == "I like tea."


def test_those_who_fall_silent_are_no_longer_here_and_their_votes_stay(lab):
    lab.order(leading=True, view=VIEW)
    lab.student(1, choice=0)
    lab.now += state.STUDENT_SECONDS
    assert lab.student(2)["hosted"] and lab.teacher()["attendance"] == {"here": 1, "following": 1, "has_votes": True}
    lab.now += state.HOST_SECONDS
    news = lab.student(2)
    assert (news["hosted"], news["lead"], news["tally"]["voted"]) == (False, None, 1)


def test_the_room_stops_growing_whatever_is_sent_and_a_voter_too_many_is_told(monkeypatch):
    monkeypatch.setattr(state, "MOST_STUDENTS", 20)
    lab = Class()

    def size_after(numbers):
        for number in numbers:
            lab.student(number, choice=1)
            lab.student(number, {"id": f"lesson {number}", "step": 0}, 1)
            lab.student(number, {"id": "01-tokens", "step": 3 + number}, 1)
            lab.student(number, SECOND, 3 + number)
            lab.order(reveal={"id": f"lesson {number}"})
        return list(lab.host.room._database.iterdump()), len(lab.host.room._here)

    assert size_after(range(1, 50)) == size_after(range(50, 150))
    assert len(lab.rows()) == 20 and not lab.student(20)["tally"]["full"]
    assert lab.student(30, choice=1)["tally"] == {"voted": 20, "counts": None, "mine": None, "full": True}
    assert lab.student(20, SECOND, 0)["tally"]["mine"] == 0
    lab.order(reveal=FIRST, new_class=True)
    assert lab.rows() == [] and lab.student(30, choice=1)["tally"] == {
        "voted": 1,
        "counts": None,
        "mine": 1,
        "full": False,
    }


def test_the_file_has_the_hosts_language_no_token_and_no_formula(tmp_path):
    step = {"predict": "=1+1", "choices": ["-1", 'a, "b"\nc'], "answer": 1, "do": "", "explain": ""}
    lesson = {"format_version": 1, "title": "Mine", "steps": [step | {"show": {"tab": "masks"}}]}
    (tmp_path / "@mine.json").write_text(json.dumps(lesson))
    lab, mine = Class(read_lessons(tmp_path)), {"id": "@mine", "step": 0}
    lab.student(0xABCDEF, mine, 0)
    lab.student(2, mine, 1)
    lab.student(0xABCDEF, FIRST, 2)
    with speaking("uk"):
        rows = [list(row.values()) for row in lab.rows()]
    words = LESSONS["01-tokens"].translations["uk"].steps[0]
    assert rows == [
        ["01-tokens", "1", words.predict, "1", "3", words.choices[2], "1"],
        ["'@mine", "1", "'=1+1", "1", "1", "'-1", "0"],
        ["'@mine", "1", "'=1+1", "2", "2", 'a, "b"\nc', "1"],
    ]


def test_choices_that_look_like_dates_truths_or_numbers_stay_text(tmp_path):
    choices = ["May 5", "TRUE", "1/2", "007"]
    step = {"predict": "Well?", "choices": choices, "answer": 1, "do": "", "explain": "", "show": {"tab": "masks"}}
    (tmp_path / "mine.json").write_text(json.dumps({"format_version": 1, "title": "Mine", "steps": [step]}))
    lab = Class(read_lessons(tmp_path))
    for choice in range(4):
        lab.student(1 + choice, {"id": "mine", "step": 0}, choice)
    assert [row["answer"] for row in lab.rows()] == [f"'{each}" for each in choices]
    book = lab.host.answer(room_answers, {"key": lab.host.access.key, "format": "xlsx"})["data"]["content"]
    _, *rows = openpyxl.load_workbook(io.BytesIO(base64.b64decode(book))).active.values
    assert [row[4:6] for row in rows] == list(enumerate(choices, start=1))


def test_votes_on_a_lesson_that_is_no_longer_offered_are_still_in_the_file(lab):
    lab.student(1, FIRST, 2)
    lab.host.lessons = {}
    assert [list(row.values()) for row in lab.rows()] == [["01-tokens", "1", "", "1", "3", "", ""]]
