"""A fixed set of sentences for measuring a model's habits.

survey.json holds model-written English, with model-labelled German and (source=target) word pairs.
"""

import json
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from attention_lab.model import InputError
from attention_lab.runners.base import BaseRunner
from attention_lab.runners.samples import SAMPLES, sample_picture
from attention_lab.runs.run import Run

SURVEY = Path(__file__).with_name("survey.json")

WordPairs = list[tuple[str, str]]


def survey_runs(model: BaseRunner) -> Iterator[tuple[Run, WordPairs]]:
    """Yield each input's run with its known word pairs. Only an English-German translator gets any pairs.

    Sentences over the model's limit are left out: the user did not type them, and cannot shorten them.
    """
    if model.examples:
        # It has words of its own, and to it the English would be one unknown token after another.
        yield from ((model.run(text), []) for text in model.examples)
        return
    sentences = json.loads(SURVEY.read_bytes())
    if model.can.reads == "picture":
        for index, name in enumerate(SAMPLES):
            captions = [english for english, _, _ in sentences[2 * index :][:2]]
            yield model.run(sample_picture(name), captions=captions if "captions" in model.can.accepts else None), []
        return
    for english, german, pairs in sentences:
        with suppress(InputError):
            if (prompt := model.can.german_prompt) is not None:
                yield model.run(prompt + english, target=german), [tuple(pair.split("=")) for pair in pairs.split()]
            else:
                yield model.run(english), []
