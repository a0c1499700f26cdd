"""The next token's probabilities, before and after temperature, top-k and top-p."""

import torch
from typing_extensions import TypedDict

from attention_lab.runners.generating import generate, shortlist
from attention_lab.runs.prompt import Prompt, read_sampling
from attention_lab.ui.scene import Scene
from attention_lab.ui.serving.host import Host

from .reading import read_scene

MOST_TOKENS, SHOWN, DRAWS = 128, 10, 20


class NextToken(TypedDict):
    label: str
    text: str
    """What it adds to the text."""
    own: float
    """The probability that the model gives it."""
    chance: float
    """The probability that it is drawn."""


class Odds(TypedDict):
    likeliest: list[NextToken]
    draws: list[NextToken]
    """Tokens drawn one independently of another, from the scene's seed."""
    possible: int
    """How many tokens can be drawn."""
    vocabulary: int


@torch.no_grad()
def next_token_odds(host: Host, scene: Scene) -> Odds:
    gpt, sentence = read_scene(host, scene, MOST_TOKENS)
    _, sampling = read_sampling(**scene.writing.model_dump())
    ids, text_alone = tuple(sentence.ids), Scene(model=scene.model, text=scene.text)
    # They are kept, so that moving a slider does not run the model again.
    logits = host.runs.derived(
        text_alone, "logits", lambda: gpt.stepper(None)(torch.tensor([ids], device=gpt.device))[0].to("cpu", copy=True)
    )
    tokens, chances = shortlist(logits, sampling)
    own, chance = logits.softmax(dim=-1), dict(zip(tokens.tolist(), chances.tolist(), strict=True))

    def described(token: int) -> NextToken:
        label, text = gpt.reader.label(token), gpt.reader.decode(ids, [token])
        return {"label": label, "text": text, "own": float(own[token]), "chance": chance.get(token, 0.0)}

    prompt = Prompt((), ids, 1, sampling=sampling)
    draws = next(generate(lambda _: logits.expand(DRAWS, -1), prompt, logits.device, batch=DRAWS))
    return {
        "likeliest": [described(token) for token in logits.topk(min(SHOWN, len(logits))).indices.tolist()],
        "draws": [described(token) for token in draws],
        "possible": int(chances.count_nonzero()),
        "vocabulary": len(logits),
    }
