"""Runs a translator of `model/` whose target is a picture: a fixed number of tokens, each a patch of a codebook."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import torch
from jaxtyping import Int
from torch import Tensor

from attention_lab.locales import say
from attention_lab.model import (
    BOS,
    EOS,
    UNK,
    Cache,
    CheckpointError,
    Classifier,
    Config,
    InputError,
    Token,
    Tokenizer,
    Translator,
    padding_mask,
)
from attention_lab.runners.answers import with_notice
from attention_lab.runners.capabilities import Capabilities
from attention_lab.runners.generating import generate
from attention_lab.runners.reading import check_length, typed_text
from attention_lab.runners.recording import Recorder
from attention_lab.runs.painting import Painting
from attention_lab.runs.prompt import Prompt
from attention_lab.runs.run import Run, Task
from attention_lab.runs.sentence import Sentence

from .caption_grammar import is_learned_form
from .codebook import FILE, Codebook, code_word
from .limits import UNKNOWN, Limits
from .runner import Runner, capabilities_of

MOST_NAMED, MOST_LETTERS = 5, 20
"""Of the unknown words in a notice."""


def painter_capabilities(config: Config) -> Capabilities:
    """Return a painter's record. It is not `textbook`, because the tabs that take those show the answer as words."""
    can = capabilities_of(config)
    return replace(can, purpose="painter", answers="painting", accepts=("target",), textbook=False)


class Painter(Runner):
    module: Translator
    examples = (
        "a red circle above a blue square",
        "a yellow star to the left of a purple heart",
        "a small green triangle below an orange circle",
        "a big blue heart to the right of a tiny red star",
        "a square on top of a green square",
        "the purple triangle next to the little yellow circle",
        "an orange star under a heart",
        "a red heart",
    )

    def __init__(
        self,
        model: Translator | Classifier,
        tokenizer: Tokenizer,
        codebook: Codebook,
        limits: Limits = UNKNOWN,
        accelerate: bool = False,
    ) -> None:
        super().__init__(model, tokenizer, accelerate, limits)
        self.codebook, self.can = codebook, painter_capabilities(model.config)
        self._patches = codebook.rows * codebook.columns
        spelled = {self._label(token): token for token in range(EOS + 1, len(tokenizer))}
        self._picture_tokens = {word: spelled.pop(word, UNK) for word in map(code_word, range(len(codebook)))}
        self._word_tokens = spelled
        self._codes = {token: code for code, token in enumerate(self._picture_tokens.values())}
        if isinstance(model, Classifier) or UNK in self._codes or self._patches > model.config.max_length:
            raise CheckpointError(say("painter.other_model", name=FILE))

    @property
    def words(self) -> list[str]:
        """Every word that it knows."""
        return sorted(self._word_tokens)

    def _read(self, text: str) -> Sentence:
        """Read a caption word by word. Capitals and punctuation make no difference."""
        text = typed_text(text, self.config.max_length)
        bare = "".join(" " if unicodedata.category(each)[0] in "PZC" else each for each in text)
        found = [(self._word_tokens.get(word[0].lower(), UNK), *word.span()) for word in re.finditer(r"\S+", bare)]
        if not found:
            raise InputError(say("painter.no_words"))
        check_length(len(found) + 2, self.config.max_length, "source")
        spans = [(BOS, 0, 0), *found, (EOS, len(text), len(text))]
        return Sentence.of(text, [Token(token, self.tokenizer.piece(token), *span) for token, *span in spans])

    def _prepare(self, text: str, target: str | None = None, pad_to: int = 0) -> Task:
        """`target` is a picture to follow instead of the model's own, written as `output` is."""
        source = self._read(text)
        prompt = Prompt(tuple(source.ids), (BOS,), self._patches)
        tokens = self.write(prompt) if target is None else tuple(self._given(target))
        return replace(self._task(source, self._sentence(source, tokens)), prompt=prompt)

    def _given(self, target: str) -> list[int]:
        words = typed_text(target, self.config.max_length, "target").split()
        if len(words) != self._patches or not self._picture_tokens.keys() >= set(words):
            raise InputError(say("painter.target", count=self._patches, last=len(self.codebook) - 1))
        return [self._picture_tokens[word] for word in words]

    def _write(self, prompt: Prompt) -> list[int]:
        tokens = list(self._codes)
        return [tokens[code] for code in self.paint(self._batch(prompt.source))[0]]

    def _spell(self, prompt: Prompt, written: Sequence[int]) -> str:
        return self.tokenizer.write([BOS, *written])[0]

    @torch.no_grad()
    def paint(self, source: Int[Tensor, "batch source"]) -> list[list[int]]:
        """Return each caption's codes. Only picture tokens may be chosen, so a damaged model fills the grid too."""
        model, source_mask, cache = self._running, padding_mask(source), Cache()
        memory, words = model.encode(source), source.new_ones(len(self.tokenizer), dtype=torch.bool)
        words[list(self._codes)] = False

        def step(tokens: Tensor) -> Tensor:
            logits = model.logits(model.decode(tokens[:, -1:], memory, source_mask, cache))
            return logits[:, -1].masked_fill(words, -torch.inf)

        steps = generate(step, Prompt((), (BOS,), self._patches), source.device, len(source))
        return [[self._codes[token] for token in row] for row in zip(*steps, strict=True)]

    def _finished(self, run: Run, task: Task) -> Run:
        """Decode the picture. After an edit, one more pass gives the attention with which the new one was painted."""
        tokens, attention = self._given(run.output), run.attention["cross"]
        if run.intervention:
            painted, editor = self._sentence(task.source, tokens), self.editor(task, run.intervention.while_writing)
            self.logits(replace(task, target=painted), editor, recorder := Recorder("weights", "mask"))
            attention = recorder.attention("cross", attention.on, painted[:-1], task.source)
        codes = [self._codes[token] for token in tokens]
        painting = Painting(np.reshape(codes, (self.codebook.rows, -1)), self.codebook.decode(codes), attention)
        return self._with_caption_doubts(replace(run, painting=painting))

    def _with_caption_doubts(self, run: Run) -> Run:
        """Add the notices about a caption. The one about unknown words replaces the one about other languages."""
        run = replace(run, notices={name: text for name, text in run.notices.items() if name != "english_only"})
        text, subjects = run.source.text, self.limits.subjects
        unknown = list(dict.fromkeys(text[each.start : each.end] for each in run.source.pieces if each.id == UNK))
        named = [word if len(word) <= MOST_LETTERS else f"{word[:MOST_LETTERS]}…" for word in unknown[:MOST_NAMED]]
        listed = ", ".join(named + ["…"] * (len(unknown) > MOST_NAMED))
        run = with_notice(run, "unknown_words", bool(unknown), words=listed, known=", ".join(self.words))
        count = sum(label in subjects for label in run.source.labels)
        strange = bool(subjects) and not 1 <= count <= self.limits.most_subjects
        known = [piece.label for piece in run.source.pieces if piece.id > EOS]
        run = with_notice(run, "caption_form", bool(subjects) and not strange and not is_learned_form(known, subjects))
        return with_notice(
            run, "subjects", strange, count=count, most=self.limits.most_subjects, subjects=", ".join(subjects)
        )
