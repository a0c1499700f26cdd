"""The words that people name columns and files with. All are in lower case."""

import re
from collections.abc import Sequence

TEXTS = {
    *("source", "src", "input", "text", "sentence", "review", "phrase", "comment", "message", "original", "tweet"),
    *("satz", "quelle", "текст", "речення", "предложение", "відгук", "отзыв", "оригінал", "оригинал"),
}
ANSWERS = {
    *("target", "tgt", "trg", "output", "translation", "label", "sentiment", "class", "category", "polarity"),
    *("übersetzung", "kategorie", "klasse", "переклад", "перевод", "мітка", "метка", "клас", "класс"),
    *("категорія", "категория", "тональність", "тональность"),
}
OTHERS = {"id", "idx", "index", "unnamed"}
FILLERS = {"words", "sentences", "мова", "язык"}

LANGUAGES = {
    "en": "english eng englisch anglais inglés англійська английский",
    "de": "german deutsch deu ger allemand alemán німецька немецкий",
    "fr": "french français fra französisch francés французька французский",
    "es": "spanish español spa spanisch espagnol іспанська испанский",
    "it": "italian italiano ita italienisch італійська итальянский",
    "pt": "portuguese português por portugiesisch португальська португальский",
    "nl": "dutch nederlands niederländisch нідерландська нидерландский",
    "pl": "polish polski polnisch польська польский",
    "uk": "ukrainian ukr ukrainisch українська украинский",
    "ru": "russian rus russisch російська русский",
    "tr": "turkish türkçe türkisch турецька турецкий",
    "ar": "arabic arabisch арабська арабский",
    "zh": "chinese 中文 chinesisch китайська китайский",
    "ja": "japanese 日本語 japanisch японська японский",
}
CODES = {name: code for code, names in LANGUAGES.items() for name in (code, *names.split())}
KNOWN = TEXTS | ANSWERS | OTHERS | FILLERS | set(CODES)


def name_words(name: str) -> list[str]:
    return re.findall(r"[^\W\d_]+", name.casefold())


def languages_in(name: str, wanted: Sequence[str] = ()) -> list[str]:
    """Return the codes of the languages that a name mentions. Any code in `wanted` counts, even an unknown one."""
    return [word if word in wanted else CODES[word] for word in name_words(name) if word in CODES or word in wanted]


def named_languages(names: Sequence[str], wanted: Sequence[str] = ()) -> tuple[str, ...]:
    """Return the languages of two files or columns: ("en", "de") for train.en and train.de, or English and Deutsch."""
    last = [code for name in names for code in languages_in(name, wanted)[-1:]]
    return tuple(last) if len(set(last)) == 2 else ()
