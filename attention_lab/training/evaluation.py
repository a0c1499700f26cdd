"""How good a model is on held-out examples."""

from collections.abc import Iterator, Sequence

import sacrebleu
import torch
from torch import Tensor

from attention_lab.model import Classifier, Tokenizer, Transformer, Translator, greedy_decode, pad_batch

from .corpus import Pair


def _batches(model: Transformer, tokenizer: Tokenizer, pairs: Sequence[Pair]) -> Iterator[tuple[Tensor, list[str]]]:
    """Sources of like length, with their expected answers."""
    encoded = sorted(((tokenizer.encode(text), answer) for text, answer in pairs), key=lambda row: len(row[0]))
    for start in range(0, len(encoded), 64):
        sources, answers = zip(*encoded[start : start + 64], strict=True)
        yield pad_batch(sources).to(model.embedding.table.weight.device), list(answers)


def translation_scores(model: Translator, tokenizer: Tokenizer, pairs: Sequence[Pair]) -> dict[str, float]:
    """Corpus BLEU and chrF with sacrebleu's defaults, for greedy decoding and one reference a row."""
    written, expected = [], []
    for source, references in _batches(model, tokenizer, pairs):
        written += [tokenizer.decode(ids) for ids in greedy_decode(model, source)]
        expected += references
    return {
        "BLEU": sacrebleu.corpus_bleu(written, [expected]).score,
        "chrF": sacrebleu.corpus_chrf(written, [expected]).score,
    }


@torch.no_grad()
def accuracy(model: Classifier, tokenizer: Tokenizer, pairs: Sequence[Pair]) -> float:
    """In per cent."""
    right = 0
    for source, labels in _batches(model, tokenizer, pairs):
        chosen = [model.config.labels[index] for index in model(source).argmax(dim=-1).tolist()]
        right += sum(choice == label for choice, label in zip(chosen, labels, strict=True))
    return 100 * right / len(pairs)
