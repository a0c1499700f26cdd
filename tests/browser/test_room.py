"""Languages, access for everyone, and hosting."""

import json
import re
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import httpx
import numpy as np
import pytest
from axe_playwright_python.sync_playwright import Axe

from attention_lab.lessons.reading import read_lessons
from attention_lab.locales import messages
from benchmarks.launching import APP, served

# A heatmap's drawing is hidden from screen readers, which get its table.
VIOLATIONS = "async options => (await axe.run({exclude: ['.plot', '[hidden]']}, options)).violations"


def test_the_language_comes_from_the_browser_and_a_choice_is_remembered(visit):
    user, uk, ru = visit(locale="uk-UA", viewport={"width": 390, "height": 800}), messages("uk"), messages("ru")
    user.type("", into=uk["sentence"])
    assert user.text(".alert") == uk["error.empty.source"]
    user.type("I like tea.", into=uk["sentence"])
    assert user.state["scene"]["text"] == "I like tea."
    user.page.locator("header select").select_option("Русский")
    user.page.get_by_role("tab", name=ru["tab.explore"]).wait_for()
    user.page.reload()
    assert user.control(ru["sentence"]).input_value() == "I like tea."
    assert user.page.evaluate("document.documentElement.lang") == "ru"
    for tab in ("anatomy", "positions", "masks", "train", "lessons"):
        user.page.get_by_role("tab", name=ru[f"tab.{tab}"]).click()
        user.page.locator(f".view.{tab}").wait_for()
        user.settle()
        assert user.page.evaluate("document.documentElement.scrollWidth") <= 390, tab
    assert user.page.locator(".tab-list").evaluate("tabs => tabs.scrollWidth <= tabs.clientWidth")
    assert user.texts(".lesson-list b")[0] == read_lessons()["12-meaning"].translations["ru"].title


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_no_tab_has_a_serious_accessibility_fault(user, scheme):
    user.page.evaluate("dark => document.body.classList.toggle('dark', dark)", scheme == "dark")
    user.page.evaluate(Axe().axe_script)
    # Only the colours differ in the dark.
    options = {"resultTypes": ["violations"]} | ({"runOnly": ["color-contrast"]} if scheme == "dark" else {})
    faults = []
    user.choose("Cut")
    user.button("Switch head off")
    user.select("Colour", "Spread")
    sections = {"Anatomy": ["By hand"], "Positions": ["Word order", "Other models"], "Train": ["Replay", "Break it"]}
    for tab in ("Explore", "Anatomy", "Positions", "Masks", "Train", "Lessons"):
        user.open(tab)
        for section in [(), *((name,) for name in sections.get(tab, []))]:
            user.choose(*section)
            found = user.page.evaluate(VIOLATIONS, options)
            faults += [
                (tab, each["id"], each["nodes"][0]["html"][:150])
                for each in found
                if each["impact"] in ("serious", "critical")
            ]
    assert faults == []


def test_presenter_mode_has_larger_type_and_cells_still_answer_to_their_own_clicks(user):
    def sizes():
        labels = (".guide", ".one-head .xtick")
        return np.array(
            [user.tab.locator(each).first.evaluate("e => parseFloat(getComputedStyle(e).fontSize)") for each in labels]
        )

    before = sizes()
    user.page.get_by_role("button", name="Presenter mode").click()
    user.choose("Cut")
    assert (sizes() > 1.25 * before).all() and user.page.evaluate("document.documentElement.scrollWidth") <= 1366
    user.click_cell(3, 5)
    assert user.chips[0].startswith("Hund → dog") and user.page.evaluate("scrollY") == 0
    for seen_at_once in (".answer", ".one-head .plot"):
        box = user.tab.locator(seen_at_once).first.bounding_box()
        assert box["y"] + box["height"] <= 768
    user.page.get_by_role("button", name="Join this page").click()
    user.page.get_by_text("--host 0.0.0.0").wait_for()


@pytest.fixture(scope="module")
def behind_a_proxy(tmp_path_factory):
    """A server with a password and a teacher's lesson, under the sub-path /class/ of another address."""
    folder = tmp_path_factory.mktemp("lessons")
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

    flags = ["--root-path", "/class", "--password", "open sesame", "--lessons", str(folder), "--no-presets"]
    printed = []
    with (
        served([*APP, *flags], printed=printed) as (address, _),
        httpx.Client(base_url=address.removesuffix("class/"), trust_env=False, timeout=90) as client,
        ThreadingHTTPServer(("127.0.0.1", 0), Proxy) as proxy,
    ):
        threading.Thread(target=proxy.serve_forever, daemon=True).start()
        yield f"http://room.localhost:{proxy.server_port}/class/", re.search(r"#key=\S+", printed[0])[0]
        proxy.shutdown()


def test_a_class_joins_under_a_sub_path_with_a_password_and_a_teachers_lesson(visit, behind_a_proxy):
    address, key = behind_a_proxy
    user = visit(address, ready=".door")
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
    host = visit(address.replace("room.localhost", "127.0.0.1"), link=key)
    host.page.locator(".room").get_by_text("Students here: 1").wait_for()
    user.page.get_by_text("Your vote is counted: a").wait_for()
