"""Ranks by scoring every match, with no bound and no shortcut, to check a search against."""

from searchkit.search.matching import Matcher
from searchkit.search.params import SearchParams
from searchkit.search.query.other_spellings import with_other_spellings
from searchkit.search.query.parser import parse
from searchkit.search.reading import Reader
from searchkit.search.score.signals import Signals
from searchkit.search.score.text_signals import TextSignals
from searchkit.search.score.tuned import FINALISTS, MOST_FINALISTS

COMPARED = 60


def scanned(searcher, query):
    """Return the addresses of the first results."""
    index, shares = searcher.index, searcher.config.shares
    clause = with_other_spellings(searcher.lexicon, parse(query, "any", searcher.config))
    matches = list(index.select(Matcher(searcher.lexicon).condition(clause)))
    query_terms = searcher.query_terms(SearchParams(query, correct=False))
    signals, reader = Signals(query_terms, shares), Reader(query_terms)
    signals.measure(matches)
    values = {each: signals.of(each) for each in matches}

    def place(document):
        score = sum(shares[name] * part for name, part in values[document].items())
        return -round(signals.demotions.lowered(document, score), 9), document

    leading = sorted(matches, key=place)[:MOST_FINALISTS]
    finalists = [each for each in leading if place(each)[0] <= place(leading[:FINALISTS][-1])[0]]
    for each in reader.load(finalists):
        *_, values[each] = TextSignals(query_terms).narrowing(values[each], reader.readings[each])
    best = reader.load(sorted(matches, key=place)[:COMPARED])
    return [reader.readings[each].document.url for each in best]


def disagreements(searcher, queries):
    """Return the queries for which a search and a scan differ."""

    def searched(query):
        answer = searcher.search(SearchParams(query, limit=COMPARED, correct=False))
        return [each.url for each in answer.results]

    return [query for query in queries if searched(query) != scanned(searcher, query)]
