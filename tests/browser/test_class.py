"""A host and a student, each in a browser of their own."""

import csv
import io
import json
import re
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import httpx
import pytest
import segno

from attention_lab.lessons.reading import read_lessons
from attention_lab.ui.serving import opening
from attention_lab.ui.web import server
from tests.browser.classroom import keep_asking, serve, without_gradio
from tests.browser.test_lessons import add_step, open_editor

QUICK = without_gradio, keep_asking
STEPS = read_lessons()["02-one-head"].steps


@pytest.fixture
def served(tmp_path, monkeypatch):
    """A server with a room of its own, which takes itself to have a public address."""
    monkeypatch.setenv("ATTENTION_LAB_DATA", str(tmp_path))
    monkeypatch.setattr(opening, "BUNDLED_MODELS", ("translator-2",))
    monkeypatch.setattr(server, "is_public", lambda _: True)
    running = serve()
    yield running
    running.stop()


def has(text):
    """For the room's reply with that text in it."""
    return lambda reply: '"name":"room"' in (reply.request.post_data or "") and text in reply.text()


def test_a_class_votes_and_follows_its_host(visit, served):
    at = served.url.replace("127.0.0.1", "a-computer-with-a-rather-long-name.localhost")
    host = visit(served.own_link.replace(served.url, at), prepare=QUICK)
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
    student = visit(scanned, viewport={"width": 390, "height": 700}, prepare=[keep_asking])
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
    for _ in range(2):
        # The first reply may have left the server before the host's view came.
        student.page.wait_for_event("response", has("lead"))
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


@pytest.fixture
def behind_a_proxy(tmp_path, monkeypatch):
    """A server with a password and a teacher's lesson, under the sub-path /class/ of another address."""
    monkeypatch.setenv("ATTENTION_LAB_DATA", str(tmp_path))
    (folder := tmp_path / "lessons").mkdir()
    step = {
        "predict": "<b>Well?</b>",
        "choices": ["a", "b"],
        "answer": 0,
        "do": "Look.",
        "explain": "So.",
        "show": {"tab": "masks"},
    }
    (folder / "mine.json").write_text(json.dumps({"format_version": 1, "title": "Mine", "steps": [step]}))

    class Proxy(BaseHTTPRequestHandler):
        def do_GET(self):
            if not self.path.startswith("/class/") or "heartbeat" in self.path:
                return self.send_error(404)
            body = self.rfile.read(int(self.headers.get("content-length", 0)))
            found = client.request(
                self.command,
                self.path.removeprefix("/class"),
                content=body,
                headers=dict(self.headers) | {"Accept-Encoding": "gzip"},
            )
            self.send_response(found.status_code)
            self.send_header("content-type", found.headers.get("content-type", ""))
            self.end_headers()
            self.wfile.write(found.content)

        do_POST = do_GET

        def log_message(self, *_):
            pass

    running = serve(root_path="/class", password="open sesame", lessons=folder)
    with (
        httpx.Client(base_url=running.url.removesuffix("class/"), trust_env=False, timeout=90) as client,
        ThreadingHTTPServer(("127.0.0.1", 0), Proxy) as proxy,
    ):
        threading.Thread(target=proxy.serve_forever, daemon=True).start()
        yield f"http://room.localhost:{proxy.server_port}/class/", "#" + running.own_link.partition("#")[2]
        proxy.shutdown()
    running.stop()


def test_a_class_joins_under_a_sub_path_with_a_password_and_a_teachers_lesson(visit, behind_a_proxy):
    address, key = behind_a_proxy
    user = visit(address, ready=".door", prepare=[keep_asking])
    for password, then in (("open", ".door .alert"), ("open sesame", ".explore.ready")):
        user.page.get_by_label("Password").fill(password)
        user.page.keyboard.press("Enter")
        user.page.wait_for_selector(then)
    assert user.texts(".sentence-bar > select option") == [
        "Translate to German",
        "Classify sentiment",
        "Paint a picture",
    ]
    user.page.get_by_role("button", name="Join this page").click()
    assert user.page.locator(".join-dialog .address").inner_text() == address
    assert (
        user.page.locator(".join-dialog img").evaluate("async image => (await image.decode(), image.naturalWidth)")
        > 200
    )
    user.page.keyboard.press("Escape")
    user.open("Lessons")
    user.tab.get_by_text("Needs models that this server does not have").first.click()
    user.page.locator(".status").get_by_text("does not have: bert-base-uncased").wait_for()
    user.tab.get_by_text("Mine").click()
    user.page.locator(".lesson").get_by_text("<b>Well?</b>").wait_for()
    user.page.locator(".masks.ready").wait_for()
    user.page.locator(".choice").first.click()
    host = visit(address.replace("room.localhost", "127.0.0.1"), link=key, prepare=QUICK)
    host.page.locator(".room").get_by_text("Students here: 1").wait_for()
    user.page.get_by_text("Your vote is counted: a").wait_for()

    # A lesson that the host makes now is taught, listed and voted on with no restart.
    editor = open_editor(host)
    add_step(editor, "Made today?")
    editor.get_by_label("Title").fill("Today")
    editor.get_by_role("button", name="Teach it now").click()
    host.page.locator(".tally").get_by_text("Votes: 0").wait_for()
    user.open("Lessons")
    user.tab.get_by_text("Today", exact=True).click()
    user.page.locator(".lesson").get_by_text("Made today?").wait_for()
    user.page.locator(".choice").first.click()
    host.page.locator(".tally").get_by_text("Votes: 1").wait_for()
