"""Leads pushed pages through the crawler: those given as files, and those to be fetched.

This takes no crawl lock, so it works beside a running crawl.
"""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import closing
from dataclasses import replace

from searchkit import urls
from searchkit.crawl import extraction, start_points
from searchkit.crawl.db import crawl_status, maintenance, protections, pushes, removals, sources
from searchkit.crawl.db.pages import Pages
from searchkit.crawl.policy.scope import Decision, Folder, Source
from searchkit.crawl.policy.url_filter import screen
from searchkit.crawl.run import Crawl, Options, Report
from searchkit.crawl.spool import Spool
from searchkit.extract.format import Original
from searchkit.extract.registry import type_of
from searchkit.index.schema import ROW_READERS
from searchkit.readers import protection_in
from searchkit.storage import locks

# When more pages would leave, the guard against mass loss decides.
MOST_LEAVING = 4
Outcome = tuple[str, str]  # a key of `reasons.REASONS`, and its detail


def _listed(readers: Iterable[str]) -> str:
    return ", ".join(f'"{name}"' for name in readers)


class Pushing:
    def __init__(self, crawl: Crawl) -> None:
        self.crawl, self.db, self.config = crawl, crawl.db, crawl.config
        self.pages = Pages(crawl.db)
        self.db.execute("PRAGMA synchronous = FULL")  # no crawl could bring a given page back
        kinds = (sources.START, sources.ROBOT, sources.FOLDER)
        records = [source for source in sources.stored(self.db) if source.kind.startswith(kinds)]
        records += [start_points.sets_record(crawl.sets)] * bool(crawl.sets.servers)
        self._sources = [start_points.source_of(record, crawl.sets) for record in records]

    def source_of(self, url: str) -> tuple[Source, Decision] | None:
        """Return a source of the operator's that would index this address, if there is one."""
        for source in self._sources:
            decision = source.judge(url)
            is_named = isinstance(source, Folder) or source.named_host(url)
            is_within = source.depth != 0 or url in source.seeds()
            if is_named and is_within and decision.index and not decision.refusal:
                return source, decision
        return None

    def may_be_queued(self, url: str) -> bool:
        """The queue is the web server's word, so it gets only what a crawl could have fetched."""
        is_given = pushes.is_given(self.db, url)
        is_wanted = url.startswith(urls.WEB_SCHEMES) and self.source_of(url)
        return bool(is_wanted and not is_given and not screen(self.config, url))

    def _docsets(self, url: str) -> str:
        return max((source.judge(url).docsets for source in self._sources), default="")

    def _refusal(self, url: str) -> Outcome | None:
        if len(url) > self.config.max_url_length:
            return "url_too_long", f"MaxUrlLength {self.config.max_url_length}"
        return ("blocked", "") if removals.is_blocked(self.db, url) else None

    def store(
        self, files: Iterable[Original], holder: str = sources.GIVEN, options: Options | None = None
    ) -> dict[str, Outcome]:
        """Take in files as one change. One that cannot be read leaves its page as it was.

        `holder` is the address of the source that is to keep them.
        """
        outcomes: dict[str, Outcome] = {}
        with closing(Spool()) as spool:
            for file in files:
                if refusal := self._refusal(file.url) or self._fit_to_limits(file):
                    outcomes[file.url] = refusal
                    spool.discard(file.url)
                else:
                    spool.add(self.complete(file))
            if spool:
                outcomes |= self._take_in(list(spool), "never", options or Options(), spool, holder)
        return outcomes

    def complete(self, file: Original) -> Original:
        """A file keeps the readers that its server last named, and its row's unless it has some."""
        named = protection_in(protections.of_page(self.db, file.url)).readers
        file.readers = _listed(named.get("header", ()))
        if file.row_readers is None:
            file.row_readers = _listed(named.get(ROW_READERS, ()))
        return file

    def _fit_to_limits(self, file: Original) -> Outcome | None:
        limit, can_cut = extraction.extractor_of(self.config).size_rule(type_of(file))
        if not limit:
            return "type", type_of(file) or "unknown"
        if len(file.body) > limit and not can_cut:
            return "too_large", f"over {limit:,} bytes"
        file.is_cut, file.body = len(file.body) > limit, file.body[:limit]
        return None

    def fetch(self, addresses: Sequence[str], options: Options) -> dict[str, Outcome]:
        """Fetch pages as a crawl would. One that fails for the moment stays as it was."""
        outcomes = {url: refusal for url in addresses if (refusal := self._refusal(url))}
        by_mode: dict[str, list[str]] = {}
        for url in dict.fromkeys(address for address in addresses if address not in outcomes):
            source = self.source_of(url)
            by_mode.setdefault(source[0].render if source else "auto", []).append(url)
        for mode, wanted in by_mode.items():
            outcomes |= self._take_in(wanted, mode, options, {}, sources.FETCHED)
        return outcomes

    def _take_in(
        self,
        addresses: list[str],
        render: str,
        options: Options,
        files: Mapping[str, Original],
        holder: str,
    ) -> dict[str, Outcome]:
        """Crawl these pages under a source that lasts only so long, and accept them at once."""
        db = self.db
        wanted = sources.SourceRecord(sources.PUSH, sources.FETCHING, {"render": render})
        with locks.held(db.folder.file("push.lock")):
            self.pages.begin()
            with db.writing():
                if any(own.address == sources.FETCHING for own in sources.stored(db)):
                    pushes.take_back(db)
                record = replace(sources.remember(db, wanted), pushed=addresses, unfinished=False)
                for url in () if files else addresses:
                    pushes.release_given(db, self.pages.id_of(url))
            try:
                source = start_points.source_of(record, self.crawl.sets)
                source.files = files
                self.crawl.fetch([source], options, Report([record.id]), self.crawl.begin_rounds)
                with locks.publish_lock(db.folder), db.writing():
                    is_accepted = self._accept(pushes.fetched_by(db, record.id), holder)
                    found = {url: self._outcome(url, record.id, bool(files)) for url in addresses}
                    sources.forget(db, record)
            except BaseException:
                with db.writing():
                    pushes.take_back(db)
                    sources.forget(db, record)
                raise
            finally:
                self.crawl.show_closings()
        if not is_accepted:
            self.crawl.reconcile(Report([]), [], force=False)
        return found

    def _outcome(self, url: str, source: int, is_given: bool) -> Outcome:
        if is_given:
            return pushes.outcome_of_file(self.db, url, source)
        status = crawl_status.final_status(self.db, url)
        return (status.reason, status.detail) if status else ("waiting", "")

    def _accept(self, fetched: list[int], holder: str) -> bool:
        """Return False if so many would leave that they were left to reconciling."""
        db, are_given = self.db, holder != sources.FETCHED
        protections.note_redirects(db, fetched)
        unfit = (page for page in map(self.pages.get, fetched) if not pushes.is_fit(db, page))
        may_leave = are_given or sum(pushes.is_document(db, p.id) for p in unfit) <= MOST_LEAVING
        for page in map(self.pages.get, fetched):
            docsets, is_fit = self._docsets(page.url), pushes.is_fit(db, page)
            if are_given or (
                (is_fit or pushes.is_document(db, page.id)) and not pushes.is_crawled(db, page.id)
            ):
                pushes.hold(db, page.id, holder, docsets)
            if may_leave or is_fit:
                pushes.accept(db, page, docsets)
        if are_given:  # no crawl may ever come to tidy up
            maintenance.discard_versions(db, fetched)
            maintenance.trim_journal(db)
        return may_leave
