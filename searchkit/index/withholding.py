"""Keeps a page from matching by a term that it has only in quotes which the user may not read."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from typing import TYPE_CHECKING

from searchkit.index.conditions import AllOf, Among, AnyOf, Condition, Holding, Keyword, Matches
from searchkit.index.passages import Redaction

if TYPE_CHECKING:
    from searchkit.index.documents import StoredDocument
    from searchkit.index.view import IndexView


MANY_TERMS = 8  # more are mostly the completions of one prefix, and are looked up together


def without_withheld_quotes(index: IndexView, condition: Condition) -> Condition:
    def inner(conditions: list[Condition]) -> list[Condition]:
        return [without_withheld_quotes(index, condition) for condition in conditions]

    if isinstance(condition, AllOf):
        return AllOf(inner(condition.conditions), inner(condition.but))
    if isinstance(condition, AnyOf):
        return AnyOf(inner(condition.conditions))
    return _holding(index, condition) if isinstance(condition, Holding) else condition


def _holding(index: IndexView, holding: Holding) -> Condition:
    terms = {term for runs in holding.runs.values() for run in runs for term in run}
    quoting = _quoting(index, terms, index.select_with_quotes(holding))
    plain: dict[str, list[Sequence[str]]] = {language: [] for language in holding.runs}
    quoted: list[Condition] = []
    for language, runs in holding.runs.items():
        for run in runs:
            if ids := set[int]().union(*(quoting[term] for term in run)):
                by_language = {other: [run] if other == language else [] for other in plain}
                quoted.append(AllOf([Holding(by_language, holding.fields)], [Among(ids)]))
            else:
                plain[language].append(run)
    return AnyOf([Holding(plain, holding.fields), *quoted]) if quoted else holding


def withheld_terms(index: IndexView, document: StoredDocument) -> set[str]:
    """Return the terms that a page has only in the quotes that are withheld.

    An open quote may cover the very words of a withheld one, as where two pages have a sentence.
    """
    quotes = document.quotes()
    withheld = list(filter(index.is_withheld, quotes))
    terms = {term for quote in withheld for term in quote.terms}
    others = [
        quote for quote in quotes if quote not in withheld and not terms.isdisjoint(quote.terms)
    ]
    if not others:
        return terms
    gone = "\n".join(text for quote in withheld for text in quote.texts())
    redaction = Redaction(withheld)
    left = (redaction.of(text) for quote in others for text in quote.texts() if text not in gone)
    return terms.difference(index.analysers[document.stemmer].held_by(" ".join(left)))


def _quoting(index: IndexView, terms: Collection[str], among: Matches) -> dict[str, set[int]]:
    """Return the documents that have each term, or prefix, only in quotes that are withheld."""
    starts = {term: term[:-1] if term.endswith("*") else term + " " for term in terms}
    wanted = tuple(starts.values())
    asked = {start[:2] for start in wanted} if len(wanted) > MANY_TERMS else wanted
    values = [value for start in asked for value in index.counts(among, "quoted", start)]
    sources = {value: value.partition(" ")[2] for value in values if value.startswith(wanted)}
    shown = {document.url for document in index.find(sources.values()).values()}
    doubtful = [value for value, url in sources.items() if url not in shown]
    found: dict[str, set[int]] = {term: set() for term in terms}
    suspects = index.select(AllOf([among, Keyword("quoted", doubtful)])) if doubtful else ()
    for document in index.documents(suspects):
        withheld = withheld_terms(index, document)
        for term, start in starts.items():
            if any(f"{held} ".startswith(start) for held in withheld):
                found[term].add(document.id)
    return found
