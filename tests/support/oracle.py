"""Works out matches and scores from a site's plain words, as slowly and simply as can be.

It imports nothing of searchkit, and has its own copy of each constant. It knows pages of one short
paragraph and a title, whose words no stemmer changes.
"""

import math
from dataclasses import dataclass

SHARES = {
    "text": 0.18,
    "form": 0.17,
    "name": 0.15,
    "popularity": 0.13,
    "nearness": 0.09,
    "title": 0.08,
    "coverage": 0.07,
}
CONTENDERS, FINALISTS, MOST_FINALISTS = 100, 20, 30


@dataclass
class Page:
    title: list[str]
    body: list[str]
    links: set[int]  # from its menu


def starts_of(run, words):
    return [at for at in range(len(words)) if words[at : at + len(run)] == run]


def holding(pages, run):
    """Return the numbers of the pages that have these words in a row."""
    return {n for n, page in enumerate(pages) if starts_of(run, [*page.body, "", *page.title])}


def _stored(share):
    return (int(min(share, 1) * 254) + 1) / 255


def _popularity(pages):
    ranks = [1.0] * len(pages)
    for _ in range(100):
        passed, ranks = ranks, [1.0] * len(pages)
        for number, page in enumerate(pages):
            for target in page.links - {number}:
                ranks[target] += 0.85 * passed[number] / len(page.links - {number})
    return [min(math.log(rank, 200), 1) for rank in ranks]


class Oracle:
    def __init__(self, pages):
        self.pages = pages
        self.popularity = _popularity(pages)
        self.average_length = sum(len(" ".join(page.body)) for page in pages) / len(pages)

    def weights(self, query):
        counts = {word: len(holding(self.pages, [word])) for word in query}
        rarity = {
            word: math.log(1 + (len(self.pages) - count + 0.5) / (count + 0.5))
            for word, count in counts.items()
        }
        return {word: own / sum(rarity.values()) for word, own in rarity.items()}

    def of_words(self, number, weights):
        """Return the signals that every match gets."""
        page, query = self.pages[number], list(weights)
        half = 1.6 * (0.3 + 0.7 * len(" ".join(page.body)) / self.average_length)
        text = title = held = 0
        for word, weight in weights.items():
            count = page.body.count(word) + (word in page.body[:40]) + 2 * page.title.count(word)
            text += weight * _stored(count / (count + half)) * bool(count)
            title += weight * _stored((3 / len(page.title)) ** 0.5) * (word in page.title)
            held += weight * bool(count)
        name = _stored(0.8) * (set(page.title) == set(query))
        for length in range(1, min(len(query), 4)):
            for run in (query[at : at + length] for at in range(len(query) - length + 1)):
                name += (
                    0.55 * sum(map(weights.get, run)) * _stored(0.8) * (set(page.title) == set(run))
                )
        popularity = self.popularity[number] * text**0.5
        return {
            "text": 0.88 * text,
            "title": title,
            "coverage": held**2,
            "name": name,
            "popularity": popularity,
        }

    def of_positions(self, number, weights):
        """Return what a contender gets too."""
        body = self.pages[number].body
        hits = [(at, word) for at, word in enumerate(body) if word in weights]
        early = sum(w * 50 / (50 + body.index(word)) for word, w in weights.items() if word in body)
        gains = dict.fromkeys(weights, 0)
        for (at, word), (to, other) in zip(hits, hits[1:], strict=False):
            for each in (word, other) if word != other and to - at < 10 else ():
                gains[each] += 1 / (to - at) ** 2
        windows = ({word for to, word in hits if at <= to <= at + 40} for at, _ in hits)
        best = max((sum(map(weights.get, each)) for each in windows if len(each) > 1), default=0)
        whole = len(starts_of(list(weights), body)) * (len(weights) > 1)
        pairs = sum(weights[word] * gain / (gain + 1) for word, gain in gains.items())
        return {
            "text": 0.12 * early,
            "nearness": 0.65 * pairs + 0.25 * best + 0.1 * whole / (whole + 0.5),
        }

    def of_form(self, number, weights):
        """Return what a finalist gets on top of that."""
        page, query = self.pages[number], list(weights)
        typed = sum(weight for word, weight in weights.items() if word in page.body + page.title)
        in_title = bool(starts_of(query, page.title))
        literal = in_title or bool(starts_of(query, page.body))
        name = self.of_words(number, weights)["name"]
        return {"form": 0.15 * typed + literal * (0.35 + 0.4 * name) + 0.1 * in_title}


def parts_of(*signals):
    return {
        name: share * sum(each.get(name, 0) for each in signals) for name, share in SHARES.items()
    }
