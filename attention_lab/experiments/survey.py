"""A fixed set of sentences for measuring a model's habits.

survey.json holds model-written English, with model-labelled German and (source=target) word pairs.
"""

import json
from collections.abc import Iterator
from pathlib import Path

from attention_lab.runners.run import Run
from attention_lab.runners.runner import Runner

SURVEY = Path(__file__).with_name("survey.json")

Pairs = list[tuple[str, str]]


def survey(model: Runner) -> Iterator[tuple[Run, Pairs]]:
    """Each sentence's run with its known word pairs. Only an English-German translator gets any pairs.

    Sentences over the model's limit are left out: the user did not type them, and cannot shorten them.
    """

    def fits(text: str) -> bool:
        return len(model.tokenizer.encode(text)) <= model.config.max_length

    for english, german, pairs in json.loads(SURVEY.read_bytes()):
        if model.translates and model.config.languages == ("en", "de"):
            if fits(english) and fits(german):
                yield model.run(english, target=german), [tuple(pair.split("=")) for pair in pairs.split()]
        elif fits(english):
            yield model.run(english), []
