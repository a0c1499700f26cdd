"""One training run on the user's files, from reading them to the final scores."""

import hashlib
import json
import math
from collections import Counter
from collections.abc import Callable, Generator, Iterator, Sequence
from dataclasses import asdict, replace
from pathlib import Path
from random import Random
from typing import Any

import torch

from attention_lab.locales import say
from attention_lab.model import InputError, pick_device
from attention_lab.progress import announce
from attention_lab.runners.loading import locate

from .data.batches import plan_steps
from .data.corpus import FileLayout, Pair, read_corpus
from .data.examples import Fitted, fit
from .data.labels import distinct_labels, means_missing
from .evaluation import counted, scored
from .folder import check_folder, earlier_run, last_written, locked, refuse_if_locked
from .keeping import BestKeeper
from .learners.starting import continued_learner, new_learner, saved_learner
from .loop import Recipe, StepReport, train
from .replay import choose_sentences
from .saves import LOSS_PLOT, STATE
from .settings import PRESETS, Settings

MOST_LABELS = 100
HELD_OUT_SHARE, MOST_HELD_OUT = 0.05, 1000
PAIRS_AT_ONCE = 10_000


class Job:
    """One training run. Making it reads the data, and nothing is written before `train`."""

    def __init__(
        self,
        settings: Settings,
        files: Sequence[Path],
        folder: Path,
        valid_files: Sequence[Path] = (),
        layout: FileLayout | None = None,
        device: str = "auto",
    ) -> None:
        refuse_if_locked(folder)
        self.folder, self.device = folder, pick_device(device)
        labelled = settings.task == "classifier"
        layout = replace(layout or FileLayout(), languages=settings.languages)
        corpus = read_corpus(files, labelled, layout)
        announce(say("stage.checking"), len(corpus.pairs))
        languages = tuple(settings.languages) or corpus.languages[: 1 if labelled else 2]
        self.notes = corpus.notes
        if len(languages) == 2 and not settings.languages:
            self.notes.append(say("train.direction", source=languages[0], target=languages[1]))
        self.labels = _labels(corpus.pairs) if labelled else ()
        if not labelled and len(corpus.pairs) >= 50 and len({target for _, target in corpus.pairs}) <= 5:
            raise InputError(say("train.looks_labelled"))
        if valid_files:
            valid = read_corpus(valid_files, labelled, replace(layout, languages=languages, labels=self.labels))
            self.pairs, self.valid_pairs = corpus.pairs, valid.pairs
            self.notes += valid.notes
        else:
            self.pairs, self.valid_pairs = _hold_out(corpus.pairs)
        self.settings = replace(settings, languages=languages)
        self.digest = _digest(self.pairs, self.valid_pairs)

    @property
    def description(self) -> dict[str, Any]:
        return {"data": self.digest, **asdict(self.settings)}

    @property
    def would_replace(self) -> bool:
        """Whether the folder still holds other work, which this run's first save would replace."""
        return bool(self._claimed) and not self.resuming and last_written(self.folder) == self._claimed

    def claim_folder(self, resume: bool = False, overwrite: bool = False) -> None:
        """Refuses a folder that holds other work, and then makes the model."""
        settings, self._claimed = self.settings, last_written(self.folder)
        refuse_if_locked(self.folder)
        self.resuming = resume and (self.folder / STATE).exists()
        if settings.start and not self.resuming and locate(settings.start).resolve() == self.folder.resolve():
            raise InputError(say("train.onto_itself"))
        check_folder(self.folder, self.description, resume, overwrite)
        if resume and not (settings.steps or settings.epochs):
            before = earlier_run(self.folder)
            self.settings = replace(settings, steps=before.get("steps"), epochs=before.get("epochs"))
        if resume and not self.resuming:
            self.notes.append(say("train.nothing_to_resume", folder=self.folder))
        torch.manual_seed(settings.seed)
        if self.resuming:
            self.learner = saved_learner(str(self.folder.resolve()), "cpu")
        elif settings.start:
            self.learner = continued_learner(settings, self.labels)
        else:
            announce(say("stage.tokenizer"), len(self.pairs))
            self.learner = new_learner(settings, PRESETS[settings.preset or "tiny"], self.pairs, self.labels)
        self.learner.model.to(self.device)
        self.training = fit(self.learner, self.pairs)
        try:
            self.valid = fit(self.learner, self.valid_pairs)
        except InputError:  # There are none, or all are too long. The plan says which.
            self.valid = Fitted([], [], len(self.valid_pairs))
        self.recipe = self._recipe()
        self.notes += self._plan()

    def train(self, stop: Callable[[], bool] = bool) -> Generator[StepReport]:
        """Yield after each step. The folder is locked until the generator ends or is closed."""
        try:
            self.folder.mkdir(parents=True, exist_ok=True)
            with locked(self.folder):
                if last_written(self.folder) != self._claimed:
                    raise InputError(say("train.overtaken", folder=self.folder))
                yield from self._train(stop)
        except OSError as error:
            saved = self.resuming or last_written(self.folder) != self._claimed
            key = "train.cannot_write" if saved else "train.cannot_start"
            raise InputError(say(key, folder=self.folder, reason=error.strerror)) from error
        except torch.OutOfMemoryError as error:
            raise InputError(say("train.out_of_memory")) from error

    def _train(self, stop: Callable[[], bool]) -> Iterator[StepReport]:
        learner, recipe, folder = self.learner, self.recipe, self.folder
        sentences = choose_sentences(learner, self.valid.pairs or self.training.pairs)
        learner.model.eval()
        keeper = BestKeeper(learner, recipe, folder, sentences, self.valid.examples, self.description, self.resuming)
        yield from train(learner, lambda _: self.training.examples, recipe, folder, keeper, stop, self.resuming)
        self.best = keeper.best

    def report(self) -> str:
        """Score the model that the folder holds, which is the best one and need not be the last."""
        lines = [say("train.plot", path=self.folder / LOSS_PLOT)]
        if self.best:
            if self.best["step"] < self.recipe.steps:
                lines.append(say("train.kept_best", step=self.best["step"]))
            kept = saved_learner(str(self.folder.resolve()), str(self.device))
            lines += [say("train.validation", loss=self.best["loss"]), scored(kept, self.valid.pairs)]
        return "\n".join(lines)

    def _recipe(self) -> Recipe:
        settings = self.settings
        usual = self.learner.tuning if settings.start else PRESETS[settings.preset or "tiny"].schedule
        batch_tokens = settings.batch_tokens or usual.batch_tokens
        an_epoch = len(plan_steps(self.training.examples, batch_tokens, Random(0)))
        if settings.epochs:
            steps = math.ceil(settings.epochs * an_epoch)
        else:
            steps = settings.steps or min(max(usual.epochs * an_epoch, usual.fewest_steps), usual.most_steps)
        self.epochs = steps / an_epoch
        return Recipe(
            steps=steps,
            batch_tokens=batch_tokens,
            optimiser=settings.optimiser or usual.optimiser,
            peak_rate=settings.rate or usual.rate_for(settings.optimiser),
            warm_up=settings.warm_up or max(1, min(steps // 10, 1000)),
            label_smoothing=0.1 if settings.label_smoothing is None else settings.label_smoothing,
            precision=settings.precision,
            seed=settings.seed,
            save_every=settings.save_every,
        )

    def _plan(self) -> list[str]:
        recipe, (text, answer) = self.recipe, self.training.pairs[0]
        lines = [
            counted("train.examples", self.learner, self.training),
            say("train.first", text=text[:70], answer=answer[:70]),
            counted("train.held_out", self.learner, self.valid) if self.valid_pairs else say("train.none_held_out"),
        ]
        if self.labels:
            counts = Counter(label for _, label in self.training.pairs)
            lines.append(say("train.labels", labels=", ".join(f"{each} ({n:,})" for each, n in sorted(counts.items()))))
            if rare := [label for label in self.labels if counts[label] <= 1 < counts.total() / 20]:
                lines.append(say("train.rare_labels", labels=", ".join(rare)))
            if missing := [label for label in self.labels if means_missing(label)]:
                lines.append(say("train.missing_labels", labels=", ".join(missing)))
        plan = say(
            "train.plan",
            parameters=sum(parameter.numel() for parameter in self.learner.model.parameters()),
            device=self.device,
            precision="bfloat16" if recipe.mixed_precision(self.device) else "float32",
            steps=recipe.steps,
            epochs=self.epochs,
            optimiser=recipe.optimiser,
            rate=recipe.peak_rate,
        )
        return [*lines, plan]


def _labels(pairs: Sequence[Pair]) -> tuple[str, ...]:
    labels = distinct_labels(label for _, label in pairs)
    if not 2 <= len(labels) <= MOST_LABELS:
        raise InputError(say("train.label_count", count=len(labels), limit=MOST_LABELS, first=pairs[0][1][:60]))
    return labels


def _hold_out(pairs: list[Pair]) -> tuple[list[Pair], list[Pair]]:
    """Split off the validation pairs by their text, so that a sentence with two translations is not on both sides."""
    texts = sorted({text for text, _ in pairs})
    held = set(Random(0).sample(texts, min(int(HELD_OUT_SHARE * len(texts)), MOST_HELD_OUT)))
    return [pair for pair in pairs if pair[0] not in held], [pair for pair in pairs if pair[0] in held]


def _digest(*parts: list[Pair]) -> str:
    """Return the SHA-256 of json.dumps(parts), without holding all that JSON in memory."""
    digest = hashlib.sha256()
    for number, pairs in enumerate(parts):
        digest.update(b", [" if number else b"[[")
        for start in range(0, len(pairs), PAIRS_AT_ONCE):
            digest.update((b", " if start else b"") + json.dumps(pairs[start : start + PAIRS_AT_ONCE])[1:-1].encode())
        digest.update(b"]")
    digest.update(b"]")
    return digest.hexdigest()
