"""Work written as courses and tutorials write it is accepted, and its mistakes are still named."""

import pytest

FILL = "scores.masked_fill(mask == 0, -1e9)"
RESULTS = "torch.matmul(weights, v), weights"
DEF = "def scaled_dot_product_attention(q, k, v, mask=None):"
ADD = "x + self.pe[None, : x.size(1)]"
HEAD_AXIS = {"(mask == 0": "(mask.unsqueeze(1) == 0"}
SELF_ONLY = {"q, k, v, mask=None):": "x, mask=None):\n        q = k = v = x"}
LINEARS = "self.fc_out, self.W_v, self.W_k, self.W_q ="
SHAPES = [("d_model", "d_model"), ("d_model", "hidden_dim"), ("hidden_dim", "d_model")]
MODULE = """
class ScaledDotProductAttention(torch.nn.Module):
    def __init__(self, temperature):
        super().__init__()
        self.temperature = temperature

    def forward(self, query, key, value, mask=None):
        return inner(query / self.temperature, key, value, mask)

def inner(q, k, v, mask):"""
FUNCTION = """
def get_sinusoid_encoding_table(d_model, n_position):
    return Table(d_model).pe[None, :n_position].numpy()

class Table"""
RIGHT = {
    "encoding with the length first": (1, {ADD: "x + self.pe[: x.size(0), None]"}),
    "encoding added in place": (1, {ADD: "x.add_(self.pe[: x.size(1)])"}),
    "encoding of ids": (1, {f"return self.dropout({ADD})": "_, length = x.shape\n        return self.pe[:length]"}),
    "encoding of a length": (1, {"self, x": "self, seq_len", ADD: "self.pe[:seq_len]"}),
    "encoding as a function": (1, {"class PositionalEncoding": FUNCTION}),
    "arithmetic on the mask": (2, {FILL: "scores + (1 - mask) * -1e9"}),
    "only the output": (2, {RESULTS: "torch.matmul(weights, v)"}),
    "no head axis": (2, {"matmul(q, k.transpose(-2, -1))": "bmm(q, k.transpose(1, 2))", "dim=-1": "dim=2"}),
    "attention adds the head axis": (2, HEAD_AXIS),
    "d_k and dropout": (2, {"v, mask=None": "v, d_k, dropout=None, mask=None", "q.size(-1)": "d_k"}),
    "attention as a module": (2, {DEF: MODULE, " / q.size(-1) ** 0.5": ""}),
    "beside the blank stub": (2, {DEF: f"def attention(q, k, v, mask=None):\n    raise NotImplementedError\n{DEF}"}),
    "the layer adds the head axis": (3, HEAD_AXIS),
    "only self-attention": (3, SELF_ONLY),
    "True blocks": (2, {"mask == 0": "mask"}),
    "values first": (3, {"self, q, k, v": "self, v, k, q"}),
    "weights returned too": (3, {"self.h * self.d_k))": "self.h * self.d_k)), scores"}),
    "a list of linears": (
        3,
        {LINEARS + " ": "self.linears = nn.ModuleList"}
        | {f"self.{name}(": f"self.linears[{index}](" for index, name in enumerate(("W_q", "W_k", "W_v", "fc_out"))},
    ),
    "lazy layers": (5, {f"Linear({size}, {to})": f"LazyLinear({to})" for size, to in SHAPES}),
    "the encoder's attention adds the head axis": (5, HEAD_AXIS),
    "the decoder's attention adds the head axis": (6, HEAD_AXIS),
}
BUGS = [
    (1, "sin_cos_swapped", {"angle.sin(), angle.cos()": "angle.cos(), angle.sin()"}),
    (1, "angle_multiplied", {"-math.log": "math.log"}),
    (2, "scale_none", {" / q.size(-1) ** 0.5": "", RESULTS: "torch.matmul(weights, v)"}),
    (2, "scale_d_model", {"q.size(-1)": "(q.size(1) * q.size(-1))"}),
    (2, "mask_zero_score", {FILL: "scores * mask"}),
    (2, "scale_d_k", {FILL: "scores + (1 - mask) * -1e9", " ** 0.5": ""}),
    (3, "split_no_transpose", {"-1, self.h, self.d_k).transpose(1, 2)": "self.h, -1, self.d_k)"}),
    (3, "merge_no_transpose", {"heads.transpose(1, 2)": "heads"}),
    (3, "scale_d_model", {"self.d_k**0.5": "(self.h * self.d_k) ** 0.5", **HEAD_AXIS}),
    (3, "no_w_vo", {"return self.fc_out": "return "}),
    (3, "softmax_axis", {"softmax(-1)": "softmax(-2)", **SELF_ONLY}),
    (4, "causal_one_ahead", {"triu(1)": "triu(2)"}),
    (5, "norm_no_weight", {" + self.beta": ""}),
    (5, "no_relu", {"nn.ReLU(), ": ""}),
    (5, "scale_none", {" / self.d_k**0.5": ""}),
    (5, "no_residual_feed", {"(y + ": "("}),
    (5, "one_norm", {"return self.ffn_norm": "return self.attn_norm"}),
    (5, "plain_list", {"nn.ModuleList": "list"}),
    (6, "source_mask_on_target cross_causal", {"tgt_mask=None, src_mask=None": "src_mask, tgt_mask"} | {
        "x, tgt_mask))": "x, src_mask))", "enc_output, src_mask))": "enc_output, tgt_mask))"
    }),
    (6, "cross_from_target", {"y, enc_output, enc_output": "y, y, y"}),
    (6, "stack_shared", {"copy.deepcopy(layer)": "layer"}),
]  # fmt: skip


def wrong_parts(found):
    return {part: each.text for part, each in found.items() if each.status != "right"}


@pytest.mark.parametrize("number", range(1, 7))
def test_a_tutorials_names_pass_and_tell_which_exercise_it_is(report, written, number):
    path = written(number, way="usual")
    output = report(path.rename(path.with_name("hw.py")))
    assert f"{path.stem} right" in output and " wrong " not in output


@pytest.mark.parametrize("case", RIGHT)
def test_another_signature_passes(findings, case):
    assert wrong_parts(findings(*RIGHT[case], way="usual")) == {}


@pytest.mark.parametrize(("number", "names", "edits"), BUGS, ids=[f"ex{number}-{names}" for number, names, _ in BUGS])
def test_the_bug_is_still_named(diagnosis, number, names, edits):
    assert diagnosis(number, edits, "usual") == set(names.split())


def test_a_split_inside_the_layer_keeps_its_mark_when_only_the_scale_is_wrong(findings):
    assert list(wrong_parts(findings(3, {" / self.d_k**0.5": ""}, "usual"))) == ["MultiHeadAttention"]


def test_importing_torchs_own_function_is_no_answer(report, tmp_path):
    (path := tmp_path / "ex2_attention.py").write_text("from torch.nn.functional import scaled_dot_product_attention")
    assert "not checked attention" in report(path)


def test_a_design_that_the_checker_does_not_know_or_cannot_call_is_not_wrong(findings):
    distance = "(q @ k.mT / self.d_k**0.5 - (q.new_ones(q.size(2), 1) * q.new_ones(k.size(2)).cumsum(0)))"
    needs_more = {"mask=None):": "mask=None):\n        self.cache.append(q)"}
    for edits, reason in (({"(q @ k.mT / self.d_k**0.5)": distance}, "valid design"), (needs_more, "cache")):
        found = findings(3, edits, "usual")["MultiHeadAttention"]
        assert found.status == "unchecked" and reason in found.text


UNSCALED, DROPOUT = {" / self.d_k**0.5": ""}, "self.dropout = nn.Dropout(dropout)"
BLOCK, BODY = "self.attn, self.attn_norm =", "y = self.attn_norm(src + self.attn(src, src, src, src_mask))"
UNUSUAL = {
    "W_Q starts smaller": UNSCALED | {DROPOUT: f"{DROPOUT}; self.W_q.weight.data /= self.d_k**0.5"},
    "the stack makes W_Q smaller": UNSCALED
    | {"range(num_layers))": "range(num_layers)); [nn.init.normal_(b.attn.W_q.weight, std=0.04) for b in self.blocks]"},
    "position biases": UNSCALED | {DROPOUT: f"{DROPOUT}; self.biases = nn.Embedding(32, num_heads)"},
    "a gate that starts shut": {
        BLOCK: f"self.gate = nn.Parameter(torch.zeros(1)); {BLOCK}",
        BODY: "y = src + self.gate * self.attn(*[self.attn_norm(src)] * 3, src_mask)",
        "self.ffn_norm(y + self.ffn(y))": "y + self.ffn(self.ffn_norm(y))",
    },
    "a norm that is a function": {"self.ffn_norm(y + self.ffn(y))": "torch.layer_norm(y + self.ffn(y), y.shape[2:])"},
}


@pytest.mark.parametrize("case", UNUSUAL)
def test_a_block_that_only_looks_like_a_known_mistake_is_not_wrong(findings, case):
    found = findings(5, UNUSUAL[case], "usual")["EncoderBlock"]
    assert found.status == "unchecked"
    assert found.keys[0] == ("scale_in_weights" if UNSCALED.items() <= UNUSUAL[case].items() else "unknown_design")


def test_a_norm_without_weights_may_serve_twice(findings):
    edits = {BODY: BODY.replace("attn_norm", "ffn_norm"), "dropout), LayerNormalization(d_model)": "dropout), NORM"}
    for affine, keys in ((False, ()), (True, ("one_norm",))):
        norm = {"NORM": f"nn.LayerNorm(d_model, elementwise_affine={affine})"}
        assert findings(5, edits | norm, "usual")["EncoderBlock"].keys == keys


def test_a_mask_for_the_loss_and_rotary_tables_are_not_taken_for_wrong_parts(report, tmp_path):
    (path := tmp_path / "model.py").write_text(
        "import torch\n"
        "def real(ids): return (ids != 0).unsqueeze(-1)\n"
        "def rotary(length, dim):\n"
        "    angle = torch.arange(length)[:, None] / 10000 ** (torch.arange(dim) // 2 * 2 / dim)\n"
        "    return angle.cos(), angle.sin()\n"
    )
    assert " wrong " not in report(path)


def test_a_class_that_exits_when_it_is_built_costs_no_other_part(findings):
    exits = "class Odd(nn.Module):\n    def __init__(self): raise SystemExit\n\nclass TransformerEncoder"
    assert wrong_parts(findings(5, {"class TransformerEncoder": exits}, "usual")) == {}


def test_a_library_that_the_teacher_lacks_is_not_the_students_mistake(findings):
    found = findings(2, {"import math": "import not_installed as math"})["attention"]
    assert found.status == "unchecked" and "not_installed" in found.text
