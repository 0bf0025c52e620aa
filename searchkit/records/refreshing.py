"""Reads the remembered tables again, for a crawl that names no start point and for the daemon."""

from collections.abc import Callable
from dataclasses import dataclass, field

from searchkit.crawl import updating
from searchkit.errors import CrawlError, Error
from searchkit.layout import IndexFolder
from searchkit.records.loading import RecordsReport, Settings, replace_table
from searchkit.records.origins import opened
from searchkit.store import tables
from searchkit.store.database import CrawlDb
from searchkit.store.indexing import Progress
from searchkit.store.tables import Memory


@dataclass
class Refresh:
    """What became of the tables that were read again."""

    tables: list[RecordsReport] = field(default_factory=list)
    problems: list[Error] = field(default_factory=list)


def refresh(folder: IndexFolder, progress: Progress, should_stop: Callable[[], bool]) -> Refresh:
    """Read each table again from where it came, and leave publishing undone."""
    found = Refresh()
    for name, source in Memory.of(folder).sources.items():
        origin = source.options.get("origin")
        if not origin or should_stop():
            continue
        try:
            with opened(folder, origin) as file:
                again = Settings.of_last_run(source.options)
                found.tables.append(replace_table(folder, file, name, again, progress))
            found.problems += found.tables[-1].problems
        except OSError as error:
            found.problems.append(_unread(folder, name, f"{origin}: {error.strerror}", ""))
        except Error as error:
            found.problems.append(_unread(folder, name, error.cause, error.cure))
    return found


def crawl_everything(folder: IndexFolder, run: updating.Run) -> updating.CrawlReport:
    """Read the tables again, crawl all remembered start points, and publish both together."""
    done = refresh(folder, run.progress, run.options.should_stop)
    run.has_tables = bool(done.tables or done.problems)
    try:
        report = updating.crawl(folder, [], run)
    except CrawlError as error:  # no start point could be read
        if not run.has_tables:
            raise
        report = updating.CrawlReport(finished=True, problems=[error])
    report.tables = {table.name: table.changes() for table in done.tables}
    report.problems += done.problems
    report.warnings += [warning for table in done.tables for warning in table.warnings]
    return report


def _unread(folder: IndexFolder, name: str, cause: str, cure: str) -> CrawlError:
    """Return the problem, which `status` then shows too."""
    cure = cure or f"put it back, or run `crawl --forget {name}` if it is gone for good"
    error = CrawlError(f"the table {name} cannot be read again, and keeps its rows ({cause})", cure)
    with CrawlDb(folder) as db, db.writing():
        tables.note_hold(db, name, str(error))
    return error
