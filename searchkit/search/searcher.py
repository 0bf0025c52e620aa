"""Answers requests from one published generation."""

from __future__ import annotations

import sqlite3
import zlib
from urllib.parse import quote

from searchkit.config.searchd import SearchConfig, read_search_config
from searchkit.errors import RequestError
from searchkit.layout import IndexFolder
from searchkit.search import commercials, filters
from searchkit.search.concepts import Concepts
from searchkit.search.excerpts import excerpt
from searchkit.search.lexicon import Lexicon
from searchkit.search.marks import Marker
from searchkit.search.matching import Matcher
from searchkit.search.parser import parse
from searchkit.search.passages import best_passage
from searchkit.search.ranking import Scored, TunedRanking
from searchkit.search.request import Clause, Filter, wanted_words
from searchkit.search.results import Answer, Hit, Query
from searchkit.search.spelling import suggest
from searchkit.search.synonyms import Synonyms
from searchkit.store.overlay import Overlay
from searchkit.store.records import Listing, Record
from searchkit.store.search_db import SearchDb, damaged, stamp_of

_FRAGMENT_SAFE = "!$&'()*+,;=:@/?"


def published_stamp(folder: IndexFolder) -> str:
    """Changes whenever something is published, removed, pinned or given a bonus."""
    return f"{stamp_of(folder.search_db)} {stamp_of(folder.overlay_db)}"


class Searcher:
    """Not for use by two threads at once."""

    def __init__(self, folder: IndexFolder, config: SearchConfig | None = None) -> None:
        self.stamp = published_stamp(folder)
        self.config = config or read_search_config(folder)
        self.db = SearchDb(folder)
        self.overlay = Overlay(folder)
        self.lexicon = Lexicon(self.db, self.config)
        self.synonyms = Synonyms(self.lexicon)
        self.hidden = self._removed()
        listings = ((self.db.listing_of(url), n) for url, n in self.overlay.bonuses.items())
        self.bonuses = {listing.id: bonus for listing, bonus in listings if listing}

    def __enter__(self) -> Searcher:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self.db.connection.close()
        self.overlay.close()

    def _removed(self) -> set[int]:
        """A removal hides what was fetched before it, so a later crawl can bring a page back."""
        hidden: set[int] = set()
        for url, prefix, time in self.overlay.removals:
            if prefix:
                hidden |= self.db.under(url, fetched_by=time)
            elif (listing := self.db.listing_of(url)) and listing.fetched <= time:
                hidden.add(listing.id)
        return hidden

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
            hidden = hidden | (self.db.all_ids() - passing)
        try:
            return complete(self.lexicon, typed, hidden)
        finally:
            self.lexicon.forget_lists()

    def search(self, query: Query) -> Answer:
        if query.limit > self.config.max_page_size:
            limit = self.config.max_page_size
            raise RequestError("limit", f"A page holds at most {limit} results (MaxPageSize).")
        try:
            return self._with_suggestion(query)
        except (sqlite3.DatabaseError, zlib.error) as error:
            raise damaged(self.db.folder, error) from None
        finally:
            self.lexicon.forget_lists()

    def _with_suggestion(self, query: Query) -> Answer:
        request = parse(query.text, query.mode, self.config, query.fields)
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

    def _matches(self, query: Query, request: Clause) -> set[int]:
        matcher = Matcher(self.lexicon)
        if query.rank == "classic":
            from searchkit.search.counting import CLASSIC_COLUMNS

            matcher.columns = CLASSIC_COLUMNS
        narrowing = self._narrowing(query)
        if query.text.strip() or not narrowing.required:
            narrowing.required.append(self.synonyms.expand(request))
        found = matcher.matches(narrowing)
        found -= self.hidden
        return found

    def _answer(self, query: Query, text: str, request: Clause) -> Answer:
        matches = self._matches(query, request)
        pinned = self._pinned(query, text)
        request = self.synonyms.expand(request)
        concepts = Concepts(self.lexicon, wanted_words(request))
        tuned = TunedRanking(self.db, concepts, self.config.shares, self.bonuses)
        end = query.page * query.limit
        scored = self._scored(query, request, matches, tuned, len(matches) if query.group else end)
        order = self.db.newest_first(matches) if query.sort == "date" else list(scored)
        order = pinned + [document for document in order if document not in pinned]

        answer = Answer(query)
        answer.total = answer.matches = len(matches) + len(set(pinned) - matches)
        others: dict[int, int] = {}
        if query.group:
            others = self._best_of_each_site(order)
            order, answer.total = list(others), len(others)
        shown = order[end - query.limit : end]
        scored |= {
            each.document: each for each in tuned.completed([d for d in shown if d not in scored])
        }
        records = tuned.records
        records.update((each.id, each) for each in self.db.records(set(shown) - records.keys()))
        for document in shown:
            hit = _hit(concepts, records[document], scored[document])
            hit.pinned, hit.more_from_site = document in pinned, others.get(document, 0)
            hit.archived &= self.config.cached_copies
            answer.hits.append(hit)
        return answer

    def _scored(
        self, query: Query, request: Clause, matches: set[int], tuned: TunedRanking, wanted: int
    ) -> dict[int, Scored]:
        """The best first."""
        if query.rank == "tuned":
            ranked = tuned.ranked(matches, wanted) if query.sort == "rate" else []
        else:
            from searchkit.search import counting

            if query.rank == "classic":
                ranked = counting.classic(self.lexicon, request, matches, self.bonuses)
            else:
                ranked = counting.frequency(self.lexicon, request, matches)
        return {each.document: each for each in ranked}

    def _pinned(self, query: Query, text: str) -> list[int]:
        """A pinned page need not hold the words, but it does have to pass the filters."""
        if self.overlay.connection is None:
            return []
        listings = map(self.find, self.overlay.pinned(commercials.pin_key(text)))
        pinned = list(dict.fromkeys(listing.id for listing in listings if listing))
        if pinned and (query.filters or query.within.strip()):
            passing = Matcher(self.lexicon).matches(self._narrowing(query))
            return [document for document in pinned if document in passing]
        return pinned

    def _best_of_each_site(self, order: list[int]) -> dict[int, int]:
        """With how many more each site has."""
        hosts = self.db.hosts(order)
        by_host: dict[str, list[int]] = {}
        for document in order:
            by_host.setdefault(hosts[document], []).append(document)
        return {documents[0]: len(documents) - 1 for documents in by_host.values()}


def _hit(concepts: Concepts, record: Record, scored: Scored) -> Hit:
    hit = Hit(record, scored)
    layout, blocks = record.layout(), record.blocks()
    marker = Marker(concepts, record.stemmer)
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
