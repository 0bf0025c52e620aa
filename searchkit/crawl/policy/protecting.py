"""Finds out how a page's source guards it: by credentials, or by the rights on its file."""

import os
import stat
from collections.abc import Sequence
from contextlib import suppress

from searchkit import urls
from searchkit.config.access import read_access
from searchkit.config.spider import SpiderConfig, read_spider_config
from searchkit.crawl.db import protections, sources
from searchkit.crawl.db.database import CrawlDb
from searchkit.crawl.db.sources import SourceRecord
from searchkit.crawl.policy.file_rights import Rights, has_fewer_readers, rights_of
from searchkit.readers import Protection, protection_in


class _StartFolder:
    def __init__(self, record: SourceRecord) -> None:
        self.base, self.path = record.base, os.path.realpath(record.address)
        paths = dict.fromkeys(address.rstrip("/") + "/" for address in (record.address, self.path))
        folders = [urls.of_file("file://", os.fsencode(path)) for path in paths]
        self.plain = Protection(base=self.base, folders=folders)
        self._rights: Rights | None = None
        with suppress(OSError):  # it may be unmounted
            self._rights = rights_of(self.path, os.stat(self.path))
        self._private = {self.path: False}  # by folder

    def protection_of(self, url: str) -> Protection:
        path = urls.file_of(self.path, self.base, url)
        try:
            status, real = os.lstat(path), path
            if stat.S_ISLNK(status.st_mode):
                status, real = os.stat(path), os.path.realpath(path)
            is_private = self._has_fewer_readers(real, status) or any(
                self._is_private(os.path.dirname(spelling)) for spelling in (path, real)
            )
        except OSError as error:
            is_private, real = isinstance(error, PermissionError), path
        if real == path:
            return self.plain.changed(private=True) if is_private else self.plain
        target = urls.of_file(self.base, os.fsencode(os.path.relpath(real, self.path)))
        return self.plain.changed(private=is_private, target=target)

    def _is_private(self, folder: str) -> bool:
        if folder not in self._private:
            self._private[folder] = (
                not folder.startswith(self.path)
                or self._is_private(os.path.dirname(folder))
                or self._has_fewer_readers(folder, os.stat(folder))
            )
        return self._private[folder]

    def _has_fewer_readers(self, path: str, status: os.stat_result) -> bool:
        return not self._rights or has_fewer_readers(rights_of(path, status), self._rights)


class Protector:
    """Records the protection of each page that is fetched, read from a folder or pushed."""

    def __init__(self, db: CrawlDb, config: SpiderConfig) -> None:
        self.db = db
        self.config = config
        records = sorted(sources.folders(db), key=lambda record: -len(record.base))
        self._folders = {record.id: _StartFolder(record) for record in records}

    def protection_of(self, url: str, source: int | None = None) -> Protection:
        """A page under a folder's address has that folder's paths, however it came."""
        if source in self._folders:
            return self._folders[source].protection_of(url)
        folder = next(
            (crawled for crawled in self._folders.values() if url.startswith(crawled.base)), None
        )
        found = folder.protection_of(url) if folder else protection_in("")
        return found.changed(credentials=True) if self.config.signs_in_to(url) else found

    def note_unread(self, page: int, url: str, source: int | None) -> None:
        """Close the stored version of a file that has become too private to be read."""
        if source in self._folders and self.protection_of(url, source).private:
            before = protections.of_page(self.db, url)
            protections.change(self.db, page, before, protection_in(before).changed(private=True))

    def note_unwalked(self, records: Sequence[SourceRecord]) -> None:
        """Do so for the files that a folder's round did not reach, which the guard may keep."""
        for record in (record for record in records if record.id in self._folders):
            for page, url in sources.unreached_documents(self.db, record):
                self.note_unread(page, url, record.id)


def protect_earlier_pages(db: CrawlDb) -> bool:
    """Give a protection to the pages of a format that recorded none. Return False if they have one.

    Today's credentials and modes are the best that is known of how they were read.
    """
    if not db.setting("unprotected"):
        return False
    protector = Protector(db, read_spider_config(db.folder))
    with db.writing():
        has_carried = bool(protections.last_serial(db))  # from the index that a backup replaces
        for page, url, source in protections.stored_pages(db):
            carried = protections.of_page(db, url)
            protections.note_reading(db, page, protector.protection_of(url, source))
            if carried:
                protections.change(db, page, protections.of_page(db, url), protection_in(carried))
        protections.note_redirects(db)
        protections.finish_upgrade(db, keeps_all=has_carried or bool(read_access(db.folder).rules))
    return True
