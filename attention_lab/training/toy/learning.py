"""A toy's training, a few steps at a time, with a frame of what it can do after each few."""

import copy
import threading
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice
from random import Random

import torch
from torch import Tensor
from torch.nn.functional import cross_entropy, pad

from attention_lab.model import BOS, EOS, PAD, Translator, listening
from attention_lab.runners.generating import generate
from attention_lab.runners.recording import Recorder
from attention_lab.runs.attention import Flags, Floats
from attention_lab.runs.prompt import Prompt
from attention_lab.training.settings import Recipe

from .tasks import LABELS, TASKS, WIDTH, Digits, practice, tokens, unseen
from .variants import CONFIG, HEALTHY, build_toy

RECIPE = Recipe(steps=600, rate=6e-3, warm_up=40, decay_share=0.5)
BATCH, STEPS_A_FRAME, TESTED = 48, 20, 200
KINDS = ("encoder", "decoder", "cross")
EXAMPLE: Digits = (3, 1, 4, 5, 9, 2, 6)

# Starting weights come from the generator that the whole process shares.
_STARTING = threading.Lock()


@dataclass(frozen=True, eq=False)
class Frame:
    step: int
    loss: float
    """The mean teacher-forced loss since the last frame. At step 0, that of one batch."""
    accuracy: float
    """The share of unseen sequences that it writes without a mistake, token by token."""
    weights: dict[str, Tensor]


@dataclass(frozen=True, eq=False)
class Look:
    """One frame's model on the example. The maps are [layer, head, query, key], teacher-forced on the right answer."""

    output: list[str]
    maps: dict[str, Floats]
    masks: dict[str, Flags]


def _read(target: Tensor) -> Tensor:
    """Return what the decoder is given, which is the target without </s>."""
    return target.masked_fill(target == EOS, PAD)


@torch.no_grad()
def write(toy: Translator, source: Tensor) -> Tensor:
    """Decode greedily, to WIDTH tokens a row. There is no cache, which some of the bugs would not survive."""

    def step(tokens: Tensor) -> Tensor:
        going, length = (tokens != EOS).all(dim=1), tokens.size(1)
        # A row that has ended gets logits that are all equal, and so the first token, which is <pad>.
        logits = torch.zeros(len(tokens), CONFIG.vocab_size)
        logits[going] = toy(source[going], pad(tokens[going], (0, WIDTH - length), value=PAD))[:, length - 1]
        return logits

    steps = generate(step, Prompt((), (BOS,), WIDTH - 1, frozenset([EOS])), source.device, len(source))
    written = torch.tensor([[BOS] * len(source), *steps]).T
    return pad(written, (0, WIDTH - written.size(1)), value=PAD)


class ToyRun:
    def __init__(self, task: str, variant: str = HEALTHY, seed: int = 0) -> None:
        self.solve, self.rng, self.example = TASKS[task], Random(seed), EXAMPLE
        with _STARTING, torch.random.fork_rng(devices=[]):
            torch.manual_seed(seed)
            self.toy = build_toy(variant)
        self._viewer = copy.deepcopy(self.toy)
        self.optimiser = torch.optim.Adam(self.toy.parameters(), betas=(0.9, 0.98), fused=True)
        self.frames: list[Frame] = []
        self._keep(0, self._loss().item())

    @property
    def finished(self) -> bool:
        return self.frames[-1].step >= RECIPE.steps

    def advance(self) -> None:
        """Train up to the next frame."""
        done, total = self.frames[-1].step, 0.0
        for step in range(done, done + STEPS_A_FRAME):
            loss = self._loss()
            self.optimiser.zero_grad()
            loss.backward()
            torch.nn.utils.clip_grad_norm_(self.toy.parameters(), 1.0, foreach=True)
            self.optimiser.param_groups[0]["lr"] = RECIPE.rate_at(step)
            self.optimiser.step()
            total += loss.item()
        self._keep(done + STEPS_A_FRAME, total / STEPS_A_FRAME)

    def accuracy(self, count: int = TESTED) -> float:
        source, target = self._pair(list(islice(unseen(), count)))
        return int((write(self.toy, source) == target).all(dim=1).sum()) / count

    @torch.no_grad()
    def look(self, frame: Frame) -> Look:
        self._viewer.load_state_dict(frame.weights)
        source, target = self._pair([self.example])
        with listening(recorder := Recorder("weights", "mask")):
            self._viewer(source, _read(target))
        layers = range(CONFIG.encoder_layers)
        shape = (1, CONFIG.n_heads, WIDTH, WIDTH)

        def seen(name: str) -> dict[str, Tensor]:
            return {kind: torch.cat([recorder.seen[kind, n, name].expand(shape) for n in layers]) for kind in KINDS}

        written = write(self._viewer, source)[0, 1:].tolist()
        return Look(
            [LABELS[token] for token in written[: written.index(EOS) if EOS in written else None]],
            {kind: each.numpy() for kind, each in seen("weights").items()},
            {kind: each.numpy() for kind, each in seen("mask").items()},
        )

    def _pair(self, rows: Sequence[Digits]) -> tuple[Tensor, Tensor]:
        return tokens(rows), tokens([self.solve(row) for row in rows])

    def _loss(self) -> Tensor:
        source, target = self._pair(practice(self.rng, BATCH))
        logits = self.toy(source, _read(target))
        return cross_entropy(logits[:, :-1].flatten(0, 1), target[:, 1:].flatten(), ignore_index=PAD)

    def _keep(self, step: int, loss: float) -> None:
        weights = {name: tensor.clone() for name, tensor in self.toy.state_dict().items()}
        self.frames.append(Frame(step, loss, self.accuracy(), weights))
