"""Answers queries from a published index."""

from __future__ import annotations

import sqlite3
import sys
from collections import Counter
from itertools import chain, islice
from urllib.parse import quote

from searchkit.config.searchd import SearchConfig, read_search_config
from searchkit.errors import QueryError
from searchkit.index.backends import open_reader
from searchkit.index.documents import DocumentHeader, StoredDocument
from searchkit.index.sqlite.reader import damaged
from searchkit.layout import IndexFolder
from searchkit.search import commercials, filters
from searchkit.search.excerpt.highlights import Highlighter
from searchkit.search.excerpt.passages import best_passage
from searchkit.search.excerpt.snippets import excerpt
from searchkit.search.matching import Matcher
from searchkit.search.params import SearchParams, page_too_large
from searchkit.search.query.lexicon import Lexicon
from searchkit.search.query.parser import parse
from searchkit.search.query.spelling import suggest
from searchkit.search.query.synonyms import Synonyms
from searchkit.search.query.terms import QueryTerms
from searchkit.search.query.tree import Clause, Filter, wanted_words
from searchkit.search.results import Answer, Result, Section
from searchkit.search.score.tuned import Scored, TunedRanking
from searchkit.storage import packing

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator
    from typing import Any

    from searchkit.index.interfaces import Matches

_FRAGMENT_SAFE = "!$&'()*+,;=:@/?"


class Searcher:
    """An open index that answers queries. Not for use by two threads at once."""

    def __init__(self, folder: IndexFolder, config: SearchConfig | None = None) -> None:
        self.config = config or read_search_config(folder)
        self.folder = folder
        self.db = open_reader(folder)
        self.overlay = self.db.overlay
        self.lexicon = Lexicon(self.db, self.config)
        self.synonyms = Synonyms(self.lexicon)
        self.hidden = self.db.removed()
        self.bonuses = self.db.bonuses()

    def __enter__(self) -> Searcher:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self.lexicon.close()
        self.db.close()

    @property
    def count(self) -> int:
        """Return the number of pages that a search can find."""
        return self.db.count - len(self.hidden)

    @property
    def summary(self) -> dict[str, Any]:
        """Return when the index was published, and its counts of documents, hosts and more."""
        return self.db.summary

    def cached_copy(self, typed: str) -> StoredDocument | None:
        """Return the stored text of a page, unless it may not be shown."""
        header = self.find(typed) if self.config.cached_copies else None
        document = next(self.db.documents_with_text([header.id]), None) if header else None
        return None if document is None or document.layout().noarchive else document

    def headers(self) -> Iterator[DocumentHeader]:
        return self.db.headers(self.db.everything() - self.hidden)

    def find(self, typed: str) -> DocumentHeader | None:
        """Return the header of the document at a URL, however that is typed, unless hidden."""
        header = filters.find_document(self.db, typed)
        return header if header and header.id not in self.hidden else None

    def commercial(self, params: SearchParams) -> str | None:
        return commercials.draw(self.overlay, self.config, params.query, params.mode)

    def query_terms(self, text: str, mode: str) -> QueryTerms:
        query = self.synonyms.expand(parse(text, mode, self.config))
        try:
            return QueryTerms(self.lexicon, wanted_words(query))
        finally:
            self.lexicon.forget_lists()

    def complete(self, typed: str, narrowing: list[Filter]) -> list[str]:
        from searchkit.search.completions import complete

        hidden = self.hidden
        if narrowing:
            passing = Matcher(self.lexicon).matches(Clause(required=list(narrowing)))
            hidden = self.db.any_of([hidden, self.db.everything() - passing])
        try:
            return complete(self.lexicon, typed, hidden)
        finally:
            self.lexicon.forget_lists()

    def search(self, params: SearchParams) -> Answer:
        if params.limit > self.config.max_page_size:
            raise page_too_large(self.config.max_page_size)
        try:
            return self._with_suggestion(params)
        except (sqlite3.DatabaseError, packing.Damaged) as error:
            raise damaged(self.db.folder, error) from None
        finally:
            self.lexicon.forget_lists()

    def _with_suggestion(self, params: SearchParams) -> Answer:
        narrows = bool(params.within.strip())
        query = parse(params.query, params.mode, self.config, params.fields, narrows)
        answer = self._answer(params, params.query, query)
        wanted = wanted_words(self.synonyms.expand(query))
        replaced = {original for words in wanted for original in words.stands_for}
        suggestion = suggest(self.lexicon, params.query, [w for w in wanted if w not in replaced])
        if suggestion is None or len(suggestion) > self.config.max_query_length:
            return answer
        try:
            better = parse(suggestion, params.mode, self.config, params.fields)
        except QueryError:
            return answer
        if not self._matches(params, better):
            return answer
        if not answer.total and params.correct:
            answer = self._answer(params, suggestion, better)
            answer.corrected = True
        answer.suggestion = suggestion
        return answer

    def _narrowing(self, params: SearchParams) -> Clause:
        narrowing = Clause(required=list(params.filters))
        if params.within.strip():
            earlier = parse(params.within, params.mode, self.config, params.fields)
            narrowing.required.append(self.synonyms.expand(earlier))
        return narrowing

    def _matches(self, params: SearchParams, query: Clause) -> Matches:
        matcher = Matcher(self.lexicon)
        if params.rank == "classic":
            from searchkit.search.score.counting import CLASSIC_COLUMNS

            matcher.columns = CLASSIC_COLUMNS
        narrowing = self._narrowing(params)
        if params.query.strip() or not narrowing.required:
            narrowing.required.append(self.synonyms.expand(query))
        found = matcher.matches(narrowing)
        return found - self.hidden if self.overlay.removals else found

    def _answer(self, params: SearchParams, text: str, query: Clause) -> Answer:
        ranked_by = query
        if params.within.strip() and not wanted_words(query):
            ranked_by = parse(params.within, params.mode, self.config, params.fields)
        ranked_by = self.synonyms.expand(ranked_by)
        query_terms = QueryTerms(self.lexicon, wanted_words(ranked_by))
        matches = self._matches(params, query)
        pinned = self._pinned(params, text)
        tuned = TunedRanking(query_terms, self.config.shares, self.bonuses)
        counted = self._counted(params, ranked_by, matches)
        end = params.page * params.limit
        ranked: Iterable[int] = counted
        if params.sort == "date":
            ranked = self.db.newest_first(matches, end, params.group)
        elif params.rank == "tuned":
            ranked = tuned.ranked(matches, params.group)
        order = chain(pinned, (document for document in ranked if document not in pinned))

        answer = Answer(params.query, params.page)
        others: dict[int, int] = {}
        if params.group:
            sizes = Counter(self.db.site_sizes(matches))
            sizes.update(self.db.hosts(_unmatched(pinned, matches)).values())
            others = self._best_of_each_site(order, sizes, end)
            shown = list(others)[end - params.limit : end]
            answer.total, answer.matches = len(sizes), sizes.total()
        else:
            shown = list(islice(order, min(end, sys.maxsize)))[end - params.limit :]
            answer.total = answer.matches = len(matches) + len(_unmatched(pinned, matches))
        tuned.read(shown)
        # On OpenSearch a page can be removed between two steps of a search.
        shown = [document for document in shown if document in tuned.documents]
        scored = tuned.scored([document for document in shown if document not in counted])
        languages = {tuned.documents[document].stemmer for document in shown}
        highlighters = {language: Highlighter(query_terms, language) for language in languages}
        for document in shown:
            stored = tuned.documents[document]
            highlighter = highlighters[stored.stemmer]
            own = counted.get(document) or scored[document]
            result = _result(query_terms, highlighter, stored, own.score)
            result.pinned, result.more_from_site = document in pinned, others.get(document, 0)
            result.cached &= self.config.cached_copies
            result.explain = own.parts if params.explain else None
            answer.results.append(result)
        return answer

    def _counted(self, params: SearchParams, query: Clause, matches: Matches) -> dict[int, Scored]:
        """Return every match's score, best first, for `classic` and `frequency` only."""
        if params.rank == "tuned":
            return {}
        from searchkit.search.score import counting

        if params.rank == "classic":
            ranked = counting.classic(self.lexicon, query, matches, self.bonuses)
        else:
            ranked = counting.frequency(self.lexicon, query, matches)
        return {each.document: each for each in ranked}

    def _pinned(self, params: SearchParams, text: str) -> list[int]:
        """Return the pinned documents. They need not hold the words, but must pass the filters."""
        if not self.overlay.connections:
            return []
        headers = map(self.find, self.overlay.pinned(commercials.pin_key(text)))
        pinned = list(dict.fromkeys(header.id for header in headers if header))
        if pinned and (params.filters or params.within.strip()):
            passing = Matcher(self.lexicon).matches(self._narrowing(params))
            return [document for document in pinned if document in passing]
        return pinned

    def _best_of_each_site(
        self, order: Iterator[int], sizes: Counter[str], wanted: int
    ) -> dict[int, int]:
        """Return each site's best document, with the number of its other matches."""
        best: dict[str, int] = {}
        step = 1
        while len(best) < min(wanted, len(sizes)) and (documents := list(islice(order, step))):
            hosts = self.db.hosts(documents)
            for document in filter(hosts.__contains__, documents):
                best.setdefault(hosts[document], document)
            step *= 8
        return {document: sizes[host] - 1 for host, document in best.items()}


def _unmatched(pinned: list[int], matches: Matches) -> list[int]:
    return [document for document in pinned if document not in matches]


def _result(
    query_terms: QueryTerms, highlighter: Highlighter, document: StoredDocument, score: float
) -> Result:
    result = Result(document, score)
    layout, blocks = document.layout(), document.blocks()
    passage = best_passage(query_terms, document, layout, blocks)
    result.snippet = excerpt(highlighter, layout, blocks, passage.block)
    result.cached = not layout.noarchive
    texts = {"title": document.title, "snippet": result.snippet}
    if passage.anchor:
        url = f"{document.url}#{quote(passage.anchor, safe=_FRAGMENT_SAFE)}"
        result.section = Section(passage.title, url)
        texts["section"] = passage.title
    for name, text in texts.items():
        result.highlights[name] = [each[:2] for each in highlighter.highlights(text)]
    return result


def refreshed(searcher: Searcher | None, folder: IndexFolder, config: SearchConfig) -> Searcher:
    """Return `searcher`, or a new one if anything has been published or configured since."""
    if searcher and vars(searcher.config) == vars(config) and searcher.db.is_current():
        return searcher
    newer = Searcher(folder, config)
    if searcher:
        searcher.close()
    return newer
