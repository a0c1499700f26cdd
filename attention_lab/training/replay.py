"""A model's losses, answers and attention through its training. They cannot be had afterwards."""

import base64
import json
from collections.abc import Sequence
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np

from attention_lab.figures.losses import loss_curves
from attention_lab.figures.theme import standalone_html
from attention_lab.runs.run import Floats
from attention_lab.versions import read_versioned

from .data.batches import Example
from .data.corpus import Pair
from .evaluation import mean_loss
from .learners.learner import Learner
from .loop import Recipe, StepReport, TrainingHooks
from .saves import LOSS_PLOT, REPLAY

REPLAY_VERSION = 1
FRAME_SHARES = (0.004, 0.008, 0.016, 0.025, 0.035, 0.05, 0.07, 0.1, 0.14, 0.2, 0.3, 0.45, 0.6, 0.8, 1)
"""A frame is kept after each of these shares of the steps. Most of what can be seen happens early."""
SENTENCES, BEST_TOKENS, MOST_TOKENS, CANDIDATES = 3, 9, 32, 2000


def pack_half(values: Floats) -> dict[str, Any]:
    return {"shape": values.shape, "float16": base64.b64encode(values.astype("<f2").tobytes()).decode()}


def unpack_half(packed: dict[str, Any]) -> Floats:
    return np.frombuffer(base64.b64decode(packed["float16"]), "<f2").reshape(packed["shape"]).astype(np.float32)


def read_replay(folder: Path) -> dict[str, Any]:
    return read_versioned(folder / REPLAY, REPLAY_VERSION)


def choose_sentences(learner: Learner, pairs: Sequence[Pair]) -> list[Pair]:
    """Choose the few examples that a replay follows. One that is too long to draw is cut to its start."""
    answers, best = dict(pairs[:CANDIDATES]), min(BEST_TOKENS, learner.max_length)
    nearest = sorted(answers, key=lambda text: abs(len(learner.encode(text)) - best))
    starts = (
        (_start(learner, text), answers[text] if learner.labels else _start(learner, answers[text])) for text in nearest
    )
    return list(islice((pair for pair in starts if all(_can_be_seen(learner, side) for side in pair)), SENTENCES))


def _can_be_seen(learner: Learner, text: str) -> bool:
    """Whether the text has a visible token. A Runner refuses any other as empty, which would end the training."""
    return learner.encode(text) != learner.encode("") and any(map(str.isprintable, text.replace(" ", "")))


def _start(learner: Learner, text: str) -> str:
    """Shorten the text to MOST_TOKENS, because a frame grows with the square of its length."""
    while len(learner.encode(text)) > min(MOST_TOKENS, learner.max_length):
        text = text[: len(text) * 9 // 10].rsplit(" ", 1)[0]
    return text


class ReplayRecorder(TrainingHooks):
    """Writes the replay and the loss plot at each save. The file's name for the sentences it follows is "probes"."""

    def __init__(
        self, learner: Learner, recipe: Recipe, folder: Path, probes: Sequence[Pair], valid: Sequence[Example]
    ) -> None:
        self.learner, self.recipe, self.folder, self.sentences, self.valid = learner, recipe, folder, probes, valid
        self.frame_steps = {round(share * recipe.steps) for share in FRAME_SHARES}
        self.replay: dict[str, Any] = {"format_version": REPLAY_VERSION, "probes": []}
        self.replay |= {"frames": [], "training": [], "validation": []}

    def start(self, done: int) -> None:
        if done and (self.folder / REPLAY).exists():
            self.replay = read_replay(self.folder)
            self.sentences = [(each["source"], each["answer"]) for each in self.replay["probes"]]
            # A stored replay may reach further than the state beside it.
            for name in ("frames", "training", "validation"):
                self.replay[name] = [each for each in self.replay[name] if each["step"] <= done]
        else:
            self._frame(done)

    def step(self, progress: StepReport) -> None:
        self.replay["training"].append({"step": progress.step, "loss": round(progress.loss, 4)})
        if progress.step in self.frame_steps:
            self._frame(progress.step)
        if self.valid and (progress.step % self.recipe.save_every == 0 or progress.step == self.recipe.steps):
            self.replay["validation"].append({"step": progress.step, "loss": self.validation_loss()})

    def validation_loss(self) -> float:
        """Return the validation loss. It is smoothed like the training loss, so their gap is overfitting alone."""
        return round(mean_loss(self.learner, self.valid, self.recipe.label_smoothing), 4)

    def save(self, draft: Path) -> None:
        (draft / REPLAY).write_text(json.dumps(self.replay, separators=(",", ":")), "utf-8")
        (draft / LOSS_PLOT).write_text(standalone_html(loss_curves(self.replay)), "utf-8")

    def _frame(self, step: int) -> None:
        """Record the answers and maps. The maps follow the reference, so rows mean the same in every frame."""
        runner, seen, self.replay["probes"] = self.learner.runner(), [], []
        for source, answer in self.sentences:
            own = runner.run(source)
            run = runner.run(source, target=answer) if runner.translates else own
            tokens = {"source": run.source.labels, "target": run.target.labels if run.target else []}
            self.replay["probes"].append({"source": source, "answer": answer, "tokens": tokens})
            seen.append({"output": own.output, "weights": {k: pack_half(a.weights) for k, a in run.attention.items()}})
        self.replay["frames"].append({"step": step, "probes": seen})
