"""What each word really does to a classifier's answer."""

from dataclasses import dataclass, replace

import torch

from attention_lab.analysis.words import Group, words_of
from attention_lab.locales import say
from attention_lab.model import InputError
from attention_lab.runners.edit_probe import EditProbe
from attention_lab.runners.intervention import Intervention, Key
from attention_lab.runners.ranges import check_intervention
from attention_lab.runners.runner import UNEDITED, Runner


@dataclass(frozen=True)
class HidingEffects:
    label: str
    probability: float
    words: list[Group]
    change: list[float]
    """For each word: the label's probability with that word hidden, less `probability`."""


@torch.no_grad()
def hiding_effects(model: Runner, text: str, intervention: Intervention = UNEDITED) -> HidingEffects:
    """Hides each word in turn from every head, on top of `intervention`."""
    if model.translates:
        raise InputError(say("error.classifier_only"))
    task = model.prepare(text)
    check_intervention(task.shapes, intervention)

    def probabilities(hidden: tuple[int, ...]) -> torch.Tensor:
        edit = replace(intervention, hidden=[*intervention.hidden, *(Key("encoder", index) for index in hidden)])
        return model.log_probabilities(task, EditProbe(edit, task.shapes, model.device))[0, 0].exp()

    probability, label = probabilities(()).max(dim=0)
    words = [word for word in words_of(task.source) if not word.special]
    change = [float(probabilities(word.pieces)[label] - probability) for word in words]
    return HidingEffects(model.config.labels[int(label)], float(probability), words, change)
