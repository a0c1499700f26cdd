"""The English of `wider.train`, from public sources, and the check on its teacher's German."""

import html
import random
import re
from collections.abc import Iterator, Sequence
from itertools import product
from pathlib import Path

import torch

from attention_lab.training.data.corpus import Pair

from .varied_english import dictionary_examples, speeches, split_sentences

MOST_WORDS, FROM_EACH = 26, 90_000
WRITER = "HuggingFaceTB/SmolLM2-135M-Instruct"
FORMS = ("Explain {} to a beginner.", "Write a short news story about {}.", "Write a diary entry about {}.")
SUBJECTS = (
    "artificial intelligence, neural networks, attention in transformers, machine translation, programming, databases, "
    "the internet, computer security, mathematics, an exam, homework, a university course, an election, the economy, "
    "a court case, a storm, a football match, a hospital"
)
_WORD = re.compile(r"[a-z]{4,}")


def _texts(folder: Path, pattern: str, encoding: str = "latin-1") -> Iterator[str]:
    return (path.read_text(encoding) for path in sorted(folder.glob(pattern)))


def _prose(folder: Path, pattern: str) -> list[str]:
    paragraphs = (paragraph for text in _texts(folder, pattern) for paragraph in re.split(r"\n\s*\n", text))
    return split_sentences(" ".join(paragraph.split()) for paragraph in paragraphs)


def _rejoined(spaced: str) -> str:
    """Undoes a corpus's tokenising: "He 's gone , too ." is "He's gone, too."."""
    quoted = re.sub(r"`` ?| ?''", '"', re.sub(r" ' s\b", "'s", spaced.strip()))
    return re.sub(r"(?<=[($]) | (?=[,.;:!?)%]|'(s|re|ve|ll|d|m)\b|n't)", "", quoted)


def _kinds(data: Path, reviews: Sequence[str]) -> Iterator[list[str]]:
    units = _texts(data / "framenet_v17", "lu/*.xml", "utf-8")
    yield [_rejoined(html.unescape(found)) for text in units for found in re.findall("<text>(.*?)</text>", text)]
    definitions = (re.findall(r'\| ([^;"\n]+)', text) for text in _texts(data / "wordnet", "data.*"))
    yield [*dictionary_examples(data / "wordnet"), *(each.strip() for found in definitions for each in found)]
    tagged = (line for text in _texts(data / "brown", "c[a-r][0-9][0-9]") for line in text.splitlines())
    yield [_rejoined(" ".join(word.rpartition("/")[0] for word in line.split())) for line in tagged]
    debates = _texts(data / "europarl_raw", "english/*.en", "utf-8")
    yield [_rejoined(line) for text in debates for line in text.splitlines()]
    yield split_sentences(line for text in _texts(data / "abc", "*.txt") for line in text.splitlines())
    yield speeches(data / "state_union")
    yield _prose(data / "gutenberg", "[acem]*.txt")
    yield split_sentences(reviews[::3])


def _is_usable(sentence: str) -> bool:
    return 2 <= len(sentence.split()) <= MOST_WORDS and sentence.isascii() and sentence.isprintable()


def chosen_english(data: Path, reviews: Sequence[str]) -> list[str]:
    """Draw a random part of each source. `data` has the folders of NLTK's data collection."""
    rng, chosen = random.Random(0), set()
    for kind in _kinds(data, reviews):
        usable = sorted(set(filter(_is_usable, kind)))
        chosen.update(rng.sample(usable, min(len(usable), FROM_EACH)))
    return sorted(chosen)


def written_english(answers: int = 32, tokens: int = 160) -> list[str]:
    """Have a small language model write sentences on computing, school and news, which the corpora lack."""
    from transformers import pipeline

    torch.manual_seed(0)
    write = pipeline("text-generation", WRITER, dtype=torch.float32)
    sentences = set()
    for form, subject in product(FORMS, SUBJECTS.split(", ")):
        asked = [{"role": "user", "content": form.format(subject)}]
        for each in write(asked, do_sample=True, num_return_sequences=answers, max_new_tokens=tokens):
            sentences.update(split_sentences(each["generated_text"][-1]["content"].splitlines()))
    return sorted(each for each in sentences if _is_usable(each) and each[0].isupper() and each[-1] in ".?!")


def is_plausible(pair: Pair) -> bool:
    """Whether the teacher kept the digits, and did not give up, repeat itself or leave most words in English."""
    english, german = pair
    words = _WORD.findall(english)
    same_digits = re.findall(r"\d", english) == re.findall(r"\d", german)
    left = sum(word in german.split() for word in words)
    return same_digits and 0.7 < len(german) / len(english) < 1.9 and 2 * left <= len(words)
