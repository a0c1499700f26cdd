"""See every attention head of a real Transformer, then reach in and change it. See docs/api.md."""

from typing import TYPE_CHECKING

from .analysis.alignment import word_alignment
from .analysis.change import most_changed_head
from .analysis.finding import find_heads
from .analysis.flow import norm_weighted, rollout
from .analysis.inside import inside
from .analysis.sinks import find_sinks
from .analysis.spread import attention_distance, entropy
from .analysis.words import by_word
from .diagnosis.checks import diagnose
from .diagnosis.findings import Finding
from .diagnosis.training_loop import watch
from .experiments.aligning import alignment_accuracy
from .experiments.attribution import attribution
from .experiments.head_examples import head_examples
from .experiments.hiding import hiding_effects
from .experiments.importance import head_importance
from .experiments.induction import induction_scores
from .experiments.lens import logit_lens
from .experiments.meaning import compare_word, nearest_words
from .experiments.patching import patching
from .experiments.pruning import prune
from .experiments.roles import head_roles
from .experiments.sources import sources
from .exports.figure import figure
from .exports.page import notebook_html
from .exports.saving import save
from .model import InputError
from .runners.foreign import show
from .runners.loading import load
from .runners.wrapped.wrap import wrap
from .runs.intervention import Cell, Head, Intervention, Key, Mask, Part, Patch
from .runs.run import Attention, Run

Run.draw = notebook_html

if TYPE_CHECKING:
    from .ui.web.server import serve
else:

    def __getattr__(name: str) -> object:
        """`serve` brings in Gradio, which takes seconds, so it is imported when it is first asked for."""
        if name != "serve":
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        from .ui.web.server import serve

        return serve


__all__ = [
    "Attention",
    "Cell",
    "Finding",
    "Head",
    "InputError",
    "Intervention",
    "Key",
    "Mask",
    "Part",
    "Patch",
    "Run",
    "alignment_accuracy",
    "attention_distance",
    "attribution",
    "by_word",
    "compare_word",
    "diagnose",
    "entropy",
    "figure",
    "find_heads",
    "find_sinks",
    "head_examples",
    "head_importance",
    "head_roles",
    "hiding_effects",
    "induction_scores",
    "inside",
    "load",
    "logit_lens",
    "most_changed_head",
    "nearest_words",
    "norm_weighted",
    "patching",
    "prune",
    "rollout",
    "save",
    "serve",
    "show",
    "sources",
    "watch",
    "word_alignment",
    "wrap",
]
