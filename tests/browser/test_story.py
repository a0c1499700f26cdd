"""The story of one head, the arrows of By hand, and the files that their pictures are saved as."""

import io
from xml.etree import ElementTree

import numpy as np
import pytest
import torch
from PIL import Image

from tests.browser.test_anatomy import heights, numbers

TEXT = "My sister bought a red car yesterday."


def bars_of(user, selector):
    outlines = user.tab.locator(f"{selector} .bars").evaluate_all("rows => rows.map(row => row.innerHTML)")
    return np.array([heights(outline) for outline in outlines])


@pytest.mark.parametrize("kind", ["encoder", "decoder", "cross"])
def test_the_story_draws_and_tells_the_numbers_of_the_head(user, translator, kind):
    user.open("Anatomy")
    user.type(TEXT)
    user.choose(kind.capitalize(), "Mix")
    user.tab.get_by_role("radiogroup", name="Layer").get_by_label("1").check()
    user.settle()
    user.tab.get_by_role("radiogroup", name="Head").get_by_label("3").check()
    user.settle()
    user.click(".story .story-word >> nth=4")
    user.restart(user.link)
    attention, place = translator.run(TEXT, details=True).attention[kind], (1, 3)
    details, weights = attention.details, attention.weights[place][4]
    drawn = {"query": details.q[place][4:5], "key": details.k[place], "value": details.v[place]}
    for lane, values in (drawn | {"mix": [weights @ details.v[place]]}).items():
        np.testing.assert_allclose(bars_of(user, f".{lane}-lane"), values / np.abs(values).max(), atol=0.004)
    np.testing.assert_allclose(numbers(user.texts(".weight-lane b")) / 100, weights, atol=0.006)
    scores = numbers([text.replace("∞", "inf") for text in user.texts(".score-lane b")])
    expected = details.k[place] @ details.q[place][4] / 32**0.5
    np.testing.assert_allclose(scores, np.where(attention.mask[place][4], expected, -np.inf), atol=0.06)
    user.choose("Weight")
    said = user.text(".story-caption")
    assert f"{weights.max():.0%}" in said and f"“{attention.query_tokens[4]}”" in said
    assert attention.key_tokens[weights.argmax()] in said


def test_the_story_opens_on_a_word_that_reads_another_and_leads_to_the_arrows(user):
    user.open("Anatomy")
    user.type(TEXT)
    for _ in range(4):
        user.button("Next")
    word, share, other = user.text(".story-caption p").split(". ")[-1].replace("”", "“").split("“")[1:4]
    assert word != other and {word, other} <= set(TEXT[:-1].split()) and int(share.split()[1][:-1]) >= 50
    user.choose("Mix")
    user.button("Now try it with arrows")
    assert user.tab.locator(".plane").count() == 2


def test_a_tap_on_any_words_vector_shows_that_vector(user):
    user.open("Anatomy")
    words = user.texts(".board .story-word")
    for index, word in enumerate(words):
        user.click(f".vector-lane >> nth={index}")
        assert user.text(".close-up .name") == f"the vector of “{word}”"


def test_arrows_follow_the_mouse_a_finger_and_the_keys_and_give_what_pytorch_gives(user):
    user.open("Anatomy", "By hand")
    tips = user.tab.locator(".tip")

    def middle(tip):
        box = tips.nth(tip).bounding_box()
        return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2

    user.page.mouse.move(*middle(3))
    user.page.mouse.down()
    user.page.mouse.move(*middle(1), steps=3)
    user.page.mouse.up()
    touch = user.context.new_cdp_session(user.page)
    for kind, points in (("Start", [middle(4)]), ("Move", [middle(6)]), ("End", [])):
        touch.send(
            "Input.dispatchTouchEvent", {"type": f"touch{kind}", "touchPoints": [{"x": x, "y": y} for x, y in points]}
        )
    tips.nth(0).focus()
    user.press("ArrowLeft", "Shift+ArrowDown")
    user.restart(user.link)
    arrows = user.state["page"]["arrows"]
    assert (arrows["q"], arrows["v"][0], arrows["k"][0]) == (arrows["k"][1], arrows["v"][2], [1.5, 1.4])
    q, k, v = (torch.tensor(arrows[name]).view(1, -1, 2) for name in "qkv")
    attend = torch.nn.functional.scaled_dot_product_attention
    np.testing.assert_allclose(
        numbers(user.texts(".shares .weight")) / 100, attend(q, k, torch.eye(3)[None])[0, 0], atol=0.006
    )
    np.testing.assert_allclose(numbers(user.text(".mixing > b")[1:-1].split(", ")), attend(q, k, v)[0, 0], atol=0.06)
    assert user.texts(".goals li b") == ["✓ Done: "]


@pytest.mark.parametrize(
    ("sections", "inside", "words"),
    [
        (["Mix"], ".story", {"Query", "<s>", "dog"}),
        (["By hand"], ".by-hand", {"milk", "Mix"}),
        (["By hand", "Numbers"], ".by-hand", {"Queries, Q", "0.576"}),
        (["The whole model"], ".figure-card", {"Memory", "Encoder: 3 × this layer"}),
    ],
)
def test_a_diagram_is_saved_as_plain_shapes_and_text_that_look_like_the_screen(user, sections, inside, words):
    user.open("Anatomy", *sections)
    menu = user.tab.locator(f"{inside} .figure-menu summary").first
    saved = user.downloaded(menu, "SVG")
    assert words <= {text.text for text in ElementTree.fromstring(saved).iterfind(".//{*}text")}
    assert not any(part in saved for part in (b"foreignObject", b"var(", b"class=", b"color("))
    picture = np.asarray(Image.open(io.BytesIO(user.downloaded(menu, "PNG"))).convert("L"))
    assert picture.shape[1] > 1500 and 0.005 < (picture < 128).mean() < 0.2
