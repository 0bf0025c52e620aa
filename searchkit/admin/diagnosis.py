"""Turns an exception from the system, from SQLite or from a bug into an error with a cure."""

import errno
import os
import sqlite3
from traceback import format_exception

from searchkit.admin import damage
from searchkit.errors import Error, StorageError
from searchkit.layout import IndexFolder
from searchkit.logs import Log


def storage_fault(error: Exception, folder: IndexFolder) -> StorageError | None:
    """Return and log the trouble with storage that explains an exception, if any does."""
    found = storage_error(error, folder.path)
    may_be_damage = found is None or _is_corruption(error)
    if may_be_damage and (fault := damage.in_crawl(folder) or damage.in_search(folder)):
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
        is_full = error.errno in (errno.ENOSPC, errno.EDQUOT)
        cure = "free some space" if is_full else "check the path and its permissions"
        return StorageError(f"{error.filename or where}: {error.strerror or error}", cure)
    if _code(error) in (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR):
        cure = "free some space and run this again"
        return StorageError(f"cannot write in {where} ({error})", cure)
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
