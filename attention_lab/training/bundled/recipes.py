"""How each bundled model, and the word list, is made."""

import random
from collections.abc import Generator
from pathlib import Path

import torch

from attention_lab.model import BUNDLED, Config, Tokenizer, Translator, load_checkpoint
from attention_lab.training.data.batches import Example
from attention_lab.training.data.corpus import Pair
from attention_lab.training.data.examples import fit
from attention_lab.training.learners.learner import Learner
from attention_lab.training.learners.starting import first_learner
from attention_lab.training.loop import Epoch, StepReport, train
from attention_lab.training.replay import Journal
from attention_lab.training.settings import Recipe, Settings

from .augment import as_typed, typed_pairs
from .corpora import Corpora
from .course import course_pairs, news_pairs
from .distilbert_teacher import LABELS
from .mix import FIRST_ROUND, SECOND_ROUND, PassShares, passes, richest_first
from .word_list import word_list

TRANSLATOR = Recipe(steps=2800)
TRANSLATOR_2 = (
    Recipe(steps=1760, batch_tokens=8000, rate=1.5e-3, warm_up=60, decay_share=0.6, label_smoothing=0.0),
    Recipe(steps=4300, batch_tokens=9000, rate=1.6e-3, warm_up=60, label_smoothing=0.0, seed=1),
)
CLASSIFIER = Recipe(steps=2000, rate=1.2e-3, warm_up=30, decay_share=0.9, label_smoothing=0.05)
WATCHED = [
    ("I have seen the dog.", "Ich habe den Hund gesehen."),
    ("The cat chased the dog.", "Die Katze jagte den Hund."),
    ("She said that she would come tomorrow.", "Sie sagte, dass sie morgen kommen würde."),
]
WATCHED_REVIEWS = [("The film was good.", "positive"), ("The film was not good.", "negative")]


def _train(learner: Learner, epoch: Epoch, recipe: Recipe, folder: Path, valid: list[Pair]) -> Generator[StepReport]:
    journal = Journal(learner, recipe, WATCHED_REVIEWS if learner.labels else WATCHED, fit(learner, valid).examples)
    return train(learner, epoch, recipe, folder, journal)


def train_translator(corpora: Corpora, device: torch.device, recipe: Recipe = TRANSLATOR) -> Generator[StepReport]:
    folder = corpora.runs / "translator"
    pairs = corpora.corpus("tatoeba.train") + corpora.corpus("multi30k.train") + corpora.wider_pairs()
    if (folder / "tokenizer.model").exists():
        tokenizer = Tokenizer((folder / "tokenizer.model").read_bytes())
    else:
        # The classifier shares this vocabulary, so reviews get a say in it.
        reviews = [text for text, _ in corpora.corpus("sst2.train")]
        tokenizer = Tokenizer.train([*(text for pair in pairs for text in pair), *reviews * 3], 8000)
    torch.manual_seed(recipe.seed)
    learner = Learner(Translator(Config(vocab_size=len(tokenizer), languages=("en", "de"))).to(device), tokenizer)
    valid = corpora.corpus("tatoeba.valid")[::4] + corpora.corpus("multi30k.valid")[::10]
    return _train(learner, lambda rng: fit(learner, typed_pairs(pairs, rng)).examples, recipe, folder, valid)


def train_translator_2(
    corpora: Corpora, device: torch.device, recipes: tuple[Recipe, Recipe] = TRANSLATOR_2
) -> Generator[StepReport]:
    """Train in two rounds. The first goes on from the bundled `translator`, whose tokens it keeps."""
    everyday, captions = corpora.corpus("tatoeba.train"), corpora.corpus("multi30k.train")
    taught = richest_first(corpora.taught_pairs(), (text for text, _ in everyday), corpora.texts("ntrex.valid"))
    held_out = corpora.corpus("tatoeba.valid")[::8] + corpora.corpus("ntrex.valid")[::4]

    def one_round(start: Path, folder: Path, recipe: Recipe, plan: PassShares) -> Generator[StepReport]:
        learner = Learner(*load_checkpoint(start, device))
        mixes = passes(everyday, captions, taught, news_pairs(), random.Random(recipe.seed), plan)
        return _train(learner, lambda _: fit(learner, next(mixes)).examples, recipe, folder, held_out)

    between = corpora.runs / "translator-2-first-round"
    yield from one_round(BUNDLED / "translator", between, recipes[0], FIRST_ROUND)
    yield from one_round(between, corpora.runs / "translator-2", recipes[1], SECOND_ROUND)


def train_classifier(corpora: Corpora, device: torch.device, recipe: Recipe = CLASSIFIER) -> Generator[StepReport]:
    start = str((corpora.runs / "translator").resolve())
    learner = first_learner(Settings(task="classifier", start=start, dropout=0.0, seed=recipe.seed), [], LABELS)
    learner.model.to(device)
    phrases = fit(learner, corpora.corpus("sst2.phrases")).pairs
    by_people = [(text, float(LABELS.index(label))) for text, label in phrases]
    labelled = corpora.unseen_in_validation(by_people + corpora.teacher_labels())

    def epoch(rng: random.Random) -> list[Example]:
        typed = ((learner.shortened(learner.encode(as_typed(text, rng))), p) for text, p in labelled)
        return [Example(ids, probabilities=(1 - p, p)) for ids, p in typed]

    return _train(learner, epoch, recipe, corpora.runs / "classifier", corpora.corpus("sst2.valid"))


def list_words(corpora: Corpora) -> dict[str, str]:
    """Make the word list for the glosses. 3,000 of the course's sentences have each of its terms many times."""
    by_people = corpora.corpus("tatoeba.train") + corpora.corpus("multi30k.train")
    return word_list(by_people + course_pairs(3000, random.Random(0)), corpora.taught_pairs())
