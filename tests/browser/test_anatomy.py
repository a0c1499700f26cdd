import re

import numpy as np
import pytest

from attention_lab.ui.tabs.anatomy.blocks import BLOCKS
from tests.pencil import Pencil

TEXT = "I have seen the dog."
EVERY_STOP = """async () => {
    const texts = (within, selector) => [...within.querySelectorAll(selector)].map(each => each.textContent);
    const slider = document.querySelector(".transport input"), stops = [];
    for (let index = 0; index <= slider.max; index++) {
        slider.value = index;
        slider.dispatchEvent(new Event("input"));
        await new Promise(setTimeout);
        const picture = document.querySelector(".stop-picture");
        if (picture) stops.push({
            lit: document.querySelector(".figure-card [aria-pressed=true]").dataset.id,
            why: texts(document, ".block-panel .why")[0].replace(/[\\u2068\\u2069]/g, ""),
            printed: [...picture.querySelectorAll(".first")].map(row => texts(row, "span")),
            bars: [...picture.querySelectorAll(".bars")].map(row => row.innerHTML),
            shares: texts(picture, ".reads small"),
            ranked: texts(picture, ".label-bar b"),
        });
    }
    return stops;
}"""
EVERY_BLOCK = """async () => {
    const $ = selector => document.querySelector(`.whole-model ${selector}`), blocks = [];
    async function press(control) {
        control.click();
        do await new Promise(setTimeout); while (document.querySelector("[aria-busy=true], .shell[data-behind]"));
    }
    for (const box of document.querySelectorAll(".figure-card .box")) {
        await press(box);
        const steps = [...document.querySelectorAll("[aria-label='Step inside the box'] input")];
        for (const step of steps.length ? steps : [null]) {
            if (step) await press(step);
            blocks.push({
                ...history.state.scene,
                lit: $(".box[aria-pressed=true]") === box,
                alert: $(".alert").textContent,
                whole: $(".formula math").getBoundingClientRect().height > 10
                    && $(".tensor .shape").checkVisibility() && !!$(".code .lit"),
            });
        }
    }
    return blocks;
}"""


def numbers(texts):
    return np.array([float(text.replace("−", "-").rstrip("%")) for text in texts])


def heights(outline):
    """The bars of a vector, from their paths, as shares of the row's scale."""
    found = {int(index): -float(top) for index, top in re.findall(r"M(\d+) 0V([-.\d]+)", outline)}
    return np.array([found.get(index, 0) for index in range(max(found) + 1)])


def place(user):
    return user.text(".transport output")


@pytest.mark.parametrize("name", ["translator", "classifier"])
def test_every_stop_draws_the_numbers_that_the_papers_equations_give(user, request, name):
    user.open("Anatomy", "The whole model")
    user.select("Model", name)
    user.type(TEXT)
    user.click("[data-id=word-5]")
    user.choose("Every layer")
    pencil, asked = Pencil(request.getfixturevalue(name), TEXT, 5), len(user.requests)
    drawn = user.page.evaluate(EVERY_STOP)
    for stop, ((kind, layer, box), rows) in zip(drawn, pencil.stops.items(), strict=True):
        assert stop["lit"] == f"{kind}-{box}" and "“" in stop["why"] and "undefined" not in stop["why"]
        scale = max((np.abs(values).max() for values in rows.values()), default=1)
        for printed, outline, values in zip(stop["printed"], stop["bars"], rows.values(), strict=True):
            bars = heights(outline)
            np.testing.assert_allclose(np.pad(bars, (0, len(values) - len(bars))), values / scale, atol=0.003)
            np.testing.assert_allclose(numbers(printed), values[:3], atol=0.015)
        np.testing.assert_allclose(
            numbers(stop["shares"]) / 100, pencil.weights.get((kind, layer, box), []), atol=0.006
        )
    np.testing.assert_allclose(numbers(drawn[-3]["ranked"]), -np.sort(-pencil.logits)[:5], atol=0.02)
    np.testing.assert_allclose(numbers(drawn[-2]["ranked"]) / 100, -np.sort(-pencil.chances)[:5], atol=0.002)
    assert name == "classifier" or ("Hund" in drawn[-1]["why"] and "fed back" in drawn[-1]["why"])
    assert not [url for url in user.requests[asked:] if "ask" in url]


def test_a_word_is_said_to_cross_over_only_where_it_is_read_most(user):
    user.open("Anatomy", "The whole model")
    user.type("She does not want to go home today.")
    user.click("[data-id=word-5]")
    user.choose("Every layer")
    crossings = [stop for stop in user.page.evaluate(EVERY_STOP) if stop["lit"] == "cross-attention"]
    most = [numbers(stop["shares"]).argmax() == 5 for stop in crossings]
    assert ["crosses over" in stop["why"] for stop in crossings] == most and not all(most)


def test_play_goes_on_by_itself_until_it_is_paused_stepped_or_over(user):
    user.open("Anatomy", "The whole model")
    assert place(user) == "1 / 14"
    user.choose("Every layer")
    user.control("Stop").fill("40")
    user.button("Play")
    user.tab.get_by_text("42 / 46").wait_for()
    user.button("Stop before")
    assert user.text(".transport .play") == "Play"
    user.control("Stop").press("End")
    user.button("Play")
    assert (place(user), user.text(".transport .play")) == ("1 / 46", "Pause")
    user.type("")
    assert user.text(".transport .play") == "Play" and user.is_faded(".stop-picture")
    user.type("I like tea.")
    assert user.text(".choices [aria-pressed=true]") == "tea" and user.text(".transport .play") == "Play"


def test_a_link_restores_the_word_and_its_stop_and_both_views_keep_the_place(user):
    user.open("Anatomy", "The whole model")
    user.click("[data-id=word-2]")
    user.click("[data-id=encoder-attention]")
    assert user.text(".whole-model .story-caption h3") == "The query: what “have” is looking for"
    user.click("[data-id=decoder-attention]")
    seen, title = user.texts(".block-panel, .traveller"), user.text(".block-panel h3")
    user.restart(user.link)
    assert user.texts(".block-panel, .traveller") == seen
    user.choose("Every token")
    user.restart(user.link)
    assert (user.state["scene"]["kind"], user.state["scene"]["block"]) == ("decoder", "softmax")
    assert user.tab.locator(".tensor .main-svg").first.is_visible() and not user.tab.locator(".transport").count()
    user.choose("One word")
    assert user.text(".block-panel h3") == title and title.endswith("Masked self-attention")


def test_a_long_words_tag_covers_no_other_box(user):
    user.open("Anatomy", "The whole model")
    user.type("My grandmother is reading.")
    user.click("[data-id=word-2]")
    tag, box = (user.tab.locator(each).bounding_box() for each in (".traveller", "[data-id=decoder-tokens]"))
    assert user.text(".traveller") == "grandmother" and tag["x"] + tag["width"] <= box["x"] + 1


def test_on_a_phone_play_brings_the_stops_into_sight_and_its_buttons_stay_put(user):
    user.page.set_viewport_size({"width": 390, "height": 700})
    user.open("Anatomy", "The whole model")
    user.button("Play")
    user.button("Pause")
    tops = set()
    for stop in ("2", "5", "11", "13"):
        user.control("Stop").fill(stop)
        user.settle()
        tops.add(round(user.tab.locator(".transport").bounding_box()["y"]))
    assert len(tops) == 1 and 0 <= tops.pop() < 200


def test_nothing_moves_for_a_visitor_who_asks_for_less_motion(user):
    user.open("Anatomy", "The whole model")
    press = """async (tab, box) => {
        tab.querySelector(`[data-id=${box}]`).click();
        await new Promise(setTimeout);
        return tab.querySelector(".whole-model").getAnimations({subtree: true}).length > 0;
    }"""
    for motion in ("reduce", "no-preference"):
        user.page.emulate_media(reduced_motion=motion)
        moving = [user.tab.evaluate(press, box) for box in ("encoder-attention", "cross-attention", "decoder-softmax")]
        assert moving == [motion != "reduce"] * 3


def test_every_block_shows_a_tensor_a_formula_and_its_lines(user, translator):
    user.type("I like green tea.")
    user.open("Anatomy", "The whole model", "Every token")
    blocks = user.page.evaluate(EVERY_BLOCK)
    assert not [each for each in blocks if each["alert"] or not (each["lit"] and each["whole"])]
    seen = {(each["kind"], each["block"]) for each in blocks}
    assert len(seen) == 16 + 27 and {block for _, block in seen} == set(BLOCKS) - {"label"}

    run = translator.run("I like green tea.", details=True)
    user.click("[data-id=cross-attention]")
    user.tab.get_by_role("radiogroup", name="Layer").get_by_label("2").check()
    user.tab.get_by_role("radiogroup", name="Head").get_by_label("5").check()
    user.settle()
    user.shows(run.attention["cross"].weights[2, 5], inside=".tensor")
    user.click("[data-id=encoder-attention]")
    user.choose("Mask")
    length = len(run.source)
    assert user.text(".tensor .shape") == f"[1, 1, 1, {length}] → [1, 8, {length}, {length}]"


def test_the_three_token_example_follows_what_is_typed(user):
    user.open("Anatomy")
    user.choose("By hand", "Numbers")
    user.control("Q tea 0").fill("-3")
    user.control("V I 1").fill("0,5")
    user.choose("Causal mask")

    def table(name):
        return np.array([float(t.replace("−", "-")) for t in user.texts(f".part.{name} tr:not(:first-child) td")])

    powers = np.exp([-1.5, 0, 0])
    assert table("weights") == pytest.approx([1, 0, 0, 0.269, 0.731, 0, *powers / powers.sum()], abs=1e-3)
    assert table("output")[-2:] == pytest.approx(powers / powers.sum() @ [[1, 0.5], [0, 1], [2, 2]], abs=1e-3)
    user.control("K like 2").fill("")
    user.settle()
    assert user.is_faded(".working.drawn") and "K like 2 needs a number" in user.text(".by-hand .alert")


def test_scaling_is_measured_and_drawn(user):
    user.open("Anatomy")
    user.choose("Why √dₖ")
    scaled, unscaled = user.tab.locator(".scaling-charts .chart").first.evaluate(
        "chart => chart.data.map(t => t.y.at(-1))"
    )
    assert (scaled, unscaled) == pytest.approx((1, 32), rel=0.05)


@pytest.mark.full
def test_the_cost_of_length_is_measured_and_drawn(user):
    user.open("Anatomy", "Why length costs")
    time, memory = (chart.evaluate("chart => chart.data") for chart in user.tab.locator(".cost .chart").all())
    assert [trace["x"][-1] for trace in time] == [2048, 2048]
    assert memory[1]["y"][-1] / memory[1]["y"][-2] == pytest.approx(4, rel=0.02)
    assert "n² takes over" in user.texts(".cost .annotation-text")
    user.control("Tokens").focus()
    user.press("End")
    assert user.texts(".recurrence tbody td") == ["2,047", "1", "2,048", "1", "2,047", "4,194,304"]
    user.restart(user.link)
    assert user.texts(".recurrence tbody td")[0] == "2,047"


def test_a_section_offers_only_the_models_that_it_can_show(user):
    user.open("Anatomy")
    offered = {}
    for section in ("Query, key, value", "The whole model", "What a vector means"):
        user.choose(section)
        offered[section] = {*user.control("Model").locator("option").evaluate_all("all => all.map(each => each.value)")}
    kinds = {"translator", "gpt2", "bert-base-uncased", "t5-small", "vit-base-patch16-224"}
    assert [each & kinds for each in offered.values()] == [
        {"translator"},
        {"translator", "gpt2", "bert-base-uncased"},
        {"translator", "gpt2", "bert-base-uncased", "t5-small"},
    ]


@pytest.mark.full
def test_smollm2_is_drawn_with_the_shapes_of_the_text_and_set_beside_the_paper(user, hub_folder):
    hub_folder("HuggingFaceTB/SmolLM2-135M-Instruct")
    user.open("Anatomy", "The whole model")
    user.select("Model", "SmolLM2-135M-Instruct")
    user.type("I like tea")
    assert user.texts(".modules td .shape")[1::2] == ["[1, 3, 576]", "[1, 3, 192]", "[1, 3, 192]", "[1, 3, 576]"]
    user.button("Gated feed-forward")
    user.restart(user.link)
    assert "from 576 numbers to 1536" in user.text(".block-panel .why")
    user.choose("What changed since 2017")
    assert user.texts(".changes .differs b") == [
        "no encoder", "before the sublayer (pre-norm)", "RMSNorm", "gated", "rotary", "shared by groups of heads",
    ]  # fmt: skip
    user.click(".changes [data-id=norm]")
    assert user.texts(".changed .box.picked") == ["Add & Norm"] * 5 + ["RMSNorm"] * 3
