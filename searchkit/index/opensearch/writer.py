"""Publishes to the cluster. A run that is cut off goes on where its ledger ends."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass
from typing import Any

from searchkit.crawl.db.accepted import Differences
from searchkit.errors import SearchkitError
from searchkit.index.build import site as sites
from searchkit.index.build.analysing import Work, analyse
from searchkit.index.build.batching import works
from searchkit.index.build.job import REFRESH_SHARE, Job, Unsound
from searchkit.index.build.popularity import PageGraph
from searchkit.index.documents import pack
from searchkit.index.opensearch import bulk, mapping
from searchkit.index.opensearch.manifest import Ledger, Line, path_of
from searchkit.index.opensearch.store import ClusterShelf
from searchkit.index.sqlite import generations
from searchkit.layout import make_folder
from searchkit.storage import databases, versions
from searchkit.text import analysis

_BASIS = [analysis.version(), versions.CLUSTER]


@dataclass
class _Order:
    work: Work
    publisher: str
    popularity: list[int]
    aliases: list[list[str]]


def _parcel(order: _Order) -> tuple[list[bytes], list[Line], Counter[str]]:
    """This runs in worker processes."""
    changes, lines, words = [], [], Counter[str]()
    pages = zip(analyse(order.work), order.popularity, order.aliases, strict=True)
    for page, popularity, aliases in pages:
        source, listing = (
            mapping.page_source(page, order.publisher, popularity, aliases),
            page.listing,
        )
        changes.append(bulk.putting(source["id"], source))
        described = (listing.url, listing.host, listing.language, listing.type, popularity)
        lines.append(Line(*described, pack(" ".join(page.words)), listing.version))
        words.update(page.words)
    return changes, lines, words


class ClusterTarget:
    def __init__(self, shelf: ClusterShelf, stack: ExitStack, take_over: bool) -> None:
        self.shelf = shelf
        self.stack = stack
        if not take_over:
            shelf.check_is_own()
        builds = shelf.builds()
        shelf.cluster.is_patient = True
        self.live = next((name for name, is_live in builds.items() if is_live), None)
        note = shelf.summary_of(self.live) if self.live else None
        self.ledger = self._ledger_of(self.live) if note else None
        self.is_amending = bool(self.ledger and not self.ledger.get("stamp"))
        self.summary: dict[str, Any] | None = note["summary"] if self.ledger and note else None
        self.listed_in = str(self.ledger.path) if self.ledger else ""
        newest = max(builds, default=None)
        may_go_on = newest and newest != self.live and not shelf.has_lost_a_shard(newest)
        self.draft = self._ledger_of(newest) if may_go_on else None
        self.is_building = self.draft is not None

    def _ledger_of(self, build: str | None) -> Ledger | None:
        """If it is sound, of this release's making, and true of the build."""
        path = path_of(self.shelf.folder, build or "")
        if not build or not path.exists() or databases.fault_of(str(path), versions.LEDGER):
            return None
        ledger = self.stack.enter_context(closing(Ledger(self.shelf.folder, build)))
        return ledger if ledger.get("basis") == _BASIS and self._is_true(ledger) else None

    def _is_true(self, ledger: Ledger) -> bool:
        """The cluster may have been restored from a snapshot, or changed by hand."""
        shelf, build = self.shelf, ledger.build
        if stamp := ledger.get("stamp"):
            return bool(
                shelf.stamp_of(build) == stamp and shelf.count_pages(build) == ledger.count()
            )
        return shelf.deliveries(build) >= (ledger.get("deliveries") or 0)

    def build(self, job: Job) -> None:
        feed, ledger = job.feed, self.draft
        due = feed.differences(str(ledger.path)) if ledger else None
        # What was learned of the site when the draft was begun has to be still true of it.
        if not ledger or not due or _has_drifted(ledger, due, feed.count):
            ledger = self._begin(job)
            due = Differences([], feed.pages(), 0)
        self.shelf.await_replicas(ledger.build)
        graph = PageGraph(feed.pages())
        for page in graph.pages:
            graph.add_listed(feed.inbound(page)["sources"] or "")
        popularity = graph.popularity()
        try:
            self._send(job, ledger, due, lambda page, _: popularity[graph.numbers[page]])
        except Unsound:
            self.shelf.keep_only(self.live)
            raise SearchkitError(
                f"{self.shelf.cluster.name} has lost pages that it had taken, so nothing was "
                "published; check its health, and run this again"
            ) from None
        self.shelf.switch_to(ledger.build)
        self.shelf.keep_only(ledger.build, self.live)
        generations.drop_all(self.shelf.folder)

    def _begin(self, job: Job) -> Ledger:
        site = sites.survey(job.feed, job.workers)
        # The build before the live one goes first, so that the cluster needs room for only two.
        self.shelf.keep_only(self.live)
        make_folder(self.shelf.folder.ledgers, self.shelf.folder.data)
        ledger = Ledger(self.shelf.folder, self.shelf.begin_build())
        self.stack.enter_context(closing(ledger))
        ledger.set(basis=_BASIS, site=site.dumps(), size=job.feed.count)
        return ledger

    def amend(self, job: Job, differences: Differences) -> None:
        if (ledger := self.ledger) is None:
            raise Unsound
        self._send(job, ledger, differences, lambda _, url: ledger.popularity_of(url))
        generations.drop_all(self.shelf.folder)

    def _send(
        self, job: Job, ledger: Ledger, due: Differences, popularity_of: Callable[[int, str], int]
    ) -> None:
        shelf, build = self.shelf, ledger.build
        ledger.set(stamp=None)
        ledger.doubt(due.gone)
        done = 0
        orders = self._orders(job, ledger, due.coming, popularity_of)
        for changes, lines, words in job.workers.map(_parcel, orders):
            ledger.enter(lines, words)
            self._deliver(ledger, changes)
            ledger.confirm(lines)
            done += len(lines)
            job.progress(done, len(due.coming))
        while addresses := ledger.doubted():
            ids = (mapping.page_id(shelf.publisher, url) for url in addresses)
            self._deliver(ledger, map(bulk.deleting, ids))
            ledger.strike(addresses)
        while counts := ledger.unsent_words():
            self._deliver(ledger, (_word_change(*each) for each in counts))
            ledger.confirm_words(counts)
        shelf.refresh(build)
        if shelf.count_pages(build) != job.feed.count:
            raise Unsound
        # Only now, or a response from before the refresh could be cached as new.
        ledger.set(stamp=shelf.put_summary(build, job.summarise(ledger)))

    def _deliver(self, ledger: Ledger, changes: Iterable[bytes]) -> None:
        """Both sides count, so that a build which has gone back in time shows."""
        bulk.send(self.shelf.cluster, ledger.build, changes)
        count = (ledger.get("deliveries") or 0) + 1
        self.shelf.note_deliveries(ledger.build, count)
        ledger.set(deliveries=count)

    def _orders(
        self,
        job: Job,
        ledger: Ledger,
        pages: Sequence[int],
        popularity_of: Callable[[int, str], int],
    ) -> Iterator[_Order]:
        for work in works(job.feed, sites.Site.loads(ledger.get("site")), pages, 0):
            named = [(pages[each.id], each.row["url"]) for each in work.crawled]
            aliases = [job.feed.aliases_of(page) for page, _ in named]
            yield _Order(work, self.shelf.publisher, [popularity_of(*e) for e in named], aliases)


def _has_drifted(draft: Ledger, due: Differences, size: int) -> bool:
    outdated = len(due.gone) - draft.count_doubted()
    return bool(outdated + abs(size - draft.get("size")) > REFRESH_SHARE * size)


def _word_change(word: str, documents: int) -> bytes:
    if documents <= 0:
        return bulk.deleting(mapping.word_id(word))
    source = {"kind": mapping.WORD, "word": word, "documents": documents}
    return bulk.putting(mapping.word_id(word), source)
