"""Checks an index, and mends what can be mended."""

import os
import sqlite3
import subprocess
import sys
from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import datetime

from searchkit import local_users, processes, searchd_client
from searchkit.admin import permissions, proposals
from searchkit.admin.damage import storage_error
from searchkit.admin.deployment import import_paths
from searchkit.config.access import read_access
from searchkit.config.categories import read_categories
from searchkit.config.grammar import nearest
from searchkit.config.searchd import read_search_config
from searchkit.config.sets import read_sets
from searchkit.config.spider import read_spider_config
from searchkit.config.storage import read_storage
from searchkit.crawl import textless
from searchkit.errors import ConfigError, Error, StorageError
from searchkit.index import backends, interfaces, pause
from searchkit.layout import IndexFolder
from searchkit.logs import as_datetime, printable
from searchkit.search.searcher import Searcher
from searchkit.storage import databases, files, formats, locks
from searchkit.store import closing, indexing, losses, maintenance, overlay, removals, tables
from searchkit.store.database import CrawlDb
from searchkit.store.embedding import setting as semantic
from searchkit.store.link_check import refresh_reports
from searchkit.store.publishing import publish
from searchkit.text.fields import BUILT_IN_FACETS
from searchkit.visitors import proposals_db

MOST_NAMED = 20
_LOCKS = {
    "crawl": locks.CRAWL_LOCK,
    "daemon": locks.DAEMON_LOCK,
    "searchd": locks.SEARCHD_LOCK,
    "embedding": locks.EMBED_LOCK,
}


@dataclass
class Health:
    """The state of an index as `status` finds it, with its `repairs` and remaining `problems`.

    A field is None if it does not apply, or if a problem kept it from being read.
    """

    index: str
    backend: str | None = None
    publisher: str | None = None  # this machine, in a cluster
    documents: int | None = None
    publishers: dict[str, int] = field(default_factory=dict)  # in a cluster, with their pages
    published: datetime | None = None
    paused: bool = False
    crawled: datetime | None = None
    waiting: int | None = None  # frontier entries not fetched yet
    failing: int | None = None  # documents whose last fetch failed
    proposals: int | None = None  # that wait for a verdict
    held: list[str] = field(default_factory=list)  # by the guard against mass loss
    closed: list[closing.Closed] = field(default_factory=list)  # by default
    running: dict[str, locks.Holder | None] = field(default_factory=dict)
    web_group: str | None = None
    is_private: bool = False  # no other user of the machine can read its folder
    meaning: str | None = None  # the model, and how far embedding has come
    repairs: list[str] = field(default_factory=list)
    problems: list[Error] = field(default_factory=list)

    @property
    def healthy(self) -> bool:
        return not self.problems


def check_configuration(folder: IndexFolder) -> None:
    """Read each of the index's configuration files, and raise for the first mistake."""
    for read in (
        read_sets,
        read_spider_config,
        read_access,
        read_categories,
        read_search_config,
        read_storage,
    ):
        read(folder)


def examine(
    folder: IndexFolder,
    further_problems: Iterable[Error] = (),
    is_unattended: bool = False,
    is_quick: bool = False,
) -> Health:
    """Run every check, mend what can be mended, and return the findings.

    `further_problems` are those that the caller has found itself. The daemon, which
    `is_unattended`, has a job of its own for the query log. A check that `is_quick` mends nothing.
    """
    if not folder.exists():
        raise folder.missing()
    health = Health(folder.name, paused=pause.is_paused(folder))
    for check in (
        (_check_progress, _check_published, _check_proposals, _check_configuration_files)
        if is_quick
        else (
            _check_owners,
            _check_leftovers,
            _check_stores,
            _check_published,
            _check_proposals,
            _check_meaning,
            _check_searchd,
            _check_web_user,
            _check_configuration_files,
            *([_check_query_log] if not is_unattended else []),
        )
    ):
        try:
            check(folder, health)
        except Error as error:
            health.problems.append(error)
        except (OSError, sqlite3.Error) as error:
            unexplained = StorageError(str(error), "look for damage with `stortool --check`")
            health.problems.append(storage_error(error, folder.path) or unexplained)
    health.problems += further_problems
    health.problems = list(
        {(problem.cause, problem.cure): problem for problem in health.problems}.values()
    )
    health.running = {name: locks.holder_of(folder.file(lock)) for name, lock in _LOCKS.items()}
    return health


def _check_configuration_files(folder: IndexFolder, _: Health) -> None:
    check_configuration(folder)


def _check_progress(folder: IndexFolder, health: Health) -> None:
    if os.access(folder.crawl_db, os.W_OK):
        with CrawlDb(folder) as db:
            _note_progress(db, health)


def _note_progress(db: CrawlDb, health: Health) -> None:
    crawled, health.waiting, health.failing = maintenance.progress(db)
    health.crawled = as_datetime(crawled)
    health.held = losses.last_holds(db) + tables.last_holds(db)


def _check_proposals(folder: IndexFolder, health: Health) -> None:
    if not health.problems:  # which may be what keeps them from being read
        health.proposals = len(proposals.waiting(folder))


def _check_query_log(folder: IndexFolder, _: Health) -> None:
    indexing.expire_queries(folder)


def _check_owners(folder: IndexFolder, health: Health) -> None:
    owner, strays = permissions.strays(folder)
    if strays:
        more = f" and {len(strays) - MOST_NAMED:,} more" if len(strays) > MOST_NAMED else ""
        health.problems.append(
            Error(
                f"{owner} owns the index, but not {', '.join(strays[:MOST_NAMED])}{more}",
                f"as root, run: chown -hR {owner} {folder.path} {folder.logs}",
            )
        )


def _check_leftovers(folder: IndexFolder, health: Health) -> None:
    if files.sweep(folder.data) + files.sweep(os.path.join(folder.data, "backups")):
        health.repairs.append("the copy that a killed backup or restore had left was deleted")


def _check_stores(folder: IndexFolder, health: Health) -> None:
    with backends.open_store(folder) as store:
        health.backend = store.backend
        if os.path.exists(folder.crawl_db):
            _mend(folder, store, health)
        # A second web host has no need of crawl.db.
        elif os.path.isdir(folder.generations) or os.path.isdir(folder.manifests):
            health.problems.append(
                Error("crawl.db is missing", "restore it with `stortool --restore`")
            )
        elif health.backend == "sqlite" and folder.holds_pages() and (fault := store.fault()):
            health.problems.append(Error(f"the search index is {fault}", "copy it here again"))


def _is_first_crawl(folder: IndexFolder) -> bool:
    return not backends.is_published(folder) and bool(
        locks.holder_of(folder.file(locks.CRAWL_LOCK))
    )


def _mend(folder: IndexFolder, store: interfaces.IndexStore, health: Health) -> None:
    """Note the crawl's progress, and rebuild whatever is derived from crawl.db and is faulty."""
    with CrawlDb(folder) as db:
        _note_progress(db, health)
        health.problems += textless.problems(db)
        if overlay.sync_overlay(db):
            health.repairs.append("the overlay was out of step, and was written anew")
        if databases.fault_of(folder.reports_db, formats.REPORTS):
            with locks.publish_lock(folder):
                refresh_reports(db)
        fault = store.fault()
        health.publisher = store.publisher or None
        if fault and health.paused:
            with locks.publish_lock(folder):
                store.relink_paused()
            health.repairs.append(f"the search index was {fault}, and was linked again")
        elif fault and not _is_first_crawl(folder):
            publish(db, rebuild=True)
            health.repairs.append(f"the search index was {fault}, and was published anew")
        if removals.unpurged(db) and backends.is_published(folder):
            _purge(db, health)
        health.closed = closing.closed_by_default(db)
        health.problems += closing.idle_rules(db)


def _purge(db: CrawlDb, health: Health) -> None:
    if indexing.purge(db):
        health.repairs.append("the text of removed pages was erased from the search index")
    else:
        cause = "the index that was rolled back to still holds removed text, which no search shows"
        health.held.append(f"{cause}; `index` erases it")


def _check_published(folder: IndexFolder, health: Health) -> None:
    if _is_first_crawl(folder):
        return
    with Searcher(folder) as searcher:
        health.documents = searcher.count
        health.published = as_datetime(searcher.summary["published"])
        health.publishers = searcher.summary.get("publishers", {})
        searcher.for_user("")  # which finds the mistakes in access.cnf that depend on the index
        known = {*searcher.index.page_fields(), *BUILT_IN_FACETS, "date"}
        for subject in searcher.config.boosts:
            if (name := subject.partition(":")[0]) not in known:
                cause = f"{folder.file('searchd.cnf')}: a Boost names {name}, which no page has"
                raise ConfigError(cause, f"the nearest field is {nearest(name, known)}")


def _check_meaning(folder: IndexFolder, health: Health) -> None:
    health.meaning, repairs = semantic.examine(folder)
    health.repairs += repairs


def _check_searchd(folder: IndexFolder, health: Health) -> None:
    """Start searchd if it should be running and is not.

    It should be if it was detached and never stopped, or if searchd.cnf has a Port.
    """
    port = read_search_config(folder).port
    wanted = processes.recall_searchd(folder) or (
        port and {"listen": f"127.0.0.1:{port}", "arguments": []}
    )
    if not wanted or searchd_client.answers(wanted["listen"]):
        return
    if holder := locks.holder_of(folder.file(locks.SEARCHD_LOCK)):
        if processes.recall_searchd(folder):
            health.problems.append(Error(f"{holder} does not answer", "stop it with `searchd -E`"))
        return
    arguments = wanted["arguments"] or (["--user", "nobody"] if os.geteuid() == 0 else [])
    arguments = ["searchd", "-D", "--data", folder.data, folder.name, *arguments]
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(import_paths())}
    ran = subprocess.run(
        [sys.executable, "-P", "-m", "searchkit", *arguments],
        env=environment,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
    )
    if ran.returncode:
        health.problems.append(
            Error(
                f"searchd is down, and does not start: {printable(ran.stderr.strip())}",
                "correct that, and run `status` again",
            )
        )
    else:
        health.repairs.append("searchd was down, and was started")


def _check_web_user(folder: IndexFolder, health: Health) -> None:
    path = proposals_db.path_of(folder)
    if (
        os.path.exists(path)
        and os.path.getsize(path)
        and databases.fault_of(path, formats.VISITORS)
    ):
        health.problems.append(
            Error(f"{path} is damaged", "remove it, as it holds only waiting proposals")
        )
    health.web_group = group = local_users.web_group(folder)
    health.is_private = local_users.is_for_owner_alone(folder)
    if group:
        health.problems += [
            Error(
                f"the group {group} {problem}",
                "run `deploy` with --web-group again",
                code="web_group",
            )
            for problem in permissions.problems(folder, permissions.group_id(group))
        ]
