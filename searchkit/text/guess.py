"""Guesses the language of a page that names none, from its script and its commonest words."""

import re
from collections import Counter
from string import ascii_lowercase

from searchkit.text.languages import DEFAULT_LANGUAGE, STOP_WORDS

SAMPLE = 6_000
LEAST_STOP_WORDS = 3
# Translated pages keep English quotations and code, so another language needs less evidence.
ENGLISH_DISCOUNT = 0.6

# Kana comes first: Japanese also uses Chinese characters.
_SCRIPTS = {
    "ja": re.compile("[\u3041-\u30ff]"),
    "ko": re.compile("[\uac00-\ud7a3]"),
    "zh": re.compile("[\u4e00-\u9fff]"),
    "th": re.compile("[\u0e01-\u0e3a]"),
    "he": re.compile("[\u05d0-\u05ea]"),
}
_BEYOND_EUROPE = re.compile("[\u05d0-\u0e3a\u3041-\ud7a3]")
_STOP_SETS = {language: frozenset(words.split()) for language, words in STOP_WORDS.items()}
# Single Latin letters are as often variables and list markers.
_TELLING = frozenset().union(*_STOP_SETS.values()).difference(ascii_lowercase)


def guess_language(text: str) -> str:
    """Return a language code, or an empty string if the text does not tell."""
    sample = text[:SAMPLE]
    if _BEYOND_EUROPE.search(sample):
        for language, script in _SCRIPTS.items():
            if len(script.findall(sample)) > len(sample) / 20:
                return language
    counts = Counter(filter(_TELLING.__contains__, sample.lower().split()))
    best, best_score = "", 0.0
    for language, stop_set in _STOP_SETS.items():
        seen = stop_set.intersection(counts)
        if len(seen) < LEAST_STOP_WORDS:
            continue
        score = sum(counts[word] ** 0.5 for word in sorted(seen))
        if language == DEFAULT_LANGUAGE:
            score *= ENGLISH_DISCOUNT
        if score > best_score:
            best, best_score = language, score
    return best
