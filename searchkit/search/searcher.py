"""Answers requests from a published index."""

from __future__ import annotations

import sqlite3
import sys
from collections import Counter
from itertools import chain, islice
from urllib.parse import quote

from searchkit.config.searchd import SearchConfig, read_search_config
from searchkit.errors import RequestError
from searchkit.index.backends import open_backend
from searchkit.index.documents import Listing, Record
from searchkit.index.sqlite.reader import damaged
from searchkit.layout import IndexFolder
from searchkit.search import commercials, filters
from searchkit.search.excerpt.highlights import Marker
from searchkit.search.excerpt.passages import best_passage
from searchkit.search.excerpt.snippets import excerpt
from searchkit.search.matching import Matcher
from searchkit.search.params import Query, page_too_large
from searchkit.search.query.lexicon import Lexicon
from searchkit.search.query.parser import parse
from searchkit.search.query.spelling import suggest
from searchkit.search.query.synonyms import Synonyms
from searchkit.search.query.terms import Concepts
from searchkit.search.query.tree import Clause, Filter, wanted_words
from searchkit.search.results import Answer, Hit
from searchkit.search.score.tuned import Scored, TunedRanking
from searchkit.storage import packing

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator

    from searchkit.index.interfaces import Matches

_FRAGMENT_SAFE = "!$&'()*+,;=:@/?"


class Searcher:
    """Not for use by two threads at once."""

    def __init__(self, folder: IndexFolder, config: SearchConfig | None = None) -> None:
        self.config = config or read_search_config(folder)
        self.db = open_backend(folder)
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

    def listings(self) -> Iterator[Listing]:
        return self.db.listings(self.db.everything() - self.hidden)

    def find(self, typed: str) -> Listing | None:
        """The document at an address, however that is typed."""
        listing = filters.find_listing(self.db, typed)
        return listing if listing and listing.id not in self.hidden else None

    def commercial(self, query: Query) -> str | None:
        return commercials.draw(self.overlay, self.config, query.text, query.mode)

    def concepts(self, text: str, mode: str) -> Concepts:
        request = self.synonyms.expand(parse(text, mode, self.config))
        return Concepts(self.lexicon, wanted_words(request))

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

    def search(self, query: Query) -> Answer:
        if query.limit > self.config.max_page_size:
            raise page_too_large(self.config.max_page_size)
        try:
            return self._with_suggestion(query)
        except (sqlite3.DatabaseError, packing.Damaged) as error:
            raise damaged(self.db.folder, error) from None
        finally:
            self.lexicon.forget_lists()

    def _with_suggestion(self, query: Query) -> Answer:
        narrows = bool(query.within.strip())
        request = parse(query.text, query.mode, self.config, query.fields, narrows)
        answer = self._answer(query, query.text, request)
        wanted = wanted_words(self.synonyms.expand(request))
        replaced = {original for words in wanted for original in words.stands_for}
        suggestion = suggest(self.lexicon, query.text, [w for w in wanted if w not in replaced])
        if suggestion is None or len(suggestion) > self.config.max_request_length:
            return answer
        try:
            better = parse(suggestion, query.mode, self.config, query.fields)
        except RequestError:
            return answer
        if not self._matches(query, better):
            return answer
        if not answer.total and query.correct:
            answer = self._answer(query, suggestion, better)
            answer.corrected = True
        answer.suggestion = suggestion
        return answer

    def _narrowing(self, query: Query) -> Clause:
        narrowing = Clause(required=list(query.filters))
        if query.within.strip():
            earlier = parse(query.within, query.mode, self.config, query.fields)
            narrowing.required.append(self.synonyms.expand(earlier))
        return narrowing

    def _matches(self, query: Query, request: Clause) -> Matches:
        matcher = Matcher(self.lexicon)
        if query.rank == "classic":
            from searchkit.search.score.counting import CLASSIC_COLUMNS

            matcher.columns = CLASSIC_COLUMNS
        narrowing = self._narrowing(query)
        if query.text.strip() or not narrowing.required:
            narrowing.required.append(self.synonyms.expand(request))
        found = matcher.matches(narrowing)
        return found - self.hidden if self.overlay.removals else found

    def _answer(self, query: Query, text: str, request: Clause) -> Answer:
        ranked_by = request
        if query.within.strip() and not wanted_words(request):
            ranked_by = parse(query.within, query.mode, self.config, query.fields)
        ranked_by = self.synonyms.expand(ranked_by)
        concepts = Concepts(self.lexicon, wanted_words(ranked_by))
        matches = self._matches(query, request)
        pinned = self._pinned(query, text)
        tuned = TunedRanking(concepts, self.config.shares, self.bonuses)
        counted = self._counted(query, ranked_by, matches)
        end = query.page * query.limit
        ranked: Iterable[int] = counted
        if query.sort == "date":
            ranked = self.db.newest_first(matches, end, query.group)
        elif query.rank == "tuned":
            ranked = tuned.ranked(matches, query.group)
        order = chain(pinned, (document for document in ranked if document not in pinned))

        answer = Answer(query)
        others: dict[int, int] = {}
        if query.group:
            sizes = Counter(self.db.site_sizes(matches))
            sizes.update(self.db.hosts(_unmatched(pinned, matches)).values())
            others = self._best_of_each_site(order, sizes, end)
            shown = list(others)[end - query.limit : end]
            answer.total, answer.matches = len(sizes), sizes.total()
        else:
            shown = list(islice(order, min(end, sys.maxsize)))[end - query.limit :]
            answer.total = answer.matches = len(matches) + len(_unmatched(pinned, matches))
        tuned.read(shown)
        # On OpenSearch a page can be removed between two steps of a search.
        shown = [document for document in shown if document in tuned.records]
        scored = tuned.scored([document for document in shown if document not in counted])
        languages = {tuned.records[document].stemmer for document in shown}
        markers = {language: Marker(concepts, language) for language in languages}
        for document in shown:
            record = tuned.records[document]
            marker = markers[record.stemmer]
            hit = _hit(concepts, marker, record, counted.get(document) or scored[document])
            hit.pinned, hit.more_from_site = document in pinned, others.get(document, 0)
            hit.archived &= self.config.cached_copies
            answer.hits.append(hit)
        return answer

    def _counted(self, query: Query, request: Clause, matches: Matches) -> dict[int, Scored]:
        """Every match, the best first, for the rankings that count."""
        if query.rank == "tuned":
            return {}
        from searchkit.search.score import counting

        if query.rank == "classic":
            ranked = counting.classic(self.lexicon, request, matches, self.bonuses)
        else:
            ranked = counting.frequency(self.lexicon, request, matches)
        return {each.document: each for each in ranked}

    def _pinned(self, query: Query, text: str) -> list[int]:
        """A pinned page need not hold the words, but it does have to pass the filters."""
        if not self.overlay.connections:
            return []
        listings = map(self.find, self.overlay.pinned(commercials.pin_key(text)))
        pinned = list(dict.fromkeys(listing.id for listing in listings if listing))
        if pinned and (query.filters or query.within.strip()):
            passing = Matcher(self.lexicon).matches(self._narrowing(query))
            return [document for document in pinned if document in passing]
        return pinned

    def _best_of_each_site(
        self, order: Iterator[int], sizes: Counter[str], wanted: int
    ) -> dict[int, int]:
        """With how many more each site has."""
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


def _hit(concepts: Concepts, marker: Marker, record: Record, scored: Scored) -> Hit:
    hit = Hit(record, scored)
    layout, blocks = record.layout(), record.blocks()
    passage = best_passage(concepts, record, layout, blocks)
    hit.snippet = excerpt(marker, layout, blocks, passage.block)
    hit.title_marks = [mark[:2] for mark in marker.marks(record.title)]
    hit.snippet_marks = [mark[:2] for mark in marker.marks(hit.snippet)]
    hit.archived = not layout.noarchive
    if passage.anchor:
        hit.section_title = passage.title
        hit.section_marks = [mark[:2] for mark in marker.marks(passage.title)]
        hit.section_url = f"{record.url}#{quote(passage.anchor, safe=_FRAGMENT_SAFE)}"
    return hit
