"""More sentiment examples than SST-2 has: short review and everyday sentences, labelled by a larger model."""

import random
import re
from collections.abc import Iterable, Sequence

import torch

from attention_lab.training.settings import has_bfloat16

from .varied_english import split_sentences

TEACHER = "distilbert/distilbert-base-uncased-finetuned-sst-2-english"
LABELS = ("negative", "positive")
SOFTENING = 2.0
"""The teacher is near certain even of neutral sentences. Its logits are divided by this."""

_NEGATIVE = re.compile(r"\b(not|no|never|nothing|nobody)\b|n't", re.IGNORECASE)
_COPULA = re.compile(r"\b(is|are|was|were)\b(?= \w)")
_FEELING = re.compile(r"\b(I|We|They) (?=(like|love|hate|enjoy|recommend|want|feel|think)\b)")


def negated(sentence: str, rng: random.Random) -> str | None:
    """Put "not" or "n't" into the sentence, if it is a plain statement that has no negative yet."""
    if _NEGATIVE.search(sentence) or sentence.endswith("?"):
        return None
    if _FEELING.search(sentence):
        return _FEELING.sub(rng.choice([r"\1 do not ", r"\1 don't "]), sentence, count=1)
    if _COPULA.search(sentence):
        return _COPULA.sub(rng.choice([r"\1 not", r"\1 not", r"\1n't"]), sentence, count=1)
    return None


def sentences_to_label(reviews: Iterable[str], everyday: Iterable[str]) -> list[str]:
    """Choose 120,000 review sentences, 2,000 everyday ones, and 3,500 short ones with their negations."""
    rng = random.Random(0)

    def some(sentences: Iterable[str], longest: int, count: int) -> list[str]:
        fitting = sorted({sentence for sentence in sentences if 2 <= len(sentence.split()) <= longest})
        return rng.sample(fitting, min(count, len(fitting)))

    from_reviews, everyday = split_sentences(reviews), list(everyday)
    chosen = some(from_reviews, 30, 120_000) + some(everyday, 10, 2_000)
    for sentences, longest, count in ((from_reviews, 8, 2_500), (everyday, 6, 1_000)):
        for sentence in some((each for each in sentences if negated(each, rng)), longest, count):
            chosen += [sentence, negated(sentence, rng) or sentence]
    return list(dict.fromkeys(" ".join(sentence.split()) for sentence in chosen))


@torch.no_grad()
def positive_shares(sentences: Sequence[str]) -> list[float]:
    """Return the teacher's softened probability that each sentence is positive."""
    from transformers import AutoModelForSequenceClassification, AutoTokenizer

    tokenizer = AutoTokenizer.from_pretrained(TEACHER)
    teacher = AutoModelForSequenceClassification.from_pretrained(TEACHER, use_safetensors=True).eval()
    teacher.to(torch.bfloat16 if has_bfloat16(teacher.device) else torch.float32)
    lengths = torch.tensor([len(ids) for ids in tokenizer(list(sentences))["input_ids"]])
    shares = torch.empty(len(sentences))
    for rows in lengths.argsort().split(64):
        batch = tokenizer([sentences[row] for row in rows], padding=True, truncation=True, return_tensors="pt")
        logits = teacher(**batch).logits.float()
        shares[rows] = (logits / SOFTENING).softmax(dim=-1)[:, teacher.config.label2id["POSITIVE"]]
    return shares.tolist()
