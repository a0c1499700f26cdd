"""Whatever the user has for a tokenizer, as one way to read text and to write it."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import islice
from typing import Any

from sentencepiece import SentencePieceProcessor
from torch import nn

from attention_lab.locales import say
from attention_lab.model import InputError, Token, Tokenizer
from attention_lab.runners.hf.reader import Reader
from attention_lab.runners.reading import typed_text
from attention_lab.runs.sentence import SPACE, Piece, Sentence, piece_label

from .lines import describe

MOST_TOKENS = 512
USUAL_NAMES = {
    "pad": "pad|padding|blank",
    "start": "s|bos|sos|start|cls|go",
    "end": "/s|eos|end|sep|stop|endoftext",
    "unknown": "unk|unknown",
    "mask": "mask",
}
BARE_NAMES = ("PAD", "SOS", "BOS", "EOS", "UNK")
HUB_NAMES = {"pad": "pad", "start": "bos", "end": "eos", "unknown": "unk", "mask": "mask"}
WORD_TABLES = ("get_stoi", "get_vocab", "stoi", "itos", "vocab", "encoder")
"""Where a tokenizer of the user's own keeps its words, if not under a name such as word2idx or token_to_id."""
TOKENIZER_NAME = re.compile(r"tok|vocab|stoi|(2|to_?)(i|ix|id|idx|index)$")
_VISIBLE = {" ": SPACE, "\n": "↵", "\t": "⇥"}


class Vocabulary:
    """A tiktoken encoding, or any other pair of functions that encode and decode. Subclasses are for other kinds."""

    size: int | None = None
    reads_any_text = True

    def __init__(self, encode: Callable[[str], Any], decode: Callable[..., str], ids: Mapping[str, int]) -> None:
        """`ids` has as many of the tokens' names as are known."""
        self.encode = encode
        self.decode = decode
        self.names = {token: word for word, token in ids.items()}
        self.roles = _usual_roles(ids)
        """The ids of "pad", "start", "end", "unknown" and "mask", where they are known."""

    def read(self, text: str, role: str) -> Sentence:
        text = typed_text(text, MOST_TOKENS, role)
        try:
            return self._located(text, [int(token) for token in self.encode(text)])
        except Exception as error:
            raise InputError(say("wrap.cannot_encode", error=describe(error))) from error

    def label(self, token: int) -> str:
        spelling = self._spelling(token)
        return spelling.strip() or _VISIBLE.get(spelling[:1], f"<{token}>")

    def spell(self, ids: Sequence[int]) -> Sentence:
        """Return the text that these tokens stand for."""
        plain = [token for token in ids if not self.is_special(token)]
        try:
            return self._located(self.decode(plain), ids)
        except LookupError:
            # An embedding often has spare rows past the end of the vocabulary.
            return self._located("".join(map(self._spelling, plain)), ids)

    def written(self, before: Sentence, ids: Sequence[int]) -> Sentence:
        """Return `before`, followed by tokens that the model wrote."""
        return self.spell([*before.ids, *ids])

    def is_special(self, token: int) -> bool:
        return any(self.roles.get(role) == token for role in ("pad", "start", "end"))

    def plain_ids(self, size: int, as_strings: bool, most: int = 200) -> list[int]:
        """Return ids with no special role. For a model that reads strings, they also survive being written and read."""
        ids = (token for token in range(min(size, self.size or size)) if token not in self.roles.values())
        return list(islice(filter(self._survives, ids) if as_strings else ids, most))

    def _survives(self, token: int) -> bool:
        with suppress(InputError):
            read = self.read(self.spell([token, token]).text, "source")
            return [piece.id for piece in read.pieces if not piece.special] == [token, token]
        return False

    def _spelling(self, token: int) -> str:
        with suppress(LookupError):
            return self.names.get(token) or self.decode([token])
        return f"<{token}>"

    def _located(self, text: str, ids: Sequence[int]) -> Sentence:
        """Find each token in the text. One that is only part of a character gets no characters."""
        pieces, at = [], 0
        for token in ids:
            spelling = "" if self.is_special(token) else self._spelling(token)
            found = re.compile(re.escape(spelling.strip() or spelling), re.IGNORECASE).search(text, at)
            start, at = found.span() if found else (at, at)
            pieces.append(self._piece(token, start, at))
        return Sentence(text, tuple(pieces))

    def _piece(self, token: int, start: int, end: int) -> Piece:
        return Piece(token, self.label(token), start, start if self.is_special(token) else end, self.is_special(token))


class Words(Vocabulary):
    """The text is split at spaces, or into characters if the space is itself a word. With no words, it is numbers."""

    reads_any_text = False

    def __init__(self, ids: Mapping[str, int]) -> None:
        super().__init__(self._id, self._joined, ids)
        self.ids, self.size = ids, max(self.names) + 1 if ids else None
        self.separator, self.word = " ", re.compile(r"\S+" if ids else r"[^\s,\[\]]+")
        if " " in ids:
            longer = sorted((re.escape(word) for word in ids if len(word) > 1), key=len, reverse=True)
            self.separator, self.word = "", re.compile("|".join([*longer, "."]), re.DOTALL)

    def read(self, text: str, role: str) -> Sentence:
        typed = typed_text(text, MOST_TOKENS, role)
        # To a model that reads characters, a space at the end is a token.
        text = typed if self.separator else text
        return Sentence(text, tuple(self._piece(self._id(each[0]), *each.span()) for each in self.word.finditer(text)))

    def _id(self, word: str) -> int:
        if not self.ids and not re.fullmatch(r"[0-9]{1,9}", word):
            raise InputError(say("wrap.not_id", word=word[:40]))
        if (token := self.ids.get(word, self.roles.get("unknown")) if self.ids else int(word)) is None:
            known = [each for each, token in self.ids.items() if not self.is_special(token) and each.strip()]
            raise InputError(say("wrap.unknown_word", word=word[:40], known=" ".join(known[:12])))
        return token

    def _joined(self, ids: list[int]) -> str:
        return self.separator.join(self.names.get(token) or (f"<{token}>" if self.ids else str(token)) for token in ids)


class Pieces(Vocabulary):
    def __init__(self, processor: SentencePieceProcessor) -> None:
        self.processor, self.size = processor, len(processor)
        ids = processor.pad_id(), processor.bos_id(), processor.eos_id(), processor.unk_id()
        self.roles = {role: token for role, token in zip(USUAL_NAMES, ids, strict=False) if token >= 0}

    def read(self, text: str, role: str) -> Sentence:
        text = typed_text(text, MOST_TOKENS, role)
        # A processor may be set to add <s> and </s>, which it cannot do when it gives offsets.
        ids = self.processor.encode(text, return_type=int)
        found = self.processor.encode_as_offset_mapping(text, add_bos=False, add_eos=False)
        spans = [(0, 0)] * (ids[:1] == [self.processor.bos_id()]) + found["offsets"]
        return self._sentence(text, ids, spans + [(len(text), len(text))] * (len(ids) - len(spans)))

    def label(self, token: int) -> str:
        return piece_label(self._spelling(token))

    def spell(self, ids: Sequence[int]) -> Sentence:
        known = [token if token < len(self.processor) else self.processor.unk_id() for token in ids]
        found = self.processor.decode(known, return_type="offset_mapping")
        return self._sentence(found["text"], ids, found["offsets"])

    def _spelling(self, token: int) -> str:
        return self.processor.id_to_piece(token) if token < len(self.processor) else f"<{token}>"

    def _sentence(self, text: str, ids: Sequence[int], spans: Sequence[tuple[int, int]]) -> Sentence:
        tokens = [Token(token, self._spelling(token), *span) for token, span in zip(ids, spans, strict=True)]
        pieces = Sentence.of(text, tokens).pieces
        return Sentence(text, tuple(replace(piece, special=self.is_special(piece.id)) for piece in pieces))


class HubTokens(Vocabulary):
    def __init__(self, tokenizer: Any) -> None:
        self.reader = Reader(tokenizer, MOST_TOKENS, type(tokenizer).__name__)
        self.size = len(tokenizer)
        declared = {role: getattr(tokenizer, f"{name}_token_id") for role, name in HUB_NAMES.items()}
        self.roles = _usual_roles(tokenizer.get_added_vocab())
        self.roles |= {role: token for role, token in declared.items() if token is not None}

    def read(self, text: str, role: str) -> Sentence:
        return self.reader.read(text, role=role)[0]

    def label(self, token: int) -> str:
        return self.reader.label(token)

    def spell(self, ids: Sequence[int]) -> Sentence:
        return self.written(Sentence("", ()), ids)

    def written(self, before: Sentence, ids: Sequence[int]) -> Sentence:
        return self.reader.written(before, ids)


def vocabulary_of(tokenizer: Any) -> Vocabulary:
    if tokenizer is None:
        return Words({})
    if isinstance(tokenizer, Tokenizer):
        tokenizer = SentencePieceProcessor(model_proto=tokenizer.to_bytes(), add_bos=True, add_eos=True)
    if isinstance(tokenizer, SentencePieceProcessor):
        return Pieces(tokenizer)
    if type(tokenizer).__module__.partition(".")[0] == "tokenizers":
        return HubTokens(_from_tokenizers(tokenizer))
    if hasattr(tokenizer, "is_fast"):
        return HubTokens(tokenizer)
    if hasattr(tokenizer, "special_tokens_set"):
        special = {name: tokenizer.encode_single_token(name) for name in tokenizer.special_tokens_set}
        encoding = Vocabulary(lambda text: tokenizer.encode(text, allowed_special="all"), tokenizer.decode, special)
        encoding.size = tokenizer.n_vocab
        return encoding
    ids = _word_ids(tokenizer) or _word_table(tokenizer)
    if all(callable(getattr(tokenizer, name, None)) for name in ("encode", "decode")):
        coded = Vocabulary(tokenizer.encode, tokenizer.decode, ids or {})
        coded.size = max(ids.values()) + 1 if ids else None
        coded.reads_any_text = not ids
        return coded
    if ids:
        return Words(ids)
    raise InputError(say("wrap.tokenizer", type=type(tokenizer).__name__))


def vocabularies_inside(module: nn.Module) -> list[Vocabulary]:
    """Return the tokenizers that a module holds, in the order of its parts. A module that reads strings has them."""
    found = []
    for name, value in (each for part in module.modules() for each in vars(part).items()):
        if value is not None and not name.startswith("_") and TOKENIZER_NAME.search(name):
            with suppress(InputError):
                found.append(vocabulary_of(value))
    return found


def _word_table(tokenizer: Any) -> dict[str, int] | None:
    for name in [*WORD_TABLES, *(name for name in getattr(tokenizer, "__dict__", ()) if re.search("2|to", name))]:
        table = getattr(tokenizer, name, None)
        if ids := _word_ids(table() if name.startswith("get_") and table else table):
            return ids
    return None


def _from_tokenizers(tokenizer: Any) -> Any:
    # Importing transformers takes seconds, which no other tokenizer should wait for.
    from transformers import PreTrainedTokenizerFast

    wrapped = PreTrainedTokenizerFast(tokenizer_object=tokenizer)
    # A tokenizer that was made from a table of words, and not trained, has not been told which are special.
    roles = _usual_roles(wrapped.get_added_vocab() or wrapped.get_vocab())
    for role, name in HUB_NAMES.items():
        if role in roles:
            setattr(wrapped, f"{name}_token", wrapped.convert_ids_to_tokens(roles[role]))
    return wrapped


def _word_ids(given: Any) -> dict[str, int] | None:
    """Read a list of words, or a dict between words and ids in either direction."""
    pairs: Iterable[tuple[Any, Any]] = given.items() if isinstance(given, Mapping) else ()
    if isinstance(given, list | tuple):
        pairs = enumerate(given)
    turned = [pair if isinstance(pair[0], str) else pair[::-1] for pair in pairs]
    return dict(turned) if all(isinstance(word, str) and isinstance(token, int) for word, token in turned) else None


def _usual_roles(ids: Mapping[str, int]) -> dict[str, int]:
    """<pad>, [PAD] and PAD are padding. "pad" and "END" are ordinary words."""
    marked = {word: token for word, token in ids.items() if word[:1] in "<[" or word in BARE_NAMES}
    return {
        role: token
        for role, names in USUAL_NAMES.items()
        for word, token in reversed(marked.items())
        if re.fullmatch(names, word.strip("<>[]|").lower())
    }
