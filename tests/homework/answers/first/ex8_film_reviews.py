import random


def read_reviews(folder):
    return [
        (" ".join(path.read_text(encoding="utf-8").replace("<br />", " ").split()), label)
        for name, label in {"pos": "positive", "neg": "negative"}.items()
        for path in (folder / name).glob("*.txt")
    ]


def split(reviews, share, seed):
    rows = list(dict(reviews).items())
    random.Random(seed).shuffle(rows)
    count = round(share * len(rows))
    return rows[count:], rows[:count]


def train_command():
    start = "--from google-bert/bert-base-uncased"
    return f"attention-lab train classifier reviews/train.tsv --valid reviews/valid.tsv --out my-bert {start}"


def first_token_weights(model, text):
    encoder = model.run(text).attention["encoder"]
    return list(zip(encoder.key_tokens, encoder.weights[-1].mean(axis=0)[0], strict=True))


def word_effects(model, text):
    def score(words):
        return model.run(" ".join(words)).probabilities["positive"]

    words = text.split()
    before = score(words)
    return [(word, score(words[:i] + words[i + 1 :]) - before) for i, word in enumerate(words)]
