"""What is noted as a model trains: its losses, answers and attention, which cannot be had afterwards."""

import base64
import json
from collections.abc import Sequence
from dataclasses import dataclass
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
from .folder import LOSS_PLOT, REPLAY, RUN
from .learners.learner import Learner
from .settings import Recipe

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


@dataclass
class Journal:
    """Notes each step of a run, and writes the model with its replay and loss plot at each save."""

    learner: Learner
    recipe: Recipe
    sentences: Sequence[Pair]
    """The examples that the replay follows. Its file calls them "probes"."""
    valid: Sequence[Example]
    run: dict[str, Any] | None = None
    """What run.json holds. With one, the folder keeps the model of the lowest validation loss, and not the last."""

    def start(self, folder: Path, done: int) -> None:
        """Begin before the first step, or go on from the folder's save of step `done`."""
        if done and (folder / REPLAY).exists():
            self.replay = read_replay(folder)
            self.sentences = [(each["source"], each["answer"]) for each in self.replay["probes"]]
            # A stored replay may reach further than the state beside it.
            for name in ("frames", "training", "validation"):
                self.replay[name] = [each for each in self.replay[name] if each["step"] <= done]
        else:
            self.replay = {"format_version": REPLAY_VERSION, "frames": [], "training": [], "validation": []}
            self._frame(done)
        if self.run and "best" not in self.run:
            # A folder that names no best model holds that of its last save.
            self.run["best"] = self._validate(done) if done and self.valid else None

    def note(self, step: int, loss: float) -> None:
        self.replay["training"].append({"step": step, "loss": round(loss, 4)})
        if any(step == round(share * self.recipe.steps) for share in FRAME_SHARES):
            self._frame(step)
        if self.valid and (step % self.recipe.save_every == 0 or step == self.recipe.steps):
            self.replay["validation"].append(point := self._validate(step))
            if self.run and point["loss"] <= (self.run["best"] or point)["loss"]:
                self.run["best"] = point

    def save(self, draft: Path) -> None:
        best = self.run and self.run["best"]
        if not best or best["step"] == self.replay["training"][-1]["step"]:
            self.learner.save(draft)
        (draft / REPLAY).write_text(json.dumps(self.replay, separators=(",", ":")), "utf-8")
        (draft / LOSS_PLOT).write_text(standalone_html(loss_curves(self.replay)), "utf-8")
        if self.run:
            (draft / RUN).write_text(json.dumps(self.run, indent=2) + "\n", "utf-8")

    def _validate(self, step: int) -> dict[str, float]:
        """Return the step with its validation loss. That is smoothed as in training, so a gap is overfitting alone."""
        return {"step": step, "loss": round(mean_loss(self.learner, self.valid, self.recipe.label_smoothing), 4)}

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
