"""Pairs of text become token ids that fit the model."""

from collections.abc import Sequence
from typing import NamedTuple

from attention_lab.locales import say
from attention_lab.model import InputError
from attention_lab.progress import follow
from attention_lab.training.learners.learner import Learner

from .batches import Example, PackedExamples
from .corpus import Pair
from .labels import label_key


class Fitted(NamedTuple):
    pairs: list[Pair]
    """The pairs that were kept, with each label as the model spells it."""
    examples: Sequence[Example]
    over_long: str
    """Tells the user how many were shortened or left out, if any were."""

    def counted(self, message: str) -> str:
        return f"{say(message, count=len(self.examples))} {self.over_long}".strip()


def fit(learner: Learner, pairs: Sequence[Pair], may_be_empty: bool = False) -> Fitted:
    """Tokenise the pairs. A translation that is too long is left out, and a labelled text is shortened."""
    examples, kept, over_long, limit = PackedExamples(), [], 0, learner.max_length
    labels = {label_key(label): (label, [each == label for each in learner.labels]) for label in learner.labels}
    for pair in follow(pairs, say("stage.tokens"), len(pairs)):
        source, target = learner.encode(pair[0]), () if labels else learner.encode(pair[1])
        over_long += (too_long := max(len(source), len(target)) > limit)
        if labels:
            label, probabilities = labels[label_key(pair[1])]
            kept.append((pair[0], label))
            examples.append(Example(learner.shortened(source), probabilities=probabilities))
        elif not too_long:
            kept.append(pair)
            examples.append(Example(source, target))
    if not (kept or may_be_empty):
        raise InputError(say("data.all_too_long", limit=limit))
    fate = "data.shortened" if labels else "data.left_out"
    return Fitted(kept, examples, say(fate, count=over_long, limit=limit) if over_long else "")
