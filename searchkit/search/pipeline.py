"""Runs one search: parse, match, score, collect, excerpt."""

from __future__ import annotations

import re
from collections.abc import Callable

from searchkit.errors import QueryError
from searchkit.index import schema
from searchkit.index.conditions import AllOf, Among, AnyOf, Condition, Matches
from searchkit.lazy import TYPE_CHECKING
from searchkit.search import matching
from searchkit.search.collecting import Order, best_of_each_site, page_of, with_pins
from searchkit.search.excerpt.presenting import Position, Presenter
from searchkit.search.facets import ResultCounter, tabs_of, unfolded
from searchkit.search.matching import Matcher
from searchkit.search.options import EVERYTHING, MOST_FACETS, SearchOptions, keys_in
from searchkit.search.query import spelling
from searchkit.search.query.lexicon import Lexicon
from searchkit.search.query.parser import around_operators, parse
from searchkit.search.query.stand_ins import (
    Synonyms,
    last_word_of,
    with_open_end,
    with_other_spellings,
)
from searchkit.search.query.terms import QueryTerms
from searchkit.search.query.tree import (
    RELATED,
    Clause,
    Filter,
    Words,
    filters_named,
    optional_words,
    wanted_values,
    wanted_words,
)
from searchkit.search.reading import Readings
from searchkit.search.results import Answer, FacetValue, Result, Wish
from searchkit.search.score.signals import Signals
from searchkit.search.score.tuned import Ranking, TunedRanking
from searchkit.text.fields import PRICE, SOURCE, value_key
from searchkit.text.languages import tag_of

if TYPE_CHECKING:
    from searchkit.index.vectors import Vectors
    from searchkit.search.curation import Pinned
    from searchkit.search.score.meaning import Meaning
    from searchkit.search.translations import Folding

MOST_CAPITALS = 4  # with more operators than this, a query is no phrase
MOST_RELATED = 5  # times `related:` in one search
LONGEST_WITH_WISHES = 200  # characters
# These spare most queries the patterns of prices.py and sizes.py, which are slow to compile.
MAY_WISH = r"(?i)[$€£¥₹]|\s\d|est\b|expensive"
MAY_HAVE_SIZE = r"""(?<![\w.])[\d./-]*\d[ -]?(?:[a-zA-Z×"'”″]|$(?<=/.)|$(?<=/..))"""


class Search:
    def __init__(
        self,
        lexicon: Lexicon,
        synonyms: Synonyms,
        open_vectors: Callable[[], Vectors | None],
        options: SearchOptions,
    ) -> None:
        self.index, self.config = lexicon.index, lexicon.config
        self.lexicon = lexicon
        self.synonyms = synonyms
        self.open_vectors = open_vectors
        self.options = options
        self.sort = options.sort  # unless the query's words ask for another
        self.earlier: list[Clause] = []  # the queries whose results this one narrows
        self.spent: list[object] = []  # what it has read, which takes a while to free
        self.as_corrected: list[str] = []  # the query's text, if its corrections are searched
        self._mended: list[str] = []  # the words that they replace, as typed
        self._related: dict[str, dict[int, float]] = {}  # the pages like each address

    def run(self) -> Answer:
        options, answer = self.options, Answer(self.options.query, self.options.page)
        query, unfiltered = self._understand(answer)
        by_words = self._filtered(unfiltered)
        meaning = self._meaning(query, by_words)
        matches = with_any_word = meaning.matches if meaning else by_words
        if all_words := self._needed_for_sorting(query, unfiltered):
            matches = self.index.select(AllOf([matches, all_words]))
        answer.excluded = [words.text for node in query.forbidden for words in wanted_words(node)]

        pins = self._pins()
        pinned, outside = self._within(self._filters(), pins) if pins else ([], [])
        counter = self._counter(is_grouped=options.group)
        listed = with_pins(self.index, matches, pinned)
        total = counter.total(listed)
        answer.total, answer.matches = total + len(outside), len(listed) + len(outside)
        if all_words:
            with_some = counter.total(with_pins(self.index, with_any_word, pinned))
            answer.with_some_words = with_some - total
        if meaning and (added := meaning.added.difference(pinned)):
            answer.by_meaning = len(self.index.select(AllOf([matches, Among(added)])))
        if options.facets or options.tabs:
            close = Among(meaning.addable if meaning else [])
            offered = AllOf([AnyOf([unfiltered, close]), all_words or AllOf()])
            self._count(
                answer, query, listed, AnyOf([offered, Among(pins.documents if pins else [])])
            )

        start, end = (options.page - 1) * options.limit, options.page * options.limit
        answer.results = outside[start:end]
        wanted = slice(max(start - len(outside), 0), min(max(end - len(outside), 0), total))
        self._list(answer, query, matches, meaning, pinned, pins, wanted)
        return answer

    def _list(
        self,
        answer: Answer,
        query: Clause,
        matches: Matches,
        meaning: Meaning | None,
        pinned: list[int],
        pins: Pinned | None,
        wanted: slice,
    ) -> None:
        """Add the results of one page to the answer."""
        options, ranked_by = self.options, self._ranked_by(query)
        readings = Readings(QueryTerms(self.lexicon, wanted_words(ranked_by)))
        ranking = self._score(ranked_by, matches, readings, meaning)
        order: Order = ranking.ranked
        if self.sort != "rate":
            from searchkit.search.sorting import order_by

            order = order_by(self.index, self.sort, ranking, matches)
        if wanted.start >= wanted.stop:
            return
        if folding := self._folding(query, matches, pinned, readings.query_terms):
            pinned = folding.pinned
            if answer.total < answer.matches and self.sort == "rate":
                order = folding.by_score(order)
            elif answer.total < answer.matches:
                name, _ = keys_in(self.sort)[0]
                order = folding.by_value(order, name, options.group)
        if options.group:
            shown = best_of_each_site(self._counter(), matches, pinned, order, wanted)
        else:
            shown = dict.fromkeys(page_of(matches, pinned, order, wanted), 0)

        scores = ranking.scores(readings.load(shown))
        numbers = list(scores)
        if folding:
            numbers = folding.for_reader(numbers, options.group)
            readings.load(numbers)
            answer.preferred_language = folding.language(numbers)
        presenter = Presenter(readings, meaning)
        self.spent += ranking, presenter, folding
        for (ranked, score), number in zip(scores.items(), numbers, strict=True):
            result = presenter.result(number, score)
            result.pinned = ranked in pinned
            result.more_from_site = shown[ranked]
            result.explain = ranking.parts(ranked) if options.explain else None
            if folding:
                result.translations, result.versions = folding.others(readings.documents[number])
            if pins:
                pins.relabel(number, result)
            answer.results.append(result)
        if numbers and options.page == 1 and not answer.results[0].pinned:
            answer.lacks_words = self._lacks_words(query, readings, numbers[0])

    def locate(self, document: int) -> tuple[QueryTerms, Position | None]:
        """Return the query's terms, and where the excerpt that a document gets starts."""
        query, matches = self._understand(Answer("", 1))
        readings = Readings(QueryTerms(self.lexicon, wanted_words(self._ranked_by(query))))
        presenter = Presenter(readings, self._meaning(query, self._filtered(matches)))
        position = presenter.position(document) if readings.load([document]) else None
        return readings.query_terms, position

    def _ranked_by(self, query: Clause) -> Clause:
        return query if wanted_words(query) else Clause([*self.earlier, query])

    def _understand(self, answer: Answer) -> tuple[Clause, Matches]:
        """Return the query to search, and its matches before the visitor's filters.

        No filter changes how a query is read, or a facet would not give what its count said.
        """
        options = self.options
        for text in options.within[len(self.earlier) :]:
            self.earlier.append(self._parse(text))
        query, answer.wishes = self._parse_with_wishes(options.query, options.partial)
        if options.sort == "rate":
            self.sort = next((wish.sort for wish in answer.wishes if wish.sort), "rate")
        matches = self._match(query)
        if slips := spelling.slips_in(self.lexicon, self.synonyms, options.query, query):
            return self._correct(answer, query, matches, slips)
        return query, matches

    def _without_wishes(self, text: str) -> tuple[str, list[Wish]]:
        options = self.options
        may_have = options.correct and options.mode != "phrase" and len(text) <= LONGEST_WITH_WISHES
        if not (may_have and self.index.page_fields().get(PRICE) and re.search(MAY_WISH, text)):
            return text, []
        from searchkit.search.query.prices import wishes_in

        text, wishes = wishes_in(text, self.lexicon.has_phrase)
        if PRICE in dict(options.chosen):  # what is chosen overrules the words
            wishes = [wish for wish in wishes if not wish.filter]
        return text, [wish for wish in wishes if options.sort in ("rate", wish.sort) or wish.filter]

    def _parse(self, text: str, is_partial: bool = False) -> Clause:
        return self._parse_with_wishes(text, is_partial)[0]

    def _parse_with_wishes(self, typed: str, is_partial: bool) -> tuple[Clause, list[Wish]]:
        options = self.options
        text, wishes = self._without_wishes(typed)
        names = self.index.page_fields() if ":" in text else ()
        mode, phrases = options.mode, around_operators(text[: self.config.max_query_length])
        are_words = 0 < len(phrases) <= MOST_CAPITALS and all(map(self.lexicon.has_phrase, phrases))
        if are_words and mode == "any" and {"OR", "NOT"}.isdisjoint(text.split()):
            mode = "all"  # which suits either reading of AND
        narrows = bool(self.earlier)
        query = parse(text, mode, self.config, options.fields, narrows, names, not are_words)
        unfinished = last_word_of(query, text) if is_partial else None
        query = self.synonyms.expand(query, unfinished)
        if unfinished:
            query = with_open_end(self.lexicon, query, unfinished)
        if any(map(str.isdigit, text)) and re.search(MAY_HAVE_SIZE, text):
            from searchkit.search.query.sizes import with_sizes

            query = with_sizes(self.lexicon, query)
        query = with_other_spellings(self.lexicon, query)
        query.required += [Filter(PRICE, w.filter.partition(":")[2]) for w in wishes if w.filter]
        if text != typed and not (query.required or query.optional):
            query.required.append(Filter(PRICE, ".."))
        for related in filters_named(query, RELATED, forbidden_too=True):
            related.likeness = self._pages_like(related.value)
        return query, wishes

    def _pages_like(self, address: str) -> dict[int, float]:
        from searchkit.search.related import pages_like

        if address not in self._related:
            if len(self._related) == MOST_RELATED:
                raise QueryError(f"The limit is {MOST_RELATED} times related:.", code="limit")
            self._related[address] = pages_like(self.lexicon, self.open_vectors(), address)
        return self._related[address]

    def _correct(
        self, answer: Answer, query: Clause, matches: Matches, slips: list[spelling.Slip]
    ) -> tuple[Clause, Matches]:
        """Give the answer its suggestion, and return the query to search, with its matches."""
        options, suggestion = self.options, spelling.respelt(self.options.query, slips)
        try:
            suggested = self._match(self._parse(suggestion, options.partial))
        except QueryError:
            return query, matches
        if self._filtered(suggested):
            answer.suggestion = suggestion
        optional = optional_words(query) if options.correct else []
        slips = [slip for slip in slips if slip.words in optional and not slip.finds_pages]
        if not (slips and suggested):
            return query, matches
        as_meant = spelling.respelt(options.query, [slip for slip in slips if not slip.beside])
        query = spelling.mended(query, self._parse(as_meant, options.partial), slips)
        widened, self.as_corrected = self._match(query), [suggestion]
        self._mended = [slip.words.text for slip in slips if not slip.beside]
        if self._filtered(widened):
            answer.suggestion, answer.has_suggested = suggestion, True
            answer.corrected = not self._filtered(matches)
        return query, widened

    def _meaning(self, query: Clause, by_words: Matches) -> Meaning | None:
        """Return the pages that are close in meaning, if the index has vectors."""
        options = self.options
        typed = [words for words in wanted_words(query) if not words.stands_for]
        if options.rank != "tuned" or not typed or not (vectors := self.open_vectors()):
            return None
        from searchkit.search.score.meaning import Limits, meaning_of

        is_plain = not (options.fields or any(map(wanted_words, query.required))) and all(
            isinstance(part, Words)
            and (part.stands_for or not (part.phrase or part.fields or part.prefix))
            for part in query.optional
        )
        limits = None
        if is_plain:
            required = [*self._scope().required, *options.required, *query.required]
            chosen = self._condition(Clause([*matching.any_value_of_each(options.chosen)]))
            allowed = self._condition(Clause(required, [], query.forbidden))
            limits = Limits(allowed, chosen if options.chosen else None)
        # A word that the site lacks may be no slip, so it counts beside its correction.
        text = " ".join([*(words.text for words in typed), *self._mended])
        return meaning_of(vectors, self.lexicon, text, by_words, limits)

    def _condition(self, limits: Clause) -> Condition:
        is_empty = not (limits.required or limits.forbidden)
        return AllOf() if is_empty else Matcher(self.lexicon).condition(limits)

    def _scope(self) -> Clause:
        return Clause([*self.options.scope, *self.earlier])

    def _filters(self, but: str = "") -> Clause:
        """Return the visitor's filters, except the values chosen for the field `but`."""
        chosen = [choice for choice in self.options.chosen if choice[0] != but]
        return Clause([*self.options.required, *matching.any_value_of_each(chosen)])

    def _filtered(self, matches: Matches, but: str = "") -> Matches:
        if not (filters := self._filters(but)).required:
            return matches
        return self.index.select(AllOf([matches, self._condition(filters)]))

    def _match(self, query: Clause) -> Matches:
        clause, text = self._scope(), self.options.query.strip()
        is_only_filters = not text and (clause.required or self._filters().required)
        if not (text == EVERYTHING or is_only_filters):
            clause.required.append(query)
        elif not clause.required:
            return self.index.select(AllOf())
        fields = (*schema.DEFAULT, "host") if self.options.rank == "classic" else schema.DEFAULT
        return self.index.select(Matcher(self.lexicon, fields).condition(clause))

    def _needed_for_sorting(self, query: Clause, unfiltered: Matches) -> Condition | None:
        if self.sort == "rate" or self.options.some_words:
            return None
        from searchkit.search.sorting import closest

        return closest(self.lexicon, query, unfiltered)

    def _counter(self, is_grouped: bool = False) -> ResultCounter:
        if is_grouped:
            return ResultCounter(self.index, "host")
        return ResultCounter(self.index, "translates" if self.index.has_translations() else "")

    def _folding(
        self, query: Clause, matches: Matches, pinned: list[int], terms: QueryTerms
    ) -> Folding | None:
        if not self.index.has_translations():
            return None
        from searchkit.search.translations import Folding

        signals = Signals(terms, self.config.shares)
        filters = Clause([query, *self._scope().required, *self._filters().required])
        chosen = list(map(tag_of, wanted_values(filters, "lang")))
        preferred, named = self.options.prefer_lang, terms.text.split()
        return Folding(self.index, matches, pinned, signals, preferred, chosen, named)

    def _score(
        self, query: Clause, matches: Matches, readings: Readings, meaning: Meaning | None
    ) -> Ranking:
        tuned = TunedRanking(readings, self.config.shares, self.index.bonuses, meaning)
        related = [] if wanted_words(query) else filters_named(query, RELATED)
        related = [wanted for wanted in related if wanted.likeness]
        if self.options.rank == "tuned" and not related:
            return tuned
        from searchkit.search.score import counting

        if related:
            scores = {
                match: {RELATED: sum(wanted.likeness.get(match, 0) for wanted in related)}
                for match in matches
            }
        elif self.options.rank == "classic":
            scores = counting.classic(self.lexicon, query, matches, self.index.bonuses)
        else:
            scores = counting.frequency(self.lexicon, query, matches)
        return counting.Counted(scores, tuned)

    def _count(self, answer: Answer, query: Clause, listed: Matches, offered: Condition) -> None:
        """Give the answer its facets and its tabs. `offered` is all that filters choose among."""
        options = self.options
        if len(options.facets) > MOST_FACETS:
            raise QueryError(f"The limit is {MOST_FACETS} facets.", code="limit")
        counter = self._counter(is_grouped=options.group and options.open_facets)
        filters = Clause([query, *self._filters().required])

        def without_choice(name: str) -> Matches:
            is_chosen = name in dict(options.chosen)
            return self._filtered(self.index.select(offered), name) if is_chosen else listed

        for name in options.facets:
            values = counter.facet(without_choice(name) if options.open_facets else listed, name)
            answer.facets[name] = unfolded(values, wanted_values(filters, name))
            if numbers := [value.value for value in values if not isinstance(value.value, str)]:
                answer.ranges[name] = {"min": min(numbers), "max": max(numbers)}
        if options.tabs and (labels := tabs_of(self.index)):
            counter, among = self._counter(is_grouped=options.group), without_choice(SOURCE)
            counts = {value_key("", k): n for k, n in counter.labels(among, SOURCE).items()}
            answer.tabs = [FacetValue("", counter.total(among))]
            answer.tabs += [FacetValue(tab, counts.get(value_key("", tab), 0)) for tab in labels]

    def finds_words(self) -> bool:
        """Return True if the query matches some page once its filters are left out."""
        if self.options.correct:
            query, _ = self._understand(Answer("", 1))
        else:
            query = self._parse(self.options.query, self.options.partial)
        query.required = [part for part in query.required if wanted_words(part)]
        matches = self.index.select(Matcher(self.lexicon).condition(query))
        return bool(matches) or not wanted_words(query)

    def _pins(self) -> Pinned | None:
        if not self.index.overlay.connections:
            return None
        from searchkit.search.curation import Pinned

        pins = Pinned(self.lexicon, [self.options.query, *self.as_corrected])
        pins.documents, pins.outside = self._within(self._scope(), pins)
        return pins

    def _within(self, limits: Clause, pins: Pinned) -> tuple[list[int], list[Result]]:
        """Pinned pages need not hold the words, but must pass the filters."""
        if not (limits.required and (pins.documents or pins.outside)):
            return pins.documents, pins.outside
        passing = self.index.select(AllOf([Among(pins.documents), self._condition(limits)]))
        return sorted(passing, key=pins.documents.index), []

    def _lacks_words(self, query: Clause, readings: Readings, document: int) -> bool:
        """Return True if a page lacks a word of the query, and all that stands in for that."""
        typed, held = readings.query_terms.typed, readings[document].held
        if len(typed) < 2 or all(term.stop or term in held for term in typed):
            return False
        whole = matching.holding_all(self.lexicon, query)
        return not self.index.select(AllOf([Among([document]), whole]))
