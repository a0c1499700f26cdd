"""Translating and training, beside Hugging Face, CTranslate2 and torch.nn."""

import random
import tempfile
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import ctranslate2
import torch
import transformers
from torch import Tensor, nn
from torch.nn.attention import SDPBackend, sdpa_kernel

import attention_lab as lab
from attention_lab.model import BOS, EOS, PAD, Config, Translator, causal_mask
from attention_lab.runners.own.runner import Runner
from attention_lab.training.data.batches import Example, ExampleBatch, to_tensors
from attention_lab.training.learners.learner import Learner
from attention_lab.training.loop import make_optimisers, take_step
from attention_lab.training.settings import Recipe

from .sentences import class_sentences
from .timing import comparison, interleaved, timed

TOKENS = 16


def forgetting(model: Runner, work: Callable[[Runner], object]) -> Callable[[], float]:
    """On a runner that has kept nothing."""

    def measure() -> float:
        model.forget()
        return timed(lambda: work(model))()

    return measure


def marian(config: Config) -> Any:
    """Hugging Face's post-norm encoder-decoder with sinusoids, at our size. Its weights are random."""
    sizes = {"layers": config.encoder_layers, "attention_heads": config.n_heads, "ffn_dim": config.d_ff}
    settings = transformers.MarianConfig(
        vocab_size=config.vocab_size,
        d_model=config.d_model,
        activation_function="relu",
        scale_embedding=True,
        pad_token_id=PAD,
        eos_token_id=EOS,
        forced_eos_token_id=None,
        decoder_start_token_id=BOS,
        attn_implementation="eager",
        **{f"{stack}_{name}": size for stack in ("encoder", "decoder") for name, size in sizes.items()},
    )
    return transformers.MarianMTModel(settings).eval()


def converted(model: Runner, folder: str) -> Any:
    """Our own weights, in CTranslate2."""
    ours, config = model.module, model.config
    assert isinstance(ours, Translator)
    layers = (config.encoder_layers, config.decoder_layers)
    spec = ctranslate2.specs.TransformerSpec.from_config(layers, config.n_heads, pre_norm=False)

    def fill(linear: Any, *parts: Any) -> None:
        linear.weight, linear.bias = (torch.cat([getattr(each, name) for each in parts]) for name in ("weight", "bias"))

    def block(theirs: Any, linears: list[Any], groups: list[list[Any]], after: Any) -> None:
        for linear, group in zip(linears, groups, strict=True):
            fill(linear, *group)
        theirs.layer_norm.gamma, theirs.layer_norm.beta = after.norm.weight, after.norm.bias

    table = ours.embedding.table.weight
    spec.encoder.embeddings[0].weight = spec.decoder.embeddings.weight = spec.decoder.projection.weight = table
    layer: Any
    for stack, own_stack in ((spec.encoder, ours.encoder), (spec.decoder, ours.decoder)):
        stack.position_encodings.encodings = ours.embedding.encoding
        for theirs, layer in zip(stack.layer, own_stack.layers, strict=True):
            own, feed = layer.self_attention, layer.feed_forward
            groups = [[own.w_q, own.w_k, own.w_v], [own.w_o]]
            block(theirs.self_attention, theirs.self_attention.linear, groups, layer.after_self)
            block(theirs.ffn, [theirs.ffn.linear_0, theirs.ffn.linear_1], [[feed.w_1], [feed.w_2]], layer.after_feed)
            if cross := getattr(layer, "cross_attention", None):
                groups = [[cross.w_q], [cross.w_k, cross.w_v], [cross.w_o]]
                block(theirs.attention, theirs.attention.linear, groups, layer.after_cross)
    pieces = [model.tokenizer.piece(token) for token in range(config.vocab_size)]
    spec.register_source_vocabulary(pieces)
    spec.register_target_vocabulary(pieces)
    spec.validate()
    spec.optimize()
    spec.save(folder)
    return ctranslate2.Translator(folder, compute_type="float32", intra_threads=torch.get_num_threads())


def translating(rounds: int) -> Iterator[str]:
    model = lab.load("translator-2", "cpu", accelerate=True)
    assert isinstance(model, Runner) and model.accelerated
    runs = model.run_many(class_sentences(300))
    run = min(runs, key=lambda each: 10 * abs(len(each.steps) - TOKENS) + abs(len(each.source) - TOKENS))
    assert run.target and len(run.steps) == TOKENS
    text, source = run.source.text, torch.tensor([run.source.ids])
    pieces = [[model.tokenizer.piece(token) for token in ids] for ids in (run.source.ids, run.target.ids[1:-1])]
    peer, options = marian(model.config), {"min_new_tokens": TOKENS, "max_new_tokens": TOKENS, "num_beams": 1}
    with tempfile.TemporaryDirectory() as folder:
        compiled = converted(model, folder)
    assert compiled.translate_batch(pieces[:1], beam_size=1)[0].hypotheses[0] == pieces[1]
    times = interleaved(
        {
            "ours": forgetting(model, lambda fresh: fresh.run(text)),
            "hf": timed(lambda: peer.generate(source, output_attentions=True, return_dict_in_generate=True, **options)),
            "ct2": timed(lambda: compiled.translate_batch(pieces[:1], beam_size=1)),
        },
        rounds,
        warm_up=2,
    )
    work = f"Translate {len(run.source)} tokens into {TOKENS}, all attention recorded"
    yield comparison(work, times["ours"], "Hugging Face `generate`, with attentions", times["hf"], 4)
    yield comparison("The same", times["ours"], "CTranslate2, float32, no attention", times["ct2"], 0.8)


def batching(rounds: int) -> Iterator[str]:
    model, texts = lab.load("translator-2", "cpu", accelerate=True), class_sentences(30)
    assert isinstance(model, Runner) and model.accelerated

    together = forgetting(model, lambda fresh: fresh.run_many(texts))
    times = interleaved({"ours": together, "each": forgetting(model, lambda fresh: [*map(fresh.run, texts)])}, rounds)
    yield comparison("30 sentences together (`run_many`)", times["ours"], "one by one", times["each"], 2)


class Stock(nn.Module):
    """torch.nn.Transformer with the same embedding, tied output and loss, and dropout in the same places."""

    def __init__(self, config: Config) -> None:
        super().__init__()
        self.embedding = Translator(config).embedding
        layers = (config.encoder_layers, config.decoder_layers)
        self.core = nn.Transformer(config.d_model, config.n_heads, *layers, config.d_ff, 0.0, batch_first=True)
        for name, module in self.core.named_modules():
            if name.endswith(("dropout1", "dropout2", "dropout3")):
                module.p = config.dropout

    def forward(self, source: Tensor, target: Tensor) -> Tensor:
        read, padding = target[:, :-1], source == PAD
        x = self.core(
            self.embedding(source),
            self.embedding(read),
            tgt_mask=~causal_mask(read.size(1), read.device),
            src_key_padding_mask=padding,
            memory_key_padding_mask=padding,
            tgt_is_causal=True,
        )
        logits = (x @ self.embedding.table.weight.T).flatten(0, 1)
        return nn.functional.cross_entropy(logits, target[:, 1:].flatten(), reduction="sum", label_smoothing=0.1)


def stock_step(model: Stock, batches: list[ExampleBatch], mixed: bool) -> Callable[[], None]:
    optimiser = torch.optim.AdamW(model.parameters(), 1e-4, fused=True)

    def step() -> None:
        optimiser.zero_grad()
        for batch in batches:
            # On a CPU, the fused attention is the quicker one in float32 and much the slower one in bfloat16.
            backend = SDPBackend.MATH if mixed else SDPBackend.FLASH_ATTENTION
            with torch.autocast("cpu", torch.bfloat16, enabled=mixed), sdpa_kernel(backend):
                loss = model(*to_tensors(batch, torch.device("cpu")))
            loss.backward()
        nn.utils.clip_grad_norm_(model.parameters(), 1.0)
        optimiser.step()

    return step


def training(rounds: int) -> Iterator[str]:
    """A step of `train --preset small --optimiser adamw`. The peer gets the same four batches and as many cores."""
    config, rng, cores = Config(vocab_size=8000, dropout=0.1), random.Random(0), torch.get_num_threads()
    batches = [
        [Example(*([BOS, *rng.choices(range(4, 8000), k=length - 2), EOS] for _ in "st")) for _ in range(750 // length)]
        for length in (10, 15, 25, 30)
    ]
    learner, recipe = Learner(Translator(config), None), Recipe(steps=1000, optimiser="adamw")
    with ThreadPoolExecutor(cores) as pool:
        optimisers = make_optimisers(learner, recipe, pool)

        def step() -> None:
            torch.set_num_threads(max(1, cores // len(batches)))
            take_step(learner, batches, recipe, 1, optimisers, pool)
            torch.set_num_threads(cores)

        peers = {"float32": False} | ({"bfloat16": True} if recipe.mixed_precision(learner.model) else {})
        stock = {name: timed(stock_step(Stock(config), batches, mixed)) for name, mixed in peers.items()}
        times = interleaved({"ours": timed(step), **stock}, rounds)
    for name in peers:
        work = f"A training step of 6,000 tokens, in {list(peers)[-1]}"
        yield comparison(work, times["ours"], f"`torch.nn.Transformer`, in {name}", times[name], 2)
