"""Finds exactly which documents a parsed query matches, without ranking them."""

from __future__ import annotations

from searchkit.index.postings import TEXT
from searchkit.search import filters
from searchkit.search.query.lexicon import Lexicon
from searchkit.search.query.tree import Clause, Filter, Node, Words, wanted_words

TYPE_CHECKING = False
if TYPE_CHECKING:
    from searchkit.index.interfaces import Matches

OWN_COLUMNS = ("title", "text", "keywords", "description", "path")


class Matcher:
    def __init__(self, lexicon: Lexicon, columns: tuple[str, ...] = OWN_COLUMNS) -> None:
        self.lexicon = lexicon
        self.db = lexicon.db
        self.columns = columns

    def matches(self, node: Node, optional: bool = False, against: bool = False) -> Matches:
        """Return the documents that match a node.

        `optional` lets a word match by any of its parts. `against` is true under a negation.
        """
        if isinstance(node, Words):
            return self._holding(node, optional and not against, against)
        if isinstance(node, Filter):
            return filters.passing(self.db, node)
        return self._clause(node, against)

    def _clause(self, clause: Clause, against: bool) -> Matches:
        needed = [self.matches(node, False, against) for node in clause.required]
        if clause.optional and not any(map(wanted_words, clause.required)):
            either = [self.matches(node, True, against) for node in self._telling(clause.optional)]
            needed.append(self.db.any_of(either))
        if not needed:
            needed.append(self.db.everything() if clause.forbidden else set())
        found = self.db.all_of(needed)
        forbidden = [self.matches(node, False, not against) for node in clause.forbidden]
        return found - self.db.any_of(forbidden) if forbidden else found

    def _telling(self, nodes: list[Node]) -> list[Node]:
        """Return the optional nodes without stop words, unless those are all there is."""
        telling = [n for n in nodes if not (isinstance(n, Words) and self.lexicon.is_stop(n))]
        return telling or nodes

    def _holding(self, words: Words, loose: bool, against: bool) -> Matches:
        runs = self.lexicon.runs(words, loose and not words.fields)
        # Postings are quicker, but include inbound link text, which must never exclude a page.
        if words.fields or words.prefix or words.phrase or against or self.columns != OWN_COLUMNS:
            return self.db.holding(runs, words.fields or self.columns)
        longer = {
            language: [run for run in each if len(run) > 1] for language, each in runs.items()
        }
        single = [
            self.lexicon.lists(language, run[0])
            for language, each in runs.items()
            for run in each
            if len(run) == 1
        ]
        listed = self.db.listed_in([lists[TEXT] for lists in single if TEXT in lists])
        return self.db.any_of([self.db.holding(longer, self.columns), listed])
