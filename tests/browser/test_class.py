"""A host and a student, each in a browser of their own."""

import csv
import io
import re
import socket

import pytest
import segno

import attention_lab as lab
from attention_lab.lessons.reading import read_lessons
from attention_lab.ui.serving import opening
from attention_lab.ui.web import server

STEPS = read_lessons()["02-one-head"].steps


@pytest.fixture
def served(tmp_path, monkeypatch):
    """A server with a room of its own, which takes itself to have a public address."""
    monkeypatch.setenv("ATTENTION_LAB_DATA", str(tmp_path))
    monkeypatch.setattr(opening, "BUNDLED_MODELS", ("translator-2",))
    monkeypatch.setattr(server, "is_public", lambda _: True)
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    running = lab.serve(port=port, presets=False, block=False)
    yield running
    running.stop()


def has(text):
    """For the room's reply with that text in it."""
    return lambda reply: '"name":"room"' in (reply.request.post_data or "") and text in reply.text()


def test_a_class_votes_and_follows_its_host(visit, served):
    at = served.url.replace("127.0.0.1", "a-computer-with-a-rather-long-name.localhost")
    host = visit(served.own_link.replace(served.url, at))
    bar, tally = host.page.locator(".room"), host.page.locator(".tally")
    with host.page.expect_response(has("attendance")):
        host.open("Lessons")
    assert bar.is_hidden()

    # One scan of the code lets a student in, though the lab has made a password.
    host.page.get_by_role("button", name="Join this page").click()
    scanned = f"{at}#password={served.password}"
    code = segno.make_qr(scanned, error="m").svg_data_uri(scale=8, light="white")
    assert host.page.locator(".join-dialog img").get_attribute("src") == code
    host.page.keyboard.press("Escape")
    student = visit(scanned, viewport={"width": 390, "height": 700})
    assert served.password not in student.page.url + student.link
    student.page.get_by_role("button", name="Join this page").click()
    port = student.page.locator(".join-dialog .address span").last
    assert port.inner_text() == f":{served.page.server_port}/"
    assert port.evaluate("port => port.getBoundingClientRect().right < innerWidth && port.offsetHeight < 40")
    student.page.keyboard.press("Escape")
    panel, own_bar = student.page.locator(".lesson"), student.page.locator(".room")
    bar.get_by_text("Students here: 1").wait_for()
    assert own_bar.is_hidden()
    bar.get_by_label("Follow my screen").click()
    host.tab.locator(".lesson-list .card", has_text="One head, by hand").click()
    panel.get_by_text(STEPS[0].predict).wait_for()

    # The first try is lost on its way.
    student.intercept("room", lambda route: route.abort())
    panel.locator(".choice").nth(1).click()
    panel.get_by_text("Sending your vote").wait_for()
    student.page.unroute_all()
    tally.get_by_text("Votes: 1").wait_for()
    student.page.reload()
    panel.get_by_text(f"Your vote is counted: {STEPS[0].choices[1]}").wait_for()
    assert not panel.locator(".choice").count()
    assert not tally.locator("li").count() and not panel.locator("li").count()
    assert not student.page.get_by_role("button", name="Show the votes").count()

    tally.get_by_role("button", name="Show the votes").dblclick()
    for page in (host.page, student.page):
        page.locator(".tally li").first.wait_for()
        assert page.locator(".tally b").all_inner_texts() == ["0", "1", "0", "0"]
        assert not page.locator(".tally .right").count()
    assert student.page.evaluate("document.documentElement.scrollWidth") <= 390

    def box(user):
        return user.page.get_by_label("Q I 0")

    # What a student types stays, until the host goes on to the next step.
    box(student).fill("7")
    own_bar.get_by_text("on your own").wait_for()
    with host.page.expect_response(lambda reply: re.search(r'lead_room.*"q":\[\[5', reply.request.post_data or "")):
        box(host).fill("5")
    with student.page.expect_response(has("lead")):
        student.page.evaluate("document.dispatchEvent(new Event('visibilitychange'))")
    student.settle()
    assert box(student).input_value() == "7"
    student.page.evaluate("scrollTo(0, 900)")
    for button in (".choice", ".primary", ".primary"):
        host.page.locator(f".lesson {button}").first.click()
    panel.get_by_text(STEPS[1].predict).wait_for()
    student.settle()
    assert panel.bounding_box()["y"] >= 0

    own_bar.get_by_role("button", name="Leave").click()
    bar.get_by_text("Following: 0").wait_for()
    host.open("Explore")
    host.type("I like tea.")
    host.pick("encoder", 1, 3)
    student.page.reload()
    own_bar.get_by_text("on your own").wait_for()
    assert student.state["tab"] == "anatomy"
    own_bar.get_by_role("button", name="Follow the teacher").click()
    student.page.locator(".explore .one-head h2").get_by_text("head 3").wait_for()
    assert [student.state["scene"][name] for name in ("text", "layer", "head")] == ["I like tea.", 1, 3]
    student.shows(host.drawn())

    saved = host.downloaded(bar.get_by_text("Answers", exact=True), "Save every answer (CSV)")
    [row] = csv.DictReader(io.StringIO(saved.decode("utf-8-sig")))
    assert (row["lesson"], row["step"], row["answer"], row["right"]) == ("02-one-head", "1", STEPS[0].choices[1], "0")
    bar.get_by_label("Follow my screen").click()
    own_bar.wait_for(state="hidden")
