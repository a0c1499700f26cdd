import numpy as np

import attention_lab as lab

TEXT = "She called him up."


def expect(user, run, kind):
    attention, place = run.attention[kind], (2 if kind == "encoder" else 0, 0)
    mask = attention.mask[place]
    user.shows(attention.details.scores[place], inside=".part.scores")
    user.shows(np.where(mask, 1, np.nan), inside=".part.mask")
    user.shows(np.where(mask, attention.weights[place], np.nan), inside=".part.weights")
    assert user.answer == run.output
    assert f"on the {kind}'s self-attention" in user.text(".heading h2")


def test_each_mask_shows_its_scores_mask_weights_and_output(user, translator):
    user.open("Masks")
    for pattern in ("none", "causal", "window"):
        user.click(f".mask-choice[data-id={pattern}]")
        run = translator.run(TEXT, lab.Intervention(masks=[lab.Mask("encoder", pattern)]), details=True)
        expect(user, run, "encoder")
        assert user.text(f".mask-choice[data-id={pattern}] .output") == run.output
    user.control("Window").focus()
    user.press("ArrowRight")
    user.choose("Cut")
    user.click_cell(3, 2, inside=".part.mask")
    edits = lab.Intervention(masks=[lab.Mask("encoder", "window", 2)], blocked=[lab.Cell("encoder", 3, 2, 2, 0)])
    expect(user, translator.run(TEXT, edits, details=True), "encoder")


def test_the_decoder_without_its_mask_is_teacher_forced(user, translator):
    user.open("Masks")
    user.choose("Decoder")
    run = translator.run(TEXT, lab.Intervention(masks=[lab.Mask("decoder", "none")]), details=True)
    expect(user, run, "decoder")
    assert "unchanged" not in user.text(".answer")
    assert "is given the whole translation" in user.text(".outcome .aside")
    shown = [float(text[:-1]) / 100 for text in user.texts(".token small:first-child")]
    np.testing.assert_allclose(shown, [step.probability for step in run.steps], atol=0.006)


def test_padding_leaks_only_when_its_mask_is_off(user, translator):
    user.open("Masks")
    user.click(".mask-choice[data-id=padding]")
    padded = len(user.texts(".batch tr:first-child td"))
    assert user.texts(".batch .pad") == ["<pad>"] * (padded - 7) and padded > 7
    expect(user, translator.run(TEXT, pad_to=padded, details=True), "encoder")
    assert user.answer == translator.run(TEXT).output and " 0.0% " in user.text(".batch-card .verdict")
    user.click(".mask-choice[data-id=leak]")
    expect(user, translator.run(TEXT, lab.Intervention(padding_mask=False), pad_to=padded, details=True), "encoder")
    assert " 0.0% " not in user.text(".batch-card .verdict")
    user.type(" ".join([TEXT] * 3))
    assert user.texts(".batch tr:first-child .pad") and "is repeated" in user.text(".batch-card .verdict")


def test_its_own_example_stays_on_this_tab(user):
    user.open("Masks")
    assert user.tab.locator("[data-id=causal] mark").count()
    user.open("Explore")
    assert user.control("Sentence").input_value() == "I have seen the dog."
    user.open("Masks")
    assert user.control("Sentence").input_value() == TEXT


def test_every_map_labels_each_of_17_tokens(user, translator):
    text = "My grandmother is reading an interesting book in the kitchen with her two cats."
    user.open("Masks")
    user.type(text)
    labels = list(translator.run(text).source.labels)
    assert len(labels) >= 17
    for part in ("scores", "mask", "weights", "change"):
        assert user.texts(f".part.{part} .xtick") == user.texts(f".part.{part} .ytick") == labels


def test_a_classifiers_captions_do_not_speak_of_cross_attention(user):
    user.open("Masks")
    user.select("Model", "classifier")
    for choice in ("padding", "leak"):
        user.click(f".mask-choice[data-id={choice}]")
        assert "<pad>" in user.text(".guide") and "cross" not in user.text(".guide")
