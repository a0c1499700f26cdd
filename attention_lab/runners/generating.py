"""The engine's one generating loop. A family of models gives it a step, which may keep a cache."""

from collections.abc import Callable, Iterator

import torch
from jaxtyping import Float, Int
from torch import Tensor

from attention_lab.model import now_in, tap
from attention_lab.runs.prompt import Prompt, Sampling

NextLogits = Callable[[Int[Tensor, "batch length"]], Float[Tensor, "batch vocab"]]
"""A family's step: from all the tokens so far to the logits of the next."""


def shortlist(logits: Float[Tensor, "*batch vocab"], sampling: Sampling) -> tuple[Tensor, Tensor]:
    """Return the `top_k` tokens, likeliest first, and the chance that each is drawn. Past `top_p` that is 0."""
    top = logits.cpu().topk(min(sampling.top_k, logits.size(-1)) if sampling.temperature else 1)
    chances = (top.values.double() / (sampling.temperature or 1)).softmax(dim=-1)
    if sampling.top_p < 1:
        chances = chances * (chances.cumsum(dim=-1) - chances < sampling.top_p)
    return top.indices, chances / chances.sum(dim=-1, keepdim=True)


def _choose(logits: Tensor, sampling: Sampling, generator: torch.Generator) -> Tensor:
    if not sampling.temperature:
        return logits.argmax(dim=-1, keepdim=True)
    tokens, chances = shortlist(logits, sampling)
    draws = torch.rand(len(logits), 1, generator=generator, device="cpu")
    return tokens.gather(1, (chances.cumsum(dim=-1)[:, :-1] < draws).sum(dim=-1, keepdim=True)).to(logits.device)


def generate(step: NextLogits, prompt: Prompt, device: torch.device, batch: int = 1) -> Iterator[list[int]]:
    """Yield each step's token for every row of the batch, until all rows have ended. Stop reading to stop it.

    Each step's tokens pass the tap as "written", and then whether to "go_on", so a listener can stream and stop it.
    """
    tokens = torch.tensor([prompt.start] * batch, device=device)
    generator, going = torch.Generator().manual_seed(prompt.sampling.seed), set(range(batch))
    tap("prompt", prompt)
    for _ in range(prompt.count):
        chosen = _choose(step(tokens), prompt.sampling, generator)
        now_in("output")
        tokens = torch.cat([tokens, tap("written", chosen)], dim=1)
        yield (newest := tokens[:, -1].tolist())
        going = {row for row in going if newest[row] not in prompt.ends}
        if not tap("go_on", bool(going)):
            return
