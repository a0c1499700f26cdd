"""Labels that a person can read, for the pieces of anyone's tokenizer."""

import re
from dataclasses import replace
from itertools import accumulate, groupby

from attention_lab.runs.sentence import SPACE, Piece, Sentence

BROKEN = "\ufffd"

# GPT-2 writes a byte as the Latin-1 character that it is, and the 68 that cannot be seen as U+0100 and up.
_SEEN = [byte for byte in range(256) if chr(byte).isprintable() and byte != 0x20]
_BYTES = {chr(byte): byte for byte in _SEEN} | {
    chr(256 + place): byte for place, byte in enumerate(sorted({*range(256)} - {*_SEEN}))
}
_ONE_BYTE = re.compile(r"<0x([0-9A-F]{2})>")
_SPECIAL = re.compile(r"\[[A-Z]+]|</?[a-z_\d]+>|<\|\w+\|>")


def sentence_of(tokens: list[str]) -> Sentence:
    """From tokens as a tokenizer lists them, such as "Ġto", "▁to" or "##ing". Any other labels stay as they are."""
    parts = _bytes_of(tokens)
    if parts is None:
        return Sentence.of_labels(tokens)
    text = b"".join(parts).decode(errors="replace")
    so_far = (each.decode(errors="replace") for each in accumulate(parts, initial=b""))
    # A character that is not yet whole belongs to the piece that ends it.
    edges = [len(each) - (not text.startswith(each)) for each in so_far]
    pieces = []
    for n, (token, part) in enumerate(zip(tokens, parts, strict=True)):
        special = bool(_SPECIAL.fullmatch(token))
        follows = continues_word(text, edges[n]) and not _SPECIAL.fullmatch(tokens[n - 1])
        label = token if special else visible(part.decode(errors="replace"), follows)
        pieces.append(Piece(n, label, edges[n], edges[n + 1], special))
    return Sentence(text, spelled(pieces, text))


def _bytes_of(tokens: list[str]) -> list[bytes] | None:
    """Return what each token adds to the text, if they bear the marks of a tokenizer."""
    joined = "".join(tokens)
    if "▁" in joined:
        ones = map(_ONE_BYTE.fullmatch, tokens)
        return [
            bytes.fromhex(one[1]) if one else _utf8(t.replace("▁", " ")) for t, one in zip(tokens, ones, strict=True)
        ]
    if {*joined} & {"Ġ", "Ċ"} and {*joined} <= _BYTES.keys():
        return [bytes(_BYTES[character] for character in token) for token in tokens]
    if any(re.match(r"##\w", token) for token in tokens):
        return [_utf8(token[2:] if re.match(r"##.", token) else f" {token}") for token in tokens]
    if any(token.endswith("</w>") for token in tokens):
        return [_utf8(token.replace("</w>", " ")) for token in tokens]
    return None


def _utf8(text: str) -> bytes:
    return text.encode(errors="replace")


def visible(piece: str, continues: bool) -> str:
    """Return a piece's label, as for our own: "cat" starts a word, and "·ly" carries one on."""
    shown = piece.replace("\n", "↵").replace("\t", "⇥").strip()
    return f"·{shown}" if continues and shown[:1].isalnum() else shown or SPACE


def continues_word(text: str, start: int) -> bool:
    return start > 0 and not text[start - 1].isspace() and not text[start : start + 1].isspace()


def spelled(pieces: list[Piece], text: str) -> tuple[Piece, ...]:
    """Give labels such as "🙂 1/2" to the tokens that each hold only some of a character's bytes."""
    found: list[Piece] = []
    for partial, run in groupby(pieces, lambda piece: BROKEN in piece.label):
        if not partial:
            found += run
            continue
        for _, group in groupby(run, lambda piece: _rare_character(piece, text)):
            parts = list(group)
            at = _rare_character(parts[0], text)
            character = text[at : at + 1] or BROKEN
            found += [replace(each, label=f"{character} {n}/{len(parts)}") for n, each in enumerate(parts, start=1)]
    return tuple(found)


def _rare_character(piece: Piece, text: str) -> int:
    return next((at for at in range(piece.start, len(text)) if not text[at].isascii()), piece.start)
