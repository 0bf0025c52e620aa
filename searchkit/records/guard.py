"""Holds back what looks like a broken export: lost rows, blanked rows, and rows that open.

Other changes still apply, because one of them may restrict a row.
"""

import time
from typing import Any

from searchkit.config.spider import SpiderConfig
from searchkit.core.row_sets import AddressSet
from searchkit.errors import Error
from searchkit.extract.dates import DAY
from searchkit.extract.rows.cells import READERS
from searchkit.logs import counted
from searchkit.records.comparing import Comparison, Difference
from searchkit.store import losses

FORCE = "if the change is meant, run `records` again with --force"


class Guard:
    def __init__(
        self, config: SpiderConfig, rows: Comparison, change: Difference, memory: dict[str, Any]
    ) -> None:
        """`memory` is what the table's source keeps from one run to the next."""
        self.config, self.rows, self.change, self.memory = config, rows, change, memory
        self.spared = rows.set_of()  # the addresses that are to stay as they are
        self.holds: list[Error] = []

    def check(self, ends_with_newline: bool, has_header: bool) -> None:
        if self._seems_cut_off(ends_with_newline):
            last = self.rows.set_of([self.rows.table.last]) - self.change.unpublished
            cause = "seems to be cut off; its last row, and any missing ones, stay as they were"
            self._hold(cause, last | self.change.gone)
        else:
            self.memory |= {"last": self.rows.table.last, "ends_with_newline": ends_with_newline}
        self._check_losses()
        self._check_openings()
        self._check_states(has_header)

    def accept(self, ends_with_newline: bool) -> None:
        table = self.rows.table
        self.memory |= {
            "last": table.last,
            "ends_with_newline": ends_with_newline,
            "losses": [],
            "openings": [],
            "states": sorted(table.state_keys()),
            "naming_readers": table.naming_readers,
        }

    def _hold(self, cause: str, addresses: AddressSet, code: str = "mass_loss") -> None:
        self.holds.append(Error(f"{self.rows.name} {cause}", FORCE, code=code))
        self.spared |= addresses

    def _seems_cut_off(self, ends_with_newline: bool) -> bool:
        """A file that is cut off in a last cell is still CSV, and may lack too few rows to tell."""
        if ends_with_newline or not self.memory.get("ends_with_newline"):
            return False
        table, change = self.rows.table, self.change
        may_hide = READERS in table.names or table.state_keys()
        is_torn = table.last in change.changed or (may_hide and table.last in change.added)
        return is_torn or self.memory["last"] in change.gone

    def _is_too_many(self, what: str, count: int, total: int) -> tuple[bool, str]:
        """Small changes add up. Return also the words for those that came before."""
        since = time.time() - self.config.loss_window_days * DAY
        recent = self.memory[what] = [
            remembered for remembered in self.memory.get(what, ()) if remembered[0] > since
        ]
        earlier = sum(count for _, count in recent)
        if count and losses.is_large(count + earlier, total + earlier, self.config.max_loss):
            return True, f", after {earlier:,} lately" if earlier else ""
        if count:
            recent.append([time.time(), count])
        return False, ""

    def _check_losses(self) -> None:
        gone = (self.change.gone & self.rows.stored) - self.spared
        blanked, total = self.change.blanked - self.spared, len(self.rows.stored)
        is_large, lately = self._is_too_many("losses", len(gone) + len(blanked), total)
        if is_large:
            lacks = [f"{len(gone):,}"] if gone else []
            lacks += [f"the title or all the text of {len(blanked):,}"] if blanked else []
            cause = f"lacks {', and '.join(lacks)} of its {total:,} rows{lately}; those stay"
            self._hold(cause, gone | blanked)

    def _check_openings(self) -> None:
        """A join that has failed leaves a new row without its readers too."""
        rows, opened, new = self.rows, self.change.opened - self.spared, self.change.open_additions
        total = len(rows.closed & (rows.stored | rows.table.public))
        is_large, lately = self._is_too_many("openings", len(opened), total)
        if is_large:
            cause = f"would open {len(opened):,} of its {counted(total, 'closed row')}{lately}"
            waiting = (
                f", and {counted(len(new), 'new row')} with no readers must wait" if new else ""
            )
            self._hold(f"{cause}; those stay closed{waiting}", opened | new, "opens")
        elif not self._has_lost_readers(total):
            self.memory["naming_readers"] = rows.table.naming_readers
        elif new:
            cause = f"has lost its `readers`, so {counted(len(new), 'new row')} must wait"
            self._hold(cause, new, "opens")

    def _has_lost_readers(self, closed: int) -> bool:
        """Return True if the closed rows have stopped naming theirs: nulls, or no column."""
        before, now = self.memory.get("naming_readers", 0), self.rows.table.naming_readers
        silent = min(before, closed - len(self.change.opened)) - now
        return silent > 0 and (not now or losses.is_large(silent, before, self.config.max_loss))

    def _check_states(self, has_header: bool) -> None:
        """A draft may be published by emptying its cell. Many at once are a mishap."""
        table, revealed = self.rows.table, self.change.revealed
        total = len(self.rows.were_left_out & (table.public | table.left_out))
        is_gone = has_header and not table.state_keys().issuperset(self.memory.get("states", ()))
        if revealed and (is_gone or losses.is_large(len(revealed), total, self.config.max_loss)):
            rows = counted(len(revealed), "row")
            cause = (
                f"no longer says of {rows} whether they are public; those and new ones must wait"
            )
            self._hold(cause, revealed | self.change.added, "opens")
        else:
            self.memory["states"] = sorted(table.state_keys())
