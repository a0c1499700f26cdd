"""Whole models as students hand them in: each is called in its own way. `bug` plants one mistake in the shared parts.

`usual(source, target)` calls a design as its own training would, on [batch, length] ids.
"""

import math
from types import SimpleNamespace

import torch
import torch.nn.functional as F
from torch import nn

from .styles import D_K, END, HEADS, PAD, SIZE, START, WIDTH, WORDS, feed_forward, lower_triangle, sinusoids

FIXED = 12


def keep_true(scores, mask):
    return scores.masked_fill(mask == 0, -1e9)


def block_true(scores, mask):
    return scores.masked_fill(mask, -math.inf)


def block_one(scores, mask):
    return scores + mask * -1e9


def add(scores, mask):
    return scores + mask


def without_heads_axis(apply):
    return lambda scores, mask: apply(scores, mask.unsqueeze(1))


def keys_alone(apply):
    return lambda scores, mask: apply(scores, mask[:, None, None, :])


def by_lengths(scores, lengths):
    """A length for each sentence, or for each query."""
    lengths = lengths[:, None, :, None] if lengths.ndim == 2 else lengths[:, None, None, None]
    return scores.masked_fill(torch.arange(scores.size(-1)) >= lengths, -1e6)


class Attention(nn.Module):
    def __init__(self, bug, masking, causal):
        super().__init__()
        self.w_q, self.w_k, self.w_v, self.w_o = (nn.Linear(WIDTH, WIDTH) for _ in range(4))
        self.bug, self.masking, self.causal = bug, masking, causal

    def split(self, x):
        if self.bug == "split":
            return x.view(len(x), HEADS, -1, D_K)
        return x.view(len(x), -1, HEADS, D_K).transpose(1, 2)

    def forward(self, x, context, mask=None):
        q, v = self.split(self.w_q(x)), self.split(self.w_v(context))
        k = self.split((self.w_q if self.bug == "k_from_q" else self.w_k)(context))
        scores = q @ k.transpose(-1, -2) / {"d_k": D_K, "d_model": WIDTH**0.5}.get(self.bug, D_K**0.5)
        if mask is not None and self.bug == ("causal_dropped" if self.causal else "padding_dropped"):
            self.masking(scores, mask)
        elif mask is not None:
            scores = self.masking(scores, mask)
        weights = torch.softmax(scores, dim=-2 if self.bug == "over_queries" else -1)
        weights = F.dropout(weights, 0.2) if self.bug == "dropout" else F.dropout(weights, 0.2, self.training)
        heads = weights @ v
        return self.w_o((heads if self.bug == "merge" else heads.transpose(1, 2)).reshape(x.shape))


class Block(nn.Module):
    def __init__(self, bug, masking, causal, crossed, pre_norm):
        super().__init__()
        self.attention, self.feed = Attention(bug, masking, causal), feed_forward()
        self.cross = Attention(bug, masking, False) if crossed else None
        self.norms = nn.ModuleList(nn.LayerNorm(WIDTH) for _ in range(2 + crossed))
        self.bug, self.pre_norm = bug, pre_norm

    def around(self, x, at, part):
        return x + part(self.norms[at](x)) if self.pre_norm else self.norms[at](x + part(x))

    def forward(self, x, mask, memory, memory_mask):
        x = self.around(x, 0, lambda x: self.attention(x, x, mask))
        if self.cross and self.bug == "cross_reads_target":
            x = self.around(x, 2, lambda x: self.cross(x, x))
        elif self.cross and self.bug != "no_cross":
            x = self.around(x, 2, lambda x: self.cross(x, memory, mask if self.bug == "cross_causal" else memory_mask))
        return x if self.bug == "feed_skipped" else self.around(x, 1, self.feed)


class Layers(nn.Module):
    def __init__(self, bug, masking=keep_true, causal=False, crossed=False, pre_norm=False):
        super().__init__()
        blocks = [Block(bug, masking, causal, crossed, pre_norm) for _ in range(2)]
        self.blocks = blocks if bug == "listed" else nn.ModuleList([blocks[0]] * 2 if bug == "shared" else blocks)
        self.bug = bug

    def forward(self, x, mask=None, memory=None, memory_mask=None):
        out = x
        for block in self.blocks[:1] if self.bug == "last_skipped" else self.blocks:
            out = block(x if self.bug == "same_input" else out, mask, memory, memory_mask)
        return out


class Embedding(nn.Module):
    def __init__(self, bug, length=None):
        super().__init__()
        self.words, self.bug, self.length = nn.Embedding(SIZE, WIDTH), bug, length
        self.register_buffer("pe", sinusoids())

    def forward(self, ids):
        x = self.words(ids)
        return x if self.bug == "no_positions" else x + self.pe[: self.length or ids.size(1)]


class Output(nn.Linear):
    def __init__(self, bug, size=SIZE, width=WIDTH):
        super().__init__(width, size)
        self.bug = bug

    def forward(self, x):
        return super().forward(x).softmax(dim=-1) if self.bug == "softmax" else super().forward(x)


def real(ids):
    return (ids != PAD)[:, None, None, :]


def past(ids):
    return lower_triangle(ids.size(1)).expand(len(ids), 1, -1, -1)


def additive(keep):
    return torch.zeros(keep.shape).masked_fill(~keep, -math.inf)


class Translating(nn.Module):
    masking, pre_norm, lengths = staticmethod(keep_true), False, (None, None)

    def __init__(self, bug=None):
        super().__init__()
        self.source_words, self.target_words = (Embedding(bug, length) for length in self.lengths)
        self.encoder = Layers(bug, self.masking, pre_norm=self.pre_norm)
        self.decoder = Layers(bug, self.masking, True, True, self.pre_norm)
        self.generator = Output(bug)

    def hidden(self, source, target, source_mask, target_mask, cross_mask):
        memory = self.encoder(self.source_words(source), source_mask)
        return self.decoder(self.target_words(target), target_mask, memory, cross_mask)

    def logits(self, *given):
        return self.generator(self.hidden(*given))

    def usual(self, source, target):
        return self(source, target)


class MakesItsMasks(Translating):
    def forward(self, src, trg):
        return self.logits(src, trg, real(src), past(trg) & real(trg), real(src))


class SeparateGenerator(Translating):
    masking, pre_norm = staticmethod(without_heads_axis(keep_true)), True

    def forward(self, src, tgt, src_mask, tgt_mask):
        return self.hidden(src, tgt, src_mask, tgt_mask, src_mask)

    def usual(self, source, target):
        return self.generator(self(source, target, real(source)[:, 0], past(target)[:, 0]))


class NoForward(Translating):
    def encode(self, src, src_mask):
        return self.encoder(self.source_words(src), src_mask)

    def decode(self, encoder_output, src_mask, tgt, tgt_mask):
        return self.decoder(self.target_words(tgt), tgt_mask, encoder_output, src_mask)

    def usual(self, source, target):
        return self.generator(self.decode(self.encode(source, real(source)), real(source), target, past(target)))


class Projecting(NoForward):
    """Its output layer is reached only through a method, and `decode` takes the target first."""

    def __init__(self, bug=None):
        super().__init__(bug)
        self.generator = nn.ModuleDict({"words": self.generator})

    def decode(self, tgt, encoded, tgt_mask, src_mask):
        return super().decode(encoded, src_mask, tgt, tgt_mask)

    def project(self, x):
        return self.generator["words"](x)

    def usual(self, source, target):
        return self.project(self.decode(target, self.encode(source, real(source)), past(target), real(source)))


class TargetFirst(Translating):
    masking = staticmethod(block_true)

    def forward(self, answer, question):
        return self.logits(question, answer, ~real(question), ~past(answer), ~real(question))

    def usual(self, source, target):
        return self(target, source)


class OnesBlock(Translating):
    """Its `dec_padding_mask` is for cross attention."""

    masking = staticmethod(block_one)

    def forward(self, inp, tar, training, enc_padding_mask, look_ahead_mask, dec_padding_mask):
        return self.logits(inp, tar, enc_padding_mask, look_ahead_mask, dec_padding_mask), {"weights": None}

    def usual(self, source, target):
        padding = (~real(source)).float()
        return self(source, target, False, padding, (~past(target)).float(), padding)[0]


class OptionalAdditiveMasks(Translating):
    masking = staticmethod(without_heads_axis(add))

    def forward(self, x, y, encoder_mask=None, decoder_mask=None, cross_mask=None):
        return self.logits(x, y, encoder_mask, decoder_mask, cross_mask)

    def usual(self, source, target):
        return self(source, target, *(additive(each[:, 0]) for each in (real(source), past(target), real(source))))


class FlatOutput(Translating):
    masking = staticmethod(block_true)

    def forward(self, enc_inputs, dec_inputs):
        padding = enc_inputs.data.eq(PAD)[:, None, None]
        return self.logits(enc_inputs, dec_inputs, padding, ~past(dec_inputs), padding).view(-1, SIZE), [], []

    def usual(self, source, target):
        return self(source, target)[0].view(len(source), -1, SIZE)


class ValidLengths(Translating):
    """It has its causal mask only in training, since it writes one token at a time otherwise."""

    masking = staticmethod(by_lengths)

    def forward(self, enc_X, dec_X, *args):
        steps = torch.arange(1, dec_X.size(1) + 1).repeat(len(dec_X), 1) if self.training else None
        return self.logits(enc_X, dec_X, args[0], steps, args[0])

    def usual(self, source, target):
        lengths = (source != PAD).sum(dim=1)
        return self.logits(source, target, lengths, torch.arange(1, target.size(1) + 1)[None], lengths)


class ShiftsItsTarget(Translating):
    def forward(self, src, trg):
        return self.logits(src, trg[:, :-1], real(src), past(trg[:, :-1]), real(src))

    def usual(self, source, target):
        return self(source, F.pad(target, (0, 1), value=END))


class TakesADict(Translating):
    def forward(self, batch):
        return self.logits(batch["src"], batch["tgt"], batch["src_mask"], batch["tgt_mask"], batch["src_mask"])

    def usual(self, source, target):
        return self({"src": source, "tgt": target, "src_mask": real(source), "tgt_mask": past(target)})


class FixedTranslator(Translating):
    lengths = (FIXED, FIXED - 1)

    def forward(self, src, trg):
        if (src.size(1), trg.size(1)) != self.lengths:
            raise ValueError(f"expected {self.lengths}")
        return self.logits(src, trg, real(src), past(trg), real(src))

    def usual(self, source, target):
        filled = (
            F.pad(ids, (0, to - ids.size(1)), value=PAD) for ids, to in zip((source, target), self.lengths, strict=True)
        )
        return self(*filled)[:, : target.size(1)]


def read_strings(texts, before=(), after=(), length=None):
    rows = [[*before, *map(WORDS.index, text.split()), *after] for text in texts]
    length = length or max(map(len, rows))
    return torch.tensor([row + [PAD] * (length - len(row)) for row in rows])


def spelled(ids):
    return [" ".join(WORDS[token] for token in row if token > END) for row in ids.tolist()]


class StringTranslator(Translating):
    """It tokenizes, and pads to one length."""

    def __init__(self, bug=None):
        super().__init__(bug)
        self.word_to_index = {word: at for at, word in enumerate(WORDS)}

    def forward(self, x, y, dec_start_token=False):
        source, target = read_strings(x, length=FIXED), read_strings(y, [START] * dec_start_token, length=FIXED)
        return self.logits(source, target, real(source), past(target), real(source))

    def usual(self, source, target):
        return self(spelled(source), spelled(target), True)[:, : target.size(1)]


class Writing(nn.Module):
    masking = staticmethod(keep_true)

    def __init__(self, bug=None):
        super().__init__()
        self.words, self.layers = Embedding(bug), Layers(bug, self.masking, causal=True, pre_norm=True)
        self.norm, self.head = nn.LayerNorm(WIDTH), Output(bug)

    def logits(self, ids, mask):
        return self.head(self.norm(self.layers(self.words(ids), mask)))

    def usual(self, source, _):
        return self.logits(source, past(source))


class NeedsTargets(Writing):
    def forward(self, idx, targets):
        logits = self.logits(idx, past(idx))
        return logits, F.cross_entropy(logits.flatten(0, 1), targets.flatten())


class HandedItsMask(Writing):
    def forward(self, x, mask):
        return self.logits(x, mask)


class StartPosition(Writing):
    def forward(self, tokens, start_pos):
        return self.logits(tokens, lower_triangle(start_pos + tokens.size(1))[start_pos:])


class FixedGPT(Writing):
    def __init__(self, bug=None):
        super().__init__(bug)
        self.words.length = FIXED

    def forward(self, idx):
        return self.logits(idx, lower_triangle(FIXED))

    def usual(self, source, _):
        return self(F.pad(source, (0, FIXED - source.size(1))))[:, : source.size(1)]


class Classifying(nn.Module):
    masking = staticmethod(keep_true)

    def __init__(self, bug=None):
        super().__init__()
        self.words, self.layers, self.head = Embedding(bug), Layers(bug, self.masking), Output(bug, 3)

    def logits(self, ids, mask):
        return self.head(self.layers(self.words(ids), mask)[:, 0])

    def usual(self, source, _):
        return self(source)


class LikeHuggingFace(Classifying):
    masking = staticmethod(keys_alone(keep_true))

    def forward(self, input_ids=None, attention_mask=None, labels=None):
        return SimpleNamespace(logits=self.logits(input_ids, attention_mask))

    def usual(self, source, _):
        return self(source, (source != PAD).long()).logits


class DictWithLabels(Classifying):
    masking = staticmethod(keys_alone(keep_true))

    def forward(self, inputs):
        logits = self.logits(inputs["input_ids"], inputs.get("attention_mask"))
        return {"loss": F.cross_entropy(logits, inputs["labels"]) if "labels" in inputs else None, "logits": logits}

    def usual(self, source, _):
        return self({"input_ids": source, "attention_mask": source != PAD})["logits"]


class Segments(Classifying):
    """It has a second head, for another task."""

    def __init__(self, bug=None):
        super().__init__(bug)
        self.segments, self.next_sentence = nn.Embedding(2, WIDTH), nn.Linear(WIDTH, 2)

    def forward(self, x, segment_info):
        states = self.layers(self.words(x) + self.segments(segment_info), real(x))
        return self.head(states[:, 0]), self.next_sentence(states[:, 0])

    def usual(self, source, _):
        return self(source, torch.zeros_like(source))[0]


class GivenLengths(Classifying):
    masking = staticmethod(by_lengths)

    def forward(self, text, lengths):
        return self.logits(text, lengths)

    def usual(self, source, _):
        return self(source, (source != PAD).sum(dim=1))


class Flattening(Classifying):
    def __init__(self, bug=None):
        super().__init__(bug)
        self.head = Output(bug, 3, FIXED * WIDTH)

    def forward(self, x):
        return self.head(self.layers(self.words(x), real(x)).flatten(1))

    def usual(self, source, _):
        return self(F.pad(source, (0, FIXED - source.size(1)), value=PAD))


class StringClassifier(Classifying):
    def forward(self, sentences):
        ids = read_strings(sentences, [START], [END])
        return self.logits(ids, real(ids))

    def usual(self, source, _):
        return self(spelled(source))


class Vision(Classifying):
    def __init__(self, bug=None):
        super().__init__(bug)
        self.words, self.bug = nn.Conv2d(3, WIDTH, 4, stride=4), bug
        self.token, self.pos_embedding = nn.Parameter(torch.zeros(WIDTH)), nn.Parameter(torch.randn(10, WIDTH))

    def forward(self, images):
        x = torch.cat([self.token.expand(len(images), 1, -1), self.words(images).flatten(2).mT], dim=1)
        return self.head(self.layers(x + self.pos_embedding * (self.bug != "no_positions"))[:, 0])


class TorchTranslator(nn.Module):
    """nn.Transformer with [length, batch] and five masks."""

    def __init__(self, bug=None):
        super().__init__()
        self.words, self.generator, self.bug = Embedding(bug), Output(bug), bug
        self.transformer = nn.Transformer(WIDTH, HEADS, 1, 1, 32)

    def forward(self, src, trg, src_mask, tgt_mask, src_padding_mask, tgt_padding_mask, memory_key_padding_mask):
        source, target = (self.words(each.T).transpose(0, 1) for each in (src, trg))
        tgt_mask = None if self.bug == "causal_dropped" else tgt_mask
        memory_key_padding_mask = None if self.bug == "padding_dropped" else memory_key_padding_mask
        masks = src_mask, tgt_mask, None, src_padding_mask, tgt_padding_mask, memory_key_padding_mask
        return self.generator(self.transformer(source, target, *masks))

    def usual(self, source, target):
        future = ~lower_triangle(target.size(1))
        return self(source.T, target.T, None, future, source == PAD, None, source == PAD).transpose(0, 1)


class PassesMasksOn(TorchTranslator):
    def forward(self, src, tgt, **masks):
        return self.generator(self.transformer(*(self.words(each.T).transpose(0, 1) for each in (src, tgt)), **masks))

    def usual(self, source, target):
        masks = dict.fromkeys(("src_key_padding_mask", "memory_key_padding_mask"), source == PAD)
        return self(source.T, target.T, tgt_mask=~lower_triangle(target.size(1)), **masks).transpose(0, 1)


class TorchLanguageModel(nn.Module):
    """It keeps the layer that its encoder was copied from, and remembers its mask."""

    def __init__(self, bug=None):
        super().__init__()
        self.words, self.decoder, self.bug, self.src_mask = Embedding(bug), Output(bug), bug, None
        self.layer = nn.TransformerEncoderLayer(WIDTH, HEADS, 32)
        self.encoder = nn.TransformerEncoder(self.layer, 2, enable_nested_tensor=False)

    def forward(self, src, has_mask=True):
        if has_mask and (self.src_mask is None or len(self.src_mask) != len(src)):
            self.src_mask = additive(lower_triangle(len(src)))
        states = self.encoder(
            self.words(src.T).transpose(0, 1), None if self.bug == "causal_dropped" else self.src_mask
        )
        return self.decoder(states) if self.bug == "softmax" else F.log_softmax(self.decoder(states), dim=-1)

    def usual(self, source, _):
        return self(source.T).transpose(0, 1)


class TorchDecoderAlone(nn.Module):
    """It has no encoder, so its memory is zeros."""

    def __init__(self, bug=None):
        super().__init__()
        self.words, self.head, self.bug = Embedding(bug), Output(bug), bug
        self.decoder = nn.TransformerDecoder(nn.TransformerDecoderLayer(WIDTH, HEADS, 32, batch_first=True), 2)

    def forward(self, ids):
        x = self.words(ids)
        memory = x if self.bug == "memory_is_text" else torch.zeros_like(x)
        return self.head(self.decoder(x, memory, tgt_mask=~lower_triangle(ids.size(1))))

    def usual(self, source, _):
        return self(source)


class TorchClassifier(nn.Module):
    def __init__(self, bug=None):
        super().__init__()
        self.words, self.head, self.bug = Embedding(bug), Output(bug, 3), bug
        layer = nn.TransformerEncoderLayer(WIDTH, HEADS, 32, batch_first=bug != "batch_first")
        self.encoder = nn.TransformerEncoder(layer, 2)

    def forward(self, x, src_key_padding_mask=None):
        mask = None if self.bug == "padding_dropped" else src_key_padding_mask
        return self.head(self.encoder(self.words(x), src_key_padding_mask=mask)[:, 0])

    def usual(self, source, _):
        return self(source, source == PAD)


class FoldedHeads(nn.Module):
    """Its heads are folded into the batch, so it tiles its mask."""

    def __init__(self, bug=None):
        super().__init__()
        self.words, self.head, self.bug = Embedding(bug), Output(bug, 3), bug
        self.qkv, self.out = nn.Linear(WIDTH, 3 * WIDTH), nn.Linear(WIDTH, WIDTH)

    def forward(self, ids):
        x, padding = self.words(ids), (ids == PAD)[:, None]
        q, k, v = self.qkv(x).unflatten(-1, (3, HEADS, D_K)).permute(2, 0, 3, 1, 4).flatten(1, 2)
        padding = padding.repeat(HEADS, 1, 1) if self.bug == "tiled" else padding.repeat_interleave(HEADS, dim=0)
        weights = (torch.bmm(q, k.mT) / D_K**0.5).masked_fill(padding, -math.inf).softmax(dim=-1)
        x = x + self.out(torch.bmm(weights, v).unflatten(0, (-1, HEADS)).transpose(1, 2).flatten(2))
        return self.head(x[:, 0])

    def usual(self, source, _):
        return self(source)


ANYWHERE = {"no_positions": "no_positions", "softmax": "softmax_twice"}
IN_LAYERS = ANYWHERE | {
    **dict.fromkeys(("split", "merge"), "heads_mixed"),
    **dict.fromkeys(("d_k", "d_model"), "wrong_scale"),
    **dict.fromkeys(("shared", "last_skipped", "same_input", "feed_skipped"), "unused_layers"),
    "k_from_q": "same_projection",
    "over_queries": "softmax_axis",
    "dropout": "random_in_eval",
    "listed": "unregistered_layers",
}
CAUSAL, PADDED = {"causal_dropped": "sees_future"}, {"padding_dropped": "padding_leaks"}
CROSSED = {"no_cross": "ignores_source", "cross_reads_target": "ignores_source", "cross_causal": "cross_masked"}

BUGS = {
    **dict.fromkeys(Translating.__subclasses__(), IN_LAYERS | CAUSAL | PADDED | CROSSED),
    **dict.fromkeys(Writing.__subclasses__(), IN_LAYERS | CAUSAL),
    **dict.fromkeys(Classifying.__subclasses__(), IN_LAYERS | PADDED),
    Vision: IN_LAYERS,
    Projecting: ANYWHERE | CAUSAL,
    # A flattened output knows the order of its tokens, and a triangle does not fit two different lengths.
    Flattening: {bug: name for bug, name in (IN_LAYERS | PADDED).items() if bug != "no_positions"},
    FixedTranslator: IN_LAYERS | CAUSAL | PADDED | {"no_cross": "ignores_source"},
    TorchTranslator: ANYWHERE | CAUSAL | PADDED,
    PassesMasksOn: ANYWHERE,
    TorchLanguageModel: ANYWHERE | CAUSAL,
    TorchDecoderAlone: {"softmax": "softmax_twice", "memory_is_text": "sees_future"},
    TorchClassifier: ANYWHERE | PADDED | {"batch_first": "batch_mixed"},
    FoldedHeads: ANYWHERE | {"tiled": "batch_mixed"},
}
"""For each design, the bugs that can be planted in it, with the finding that each must get."""
