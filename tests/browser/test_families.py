"""Hugging Face models on the page."""

import io
import re

import numpy as np
import pytest
from PIL import Image

import attention_lab as lab
from attention_lab.locales import say
from attention_lab.runners.samples import sample_picture
from attention_lab.ui.serving.models import PRESETS


@pytest.fixture
def preset(user, hub_folder):
    def pick(name):
        model = lab.load(hub_folder(PRESETS[name]["name"]), "cpu")
        user.select("Model", name)
        return model

    return pick


@pytest.mark.full
def test_bert_fills_a_mask_reads_a_pair_and_takes_512_tokens(user, preset):
    model = preset("bert-base-uncased")
    user.type("The capital of France is [MASK].")
    assert user.answer == user.texts(".label-bar bdi")[0] == "paris" and user.tab.locator(".tile").count() == 12 * 13
    user.button("Sentence pair")
    user.type("It is old.", into="Second sentence of the pair")
    user.control("Second sentence of the pair").fill("It is very old.")
    assert user.is_faded(".outcome") and "Press Enter" in user.text(".why-old")
    user.button("Run")
    user.pick("encoder", 7, 10)
    user.shows(
        model.run("The capital of France is [MASK].", pair="It is very old.").attention["encoder"].weights[7, 10]
    )
    user.type("The capital of France is Paris.")
    assert "no answer" in user.text(".outcome .main") and not user.tab.locator(".answer").count()
    user.button("Sentence pair")
    with user.page.expect_response(lambda response: "every_head" in response.request.post_data) as reply:
        user.type("the old cat saw a dog " * 85)
    assert len(reply.value.body()) < 2e6
    user.choose("Zoom in")
    assert user.texts(".one-head .xtick")[:4] == ["[CLS]", "the", "old", "cat"]
    assert user.tab.locator(".tile[data-id='0-0'] canvas").evaluate("canvas => canvas.width") == 64


@pytest.mark.full
def test_gpt_writes_step_by_step_and_one_click_finds_an_induction_head(user, preset):
    model = preset("distilgpt2")
    user.control("Sentence").fill("dogs chase cats")
    user.button("Next token")
    assert np.isnan(user.drawn()[0, 2]) and user.drawn()[2, 0] >= 0
    user.button("Next token")
    user.button("Next token")
    run = model.run("dogs chase cats", new_tokens=3)
    assert user.answer.strip() == run.output.replace("\n", "↵").strip()
    assert user.texts(".candidate bdi") == [token for token, _ in run.steps[-1].candidates]
    user.button("Find the induction heads")
    user.settle()
    tokens, strongest = user.texts(".side .lines .keys bdi"), np.nanargmax(user.drawn(), axis=1)
    assert [tokens[key - 1] for key in strongest[-6:]] == tokens[-6:]
    assert (strongest[-6:] < len(tokens) - 6).all()


@pytest.mark.full
def test_a_hidden_word_outlives_next_token_and_one_back(user, preset):
    preset("distilgpt2")
    user.type("The cat sat on the")
    user.click(".sentence-word:has-text('cat')")
    for name in ("Next token", "One back"):
        user.button(name)
        assert user.chips == ["cat hidden"]


@pytest.mark.full
def test_gpts_sink_is_explained_and_can_be_left_out(user, preset):
    model, text = preset("distilgpt2"), "The cat sat on the"
    user.type(text)
    weights = model.run(text).attention["decoder"].weights
    layer, head = np.unravel_index(weights[..., 1:, 0].mean(axis=-1).argmax(), weights.shape[:2])
    user.pick("decoder", layer, head)
    user.button("Why is the first column so strong?")
    assert "Attention sink" in user.page.locator(".term-bubble").inner_text()
    user.button("Leave it out")
    user.shows(np.where(np.tri(5), weights[layer, head], np.nan)[1:, 1:])
    assert user.control("Hide the first token").is_checked() and not user.tab.locator(".sink").count()
    user.click(".sentence-word:has-text('cat')")
    assert user.answer.strip() == model.run(text, lab.Intervention(hidden=[lab.Key("decoder", 1)])).output.strip()


@pytest.mark.full
def test_a_gpt_that_has_ended_its_text_says_so_and_can_go_back(user, preset):
    preset("distilgpt2")
    user.type("Please enable JavaScript to view the comments powered by Disqus")
    while user.tab.get_by_role("button", name="Next token").get_attribute("aria-disabled") != "true":
        user.button("Next token")
    written = user.texts(".token bdi")
    assert written[-1] == "<|endoftext|>" and user.tab.locator(".ended").is_visible()
    user.button("One back")
    assert user.texts(".token bdi") == written[:-1] and not user.tab.locator(".ended").is_visible()


@pytest.mark.full
def test_t5s_numbers_inside_a_cell_add_its_bias_and_divide_by_nothing(user, preset):
    model = preset("t5-small")
    user.pick("encoder", 1, 2)
    user.click_cell(3, 5)
    dot, divisor, bias, score, weight = (
        float(user.text(f"[data-number={name}]").replace("−", "-"))
        for name in ("dot", "divisor", "bias", "score", "weight")
    )
    assert divisor == 1 and bias and dot + bias == pytest.approx(score, abs=1e-3)
    run = model.run(user.control("Sentence").input_value())
    assert weight == pytest.approx(run.attention["encoder"].weights[1, 2, 3, 5], abs=1e-4) and user.answer == run.output
    assert not user.control("÷ √dₖ").count() and not user.control("Encoder positions").count()


@pytest.mark.full
def test_vit_lays_a_patchs_attention_over_the_picture_and_hiding_patches_moves_the_label(user, preset):
    model = preset("vit-base-patch16-224")
    user.pick("encoder", 1, 3)
    frame = user.tab.locator(".picture-frame")
    frame.scroll_into_view_if_needed()
    box = frame.bounding_box()

    def patch(row, column):
        return box["x"] + (column + 0.5) * box["width"] / 14, box["y"] + (row + 0.5) * box["height"] / 14

    user.page.mouse.click(*patch(2, 4))
    row = model.run(sample_picture("traffic_light")).attention["encoder"].weights[1, 3, 1 + 2 * 14 + 4, 1:]
    shades = user.tab.locator(".patches i").evaluate_all("all => all.map(i => +i.style.getPropertyValue('--shade'))")
    np.testing.assert_allclose(shades, 0.8 * (1 - row / row.max()), atol=1e-3)
    user.choose("Cut")
    box = frame.bounding_box()
    user.page.mouse.move(*patch(0, 2))
    user.page.mouse.down()
    for corner in [(10, 2), (10, 3), (0, 3), (0, 4), (10, 4), (10, 5), (0, 5), (0, 6), (10, 6)]:
        user.page.mouse.move(*patch(*corner))
    user.page.mouse.up()
    user.settle()
    assert user.tab.locator(".patches .blocked").count() == 55 and user.answer != "traffic light"

    upload = user.tab.locator("input[type=file]")
    upload.set_input_files({"name": "a.png", "mimeType": "image/png", "buffer": b"not a picture"})
    user.page.get_by_text("not a picture").wait_for()
    sample_picture("tennis_ball").transpose(Image.Transpose.FLIP_LEFT_RIGHT).save(file := io.BytesIO(), "PNG")
    upload.set_input_files({"name": "a.png", "mimeType": "image/png", "buffer": file.getvalue()})
    user.tab.locator(".answer .now", has_text="tennis ball").wait_for()
    assert user.state["scene"]["picture"].startswith("upload-")
    link = user.link
    for picture in ("Clock", "Your picture: a.png"):
        user.tab.locator(".pictures select").first.select_option(picture)
        user.settle()
    assert user.answer == "tennis ball"
    user.restart(link)
    assert "uploaded picture" in user.page.locator(".status").inner_text() and user.answer == "traffic light"


def test_clip_scores_typed_captions_and_shows_each_tower(guest, families):
    run = families["clip"].run(sample_picture("traffic_light"), captions=["a cat", "good tea"], target="good tea")
    guest.select("Model", "clip")
    guest.type("a cat; good tea")
    shares = [float(text[:-1]) / 100 for text in guest.texts(".label-bar b")]
    assert shares == pytest.approx(list(run.probabilities.values()), abs=6e-4)
    guest.click(".tile[data-id='1-2']")
    guest.shows(run.attention["encoder"].weights[1, 2])
    guest.select("Caption shown", "good tea")
    guest.choose("Decoder (caption)")
    guest.click(".tile[data-id='1-3']")
    guest.shows(np.where(np.tri(4), run.attention["decoder"].weights[1, 3], np.nan))


def test_compare_says_that_a_gpts_rows_follow_other_words_only_when_they_do(guest):
    guest.select("Model", "gpt")
    guest.type("I like tea")
    guest.click(".compare > summary")
    assert guest.tab.locator(".small-answer").count() == 2 and not guest.texts(".small-answer .note")


def test_a_question_is_compared_with_another_on_the_same_text_and_its_lens_speaks_of_a_span(guest, families):
    context, questions = "The cat saw the dog. We like good tea.", ("I like tea.", "The film was not good.")
    guest.select("Model", "span")
    guest.type(context, into=say("pair"))
    guest.type(questions[0])
    for drawer in ("lens", "compare"):
        guest.click(f".{drawer} > summary")
    guest.type(questions[1], into="Second sentence")
    assert guest.texts(".small-answer b") == [families["span"].run(each, pair=context).output for each in questions]
    assert guest.texts(".lens thead th") == ["The answer's", "start", "end"]
    assert "first and last token of the answer" in guest.text(".lens p.note:not(:empty)")


def test_a_tag_is_explained_and_listed_with_its_own_word(guest, families):
    run = families["tags"].run(text := "The cat saw the dog.")
    guest.select("Model", "tags")
    guest.type(text)
    guest.click(".lens > summary")
    assert guest.texts(".lens thead th")[0] == "Read at" and "likeliest tag" in guest.text(".lens")
    guest.click(".marked-part >> nth=-1")
    assert f"for “{text[run.marks[-1].start : run.marks[-1].end]}”" in guest.text(".question b")


def test_nothing_that_is_said_of_a_number_speaks_of_probabilities_or_a_rival(guest):
    guest.select("Model", "number")
    guest.type("The film was not good.")
    for drawer in ("sources", "lens", "hiding", "compare"):
        guest.click(f".{drawer} > summary")
    guest.type("The film was very good.", into="Second sentence")
    for colour in ("Importance", "Effect on the answer", "Swap from another text"):
        guest.select("Colour", colour)
        said = " ".join(guest.texts(".all-heads, .drawer")).replace(say("notice.regression"), "")
        assert not re.search("probabilit|softmax|log-odds|likel|classifier|“0”|same answer|before it", said), colour
        assert guest.tab.locator(".tile .score").count() and not guest.control("Rival").count()


@pytest.mark.full
def test_positions_and_masks_compare_the_families(user, hub_folder):
    for name in ("bert-base-uncased", "distilgpt2", "t5-small"):
        hub_folder(PRESETS[name]["name"])
    user.open("Positions", "Other models", "BERT")
    user.button("Download and go on")
    similar = user.drawn(".schemes .part:last-child")
    assert similar.shape == (64, 64) and np.allclose(np.diagonal(similar), 1, atol=1e-4)
    user.choose("T5")
    user.button("Download and go on")
    bias = user.drawn(".schemes .part:last-child")
    np.testing.assert_array_equal(bias[1:, 1:], bias[:-1, :-1])
    user.choose("3")
    bias = user.drawn(".schemes .part:last-child")
    user.restart(user.link)
    user.button("Download and go on")
    user.shows(bias, inside=".schemes .part:last-child")
    user.open("Masks")
    user.click(".families > summary")
    user.button("Download and go on")
    user.tab.locator(".family-masks .part:nth-child(5) .main-svg").first.wait_for()
    blocked = [np.isnan(user.drawn(f".family-masks .part:nth-child({n})")) for n in range(1, 6)]
    assert [each.any() for each in blocked] == [False, True, False, True, False]
    np.testing.assert_array_equal(blocked[1], ~np.tri(len(blocked[1]), dtype=bool))


@pytest.mark.full
def test_a_span_tags_and_a_similarity_are_shown_edited_and_explained(user, preset):
    model, scene = preset("distilbert-squad"), user.state["scene"]
    assert user.answer == user.text(".marked-part bdi") == model.run(scene["text"], pair=scene["pair"]).output == "Lviv"
    user.click(".marked-part")
    pushes = lab.attribution(model, scene["text"], pair=scene["pair"])
    assert f"{pushes.difference:.2f}" in user.text(".terms")

    model, text = preset("bert-base-NER"), user.state["scene"]["text"]
    assert user.texts(".marked-part bdi") == [text[mark.start : mark.end] for mark in model.run(text).marks] != []
    user.click(".marked-part >> nth=-1")
    assert f"{lab.attribution(model, text, step=model.run(text).marks[-1].step).difference:.2f}" in user.text(".terms")

    model, scene = preset("all-MiniLM-L6-v2"), user.state["scene"]
    user.tab.locator(".sentence-words button", has_text="dog").click()
    user.settle()
    run = model.run(scene["text"], lab.Intervention(hidden=[lab.Key("encoder", 2)]), pair=scene["pair"])
    assert (user.text(".answer .was"), user.answer) == (run.before.output, run.output)
