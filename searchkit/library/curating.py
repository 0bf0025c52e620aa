"""What the operator says about single pages, queries and proposed sites. Each acts at once."""

from __future__ import annotations

import os
from collections.abc import Iterable
from typing import TYPE_CHECKING

from searchkit.library.base import IndexBase, Path, check_whole, operation

if TYPE_CHECKING:
    from searchkit.admin.curation.bonuses import Bonus
    from searchkit.admin.curation.commercials import Commercial
    from searchkit.admin.curation.pins import Pin
    from searchkit.admin.curation.proposals import Proposal
    from searchkit.admin.curation.removal import Block, Removal


class Curating(IndexBase):
    @operation
    def remove(
        self, url: Path, *, prefix: bool = False, block: bool = False, dry_run: bool = False
    ) -> Removal:
        """Take a page out of the search, and erase its stored original.

        `prefix` takes every address that starts so, and `block` keeps it out of later crawls.
        `dry_run` only tells what would go.
        """
        from searchkit.admin.curation import removal

        with self._crawl_db() as db:
            covered = removal.covered(db, os.fspath(url), prefix, block)
            if not dry_run:
                removal.remove(db, covered, prefix)
            return covered

    @operation
    def unblock(self, url: Path) -> str:
        """Let later crawls fetch a blocked address again, and return that address."""
        from searchkit.admin.curation import removal

        with self._crawl_db() as db:
            return removal.unblock(db, os.fspath(url))

    @operation
    def blocks(self) -> list[Block]:
        """Return the addresses that are kept out of crawls."""
        from searchkit.admin.curation import removal

        with self._crawl_db() as db:
            return removal.blocks(db)

    @operation
    def pin(self, query: str, url: Path) -> Pin:
        """Put a page first for a query."""
        from searchkit.admin.curation import pins

        with self._crawl_db() as db:
            return pins.pin(db, query, os.fspath(url))

    @operation
    def unpin(self, query: str, url: Path | None = None) -> int:
        """Drop one pin, or all of a query's, and return how many that were."""
        from searchkit.admin.curation import pins

        with self._crawl_db() as db:
            return pins.unpin(db, query, os.fspath(url) if url else None)

    @operation
    def pins(self, query: str | None = None) -> list[Pin]:
        """Return all pins, or those of one query."""
        from searchkit.admin.curation import pins

        with self._crawl_db() as db:
            return pins.pins(db, query)

    @operation
    def set_bonus(self, url: Path, bonus: int) -> Bonus:
        """Add a thousandth of `bonus` to a page's every score. 0 removes the bonus."""
        from searchkit.admin.curation import bonuses

        check_whole("bonus", bonus, -(10**9))
        with self._crawl_db() as db:
            return bonuses.set_bonus(db, os.fspath(url), bonus)

    @operation
    def bonus(self, url: Path) -> Bonus:
        """Return a page's bonus, which is 0 if it has none."""
        from searchkit.admin.curation import bonuses

        with self._searching() as searcher:
            return bonuses.bonus_of(searcher, os.fspath(url))

    @operation
    def bonuses(self) -> list[Bonus]:
        """Return the pages that have a bonus."""
        from searchkit.admin.curation import bonuses

        with self._searching() as searcher:
            return bonuses.bonuses(searcher)

    @operation
    def add_commercials(self, added: Iterable[Commercial]) -> None:
        """Add sponsored results. One that is there already gets the new price."""
        from searchkit.admin.curation import commercials

        with self._crawl_db() as db:
            commercials.add(db, added)

    @operation
    def remove_commercials(self, removed: Iterable[Commercial]) -> list[Commercial]:
        """Remove sponsored results, whatever their price, and return those that were not there."""
        from searchkit.admin.curation import commercials

        with self._crawl_db() as db:
            return commercials.remove(db, removed)

    @operation
    def commercials(self, word: str | None = None) -> list[Commercial]:
        """Return all sponsored results, or those of one word, each with its odds."""
        from searchkit.admin.curation import commercials

        with self._crawl_db() as db:
            return commercials.commercials(db, word)

    @operation
    def proposals(self, *, rejected: bool = False) -> list[Proposal]:
        """Return the sites that visitors have proposed; with `rejected`, only the rejected ones."""
        from searchkit.admin.curation import proposals

        with self._crawl_db() as db:
            return proposals.listed(db, rejected)

    @operation
    def confirm(self, url: str) -> list[str]:
        """Confirm a proposed site, or with `all` those that wait. Return their addresses."""
        from searchkit.admin.curation import proposals

        with self._crawl_db() as db:
            return proposals.judge(db, url, "confirmed")

    @operation
    def reject(self, url: str) -> list[str]:
        """Reject a proposed site, or with `all` those that wait. Return their addresses."""
        from searchkit.admin.curation import proposals

        with self._crawl_db() as db:
            return proposals.judge(db, url, "rejected")
