"""Finds out how a page's source guards it: by credentials, or by its file's mode and POSIX ACL."""

import os
import stat
import struct
from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

from searchkit import urls
from searchkit.config.spider import SpiderConfig
from searchkit.layout import ACCESS_LIST
from searchkit.readers import Protection, protection_in
from searchkit.store import protections, sources
from searchkit.store.database import CrawlDb
from searchkit.store.sources import SourceRecord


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
        self._last: tuple[Rights | None, bool] = (None, True)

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
        rights = rights_of(path, status)
        if rights != self._last[0]:  # as a rule, a file has those of the one before
            self._last = rights, not self._rights or has_fewer_readers(rights, self._rights)
        return self._last[1]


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
        found = protection_in("")
        for folder in self._folders.values():
            if url.startswith(folder.base):
                found = folder.protection_of(url)
                break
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


READ, ENTER = 4, 1
_USER, _OWN_GROUP, _GROUP = 2, 4, 8  # the tags of an access control list's entries, on Linux


class Rights(NamedTuple):
    """What a file or a folder allows, to all but its owner."""

    owner: int
    users: dict[int, int]
    groups: dict[int, int]  # its own group too
    others: int
    is_folder: bool


def rights_of(path: str, status: os.stat_result) -> Rights:
    """With an access control list, the mode's group bits are only a mask on its entries."""
    mask = status.st_mode >> 3 & 7
    users, groups = {}, {status.st_gid: mask}
    with suppress(OSError, AttributeError):  # it has no list, or the system has none
        entries = struct.iter_unpack("<HHI", os.getxattr(path, ACCESS_LIST)[4:])
        groups = {}
        for tag, allowed, number in entries:
            if tag == _USER:
                users[number] = allowed & mask
            elif tag in (_OWN_GROUP, _GROUP):
                group = number if tag == _GROUP else status.st_gid
                groups[group] = groups.get(group, 0) | allowed & mask
    return Rights(status.st_uid, users, groups, status.st_mode & 7, stat.S_ISDIR(status.st_mode))


def has_fewer_readers(rights: Rights, start: Rights) -> bool:
    """Return True if someone who may enter the start folder may not read this.

    Who is in which group is not looked up. Whoever is not named may be in any, or in none.
    """

    def is_denied(at_start: int, here: int) -> bool:
        needed = at_start & (READ | ENTER) if rights.is_folder else READ
        return bool(at_start & ENTER) and here & needed != needed

    unnamed = max([start.others, *start.groups.values()], key=lambda allowed: allowed & ENTER)
    pairs = [(start.others, rights.others)]
    pairs += [
        (start.groups.get(group, start.others), rights.groups.get(group, rights.others))
        for group in start.groups.keys() | rights.groups.keys()
    ]
    pairs += [
        (start.users.get(user, unnamed), rights.users.get(user, rights.others))
        for user in (start.users.keys() | rights.users.keys()) - {rights.owner}
    ]
    if any(is_denied(*pair) for pair in pairs):
        return True
    is_for_owner_alone = not unnamed & ENTER and not rights.others & READ
    return is_for_owner_alone and start.owner not in (rights.owner, *rights.users)
