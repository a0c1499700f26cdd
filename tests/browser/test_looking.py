"""Explore, without edits: what is drawn is what the model computed."""

import numpy as np
import pytest

import attention_lab as lab
from benchmarks.launching import NETWORK_NAME

OPENING = "I have seen the dog."
NOTE_LEAVING = """view => view.addEventListener("focusout", ({relatedTarget}) => {
    view.left ||= !view.contains(relatedTarget);
})"""
NOTE_ANSWERS = """() => {
    const seen = [], note = () => seen.push(document.querySelector(".answer .now").textContent);
    const changes = {childList: true, characterData: true, subtree: true};
    new MutationObserver(note).observe(document.querySelector(".outcome"), changes);
    return seen;
}"""


def test_it_opens_on_an_example_in_under_a_megabyte_and_nothing_leaves_the_server(visit, address, translator):
    address = address.replace("127.0.0.1", NETWORK_NAME)
    user = visit(address)
    assert 5e5 < user.page.evaluate("performance.getEntries().reduce((sum, e) => sum + (e.transferSize ?? 0), 0)") < 1e6
    run = translator.run(OPENING)
    assert user.answer == run.output
    layer, head = map(int, user.tab.locator(".tile[aria-current=true]").get_attribute("data-id").split("-"))
    user.shows(run.attention["cross"].weights[layer, head])
    assert user.drawn().max() > 0.8
    assert user.tab.locator(".tile").count() == 3 * (8 + 1)
    for tab in ("Anatomy", "Positions", "Masks", "Train", "Lessons"):
        user.open(tab)
    assert [url for url in user.requests if not url.startswith((address, "data:", "blob:"))] == []


def test_clicks_and_arrow_keys_pick_heads_without_the_server(user, translator):
    user.wait_for_roles()
    user.type("the cat saw the dog")
    run, asked = translator.run("the cat saw the dog"), len(user.requests)
    user.pick("encoder", 0, 3)
    user.shows(run.attention["encoder"].weights[0, 3])
    assert (
        user.texts(".one-head .ytick")
        == user.texts(".one-head .xtick")
        == ["<s>", "the", "cat", "saw", "the", "dog", "</s>"]
    )
    user.press("ArrowDown", "ArrowRight")
    user.shows(run.attention["encoder"].weights[1, 4])
    user.pick("cross", 2, None)
    user.shows(run.attention["cross"].weights[2].mean(axis=0))
    user.pick("decoder", 1, 0)
    decoder = run.attention["decoder"]
    user.shows(np.where(decoder.mask[1, 0], decoder.weights[1, 0], np.nan))
    assert (user.covered(".stripes") == ~decoder.mask[1, 0]).all()
    assert len(user.requests) == asked


def test_a_thumbnail_is_its_head_the_right_way_round(user, translator):
    weights = translator.run(OPENING).attention["cross"].weights[2, 4]
    read = "c => [c.height, c.width, [...c.getContext('2d').getImageData(0, 0, c.width, c.height).data]]"
    height, width, pixels = user.tab.locator(".tile[data-id='2-4'] canvas").evaluate(read)
    darkness = -np.array(pixels).reshape(height, width, 4)[..., :3].sum(axis=-1)
    assert np.corrcoef(darkness.ravel(), weights.ravel())[0, 1] > 0.98


def test_hovering_gives_the_exact_value_and_lights_every_view(user, translator):
    run = translator.run(OPENING)
    user.pick("cross", 1, 2)
    user.page.mouse.move(*user.position(3, 5))
    user.tab.locator(".one-head .hovertext").wait_for()
    hovered = user.text(".one-head .hovertext").split(": ")
    assert hovered[0] == f"{run.steps[3].token} → dog"
    assert float(hovered[1].split()[-1]) == pytest.approx(run.attention["cross"].weights[1, 2, 3, 5], abs=1e-4)
    assert user.texts(".side .lines .lit") == [run.steps[3].token, "dog"]
    assert user.texts(".token.lit bdi") == [run.steps[3].token]
    assert user.tab.locator(".grid.row-lit.column-lit").count() == 1

    user.tab.locator(".side .lines .keys bdi").nth(3).hover()
    band = user.tab.locator(".one-head .band:visible").bounding_box()
    assert band["x"] + band["width"] / 2 == pytest.approx(user.position(0, 3)[0], abs=1)


def test_typed_text_stays_text_and_in_order(user):
    user.choose("Encoder", "Whole words", "Hide special tokens")
    for text, words in {
        "2020 1 7": None,
        "unbelievably Grüße 🙂": None,
        'a <b>big</b> & <br> <a href="/x">dog</a> %{z} <extra> $x$': None,
        "I don’t like it…": ["I", "don’t", "like", "it", "…"],
    }.items():
        user.type(text)
        words = words or text.split()
        assert user.texts(".side .lines .keys bdi") == words
        short = [word if len(word) <= 14 else f"{word[:13]}…" for word in words]
        assert user.texts(".one-head .xtick") == user.texts(".one-head .ytick") == short
        assert user.tab.locator(".results a, .results br").count() == 0
    user.type("<b>big</b> %{z} <extra>")
    user.page.mouse.move(*user.position(1, 2))
    user.tab.locator(".one-head .hovertext").wait_for()
    assert user.text(".one-head .hovertext").split(": ")[0] == "%{z} → <extra>"


def test_bad_input_gets_a_message_and_loses_nothing(user):
    user.button("Switch head off")
    before, chips = user.drawn(), user.chips
    for text, message in [
        *((t, "Type a sentence") for t in ("", "   ", "\u200b")),
        ("very " * 600 + "good", "603 tokens"),
    ]:
        user.type(text)
        assert message in user.text(".alert")
        assert user.control("Sentence").input_value() == text
        user.shows(before)
        assert user.chips == chips
    assert "128" in user.text(".alert")
    user.type("Кіт женеться за собакою")
    assert not user.tab.locator(".alert").first.is_visible()
    assert "English only" in user.text(".notice.warning")
    user.choose("Encoder", "Whole words")
    assert user.texts(".one-head .xtick")[1:-1] == ["Кіт", "женеться", "за", "собакою"]


def test_each_measure_is_drawn_on_its_own_scale(user, translator):
    run = translator.run(OPENING, details=True)
    encoder, plot = run.attention["encoder"], user.tab.locator(".one-head .plot")
    user.pick("encoder", 1, 2)
    assert plot.evaluate("p => [p.data[0].zmin, p.data[0].zmax]") == [0, 1]
    user.select("Show", "Scores")
    scores = encoder.details.scores[1, 2]
    user.shows(scores)
    assert plot.evaluate("p => [p.data[0].zmin, p.data[0].zmax]") == pytest.approx(
        [-abs(scores).max(), abs(scores).max()], abs=1e-4
    )
    row, column = np.unravel_index(scores.argmin(), scores.shape)
    user.page.mouse.move(*user.position(int(row), int(column)))
    user.tab.locator(".one-head .hovertext").wait_for()
    name, value = user.text(".one-head .hovertext").split()[-2:]
    assert (name, float(value.replace("−", "-"))) == ("score", pytest.approx(scores.min(), abs=2e-4))
    user.select("Show", "Weight × size")
    user.shows(lab.norm_weighted(encoder)[1, 2])
    user.select("Show", "Across layers (rollout)")
    user.shows(lab.rollout(run)[1])


def test_a_given_target_is_followed_and_rows_say_what_they_are(user, translator):
    user.control("Sentence").fill("A dog runs.")
    user.button("Write the answer")
    user.type("Ein Hund läuft.", into="Your answer")
    run = translator.run("A dog runs.", target="Ein Hund läuft.")
    user.pick("cross", 2, 1)
    user.shows(run.attention["cross"].weights[2, 1])
    assert user.texts(".one-head .ytick") == ["Ein", "Hund", "läuft", ".", "</s>"]
    assert "being written" in user.text(".one-head .axis-title.rows")
    user.select("Rows", "Token before it")
    assert user.texts(".one-head .ytick") == ["<s>", "Ein", "Hund", "läuft", "."]
    assert "latest token" in user.text(".one-head .axis-title.rows")
    assert user.answer == translator.run("A dog runs.").output


def test_stepping_shows_five_candidates_and_the_words_read(user, translator):
    run = translator.run(OPENING)
    user.pick("cross", 2, 0)
    user.choose("Steps")
    for step in range(3):
        assert user.texts(".candidate bdi") == [token for token, _ in run.steps[step].candidates]
        shares = [float(text[:-1]) / 100 for text in user.texts(".steps .word small")]
        np.testing.assert_allclose(shares, run.attention["cross"].weights[2, 0, step], atol=0.006)
        user.button("Next step")


def test_the_numbers_inside_a_cell_give_its_weight(user, translator):
    user.pick("decoder", 1, 3)
    user.click_cell(4, 2)

    def number(text):
        return float(text.replace("−", "-").replace("∞", "inf"))

    shown = {
        n: number(user.text(f"[data-number={n}]")) for n in ("dot", "divisor", "score", "power", "total", "weight")
    }
    _, q, k, products = np.array([number(t) for t in user.texts(".inside details tbody td")]).reshape(-1, 4).T
    np.testing.assert_allclose(q * k, products, atol=2e-3)
    assert products.sum() == pytest.approx(shown["dot"], abs=2e-3)
    assert shown["divisor"] == pytest.approx(32**0.5, abs=1e-4)
    assert shown["dot"] / shown["divisor"] == pytest.approx(shown["score"], abs=2e-4)
    scores = np.array([number(t) for t in user.texts(".stages li > table tbody td:nth-child(2)")])
    assert scores[2] == shown["score"] and np.isneginf(scores[5:]).all()
    weight = translator.run(OPENING).attention["decoder"].weights[1, 3, 4, 2]
    by_hand = np.exp(scores[2]) / np.exp(scores).sum()
    assert [by_hand, shown["power"] / shown["total"], shown["weight"]] == pytest.approx([weight] * 3, abs=2e-4)


def test_a_long_text_gets_exact_values_and_can_be_zoomed(user, translator):
    text = "The old man is reading a long book in the garden. " * 5
    user.type(text)
    user.pick("encoder", 1, 1)
    encoder = translator.run(text).attention["encoder"]
    user.shows(encoder.weights[1, 1])
    assert len(user.texts(".one-head .ytick")) < len(encoder.query_tokens)
    user.choose("Zoom in")
    user.control("Rows").and_(user.tab.locator("input")).press("End")
    user.settle()
    rows, columns = user.drawn().shape
    assert user.texts(".one-head .ytick") == encoder.query_tokens[-rows:]
    assert user.texts(".one-head .xtick") == encoder.key_tokens[:columns]
    user.shows(encoder.weights[1, 1, -rows:, :columns])
    user.restart(user.link)
    user.shows(encoder.weights[1, 1, -rows:, :columns])
    user.choose("Cut")
    user.click_cell(0, 2)
    (cell,) = user.state["scene"]["intervention"]["blocked"]
    assert (cell["query"], cell["key"]) == (len(encoder.query_tokens) - rows, 2)


def test_the_classifier_shows_its_probabilities(user, classifier):
    user.select("Model", "Classify sentiment")
    user.type("What a wonderful story!")
    run = classifier.run("What a wonderful story!")
    assert user.answer == run.output
    assert [float(t[:-1]) / 100 for t in user.texts(".label-bar b")] == pytest.approx(
        list(run.probabilities.values()), abs=6e-4
    )
    assert not user.control("Cross").count()


def test_inside_joins_the_pieces_of_a_whole_word_cell(user):
    user.type("The zebra chased the giraffe.")
    user.pick("encoder", 1, 0)
    user.choose("Whole words")
    user.click_cell(2, 3)
    assert float(user.text("[data-number=merged]")) == pytest.approx(user.drawn()[2, 3], abs=1e-4)


def test_the_tab_key_goes_through_every_tab_and_enter_works_the_menus(user):
    user.control("Sentence").focus()
    user.press("Tab", "Tab", "Enter", "Tab", "Tab")
    second = user.page.evaluate("document.activeElement.textContent")
    user.press("Enter")
    assert user.control("Sentence").input_value() == second == user.texts(".sentence-bar .menu-list button")[1]
    for tab in ("Explore", "Anatomy", "Positions", "Masks"):
        user.open(tab)
        user.tab.locator("select").first.focus()
        user.tab.evaluate(NOTE_LEAVING)
        for _ in range(16):
            user.press(*["Tab"] * 10)
            if user.tab.evaluate("view => view.left"):
                break
        else:
            pytest.fail(f"The keyboard is trapped on {tab}.")


def test_the_translation_follows_the_typing_and_a_late_answer_is_never_drawn_over_it(user, translator):
    held, box = [], user.control("Sentence")
    user.intercept("every_head", lambda route: route.fallback() if held else held.append(route))
    drawn = user.page.evaluate_handle(NOTE_ANSWERS)
    box.fill("I like tea.")
    while not held:
        user.page.wait_for_timeout(50)
    box.fill("")
    box.press_sequentially("We are here.")
    user.page.wait_for_timeout(400)
    held[0].continue_()
    user.settle()
    user.tab.locator(".answer .now", has_text=translator.run("We are here.").output).wait_for()
    assert drawn.json_value() and translator.run("I like tea.").output not in drawn.json_value()
    assert box.input_value() == "We are here."
