"""Pairs of text become token ids that fit the model."""

from collections.abc import Sequence
from dataclasses import dataclass

from attention_lab.locales import say
from attention_lab.model import InputError
from attention_lab.progress import follow
from attention_lab.training.learners.learner import Learner

from .batches import Example, PackedExamples
from .corpus import Pair
from .labels import label_key


@dataclass(frozen=True)
class Fitted:
    pairs: list[Pair]
    """The pairs that were kept."""
    examples: Sequence[Example]
    over_long: int
    """How many were shortened, for a classifier, or left out, for a translator."""


def fit(learner: Learner, pairs: Sequence[Pair]) -> Fitted:
    """Tokenise the pairs. A translation that is too long is left out, and a labelled text is shortened."""
    examples, kept, over_long = PackedExamples(), [], 0
    labels = {label_key(label): label for label in learner.labels}
    for pair in follow(pairs, say("stage.tokens"), len(pairs)):
        text, answer = pair
        source = learner.encode(text)
        if labels:
            answer = labels[label_key(answer)]
            over_long += len(source) > learner.max_length
            example = Example(learner.shortened(source), probabilities=[each == answer for each in learner.labels])
        else:
            example = Example(source, learner.encode(answer))
            if max(len(source), len(example.target)) > learner.max_length:
                over_long += 1
                continue
        kept.append((text, answer) if labels else pair)
        examples.append(example)
    if not examples:
        raise InputError(say("data.all_too_long", limit=learner.max_length))
    return Fitted(kept, examples, over_long)
