"""The real app in Chromium.

Loading Gradio and Plotly is most of a visit's time, so `user` is one page for all tests, on which the lab starts anew
for each. `guest` is the same on a server of tiny models of other families, and `visit` is a new browser. All have
declined the tour and opened all controls, unless they are a `newcomer`.
"""

import os
import re
from contextlib import contextmanager

import numpy as np
import pytest
import torch
from torch import nn

import attention_lab as lab
from benchmarks.launching import APP, REGULAR, as_regular, cell_position, chromium, served

SCREEN = {"width": 1366, "height": 768}
OPENING = {"tab": "explore", "scene": {"model": "translator", "text": "I have seen the dog."}}
RESTART = """async ([state, link, kept, remembering]) => {
    if (!remembering) localStorage.clear();
    Object.assign(localStorage, kept);
    document.body.classList.remove("dark");
    history.replaceState(state, "", location.pathname + link);
    const old = document.querySelector(".shell"), root = Object.assign(old.cloneNode(), {ariaBusy: "true"});
    delete root.dataset.behind;
    old.replaceWith(root);
    scrollTo(0, 0);
    (await import(new URL("_lab/vendor/preact.js", document.baseURI))).render(null, old);
    await (await import(new URL("_lab/shell/shell.js", document.baseURI))).start(root);
    // No test may depend on which models this machine has downloaded.
    const {settings} = await import(new URL("_lab/core/settings.js", document.baseURI));
    for (const model of settings.models) model.downloaded = !model.family;
}"""
WITHOUT_GRADIOS_CLOCK = """{
    // Gradio's loading indicator asks for every frame for as long as the page is open, at a fifteenth of a core.
    const request = requestAnimationFrame;
    window.requestAnimationFrame = draw => new Error().stack.includes("/statustracker-") ? 0 : request(draw);
}"""
SETTLE = """async timeout => {
    const frame = () => new Promise(requestAnimationFrame), deadline = performance.now() + timeout;
    const busy = () => document.querySelector("[aria-busy=true]");
    for (let calm = 0; calm < 2; calm = busy() ? 0 : calm + 1) {
        while (busy() && performance.now() < deadline) await new Promise(done => setTimeout(done, 4));
        if (performance.now() > deadline) throw new Error("The page is still busy.");
        await frame();
    }
}"""
COVERED = """(pattern, [down, across]) => {
    const outline = new Path2D(pattern.style.clipPath.split('"')[1]), {width, height} = pattern.getBoundingClientRect();
    const pen = new OffscreenCanvas(1, 1).getContext("2d");
    const middles = (count, length) => Array.from({length: count}, (_, at) => (at + 0.5) * length / count);
    return middles(down, height).map(y => middles(across, width).map(x => pen.isPointInPath(outline, x, y)));
}"""
TIMEOUT = float(os.environ.get("BROWSER_TIMEOUT", 90_000))


class Visitor:
    """One browser on the page. Every action waits until the page has answered."""

    def __init__(
        self, browser, address, link="", ready=".explore.ready .one-head", newcomer=False, prepare=(), **options
    ):
        self.context = browser.new_context(**{"viewport": SCREEN, **options})
        if not newcomer:
            as_regular(self.context)
        self.context.add_init_script(WITHOUT_GRADIOS_CLOCK)
        self.page = self.context.new_page()
        self.page.set_default_timeout(TIMEOUT)
        self.errors, self.requests = [], []
        self.page.on("pageerror", lambda error: self.errors.append(error.stack))
        self.page.on("request", lambda request: _is_poll(request) or self.requests.append(request.url))
        for change in prepare:
            change(self.page)
        self.page.goto(address + link)
        self.tab = self.page.locator("[role=tabpanel]:not([hidden])")
        self.page.wait_for_selector(ready)
        self.settle()

    def restart(self, link="", newcomer=False, remembering=False):
        """As a reload would, from a link or on the opening sentence, with no other choice remembered unless asked."""
        state = None if link or newcomer else OPENING
        self.page.evaluate(RESTART, [state, link, {} if newcomer else REGULAR, remembering])
        self.settle()

    @property
    def link(self):
        assert self.state
        return "#" + self.page.url.partition("#")[2]

    def wait_for_roles(self):
        self.page.wait_for_selector(".about-head:has-text('of rows'), .tile .number b", state="attached")

    @property
    def state(self):
        """What the address bar holds, once it has caught up."""
        self.settle()
        self.page.wait_for_selector(".shell:not([data-behind])")
        return self.page.evaluate("history.state")

    def downloaded(self, menu, item):
        menu.click()
        with self.page.expect_download() as download:
            self.page.get_by_role("button", name=item).click()
        return download.value.path().read_bytes()

    def settle(self):
        self.page.evaluate(SETTLE, TIMEOUT)

    def open(self, tab, *section):
        self.page.get_by_role("tab", name=tab).click()
        self.page.locator(f".view.{tab.lower()}").wait_for()
        self.tab.locator(
            ".heatmap .main-svg:visible, .journey .word:visible, .vector:visible, .lesson-list"
        ).first.wait_for()
        self.settle()
        self.choose(*section)

    def control(self, label):
        return self.tab.get_by_label(label, exact=True).filter(visible=True)

    def type(self, text, into="Sentence"):
        self.control(into).fill(text)
        self.press("Enter")

    def press(self, *keys):
        for key in keys:
            self.page.keyboard.press(key)
        self.settle()

    def choose(self, *labels):
        """Clicks radio buttons and switches."""
        for label in labels:
            self.control(label).and_(self.tab.locator("input, button")).first.click()
            self.settle()

    def select(self, label, option):
        self.control(label).select_option(option)
        self.settle()

    def click(self, selector):
        self.tab.locator(selector).click()
        self.settle()

    def button(self, name):
        self.tab.get_by_role("button", name=name, exact=True).click()
        self.settle()

    def pick(self, kind, layer, head):
        self.choose(kind.capitalize())
        self.click(f".tile[data-id='{layer}-{'null' if head is None else head}']")

    def position(self, row, column, inside=".one-head"):
        return cell_position(self.page, inside, row, column)

    def click_cell(self, row, column, inside=".one-head"):
        self.page.mouse.click(*self.position(row, column, inside))
        self.settle()

    def intercept(self, name, handle):
        """Hands `handle` each request for that handler, until `self.page.unroute_all()`."""
        self.page.route(
            "**/_lab/ask",
            lambda route: handle(route) if route.request.post_data_json["name"] == name else route.fallback(),
        )

    def is_faded(self, selector):
        return self.tab.locator(selector).first.evaluate("each => +getComputedStyle(each).opacity") < 0.5

    def text(self, selector):
        return _without_isolates(self.tab.locator(selector).first.inner_text())

    def texts(self, selector):
        return [_without_isolates(text) for text in self.tab.locator(selector).all_text_contents()]

    def drawn(self, inside=".one-head"):
        """The numbers that Plotly was given. A blank cell is NaN."""
        return np.array(self.tab.locator(f"{inside} .plot").first.evaluate("plot => plot.data[0].z"), dtype=float)

    def covered(self, pattern, inside=".one-head"):
        """For each cell, whether the stripes or the dots lie over its middle."""
        return np.array(self.tab.locator(f"{inside} {pattern}").evaluate(COVERED, list(self.drawn(inside).shape)))

    def shows(self, expected, inside=".one-head", atol=1e-4):
        np.testing.assert_allclose(self.drawn(inside), expected, atol=atol)

    @property
    def answer(self):
        return self.text(".answer .now")

    @property
    def chips(self):
        return self.texts(".chip-list li span")


def _is_poll(request):
    """Every page asks the room by the clock, whatever its user does."""
    return (request.post_data or "").startswith('{"name":"room"')


def _without_isolates(text):
    return text.replace("\u2068", "").replace("\u2069", "")


@pytest.fixture(scope="session")
def server():
    """The address, and the end of the host's own link. Exact German and heads are those of "translator"."""
    printed = []
    with served([*APP, "--model", "translator"], printed=printed) as (address, _):
        yield address, re.search(r"#key=\S+", printed[0])[0]


@pytest.fixture(scope="session")
def address(server):
    return server[0]


@pytest.fixture(scope="session")
def browser():
    with chromium() as browser:
        yield browser


@pytest.fixture
def visit(browser, address):
    visitors = []

    def visit(at=address, **options):
        visitors.append(Visitor(browser, at, **options))
        return visitors[-1]

    yield visit
    for visitor in visitors:
        visitor.context.close()
    assert not [error for visitor in visitors for error in visitor.errors]


@pytest.fixture(scope="module")
def regular(browser, address):
    """One file's tests share a page. Which file a worker ran before differs from run to run, so files share none."""
    visitor = Visitor(browser, address, permissions=["clipboard-read", "clipboard-write"])
    yield visitor
    visitor.context.close()


@contextmanager
def afresh(visitor):
    """A shared page for one test, which must raise no error on it."""
    visitor.page.set_viewport_size(SCREEN)
    visitor.page.mouse.move(0, 0)
    visitor.restart()
    visitor.errors.clear()
    yield visitor
    visitor.page.unroute_all(behavior="ignoreErrors")
    assert not visitor.errors


@pytest.fixture
def user(regular):
    with afresh(regular):
        yield regular


@pytest.fixture
def newcomer(user):
    user.restart(newcomer=True)
    return user


class Reviews(nn.Module):
    """A classifier of the user's own, for `lab.wrap`."""

    WORDS = ("<pad>", "the", "film", "book", "was", "not", "very", "good")

    def __init__(self):
        super().__init__()
        self.words, self.positions, self.output = nn.Embedding(8, 16), nn.Embedding(16, 16), nn.Linear(16, 2)
        self.layers = nn.ModuleList(nn.TransformerEncoderLayer(16, 2, 32, batch_first=True) for _ in range(2))

    def forward(self, ids):
        states = self.words(ids) + self.positions(torch.arange(ids.shape[1]))
        for layer in self.layers:
            states = layer(states, src_key_padding_mask=ids == 0)
        return self.output(states[:, 0])


@pytest.fixture(scope="session")
def families(tiny_hub, translator):
    """A tiny model of each family, by its id on the page of `guest`."""
    with torch.random.fork_rng(devices=[]):
        torch.manual_seed(0)
        wrapped = lab.wrap(Reviews().eval(), list(Reviews.WORDS), labels=["bad", "good"])
    folders = {
        "chat": tiny_hub("LlamaForCausalLM", "chat"),
        "gpt": tiny_hub("GPT2LMHeadModel"),
        "bert": tiny_hub("BertForSequenceClassification"),
        "clip": tiny_hub("CLIPModel"),
        "span": tiny_hub("BertForQuestionAnswering"),
        "tags": tiny_hub("BertForTokenClassification"),
        "number": tiny_hub("BertForSequenceClassification", num_labels=1, problem_type="regression"),
    }
    return {"translator": translator, "wrapped": wrapped} | {id: lab.load(path, "cpu") for id, path in folders.items()}


@pytest.fixture(scope="session")
def guests_address(families):
    """This server runs in this process, which has imported torch and transformers already."""
    from attention_lab.ui.serving.host import Host
    from attention_lab.ui.web.options import Options
    from attention_lab.ui.web.server import launch
    from tests.browser.classroom import free_port

    server = launch(Host(families), Options(port=free_port()))
    yield server.url
    server.stop()


@pytest.fixture(scope="module")
def guests_page(browser, guests_address):
    visitor = Visitor(browser, guests_address, has_touch=True)
    yield visitor
    visitor.context.close()


@pytest.fixture
def guest(guests_page):
    with afresh(guests_page):
        yield guests_page


@pytest.fixture(scope="session")
def translator():
    return lab.load("translator", device="cpu")


@pytest.fixture(scope="session")
def classifier():
    return lab.load("classifier", device="cpu")
