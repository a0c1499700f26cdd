"""Each bug is written into a right answer as a student would write it, and must be named, with nothing else."""

import pytest

STACKED = "torch.stack([angle.sin(), angle.cos()], dim=-1).flatten(1)"
ROOT = "math.sqrt(q.size(-1))"
FILL = "scores = scores.masked_fill(~mask, -math.inf)"
SPLIT = {"x.size(1), n_heads, -1).transpose(1, 2)": "n_heads, x.size(1), -1)"}
MERGE = {"x.transpose(1, 2).reshape": "x.reshape"}
PROJECTED = "self.w_q(x), self.w_k(context), self.w_v(context)"
CROSS = "cross_attention(y, memory, source_mask)"
CAUSAL = "causal_mask(x.size(1), x.device)"
ONES = "x.new_ones(x.size(1), x.size(1)).bool()"
BLOCKS = "EncoderBlock(config) for _ in range(config.encoder_layers)"
SELF = "self.norm_1(x + self.self_attention(x, x, mask))"
PRE_NORM = {SELF: "x + self.self_attention(self.norm_1(x), self.norm_1(x), mask)"}
FEED = "self.norm_2(y + self.feed_forward(y))"
SHUFFLE = "random.Random(seed).shuffle"


def masked_late(value):
    late = f"softmax(dim=-1)\n    weights = weights if mask is None else weights.masked_fill(~mask, {value})"
    return {FILL: "pass", "softmax(dim=-1)": late}


BUGS = [
    (1, "sin_cos_swapped", {"angle.sin(), angle.cos()": "angle.cos(), angle.sin()"}),
    (1, "sin_cos_concatenated", {STACKED: "torch.cat([angle.sin(), angle.cos()], dim=-1)"}),
    (1, "sin_cos_swapped sin_cos_concatenated", {STACKED: "torch.cat([angle.cos(), angle.sin()], dim=-1)"}),
    (1, "sin_only", {"angle.cos()": "angle.sin()"}),
    (1, "exponent_halved", {"2 * i /": "i /"}),
    (1, "exponent_doubled", {"arange(d_model // 2)": "arange(0, d_model, 2)"}),
    (1, "exponent_by_column", {"angle.cos()": "(position / 10000 ** ((2 * i + 1) / d_model)).cos()"}),
    (1, "exponent_floored", {"i / d_model": "i // d_model"}),
    (1, "exponent_brackets", {"10000.0 ** (2 * i / d_model)": "(10000.0 ** (2 * i) / d_model)"}),
    (1, "angle_multiplied", {"position /": "position *"}),
    (1, "wrong_base", {"10000": "1000"}),
    (1, "position_from_one", {"arange(length)": "arange(1, length + 1)"}),
    (1, "encoding_transposed", {"flatten(1)": "flatten(1).T"}),
    (1, "plot_data", {"encoding.numpy()": "encoding.abs().numpy()"}),
    (1, "plot_no_heatmap", {"Heatmap(z=encoding": "Scatter(y=encoding[0]"}),
    (1, "plot_titles", {'xaxis_title="dimension", ': ""}),
    (1, "plot_titles_swapped", {"encoding.numpy()": "encoding.T.numpy()"}),
    (2, "scale_d_model", {ROOT: "math.sqrt(q.size(1) * q.size(-1))"}),
    (2, "scale_d_k", {ROOT: "q.size(-1)"}),
    (2, "scale_none", {ROOT: "1"}),
    (2, "scale_length", {"q.size(-1)": "q.size(-2)"}),
    (2, "scale_multiplied", {"k.mT /": "k.mT *"}),
    (2, "scale_after_softmax", {ROOT: "1", "(dim=-1)": f"(dim=-1) / {ROOT}"}),
    (2, "scores_transposed", {"q @ k.mT": "k @ q.mT"}),
    (2, "softmax_axis", {"dim=-1": "dim=-2"}),
    (2, "softmax_axis", {"dim=-1": "dim=1"}),
    (2, "softmax_axis scale_none", {"dim=-1": "dim=0", ROOT: "1"}),
    (2, "no_softmax", {".softmax(dim=-1)": ""}),
    (2, "mask_inverted", {"~mask": "mask"}),
    (2, "mask_ignored", {"scores = scores.masked": "scores.masked"}),
    (2, "mask_zero_score", {"-math.inf": "-1e-9"}),
    (2, "mask_added", {FILL: "scores = scores + mask"}),
    (2, "mask_after_softmax", masked_late("0")),
    (2, "mask_after_softmax", masked_late("-math.inf")),
    (2, "mask_after_softmax", masked_late("-1e9")),
    (2, "results_swapped", {"weights @ v, weights": "weights, weights @ v"}),
    (2, "mix_keys", {"weights @ v": "weights @ k"}),
    (2, "differs hint.weights", {"q.size(-1)": "v.size(-1)"}),
    (3, "split_no_transpose", SPLIT),
    (3, "split_no_transpose", {"-1).transpose(1, 2)": "-1)"}),
    (3, "merge_no_transpose", MERGE),
    (3, "heads_interleaved", {"n_heads, -1).transpose(1, 2)": "-1, n_heads).permute(0, 3, 1, 2)"}),
    (3, "no_projections", {PROJECTED: "x, context, context"}),
    (3, "no_w_vo", {"self.w_v(context)": "context"}),
    (3, "projection_reused unused", {PROJECTED: "self.w_q(x), self.w_q(context), self.w_q(context)"}),
    (3, "no_w_vo", {"return self.w_o": "return "}),
    (3, "scale_d_model", {"q.size(-1)": "x.size(-1)"}),
    (3, "mask_on_heads", {"mask[:, None]": "mask"}),
    (3, "mask_inverted", {"~mask": "mask"}),
    (3, "softmax_axis", {"softmax(-1)": "softmax(2)"}),
    (3, "context_ignored", {"self.w_k(context)": "self.w_k(x)"}),
    (3, "projection_reused", {"(nn.Linear(d_model, d_model) for _ in range(4))": "[nn.Linear(d_model, d_model)] * 4"}),
    (3, "unrepeatable", {"self.w_q(x)": "nn.Linear(x.size(-1), x.size(-1))(x)"}),
    (3, "projection_reused unused", {"weights @ v": "weights.detach() @ v"}),
    (4, "mask_inverted", {"!=": "=="}),
    (4, "mask_inverted", {".tril()": ".triu(1)"}),
    (4, "mask_on_queries", {"None, None, :]": "None, :, None]"}),
    (4, "mask_on_heads", {"None, None, :]": "None, :]"}),
    (4, "mask_on_heads", {"padding_mask(ids) &": "padding_mask(ids)[:, 0] &"}),
    (4, "mask_batch_on_queries", {"[:, None, None, :]": ""}),
    (4, "padding_rows_blocked", {"padding_mask(ids) &": "padding_mask(ids) & padding_mask(ids).mT &"}),
    (4, "mask_dtype", {", dtype=torch.bool": ""}),
    (4, "mask_shape", {"ones(length, length": "ones(length, length + 1"}),
    (4, "causal_one_ahead", {".tril()": ".tril(1)"}),
    (4, "causal_hides_self", {".tril()": ".tril(-1)"}),
    (4, "causal_backwards", {".tril()": ".triu()"}),
    (4, "no_causal", {" & causal_mask(ids.size(1))": ""}),
    (4, "no_padding", {"padding_mask(ids) & ": ""}),
    (4, "masks_or", {" & ": " | "}),
    (5, "norm_axis", {"dim=-1": "dim=1"}),
    (5, "norm_axis", {"dim=-1": "dim=0"}),
    (5, "norm_axis", {"dim=-1": "dim=(1, 2)"}),
    (5, "norm_unbiased", {"correction=0, ": ""}),
    (5, "norm_no_root", {".sqrt()": ""}),
    (5, "norm_eps", {"(variance + self.eps).sqrt()": "(variance.sqrt() + self.eps)"}),
    (5, "norm_no_weight", {" + self.bias": ""}),
    (5, "no_relu", {".relu()": ""}),
    (5, "relu_last", {".relu())": ").relu()"}),
    (5, "no_residual", {"(x + self.self": "(self.self", "(y + ": "("}),
    (5, "no_residual_attention", {"(x + self.self": "(self.self"}),
    (5, "no_residual_feed", {"(y + ": "("}),
    (5, "residual_stale", {"(y + ": "(x + "}),
    (5, "one_norm", {"return self.norm_2": "return self.norm_1"}),
    (5, "no_norm", {"return self.norm_2": "return "}),
    (5, "norm_before_sum", {"self.norm_1(x + ": "x + self.norm_1(", "self.norm_2(y + ": "y + self.norm_2("}),
    (5, "in_place", {SELF: "self.norm_1(x.add_(self.self_attention(x, x, mask)))"}),
    (5, "backward", {f"return {FEED}": "y += self.feed_forward(y)\n        return self.norm_2(y)"}),
    (5, "plain_list", {"nn.ModuleList": "list"}),
    (5, "stack_shared", {BLOCKS: "[EncoderBlock(config)] * config.encoder_layers"}),
    (5, "stack_count", {"config.encoder_layers": "6"}),
    (5, "stack_not_chained", {"layer(output,": "layer(x,"}),
    (5, "stack_first_only", {"output = layer(": "return layer("}),
    (6, "no_causal", {CAUSAL: ONES}),
    (6, "causal_one_ahead", {CAUSAL: f"{ONES}.tril(1)"}),
    (6, "causal_hides_self", {CAUSAL: f"{ONES}.tril(-1)"}),
    (6, "mask_inverted", {CAUSAL: f"~{CAUSAL}"}),
    (6, "source_mask_on_target", {CAUSAL: "source_mask"}),
    (6, "cross_sides_swapped", {CROSS: "cross_attention(memory, y, source_mask)"}),
    (6, "cross_from_target", {CROSS: "cross_attention(y, y, source_mask)"}),
    (6, "cross_from_target cross_causal", {CROSS: "cross_attention(y, y, mask)"}),
    (6, "cross_stale_queries", {CROSS: "cross_attention(x, memory, source_mask)"}),
    (6, "cross_unmasked", {CROSS: "cross_attention(y, memory, source_mask | True)"}),
    (6, "one_attention unused", {CROSS: "self_attention(y, memory, source_mask)"}),
    (6, "no_residual_cross", {"(y + ": "("}),
    (6, "plain_list", {"nn.ModuleList": "list"}),
    (7, "attribution_kept", {"[:2]": ""}),
    (7, "attribution_kept", {'"\\t")[:2]': '"\\t", 1)'}),
    (7, "languages_swapped", {"[:2]": "[1::-1]"}),
    (7, "line_end_kept", {"splitlines()": "splitlines(True)"}),
    (7, "leak_english", {'pair[0].lower().rstrip(".!?")': "pair"}),
    (7, "leak_near", {".lower()": ""}),
    (7, "leak_near", {'.rstrip(".!?")': ""}),
    (7, "split_unshuffled", {SHUFFLE: "len"}),
    (7, "split_unseeded", {"Random(seed)": "Random()"}),
    (7, "split_seed_ignored", {"Random(seed)": "Random(0)"}),
    (7, "split_share", {"share * len": "0.01 * len"}),
    (7, "no_positions", {" + positional_encoding(*x.shape[1:])": ""}),
    (7, "no_positions", {"self.embed(target)": "self.embedding(target)"}),
    (7, "padding_leaks", {"memory, mask))": "memory, mask | True))"}),
    (7, "source_ignored", {"memory, mask))": "memory * 0, mask))"}),
    (7, "model_softmax", {"memory, mask))": "memory, mask)).softmax(-1)"}),
    (7, "borrowed", {"from ex5_encoder": "from attention_lab.model"}),
    (7, "target_not_shifted", {"target[:, :-1]": "target", "target[:, 1:]": "target"}),
    (7, "padding_counted", {", ignore_index=PAD": ""}),
    (7, "gradients_kept", {"optimiser.zero_grad()": "pass"}),
    (7, "loss_softmax", {"logits.flatten": "logits.softmax(-1).flatten"}),
    (8, "no_update", {"optimiser.step()": "pass"}),
    (8, "padding_leaks", {"(x * real).sum(1) / real.sum(1)": "x.mean(1)"}),
    (8, "breaks_kept", {'.replace("<br />", " ")': ""}),
    (8, "breaks_glue", {'"<br />", " "': '"<br />", ""'}),
    (8, "spaces_kept", {'" ".join(path': "(path", '" ").split())': '" "))'}),
    (8, "labels_short", {"split()), label)": "split()), name)"}),
    (8, "unsup_kept", {'"neg": "negative"': '"neg": "negative", "unsup": "negative"'}),
    (8, "leak_review", {"list(dict(reviews).items())": "reviews"}),
    (8, "split_unshuffled", {SHUFFLE: "len"}),
    (8, "split_swapped", {"rows[count:], rows[:count]": "rows[:count], rows[count:]"}),
    (8, "split_rows", {"rows[count:]": "rows[count + 1 :]"}),
]


@pytest.mark.parametrize(("number", "names", "edits"), BUGS, ids=[f"ex{number}-{names}" for number, names, _ in BUGS])
def test_the_bug_is_named(diagnosis, number, names, edits):
    assert diagnosis(number, edits) == set(names.split())


def test_a_split_and_a_merge_that_undo_each_other_are_still_named_in_the_layer(findings):
    assert "split_no_transpose" in findings(3, SPLIT | MERGE)["MultiHeadAttention"].keys


def test_a_step_that_clips_its_gradients_is_not_wrong(findings):
    clipped = {"optimiser.step()": "nn.utils.clip_grad_norm_(model.parameters(), 0.01); optimiser.step()"}
    assert findings(8, clipped)["train_step"].status == "unchecked"


def test_pre_norm_is_right_with_a_remark(findings):
    found = findings(5, PRE_NORM | {FEED: "y + self.feed_forward(self.norm_2(y))"})["EncoderBlock"]
    assert found.status == "right" and "pre-norm" in found.text
