"""Runs one search: parse, match, score, collect, excerpt."""

from __future__ import annotations

from searchkit.errors import QueryError
from searchkit.index import schema
from searchkit.index.conditions import AllOf, Among
from searchkit.search import commercials, filters
from searchkit.search.collect.page import Collected, Order, page_of
from searchkit.search.excerpt.presenting import Presenter
from searchkit.search.matching import Matcher
from searchkit.search.params import SearchParams
from searchkit.search.query.parser import parse
from searchkit.search.query.spelling import suggest
from searchkit.search.query.synonyms import Synonyms
from searchkit.search.query.terms import QueryTerms
from searchkit.search.query.tree import Clause, wanted_words
from searchkit.search.reading import Reader
from searchkit.search.results import Answer
from searchkit.search.score.ranking import Ranking
from searchkit.search.score.tuned import TunedRanking

TYPE_CHECKING = False
if TYPE_CHECKING:
    from searchkit.index.conditions import Matches
    from searchkit.search.query.lexicon import Lexicon


class Search:
    def __init__(
        self, lexicon: Lexicon, synonyms: Synonyms, bonuses: dict[int, int], params: SearchParams
    ) -> None:
        self.index, self.config = lexicon.index, lexicon.config
        self.lexicon = lexicon
        self.synonyms = synonyms
        self.bonuses = bonuses
        self.params = params

    def run(self) -> Answer:
        """Answer the query. If it finds nothing, answer a better spelling of it."""
        answer = self._answer(self.params.query)
        if suggestion := self._suggestion():
            if not answer.total and self.params.correct:
                answer = self._answer(suggestion)
                answer.corrected = True
            answer.suggestion = suggestion
        return answer

    def _answer(self, text: str) -> Answer:
        query = self._parse(text)
        matches = self._match(query)
        ranked_by = query if wanted_words(query) else self._earlier() or query
        reader = Reader(QueryTerms(self.lexicon, wanted_words(ranked_by)))
        ranking = self._score(ranked_by, matches, reader)
        pinned = self._pinned(text)
        collected = self._collect(ranking, matches, pinned)

        answer = Answer(self.params.query, self.params.page)
        answer.total, answer.matches = collected.total, collected.matches
        presenter = Presenter(reader)
        for scored in ranking.scored(reader.load(collected.shown)):
            result = presenter.result(scored.document, scored.score)
            result.pinned = scored.document in pinned
            result.more_from_site = collected.more_from_site.get(scored.document, 0)
            result.explain = scored.parts if self.params.explain else None
            answer.results.append(result)
        return answer

    def _parse(self, text: str) -> Clause:
        params = self.params
        narrows = bool(params.within.strip())
        return self.synonyms.expand(parse(text, params.mode, self.config, params.fields, narrows))

    def _earlier(self) -> Clause | None:
        """Return the query whose results this one narrows."""
        params = self.params
        if not params.within.strip():
            return None
        return self.synonyms.expand(parse(params.within, params.mode, self.config, params.fields))

    def _narrowing(self) -> Clause:
        earlier = self._earlier()
        return Clause(required=[*self.params.filters, *([earlier] if earlier else [])])

    def _match(self, query: Clause) -> Matches:
        clause = self._narrowing()
        if self.params.query.strip() or not clause.required:
            clause.required.append(query)
        fields = schema.DEFAULT + ("host",) * (self.params.rank == "classic")
        return self.index.select(Matcher(self.lexicon, fields).condition(clause))

    def _score(self, query: Clause, matches: Matches, reader: Reader) -> Ranking:
        tuned = TunedRanking(reader, self.config.shares, self.bonuses)
        if self.params.rank == "tuned":
            return tuned
        from searchkit.search.score import counting

        if self.params.rank == "classic":
            scores = counting.classic(self.lexicon, query, matches, self.bonuses)
        else:
            scores = counting.frequency(self.lexicon, query, matches)
        return counting.Counted(scores, tuned)

    def _collect(self, ranking: Ranking, matches: Matches, pinned: list[int]) -> Collected:
        order: Order = ranking.ranked
        if self.params.sort == "date":
            order = lambda some: self.index.ordered(some, "modified", True)  # noqa: E731
        collector = page_of
        if self.params.group:
            from searchkit.search.collect.by_site import best_of_each_site as collector
        end = self.params.page * self.params.limit
        return collector(self.index, matches, pinned, order, slice(end - self.params.limit, end))

    def _pinned(self, text: str) -> list[int]:
        """Return the pinned documents. They need not hold the words, but must pass the filters."""
        if not self.index.overlay.connections:
            return []
        urls = self.index.overlay.pinned(commercials.pin_key(text))
        found = (filters.find_document(self.index, url) for url in urls)
        pinned = list(dict.fromkeys(document.id for document in found if document))
        if pinned and (narrowing := self._narrowing()).required:
            passing = AllOf([Among(pinned), Matcher(self.lexicon).condition(narrowing)])
            return sorted(self.index.select(passing), key=pinned.index)
        return pinned

    def _suggestion(self) -> str | None:
        """Return a better spelling of the query, if that finds something."""
        text = self.params.query
        wanted = wanted_words(self._parse(text))
        replaced = {original for words in wanted for original in words.stands_for}
        suggestion = suggest(self.lexicon, text, [each for each in wanted if each not in replaced])
        try:
            return suggestion if suggestion and self._match(self._parse(suggestion)) else None
        except QueryError:
            return None
