"""The words that people name columns and files with. All are in lower case."""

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
