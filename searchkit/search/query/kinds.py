"""Finds the word of a query that says what kind of product is wanted: see text/products.py."""

from __future__ import annotations

import re

from searchkit.index import schema
from searchkit.index.conditions import AllOf, AnyOf, Condition, Marked, Term
from searchkit.search.query.lexicon import Lexicon
from searchkit.search.query.tree import Words
from searchkit.text import analysis, products

MOST_WORDS = 8  # of a query that names a kind. A longer one may still end in a code


class Kinds:
    def __init__(self, lexicon: Lexicon, wanted: list[Words]) -> None:
        self.lexicon = lexicon
        typed = [
            (words, text)
            for words in wanted
            if not words.stands_for
            for text in words.text.lower().split()
        ]
        at = _place_in([text for _, text in typed])
        self.asked: list[Term] = []
        self.is_accessory = at >= 0 and products.is_accessory(typed[at][1])
        if at >= 0 and not typed[at][0].prefix:
            others = (words for words in wanted if typed[at][0] in words.stands_for[-1:])
            texts = [text for words in others for text in _forms_of(words)]
            self.asked = self._terms_of([typed[at][1], *texts])
        self.named = self.asked + self._terms_of([text for _, text in typed[:MOST_WORDS]])
        self.product = [(key, schema.demotion_term(schema.PRODUCT)) for key in lexicon.analysers]
        self.things = Marked(self.asked, "kind")

    def _terms_of(self, texts: list[str]) -> list[Term]:
        """Of a word with several parts, the last counts, and the whole."""
        forms = {form for t in texts for form in (*analysis.words_of(t)[-1:], analysis.joined(t))}
        by_language = self.lexicon.terms_of(forms - {""})
        return [(language, term) for language, terms in by_language.items() for term in terms]

    def without_others(self, among: Condition) -> Condition:
        """Return the condition that a page is no other product than the kind that is asked for."""
        if self.lexicon.index.select(AllOf([among, self.things])):
            return AnyOf([self.things, AllOf([], [Marked(self.product, "demotion")])])
        served = Marked([] if self.is_accessory else self.asked, "serves")
        return AllOf([], [AllOf([served], [Marked(self.named, "kind")])])


def _forms_of(stand_in: Words) -> list[str]:
    return stand_in.any_of or stand_in.text.split()[-1:]


def _place_in(words: list[str]) -> int:
    end = products.end_of_name(words)
    is_for_it = not products.FOR.isdisjoint(words[end:]) and not {"-", "–"} & set(words[-2:-1])
    if words and not is_for_it and re.fullmatch(products.CODE, words[-1]):
        return len(words) - 1
    return products.place_of_kind(words, end) if len(words) <= MOST_WORDS else -1
