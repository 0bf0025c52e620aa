"""What the operator says about single pages, queries and proposed sites. Each acts at once."""

from __future__ import annotations

import os
from collections.abc import Iterable

import searchkit
from searchkit import admin, reports, store
from searchkit.errors import UsageError, check_whole
from searchkit.library.base import IndexBase, Path, operation
from searchkit.logs import printable
from searchkit.storage import curation


class Curating(IndexBase):
    @operation
    def remove(
        self, url: Path, *, prefix: bool = False, block: bool = False, dry_run: bool = False
    ) -> searchkit.Removal:
        """Take a page out of the search, and erase its stored original.

        `prefix` takes every address that starts so, and `block` keeps it out of later crawls.
        `dry_run` only tells what would go.
        """
        with self._crawl_db() as db:
            covered = admin.removal.covered(db, os.fspath(url), prefix, block)
            if not dry_run:
                admin.removal.remove(db, covered, prefix)
            return covered

    @operation
    def unblock(self, url: Path) -> str:
        """Let later crawls fetch a blocked address again, with its copies. Return the address."""
        with self._crawl_db() as db:
            return admin.removal.unblock(db, os.fspath(url))

    @operation
    def blocks(self) -> list[searchkit.Block]:
        """Return the addresses that are kept out of crawls."""
        with self._curated_tables() as tables:
            return admin.removal.blocks(tables)

    @operation
    def pin(
        self,
        query: str,
        url: Path,
        *,
        contains: bool = False,
        title: str = "",
        text: str = "",
        position: int | None = None,
    ) -> searchkit.Pin:
        """Put a page first for a query; with `contains`, for every query that holds its words.

        With a `title`, the address may be one that is not indexed. `position` is its place among
        the query's pins, from 1. By default a new one goes after the others.
        """
        check_whole("position", position, 1)
        with self._crawl_db() as db:
            wanted = searchkit.Pin(query, os.fspath(url), contains, title, text)
            return admin.pins.pin(db, wanted, position)

    @operation
    def unpin(self, query: str, url: Path | None = None) -> int:
        """Drop one pin, or all of a query's, and return how many that were."""
        with self._crawl_db() as db:
            return admin.pins.unpin(db, query, os.fspath(url) if url else None)

    @operation
    def pins(self, query: str | None = None) -> list[searchkit.Pin]:
        """Return all pins, or those of one query."""
        with self._curated_tables() as tables:
            return admin.pins.pins(tables, query)

    @operation
    def synonyms(self) -> list[list[str]]:
        """Return the groups of synonyms that are stored. Those of searchd.cnf are apart."""
        with self._curated_tables() as tables:
            return admin.pins.synonyms(tables)

    @operation
    def add_synonyms(self, *names: str) -> list[str]:
        """Let these words or phrases find each other."""
        with self._crawl_db() as db:
            return admin.pins.add_synonyms(db, names)

    @operation
    def remove_synonyms(self, *names: str) -> None:
        """Drop the group of just these words or phrases."""
        with self._crawl_db() as db:
            admin.pins.remove_synonyms(db, names)

    @operation
    def try_synonyms(self, *names: str, days: int = 30) -> list[searchkit.Effect]:
        """Return how such a group would change the commonest queries. Nothing is stored."""
        group, common = admin.pins.group_of(names), reports.queries.period(days, None, None)
        with self._searching() as searcher:
            log = reports.queries.Log(searcher.folder, *common)
            return reports.mending.effects_of(searcher, log, group)

    @operation
    def failures(self, *, days: int = 30, limit: int = 20) -> list[searchkit.Failure]:
        """Return the commonest queries that failed, and what might mend each."""
        check_whole("limit", limit, 1)
        dismissed, period = self.dismissed(), reports.queries.period(days, None, None)
        in_force = [(pin.query, pin.url) for pin in self.pins()]
        in_force += [(name, "") for group in self.synonyms() for name in group]
        with self._searching() as searcher:
            log = reports.queries.Log(searcher.folder, *period)
            return reports.mending.failures(searcher, log, dismissed, in_force, limit)

    @operation
    def dismiss(self, query: str, *, undo: bool = False) -> None:
        """Keep a query out of `failures`; with `undo`, list it again."""
        from searchkit.visitors.query_log import LONGEST_QUERY

        query = printable(query[:LONGEST_QUERY])
        with self._crawl_db() as db:
            if not (key := reports.queries.key_of(query)):
                raise UsageError("the query is empty", "name one")
            with store.overlay.changing(db):
                if undo:
                    curation.delete(db.connection, curation.DISMISSAL, key)
                else:
                    curation.put(db.connection, curation.DISMISSAL, key, query)

    @operation
    def dismissed(self) -> list[str]:
        """Return the queries that are kept out of `failures`."""
        with self._curated_tables() as tables:
            return [query for _, _, query in sorted(curation.entries(tables, curation.DISMISSAL))]

    @operation
    def edits(self) -> list[searchkit.Edit]:
        """Return what was changed in the console, the newest first."""
        with self._crawl_db() as db:
            return admin.edits.edits(db)

    @operation
    def set_bonus(self, url: Path, bonus: int) -> searchkit.Bonus:
        """Add a thousandth of `bonus` to a page's every score. 0 removes the bonus."""
        check_whole("bonus", bonus, -(10**9))
        with self._crawl_db() as db:
            return admin.pins.set_bonus(db, os.fspath(url), bonus)

    @operation
    def bonus(self, url: Path) -> searchkit.Bonus:
        """Return a page's bonus, which is 0 if it has none."""
        with self._searching() as searcher:
            return admin.pins.bonus_of(searcher, os.fspath(url))

    @operation
    def bonuses(self) -> list[searchkit.Bonus]:
        """Return the pages that have a bonus."""
        with self._searching() as searcher:
            return admin.pins.bonuses(searcher)

    @operation
    def add_commercials(self, added: Iterable[searchkit.Commercial]) -> None:
        """Add sponsored results. One that is there already gets the new price."""
        with self._crawl_db() as db:
            admin.commercials.add(db, added)

    @operation
    def remove_commercials(
        self, removed: Iterable[searchkit.Commercial]
    ) -> list[searchkit.Commercial]:
        """Remove sponsored results, whatever their price, and return those that were not there."""
        with self._crawl_db() as db:
            return admin.commercials.remove(db, removed)

    @operation
    def commercials(self, word: str | None = None) -> list[searchkit.Commercial]:
        """Return all sponsored results, or those of one word, each with its odds."""
        with self._curated_tables() as tables:
            return admin.commercials.commercials(tables, word)

    @operation
    def proposals(self, *, rejected: bool = False) -> list[searchkit.Proposal]:
        """Return the sites that visitors have proposed; with `rejected`, only the rejected ones."""
        with self._crawl_db() as db:
            return admin.proposals.listed(db, rejected)

    @operation
    def confirm(self, url: str) -> list[str]:
        """Confirm a proposed site, or with `all` those that wait. Return their addresses."""
        with self._crawl_db() as db:
            return admin.proposals.judge(db, url, "confirmed")

    @operation
    def reject(self, url: str) -> list[str]:
        """Reject a proposed site, or with `all` those that wait. Return their addresses."""
        with self._crawl_db() as db:
            return admin.proposals.judge(db, url, "rejected")

    @operation
    def reopen(self, url: str) -> list[str]:
        """Take back a verdict, and the pages that it let in. Return those that wait again."""
        with self._crawl_db() as db:
            return admin.proposals.reopen(db, url)
