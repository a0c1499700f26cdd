"""A seeded walk through Explore. After every step, each open view must show what the Python API gives."""

import random

import numpy as np
import pytest

import attention_lab as lab
from attention_lab.analysis.words import words_of
from attention_lab.ui.scene import Scene

TEXTS = {
    "translator": ["My sister bought a red car yesterday.", "I have seen the dog.", "We do not like cold tea."],
    "classifier": ["The film was not good.", "I really loved this book."],
    "gpt": ["The cat saw the dog", "I like tea. The film was"],
    "bert": ["The film was not good.", "A cat runs to the door."],
    "wrapped": ["the film was not good", "the book was very good"],
}
STEPS = 30
DRAWERS = ".drawer:is(.lens, .prune, .align, .hiding, .compare)"


def numbers(texts):
    return [float(text.replace("−", "-").removesuffix("%")) for text in texts if text]


class Walk:
    """It keeps its own account of what was asked, so a page that loses an edit cannot agree with itself."""

    def __init__(self, user, models, seed):
        self.user, self.models, self.dice = user, models, random.Random(seed)
        self.model, self.text, self.checked = "translator", "I have seen the dog.", set()
        self.edits, self.past = frozenset(), []

    def _toggle(self, *edits):
        self.past.append(self.edits)
        self.edits = self.edits - set(edits) if self.edits >= set(edits) else self.edits | set(edits)

    def _has(self, selector):
        return self.user.tab.locator(selector).count() > 0

    def choose_model(self):
        names = list(self.models)
        self.model = names[(names.index(self.model) + 1) % len(names)] if self.model in names else names[0]
        self.text, self.edits, self.past = self.dice.choice(TEXTS[self.model]), frozenset(), []
        self.user.select("Model", self.model)
        self.user.type(self.text)

    def type_text(self):
        self.text = self.dice.choice([text for text in TEXTS[self.model] if text != self.text.strip()])
        self.edits, self.past = frozenset(each for each in self.edits if isinstance(each, lab.Head)), []
        self.user.type(self.text)

    def type_space(self):
        self.text += " "
        self.user.type(self.text)

    def hide_word(self):
        words = [word for word in words_of(self.models[self.model].run(self.text.strip()).source) if not word.special]
        index = self.dice.randrange(len(words) - 1)
        self.user.click(f".sentence-word >> nth={index}")
        stack = "decoder" if self.models[self.model].can.continues else "encoder"
        self._toggle(*(lab.Key(stack, piece) for piece in words[index].pieces))

    def switch_head(self):
        scene = self.user.state["scene"]
        self.user.click(".switching > .button")
        self._toggle(lab.Head(scene["kind"], scene["layer"], scene["head"]))

    def undo(self):
        self.user.tab.locator(".chips .button").first.press(self.dice.choice(["Enter", "Control+z"]))
        self.edits = self.past.pop() if self.past else self.edits

    def turn_answer(self):
        if self._has(".following button"):
            self.user.click(".following button")

    def pick_head(self):
        sizes = self.models[self.model].sizes
        kind = self.dice.choice(["cross", "cross", "decoder"] if "cross" in sizes else list(sizes))
        self.user.click(f".toolbar .segments input >> nth={list(sizes).index(kind)}")
        self.user.click(".tile[data-id='{}-{}']".format(*map(self.dice.randrange, sizes[kind])))

    def toggle_drawer(self):
        drawers = self.user.tab.locator(f"{DRAWERS} > summary")
        drawers.nth(self.dice.randrange(drawers.count())).click()

    def ask_why(self):
        choices = self.user.tab.locator("button.token, button.label")
        if choices.count():
            choices.nth(self.dice.randrange(choices.count())).click()

    def open_cell(self):
        self.user.click_cell(1, 1)

    def reload(self):
        self.user.restart(self.user.link)
        self.past = [frozenset()] if self.edits else []

    def step(self, leaving=True):
        """Makes one move. Without `leaving`, it keeps to the model and closes no drawer."""
        moves = {
            self.choose_model: 1 * leaving,
            self.toggle_drawer: 5 * leaving,
            self.type_text: 1,
            self.type_space: 1,
            self.hide_word: 4,
            self.switch_head: 1,
            self.undo: 2,
            self.pick_head: 2,
            self.ask_why: 3,
            self.open_cell: 1,
            self.reload: 2,
            self.turn_answer: 8 * self._has(".following button"),
        }
        [move] = self.dice.choices(list(moves), moves.values())
        move()
        return move.__name__

    def check(self):
        user, state = self.user, self.user.state
        scene, model = Scene.model_validate(state["scene"]), self.models[self.model]
        edits = scene.intervention
        assert (scene.model, scene.text, {*edits.hidden, *edits.heads_off}) == (self.model, self.text, self.edits)
        text = self.text.strip()
        run = model.run(text, edits)
        assert user.answer.strip() == (run.output.strip() or "nothing") and not any(user.texts(".alert"))
        is_new = "are the new" in " ".join(user.texts(".following"))
        given = {"target": run.output} if is_new else {}
        self.run, self.scene, self.page = model.run(text, edits, **given), scene, state["page"]
        self.asking = (model, text, edits), given
        views = {".one-head": self.heatmap, ".steps": self.steps, ".stages": self.inside, ".terms": self.pushes}
        views |= {f".{name}[open]": getattr(self, name) for name in ("lens", "prune", "align", "hiding", "compare")}
        for selector, view in views.items():
            if self._has(selector):
                view()
                self.checked.add((view.__name__, is_new))

    def _weights(self, run):
        attention = run.attention[self.scene.kind]
        return np.where(attention.mask, attention.weights, np.nan)[self.scene.layer, self.scene.head]

    def _step(self):
        step, last = self.page.get("step"), max(len(self.run.steps) - 1, 0)
        return last * self.models[self.model].can.continues if step is None else min(step, last)

    def heatmap(self):
        self.user.shows(self._weights(self.run))

    def steps(self):
        assert self.user.texts(".candidate bdi")[:5] == [label for label, _ in self.run.steps[self._step()].candidates]

    def inside(self):
        query, key = (int(self.user.control(name).input_value()) for name in ("query", "key"))
        weight = np.nan_to_num(self._weights(self.run)[query, key])
        assert numbers(self.user.texts("[data-number=weight]")) == pytest.approx([weight], abs=2e-4)

    def pushes(self):
        arguments, given = self.asking
        answer = (self.page.get("contenders") or {}).get("answer")
        found = lab.attribution(*arguments, step=self._step(), answer=answer, **given)
        assert f"“{found.contests[0].answer.label}”" in self.user.text(".question b")
        assert numbers(self.user.texts(".terms b"))[-1] == pytest.approx(found.difference, abs=0.006)
        if self.scene.kind in found.heads:
            scores = numbers(self.user.texts("button.tile .score"))
            assert scores == pytest.approx(found.heads[self.scene.kind].ravel(), abs=0.051)

    def lens(self):
        arguments, given = self.asking
        found = lab.logit_lens(*arguments, **given)
        assert self.user.texts(".lens thead th")[1:] == found.read
        assert self.user.texts(".lens td bdi") == [token for row in found.tokens for token in row]

    def prune(self):
        (model, text, edits), given = self.asking
        curves = lab.prune(model, text, lab.Intervention(hidden=edits.hidden), **given)
        drawn = self.user.tab.locator(".prune .chart").evaluate("chart => chart.data.map(trace => trace.y)")
        np.testing.assert_allclose(drawn, [curve.probability for curve in curves], atol=2e-3)

    def align(self):
        layer = int(self.user.text(".align .segments label:has(:checked)"))
        pairs = lab.word_alignment(self.run, layer, "predicted").pairs
        assert self.user.texts(".pair") == [f"{target} ← {source}" for target, source in pairs]

    def hiding(self):
        effects = numbers(self.user.texts(".effects td:last-child"))
        assert effects == pytest.approx(lab.hiding_effects(*self.asking[0]).change, abs=0.006)

    def compare(self):
        (model, _, edits), _ = self.asking
        second = model.run(
            self.user.control("Second sentence").input_value(), lab.Intervention(heads_off=edits.heads_off)
        )
        self.user.shows(self._weights(self.run), inside=".halves > :first-child")
        self.user.shows(self._weights(second), inside=".halves > :last-child")


@pytest.mark.parametrize("seed", [0, *(pytest.param(seed, marks=pytest.mark.full) for seed in range(1, 5))])
def test_every_open_view_shows_what_python_gives(user, translator, classifier, seed):
    walk, trail = Walk(user, {"translator": translator, "classifier": classifier}, seed), []
    for _ in range(STEPS):
        trail.append(walk.step())
        print(trail[-1], walk.model, walk.text)
        walk.check()
    assert len(walk.checked) >= 5, trail


@pytest.mark.parametrize("seed", [0, *(pytest.param(seed, marks=pytest.mark.full) for seed in range(1, 5))])
def test_the_same_holds_for_a_gpt_a_bert_and_a_wrapped_module(guest, families, seed):
    names = ("gpt", "bert", "wrapped")
    walk = Walk(guest, {name: families[name] for name in names}, seed)
    for name in names:
        walk.choose_model()
        # Every drawer is open, so that a short walk checks them all.
        for drawer in guest.tab.locator(f"{DRAWERS} > summary").all():
            if not drawer.evaluate("summary => summary.parentElement.open"):
                drawer.click()
        walk.checked.clear()
        for _ in range(STEPS // 5):
            print(walk.step(leaving=False), walk.model, walk.text)
            walk.check()
        assert walk.model == name and len(walk.checked) >= 3


def test_after_show_the_new_one_every_view_explains_the_new_translation(user, translator):
    walk = Walk(user, {"translator": translator}, 0)
    walk.text, walk.edits = TEXTS["translator"][0], {lab.Key("encoder", 5)}
    user.type(walk.text)
    user.click(".sentence-word:has-text('red')")
    user.button("Show the new one")
    for drawer in ("lens", "prune", "align"):
        user.click(f".{drawer} > summary")
    user.click("button.token:has-text('gekauft')")
    walk.check()
    assert {name for name, is_new in walk.checked if is_new} == {"heatmap", "steps", "pushes", "lens", "prune", "align"}
    assert "“gekauft”" in user.text(".question b") and not user.text(".align .notice")
