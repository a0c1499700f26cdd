"""How good a model is on held-out examples."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import torch

from attention_lab.locales import say
from attention_lab.model import Translator, greedy_decode, pad_batch

from .data.batches import Example
from .data.corpus import Pair
from .data.examples import Fitted
from .learners.learner import Learner, OwnLearner
from .losses import predictions

TOKENS_AT_ONCE = 2000
_UNSPACED = re.compile("[\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff]")
"""The letters of Thai, Lao, Japanese and Chinese, which put no spaces between words."""


@dataclass(frozen=True)
class Confusion:
    labels: tuple[str, ...]
    counts: Counter[tuple[str, str]]
    """How often each (right label, label given) occurred."""

    @property
    def accuracy(self) -> float:
        """The share of right answers, in per cent."""
        return 100 * sum(self.counts[label, label] for label in self.labels) / self.counts.total()


def _like_lengths(lengths: Sequence[int]) -> Iterator[list[int]]:
    """Group the indices of texts with similar lengths, so that a batch needs little padding."""
    group: list[int] = []
    for index in sorted(range(len(lengths)), key=lengths.__getitem__):
        if group and (len(group) + 1) * lengths[index] > TOKENS_AT_ONCE:
            yield group
            group = []
        group.append(index)
    yield group


def score_translations(written: Sequence[str], references: Sequence[str]) -> dict[str, float]:
    """Return corpus BLEU and chrF, for one reference a row. In a script without spaces, BLEU counts characters."""
    # Imported late, so that the server and the other commands start without it.
    import sacrebleu

    by_character = 2 * sum(bool(_UNSPACED.search(each)) for each in references) > len(references)
    metrics = {"BLEU": sacrebleu.BLEU(force=True, tokenize="char" if by_character else None), "chrF": sacrebleu.CHRF()}
    return {name: metric.corpus_score(written, [references]).score for name, metric in metrics.items()}


def translations(learner: Learner, texts: Sequence[str]) -> list[str]:
    assert isinstance(learner, OwnLearner) and isinstance(learner.model, Translator)
    sources, written = [learner.encode(text) for text in texts], [""] * len(texts)
    for rows in _like_lengths([len(source) for source in sources]):
        batch = pad_batch([sources[row] for row in rows]).to(learner.device)
        for row, ids in zip(rows, greedy_decode(learner.model, batch), strict=True):
            written[row] = learner.tokenizer.decode(ids)
    return written


def translation_scores(learner: Learner, pairs: Sequence[Pair]) -> dict[str, float]:
    written = translations(learner, [text for text, _ in pairs])
    return score_translations(written, [target for _, target in pairs])


@torch.no_grad()
def confusion(learner: Learner, pairs: Sequence[Pair]) -> Confusion:
    """Count the labels that the model gives. A text over its limit is shortened, as in training."""
    sources = [learner.shortened(learner.encode(text)) for text, _ in pairs]
    counts: Counter[tuple[str, str]] = Counter()
    for rows in _like_lengths([len(source) for source in sources]):
        chosen = learner.label_logits([sources[row] for row in rows]).argmax(dim=-1).tolist()
        counts.update((pairs[row][1], learner.labels[index]) for row, index in zip(rows, chosen, strict=True))
    return Confusion(learner.labels, counts)


@torch.no_grad()
def mean_loss(learner: Learner, examples: Sequence[Example], smoothing: float) -> float:
    batches = ([examples[row] for row in rows] for rows in _like_lengths([each.tokens for each in examples]))
    return sum(learner.summed_loss(batch, smoothing).item() for batch in batches) / predictions(list(examples))


def counted(key: str, learner: Learner, fitted: Fitted) -> str:
    fate = "data.shortened" if learner.labels else "data.left_out"
    over_long = f" {say(fate, count=fitted.over_long, limit=learner.max_length)}" if fitted.over_long else ""
    return say(key, count=len(fitted.examples)) + over_long


def scored(learner: Learner, pairs: Sequence[Pair]) -> str:
    """Return the scores as the commands print them."""
    if not learner.labels:
        return ", ".join(f"{name} {score:.1f}" for name, score in translation_scores(learner, pairs).items())
    found = confusion(learner, pairs)
    return f"{say('evaluate.accuracy', accuracy=found.accuracy)}\n{_matrix(found)}"


def _matrix(found: Confusion) -> str:
    rows = [[say("evaluate.corner"), *found.labels]]
    rows += [[right, *(str(found.counts[right, given]) for given in found.labels)] for right in found.labels]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return "\n".join("  ".join(map(str.rjust, row, widths)) for row in rows)
