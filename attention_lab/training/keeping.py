"""Keeps a run's best model in its folder, with the record that `--resume` needs."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any, TypedDict

from .data.batches import Example
from .data.corpus import Pair
from .folder import RUN_VERSION, earlier_run
from .learners.learner import Learner
from .loop import Recipe
from .replay import ReplayRecorder
from .saves import RUN, STATE
from .state import read_state


class Best(TypedDict):
    step: int
    loss: float


class BestKeeper(ReplayRecorder):
    """Lets a save replace the model only at the lowest validation loss so far, or while there is none."""

    def __init__(
        self,
        learner: Learner,
        recipe: Recipe,
        folder: Path,
        probes: Sequence[Pair],
        valid: Sequence[Example],
        description: dict[str, Any],
        resuming: bool,
    ) -> None:
        super().__init__(learner, recipe, folder, probes, valid)
        self.description = description
        before = earlier_run(folder) if resuming else {"best": None}
        self.best: Best | None = before.get("best")
        if valid and "best" not in before:
            # Such a folder holds the weights of its last save, which the learner has just been given.
            self.best = {"step": read_state(folder / STATE)["step"], "loss": self.validation_loss()}

    def keeps_model(self, step: int) -> bool:
        for point in self.replay["validation"][-1:]:
            if point["step"] == step and (self.best is None or point["loss"] <= self.best["loss"]):
                self.best = point
        return self.best is None or self.best["step"] == step

    def save(self, draft: Path) -> None:
        super().save(draft)
        content = {"format_version": RUN_VERSION, **self.description, "saved": True, "best": self.best}
        (draft / RUN).write_text(json.dumps(content, indent=2) + "\n", "utf-8")
