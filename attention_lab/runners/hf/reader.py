"""A Hugging Face tokenizer's tokens as a Sentence, under labels that a person can read."""

import re
import threading
from collections.abc import Iterable, Sequence
from functools import cache
from itertools import accumulate
from os.path import commonprefix
from typing import Any, NamedTuple

from attention_lab.locales import say
from attention_lab.model import InputError
from attention_lab.runners.reading import check_length, typed_text
from attention_lab.runs.sentence import SPACE, Piece, Sentence, piece_label

from .spelling import continues_word, spelled, visible

# Every call sets a tokenizer's padding, truncation or side, which two threads may not do at once.
_TOKENIZING = threading.Lock()


class Encoded(NamedTuple):
    ids: list[int]
    spans: list[tuple[int, int] | None]
    """Where each token is in the texts, joined by a space. None for one that the tokenizer added."""
    types: list[int] | None = None


class Reader:
    """Turns text into a Sentence of up to `limit` tokens, and back. `size` is that of the model's vocabulary."""

    def __init__(self, tokenizer: Any, limit: int, name: str, size: int | None = None) -> None:
        self.tokenizer, self.limit, self._name, self._size = tokenizer, limit, name, size or len(tokenizer)
        if not self._has_offsets() or len(tokenizer) <= len(tokenizer.all_special_ids):
            raise InputError(say("hf.no_tokenizer", name=name))
        frame = (getattr(tokenizer, f"{part}_token") for part in ("bos", "eos", "pad", "cls", "sep"))
        # These only frame a text, so an answer leaves them out. Others, such as T5's <extra_id_0>, are part of it.
        self._silent = self._ids_of(token for token in frame if token)
        words = {tokenizer.mask_token, tokenizer.unk_token}
        self._special = self._silent | self._ids_of(set(tokenizer.all_special_tokens) - words)
        self.label = cache(self.label)  # type: ignore[method-assign]
        self._anchor = tokenizer("a", add_special_tokens=False)["input_ids"][-1]

    def silence(self, ends: set[int]) -> None:
        """Leave these end tokens out of answers. A chat model may end with others than its tokenizer's last."""
        self._silent |= ends & self._special

    def read(
        self, text: str, pair: str | None = None, role: str = "source", framed: bool = True
    ) -> tuple[Sentence, list[int] | None]:
        """Return the sentence and, for a model that tells the two of a pair apart, which each token belongs to.

        The text is not trimmed: to GPT-2 a last newline is a token like any other. Unless `framed`, the
        tokenizer adds no tokens of its own.
        """
        texts = [text] if pair is None else [text, pair]
        for each, box in zip(texts, (role, "pair"), strict=False):
            typed_text(each, self.limit, box)
        with _TOKENIZING:
            ids, spans, types = self._encode(texts, framed)
        if not any(spans):
            raise InputError(say(f"error.empty.{role}"))
        check_length(len(ids), self.limit, role)
        if max(ids) >= self._size:
            raise InputError(say("hf.unknown_token", name=self._name, token=self._token(max(ids))))
        whole, end, pieces = " ".join(texts), 0, []
        for token, span in zip(ids, spans, strict=True):
            start, end = span or (end, end)
            pieces.append(self._piece(token, start, end, whole, special=span is None))
        return Sentence(whole, spelled(pieces, whole)), types

    def written(self, before: Sentence, ids: Sequence[int]) -> Sentence:
        """Return `before` followed by tokens that the model wrote."""
        ends = [self.decode(before.ids, ids[:count]) for count in range(len(ids) + 1)]
        text = before.text + ends[-1]
        edges = list(accumulate((len(before.text) + len(commonprefix([each, ends[-1]])) for each in ends), max))  # noqa: RUF071
        pieces = [self._piece(token, edges[index], edges[index + 1], text) for index, token in enumerate(ids)]
        return Sentence(text, before.pieces + spelled(pieces, text), before.turns)

    def decode(self, before: Sequence[int], ids: Sequence[int]) -> str:
        """Return what `ids` add to the text of `before`, a leading space included."""
        context, shown = ([token for token in each if token not in self._silent] for each in (before[-8:], ids))
        return self._added(context, shown) if context else str(self.tokenizer.decode(shown))

    def label(self, token: int) -> str:
        if token in self._special or token >= len(self.tokenizer):
            return self._token(token)
        added = self._added([self._anchor], [token])
        return visible(added, continues=not added.startswith(" "))

    def _has_offsets(self) -> bool:
        return self.tokenizer.is_fast

    def _encode(self, texts: list[str], framed: bool) -> Encoded:
        found = self.tokenizer(*texts, add_special_tokens=framed, return_offsets_mapping=True, verbose=False)
        shifts = (None if number is None else number * (len(texts[0]) + 1) for number in found.sequence_ids())
        places = zip(found["offset_mapping"], shifts, strict=True)
        spans = [None if shift is None else (start + shift, end + shift) for (start, end), shift in places]
        return Encoded(found["input_ids"], spans, found.get("token_type_ids"))

    def _ids_of(self, tokens: Iterable[str]) -> set[int]:
        return set(self.tokenizer.convert_tokens_to_ids(list(tokens)))

    def _token(self, token: int) -> str:
        return str(self.tokenizer.convert_ids_to_tokens(token) or f"<{token}>")

    def _added(self, context: list[int], ids: list[int]) -> str:
        text = self.tokenizer.backend_tokenizer.decode
        return str(text(context + ids, skip_special_tokens=False)[len(text(context, skip_special_tokens=False)) :])

    def _piece(self, token: int, start: int, end: int, text: str, special: bool = False) -> Piece:
        if special or token in self._special:
            return Piece(token, self._token(token), start, end, special=True)
        label = self.label(token)
        label = visible(label[1:] if label.startswith("·") and label[1:] else label, continues_word(text, start))
        # T5 gives the lone space before a word the offsets of that word's first character.
        return Piece(token, label, start, start if label == SPACE and text[start:end].strip() else end, special=False)


class MarianReader(Reader):
    """Marian's tokenizer gives no offsets, but the SentencePiece model that it has for each side does."""

    def __init__(self, tokenizer: Any, limit: int, name: str, size: int, target: bool = False) -> None:
        self._keyword, self._pieces = (
            ("text_target", tokenizer.spm_target) if target else ("text", tokenizer.spm_source)
        )
        self._vocabulary = tokenizer.target_encoder if target and tokenizer.separate_vocabs else tokenizer.get_vocab()
        self._tokens = {token: piece for piece, token in self._vocabulary.items()}
        self._added_tokens = sorted(tokenizer.added_tokens_encoder, key=len, reverse=True)
        super().__init__(tokenizer, limit, name, size)

    def label(self, token: int) -> str:
        return piece_label(self._token(token))

    def _has_offsets(self) -> bool:
        return True

    def _encode(self, texts: list[str], framed: bool) -> Encoded:
        """The ids are the tokenizer's own. For their places, the text is cut where the tokenizer cuts it."""
        ids = self.tokenizer(**{self._keyword: texts[0]}, verbose=False)["input_ids"]
        spans: list[tuple[int, int] | None] = []
        at = 0
        for part in re.split(f"({'|'.join(map(re.escape, self._added_tokens))})", texts[0]):
            whole, rest = ([part], "") if part in self._added_tokens else self.tokenizer.remove_language_code(part)
            spans += [(at, at + len(each)) for each in whole]
            at += len(part) - len(rest)
            spans += [(at + start, at + end) for start, end in self._pieces.encode_as_offset_mapping(rest)["offsets"]]
            at += len(rest)
        if len(spans) + 1 != len(ids):
            raise InputError(say("hf.no_tokenizer", name=self._name))
        return Encoded(ids, [*spans, None])

    def _ids_of(self, tokens: Iterable[str]) -> set[int]:
        return {self._vocabulary[token] for token in tokens if token in self._vocabulary}

    def _token(self, token: int) -> str:
        return self._tokens.get(token) or f"<{token}>"
