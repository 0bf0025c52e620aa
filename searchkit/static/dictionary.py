"""Writes the dictionary: the site's words and the terms' lists, sorted, in pieces.

A piece is JSON rows, each starting with its key; a zero byte; and the short lists of those rows.
A word's term mostly starts as the word does, so one piece answers for both. The browser has no
stemmer, so it is told each word's terms, and the endings of all other words.
"""

import os
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterator
from heapq import merge, nlargest
from itertools import groupby, product
from operator import attrgetter, itemgetter
from string import ascii_lowercase
from typing import Any

from searchkit.core.docsets import DocSet
from searchkit.core.likeness import RareTerms
from searchkit.core.postings import PostingList
from searchkit.core.recoding import Recoder
from searchkit.index import schema
from searchkit.index.documents import StoredDocument
from searchkit.index.schema import NUMBER_OF
from searchkit.index.sqlite.segment import Segment
from searchkit.search.related import RAREST_TERMS, SHORTEST_TERM
from searchkit.static.output import Output, as_json
from searchkit.static.selection import Selection
from searchkit.text import analysis, vocabulary
from searchkit.text.analysis import Analyser
from searchkit.text.languages import ENGLISH_ENDINGS, is_english, stop_words

# After a term or a name, and before its language's number:
TERM, NAME, KIND, SERVES = "\1", "\2", "\3", "\4"
# Before the keys of lists of words. Those up to \4 are the vocabulary's own.
BY_START, BY_END, COMPLETIONS = "\5", "\6", "\7"
MOST_COMPLETIONS = 12
MOST_OF_RARE = 1_000  # pages with a term, for it to make them related
MOST_SCANNED = 3  # pieces, for the words with one prefix
SCORE_UNIT = 4_000  # the sum of a term's lesser signals is stored in so many parts of 1
# In units of the size of a piece of text:
PIECE, LONGEST_INLINE, LONGEST_HITS, HITS_PIECE = 2, 0.7, 8, 1.5
FIELDS = (*schema.DEFAULT, "heading")  # whose hits are exported

Row = list[Any]

SHORTEST_STEM = 3
LONGEST_ENDING = 9
TRIED_STEMS, TRIED_LETTERS, TRIED_LENGTH = 200, 26, 3

_ALPHABETS = (ascii_lowercase, "абвгдежзийклмнопрстуфхцчшщыьюя", "αβγδεζηθικλμνξοπρστυφχψω")

Terms = list[int | str]  # pairs of a language's number, and a term or the length of its start


class Dictionary:
    def __init__(self, selection: Selection, segments: list[Segment], output: Output, size: int):
        self.selection, self.segments, self.output, self.size = selection, segments, output, size
        self.stemming = Stemming(selection.index.analysers, selection.headers)
        self._rows: list[Row] = []  # the last item of each is its short list
        self._counts: dict[str, int] = {}
        self.rare_terms = RareTerms(len(selection.numbers), RAREST_TERMS)

    def write(self, shares: dict[str, float]) -> list[tuple[str, str]]:
        """Return each piece's first key and name."""
        self._add_words()
        for number, language in enumerate(self.stemming.languages):
            self._add_terms(number, language, shares)
        self._rows.sort(key=itemgetter(0))
        first_word = bisect_left(self._rows, " ", key=itemgetter(0))
        pieces = list(self._pieces(self._rows[first_word:]))
        others = self._rows[:first_word] + self._completions([first for first, _ in pieces])
        return [*self._pieces(others), *pieces]

    def _lists(self, prefix: bytes) -> Iterator[tuple[str, list[PostingList]]]:
        by_segment = [segment.dictionary.starting(prefix) for segment in self.segments]
        if len(by_segment) == 1:
            return ((found.key[len(prefix) :].decode(), [found]) for found in by_segment[0])
        groups = groupby(merge(*by_segment, key=attrgetter("key")), attrgetter("key"))
        return ((key[len(prefix) :].decode(), list(lists)) for key, lists in groups)

    def _add_words(self) -> None:
        by_key: dict[str, list[Any]] = defaultdict(list)
        written: dict[str, tuple[int, str]] = {}
        for entry, lists in self._lists(schema.value_key("words")):
            holders = self.stemming.holders(lists)
            if not holders or (not entry.isascii() and _is_unspaced(entry)):
                continue
            count = sum(holders.values())
            if entry.startswith(vocabulary.WRITTEN):  # these sort before the words
                folded, _, accented = entry[1:].partition(vocabulary.WRITTEN)
                if not accented:  # a letter that folds into several words was cut among them
                    continue
                written[folded] = max(written.get(folded, (0, "")), (count, accented))
                terms = self.stemming.as_written(accented, holders)
                if terms:
                    self._rows.append([accented, 0, terms, "", b""])
            elif entry < " ":
                self._rows.append([entry, count, b""])
            else:
                often, accented = written.get(entry, (0, ""))
                terms = self.stemming.terms_of(entry, holders)
                self._rows.append(
                    [entry, count, terms, accented if 2 * often >= count else "", b""]
                )
                self._counts[entry] = count
                if "." not in entry and not entry.isdigit():
                    by_key[f"{BY_START}{entry[0]}{len(entry):02}"] += (entry, count)
                    if len(entry) > 3:
                        by_key[BY_END + entry[-3:]] += (entry, count)
        self._rows += ([key, words, b""] for key, words in by_key.items() if words)

    def _add_terms(self, number: int, language: str, shares: dict[str, float]) -> None:
        selection, unsaid = self.selection, self.selection.unsaid
        weights = {
            NUMBER_OF[field]: shares[signal] * SCORE_UNIT / schema.MAX_IMPACT
            for field, signal in schema.SIGNALS.items()
            if signal not in ("text", "name")
        }
        known = (selection.numbers, selection.gaps)
        terms = Recoder(*known, NUMBER_OF["text"], weights, schema.lanes(*FIELDS))
        names = Recoder(*known, NUMBER_OF["name"], {}, schema.lanes("name"))
        # A menu names a page without giving it the words, so nothing tells whose menu it was.
        is_whole = len(selection.numbers) == selection.whole.summary["documents"]
        has_products = selection.index.has_flag(schema.PRODUCT)
        marked = {KIND: "kind", SERVES: "serves"} if has_products else {}
        marks = {mark: Recoder(*known, NUMBER_OF[field], {}, 0) for mark, field in marked.items()}
        stops = set(map(selection.index.analysers[language].term, stop_words(language)))
        piece_size = int(HITS_PIECE * self.size)
        for term, lists in self._lists(schema.term_key(language)):
            parts = term.split(" ")
            dropped = (
                set[int]().union(*(unsaid.get((language, part), ()) for part in parts))
                if unsaid
                else ()
            )
            if len(parts) == 1:
                count, postings, hits = terms.recode(lists, dropped, piece_size)
                self._add_list(f"{term}{TERM}{number}", count, postings, hits)
                if 1 < count <= MOST_OF_RARE and len(term) >= SHORTEST_TERM and term not in stops:
                    self.rare_terms.add(count, postings)
                for mark, recoder in marks.items():
                    self._add_list(
                        f"{term}{mark}{number}", *recoder.recode(lists, dropped, piece_size)
                    )
            named = names.recode(lists, dropped, piece_size)
            if named[0] and (is_whole or all(selection.is_said(language, part) for part in parts)):
                self._add_list(f"{term}{NAME}{number}", *named)

    def _add_list(
        self, key: str, count: int, postings: bytes, hits: list[tuple[int, bytes]]
    ) -> None:
        """A short list stands in its row's piece. Of a long one, only the needed hits are read."""
        if not count:
            return
        if len(hits) > LONGEST_HITS / HITS_PIECE:
            pieces = [(first, self.output.piece(positions)) for first, positions in hits]
            content = as_json(pieces) + b"\0" + postings
            self._rows.append([key, count, self.output.piece(content), 1, b""])
        else:
            content = b"".join([postings, *map(itemgetter(1), hits)])
            is_short = len(content) <= LONGEST_INLINE * self.size
            place = len(content) if is_short else self.output.piece(content)
            self._rows.append([key, count, place, content if is_short else b""])

    def _pieces(self, rows: list[Row]) -> Iterator[tuple[str, str]]:
        first = used = 0
        for end, row in enumerate(rows, 1):
            used += len(row[0]) + len(row[-1]) + (6 * len(row[1]) if type(row[1]) is list else 6)
            following = rows[end][0] if end < len(rows) else ""
            # A word and its term are seldom parted where the first letters change.
            room = PIECE * self.size * (1.5 if following[:4] == row[0][:4] else 1)
            if used >= room or not following:
                piece_rows = rows[first:end]
                short_lists = b"".join(map(itemgetter(-1), piece_rows))
                content = as_json([row[:-1] for row in piece_rows]) + b"\0" + short_lists
                before = rows[first - 1][0] if first else ""
                shared = len(os.path.commonprefix([before, piece_rows[0][0]]))
                yield piece_rows[0][0][: shared + 1], self.output.piece(content)
                first, used = end, 0

    def _completions(self, firsts: list[str]) -> list[Row]:
        """List the commonest words for each prefix that has too many to read."""
        pairs = zip(firsts, firsts[MOST_SCANNED - 1 :], strict=False)
        shared = map(os.path.commonprefix, pairs)
        words, rows = list(self._counts), []
        for prefix in sorted({start[: at + 1] for start in shared for at in range(len(start))}):
            within = words[bisect_left(words, prefix) : bisect_left(words, prefix + "\U0010ffff")]
            commonest = nlargest(MOST_COMPLETIONS, within, key=self._counts.__getitem__)
            rows.append([COMPLETIONS + prefix, commonest, b""])
        return rows


def _is_unspaced(entry: str) -> bool:
    """Such an entry is a whole clause, which nothing completes or corrects."""
    return any(group[0].unspaced for group in analysis.compounds(entry)[:1])


class Stemming:
    """Records what the stemmers do, for the browser."""

    def __init__(self, analysers: dict[str, Analyser], documents: list[StoredDocument]) -> None:
        self.languages = sorted({document.stemmer for document in documents})
        self._analysers = [analysers[language] for language in self.languages]
        size = documents[-1].id + 1 if documents else 0
        self._documents = [
            DocSet(size, [document.id for document in documents if document.stemmer == language])
            for language in self.languages
        ]
        # Pairs of endings, each with the shortest term that it was seen to leave.
        self._endings = [dict[tuple[str, str], int]() for _ in self.languages]
        self._stems = [Counter[str]() for _ in self.languages]

    def holders(self, lists: list[PostingList]) -> dict[int, int]:
        """Return how many pages of each language are in a word's lists, where any is."""
        holders: dict[int, int] = {}
        for number, documents in enumerate(self._documents):
            for posting_list in lists:
                if count := posting_list.count_in(documents):
                    holders[number] = holders.get(number, 0) + count
        return holders

    def terms_of(self, word: str, holders: dict[int, int]) -> Terms:
        """Return a folded word's term in each language that has the word. A compound has none."""
        if not word.isalnum() and sum(map(len, analysis.compounds(word))) != 1:
            return []
        terms: Terms = []
        for number in holders:
            term = self._analysers[number].term(word)
            self._stems[number][term] += sum(holders.values())
            terms += self._pair(number, word, term)
        return terms

    def as_written(self, word: str, holders: dict[int, int]) -> Terms:
        """Return the other terms that a word has by its accents."""
        terms: Terms = []
        for number in holders if word.isalpha() else ():
            term = self._analysers[number].term_as_written(word)
            if term != self._analysers[number].term(word):
                self._pair(number, analysis.fold(word), term)
                terms += [number, term]
        return terms

    def _pair(self, number: int, word: str, term: str) -> Terms:
        shared = len(term) if word.startswith(term) else len(os.path.commonprefix([word, term]))
        if word != term and shared >= SHORTEST_STEM - 1 and len(word) - shared <= LONGEST_ENDING:
            kept = shared - (term[shared - 1] == "e")  # `used` loses `d` only after its `e`
            endings, pair = self._endings[number], (word[kept:], term[kept:])
            endings[pair] = min(endings.get(pair, len(term)), len(term))
        return [number, shared if shared == len(term) else term]

    def endings(self, number: int) -> list[tuple[str, str, int]]:
        """Return each ending of a word, that of its term, and the least length of such a term.

        A small site shows few, so the stemmer is also tried on every short one.
        """
        term_of, endings = self._analysers[number].term, self._endings[number]
        stems = [stem for stem, _ in self._stems[number].most_common(TRIED_STEMS) if stem.isalpha()]
        letters = "".join(
            letter for letter, _ in Counter("".join(stems)).most_common(TRIED_LETTERS)
        )
        letters = next((alphabet for alphabet in _ALPHABETS if letters[:1] in alphabet), letters)
        short = (ending for n in range(TRIED_LENGTH) for ending in product(letters, repeat=n + 1))
        longest = max(stems, key=len, default="")
        tried = [
            ending for ending in map("".join, short) if _leaves(term_of(longest + ending), longest)
        ]
        if is_english(self.languages[number]):
            for pair in ENGLISH_ENDINGS:
                endings[pair] = min(endings.get(pair, SHORTEST_STEM), SHORTEST_STEM)
        for stem, ending in product(stems, tried):
            if len(stem) >= SHORTEST_STEM and _leaves(term := term_of(stem + ending), stem):
                self._pair(number, stem + ending, term)
        return sorted((*pair, max(least, SHORTEST_STEM)) for pair, least in endings.items())


def _leaves(term: str, stem: str) -> bool:
    return term[:-1] in (stem, stem[:-1])
