"""Stores pushed pages: those given as files, and those that are fetched for it.

This takes no crawl lock, so it works beside a running crawl.
"""

import time
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import partial

from searchkit import urls
from searchkit.crawl import extraction, recording, start_points
from searchkit.crawl.db import crawl_status, protections, pushes, removals, sources
from searchkit.crawl.db.pages import GIVEN_ETAG, Page, Pages
from searchkit.crawl.fetch.fetcher import Response
from searchkit.crawl.policy.protecting import Protector
from searchkit.crawl.policy.scope import Decision, Folder, Source
from searchkit.crawl.policy.url_filter import screen
from searchkit.crawl.run import Crawl, Options, Report
from searchkit.crawl.tasks import Tasks
from searchkit.extract.format import Original
from searchkit.extract.registry import type_of
from searchkit.readers import protection_in
from searchkit.storage import locks
from searchkit.workers import Workers, default_count

# When more pages would leave, the guard against mass loss decides.
MOST_LEAVING = 4
Outcome = tuple[str, str]  # a key of `reasons.REASONS`, and its detail


class Pushing:
    def __init__(self, crawl: Crawl) -> None:
        self.crawl, self.db, self.config = crawl, crawl.db, crawl.config
        self.pages = Pages(crawl.db)
        self._protector = Protector(crawl.db, crawl.config)
        kinds = (sources.START, sources.ROBOT, sources.FOLDER)
        records = [each for each in sources.stored(self.db) if each.kind.startswith(kinds)]
        records += [start_points.sets_record(crawl.sets)] * bool(crawl.sets.servers)
        self._own = [start_points.source_of(each, crawl.sets) for each in records]

    def source_of(self, url: str) -> tuple[Source, Decision] | None:
        """Return a source of the operator's that would index this address, if there is one."""
        for source in self._own:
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
        return max((source.judge(url).docsets for source in self._own), default="")

    def _refusal(self, url: str) -> Outcome | None:
        if len(url) > self.config.max_url_length:
            return "url_too_long", f"MaxUrlLength {self.config.max_url_length}"
        return ("blocked", "") if removals.is_blocked(self.db, url) else None

    def store(self, files: Iterable[Original], jobs: int = 0) -> dict[str, Outcome]:
        """Read and store files. One that cannot be read leaves its page as it was."""
        outcomes: dict[str, Outcome] = {}
        latest: dict[str, int] = {}  # a batch may give an address twice

        def keep(number: int, url: str, response: Response) -> None:
            if latest[url] == number:
                outcomes[url] = self._keep(url, response)

        with Workers(jobs or default_count()) as workers:
            tasks = Tasks(1, workers)
            for number, file in enumerate(files):
                latest[file.url] = number
                if refusal := self._refusal(file.url) or self._fit_to_limits(file):
                    outcomes[file.url] = refusal
                    continue
                outcomes[file.url] = ("waiting", "")
                file.readers = self._header_readers(file.url)
                job = partial(extraction.extract, self.config, Response("ok", original=file))
                tasks.extract(job, partial(keep, number, file.url), len(file.body))
                while tasks.full and (finish := tasks.next_result(3_600)):
                    finish()
            while not tasks.idle and (finish := tasks.next_result(3_600)):
                finish()
            tasks.close()
        self.crawl.show_closings()
        return outcomes

    def _header_readers(self, url: str) -> str:
        """A file has no headers, so it keeps the readers that its server last named."""
        named = protection_in(protections.of_page(self.db, url)).readers.get("header", ())
        return ", ".join(f'"{name}"' for name in named)

    def _fit_to_limits(self, file: Original) -> Outcome | None:
        limit, can_cut = extraction.extractor_of(self.config).size_rule(type_of(file))
        if not limit:
            return "type", type_of(file) or "unknown"
        if len(file.body) > limit and not can_cut:
            return "too_large", f"over {limit:,} bytes"
        file.is_cut, file.body, file.modified = (
            len(file.body) > limit,
            file.body[:limit],
            int(time.time()),
        )
        return None

    def _keep(self, url: str, response: Response) -> Outcome:
        recording.log_response(self.crawl.log, url, response)
        if response.version is None:
            return response.outcome, response.location or response.detail
        with locks.publish_lock(self.db.folder):
            removals.erase_removed(self.db)  # a `remove` was cut off, and must not hit this page
            self.pages.begin()
            with self.db.writing():
                page = self.pages.get(self.pages.id_of(url))
                if page.digest != response.version.digest:
                    recording.record(self.pages, self.config, page, response)
                page.etag, page.outcome, page.failing_since = GIVEN_ETAG, "ok", None
                self.pages.save(page)
                protections.note_reading(self.db, page.id, self._protector.protection_of(url))
                pushes.hold(self.db, page.id, sources.GIVEN, self._docsets(url))
                pushes.accept(self.db, page, self._docsets(url))
        return response.version.unfit or "indexed", response.detail

    def fetch(self, addresses: Sequence[str], options: Options) -> dict[str, Outcome]:
        """Fetch pages as a crawl would. One that fails for the moment stays as it was."""
        outcomes = {url: refusal for url in addresses if (refusal := self._refusal(url))}
        by_mode: dict[str, list[str]] = {}
        for url in dict.fromkeys(each for each in addresses if each not in outcomes):
            own = self.source_of(url)
            by_mode.setdefault(own[0].render if own else "auto", []).append(url)
        with locks.held(self.db.folder.file("push.lock")):
            for mode, wanted in by_mode.items():
                outcomes |= self._fetch(wanted, mode, options)
        return outcomes

    def _fetch(self, addresses: list[str], render: str, options: Options) -> dict[str, Outcome]:
        db, wanted = (
            self.db,
            sources.SourceRecord(sources.PUSH, sources.FETCHING, {"render": render}),
        )
        self.pages.begin()
        with db.writing():
            record = replace(sources.remember(db, wanted), pushed=addresses, unfinished=False)
            for url in addresses:
                pushes.release_given(db, self.pages.id_of(url))
        try:
            source = start_points.source_of(record, self.crawl.sets)
            self.crawl.fetch([source], options, Report([record.id]), self.crawl.begin_rounds)
            with locks.publish_lock(db.folder), db.writing():
                is_accepted = self._accept(
                    list(map(self.pages.get, pushes.fetched_by(db, record.id)))
                )
                found = {url: crawl_status.final_status(db, url) for url in addresses}
        finally:
            with db.writing():
                sources.forget(db, record)
            self.crawl.show_closings()
        if not is_accepted:
            self.crawl.reconcile(Report([]), [], force=False)
        return {
            url: (each.reason, each.detail) if each else ("waiting", "")
            for url, each in found.items()
        }

    def _accept(self, pages: list[Page]) -> bool:
        """Return False if so many would leave that they were left to reconciling."""
        db = self.db
        protections.note_redirects(db, [each.id for each in pages])
        leaving = [
            each
            for each in pages
            if not pushes.is_fit(db, each) and pushes.is_document(db, each.id)
        ]
        for page in pages:
            docsets = self._docsets(page.url)
            is_known = pushes.is_fit(db, page) or pushes.is_document(db, page.id)
            if is_known and not pushes.is_crawled(db, page.id):
                pushes.hold(db, page.id, sources.FETCHED, docsets)
            if len(leaving) <= MOST_LEAVING or pushes.is_fit(db, page):
                pushes.accept(db, page, docsets)
        return len(leaving) <= MOST_LEAVING
