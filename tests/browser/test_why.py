"""What the page draws in answer to "why?" is what the Python API gives."""

import numpy as np
import pytest

import attention_lab as lab
from attention_lab.ui.serving.models import PRESETS

OPENING, SECOND = "I have seen the dog.", "I have seen the cat."


def number(text):
    return float(text.replace("−", "-").removesuffix("%"))


def assert_scores(user, expected, selector="button.tile .score"):
    """A tile has two decimals below 1, and one above."""
    drawn, expected = np.array([number(text) for text in user.texts(selector) if text]), np.ravel(expected)
    assert drawn.shape == expected.shape
    assert (abs(drawn - expected) <= np.where(abs(expected) < 0.99, 0.0051, 0.051)).all(), (drawn, expected)


def test_a_click_on_a_cell_ranks_every_head_by_it(user, translator):
    run = translator.run(OPENING)
    user.pick("encoder", 0, 0)
    user.click_cell(3, 5)
    assert_scores(user, run.attention["encoder"].weights[:, :, 3, 5])
    assert "“seen” to “dog”" in user.text(".ranking:visible")
    best, _ = lab.find_heads(run, "encoder", query=3, key=5)[0]
    user.click(".strongest:visible button >> nth=0")
    assert user.text(".one-head h2") == f"Encoder layer {best.layer}, head {best.head}"
    user.type("Tea")
    assert not any(user.texts(".tile .score")) and "Click a cell" in user.text(".ranking:visible")


def test_a_cell_of_whole_words_is_ranked_by_their_merged_weight(user, translator):
    text = "The zookeeper sleeps."
    user.type(text)
    user.choose("Encoder", "Whole words")
    user.click_cell(3, 2)
    assert_scores(user, lab.by_word(translator.run(text).attention["encoder"])[0][:, :, 3, 2])


def test_a_click_on_a_token_shows_each_parts_push_in_one_request(user, translator):
    user.wait_for_roles()
    user.choose("Encoder")
    user.requests.clear()
    user.click(".token >> nth=3")
    found = lab.attribution(translator, OPENING, step=3)
    assert len(user.requests) == 1
    assert_scores(user, found.heads["cross"])
    assert_scores(user, found.feed_forward, ".feed .score")
    *parts, lead = map(number, user.texts(".terms b"))
    assert lead == pytest.approx(found.difference, abs=0.006) and sum(parts) == pytest.approx(lead, abs=0.03)

    rival = translator.run(OPENING).steps[3].candidates[3][0]
    user.click(".candidate >> nth=3")
    user.choose("Decoder")
    assert_scores(user, lab.attribution(translator, OPENING, step=3, rival=rival).heads["decoder"])
    user.button("Next step")
    assert_scores(user, lab.attribution(translator, OPENING, step=4).heads["decoder"])
    user.choose("Encoder")
    assert not any(user.texts(".tile .score")) and "only through cross attention" in user.text(".ranking:visible")


def test_a_click_on_a_label_shows_the_push_for_it_under_the_edits(user, classifier):
    text = "The film was not good."
    user.select("Model", "Classify sentiment")
    user.type(text)
    user.pick("encoder", 1, 2)
    user.button("Switch head off")
    user.click("[data-id=label-positive]")
    edits = lab.Intervention(heads_off=[lab.Head("encoder", 1, 2)])
    assert_scores(user, lab.attribution(classifier, text, edits, answer="positive").heads["encoder"])


def test_pushes_that_are_late_or_refused_leave_no_old_number_on_the_grid(user):
    user.click(".token >> nth=1")
    held = []
    user.intercept("pushes", lambda route: held.append(route))
    with user.page.expect_request("**/_lab/ask"):
        user.tab.locator(".token").nth(3).click()
    assert not any(user.texts(".tile .score"))
    held[0].fulfill(json={"error": "Not now."})
    user.settle()
    assert user.text(".ranking:visible .alert") == "Not now." and user.is_faded(".ranking:visible > .drawn")
    assert not any(user.texts(".tile .score"))


def test_patching_finds_the_head_that_carries_a_difference_and_a_click_applies_it(user, translator):
    user.select("Colour", "Swap from another text")
    user.click(".ranking:visible button.textual")
    user.type(SECOND, into="Second sentence")
    shares = lab.patching(translator, SECOND, OPENING).heads["cross"]
    assert_scores(user, shares)
    layer, head = map(int, np.unravel_index(shares.argmax(), shares.shape))
    user.click(f".tile[data-id='{layer}-{head}']")
    run = translator.run(OPENING, lab.Intervention(patches=[lab.Patch("cross", layer, head, SECOND)]))
    assert user.chips == [f"Cross layer {layer}, head {head} patched from “{SECOND}”"] and user.answer == run.output
    drawn = [number(text) / 100 for text in user.texts(".token small:not(.change)")]
    assert drawn == pytest.approx([step.probability for step in run.steps], abs=0.006)
    assert_scores(user, shares)
    user.press("ArrowUp")
    assert len(user.chips) == 1
    user.click(f".tile[data-id='{layer}-{head}']")
    assert not user.chips

    user.click(f".tile[data-id='{layer}-{head}']")
    user.type("I like tea.")
    assert not user.chips and "equally many tokens" in user.text(".ranking:visible .alert")
    assert not any(user.texts(".tile .score"))


@pytest.mark.parametrize(
    ("item", "chip", "edits"),
    [
        ("with its mean", "give their mean", {"heads_off": [lab.Head("cross", 1, 2)], "mean_ablation": True}),
        ("off: feed-forward", "feed-forward (Decoder layer 1)", {"parts_off": [lab.Part("decoder", "feed", 1)]}),
        ("residual around attention", "(Cross layer 1)", {"parts_off": [lab.Part("cross", "attention_residual", 1)]}),
        ("norm after feed-forward", "(Decoder layer 1)", {"parts_off": [lab.Part("decoder", "feed_norm", 1)]}),
    ],
    ids=["mean", "feed", "residual", "norm"],
)
def test_the_rest_of_a_layer_is_switched_off_like_any_edit(user, translator, item, chip, edits):
    run = translator.run(OPENING, lab.Intervention(**edits))
    user.pick("cross", 1, 2)
    user.click(".layer-menu")
    user.click(f".layer-menu button:has-text('{item}')")
    assert chip in user.chips[-1] and user.answer == (run.output or "nothing")
    user.pick("cross", 2, 0)
    user.shows(run.attention["cross"].weights[2, 0])
    assert chip in user.downloaded(user.tab.get_by_text("Export", exact=True), "CSV").decode()
    user.button("Undo")
    assert not user.chips


def test_the_lens_shows_what_each_layer_would_say(user, translator):
    user.click(".lens > summary")
    lens = lab.logit_lens(translator, OPENING)
    assert user.texts(".lens thead th")[1:] == lens.read
    assert user.texts(".lens td bdi") == [token for row in lens.tokens for token in row]
    drawn = [number(text) / 100 for text in user.texts(".lens td small")]
    assert drawn == pytest.approx(lens.probabilities.ravel(), abs=0.006)


def test_two_sentences_pull_a_word_apart(user, translator):
    user.open("Anatomy")
    user.choose("What a vector means")
    user.click(".meaning [data-id=dog]")
    assert user.texts(".meaning td bdi") == [
        word for row in lab.nearest_words(translator, OPENING, "dog") for word, _ in row
    ]
    user.click("text=Try the two meanings")
    texts = (user.control(name).input_value() for name in ("Sentence", "Second sentence"))
    found = lab.compare_word(translator, *texts, "bank")
    assert user.texts(".meaning td bdi") == [word for table in found.nearest for row in table for word, _ in row]
    assert [number(text) for text in user.texts(".likeness b")] == pytest.approx(found.similarity, abs=0.006)
    user.click(".meaning [data-id=river]")
    assert "“river” is not in this sentence" in user.text(".meaning .halves")
    assert not user.tab.locator(".likeness").is_visible()


@pytest.mark.full
def test_the_five_clicks_find_gpt2s_name_movers_and_induction_heads(user, hub_folder):
    """The steps and the numbers of docs/reproduce.md."""
    hub_folder(PRESETS["gpt2"]["name"])
    text = "When John and Mary went to the shops, {} gave the bag to"

    def scores(*heads):
        return [number(user.text(f".tile[data-id='{head.replace('.', '-')}'] .score")) for head in heads]

    user.select("Model", "gpt2")
    user.type(text.format("John"))
    user.click(".token >> nth=-1")
    user.select("Rival", "\u2068John\u2069")
    assert scores("9.9", "9.6", "10.0", "10.7", "11.10") == [1.7, 1.3, 0.59, -0.98, -0.66]
    assert user.texts(".terms b")[-1] == "+2.87"
    user.click(".lens > summary")
    assert user.texts(".lens td:last-child bdi").index("Mary") == 9

    user.type(text.format("Mary"))
    user.click(".compare > summary")
    user.type(text.format("John"), into="Second sentence")
    user.button("Which head carries the difference?")
    assert scores("8.10", "9.9", "10.7") == [0.22, 0.21, -0.22]

    user.button("Find the induction heads")
    user.settle()
    assert min(scores("5.1", "5.5", "6.9", "7.2", "7.10")) > 0.8


def test_any_token_can_be_typed_as_the_rival(user, translator):
    user.click(".token >> nth=3")
    user.type("Kanguruhs", into="Or type any token")
    assert "is not one token" in user.text(".ranking .alert") and not any(user.texts(".tile .score"))
    user.type("Auto", into="Or type any token")
    assert_scores(user, lab.attribution(translator, OPENING, step=3, rival="Auto").heads["cross"])


def test_patching_says_that_a_hidden_word_is_hidden_in_the_second_sentence_too(user, translator):
    first, second = "The man has seen the dog.", "The woman has seen the cat."
    user.type(first)
    user.click(".sentence-word:has-text('dog')")
    user.click(".compare > summary")
    user.type(second, into="Second sentence")
    user.button("Which head carries the difference?")
    assert "cat hidden" in user.text(".shared-edits")
    user.button("Take them back")
    assert not user.chips and not user.tab.locator(".shared-edits").count()
    assert_scores(user, lab.patching(translator, second, first).heads["cross"])
