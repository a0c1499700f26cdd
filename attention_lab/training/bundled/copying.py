"""Pairs with made-up names and numbers. They cannot be learned by heart, so the model must learn to copy them."""

import random
import re
from collections.abc import Iterable, Sequence
from string import digits

from attention_lab.training.data.corpus import Pair

_USUAL_NAMES = ("Tom", "Mary", "John", "Boston")
_CAPITALISED = re.compile(r"(?<=[a-z,] )[A-Z][A-Za-z]+(?: [A-Z][A-Za-z]+)*\b")
_NUMBER = re.compile(r"(?<= )\d{2,}(?=[.?!]?(?: |$))")
_ONSETS = (
    "b c d f g h j k l m n p r s t v w y z l m n r s t k br ch dm dr gr kh kr pr sh sk sl st sv th tr ts zh x ph q"
)
_VOWELS = "a e i o u a e i o a e i o u y ia ei ou ai ee ie oo"
_CODAS = "n r l s m k v t d ks nd ng nk rt ch sh ff tt ll ss ck x z w"


def made_up_name(rng: random.Random) -> str:
    """Invent a name of one word or two, each of one to four syllables."""

    def syllable(first: bool) -> str:
        onset = "" if first and rng.random() < 0.25 else rng.choice(_ONSETS.split())
        return onset + rng.choice(_VOWELS.split()) + (rng.choice(_CODAS.split()) if rng.random() < 0.4 else "")

    def word() -> str:
        return "".join(syllable(index == 0) for index in range(rng.choice((1, 2, 2, 2, 3, 3, 4)))).capitalize()

    return " ".join(word() for _ in range(rng.choice((1, 1, 2))))


def with_other_names(pair: Pair, rng: random.Random, real: Sequence[str] = ()) -> Pair:
    """Swap in made-up or `real` names, where both sides have a name equally often: "Mary" can be "Maria"."""
    source, target = pair
    for name in _USUAL_NAMES:
        pattern = re.compile(rf"\b{name}(?=s?\b)")
        if name in source and len(pattern.findall(source)) == len(pattern.findall(target)):
            other = rng.choice(real) if real and rng.random() < 0.7 else made_up_name(rng)
            source, target = pattern.sub(other, source), pattern.sub(other, target)
    return source, target


def _copied(pair: Pair) -> list[str]:
    """Find the capitalised words inside the English sentence that stand, once and unchanged, in the German."""
    source, target = pair
    once = [name for name in _CAPITALISED.findall(source) if source.count(name) == target.count(name) == 1]
    # "Jordan" is not copied into "Jordanien".
    return [name for name in once if not target.partition(name)[2].removeprefix("s")[:1].isalpha()]


def real_names(pairs: Iterable[Pair]) -> list[str]:
    """List the names of people, places and firms in the pairs. Each is listed once, so most are rare."""
    return sorted({name for pair in pairs for name in _copied(pair)})


def with_real_names(pair: Pair, names: Sequence[str], rng: random.Random) -> Pair:
    source, target = pair
    for name in _copied(pair):
        other = rng.choice(names)
        source, target = source.replace(name, other), target.replace(name, other)
    return source, target


def with_long_number(pair: Pair, rng: random.Random) -> Pair:
    """Replace a number that stands once on each side by one of five to twelve digits, like a telephone number."""
    source, target = pair
    found = _NUMBER.findall(source)
    if len(found) != 1 or found != _NUMBER.findall(target):
        return pair
    other = "".join(rng.choices(digits, k=rng.randint(5, 12)))
    return _NUMBER.sub(other, source), _NUMBER.sub(other, target)


def with_other_digits(pair: Pair, rng: random.Random) -> Pair:
    """Change the digits if both sides have the same ones. A 1 stays, because the grammar follows it."""
    source, target = pair
    if re.findall(r"\d", source) != re.findall(r"\d", target):
        return pair
    shuffled = str.maketrans(digits[2:], "".join(rng.sample(digits[2:], 8)))
    return source.translate(shuffled), target.translate(shuffled)
