"""One training run on the user's files, from reading them to the final scores."""

import hashlib
import json
from collections import Counter
from collections.abc import Callable, Generator, Iterator, Sequence
from dataclasses import asdict, replace
from pathlib import Path
from random import Random
from typing import Literal

import torch

from attention_lab.locales import say
from attention_lab.model import InputError, pick_device
from attention_lab.progress import announce
from attention_lab.runners.loading import locate

from .data.batches import plan_steps
from .data.corpus import Corpus, Pair, read_corpus
from .data.examples import fit
from .data.labels import distinct_labels, means_missing
from .data.layout import FileLayout
from .evaluation import scored
from .folder import LOSS_PLOT, STATE, holds_work
from .learners.starting import first_learner, saved_learner
from .loop import StepReport, train
from .replay import Journal, choose_sentences
from .resuming import RUN_VERSION, earlier_run, require_same_request
from .settings import PRESETS, Settings

MOST_LABELS = 100
HELD_OUT_SHARE, MOST_HELD_OUT = 0.05, 1000


class Job:
    """One training run, in a folder that the caller has `claimed`. Nothing is written before `train`."""

    def __init__(
        self,
        settings: Settings,
        files: Sequence[Path],
        folder: Path,
        valid_files: Sequence[Path] = (),
        layout: FileLayout | None = None,
        device: str = "auto",
        again: Literal["resume", "overwrite"] | None = None,
    ) -> None:
        self.folder, self.device = folder, pick_device(device)
        self.has_save = again == "resume" and (folder / STATE).exists()
        if settings.start and not self.has_save and locate(settings.start).resolve() == folder.resolve():
            raise InputError(say("train.onto_itself"))
        earlier = {} if again == "overwrite" else earlier_run(folder, again == "resume")

        layout = replace(layout or FileLayout(), labelled=settings.task == "classifier", languages=settings.languages)
        corpus, valid, labels = _read(files, valid_files, layout)
        settings = replace(settings, languages=corpus.languages)
        if not (settings.steps or settings.epochs):
            settings = replace(settings, steps=earlier.get("steps"), epochs=earlier.get("epochs"))
        request = {"data": hashlib.sha256(json.dumps([corpus.pairs, valid]).encode()).hexdigest(), **asdict(settings)}
        if earlier:
            require_same_request(folder, earlier, request)
        self.run = earlier if self.has_save else {}
        self.run |= {"format_version": RUN_VERSION, **request, "saved": True}

        self.learner = saved_learner(folder, "cpu") if self.has_save else first_learner(settings, corpus.pairs, labels)
        self.learner.model.to(self.device)
        self.training, self.valid = fit(self.learner, corpus.pairs), fit(self.learner, valid, may_be_empty=True)
        usual = self.learner.tuning if settings.start else PRESETS[settings.preset or "tiny"][1]
        an_epoch = len(plan_steps(self.training.examples, settings.batch_tokens or usual.batch_tokens, Random(0)))
        self.recipe = settings.recipe(usual, an_epoch)
        self.notes = corpus.notes
        if again == "resume" and not self.has_save:
            self.notes.append(say("train.nothing_to_resume", folder=folder))
        self.notes += self._plan(bool(valid), an_epoch)

    @property
    def would_replace(self) -> bool:
        """Whether the folder still holds other work, which this run's first save would replace."""
        return not self.has_save and holds_work(self.folder)

    def train(self, stop: Callable[[], bool] = bool) -> Generator[StepReport]:
        """Yield after each step. A run that is stopped while it `would_replace` other work saves nothing."""
        learner, recipe, examples = self.learner, self.recipe, self.training.examples
        sentences = choose_sentences(learner, self.valid.pairs or self.training.pairs)
        journal = Journal(learner, recipe, sentences, self.valid.examples, self.run)

        def save_and_stop() -> bool:
            return stop() and not self.would_replace

        try:
            for step in train(learner, lambda _: examples, recipe, self.folder, journal, save_and_stop, self.has_save):
                self.has_save |= step.saved
                yield step
                if stop() and self.would_replace:
                    return
        except OSError as error:
            key = "train.cannot_write" if self.has_save else "train.cannot_start"
            raise InputError(say(key, folder=self.folder, reason=error.strerror)) from error
        except torch.OutOfMemoryError as error:
            raise InputError(say("train.out_of_memory")) from error

    def report(self) -> Iterator[str]:
        """Score the model that the folder holds, which is the best one and need not be the last."""
        yield say("train.plot", path=self.folder / LOSS_PLOT)
        if best := self.run["best"]:
            if best["step"] < self.recipe.steps:
                yield say("train.kept_best", step=best["step"])
            yield say("train.validation", loss=best["loss"])
            yield scored(saved_learner(self.folder, str(self.device)), self.valid.pairs)

    def _plan(self, held_out: bool, an_epoch: int) -> Iterator[str]:
        recipe, labels, (text, answer) = self.recipe, self.learner.labels, self.training.pairs[0]
        yield self.training.counted("train.examples")
        yield say("train.first", text=text[:70], answer=answer[:70])
        yield self.valid.counted("train.held_out") if held_out else say("train.none_held_out")
        if labels:
            counts = Counter(label for _, label in self.training.pairs)
            yield say("train.labels", labels=", ".join(f"{each} ({n:,})" for each, n in sorted(counts.items())))
            if rare := [label for label in labels if counts[label] <= 1 < counts.total() / 20]:
                yield say("train.rare_labels", labels=", ".join(rare))
            if missing := [label for label in labels if means_missing(label)]:
                yield say("train.missing_labels", labels=", ".join(missing))
        yield say(
            "train.plan",
            parameters=sum(parameter.numel() for parameter in self.learner.model.parameters()),
            device=self.device,
            precision="bfloat16" if recipe.mixed_precision(self.learner.model) else "float32",
            steps=recipe.steps,
            epochs=recipe.steps / an_epoch,
            optimiser=recipe.optimiser,
            rate=recipe.rate,
        )


def _read(
    files: Sequence[Path], valid_files: Sequence[Path], layout: FileLayout
) -> tuple[Corpus, list[Pair], tuple[str, ...]]:
    """Return the corpus to train on, the validation pairs, and a classifier's labels."""
    corpus = read_corpus(files, layout)
    pairs = corpus.pairs
    announce(say("stage.checking"), len(pairs))
    corpus.languages = tuple(layout.languages) or corpus.languages[: 1 if layout.labelled else 2]
    if len(corpus.languages) == 2 and not layout.languages:
        corpus.notes.append(say("train.direction", source=corpus.languages[0], target=corpus.languages[1]))
    labels = distinct_labels(label for _, label in pairs) if layout.labelled else ()
    if labels and not 2 <= len(labels) <= MOST_LABELS:
        raise InputError(say("train.label_count", count=len(labels), limit=MOST_LABELS, first=pairs[0][1][:60]))
    if not labels and len(pairs) >= 50 and len({target for _, target in pairs}) <= 5:
        raise InputError(say("train.looks_labelled"))
    if valid_files:
        valid = read_corpus(valid_files, replace(layout, languages=corpus.languages, labels=labels))
        corpus.notes += valid.notes
        return corpus, valid.pairs, labels
    # They are held out by their text, so that a sentence with two translations is not on both sides.
    texts = sorted({text for text, _ in pairs})
    held = set(Random(0).sample(texts, min(int(HELD_OUT_SHARE * len(texts)), MOST_HELD_OUT)))
    corpus.pairs = [pair for pair in pairs if pair[0] not in held]
    return corpus, [pair for pair in pairs if pair[0] in held], labels
