"""Makes the word table, which `index/word_table.py` reads.

A word starts with the model's vector for it, less what the vectors of all words share. Then it is
fitted to the model's vectors for short runs of the site's own text, as are common pairs of words.
"""

import re
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from random import Random

import numpy as np
from numpy.typing import NDArray

from searchkit.index.word_table import (
    COMMON,
    FIRST_KEYS,
    LONGEST_WORD,
    UNRELATED,
    pairs_of,
    words_in,
)
from searchkit.store.embedding.arrays import Bytes, Matrix, quantised
from searchkit.store.embedding.fitting import fit
from searchkit.store.embedding.model import Model
from searchkit.store.embedding.model_words import is_one_word, known_to
from searchkit.text import analysis
from searchkit.text.languages import stop_words

MOST_WORDS = 40_000  # of the site's own
LONGEST_WITH_DIGITS = 6
RUNS, MOST_RUNS_A_LETTER = 30_000, 0.08
RUN_LENGTHS = (2, 8)  # in words
LEAST_FOR_PAIR = 3  # runs
STOP_WEIGHT = 0.3
COMMON_SHARE = 0.7  # of the mean of all words, in the vector of any text
CHANGING_SHARE = 0.25  # of a site's passages, before its table is made anew
ASKED_SHARE = 0.15  # of the runs
# A site's pages seldom ask as its visitors do.
OPENINGS = (
    "how to,how do i,how can i,how do you,how does,how long does,how long can,how much is,"
    "how many,how often should,what is,what is the best way to,what are,what does,what happens if,"
    "what should i do about,why is,why do,why does my,why do i get,where is,where can i find,"
    "when is,when should i,who can,which,can i,can you,do i need,does,is there a way to,is it,"
    "should i,will,i want to,i have,i cannot,my,help with,problem with,difference between"
).split(",")
UNRELATED_TEXTS = (
    "The ferry leaves the harbour at dawn.",
    "Compile the program with debugging symbols.",
    "Knead the dough until it is smooth.",
    "Interest rates rose again last quarter.",
    "The goalkeeper saved a late penalty.",
    "A cello has four strings.",
    "Take two tablets after meals.",
    "The senate passed the housing bill.",
)
# Katakana side by side are one word. In other such scripts, only the model knows longer words.
_PLAIN_IN_UNSPACED = "[ァ-ヺー]+|."

Texts = Callable[[], Iterable[str]]  # the passages, which are read more than once
Embedder = Callable[[Sequence[str]], Matrix]


@dataclass
class Table:
    keys: list[str]  # sorted
    numbers: Bytes
    scales: Matrix
    is_from_site: NDArray[np.bool_]  # as against the model's own words
    changes_left: int  # passages that may change before it is made anew

    def only(self, rows: list[int]) -> "Table":
        keys, arrays = self.keys, (self.numbers[rows], self.scales[rows], self.is_from_site[rows])
        return Table([keys[row] for row in rows], *arrays, self.changes_left)


def make_table(
    model: Model,
    texts: Texts,
    languages: Collection[str],
    embed: Embedder,
    most_words: int = MOST_WORDS,
) -> Table:
    """`embed` gives the model's vectors for queries, or remembers them."""
    tokens, letters, passages = Counter[str](), 0, 0
    for text in texts():
        tokens.update(text.split())
        letters, passages = letters + len(text), passages + 1
    written = _site_words(tokens)
    vectors = known_to(model, written)
    mean = _mean(vectors)
    own = [word for word in written if word not in vectors and _is_word(word)][:most_words]
    vectors.update(zip(own, embed([written[word] for word in own]), strict=True))

    languages = [language or "en" for language in languages]
    rate = min(RUNS / max(letters, 1), MOST_RUNS_A_LETTER)
    openings = OPENINGS if "en" in languages else []
    runs = dict(run for text in texts() for run in _runs(text, rate, vectors, openings))
    seen = Counter(pair for words in runs.values() for pair in pairs_of(words))
    pairs = [pair for pair, count in seen.items() if count >= LEAST_FOR_PAIR]

    keys = FIRST_KEYS + sorted([*vectors, *pairs])
    row_of = {key: row for row, key in enumerate(keys)}
    table = np.array([vectors.get(key, mean) for key in keys])
    table -= mean
    table[COMMON] = COMMON_SHARE * mean
    table[UNRELATED] = model.passages(UNRELATED_TEXTS).mean(axis=0)
    stops = {analysis.fold(word) for language in languages for word in stop_words(language)}
    table[[row_of[word] for word in stops if word in vectors]] *= STOP_WEIGHT
    if runs:
        held = ([*words, *pairs_of(words)] for words in runs.values())
        rows = [[row_of[key] for key in of_run if key in row_of] for of_run in held]
        fit(table, table[COMMON], rows, embed(list(runs)))
    is_from_site = np.zeros(len(keys), bool)
    is_from_site[[row_of[key] for key in own + pairs]] = True
    return Table(keys, *quantised(table), is_from_site, int(CHANGING_SHARE * passages))


def _mean(of_words: dict[str, Matrix]) -> Matrix:
    return np.asarray(sum(of_words.values()) / len(of_words), np.float32)


def with_words_of(table: Table, model: Model, texts: Iterable[str]) -> Table:
    """Add the words that it lacks. They are fitted when the table is next made."""
    known, written = set(table.keys), _site_words(Counter(" ".join(texts).split()))
    if not (new := [word for word in written if word not in known and _is_word(word)]):
        return table
    mean = _mean(known_to(model, table.keys[len(FIRST_KEYS) :]))
    numbers, scales = quantised(model.queries([written[word] for word in new]) - mean)
    both = Table(
        table.keys + new,
        np.concatenate([table.numbers, numbers]),
        np.concatenate([table.scales, scales]),
        np.concatenate([table.is_from_site, np.ones(len(new), bool)]),
        table.changes_left,
    )
    return both.only(sorted(range(len(both.keys)), key=both.keys.__getitem__))


def only_said_in(table: Table, texts: Iterable[str]) -> Table:
    """Leave out the site's words and pairs that none of the texts has."""
    keys = set(table.keys)
    unsaid = {key for key, is_own in zip(table.keys, table.is_from_site, strict=True) if is_own}
    for text in texts:
        words = [word for word, _, _ in words_in(text, keys.__contains__)]
        unsaid.difference_update(words, pairs_of(words))
    return table.only([row for row, key in enumerate(table.keys) if key not in unsaid])


def _site_words(tokens: Counter[str]) -> dict[str, str]:
    """Return the folded words, the commonest first, each as it is most often written."""
    spellings = Counter[str]()
    for token, count in tokens.items():
        for part in (part for group in analysis.compounds(token) for part in group):
            for word in re.findall(_PLAIN_IN_UNSPACED, part.text) if part.unspaced else [part.text]:
                spellings[word] += count
    written: dict[str, str] = {}
    for word, _ in sorted(spellings.items(), key=lambda counted: (-counted[1], counted[0])):
        written.setdefault(analysis.fold(word), word)
    return written


def _is_word(folded: str) -> bool:
    """Long numbers and codes mean nothing to a model."""
    has_digit = any(map(str.isdigit, folded))
    return is_one_word(folded) and len(folded) <= (
        LONGEST_WITH_DIGITS if has_digit else LONGEST_WORD
    )


def _runs(
    text: str, rate: float, known: Collection[str], openings: Sequence[str]
) -> Iterator[tuple[str, list[str]]]:
    """Yield runs of a text with their words. The text chooses them, so an edit changes few."""
    random = Random(text.encode(errors="replace"))
    count = int(rate * len(text) + random.random())
    words = list(words_in(text, known.__contains__)) if count else []
    for _ in range(count if words else 0):
        start = random.randrange(len(words))
        run = words[start : start + random.randint(*RUN_LENGTHS)]
        opening = random.choice(openings) if openings and random.random() < ASKED_SHARE else ""
        keys = [*opening.split(), *(word for word, _, _ in run)]
        if len(keys) > 1 and all(key in known for key in keys):
            yield f"{opening} {text[run[0][1] : run[-1][2]]}".lstrip(), keys
