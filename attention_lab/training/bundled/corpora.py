"""The text that the bundled models learn from."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path

from attention_lab.model import write_atomically
from attention_lab.training.data.corpus import Pair, read_pairs

from .distilbert_teacher import positive_shares, sentences_to_label
from .t5_teacher import QUICK_TEACHER, teacher_translations
from .varied_english import debates, dictionary_examples, richest, speeches, split_sentences
from .wider_corpus import chosen_english, is_plausible, written_english

DISTILLED = 12_000
HELD_OUT = ("tatoeba.valid", "tatoeba.test", "multi30k.valid", "multi30k.test")


def _words(text: str) -> str:
    return " " + " ".join(re.findall(r"\w+", text.lower())) + " "


def _letters(text: str) -> str:
    """Drop all but the letters, because the treebank's phrases may start inside a word, as "n't work" does."""
    return _words(text).replace(" ", "")


@dataclass(frozen=True)
class Corpora:
    data: Path
    runs: Path
    """Keeps what the teachers say, because asking them is slow."""

    def has(self, name: str) -> bool:
        return (self.data / f"{name}.tsv.gz").exists()

    def corpus(self, name: str) -> list[Pair]:
        return read_pairs(self.data / f"{name}.tsv.gz")

    def texts(self, *names: str) -> list[str]:
        return [text for name in names for text, _ in self.corpus(name)]

    def wider_pairs(self) -> list[Pair]:
        """Return pairs from the debates, and further sentences with T5-base's translations."""
        debated = debates(self.data / "comtrans")

        def distil() -> Iterable[Pair]:
            reviews = split_sentences(self.texts("imdb.train")[::3])
            kinds = [dictionary_examples(self.data / "wordnet"), speeches(self.data / "state_union"), reviews]
            known = self.texts("tatoeba.train", "multi30k.train") + [text for text, _ in debated]
            held_out = set(self.texts(*HELD_OUT))
            english = [sentence for sentence in richest(kinds, known, DISTILLED) if sentence not in held_out]
            rows = zip(english, teacher_translations(english, self.runs / "t5-base"), strict=True)
            # A far shorter or longer answer is the teacher giving up or repeating itself.
            return [(source, target) for source, target in rows if 0.7 < len(target) / len(source) < 1.9]

        return debated + self._kept("teacher-translations.tsv", distil)

    def taught_pairs(self) -> list[Pair]:
        """Return varied English with T5-small's German: `wider.train` if the data has it, or else made anew."""

        def distil() -> Iterable[Pair]:
            held_out = set(self.texts(*HELD_OUT, "ntrex.valid", "ntrex.test"))
            found = chosen_english(self.data, self.texts("imdb.train"))
            english = [sentence for sentence in (*found, *written_english()) if sentence not in held_out]
            german = teacher_translations(english, self.runs / "t5-small", QUICK_TEACHER)
            return filter(is_plausible, zip(english, german, strict=True))

        pairs = self.corpus("wider.train") if self.has("wider.train") else self._kept("wider.train.tsv", distil)
        # An ampersand is mostly what is left of a web page's markup.
        return [pair for pair in pairs if "&" not in pair[0]]

    def teacher_labels(self) -> list[tuple[str, float]]:
        """Return sentences, each with DistilBERT's probability that it is positive."""

        def label() -> Iterable[Pair]:
            sentences = sentences_to_label(self.texts("imdb.train"), self.texts("tatoeba.train"))
            return [(text, f"{share:.4f}") for text, share in zip(sentences, positive_shares(sentences), strict=True)]

        return [(text, float(share)) for text, share in self._kept("teacher-labels.tsv", label)]

    def unseen_in_validation(self, rows: Iterable[tuple[str, float]]) -> list[tuple[str, float]]:
        """Leaves out each `sst2.valid` sentence, and each part of one that no training sentence has too.

        A list of the treebank's phrases can hold those of its validation trees, and would teach the answers.
        """
        sentences = {_letters(text) for text in self.texts("sst2.valid")}
        validation, training = "|".join(sentences), "|".join(map(_words, self.texts("sst2.train")))

        def leaks(text: str) -> bool:
            return _letters(text) in sentences or (_letters(text) in validation and _words(text) not in training)

        return [(text, share) for text, share in rows if not leaks(text)]

    def _kept(self, name: str, make: Callable[[], Iterable[Pair]]) -> list[Pair]:
        path = self.runs / name
        if not path.exists():
            self.runs.mkdir(parents=True, exist_ok=True)
            write_atomically(path, "".join(f"{text}\t{answer}\n" for text, answer in make()).encode())
        return read_pairs(path)
