"""Takes removed pages out of every kept file, by copying all else. No page is analysed again.

An erased document leaves a gap in its file's ids, and the file lists that id as replaced.
"""

import json
import sqlite3
from collections import Counter
from collections.abc import Iterable, Sequence
from contextlib import ExitStack, closing
from pathlib import Path

from searchkit.core.docsets import DocSet
from searchkit.core.merging import run_without
from searchkit.errors import OlderFormat
from searchkit.index import schema
from searchkit.index.conditions import Among, AnyOf, At, Keyword
from searchkit.index.documents import DocumentHeader, StoredDocument
from searchkit.index.overlay import Removal, applied_by, covered_by
from searchkit.index.sqlite import generations, segment
from searchkit.index.sqlite.draft import Draft
from searchkit.index.sqlite.reader import open_segment
from searchkit.index.sqlite.segment import Segment
from searchkit.index.sqlite.selecting import Selector
from searchkit.layout import IndexFolder
from searchkit.storage import databases
from searchkit.storage.formats import NewerFormat
from searchkit.storage.overlays import REMOVED


def erase(folder: IndexFolder, removals: Sequence[Removal]) -> bool:
    """Return False, and change nothing that is live, if only a rebuild will do."""
    live = generations.live_names(folder)
    files: dict[str, _File] = {}
    with ExitStack() as stack:
        for path in generations.numbered(folder):
            try:
                source = open_segment(str(path))
                stack.callback(source.connection.close)
                file = _File(path, source, [files[name] for name in source.earlier])
                file.erase(folder, removals)
                files[path.name] = file
            except (sqlite3.OperationalError, NewerFormat):
                raise
            except (OlderFormat, KeyError, *databases.DAMAGE):  # which is nothing to go back to
                if path.name in live:
                    return False
    if not live:  # search.db is a plain copy
        return False
    generations.keep_only(folder, {name: file.path for name, file in files.items()})
    return True


class _File:
    def __init__(self, path: Path, source: Segment, earlier: list["_File"]) -> None:
        self.path, self.source, self.earlier = path, source, earlier
        self.selector = Selector([*(file.source for file in earlier), source])
        self.erased: list[DocumentHeader] = []

    def _documents(self, ids: Iterable[int]) -> list[StoredDocument]:
        """Return those that any file of this generation still holds, replaced or not."""
        found, wanted = list[StoredDocument](), set(ids)
        for source in self.selector.segments:
            found += source.documents(sorted(wanted.difference(source.replaced)))
        return found

    def erase(self, folder: IndexFolder, removals: Sequence[Removal]) -> None:
        """Write a copy of the file, and take its path, if a later removal bears on it."""
        source = self.source
        applied = applied_by(source.summary, REMOVED)
        later = [removal for removal in removals if removal.serial > applied]
        covered = self._documents(self.selector.documents(covered_by(later)))
        self.erased = [document for document in covered if document.id >= source.first]
        if self.erased or any(file.path.name != name for file, name in self._by_old_name()):
            with generations.unpublished(folder, [self.path]) as path:
                with closing(Draft(str(path), source.first, self._tallies())) as draft:
                    self._copy(draft, self._unlinked_by(covered))
                self.path = generations.name(folder, path, generations.number_of(self.path))

    def _by_old_name(self) -> Iterable[tuple["_File", str]]:
        return zip(self.earlier, self.source.earlier, strict=True)

    def _leaving(self) -> list[DocumentHeader]:
        """Return the erased documents that the generation which ends with this file had."""
        erased = (document for file in (*self.earlier, self) for document in file.erased)
        by_id = {document.id: document for document in erased}
        return [by_id[number] for number in self.selector.select(Among(by_id))]

    def _tallies(self) -> dict[str, dict[str, int]]:
        stored = json.loads(self.source.block(segment.TALLIES))
        tallies = {column: Counter(counts) for column, counts in stored.items()}
        leaving = self._leaving()
        for column, tally in tallies.items():
            tally.subtract(getattr(document, column) for document in leaving)
        return dict(tallies)

    def _unlinked_by(self, covered: list[StoredDocument]) -> dict[int, "_Unlinked"]:
        """Return the documents of this file to which only the covered pages gave some terms."""
        ids, prefix = (
            DocSet(self.selector.size, [document.id for document in covered]),
            schema.value_key("link"),
        )
        targets = [
            url
            for source in self.selector.segments
            for url in source.dictionary.counts(prefix, len(prefix), ids)
        ]
        linked = self.selector.documents(AnyOf([At(targets), Keyword("aliases", targets)]))
        pages, gone = {document.page for document in covered}, {document.id for document in covered}
        own_ids = (
            number for number in linked if number >= self.source.first and number not in gone
        )
        found = (_Unlinked(document, pages) for document in self._documents(own_ids))
        return {unlinked.document.id: unlinked for unlinked in found if unlinked.terms}

    def _copy(self, draft: Draft, unlinked: dict[int, "_Unlinked"]) -> None:
        source, size = self.source, self.selector.size
        erased = [document.id for document in self.erased]
        extras = {
            at: unlinked_page.document.extras_with(unlinked_page.referrers)
            for at, unlinked_page in unlinked.items()
        }
        draft.copy_documents(str(self.path), source.end, erased, extras)
        draft.add_run(
            run_without(
                source.dictionary.starting(b""),
                DocSet(size, erased),
                DocSet(size, unlinked),
                lambda key, number: unlinked[number].keeps(key),
            )
        )
        count = len(self._leaving())
        summary = source.summary | draft.counts()
        summary |= {"documents": summary["documents"] - count, "drift": summary["drift"] + count}
        draft.finish(
            summary,
            source.popularity,
            source.block(segment.SITE).decode(),
            [file.path.name for file in self.earlier],
            [*source.replaced, *erased],
        )


class _Unlinked:
    """A document with the `terms` that it had only from the links of erased pages."""

    def __init__(self, document: StoredDocument, erased_pages: set[int]) -> None:
        self.document = document
        referrers = document.referrers().items()
        self.referrers = {
            term: pages for term, pages in referrers if not erased_pages.issuperset(pages)
        }
        self.terms = {term.lstrip("\t") for term, _ in referrers if term not in self.referrers}

    def keeps(self, key: bytes) -> bool:
        """A name's key holds its terms, with spaces between."""
        return self.terms.isdisjoint(key.decode().split(" ")[1:])
