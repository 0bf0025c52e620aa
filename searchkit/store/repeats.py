"""Finds the pages whose sentences a page repeats, for those that were fetched with credentials.

Such a site may have shown the crawler a closed page again at an address that no rule fits. Which
of the sources are closed is decided at search time, so a new rule acts on these pages at once.
"""

import json
import re
from array import array
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import NamedTuple

from searchkit import urls
from searchkit.config.access import Access
from searchkit.core.links import unpack_links
from searchkit.extract.document import Document
from searchkit.extract.media_types import HTML_TYPES
from searchkit.index.build import sentences
from searchkit.index.build.revision import revision
from searchkit.index.feed import SentenceSource
from searchkit.readers import audience_of, protection_in
from searchkit.store import links, protections
from searchkit.store.database import CrawlDb
from searchkit.text import names
from searchkit.text.views import names_a_view, subject_of

FEW = 12  # pages. A sentence that more have is a template's, and a sample of them stands for all.
_STATE = "c.id || ' ' || c.reader || ' ' || p.protection"


class _Page(NamedTuple):
    id: int
    url: str
    protection: str
    title: str
    headline: str
    type: str


def _name_hashes(url: str) -> set[int]:
    return {sentences.hash_of(f"\t{name}".encode()) for name in subject_of(url).names}


def _title_hash(page: _Page) -> int:
    """A view whose address has only the number of a revision goes by its title."""
    name = f"\t{urls.host_of(page.url)}\t{page.title}"
    return sentences.hash_of(name.encode(errors="replace"))


class Repeats:
    def __init__(self, db: CrawlDb, access: Access) -> None:
        self.db, self.access = db, access
        self._page = lru_cache(4_096)(self._read_page)
        self._sample = lru_cache(20_000)(self._read_sample)

    def refresh(self) -> None:
        """Hash the documents that have changed, and have those indexed anew that this bears on.

        Of a page that has left, the name is kept: its history may outlast it. The caller must hold
        the publish lock.
        """
        db = self.db
        is_needed = any(
            protection_in(stored_protection).credentials
            for _, stored_protection in protections.guarded(db)
        )
        if db.setting("sentences") != (basis := revision() if is_needed else ""):
            with db.writing():
                db.execute("DELETE FROM sentences")
                db.execute("DELETE FROM hashed")
                db.set("sentences", basis)
        if not is_needed:
            return
        due = db.execute(
            f"""
            SELECT d.page, {_STATE} FROM documents d JOIN pages p ON p.id = d.page
            JOIN contents c ON c.id = d.content LEFT JOIN hashed h ON h.page = d.page
            WHERE h.state IS NOT {_STATE}
            UNION ALL SELECT page, '' FROM hashed WHERE page NOT IN (SELECT page FROM documents)
            AND (state != '' OR page NOT IN (SELECT id FROM pages))
            """
        ).fetchall()
        is_first = not db.value("SELECT 1 FROM hashed")
        for at in range(0, len(due), 500):  # so that other writers get their turn
            with db.writing():
                for page, state in due[at : at + 500]:
                    self._rehash(page, state, outdates=not is_first)
        self._page.cache_clear()

    def _rehash(self, page: int, state: str, outdates: bool) -> None:
        db, before = self.db, self._hashes(page)
        row = db.row(
            "SELECT url, document FROM pages p LEFT JOIN documents d ON d.page = p.id "
            "LEFT JOIN bodies USING (content) WHERE p.id = ?",
            [page],
        )
        after = _name_hashes(row["url"]) if row else set()
        if row and row["document"]:
            after.add(_title_hash(self._read_page(page)))
            after.update(
                *(sentence.hashes for sentence in sentences.sentences_of(Document.unpack(row[1])))
            )
        for statement, hashes in (
            ("DELETE FROM sentences WHERE hash = ? AND page = ?", before - after),
            ("INSERT INTO sentences VALUES (?, ?)", after - before),
        ):
            db.connection.executemany(statement, ((digest, page) for digest in sorted(hashes)))
        db.execute("DELETE FROM hashed WHERE page = ?", [page])
        if row:
            packed = array("q", after).tobytes()
            db.execute("INSERT INTO hashed VALUES (?, ?, ?)", [page, state, packed])
        if outdates:
            self._outdate_sharers(page, before | after, is_there=bool(row))

    def _outdate_sharers(self, page: int, hashes: set[int], is_there: bool) -> None:
        """One more page with a template's sentence changes nothing, unless its readers are new."""
        sharers: set[int] = set()
        audience = self._audience(page) if is_there else None
        for digest in self._shared(page, hashes):
            others = [other for other in self._holders(digest, FEW + 2) if other != page]
            if len(others) > FEW and digest not in _name_hashes(self._page(page).url):
                every = (other for other in self._holders(digest) if other != page)
                if audience is None or audience in map(self._audience, every):
                    continue
            sharers.update(self._holders(digest))
        links.outdate(self.db, list(filter(self._has_credentials, sharers - {page})))

    def _hashes(self, page: int) -> set[int]:
        return set(
            array("q", self.db.value("SELECT hashes FROM hashed WHERE page = ?", [page]) or b"")
        )

    def _shared(self, page: int, hashes: Iterable[int]) -> list[int]:
        rows = self.db.execute(
            "SELECT value FROM json_each(?) "
            "WHERE EXISTS (SELECT 1 FROM sentences WHERE hash = value AND page != ?)",
            [json.dumps(list(hashes)), page],
        )
        return [row[0] for row in rows]

    def _holders(self, digest: int, most: int = -1) -> Iterator[int]:
        rows = self.db.execute("SELECT page FROM sentences WHERE hash = ? LIMIT ?", [digest, most])
        return (row[0] for row in rows)

    def _read_page(self, page: int) -> _Page:
        row = self.db.row(
            "SELECT p.id, url, p.protection, title, headline, type FROM pages p "
            "LEFT JOIN documents d ON d.page = p.id LEFT JOIN contents c ON c.id = d.content "
            "WHERE p.id = ?",
            [page],
        )
        return _Page(page, *(value or "" for value in (row[1:] if row else [""] * 5)))

    def _has_credentials(self, page: int) -> bool:
        return protection_in(self._page(page).protection).credentials

    def _audience(self, page: int) -> object:
        known = self._page(page)
        return audience_of(known.url, [known.protection], self.access)

    def _read_sample(self, digest: int) -> tuple[list[int], bool]:
        """Return the pages that stand for all with this sentence, and whether it is rare."""
        holders = sorted(self._holders(digest), key=lambda p: subject_of(self._page(p).url).is_view)
        if len(holders) <= FEW:
            return holders, True
        seen, sample = Counter[object](), holders[: FEW // 2]
        for page in holders[FEW // 2 :]:
            seen[audience := self._audience(page)] += 1
            if seen[audience] <= 2:  # one may be the page that asks
                sample.append(page)
        return sample, subject_of(self._page(holders[FEW]).url).is_view

    def sources_of(self, page: int) -> list[SentenceSource]:
        """Return the pages that share sentences with this one, or of which it is a view."""
        repeating = self._page(page)
        subject, of_name = subject_of(repeating.url), _name_hashes(repeating.url)
        hashes, rare = self._hashes(page) - of_name - {_title_hash(repeating)}, Counter[int]()
        shared: dict[int, set[int]] = {}
        for digest in (of_name or {_title_hash(repeating)}) if subject.is_view else ():
            shared |= {holder: set() for holder in self._holders(digest)}
        for digest in self._shared(page, hashes):
            sample, is_rare = self._sample(digest)
            for holder in sample:
                shared.setdefault(holder, set()).add(digest)
                rare[holder] += is_rare
        found: list[SentenceSource] = []
        for other in map(self._page, sorted(shared.keys() - {page})):
            theirs, common = subject_of(other.url), shared[other.id]
            if subject.names and theirs.names:
                is_same_subject = not subject.names.isdisjoint(theirs.names)
            else:
                is_same_subject = repeating.title == other.title
            if theirs.is_view and is_same_subject:  # closing a page's history does not close it
                continue
            if is_same_subject and subject.is_view:
                is_whole = subject.is_certain or bool(common) or _is_named_after(repeating, other)
            else:
                share = rare[other.id] / max(len(hashes), 1)
                is_whole = share > 0 and _is_another_form(repeating, other, share, common)
            if is_whole or (common and not self._has_teaser(other, repeating)):
                guards = protections.guarding(self.db, other.url)
                places = [(other.url, guards), *self._copies_of(other)]
                found += (SentenceSource(*place, common, is_whole) for place in places)
        if subject.is_certain and not any(source.is_whole for source in found):
            found += (
                SentenceSource(rule, [""], set(), True) for rule in self._rules_naming(repeating)
            )
        return found + [SentenceSource(*place, set(), True) for place in self._copies_of(repeating)]

    def _rules_naming(self, view: _Page) -> Iterator[str]:
        """Yield the prefixes that would close the page of a view, which no crawl has read."""
        for prefix in (rule.prefixes[0] for rule in self.access.rules if rule.closes):
            starts = tuple(name for name in subject_of(prefix).names if name[-1] != " ")
            if any(name.startswith(starts) for name in subject_of(view.url).names):
                yield prefix

    def _has_teaser(self, listing: _Page, page: _Page) -> bool:
        """What a listing repeats under a page's own name came from that page."""
        content = self.db.value("SELECT content FROM documents WHERE page = ?", [listing.id])
        link = unpack_links(*links.packed_of(self.db, content), (page.id,)).get(page.id)
        entry = link.entry if link and link.has_teaser else ""
        return bool(entry) and entry in (page.headline, page.title, *names.segments(page.title))

    def _copies_of(self, page: _Page) -> list[tuple[str, list[str]]]:
        """A new rule may close a copy, which has no document of its own until the next `index`."""
        rows = self.db.execute(
            "SELECT url, protection FROM aliases a JOIN pages p ON p.id = a.page "
            "WHERE a.document = ? AND a.reason = 'duplicate'",
            [page.id],
        )
        return [(url, [protection]) for url, protection in rows if not subject_of(url).is_view]


def _is_named_after(page: _Page, source: _Page) -> bool:
    """Return True for `Pay: revision 7` and `Pay`, but not for `Referral pay`."""
    parts = names.segments(source.title)
    spellings = [parts]
    if source.headline == parts[0] or page.type not in HTML_TYPES:
        spellings.append([source.headline])
    title = page.title.lower()
    for wanted in spellings:
        patterns = [rf"(?<!\w){re.escape(part.lower())}(?!\w)" for part in wanted if part]
        if patterns and all(re.search(pattern, title) for pattern in patterns):
            rest = re.findall(r"[^\W\d_]+", re.sub("|".join(patterns), " ", title))
            if not rest or any(map(names_a_view, rest)):
                return True
    return False


def _is_another_form(page: _Page, source: _Page, share: float, common: set[int]) -> bool:
    """Return True if a page's very title gives its source away, so that all of it is to close."""
    if page.title == source.title:  # as two weeks' minutes have, too
        return share >= 0.5
    is_first_line = page.type == "text/plain" and sentences.hashes_of(page.title) & common
    return bool(is_first_line) or _is_named_after(page, source)
