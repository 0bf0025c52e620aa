"""Holds back a crawl that would lose a large share of a host's pages."""

import time
from dataclasses import dataclass

from searchkit.config.spider import SpiderConfig
from searchkit.errors import Error
from searchkit.extract.dates import DAY
from searchkit.store import pages, reconcile
from searchkit.store.database import CrawlDb
from searchkit.store.reasons import REASONS

FEW = 5
# The cure for a hold that is reported by anything but the crawl that caused it.
FORCE_A_CRAWL = "if the change is meant, run `crawl` with --force"


@dataclass(frozen=True)
class Hold:
    """A site whose old pages were kept, because a crawl would have lost too many of them.

    `pages` of the host's `documents` would be lost, or are failing. `earlier` counts those lost in
    recent crawls, and `cause` is the key of the main reason. `host` is empty for a folder that has
    no web address.
    """

    host: str
    pages: int
    documents: int
    earlier: int
    cause: str
    failing: bool  # the pages fail transiently, and are not lost yet

    def __str__(self) -> str:
        verb = "cannot be fetched" if self.failing else "would be dropped or blanked"
        earlier = f", after {self.earlier} lost lately" if self.earlier and not self.failing else ""
        return (
            f"{self.host or 'the folder'}: {self.pages} of {self.documents} pages {verb}{earlier} "
            f"(mostly: {REASONS[self.cause]}); the old pages are kept"
        )

    def error(self, cure: str = "if the change is meant, run again with --force") -> Error:
        return Error(str(self), cure, code="mass_loss")


def is_large(lost: int, total: int, percent: float) -> bool:
    """Return True if losing `lost` of `total` pages calls for a hold.

    On a tiny site a few pages are a large share, so there it takes more than half.
    """
    share = lost / total
    return lost > 1 and share * 100 > percent and (lost >= FEW or share > 0.5)


def accept_or_hold(
    db: CrawlDb, config: SpiderConfig, forced_hosts: set[str]
) -> tuple[list[Hold], int]:
    """Reconcile the documents, and return the holds and how many pages a changed rule removed.

    Call with the publish lock held and a transaction open.
    """
    reconciliation = reconcile.Reconciliation(db)
    dropped = reconciliation.count_excused()
    holds = _holds(reconciliation, config)
    if failing := [hold for hold in holds if hold.failing and hold.host in forced_hosts]:
        for hold in failing:
            pages.give_up_on_failing(db, hold.host)
        reconciliation = reconcile.Reconciliation(db)
    for host in forced_hosts:
        reconciliation.accept_losses(host)
    holds = [hold for hold in holds if hold.host not in forced_hosts]
    for hold in holds:
        if not hold.failing:
            reconciliation.hold(hold.host)
    reconciliation.apply(defer_losses=False)
    db.set("holds", "\n".join(map(str, holds)))
    return holds, dropped


def last_holds(db: CrawlDb) -> list[str]:
    """Return a message, with its cure, for each hold of the last reconciliation."""
    return [f"{line}; {FORCE_A_CRAWL}" for line in db.setting("holds").splitlines()]


def _holds(reconciliation: reconcile.Reconciliation, config: SpiderConfig) -> list[Hold]:
    holds = []
    since = time.time() - config.loss_window_days * DAY
    for row in reconciliation.losses_by_host(since):
        host, documents, lost, earlier = row["host"], row["documents"], row["lost"], row["earlier"]
        if lost and is_large(lost + earlier, documents + earlier, config.max_loss):
            holds.append(Hold(host, lost, documents, earlier, row["cause"], False))
        elif is_large(row["failing"], documents, config.max_loss):
            holds.append(Hold(host, row["failing"], documents, earlier, row["failure"], True))
    return holds
