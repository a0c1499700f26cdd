"""States, the lens, patching, nearest words and attribution on wrapped modules, against hooks written by hand."""

from itertools import product

import numpy as np
import pytest
import torch
import torch.nn.functional as F
from torch import nn

import attention_lab as lab
from attention_lab.ui.serving.host import Host
from attention_lab.ui.tabs import explore

from . import designs, styles
from .styles import D_K, HEADS, WIDTH, WORDS

pytestmark = pytest.mark.filterwarnings("ignore:enable_nested_tensor")
IDS, OTHER = torch.tensor([[4, 5, 6, 7]]), torch.tensor([[4, 9, 6, 7]])


@torch.no_grad()
def outputs_of(parts, run):
    seen = []
    hooks = [part.register_forward_hook(lambda _, __, output: seen.append(output)) for part in parts]
    run()
    for hook in hooks:
        hook.remove()
    return seen


class OwnNorm(nn.Module):
    def __init__(self):
        super().__init__()
        self.gain, self.shift = nn.Parameter(torch.rand(WIDTH) + 0.5), nn.Parameter(torch.randn(WIDTH))

    def forward(self, x):
        return self.gain * (x - x.mean(-1, keepdim=True)) / (x.std(-1, keepdim=True) + 1e-6) + self.shift


def with_own_norms(module):
    for block in (*module.encoder.blocks, *module.decoder.blocks):
        block.norms = nn.ModuleList(OwnNorm() for _ in block.norms)
    return module


@pytest.fixture(scope="module")
def gpt():
    torch.manual_seed(0)
    return lab.wrap(designs.HandedItsMask().eval(), WORDS)


@pytest.mark.parametrize(
    "make",
    [
        designs.MakesItsMasks,
        designs.SeparateGenerator,
        designs.FixedTranslator,
        lambda: with_own_norms(designs.NoForward()),
    ],
)
def test_the_states_are_each_stacks_input_and_each_layers_output(make):
    module = make().eval()
    parts = [module.source_words, *module.encoder.blocks, module.target_words, *module.decoder.blocks]
    seen = outputs_of(parts, lambda: module.usual(IDS, torch.tensor([[2, 8]])))
    states = lab.wrap(module, WORDS).run(IDS, target=[2, 8, 3], states=True).hidden_states
    np.testing.assert_allclose(states["encoder"], torch.cat(seen[:3])[:, :4], atol=1e-5)
    np.testing.assert_allclose(states["decoder"], torch.cat(seen[3:])[:, :2], atol=1e-5)


def with_copies(block, x):
    kept = x.clone()
    x = block.norms[0](block.attention(x, x) + kept)
    kept = x.clone()
    return block.norms[1](block.feed(x) + kept)


def with_deep_norm(block, x):
    x = block.norms[0](2 * x + block.attention(x, x))
    return block.norms[1](2 * x + block.feed(x))


def with_one_norm_after(block, x):
    x = x + block.attention(*[block.norms[0](x)] * 2)
    return block.norms[1](x + block.feed(x))


def with_experts(block, x):
    """How many additions it makes depends on the text."""
    x = x + block.attention(x, x)
    chosen, fed = block.router(x).max(dim=-1).indices, torch.zeros_like(x)
    for number in chosen.unique().tolist():
        fed[chosen == number] += block.experts[number](x[chosen == number])
    return x + fed


def side_by_side(block, x):
    normed = block.norms[0](x)
    return x + block.attention(normed, normed) + block.feed(normed)


def side_by_side_feed_first(block, x):
    normed = block.norms[0](x)
    return x + block.feed(normed) + block.attention(normed, normed)


def with_no_feed(block, x):
    return block.norms[0](x + block.attention(x, x))


def with_feed_first(block, x):
    x = x + block.feed(x)
    return x + block.attention(x, x)


def with_norms_on_the_way(block, x):
    x = block.norms[0](x)
    x = block.norms[1](x + block.attention(x, x))
    return x + block.feed(x)


class Rewired(designs.Block):
    def __init__(self, wiring):
        super().__init__(None, None, False, False, False)
        self.wiring, self.router = wiring, nn.Linear(WIDTH, 9)
        self.experts = nn.ModuleList(styles.feed_forward() for _ in range(9))

    def forward(self, x):
        return self.wiring(self, x)


@pytest.mark.parametrize(
    ("wiring", "layers"),
    [
        *product([side_by_side, side_by_side_feed_first, with_no_feed], [1, 2]),
        *product([with_copies, with_deep_norm, with_one_norm_after, with_experts], [2]),
        *product([with_feed_first, with_norms_on_the_way], [2]),
    ],
)
def test_the_states_are_found_however_a_layer_is_wired(wiring, layers):
    module = styles.Custom(nn.Sequential(*(Rewired(wiring) for _ in range(layers)))).eval()
    seen = outputs_of([module.embedding, *module.mix], lambda: module(IDS[:, :2]))
    model = lab.wrap(module, WORDS)
    np.testing.assert_allclose(model.run("a b", states=True).hidden_states["encoder"], torch.cat(seen), atol=1e-5)
    if wiring is with_experts:
        assert "experts" not in repr(lab.diagnose(model))


def test_the_states_of_torchs_own_layers_are_found_with_the_tokens_first():
    module = designs.TorchLanguageModel().eval()
    seen = outputs_of(module.encoder.layers, lambda: module(IDS.T))
    states = lab.wrap(module, WORDS).run(IDS, new_tokens=1, states=True).hidden_states["decoder"]
    np.testing.assert_allclose(states[1:], torch.stack(seen)[:, :, 0], atol=1e-5)


@torch.no_grad()
def test_the_lens_and_the_nearest_words_read_each_layers_output(gpt):
    module = gpt.model
    seen = torch.cat(outputs_of(module.layers.blocks, lambda: module.usual(IDS, None)))
    best = module.head(module.norm(seen)).softmax(dim=-1).max(dim=-1)
    lens = lab.logit_lens(gpt, IDS, new_tokens=1)
    assert (lens.ids == best.indices.numpy()).all()
    np.testing.assert_allclose(lens.probabilities, best.values, atol=1e-5)
    table = module.words.words.weight
    cosines = F.cosine_similarity(seen[1, 2], table - table.mean(dim=0), dim=-1)
    word, cosine = lab.nearest_words(gpt, "a b c d", "c", new_tokens=1)[2][0]
    assert (word, cosine) == (WORDS[cosines.argmax()], pytest.approx(cosines.max().item(), abs=1e-5))


@torch.no_grad()
def test_patching_is_what_a_hook_on_w_o_gives(gpt):
    module, found = gpt.model, lab.patching(gpt, "a b c d", "a f c d", answer="a", rival="b", new_tokens=1)
    w_o, kept, columns = module.layers.blocks[0].attention.w_o, [], slice(D_K, 2 * D_K)

    def lead(ids, hook=lambda *_: None):
        with w_o.register_forward_pre_hook(hook):
            logits = module.usual(ids, None)[0, -1]
        return float(logits[4] - logits[5])

    def patch(_, given):
        given[0][..., columns] = kept[0][..., columns]

    first, other = lead(IDS, lambda _, given: kept.append(given[0])), lead(OTHER)
    assert found.heads["decoder"][0, 1] == pytest.approx((lead(OTHER, patch) - other) / (first - other), abs=1e-3)


def test_attribution_is_each_parts_output_through_the_last_norm(gpt):
    module, found = gpt.model, lab.attribution(gpt, "a b c d", answer="a", rival="b", new_tokens=1)
    block, merged = module.layers.blocks[1], []
    with block.attention.w_o.register_forward_pre_hook(lambda _, given: merged.append(given[0][0, -1])):
        fed, last = (each[0, -1] for each in outputs_of([block.feed, block], lambda: module.usual(IDS, None)))
    direction = (module.head.weight[4] - module.head.weight[5]) * module.norm.weight / last.std(correction=0)
    heads = (block.attention.w_o.weight * merged[0]).unflatten(1, (HEADS, D_K)).sum(dim=-1).T
    np.testing.assert_allclose(
        found.heads["decoder"][1], ((heads - heads.mean(1, True)) @ direction).detach(), atol=1e-4
    )
    assert found.feed_forward[1] == pytest.approx(((fed - fed.mean()) @ direction).item(), abs=1e-4)


@pytest.mark.parametrize(
    "make",
    [
        pytest.param(designs.TorchTranslator, marks=pytest.mark.full),
        designs.TorchClassifier,
        designs.FixedGPT,
        styles.GPT,
        lambda: styles.Classifier(attention=styles.HeadByHead, outputs=1),
        lambda: with_own_norms(designs.NoForward()),
    ],
)
def test_the_parts_sum_to_the_lead_in_other_designs(make):
    model = lab.wrap(make(), WORDS)
    found = lab.attribution(model, "a b c", **({"target": "d"} if "cross" in model.sizes else {}))
    assert found.total == pytest.approx(found.difference, abs=1e-3)
    assert all(each.all() for each in found.heads.values())


@pytest.mark.parametrize(
    ("make", "measure", "words"),
    [
        (lambda: styles.Custom(styles.attend), lab.logit_lens, "In Custom, an attention's output is not added"),
        (lambda: designs.Segments("same_input"), lab.logit_lens, "does not read the output of the layer before"),
        (lambda: styles.Custom(lambda x: x + styles.attend(x)), lab.attribution, "no output matrix"),
    ],
)
def test_a_measure_that_cannot_apply_gives_the_models_own_reason(make, measure, words):
    with pytest.raises(lab.InputError, match=words):
        measure(lab.wrap(make(), WORDS), "a b c")


class Widened(nn.Module):
    """Its states are twice as wide as its table's rows."""

    def __init__(self):
        super().__init__()
        self.model = styles.Custom(lambda x: self.narrow(self.layer(self.widen(x))))
        self.widen, self.narrow = nn.Linear(WIDTH, 2 * WIDTH), nn.Linear(2 * WIDTH, WIDTH)
        self.layer = nn.TransformerEncoderLayer(2 * WIDTH, HEADS, batch_first=True)

    def forward(self, ids):
        return self.model(ids)


def test_nearest_words_are_offered_only_where_a_table_fits_the_states(gpt):
    model = lab.wrap(Widened().eval(), WORDS)
    assert gpt.can.nearest_words and model.can.states and not model.can.nearest_words
    with pytest.raises(lab.InputError):
        lab.nearest_words(model, "a b c", "b")


class Pooling(designs.Classifying):
    def __init__(self, pool):
        super().__init__()
        self.pool = pool

    def forward(self, ids):
        return self.head(self.pool(self.layers(self.words(ids), designs.real(ids))))


@pytest.mark.parametrize(
    ("pool", "rows"), [(lambda x: x[:, 0], [0]), (lambda x: x[:, -1], [3]), (lambda x: x.mean(dim=1), [0, 1, 2, 3])]
)
def test_a_classifiers_attention_is_taken_from_the_tokens_that_it_answers_from(pool, rows, received):
    model = lab.wrap(Pooling(pool).eval(), WORDS)
    run = model.run(text := " ".join(WORDS[4:8]))
    read = run.attention["encoder"].weights[:, :, rows].mean(axis=2)
    by_place = sorted(lab.sources(model, text), key=lambda source: source.start)
    np.testing.assert_allclose([source.attention for source in by_place], read.mean(axis=(0, 1)), atol=1e-6)
    assert lab.logit_lens(model, text).read == [" … ".join(dict.fromkeys(WORDS[4 + rows[at]] for at in (0, -1)))]
    drawer = received(Host({"own": model}).answer(explore.hiding, {"model": "own", "text": text})["data"])
    assert drawer["read_from"] == rows
    hiding = {"model": "own", "text": text, "intervention": {"hidden": [{"stack": "encoder", "position": 3}]}}
    notices = Host({"own": model}).answer(explore.every_head, hiding)["data"]["outcome"]["notices"]
    assert ("still_counts" in notices) == (3 in rows)
    np.testing.assert_allclose(drawer["attention"][:, :HEADS, 0], read, atol=1e-6)


class ResidualHead(Pooling):
    def __init__(self, pool, layers):
        super().__init__(lambda x: pool(x, self.extra))
        self.layers, self.extra = designs.Layers(None, pre_norm=True), styles.feed_forward()
        del self.layers.blocks[layers:]


@pytest.mark.parametrize("layers", [1, 2])
@pytest.mark.parametrize("pool", [lambda x, f: (x + f(x))[:, 0], lambda x, f: x[:, 0] + f(x[:, 0])])
def test_a_residual_sum_after_the_layers_is_no_part_of_the_last(pool, layers):
    module = ResidualHead(pool, layers).eval()
    seen = outputs_of([module.words, *module.layers.blocks], lambda: module(IDS))
    states = lab.wrap(module, WORDS).run(IDS, states=True).hidden_states["encoder"]
    np.testing.assert_allclose(states, torch.cat(seen), atol=1e-5)


class ScaleFirst(nn.Module):
    def forward(self, x):
        return x.square().mean(-1, keepdim=True).rsqrt() * x


class Convolving(nn.Sequential):
    def __init__(self):
        super().__init__(nn.Conv1d(WIDTH, 20, 1), nn.ReLU(), nn.Conv1d(20, WIDTH, 1))

    def forward(self, x):
        return super().forward(x.mT).mT


@torch.no_grad()
@pytest.mark.parametrize("norm", [lambda: nn.RMSNorm(WIDTH), ScaleFirst])
@pytest.mark.parametrize("feed", [styles.feed_forward, Convolving])
def test_attribution_follows_any_rms_norm_and_a_convolving_feed_forward(norm, feed):
    last_norm = norm()
    module = Pooling(lambda x: last_norm(x)[:, 0]).eval()
    module.layers = designs.Layers(None, pre_norm=True).eval()
    for block in (blocks := module.layers.blocks):
        block.feed = feed().eval()
    *fed, last = (each[0, 0] for each in outputs_of([blocks[0].feed, blocks[1].feed, blocks[1]], lambda: module(IDS)))
    found = lab.attribution(lab.wrap(module, WORDS), IDS, answer=0, rival=1)
    direction = (module.head.weight[0] - module.head.weight[1]) / last.square().mean().sqrt()
    np.testing.assert_allclose(found.feed_forward, torch.stack(fed) @ direction, atol=1e-4)


class TaggerWithItsOwnToken(designs.Classifying):
    def __init__(self):
        super().__init__()
        self.token = nn.Parameter(torch.randn(WIDTH))

    def forward(self, ids):
        return self.head(self.layers(torch.cat([self.token.expand(len(ids), 1, -1), self.words(ids)], dim=1)))[:, 1:]


def test_the_lens_of_a_tagger_that_adds_a_token_puts_each_tag_under_its_word():
    module = TaggerWithItsOwnToken().eval()
    lens = lab.logit_lens(lab.wrap(module, WORDS, labels=["a", "b", "c"]), IDS)
    assert lens.read == list(WORDS[4:8])
    assert lens.ids[-1].tolist() == module(IDS)[0].argmax(dim=-1).tolist()


def test_each_word_is_marked_with_its_tag_and_added_padding_gets_none():
    model = lab.wrap(Pooling(lambda x: x).eval(), WORDS, labels=["a", "b", "c"])
    run = model.run(IDS, pad_to=8)
    assert run.output == model.run(IDS).output
    marked = [(run.source.text[mark.start : mark.end], mark.label) for mark in run.marks]
    assert marked == list(zip(WORDS[4:8], run.output.split(), strict=True))


class ByEinsum(nn.Module):
    """As TransformerLens's tutorials write a layer: bare parameters, with an axis for the heads."""

    def __init__(self):
        super().__init__()
        self.w_qkv, self.w_o = (
            nn.Parameter(torch.randn(3, HEADS, WIDTH, D_K)),
            nn.Parameter(torch.randn(HEADS, D_K, WIDTH)),
        )
        self.w_in, self.w_out = nn.Parameter(torch.randn(WIDTH, 20)), nn.Parameter(torch.randn(20, WIDTH))

    def parts(self, x):
        q, k, v = torch.einsum("bnd,chde->cbhne", x, self.w_qkv) / 4
        heads = (q @ k.mT).softmax(dim=-1) @ v
        attended = x + torch.einsum("bhne,hed->bnd", heads, self.w_o)
        return heads, attended, (attended @ self.w_in).relu() @ self.w_out

    def forward(self, x):
        _, attended, fed = self.parts(x)
        return attended + fed


@torch.no_grad()
def test_matrices_that_are_bare_parameters_have_their_arithmetic_and_their_attribution():
    module = styles.Custom(layer := ByEinsum()).eval()
    model, (heads, _, fed) = lab.wrap(module, WORDS), layer.parts(module.embedding(IDS))
    np.testing.assert_array_equal(model.run(IDS, details=True).attention["encoder"].details.w_o[0], layer.w_o)
    found, direction = lab.attribution(model, IDS, answer=4, rival=5), module.output.weight[4] - module.output.weight[5]
    np.testing.assert_allclose(found.heads["encoder"][0], (heads[0] @ layer.w_o)[:, 0] @ direction, atol=1e-3)
    assert found.feed_forward[0] == pytest.approx(float(fed[0, 0] @ direction), abs=1e-3)
