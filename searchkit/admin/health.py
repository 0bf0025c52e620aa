"""Checks an index, and mends what can be mended."""

import os
import sqlite3
import subprocess
import sys
from dataclasses import asdict, dataclass, field
from typing import Any

from searchkit.admin import searchd_client, sharing
from searchkit.admin.deployment import import_paths
from searchkit.config.categories import read_categories
from searchkit.config.searchd import read_search_config
from searchkit.config.sets import read_sets
from searchkit.config.spider import read_spider_config
from searchkit.errors import IndexUnavailable, SearchkitError
from searchkit.index.publish import publish
from searchkit.layout import IndexFolder
from searchkit.logs import printable
from searchkit.search.searcher import Searcher
from searchkit.store import (
    curation,
    generations,
    locks,
    maintenance,
    searchd_record,
    versions,
    visitors,
)
from searchkit.store.crawl_db import CrawlDb
from searchkit.store.reporting import refresh_reports
from searchkit.store.search_db import SearchDb

_LOCKS = {"crawl": locks.CRAWL_LOCK, "daemon": locks.DAEMON_LOCK, "searchd": locks.SEARCHD_LOCK}


@dataclass
class Health:
    index: str
    documents: int | None = None
    published: float | None = None
    paused: bool = False
    crawled: float | None = None
    waiting: int | None = None
    failing: int | None = None
    running: dict[str, dict[str, Any] | None] = field(default_factory=dict)
    web_group: str | None = None
    repairs: list[str] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)


def check_configuration(folder: IndexFolder) -> None:
    for read in (read_sets, read_spider_config, read_categories, read_search_config):
        read(folder)


def examine(folder: IndexFolder) -> Health:
    if not folder.exists():
        raise folder.missing()
    health = Health(folder.name, paused=generations.is_paused(folder))
    for check in (_stores, _published, _searchd, _web_user):
        try:
            check(folder, health)
        except (SearchkitError, OSError, sqlite3.Error) as error:
            health.problems.append(str(error))
    try:
        check_configuration(folder)
    except SearchkitError as error:
        health.problems.append(str(error))
    health.problems = list(dict.fromkeys(health.problems))
    for name, lock in _LOCKS.items():
        holder = locks.holder_of(folder.file(lock))
        health.running[name] = asdict(holder) if holder else None
    return health


def search_index_fault(folder: IndexFolder) -> str:
    """Empty if it is sound."""
    try:
        with SearchDb(folder):
            return "" if generations.is_intact(folder) else "damaged"
    except versions.NewerFormat:
        raise
    except IndexUnavailable:
        return "damaged" if os.path.exists(folder.search_db) else "missing"


def _stores(folder: IndexFolder, health: Health) -> None:
    fault = search_index_fault(folder)
    if not os.path.exists(folder.crawl_db):  # which a second web host has no need of
        if os.path.isdir(folder.generations):
            health.problems.append("crawl.db is missing; restore it with `stortool --restore`")
        health.problems += [f"the search index is {fault}; copy it here again"] * bool(fault)
        return
    with CrawlDb(folder) as db:
        health.crawled, health.waiting, health.failing = maintenance.progress(db)
        if curation.sync_overlay(db):
            health.repairs.append("overlay.db was out of step, and was written anew")
        first_crawl = not folder.is_published() and locks.holder_of(folder.file(locks.CRAWL_LOCK))
        if maintenance.fault_of(folder.reports_db, versions.REPORTS):
            with locks.publish_lock(folder):
                refresh_reports(db)
        if fault and health.paused:
            with locks.publish_lock(folder):
                generations.relink_paused(folder)
            health.repairs.append(f"search.db was {fault}, and was linked again")
        elif fault and not first_crawl:
            publish(db, rebuild=True)
            health.repairs.append(f"the search index was {fault}, and was published anew")


def _published(folder: IndexFolder, health: Health) -> None:
    if not folder.is_published() and locks.holder_of(folder.file(locks.CRAWL_LOCK)):
        return
    with Searcher(folder) as searcher:
        health.documents = searcher.db.count - len(searcher.hidden)
        health.published = searcher.db.summary["published"]


def _searchd(folder: IndexFolder, health: Health) -> None:
    """One is wanted if it was detached and never stopped, or if searchd.cnf has a Port."""
    port = read_search_config(folder).port
    wanted = searchd_record.recall(folder) or (
        port and {"listen": f"127.0.0.1:{port}", "arguments": []}
    )
    if not wanted or searchd_client.answers(wanted["listen"]):
        return
    if holder := locks.holder_of(folder.file(locks.SEARCHD_LOCK)):
        if searchd_record.recall(folder):
            health.problems.append(f"{holder} does not answer; stop it with `searchd -E`")
        return
    arguments = wanted["arguments"] or (["--user", "nobody"] if os.geteuid() == 0 else [])
    command = [
        sys.executable,
        "-P",
        "-m",
        "searchkit",
        "searchd",
        "-D",
        "--data",
        folder.data,
        folder.name,
    ]
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(import_paths())}
    ran = subprocess.run(
        command + arguments,
        env=environment,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
    )
    if ran.returncode:
        health.problems.append(
            f"searchd is down, and does not start: {printable(ran.stderr.strip())}"
        )
    else:
        health.repairs.append("searchd was down, and was started")


def _web_user(folder: IndexFolder, health: Health) -> None:
    path = visitors.path_of(folder)
    if (
        os.path.exists(path)
        and os.path.getsize(path)
        and maintenance.fault_of(path, versions.VISITORS)
    ):
        health.problems.append(f"{path} is damaged; remove it, as it holds only waiting proposals")
    health.web_group = group = sharing.web_group(folder)
    if group:
        health.problems += [
            f"the group {group} {problem}; run `deploy` with --web-group again"
            for problem in sharing.problems(folder, sharing.group_id(group))
        ]
