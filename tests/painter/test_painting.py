"""The bundled painter, through the Python API."""

import io
import json
import shutil

import numpy as np
import pytest
import torch
from PIL import Image

import attention_lab as lab
from attention_lab.analysis.spread import clearest_head
from attention_lab.cli import main
from attention_lab.model import BOS, BUNDLED, UNK, pad_batch
from attention_lab.training.bundled.painter.captions import WORDS
from attention_lab.training.bundled.painter.judge import painter_scores, seen_in, unseen_captions, with_colour_hidden
from attention_lab.training.bundled.painter.shapes import Arrangement, ColouredShape
from attention_lab.ui.serving.examples import stored_examples

CAPTION = "a red circle above a blue square"
HIDE_RED = lab.Intervention(hidden=[lab.Key("encoder", 2)])


def column(top, bottom):
    return Arrangement("column", tuple(ColouredShape(*reversed(each.split())) for each in (top, bottom)))


def counts(line):
    return [int(word) for word in line.split() if word.isdecimal()]


def test_it_paints_the_caption_and_hiding_red_takes_that_colour_away(painter):
    run = painter.run(CAPTION, HIDE_RED)
    assert seen_in(run.before.painting.pixels) == column("red circle", "blue square")
    assert seen_in(run.painting.pixels) == column("grey circle", "blue square")
    assert run.output.split() == [f"#{code}" for code in run.painting.codes.ravel()] and not run.notices


def test_nine_in_ten_unseen_captions_are_right(painter):
    for right, total in map(counts, painter_scores(painter, unseen_captions()[::10])):
        assert right >= 0.9 * total > 20


def test_the_judges_batch_paints_and_hides_as_a_run_does(painter):
    run, ids = painter.run(CAPTION, HIDE_RED), painter.tokenizer.encode(CAPTION)
    (hidden, wanted), _ = with_colour_hidden(painter, (ids, column("red circle", "blue square")))
    assert wanted == column("grey circle", "blue square")
    painted = painter.paint(pad_batch([ids, hidden, painter.tokenizer.encode("a star")]))
    assert painted == [each.painting.codes.ravel().tolist() for each in (run.before, run, painter.run("a star"))]


@pytest.mark.full
def test_the_cards_scores_are_those_of_the_weights(painter):
    card = (BUNDLED / "painter" / "README.md").read_text(encoding="utf-8")
    for right, total in map(counts, painter_scores(painter)):
        # Another machine's rounding may tip a near tie.
        assert any(f"{right + off:,} of {total:,}" in card for off in range(-2, 3))


def test_its_whole_folder_is_small():
    assert sum(path.stat().st_size for path in (BUNDLED / "painter").iterdir()) < 5e6


def test_in_the_head_that_the_page_opens_on_a_shapes_patches_read_its_own_words(painter):
    run = painter.run(CAPTION)
    words = np.array(run.source.labels)[run.attention["cross"].weights[clearest_head(run, "cross")].argmax(axis=-1)]
    inked, words = run.painting.codes > 0, words.reshape(6, 6)
    assert np.isin(words[:3][inked[:3]], ["red", "circle"]).mean() > 0.8
    assert np.isin(words[3:][inked[3:]], ["blue", "square"]).mean() > 0.8
    colours = np.array(run.source.labels)[run.attention["cross"].weights[-1, 0].argmax(axis=-1)].reshape(6, 6)
    assert (colours == np.repeat(["red", "blue"], 3)[:, None])[inked].mean() > 0.8, "head 0 reads the colours"


def test_every_example_is_a_clean_picture_with_no_notice(painter):
    for text in {*painter.examples, *stored_examples()["sentences"]["painter"]}:
        run = painter.run(text)
        shapes = seen_in(run.painting.pixels).shapes
        assert not run.notices and all(each.name in text and each.colour in f"{text} grey" for each in shapes), text


def test_each_token_is_the_likeliest_by_the_bare_model_and_its_patch_is_cut_from_the_sheet(painter):
    run = painter.run(CAPTION)
    source, target = torch.tensor([painter.tokenizer.encode(CAPTION)]), torch.tensor([run.target.ids])
    assert target[0, 0] == BOS and torch.equal(painter.model(source, target[:, :-1]).argmax(dim=-1), target[:, 1:])
    sheet = np.asarray(Image.open(BUNDLED / "painter" / "codebook.png"))
    for (row, across), code in np.ndenumerate(run.painting.codes):
        top, left = (16 * each for each in divmod(code, 32))
        patch = run.painting.pixels[16 * row :, 16 * across :][:16, :16]
        np.testing.assert_array_equal(patch, sheet[top : top + 16, left : left + 16])
    np.testing.assert_array_equal(painter.codebook.decode(run.painting.codes), run.painting.pixels)
    assert painter.codebook.encode(run.painting.pixels) == run.painting.codes.flatten().tolist()


def test_after_an_edit_the_maps_follow_the_old_picture_and_the_paintings_own_attention_the_new(painter):
    run = painter.run(CAPTION, HIDE_RED)
    along_new = painter.run(CAPTION, HIDE_RED, target=run.output).attention["cross"].weights
    assert run.target.text == run.before.output != run.output
    np.testing.assert_allclose(run.painting.attention.weights, along_new, atol=1e-6)
    assert np.abs(along_new - run.attention["cross"].weights).max() > 1e-3 and not along_new[..., 2].any()


@pytest.mark.parametrize(
    "edit",
    [
        lab.Intervention(heads_off=[lab.Head(kind, layer) for kind in ("cross", "decoder") for layer in (0, 1)]),
        lab.Intervention(hidden=[lab.Key("encoder", position) for position in range(9)]),
        lab.Intervention(positions_off=["encoder", "decoder"], temperature=20),
        lab.Intervention(masks=[lab.Mask("decoder", "none")], heads_off=[lab.Head("cross", 1)], mean_ablation=True),
        lab.Intervention(patches=[lab.Patch("cross", 1, n, "a green star above a red heart") for n in range(4)]),
    ],
)
def test_a_damaged_model_still_fills_the_grid(painter, edit):
    run = painter.run(CAPTION, edit)
    assert run.painting.pixels.shape == (96, 96, 3) and run.output != run.before.output


def test_capitals_and_punctuation_make_no_difference(painter):
    run = painter.run("  A RED circle,above a “Blue” square!\n")
    assert run.output == painter.run(CAPTION).output and not run.notices


@pytest.mark.parametrize(
    ("text", "named", "others"),
    [
        ("a pink circle above a lovely blue square", "pink, lovely", []),
        ("a red cat", "cat", ["subjects"]),
        ("червоне коло", "червоне, коло", ["subjects"]),
        ("a star 🙂 #12", "🙂, 12", []),
        (f"{'x' * 500} b c d e f star", f"{'x' * 20}…, b, c, d, e, …", []),
    ],
)
def test_unknown_words_are_named_with_those_that_it_knows(painter, text, named, others):
    run = painter.run(text)
    assert list(run.notices) == ["unknown_words", *others] and UNK in run.source.ids
    assert f"“{named}”" in run.notices["unknown_words"] and ", ".join(sorted(WORDS)) in run.notices["unknown_words"]


def test_it_reads_past_unknown_words(painter):
    run = painter.run("please draw a red circle floating above a blue square")
    assert seen_in(run.painting.pixels) == column("red circle", "blue square")


@pytest.mark.parametrize(("text", "count"), [("red", 0), ("a star above a heart above a circle", 3)])
def test_a_caption_with_no_shape_or_too_many_gets_a_notice(painter, text, count):
    assert f"has {count} of those," in painter.run(text).notices["subjects"]


@pytest.mark.parametrize("text", ["a red heart on the left", "a small red circle, a big blue square"])
def test_a_caption_of_a_form_that_it_never_learned_gets_a_notice(painter, text):
    assert list(painter.run(text).notices) == ["caption_form"]


@pytest.mark.parametrize(
    ("text", "given", "message"),
    [
        ("?!", {}, "no words"),
        (None, {}, "NoneType"),
        ("star " * 36, {}, "38 tokens"),
        (CAPTION, {"target": "#0 #1"}, "36 tokens from #0 to #1023"),
        (CAPTION, {"target": "#0 " * 35 + "#1024"}, "36 tokens from #0 to #1023"),
        (CAPTION, {"pad_to": 20}, "pad_to"),
    ],
)
def test_bad_input_is_refused(painter, text, given, message):
    with pytest.raises(lab.InputError, match=message):
        painter.run(text, **given)


def test_the_experiments_take_it_like_any_model(painter):
    run = painter.run(CAPTION)
    step = int(np.flatnonzero(run.painting.codes)[0])
    other = "a green circle above a blue square"
    rival = painter.run(other).steps[step].token
    assert lab.logit_lens(painter, CAPTION).tokens[-1] == run.output.split()
    assert lab.attribution(painter, CAPTION, step=step, rival=rival).heads["cross"].sum() > 0
    assert lab.patching(painter, CAPTION, other, step=step, rival=rival).heads["cross"].max() > 0.1
    assert lab.head_roles(painter)["cross"].sentences == len(painter.examples)


def test_its_picture_is_saved_as_png_and_in_npz(painter, tmp_path):
    run = painter.run(CAPTION)
    assert main(["export", "--model", "painter", "-o", str(tmp_path / "picture.png"), CAPTION]) == 0
    lab.save(run, tmp_path / "run.npz")
    saved = np.load(tmp_path / "run.npz")
    for pixels in (Image.open(tmp_path / "picture.png"), Image.open(io.BytesIO(run.painting._repr_png_()))):
        np.testing.assert_array_equal(pixels, saved["painting_pixels"])
    np.testing.assert_array_equal(saved["painting_codes"], run.painting.codes)
    with pytest.raises(lab.InputError, match="paints"):
        lab.save(lab.load("classifier", "cpu").run("Good."), tmp_path / "none.png")
    assert not (tmp_path / "none.png").exists()


def rewrite(path, **fields):
    path.write_text(json.dumps(json.loads(path.read_text()) | fields))


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda folder: (folder / "codebook.json").unlink(), "codebook.json"),
        (lambda folder: (folder / "codebook.png").unlink(), "codebook.png"),
        (lambda folder: (path := folder / "codebook.png").write_bytes(path.read_bytes()[:999]), "codebook.png"),
        (lambda folder: Image.new("RGB", (512, 512)).save(folder / "codebook.png"), "is not the picture"),
        (lambda folder: rewrite(folder / "codebook.json", format_version=2), "version"),
        (lambda folder: rewrite(folder / "codebook.json", rows="6"), "whole numbers"),
        (lambda folder: rewrite(folder / "codebook.json", patch_side=15), "codebook.png"),
        (lambda folder: rewrite(folder / "codebook.json", rows=7), "another model"),
        (lambda folder: rewrite(folder / "limits.json", subjects="star"), "list of words"),
        (lambda folder: shutil.copytree(BUNDLED / "classifier", folder, dirs_exist_ok=True), "another model"),
    ],
)
def test_a_damaged_folder_is_refused_by_name(tmp_path, damage, message):
    damage(folder := shutil.copytree(BUNDLED / "painter", tmp_path / "copy"))
    with pytest.raises(lab.InputError, match=message):
        lab.load(folder, "cpu")


def test_the_example_in_the_docs_runs(tmp_path, monkeypatch):
    page = (BUNDLED.parent / "docs" / "painter.md").read_text(encoding="utf-8")
    monkeypatch.chdir(tmp_path)
    exec(page.partition("```python")[2].partition("```")[0], {})
    assert seen_in(np.asarray(Image.open("grey-circle.png"))) == column("grey circle", "blue square")
