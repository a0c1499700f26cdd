"""One text written twice, with the key-value cache and without it, while each step is measured."""

from collections.abc import Iterator
from time import perf_counter
from typing import Any

import torch
from torch import Tensor
from typing_extensions import TypedDict

from attention_lab.model import listening
from attention_lab.runners.generating import generate
from attention_lab.runners.hf.gpt import Gpt
from attention_lab.runners.recording import Recorder
from attention_lab.runs.prompt import Prompt
from attention_lab.ui.scene import LongScene
from attention_lab.ui.serving.host import Host

from .reading import read_scene

MOST_TOKENS, STEPS = 128, 8


class WritingStep(TypedDict):
    label: str
    """The token that this step wrote."""
    computed: int
    """How many tokens went through the model."""
    seconds: float
    kept_bytes: int
    """The size of the cache afterwards."""


class WrittenTwice(TypedDict):
    tokens: int
    """How many the text has."""
    uncached: list[WritingStep]
    cached: list[WritingStep]
    difference: float
    """The largest difference between the two runs' probabilities, over all steps and tokens."""


def cache_bytes(cache: Any) -> int:
    """Return the memory that the keys and values in one of transformers' caches take."""
    return sum(layer.keys.nbytes + layer.values.nbytes for layer in cache.layers)


def _measured_steps(gpt: Gpt, prompt: Prompt, cache: Any) -> Iterator[tuple[WritingStep, Tensor]]:
    """Write with the engine's own loop, and yield each step's costs with its probabilities."""
    step, passes = gpt.stepper(cache), []

    def timed(tokens: Tensor) -> Tensor:
        with listening(recorder := Recorder("q")):
            start = perf_counter()
            # Copying the result waits for a GPU to finish.
            logits = step(tokens).cpu()
            passes.append((perf_counter() - start, recorder.seen["decoder", 0, "q"].size(-2), logits))
        return logits.to(gpt.device)

    for (token,) in generate(timed, prompt, gpt.device):
        seconds, computed, logits = passes.pop()
        label, kept = gpt.reader.label(token), 0 if cache is None else cache_bytes(cache)
        yield {"label": label, "computed": computed, "seconds": seconds, "kept_bytes": kept}, logits.softmax(dim=-1)


@torch.no_grad()
def written_twice(host: Host, scene: LongScene) -> WrittenTwice:
    """Write with the cache and without it. They take their steps in turn, so a busy machine slows both alike."""
    gpt, sentence = read_scene(host, scene, MOST_TOKENS)
    prompt = Prompt((), tuple(sentence.ids), max(1, min(STEPS, gpt.reader.limit - len(sentence))))
    pairs = list(zip(_measured_steps(gpt, prompt, None), _measured_steps(gpt, prompt, gpt.new_cache()), strict=True))
    return {
        "tokens": len(sentence),
        "uncached": [step for (step, _), _ in pairs],
        "cached": [step for _, (step, _) in pairs],
        "difference": max(float((first - second).abs().max()) for (_, first), (_, second) in pairs),
    }
