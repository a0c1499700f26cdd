"""As many different sentences as a benchmark needs, so that no cache can answer for the model."""

from itertools import product
from random import Random

from attention_lab.runners.base import BaseRunner

BERT = "google-bert/bert-base-uncased"

WHO = ["My sister", "The old man", "Our teacher", "A little girl", "His best friend", "The doctor", "Her father"]
DID = ["bought", "found", "sold", "saw", "lost", "painted", "wanted"]
WHAT = ["a red car", "the small table", "two new bicycles", "an old house", "a green boat", "the big box"]
WHEN = ["yesterday.", "in the park last week.", "near the station this morning.", "after school on Monday."]


def class_sentences(count: int) -> list[str]:
    """Of 7 to 12 words, and always the same ones. There are 1,176."""
    return Random(0).sample([" ".join(parts) for parts in product(WHO, DID, WHAT, WHEN)], count)


def text_of_length(model: BaseRunner, count: int, skip: int = 0) -> str:
    """Of exactly that many tokens. Each `skip` gives another text."""
    reader, words = model.reader, " ".join(class_sentences(200)[skip:]).split()  # type: ignore[attr-defined]
    length = max(
        n for n in range(1, count) if len(reader.tokenizer(" ".join(words[:n]), verbose=False).input_ids) <= count
    )
    text = " ".join(words[:length])
    return text + " a" * (count - len(reader.read(text)[0]))
