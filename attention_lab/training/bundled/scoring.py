"""The figures of the model cards."""

import math
from collections.abc import Iterator, Sequence
from statistics import fmean, geometric_mean

import numpy as np
import sacrebleu
import torch

from attention_lab.model import load_checkpoint
from attention_lab.runners.own.runner import Runner
from attention_lab.training.data.corpus import Pair
from attention_lab.training.evaluation import listed_scores, scored
from attention_lab.training.learners.learner import Learner

from .corpora import Corpora
from .distilbert_teacher import LABELS, positive_shares
from .t5_teacher import teacher_translations

TRANSLATORS = ("translator-2", "translator")
TESTS = ("tatoeba.test", "multi30k.test", "ntrex.test")
POOR = 40
"""A translation counts as poor if its own chrF is lower."""
BANDS = (0, 0.5, 0.9, 0.99, 1)

Judged = tuple[float, bool]
"""How sure the model was, and whether it did well."""


def judged_translations(model: Runner, pairs: Sequence[Pair]) -> list[Judged]:
    """Translate and judge each pair. Sureness is the geometric mean of the tokens' probabilities."""
    runs = model.run_many(english for english, _ in pairs)
    return [
        (
            geometric_mean(step.probability for step in run.steps),
            sacrebleu.sentence_chrf(run.output, [german]).score >= POOR,
        )
        for run, (_, german) in zip(runs, pairs, strict=True)
    ]


def unsure_threshold(judged: Sequence[Judged]) -> float:
    """Choose the threshold with the best F-score, where a false notice weighs twice as much as a missed one."""
    poor = sum(not good for _, good in judged)

    def f_half(threshold: float) -> float:
        noticed = [not good for sure, good in judged if sure < threshold]
        return 1.25 * sum(noticed) / (len(noticed) + 0.25 * poor or math.inf)

    return max((hundredths / 100 for hundredths in range(100)), key=f_half)


def notice_report(judged: Sequence[Judged], threshold: float) -> str:
    noticed = [not good for sure, good in judged if sure < threshold]
    poor = sum(not good for _, good in judged)
    return f"{len(noticed)} notices in {len(judged)}, {sum(noticed)} of them on one of the {poor} poor translations"


def calibration(model: Runner, pairs: Sequence[Pair]) -> str:
    """Compare the probability of the model's first choice with how often people's translations have that token."""
    steps = [step for english, german in pairs for step in model.run(english, target=german).steps]
    said = np.array([step.candidates[0][1] for step in steps])
    right = np.array([step.probability >= step.candidates[0][1] for step in steps])
    band = np.digitize(said, BANDS[1:-1])
    return "; ".join(
        f"says {fmean(said[band == each]):.1%}, right {fmean(right[band == each]):.1%} of {(band == each).sum()}"
        for each in np.unique(band)
    )


def translator_scores(corpora: Corpora, learner: Learner) -> Iterator[str]:
    tests = {name: corpora.corpus(name) for name in TESTS if corpora.has(name)}
    typed = [(text.lower().removesuffix("."), target) for text, target in tests["tatoeba.test"]]
    for name, pairs in (tests | {"tatoeba.test, lower case, no full stop": typed}).items():
        yield f"{name}: {scored(learner, pairs)}"
    if corpora.has("ntrex.valid"):
        model = Runner(learner.model, learner.tokenizer, accelerate=True)
        threshold = unsure_threshold(judged_translations(model, corpora.corpus("ntrex.valid")))
        for name in ("ntrex.test", "tatoeba.test"):
            judged = judged_translations(model, tests[name])
            yield f"{name}, unsure below {threshold}: {notice_report(judged, threshold)}"
        yield f"tatoeba.test, calibration: {calibration(model, tests['tatoeba.test'])}"


def model_scores(corpora: Corpora, device: torch.device) -> Iterator[str]:
    """Yield the scores of each model in `corpora.runs`."""
    for name in (*TRANSLATORS, "classifier"):
        if (corpora.runs / name).is_dir():
            learner = Learner(*load_checkpoint(corpora.runs / name, device))
            if learner.labels:
                yield f"{name}, sst2.valid: {scored(learner, corpora.corpus('sst2.valid'))}"
            else:
                yield from (f"{name}, {line}" for line in translator_scores(corpora, learner))


def teacher_scores(corpora: Corpora) -> Iterator[str]:
    for name in filter(corpora.has, TESTS):
        written = teacher_translations(corpora.texts(name), corpora.runs / "t5-base")
        yield f"{name}: {listed_scores(written, corpora.corpus(name))}"
    given = [LABELS[share > 0.5] for share in positive_shares(corpora.texts("sst2.valid"))]
    yield f"sst2.valid: {listed_scores(given, corpora.corpus('sst2.valid'), LABELS)}"
