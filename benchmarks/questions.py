"""Texts of any length about a made-up town, each with a question that one of its sentences answers. Model-written."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import compress
from random import Random

TRADES = "baker tailor dentist painter farmer pilot judge nurse plumber teacher butcher driver singer gardener chemist"
FACTS = {
    "The {} lives in {}.": ("Where does the {} live?", "Lviv Porto Leeds Graz Turin Bergen Ghent Cork"),
    "Every morning the {} drinks {}.": ("What does the {} drink?", "cocoa kefir cider lemonade coffee milk"),
    "The {} has a dog named {}.": ("What is the name of the {}'s dog?", "Rex Bruno Luna Pepper Milo Daisy"),
    "The {} was born in the year {}.": ("When was the {} born?", "1961 1974 1983 1958 1990 1947"),
    "On Sundays the {} plays the {}.": ("What does the {} play on Sundays?", "violin flute cello drums harp"),
}
PLACES = "market library station harbour museum school bridge park theatre mill tower square hospital"
NEWS = (
    "was repaired after the storm last spring|stays open late during the summer festival|stands at the end of a long "
    "street|is painted green and white|draws many visitors from the nearby villages|was built before the railway "
    "came|is quiet on most winter evenings|has a small garden behind it|appears on the old postcards of the town"
)
TOKENS_A_SENTENCE, OTHER_TOKENS = 9.33, 45


@dataclass(frozen=True)
class Question:
    sentences: list[str]
    fact: str
    asked: str
    answer: str

    def messages(self, kept: Sequence[bool] | None = None) -> list[dict[str, str]]:
        text = " ".join(self.sentences if kept is None else compress(self.sentences, kept))
        return [{"role": "user", "content": f"{text}\n\nAnswer in one sentence. {self.asked}"}]


def question(seed: int, tokens: int) -> Question:
    """Return a question whose conversation has about that many tokens. Some sentences are facts about others."""
    draw, count = Random(seed), round((tokens - OTHER_TOKENS) / TOKENS_A_SENTENCE)
    pairs = draw.sample([(trade, form) for trade in TRADES.split() for form in FACTS], min(count // 2, 75))
    answers = [draw.choice(FACTS[form][1].split()) for _, form in pairs]
    facts = [form.format(trade, answer) for (trade, form), answer in zip(pairs, answers, strict=True)]
    filler = [f"The {draw.choice(PLACES.split())} {draw.choice(NEWS.split('|'))}." for _ in range(count - len(facts))]
    trade, form = pairs[0]
    return Question(draw.sample(facts + filler, count), facts[0], FACTS[form][0].format(trade), answers[0])
