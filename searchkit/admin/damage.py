"""Looks for damage in an index's databases, and turns any exception into an error with a cure.

Damaged data can raise any error at all, so an unexpected one is a reason to look.
"""

import errno
import os
import sqlite3
from contextlib import suppress
from dataclasses import dataclass
from traceback import format_exception

from searchkit.errors import DiskFull, Error, StorageError
from searchkit.index import backends
from searchkit.index.sqlite import generations
from searchkit.index.sqlite.reader import damaged
from searchkit.layout import IndexFolder
from searchkit.logs import Log
from searchkit.storage import databases, formats
from searchkit.store import maintenance
from searchkit.store.database import damaged_crawl
from searchkit.visitors import proposals_db


def in_search(folder: IndexFolder) -> Error | None:
    """Return an error if the published index fails its checksum."""
    with suppress(OSError):
        if not generations.is_intact(folder):
            return damaged(folder, "its checksum is wrong")
    return None


def in_crawl(folder: IndexFolder) -> Error | None:
    """Return an error if crawl.db is damaged. Only a user who may write to it can tell."""
    if os.access(folder.crawl_db, os.W_OK):
        with suppress(Error):
            if fault := maintenance.fault_of_crawl(folder.crawl_db):
                return damaged_crawl(folder, fault)
    return None


@dataclass(frozen=True)
class FileCheck:
    """The result of checking one database, with what to do if it has a fault."""

    file: str
    fault: str  # empty if the file is sound
    cure: str


def check_files(folder: IndexFolder) -> list[FileCheck]:
    """Read each of the index's databases whole, and return a result for each."""
    if not folder.exists():
        raise folder.missing()
    files = (
        (folder.crawl_db, formats.CRAWL, "restore a backup with `stortool --restore`"),
        (folder.overlay_db, formats.OVERLAY, "`status` makes it anew"),
        (folder.reports_db, formats.REPORTS, "`index --rebuild` makes it anew"),
        (proposals_db.path_of(folder), formats.VISITORS, "remove it; it holds only proposals"),
    )
    found = []
    for path, newest, cure in files:
        if os.path.exists(path):
            is_crawl = path == folder.crawl_db
            fault = (
                maintenance.fault_of_crawl(path) if is_crawl else databases.fault_of(path, newest)
            )
            found.append(FileCheck(os.path.basename(path), fault and f"damaged ({fault})", cure))
    with backends.open_store(folder) as store:
        fault = store.fault()
    return [*found, FileCheck(store.name, fault, "`index --rebuild` makes it anew")]


def storage_fault(error: Exception, folder: IndexFolder) -> StorageError | None:
    """Return and log the trouble with storage that explains an exception, if any does."""
    found = storage_error(error, folder.path)
    may_be_damage = found is None or _is_corruption(error)
    if may_be_damage and (fault := in_crawl(folder) or in_search(folder)):
        found = StorageError(fault.cause, fault.cure)
    if found and os.path.isdir(folder.data):
        Log(folder.logs, "searchkit").write("storage", str(found))
    return found


def diagnose(error: Exception, folder: IndexFolder | None) -> Error:
    """Return the error to show for any exception. What storage does not explain is a bug."""
    if found := storage_fault(error, folder) if folder else storage_error(error, "the data folder"):
        return found
    if folder and os.path.isdir(folder.data):
        Log(folder.logs, "searchkit").write("internal", "".join(format_exception(error)))
    cause = f"internal error ({type(error).__name__}: {error})"
    return Error(cause, "please report it, with the log")


def storage_error(error: Exception, where: str) -> StorageError | None:
    """Translate an OSError or a SQLite error about files in `where`. Return None for others."""
    if isinstance(error, OSError):
        cause = f"{error.filename or where}: {error.strerror or error}"
        if error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
            return DiskFull(cause, "free some space")
        return StorageError(cause, "check the path and its permissions")
    if _code(error) in (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR):
        cure = "free some space and run this again"
        return DiskFull(f"cannot write in {where} ({error})", cure)
    if _code(error) in (sqlite3.SQLITE_CANTOPEN, sqlite3.SQLITE_READONLY, sqlite3.SQLITE_PERM):
        cure = "run this as the user who owns them"
        return StorageError(f"cannot use the files in {where} ({error})", cure)
    if _is_corruption(error):
        cure = "`stortool --check` tells which"
        return StorageError(f"a database in {where} is damaged ({error})", cure)
    return None


def _code(error: Exception) -> int:
    """Return SQLite's primary result code, or 0 if the error is not SQLite's."""
    return int(getattr(error, "sqlite_errorcode", 0)) & 0xFF


def _is_corruption(error: Exception) -> bool:
    return _code(error) in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)
