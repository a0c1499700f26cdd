"""What each lesson says of a model, on the sentences, numbers and edits in the lesson's own file."""

import re
from ast import literal_eval
from dataclasses import replace
from itertools import combinations, groupby

import numpy as np
import pytest

import attention_lab as lab
from attention_lab.experiments.by_hand import work_by_hand
from attention_lab.experiments.scaling import scaling_curve
from attention_lab.experiments.schemes import cosines
from attention_lab.exports.page import STATIC
from attention_lab.locales import say
from attention_lab.model import PAD, positional_encoding
from attention_lab.training.replay import unpack_half
from attention_lab.training.toy.recording import BUGS_TASK, read_recording
from attention_lab.training.toy.variants import build_toy
from attention_lab.ui.tabs import masks, positions
from attention_lab.ui.tabs.anatomy import diagram as anatomy
from attention_lab.ui.tabs.anatomy.meaning import meaning
from attention_lab.ui.tabs.links import Page

from .claims import LESSONS, picture, quoted, scene_of, step_of

HAND_TOKENS = say("hand.tokens").split()
ROW = r"-?\d+(?: \d+)+"
ROUNDING = 1e-4


def chances(run):
    return np.array([step.probability for step in run.steps])


def hand_start():
    source = (STATIC / "tabs" / "anatomy" / "tables.js").read_text(encoding="utf-8")
    matrices = re.findall(r"\b([qkv]): (\[\[.*\]\])", source)
    return {name: literal_eval(rows) for name, rows in matrices}


def by_hand(step, numbers=None):
    """The row that the step has the student change, and the working after that change."""
    table, token = quoted(step.do)[:2]
    name, row = next(name for name in "qkv" if say(f"hand.{name}") == table), HAND_TOKENS.index(token)
    matrices = hand_start()
    matrices[name][row] = [float(each) for each in (numbers or re.search(ROW, step.do)[0]).split()]
    return row, work_by_hand(**matrices)


@pytest.fixture(scope="module")
def run(host):
    return lambda state, **changes: host.run(scene_of(state).model_copy(update=changes), details=True)


@pytest.fixture(scope="module")
def masked(host):
    return lambda state, **changes: masks._run(host, scene_of(state).model_copy(update=changes))


class TestTokens:
    def test_a_common_word_is_one_token_and_a_rare_one_is_several(self, host, run):
        step = step_of(1, 1, "Several")
        common, rare = quoted(step.predict)
        short, long = run(step.show).source.labels, run(step.done).source.labels
        pieces = [label for label in long if label not in short]
        assert common in short and (short[0], short[-1]) == ("<s>", "</s>")
        assert 2 < len(pieces) < len(rare) == 12 and "".join(pieces).replace("·", "") == rare
        assert all(piece.startswith("·") for piece in pieces[1:])
        assert f"{host.model(scene_of(step.show).model).config.vocab_size:,} tokens" in step.predict

    def test_two_copies_of_a_word_share_an_embedding_until_the_layers_tell_them_apart(self, run):
        step = step_of(1, 2, "exactly the same")
        done = run(step.done)
        first, second = (at for at, label in enumerate(done.source.labels) if label == quoted(step.do)[-1])
        embedded = done.tensors["encoder", None, scene_of(step.done).block][0]
        np.testing.assert_array_equal(embedded[first], embedded[second])
        assert not np.allclose(*done.tensors["encoder", 2, "feed_norm"][0, [first, second]], atol=0.01)

    def test_one_layer_links_every_pair_of_tokens(self, run):
        encoder = run(step_of(1, 3, "1").show).attention["encoder"]
        assert encoder.mask[0].all() and (encoder.weights[0, :, -1, 0] > 0).all()


class TestQueryKeyValue:
    def head(self, run, state):
        """That head's arithmetic, the tokens, and the position of the word that asks."""
        scene, done = scene_of(state), run(state)
        attention, place = done.attention[scene.kind], (scene.layer, scene.head)
        parts = {name: getattr(attention.details, name)[place] for name in ("q", "k", "v", "heads")}
        return parts | {"weights": attention.weights[place]}, done.source.labels, state["page"]["story"]["word"]

    def test_a_query_is_its_own_words_vector_times_one_matrix(self, host, run):
        step = step_of(21, 1, "“a” itself")
        (head, labels, word), scene = self.head(run, step.done), scene_of(step.done)
        w_q = host.model(scene.model).module.encoder.layers[scene.layer].self_attention.w_q
        vector = run(step.done).tensors["encoder", scene.layer - 1, "feed_norm"][0, word]
        queries = w_q.weight.detach().numpy() @ vector + w_q.bias.detach().numpy()
        np.testing.assert_allclose(queries.reshape(8, -1)[scene.head], head["q"][word], atol=0.01)
        assert labels[word] == "a"

    def test_the_article_finds_its_noun_and_takes_nearly_its_value(self, run):
        head, labels, word = self.head(run, step_of(21, 2, "“car”").done)
        assert head["weights"][word, labels.index("car")] == pytest.approx(0.9, abs=0.05)
        assert step_of(21, 3, "third list")
        assert cosines(np.stack([head["heads"][word], head["v"][labels.index("car")]]))[0, 1] > 0.95

    def test_another_word_asks_the_same_keys_and_gets_other_weights(self, run):
        step = step_of(21, 4, "The query")
        (head, labels, word), before = self.head(run, step.done), step.show["page"]["story"]["word"]
        assert step.done["scene"] == step.show["scene"] and labels[word] == quoted(step.do)[0]
        assert np.abs(head["weights"][word] - head["weights"][before]).max() > 0.3


class TestOneHead:
    def test_the_row_that_is_lit_is_the_one_that_the_student_changes(self):
        for step in (*LESSONS[2].steps, LESSONS[3].steps[1]):
            assert {Page(**state["page"]).row for state in (step.show, step.done)} == {by_hand(step)[0]}

    def test_the_best_match_gets_the_most_weight(self):
        step = step_of(2, 1, "tea")
        row, worked = by_hand(step)
        assert worked.dots[row] == [0, 0, 2] and HAND_TOKENS[np.argmax(worked.weights[row])] == "tea"

    def test_a_negative_score_gets_a_small_positive_weight(self):
        row, worked = by_hand(step_of(2, 2, "above 0"))
        assert worked.scores[row][row] == -1 and 0 < worked.weights[row][row] < 0.2
        assert np.sum(worked.weights, axis=1) == pytest.approx(1)

    def test_a_value_changes_the_output_and_no_weight(self):
        before, (_, after) = work_by_hand(**hand_start()), by_hand(step_of(2, 3, "output only"))
        assert after.weights == before.weights and after.output != before.output

    def test_a_large_query_reads_one_token(self):
        row, worked = by_hand(step_of(2, 4, "nearly all"))
        tea = HAND_TOKENS.index("tea")
        assert worked.dots[row] == [10 * dot for dot in work_by_hand(**hand_start()).dots[row]]
        assert worked.scores[row] == [0, 10, 20] and worked.weights[row][tea] > 0.999
        assert worked.output[row] == pytest.approx(hand_start()["v"][tea], abs=1e-3)


class TestScaling:
    def test_without_the_division_the_rows_on_show_are_sharper(self, run):
        step = step_of(3, 1, "Sharper")
        before, after = (picture(run(state), scene_of(state)).max(axis=1) for state in (step.show, step.done))
        assert after.mean() > before.mean() + 0.1
        assert run(step.show).attention["encoder"].details.q.shape[-1] == 32 and "dₖ = 32" in step.predict

    def test_a_nudge_to_a_large_query_moves_almost_nothing(self):
        step = step_of(3, 2, "From 0 2 2 0")

        def moved(choice):
            (row, before), (_, after) = (by_hand(step, numbers) for numbers in re.findall(ROW, choice))
            return np.abs(np.subtract(after.weights[row], before.weights[row])).max()

        assert moved(step.choices[0]) > 0.1 and moved(step.choices[1]) < 0.001

    def test_the_spread_grows_as_the_root_and_stalls_softmax(self):
        sizes = tuple(map(int, re.findall(r"dₖ = (\d+)", step_of(3, 3, "16").predict)))
        (small, large), scaled = scaling_curve(False, sizes), scaling_curve(True, sizes)
        assert [small.spread, large.spread] == pytest.approx([2, 16], rel=0.1)
        assert large.peak > 0.95 and large.gradient < small.gradient / 10
        assert [point.spread for point in scaled] == pytest.approx([1, 1], rel=0.1)


class TestWordOrder:
    def test_without_positions_the_two_orders_get_one_translation(self, run):
        step = step_of(4, 1, "the same way")
        texts = [scene_of(step.done).text, step.done["page"]["compared"]]
        assert texts == quoted(step.predict)
        cat, dog = (run(step.show, text=text).output for text in texts)
        assert re.search("Katze.*Hund", cat) and re.search("Hund.*Katze", dog)
        assert len({run(step.done, text=text).output for text in texts}) == 1

    def test_without_positions_the_maps_are_one_map_shuffled(self, run, ask):
        step = step_of(4, 2, "swap places")

        def maps(state):
            runs = run(state), run(state, text=scene_of(state).other)
            order = [runs[1].source.ids.index(token) for token in runs[0].source.ids]
            first, second = (picture(each, scene_of(state)) for each in runs)
            return first, second, second[np.ix_(order, order)]

        first, second, swapped = maps(step.done)
        np.testing.assert_allclose(first, swapped, atol=ROUNDING)
        assert np.abs(first - second).max() > 0.01
        first, _, swapped = maps(step.show)
        assert np.abs(first - swapped).max() > 0.01
        assert ask(positions.two_orders, step.done["scene"])["gap"]["after"] < 1e-3

    @pytest.mark.parametrize("d_model", [64, 256], ids=["on show", "in the model"])
    def test_each_position_is_unique_and_most_like_its_neighbours(self, d_model):
        step = step_of(4, 3, "Position 11")
        own, near, far = map(int, re.findall(r"\d+", " ".join([step.predict, *step.choices])))
        likeness = cosines(positional_encoding(48, d_model).numpy())[own]
        assert likeness[near] == pytest.approx(np.delete(likeness, own).max(), abs=ROUNDING)
        assert likeness[far] + 0.1 < likeness[near] < 0.99


class TestManyHeads:
    def test_each_of_eight_heads_gets_a_slice(self, ask):
        step = step_of(5, 1, "32")
        whole, split = (ask(anatomy.block, state["scene"])["tensors"][0]["shape"] for state in (step.show, step.done))
        assert (whole[-1], split[1], split[-1]) == (256, 8, 32)

    def test_no_two_heads_of_the_layer_have_the_same_map(self, run):
        step = step_of(5, 2, "different")
        encoder = run(step.show).attention["encoder"]
        assert quoted(step.do)[-1] in encoder.query_tokens
        assert all(np.abs(a - b).max() > 0.1 for a, b in combinations(encoder.weights[scene_of(step.show).layer], 2))

    def test_one_head_off_usually_changes_only_the_probabilities(self, host, run):
        step = step_of(5, 3, "stays the same")
        whole, done = run(step.show), run(step.done)
        assert done.output == whole.output == quoted(step.predict)[0]
        assert not np.allclose(chances(done), chances(whole), atol=ROUNDING)
        heads = [lab.Head(kind, *at) for kind, each in whole.attention.items() for at in np.ndindex(each.on.shape)]
        model, text = host.model(scene_of(step.show).model), scene_of(step.show).text
        same = [model.run(text, lab.Intervention(heads_off=[head])).output == whole.output for head in heads]
        assert f"{len(heads)} heads" in step.predict and np.mean(same) > 0.85

    def test_more_than_a_dozen_heads_are_spare_but_not_just_any(self, host):
        scene = scene_of(step_of(5, 4, "More than a dozen").done)
        ranked, shuffled = lab.prune(host.model(scene.model), scene.text)
        assert 13 < ranked.breaks_at < len(ranked.order)
        assert np.mean(shuffled.probability) < np.mean(ranked.probability) - 0.05


class TestCrossAttention:
    def test_the_lines_of_the_noun_and_the_verb_cross(self, run):
        step = step_of(6, 1, "“seen”")
        scene, done = scene_of(step.done), run(step.done)
        assert done.output == quoted(step.predict)[0] + "."
        assert (scene.layer, scene.head) == (len(done.attention["cross"].weights) - 1, None)
        read = [done.source.labels[key] for key in picture(done, scene).argmax(axis=1)]
        assert {("Hund", "dog"), ("gesehen", "seen")} <= set(zip(done.target.labels[1:], read, strict=True))

    def test_the_article_changes_with_a_noun_that_is_not_written_yet(self, run):
        step = step_of(6, 2, "the one before it")
        old, new = quoted(step.explain)[:2]
        assert old in run(step.show).output and run(step.done).output == run(step.show).output.replace(old, new)

    def test_a_hidden_word_is_left_out_of_a_sentence_that_goes_on(self, run):
        done = run(step_of(6, 3, "without it").done)
        assert "Hund" not in done.output and len(done.output.split()) > 2
        assert chances(done)[done.target.labels.index("Hund") - 1] < 0.05

    def test_with_no_cross_attention_every_sentence_starts_alike(self, run):
        step = step_of(6, 4, "unrelated")
        done, other = run(step.done), run(step.done, text="The film was not good.")
        assert done.attention["cross"].on.shape[0] == 3 and not done.attention["cross"].on.any()
        assert done.output and not re.search("Hund|gesehen|dog", done.output)
        # Where it is cut off depends on the sentence's length.
        shorter, longer = sorted((done.output, other.output), key=len)
        assert longer.startswith(shorter)


class TestCausalMask:
    def test_the_first_token_has_only_itself(self):
        step = step_of(7, 1, "1, 0, 0")
        weights = np.array(work_by_hand(**hand_start(), causal=True).weights)
        assert weights[0].tolist() == [1, 0, 0] and not np.triu(weights, 1).any()
        assert weights.sum(axis=1) == pytest.approx(1)
        assert f"{work_by_hand(**hand_start()).weights[0][0]:.3f}, 0, 0" in step.choices

    def test_a_later_word_cannot_change_an_earlier_probability(self, run):
        step = step_of(7, 2, "stay the same")
        right, wrong = run(step.show), run(step.done)
        old, new = quoted(step.predict)
        assert right.target.labels.index(old) - 1 == 4 and wrong.target.text == right.target.text.replace(old, new)
        np.testing.assert_allclose(chances(wrong)[:4], chances(right)[:4], atol=ROUNDING)
        assert chances(wrong)[4] < 0.1 and chances(right)[4] > 0.5

    def test_the_future_confuses_a_model_that_never_saw_it(self, masked):
        step = step_of(7, 3, "fall")
        before, after = masked(step.show), masked(step.done)
        assert np.triu(picture(after, scene_of(step.done)), 1).max() > 0.05
        assert chances(after).mean() < chances(before).mean() - 0.05


class TestPadding:
    def test_unmasked_padding_is_read_and_spoils_the_translation(self, ask, run, masked):
        step = step_of(8, 1, "go wrong")
        assert scene_of(step.done) == scene_of(step.show).model_copy(update={"choice": "leak"})
        assert masked(step.show).output == quoted(step.do)[-1] != masked(step.done).output
        leaking = masked(step.done)
        assert picture(leaking, scene_of(step.done))[:, np.array(leaking.source.ids) == PAD].sum(axis=1).mean() > 0.1
        assert ask(masks.one_mask, step.done["scene"])["batch"]["leak"] > 0.02

    def test_only_the_length_of_the_neighbour_matters(self, ask, masked):
        step = step_of(8, 2, "stays as it is")
        neighbour = scene_of(step.show).neighbour
        assert scene_of(step.done).neighbour == neighbour.replace(*quoted(step.predict)[1:]) != neighbour
        before, after = masked(step.show), masked(step.done)
        assert before.source.ids == after.source.ids and before.output == after.output
        short, long = (
            ask(masks.one_mask, step.done["scene"] | {"neighbour": text})["batch"]["leak"]
            for text in (neighbour, f"{neighbour} She is very happy.")
        )
        assert long > short

    def test_masked_padding_changes_nothing(self, masked):
        step = step_of(8, 3, "The same")
        padded, alone = masked(step.done), masked(step.done, choice="none")
        filler = np.array(padded.source.ids) == PAD
        assert filler.any() and padded.output == alone.output
        assert not any(padded.attention[kind].weights[..., filler].any() for kind in ("encoder", "cross"))
        np.testing.assert_allclose(chances(padded), chances(alone), atol=ROUNDING)


class TestClassifierAttentionIsNotExplanation:
    def test_hiding_not_flips_the_answer(self, run):
        step = step_of(9, 1, "Positive")
        assert (run(step.show).output, run(step.done).output) == ("negative", "positive")

    def test_not_matters_most_yet_the_head_on_show_favours_another_word(self, host, run):
        step = step_of(9, 2, "another word")
        scene, done = scene_of(step.done), run(step.done)
        effects = lab.hiding_effects(host.model(scene.model), scene.text)
        assert effects.words[np.abs(effects.change).argmax()].label == quoted(step.predict)[0] == "not"
        first_rows = done.attention["encoder"].weights[:, :, 0]
        read = np.stack([first_rows[..., list(word.pieces)].sum(axis=-1) for word in effects.words], axis=-1)
        favourites = np.array([word.label for word in effects.words])[read.argmax(axis=-1)]
        assert len(set(favourites.flat)) > 1
        shown = dict(zip((word.label for word in effects.words), read[scene.layer, scene.head], strict=True))
        assert max(shown.values()) > shown["not"] + 0.5, f"Show a head in which the gap is plain:\n{favourites}"

    def test_only_the_first_row_of_the_last_layer_counts(self, run):
        step = step_of(9, 3, "Not at all")
        scene, before, after = scene_of(step.done), run(step.show), run(step.done)
        assert scene.layer == len(after.attention["encoder"].weights) - 1
        assert not picture(after, scene)[after.source.labels.index(quoted(step.predict)[0])].any()
        assert after.probabilities == pytest.approx(before.probabilities, abs=1e-6)
        first_row = replace(scene.intervention, blocked=[replace(cell, query=0) for cell in scene.intervention.blocked])
        assert run(step.done, intervention=first_row).probabilities != pytest.approx(before.probabilities, abs=1e-6)

    def test_a_layer_that_is_off_keeps_its_map(self, run):
        step = step_of(9, 4, "stay the same")
        scene, before, after = scene_of(step.done), run(step.show), run(step.done)
        assert not after.attention["encoder"].on[scene.layer].any()
        np.testing.assert_allclose(picture(after, scene), picture(before, scene), atol=1e-6)
        assert after.probabilities != pytest.approx(before.probabilities, abs=1e-6)


class TestFindTheBug:
    healthy = read_recording(BUGS_TASK)

    def broken(self, number, answer, variant):
        step = step_of(10, number, answer)
        assert step.show["page"] == {"section": "break", "variant": variant, "mystery": True}
        assert step.done["page"] == step.show["page"] | {"mystery": False}
        return read_recording(BUGS_TASK, variant)["frames"]

    def test_the_healthy_model_learns(self):
        last = self.healthy["frames"][-1]
        assert last["loss"] < 0.01 and last["accuracy"] > 0.95 and last["output"] == self.healthy["answer"]

    def test_no_positions_gives_the_right_digits_in_the_wrong_order(self):
        last, answer = self.broken(1, "Positions", "no_positions")[-1], self.healthy["answer"]
        assert last["output"] != answer and sorted(last["output"]) == sorted(answer) and last["loss"] > 0.5

    def test_no_causal_mask_gives_a_fine_loss_and_wrong_answers(self):
        last = self.broken(2, "causal mask", "no_causal_mask")[-1]
        assert last["loss"] < 0.01 and last["accuracy"] < 0.05
        ahead, healthy = (
            np.triu(unpack_half(frame["weights"]["decoder"]).mean(axis=1), 1)
            for frame in (last, self.healthy["frames"][-1])
        )
        assert (ahead.max(axis=(1, 2)) > 0.1).all() and not healthy.any()

    def test_layers_in_a_plain_list_never_learn_to_read_backwards(self):
        frames, digits = self.broken(3, "never trained", "plain_list"), len(self.healthy["answer"])
        assert frames[-1]["loss"] > 1 and len(frames[-1]["output"]) > 3 and len(set(frames[-1]["output"])) == 1
        assert not any("layers" in name for name, _ in build_toy("plain_list").named_parameters())

        def on_the_line(frame):
            weights = unpack_half(frame["weights"]["cross"])[-1].mean(axis=0)
            return np.mean(weights[:digits].argmax(axis=1) == np.arange(digits, 0, -1))

        assert max(map(on_the_line, frames)) < 0.5 and on_the_line(self.healthy["frames"][-1]) > 0.8

    def test_a_mask_on_the_wrong_axis_reads_padding_and_still_learns(self):
        last, healthy = self.broken(4, "may still hide", "mask_axis")[-1], self.healthy["frames"][-1]
        assert last["accuracy"] > healthy["accuracy"] - 0.03
        pad = self.healthy["source"].index("<pad>")
        read, unread = (unpack_half(each["weights"]["encoder"]).mean(axis=1)[:, :pad, pad] for each in (last, healthy))
        assert (read.max(axis=1) > 0.02).all() and not unread.any()


class TestMeaning:
    def test_the_nearest_tokens_to_a_number_are_numbers(self, ask):
        step = step_of(12, 1, "Other numbers")
        nearest = [word for word, _ in ask(meaning, step.done["scene"])["nearest"][0]]
        assert nearest[0] == quoted(step.predict)[-1] and "256 learned" in step.predict
        assert ask(meaning, step.show["scene"])["word"] == quoted(step.predict)[0]
        assert [set(quoted(choice)) & set(nearest) for choice in step.choices] == [set(), {"two", "five"}, set()]

    def test_two_meanings_share_an_embedding_and_drift_apart(self, ask):
        step = step_of(12, 2, "drifting apart")
        found = ask(meaning, step.done["scene"])
        likeness = found["second"]["similarity"]
        assert [found["word"], step.done["scene"]["other"]] == quoted(step.predict)
        assert likeness[0] == pytest.approx(1) and (np.diff(likeness) < -0.02).all()
        near = [{word for word, _ in each["nearest"][-1]} for each in (found, found["second"])]
        assert [each & set(quoted(step.explain)) for each in near] == [{"clock"}, {"watching"}]

    def test_one_meaning_stays_closer_than_two(self, ask):
        step = step_of(12, 3, "More alike")
        other, same = (ask(meaning, state["scene"])["second"]["similarity"][-1] for state in (step.show, step.done))
        assert other + 0.1 < same < 0.99 and step.done["scene"]["other"] == quoted(step.do)[0]
        first, second = (set(step.done["scene"][name].split()) for name in ("text", "other"))
        assert first & second == {"watch."}


class TestTheRestOfTheBlock:
    def switched_off(self, step):
        """The part that "Show me" switches off is the one that the student is told to choose, where they are."""
        [part], scene = scene_of(step.done).intervention.parts_off, scene_of(step.show)
        assert say(f"block.{part.name}.title") in quoted(step.do)
        assert (part.kind, part.layer) == (scene.kind, scene.layer)
        return part

    def test_the_feed_forward_network_has_twice_the_numbers_of_attention(self, host, ask):
        step = step_of(13, 1, "feed-forward")
        layer = host.model(scene_of(step.done).model).model.encoder.layers[0]
        feed, attention = (
            [sorted(each.shape) for each in part.parameters() if each.ndim == 2]
            for part in (layer.feed_forward, layer.self_attention)
        )
        assert (feed, attention) == ([[256, 1024]] * 2, [[256, 256]] * 4)
        assert [each["shape"][-1] for each in ask(anatomy.block, step.done["scene"])["tensors"]] == [1024, 256]

    def test_without_its_first_feed_forward_network_the_decoder_stutters(self, run):
        step = step_of(13, 2, "repeats words")
        self.switched_off(step)
        before, after = (re.findall(r"\w+", run(state).output) for state in (step.show, step.done))
        assert run(step.show).output == quoted(step.predict)[0]
        assert len(after) > len(before) and [word for word, _ in groupby(after)] == before

    def test_the_residual_path_matters_more_than_all_the_heads_beside_it(self, run):
        step = step_of(13, 3, "residual path")
        part = self.switched_off(step)
        headless = run(step.show, intervention=lab.Intervention(heads_off=[lab.Head(part.kind, part.layer)]))
        assert "Hund" in headless.output and not re.search("Hund|gesehen", run(step.done).output)
        assert chances(run(step.done)).mean() + 0.3 < chances(headless).mean()

    def test_the_last_norm_keeps_the_memory_small_and_an_early_one_is_made_up_for(self, run):
        step = step_of(13, 4, "is lost")
        part, before, after = self.switched_off(step), run(step.show), run(step.done)
        assert part.layer == len(before.attention["encoder"].weights) - 1
        assert not re.search("Ich|Hund|gesehen", after.output)
        sizes = [
            np.linalg.norm(before.tensors["encoder", part.layer, name][0], axis=1)
            for name in ("feed_residual", part.name)
        ]
        assert 2 < sizes[0].mean() / sizes[1].mean() < 3 and sizes[0].std() > 10 * sizes[1].std()
        assert run(step.show, intervention=lab.Intervention(parts_off=[replace(part, layer=0)])).output == before.output
