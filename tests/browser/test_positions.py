import numpy as np

import attention_lab as lab


def test_the_sliders_redraw_the_encoding_its_curves_and_similarity(user):
    user.open("Positions")
    for slider, keys in {"Length": ["Home", "ArrowRight"], "d_model": ["ArrowLeft"], "Base": ["ArrowLeft"] * 2}.items():
        user.control(slider).focus()
        user.press(*keys)
    angles = np.arange(8)[:, None] / 1000 ** (np.arange(32) // 2 * 2 / 32)
    table = np.where(np.arange(32) % 2, np.cos(angles), np.sin(angles))
    user.shows(table, inside=".encoding .part:first-child")
    user.shows(table @ table.T / 16, inside=".encoding .part:last-child")
    user.click_cell(2, 1, inside=".encoding .part:first-child")
    curve = user.tab.locator(".encoding .chart").evaluate("chart => chart.data.at(-1)")
    assert curve["name"] == "1: cos, wavelength 6.3"
    np.testing.assert_allclose(curve["y"], table[:, 1], atol=1e-6)


def test_two_orders_differ_with_positions_and_are_one_without(user, translator):
    user.open("Positions", "Word order")
    texts = ["The cat chased the dog.", "The dog chased the cat."]
    without = [translator.run(text, lab.Intervention(positions_off=["encoder"])).output for text in texts]
    assert user.texts(".answer .now") == without and without[0] == without[1]
    assert "one bag of tokens" in user.text(".verdict")
    user.choose("Encoder positions")
    assert user.texts(".answer .now") == [translator.run(text).output for text in texts]
    assert len(set(user.texts(".answer .now"))) == 2
    user.type("The dog sleeps.", into="Second order")
    assert "not made of the same tokens" in user.text(".verdict")


def test_removing_a_curve_that_stands_in_leaves_the_other(user):
    user.open("Positions")
    user.control("d_model").press("Home")
    user.settle()
    user.button("Remove dimension 0")
    assert user.texts(".encoding .part .row button") == ["1 ×"]


def test_typed_sizes_as_large_as_berts_are_drawn_with_a_pixel_for_every_number(user):
    user.open("Positions")
    length, d_model, _ = user.tab.locator(".encoding [type=number]").all()
    d_model.fill("767")
    assert "even number" in user.text(".encoding .alert") and user.is_faded(".encoding .frame")
    length.fill("500")
    d_model.fill("768")
    user.settle()
    angles = np.arange(500)[:, None] / 10000 ** (np.arange(384) / 384)
    for part, wave in ((".sines", np.sin), (".cosines", np.cos)):
        user.shows(wave(angles), inside=part, atol=2e-4)
        picture = user.tab.locator(f"{part} .plot image").first.bounding_box()
        assert picture["width"] >= 384 and picture["height"] >= 500
