"""The painter on Explore, against the Python API."""

import base64
import io

import numpy as np
import pytest
from PIL import Image

import attention_lab as lab
from attention_lab.analysis.spread import clearest_head

CAPTION = "a red circle above a blue square"
HIDE_RED = lab.Intervention(hidden=[lab.Key("encoder", 2)])


@pytest.fixture(scope="module")
def hidden():
    return lab.load("painter", device="cpu").run(CAPTION, HIDE_RED)


def pixels(image):
    return np.asarray(Image.open(io.BytesIO(base64.b64decode(image.get_attribute("src").partition(",")[2]))))


def words_read(run, layer, head):
    weights = run.painting.attention.weights[layer]
    weights = weights.mean(axis=0) if head is None else weights[head]
    return [run.source.labels[key] for key in weights.argmax(axis=-1)]


def click_patch(user, patch):
    user.tab.locator(".painting-frame i").nth(patch).click()


def test_a_newcomer_hides_red_and_sees_it_go(user, hidden):
    user.restart(newcomer=True)
    user.select("Model", "painter")
    picture, head = user.tab.locator(".painting-frame img"), clearest_head(hidden.before, "cross")
    assert picture.is_visible() and user.texts(".painting-frame i") == words_read(hidden.before, *head)
    np.testing.assert_array_equal(pixels(picture), hidden.before.painting.pixels)

    place = picture.bounding_box()
    user.click(".sentence-word:has-text('red')")
    np.testing.assert_array_equal(pixels(picture), hidden.painting.pixels)
    np.testing.assert_array_equal(pixels(user.tab.locator("img.before")), hidden.before.painting.pixels)
    assert user.texts(".painting-frame i") == words_read(hidden, *head) and picture.bounding_box() == place


def test_a_patch_gives_its_row_of_the_picked_head(user, hidden):
    run = hidden.before
    user.select("Model", "painter")
    for layer, head in ((0, 1), (1, None)):
        user.pick("cross", layer, head)
        assert user.texts(".painting-frame i") == words_read(run, layer, head)
    click_patch(user, 26)
    row = run.attention["cross"].weights[1, :, 26].mean(axis=0)
    assert f"4,2 (token #{run.painting.codes[4, 2]})" in user.text(".told")
    shares = [float(text.removesuffix("%")) for text in user.texts(".painting-view .word small")]
    np.testing.assert_allclose(shares, 100 * row, atol=0.51)
    user.shows(run.attention["cross"].weights[1].mean(axis=0))
    user.choose("Decoder")
    assert not user.tab.locator(".painting-view").is_visible()


def test_it_paints_patch_by_patch_and_a_link_keeps_the_moment(user):
    user.select("Model", "painter")
    to_come = user.tab.locator(".painting-frame .to-come")
    user.control("Patches painted").fill("30")
    assert to_come.count() == 6 and "patch 4,5" in user.text(".told")
    user.restart(user.link)
    assert to_come.count() == 6 and "patch 4,5" in user.text(".told")
    user.button("Watch it paint")
    user.tab.locator(".playing output:text-is('36/36')").wait_for()
    assert to_come.count() == 0 and user.state["page"]["painted"] is None

    user.button("Watch it paint")
    user.button("Pause")
    left = to_come.count()
    user.page.wait_for_timeout(600)
    assert to_come.count() == left > 0
    user.type("a green star")
    assert to_come.count() == 0


def test_an_unknown_word_is_named_as_text(user):
    user.select("Model", "painter")
    user.type("a <b>pink</b> circle")
    assert "<b>pink<" in user.text(".notice.warning") and not user.tab.locator(".notice b").count()


def test_a_saved_page_has_the_painting(user, hidden, tmp_path):
    lab.save(hidden, tmp_path / "run.html")
    page = user.context.new_page()
    page.goto((tmp_path / "run.html").as_uri())
    np.testing.assert_array_equal(pixels(page.locator(".painting-frame img[src]")), hidden.painting.pixels)
    assert page.locator(".painting-frame i").all_text_contents() == words_read(hidden, *clearest_head(hidden, "cross"))
    page.close()

    user.select("Model", "painter")
    saved = user.downloaded(user.tab.locator(".painting-view .figure-menu summary"), "SVG").decode()
    assert user.tab.locator(".painting-frame img").get_attribute("src") in saved and CAPTION in saved
