"""What each head does across many sentences, not just the one on screen."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from attention_lab.analysis.words import words_of
from attention_lab.bounds import listed
from attention_lab.locales import say
from attention_lab.model import InputError
from attention_lab.progress import Progress
from attention_lab.runners.base import BaseRunner
from attention_lab.runs.attention import Attention, Flags, Floats
from attention_lab.runs.run import Run

from .many import each_input
from .survey import WordPairs, survey_runs

THRESHOLD = 0.9
"""The share of rows that earns a head its label (Voita et al. 2019)."""

OFFSETS = {"previous": -1, "self": 0, "next": 1}


@dataclass(frozen=True, eq=False)
class Roles:
    """How often each head of one kind of attention plays each role."""

    shares: dict[str, Floats]
    """By role, [layer, head]: the share of rows whose largest weight is on the key that the role names."""
    sentences: int

    def strongest(self, layer: int, head: int) -> tuple[str, float]:
        return max(((role, float(share[layer, head])) for role, share in self.shares.items()), key=lambda r: r[1])

    def label(self, layer: int, head: int) -> str | None:
        role, share = self.strongest(layer, head)
        # Shares are float32, in which exactly nine tenths is a little under 0.9.
        return role if share >= float(np.float32(THRESHOLD)) else None


def head_roles(
    model: BaseRunner, sentences: Iterable[str] | None = None, *, progress: Progress | None = None
) -> dict[str, Roles]:
    """Measure each head's roles, by kind: "previous", "self", "next", "special" and "aligned".

    "aligned" needs known word pairs, so only an English-German translator on the built-in sentences gets it.
    """
    if sentences is None:
        return measure_roles(survey_runs(model))
    return measure_roles((model.run(text), []) for text, _ in each_input(listed("sentences", sentences), {}, progress))


def measure_roles(runs: Iterable[tuple[Run, WordPairs]]) -> dict[str, Roles]:
    """Count the roles over some runs. Each comes with its (source word, target word) pairs, if any are known."""
    hits: dict[str, dict[str, list[Flags]]] = defaultdict(lambda: defaultdict(list))
    count = 0
    for run, pairs in runs:
        count += 1
        for kind, attention in run.attention.items():
            strongest = attention.weights.argmax(axis=-1)
            # The first and last rows lack a neighbour, and special tokens have habits of their own.
            rows = np.arange(1, len(attention.queries) - 1)
            special = np.array([piece.special for piece in attention.keys.pieces])
            hits[kind]["special"].append(special[strongest[..., rows]])
            for role, offset in OFFSETS.items():
                if kind == "encoder" or (kind == "decoder" and offset <= 0):
                    hits[kind][role].append(strongest[..., rows] == rows + offset)
            if kind == "cross":
                for source, target in pairs:
                    hits[kind]["aligned"].append(_reads_its_source(attention, source, target))
    if not count:
        raise InputError(say("error.no_sentences"))
    return {
        kind: Roles({role: _share(found) for role, found in by_role.items()}, count) for kind, by_role in hits.items()
    }


def _reads_its_source(cross: Attention, source: str, target: str) -> Flags:
    """Return [layer, head, 1], True where the step that starts the target word reads the source word most."""
    source_pieces = next(word.pieces for word in words_of(cross.keys) if word.label == source)
    step = next(word.pieces[0] for word in words_of(cross.queries) if word.label == target) - 1
    return np.isin(cross.weights[:, :, [step]].argmax(axis=-1), source_pieces)


def _share(found: list[Flags]) -> Floats:
    rows = np.concatenate(found, axis=-1)
    return (rows.sum(axis=-1) / max(rows.shape[-1], 1)).astype(np.float32)
