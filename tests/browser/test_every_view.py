"""On a phone and on a projector nothing is cut off, and no view has a serious accessibility fault.

A quick run tries Ukrainian, and has axe look at one view of each sort. A full run does all of it in every language.
"""

import json
from pathlib import Path

import pytest
from axe_playwright_python.sync_playwright import Axe

from attention_lab.locales import languages
from tests.browser.conftest import REGULAR
from tests.browser.test_links import link_to

CUT_OFF = Path(__file__).with_name("cut-off.js").read_text(encoding="utf-8")
# A heatmap's drawing is hidden from screen readers, which get its table. Only the colours differ in the dark.
FAULTS = """async () => {
    const found = [], within = {include: [".shell"], exclude: [".plot", ".chart svg", "[hidden]"]};
    for (const [dark, rules] of [[false, {}], [true, {runOnly: ["color-contrast"]}]]) {
        document.body.classList.toggle("dark", dark);
        await new Promise(requestAnimationFrame);
        for (const each of document.getAnimations()) each.finish();
        found.push(...(await axe.run(within, {resultTypes: ["violations"], ...rules})).violations);
    }
    document.body.classList.remove("dark");
    return found.filter(({impact}) => ["serious", "critical"].includes(impact))
        .map(({id, nodes}) => `${id}: ${nodes[0].html.slice(0, 150)}`);
}"""
SCREENS = ({"width": 1366, "height": 768}, {"width": 390, "height": 800})
TEXT = "My grandmother is reading an interesting book in the kitchen."
LONG = {"model": "translator-2", "text": TEXT}
CHAT = {"model": "chat", "text": TEXT}
SHORT = {**CHAT, "text": "The cat saw the dog."}
EDITED = {**LONG, "layer": 1, "head": 2, "intervention": {"heads_off": [{"kind": "cross", "layer": 1, "head": 2}]}}
STEP = {"show": {"tab": "masks", "scene": LONG}, "predict": "?", "choices": ["a", "b"], "answer": 0, "do": ""}
DRAFT = {"file": {"title": "", "minutes": 5, "steps": [STEP] * 3}, "open": True, "selected": 1}


def view(tab, scene=None, *clicks, lesson=None, **page):
    """A link's state, and what to click once it is open."""
    return {"tab": tab, "scene": scene, "page": page, "lesson": lesson and {"id": lesson}}, clicks


def conversation(side):
    return view(
        "explore", {**CHAT, "chat": {}, "writing": {"new_tokens": 8}}, text={"side": side, "layer": 1, "head": 0}
    )


VIEWS = {
    "first screen": view("explore", LONG, calm=True),
    "explore": view("explore", EDITED, blocking=True, rank="entropy"),
    "drawers": view("explore", LONG, drawers=["align", "compare", "lens"], compared="She reads.", side="inside"),
    "a classifier's drawer": view("explore", {**LONG, "model": "classifier"}, drawers=["hide"]),
    "pruning": view("explore", {**LONG, "model": "classifier"}, drawers=["prune"]),
    **{f"chat, {side}": conversation(side) for side in ("heads", "sources", "map", "inside")},
    "story": view("anatomy", LONG, section="story", story={"step": "mix"}),
    "arrows": view("anatomy", section="hand", arrows={}),
    "numbers": view("anatomy", section="hand"),
    "one word": view(
        "anatomy", {**LONG, "block": "mask"}, section="model", journey={"word": 2, "kind": "cross", "box": "attention"}
    ),
    "every token": view("anatomy", {**LONG, "block": "scores"}, ".folded-code summary", section="model"),
    "a GPT's parts": view("anatomy", {**CHAT, "block": "mask"}, section="model"),
    "changed": view("anatomy", CHAT, section="changed"),
    "meaning": view("anatomy", {**LONG, "other": "A book fell.", "word": "book"}, section="meaning"),
    "scaling": view("anatomy", section="scaling"),
    "tokens": view("anatomy", {**CHAT, "other": "Моя бабуся читає."}, section="tokens"),
    "sampling": view("anatomy", CHAT, section="sampling"),
    "cache": view("anatomy", CHAT, section="cache", cached=True),
    "shared keys": view("anatomy", SHORT, section="groups", group=0, unshared=True),
    "encoding": view("positions", section="encoding"),
    "word order": view("positions", {**LONG, "other": "A book fell."}, section="order"),
    "schemes": view("positions", section="schemes"),
    "rotary": view("positions", SHORT, section="rotary"),
    "masks": view("masks", {**LONG, "choice": "leak"}, drawers=["families"]),
    **{section: view("train", section=section) for section in ("live", "replay", "break")},
    "course": view("lessons"),
    "editor": view("positions", section="schemes"),
    "prediction": view("positions", section="schemes", lesson="12-meaning"),
    "explanation": view("positions", None, ".choice", ".lesson .primary", section="schemes", lesson="08-padding"),
    "handout": view("lessons", handout="02-one-head"),
    **{dialog: view("positions", None, f".icon.{dialog}", section="schemes") for dialog in ("glossary", "join")},
}
ONE_OF_EACH_SORT = {
    *("explore", "chat, heads", "story", "arrows", "encoding", "word order", "masks"),
    *("live", "replay", "break", "course", "editor", "explanation"),
}


def faults_of(user, name, language, with_axe):
    state, clicks = VIEWS[name]
    kept = {} if name == "first screen" else REGULAR
    kept = kept | {"attention-lab.language": language}
    if name == "editor":
        kept["attention-lab.lesson.draft"] = json.dumps(DRAFT)
    user.page.evaluate("kept => { localStorage.clear(); Object.assign(localStorage, kept) }", kept)
    user.restart(link_to(state), newcomer=True, remembering=True)
    for selector in clicks:
        user.page.locator(selector).first.click()
    yield from filter(None, user.page.locator(".alert:visible, .status").all_inner_texts())
    for screen in sorted(SCREENS, key=lambda each: each != user.page.viewport_size):
        user.page.set_viewport_size(screen)
        # A figure is drawn again in the frame after it has learned its new width.
        user.settle()
        user.settle()
        yield from (f"{screen['width']} px: {each}" for each in user.page.evaluate(CUT_OFF))
    if with_axe:
        yield from user.page.evaluate(FAULTS)


@pytest.mark.parametrize(
    ("language", "thorough"),
    [("uk", False), *(pytest.param(each, True, marks=pytest.mark.full) for each in languages())],
)
def test_every_view_can_be_read(user, guest, language, thorough):
    found = []
    for visitor in (user, guest):
        visitor.page.evaluate(Axe().axe_script)
    for name, (state, _) in VIEWS.items():
        visitor = guest if (state["scene"] or LONG)["model"] == "chat" else user
        faults = faults_of(visitor, name, language, thorough or name in ONE_OF_EACH_SORT)
        found += [f"{name}, {fault}" for fault in faults]
    assert user.page.evaluate("document.documentElement.lang") == language
    assert not found, "\n".join(found)


def test_the_search_finds_what_is_cut_off(user):
    before = user.page.evaluate(CUT_OFF)
    user.page.locator("h1 span").evaluate("title => title.style.cssText = 'width: 3em; overflow: hidden'")
    assert len(user.page.evaluate(CUT_OFF)) == len(before) + 1
