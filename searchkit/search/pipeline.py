"""Runs one search: parse, match, score, collect, excerpt."""

from __future__ import annotations

from collections.abc import Callable

from searchkit.errors import QueryError
from searchkit.index import schema
from searchkit.index.conditions import AllOf, Among, AnyOf, Condition, Matches
from searchkit.lazy import TYPE_CHECKING
from searchkit.search import matching
from searchkit.search.collecting import (
    Collected,
    Order,
    best_of_each_site,
    facet,
    order_by,
    page_of,
    with_pins,
)
from searchkit.search.excerpt.presenting import Presenter
from searchkit.search.matching import Matcher
from searchkit.search.options import MOST_FACETS, SearchOptions
from searchkit.search.query import spelling
from searchkit.search.query.lexicon import Lexicon
from searchkit.search.query.other_spellings import with_other_spellings
from searchkit.search.query.parser import around_operators, parse
from searchkit.search.query.stand_ins import Synonyms, with_open_end
from searchkit.search.query.terms import QueryTerms
from searchkit.search.query.tree import Clause, Words, optional_words, wanted_words
from searchkit.search.reading import Reader, Reading, Readings
from searchkit.search.results import Answer, FacetValue
from searchkit.search.score.signals import Signals
from searchkit.search.score.tuned import Ranking, TunedRanking

if TYPE_CHECKING:
    from searchkit.index.vectors import Vectors
    from searchkit.search.pins import Pinned
    from searchkit.search.score.meaning import Meaning
    from searchkit.search.translations import Folding

MOST_CAPITALS = 4  # with more operators than this, a query is no phrase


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
        self.earlier: list[Clause] = []  # the queries whose results this one narrows

    def run(self) -> Answer:
        options, answer = self.options, Answer(self.options.query, self.options.page)
        query, by_words = self._understand(answer)
        meaning = self._meaning(query, by_words)
        matches = self._for_sorting(answer, query, meaning.matches if meaning else by_words)
        answer.excluded = [words.text for node in query.forbidden for words in wanted_words(node)]

        ranked_by = query if wanted_words(query) else Clause([*self.earlier])
        reader = Reader(QueryTerms(self.lexicon, wanted_words(ranked_by)))
        readings = Readings(reader)
        ranking = self._score(ranked_by, matches, readings, meaning)
        pins = self._pins(answer)
        pinned, outside = (pins.documents, pins.outside) if pins else ([], [])
        start, end = (options.page - 1) * options.limit, options.page * options.limit
        answer.results = outside[start:end]
        wanted = slice(max(start - len(outside), 0), max(end - len(outside), 0))
        folding = self._folding(matches, pinned, reader.query_terms)
        collected = self._collect(ranking, matches, pinned, folding, wanted)
        answer.total = collected.total + len(outside)
        answer.matches = collected.matches + len(outside)
        is_added = meaning and not answer.with_some_words
        answer.by_meaning = len(meaning.added.difference(pinned)) if meaning and is_added else 0
        if options.facets:
            counted = with_pins(self.index, matches, pinned)
            answer.facets = self._facets(query, counted, meaning.addable if meaning else [], answer)

        ranked = ranking.scored(reader.load(collected.shown))
        numbers = [scored.document for scored in ranked]
        if folding:
            reader.load(numbers := folding.for_reader(numbers))
            answer.preferred_language = folding.language
        presenter = Presenter(readings, meaning)
        for scored, number in zip(ranked, numbers, strict=True):
            passage = meaning.passages[number] if meaning and number in meaning.added else None
            result = presenter.result(number, scored.score, passage)
            result.pinned, result.by_meaning = scored.document in pinned, passage is not None
            result.more_from_site = collected.more_from_site.get(scored.document, 0)
            result.explain = scored.parts if options.explain else None
            result.translations = folding.others(reader.documents[number]) if folding else []
            if pins:
                pins.relabel(number, result)
            answer.results.append(result)
        if numbers and not (start or pinned or outside):
            answer.lacks_words = self._lacks_words(query, readings[numbers[0]])
        return answer

    def wanted(self) -> list[Words]:
        """Return the words that the search looks for."""
        query, _ = self._understand(Answer("", 1))
        return wanted_words(query) or wanted_words(Clause([*self.earlier]))

    def _understand(self, answer: Answer) -> tuple[Clause, Matches]:
        options = self.options
        for text in options.within[len(self.earlier) :]:
            self.earlier.append(self._parse(text))
        query = self._parse(options.query, options.partial)
        matches = self._match(query)
        if slips := spelling.slips_in(self.lexicon, options.query, query):
            return self._correct(answer, query, matches, slips)
        return query, matches

    def _parse(self, text: str, is_partial: bool = False) -> Clause:
        options = self.options
        names = self.index.page_fields() if ":" in text else ()
        mode, phrases = options.mode, around_operators(text[: self.config.max_query_length])
        are_words = 0 < len(phrases) <= MOST_CAPITALS and all(
            self.lexicon.is_held(Words(phrase, phrase=True)) for phrase in phrases
        )
        if are_words and mode == "any" and {"OR", "NOT"}.isdisjoint(text.split()):
            mode = "all"  # which suits either reading of AND
        narrows = bool(self.earlier)
        query = parse(text, mode, self.config, options.fields, narrows, names, not are_words)
        if is_partial:
            query = with_open_end(self.lexicon, query, text)
        return with_other_spellings(self.lexicon, self.synonyms.expand(query))

    def _correct(
        self, answer: Answer, query: Clause, matches: Matches, slips: list[spelling.Slip]
    ) -> tuple[Clause, Matches]:
        """Give the answer its suggestion, and return the query to search, with its matches."""
        suggestion = spelling.respelt(self.options.query, slips)
        try:
            if not self._match(self._parse(suggestion, self.options.partial)):
                return query, matches
        except QueryError:
            return query, matches
        answer.suggestion = suggestion
        optional = optional_words(query) if self.options.correct else []
        if not (
            slips := [slip for slip in slips if slip.words in optional and not slip.finds_pages]
        ):
            return query, matches
        as_meant = spelling.respelt(self.options.query, [slip for slip in slips if not slip.codes])
        query = spelling.mended(query, self._parse(as_meant, self.options.partial), slips)
        widened = self._match(query)
        answer.has_suggested, answer.corrected = bool(widened), bool(widened) and not matches
        return query, widened

    def _meaning(self, query: Clause, by_words: Matches) -> Meaning | None:
        """Return the pages that are close in meaning, if the index has vectors."""
        options, typed = (
            self.options,
            [words for words in wanted_words(query) if not words.stands_for],
        )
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
            required = [*options.required, *self.earlier, *query.required]
            chosen = self._condition(Clause([*matching.any_value_of_each(options.chosen)]))
            allowed = self._condition(Clause(required, [], query.forbidden))
            limits = Limits(allowed, chosen if options.chosen else None)
        text = " ".join(words.text for words in typed)
        return meaning_of(vectors, self.index, text, by_words, limits)

    def _condition(self, limits: Clause) -> Condition:
        is_empty = not (limits.required or limits.forbidden)
        return AllOf() if is_empty else Matcher(self.lexicon).condition(limits)

    def _narrowing(self, but: str = "") -> Clause:
        """Return all that limits the query, except the values chosen for the field `but`."""
        chosen = [choice for choice in self.options.chosen if choice[0] != but]
        return Clause([*self.options.required, *matching.any_value_of_each(chosen), *self.earlier])

    def _match(self, query: Clause, but: str = "") -> Matches:
        clause = self._narrowing(but)
        is_everything = self.options.query.strip() == "*"
        if not is_everything and (self.options.query.strip() or not (clause.required or but)):
            clause.required.append(query)
        elif not clause.required:
            return self.index.select(AllOf())
        fields = schema.DEFAULT + ("host",) * (self.options.rank == "classic")
        return self.index.select(Matcher(self.lexicon, fields).condition(clause))

    def _for_sorting(self, answer: Answer, query: Clause, matches: Matches) -> Matches:
        """An order by date or field would put first a page that has only one of the words."""
        if self.options.sort == "rate" or self.options.some_words or not query.optional:
            return matches
        whole = self.index.select(AllOf([matches, matching.holding_all(self.lexicon, query)]))
        answer.with_some_words = len(matches) - len(whole) if whole else 0
        return whole or matches

    def _folding(self, matches: Matches, pinned: list[int], terms: QueryTerms) -> Folding | None:
        if not self.index.has_translations():
            return None
        from searchkit.search.translations import Folding

        signals = Signals(terms, self.config.shares)
        return Folding(self.index, matches, pinned, signals, self.options.prefer_lang)

    def _score(
        self, query: Clause, matches: Matches, readings: Readings, meaning: Meaning | None
    ) -> Ranking:
        tuned = TunedRanking(readings, self.config.shares, self.index.bonuses, meaning)
        if self.options.rank == "tuned":
            return tuned
        from searchkit.search.score import counting

        if self.options.rank == "classic":
            scores = counting.classic(self.lexicon, query, matches, self.index.bonuses)
        else:
            scores = counting.frequency(self.lexicon, query, matches)
        return counting.Counted(scores, tuned)

    def _collect(
        self,
        ranking: Ranking,
        matches: Matches,
        pinned: list[int],
        folding: Folding | None,
        wanted: slice,
    ) -> Collected:
        order: Order = ranking.ranked
        if self.options.sort != "rate":
            order = order_by(self.index, self.options.sort)
        collector = best_of_each_site if self.options.group else page_of
        if folding:
            order = folding.folded_order(order, is_by_score=self.options.sort == "rate")
        found = collector(self.index, matches, pinned, order, wanted)
        found.total -= folding.folded if folding and not self.options.group else 0
        return found

    def _facets(
        self, query: Clause, matches: Matches, by_meaning: list[int], answer: Answer
    ) -> dict[str, list[FacetValue]]:
        options, found = self.options, {}
        if len(options.facets) > MOST_FACETS:
            raise QueryError(f"The limit is {MOST_FACETS} facets.", code="limit")
        for name in options.facets:
            among = matches
            if options.open_facets and name in dict(options.chosen):
                close = AllOf([Among(by_meaning), self._condition(self._narrowing(but=name))])
                among = self.index.select(AnyOf([matches, self._match(query, but=name), close]))
                if answer.with_some_words:
                    whole = matching.holding_all(self.lexicon, query)
                    among = self.index.select(AllOf([among, whole]))
            found[name] = facet(self.index, among, name)
        return found

    def finds_words(self) -> bool:
        """Return True if the query matches some page once its filters are left out."""
        query = self._parse(self.options.query, self.options.partial)
        query.required = [part for part in query.required if wanted_words(part)]
        matches = self.index.select(Matcher(self.lexicon).condition(query))
        return bool(matches) or not wanted_words(query)

    def _pins(self, answer: Answer) -> Pinned | None:
        """Pinned pages need not hold the words, but must pass the filters."""
        if not self.index.overlay.connections:
            return None
        from searchkit.search.pins import Pinned

        corrected = [answer.suggestion] if answer.has_suggested and answer.suggestion else []
        pins = Pinned(self.lexicon, [self.options.query, *corrected])
        if (pins.documents or pins.outside) and (narrowing := self._narrowing()).required:
            passing = AllOf([Among(pins.documents), Matcher(self.lexicon).condition(narrowing)])
            pins.documents = sorted(self.index.select(passing), key=pins.documents.index)
            pins.outside = []
        return pins

    def _lacks_words(self, query: Clause, reading: Reading) -> bool:
        """Return True if a page lacks a word of the query, and all that stands in for that."""
        typed = reading.reader.query_terms.typed
        if len(typed) < 2 or all(term.stop or term in reading.first for term in typed):
            return False
        whole = matching.holding_all(self.lexicon, query)
        return not self.index.select(AllOf([Among([reading.number]), whole]))
