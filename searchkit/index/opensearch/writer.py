"""Publishes to the cluster. An interrupted run resumes where its manifest ends."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from contextlib import ExitStack, closing
from functools import partial
from typing import Any

from searchkit.core.buffers import pack_pieces, sealed
from searchkit.core.dictionary import Dictionary
from searchkit.core.merging import Merger
from searchkit.core.phrases import coordinates
from searchkit.core.postings import hits_in
from searchkit.errors import Error
from searchkit.index import schema
from searchkit.index.build import site as sites
from searchkit.index.build.analysing import invert
from searchkit.index.build.entries import IndexEntry, new_entries
from searchkit.index.build.revision import revision
from searchkit.index.build.site import PageGraph
from searchkit.index.documents import COLUMNS
from searchkit.index.feed import REFRESH_SHARE, Differences, Feed, Job, Unsound
from searchkit.index.opensearch import mapping
from searchkit.index.opensearch.cluster import Json, deleting, putting
from searchkit.index.opensearch.manifest import Manifest, ManifestRow, path_of
from searchkit.index.opensearch.store import ClusterStore
from searchkit.layout import make_folder
from searchkit.storage import databases, formats
from searchkit.storage.packing import pack


def _parcel(
    publisher: str, batch: list[tuple[sites.Order, int]]
) -> tuple[list[bytes], list[ManifestRow], Counter[str]]:
    """Return a batch's bulk actions, manifest rows and word counts. This runs in a worker."""
    changes, rows, words = [], [], Counter[str]()
    for (_, new, surroundings, twin), popularity in batch:
        (entry,) = new_entries([(0, new, surroundings, twin)])
        source, header = page_source(entry, publisher, popularity), entry.header
        changes.append(putting(source["id"], source))
        rows.append(
            ManifestRow(
                url=header.url,
                host=header.host,
                language=header.language,
                type=header.type,
                popularity=popularity,
                words=pack(" ".join(source["words"]).encode()),
                version=header.version,
            )
        )
        words.update(source["words"])
    return changes, rows, words


class ClusterWriter:
    """The `IndexWriter` of the OpenSearch backend: see index/feed.py."""

    def __init__(self, store: ClusterStore, stack: ExitStack, take_over: bool) -> None:
        self.store = store
        self.stack = stack
        if not take_over:
            store.check_is_own()
        builds = store.builds()
        store.cluster.is_patient = True
        self.live = next((name for name, is_live in builds.items() if is_live), None)
        note = store.summary_of(self.live) if self.live else None
        self.manifest = self._manifest_of(self.live) if note else None
        self.is_amending = bool(self.manifest and not self.manifest.get("stamp"))
        self.summary: dict[str, Any] | None = note["summary"] if self.manifest and note else None
        newest = max(builds, default=None)
        may_go_on = newest and newest != self.live and not store.has_lost_a_shard(newest)
        self.draft = self._manifest_of(newest) if may_go_on else None
        self.is_building = self.draft is not None

    def _manifest_of(self, build: str | None) -> Manifest | None:
        """Return the build's manifest if it is sound, compatible and still accurate."""
        path = path_of(self.store.folder, build or "")
        if not build or not path.exists() or databases.fault_of(str(path), formats.MANIFEST):
            return None
        manifest = self.stack.enter_context(closing(Manifest(self.store.folder, build)))
        return manifest if manifest.get("basis") == revision() and self._is_true(manifest) else None

    def _is_true(self, manifest: Manifest) -> bool:
        """Return True if the manifest agrees with its build in the cluster.

        The cluster may have been restored from a snapshot, or changed by hand.
        """
        store, build = self.store, manifest.build
        if stamp := manifest.get("stamp"):
            return bool(
                store.stamp_of(build) == stamp and store.count_pages(build) == manifest.count()
            )
        return store.deliveries(build) >= (manifest.get("deliveries") or 0)

    def differences(self, feed: Feed) -> Differences:
        if self.manifest is None:
            raise Unsound
        return feed.differences(str(self.manifest.path))

    def build(self, job: Job) -> None:
        feed, manifest = job.feed, self.draft
        due = feed.differences(str(manifest.path)) if manifest else None
        # An unfinished build is resumed only if its survey of the site still holds.
        if not manifest or not due or _has_drifted(manifest, due, feed.count):
            manifest = self._begin(job)
            due = Differences([], feed.pages(), 0)
        self.store.await_replicas(manifest.build)
        graph = PageGraph(feed.pages())
        for links in feed.inbound(graph.pages):
            graph.add(links)
        popularity = graph.popularity()
        try:
            self._send(job, manifest, due, lambda page, _: popularity[graph.numbers[page]])
        except Unsound:
            self.store.keep_only(self.live)
            raise Error(
                f"{self.store.cluster.name} has lost pages that it had taken, so nothing was "
                "published",
                "check its health, and run this again",
            ) from None
        self.store.switch_to(manifest.build)
        self.store.keep_only(manifest.build, self.live)

    def _begin(self, job: Job) -> Manifest:
        site = sites.survey(job.feed, job.workers)
        # The build before the live one goes first, so that the cluster needs room for only two.
        self.store.keep_only(self.live)
        make_folder(self.store.folder.manifests, self.store.folder.data)
        manifest = Manifest(self.store.folder, self.store.begin_build())
        self.stack.enter_context(closing(manifest))
        manifest.set(basis=revision(), site=site.dumps(), size=job.feed.count)
        return manifest

    def amend(self, job: Job, differences: Differences) -> None:
        if (manifest := self.manifest) is None:
            raise Unsound
        self._send(job, manifest, differences, lambda _, url: manifest.popularity_of(url))

    def _send(
        self,
        job: Job,
        manifest: Manifest,
        due: Differences,
        popularity_of: Callable[[int, str], int],
    ) -> None:
        store, build = self.store, manifest.build
        manifest.set(stamp=None)
        manifest.doubt(due.gone)
        done = 0
        batches = sites.batches(job.feed, sites.Site.loads(manifest.get("site")), due.coming, 0)
        orders = (
            [(order, popularity_of(order[1].page, order[1].url)) for order in batch]
            for batch in batches
        )
        parcel = partial(_parcel, store.publisher)
        for changes, rows, words in job.workers.map(parcel, orders):
            manifest.enter(rows, words)
            self._deliver(manifest, changes)
            manifest.confirm(rows)
            done += len(rows)
            job.progress(done, len(due.coming))
        while addresses := manifest.doubted():
            ids = (mapping.page_id(store.publisher, url) for url in addresses)
            self._deliver(manifest, map(deleting, ids))
            manifest.strike(addresses)
        while counts := manifest.unsent_words():
            self._deliver(manifest, (_word_change(*count) for count in counts))
            manifest.confirm_words(counts)
        store.refresh(build)
        if store.count_pages(build) != job.feed.count:
            raise Unsound
        # Only now, or a response from before the refresh could be cached as new.
        manifest.set(stamp=store.put_summary(build, job.summarise(manifest.counts_by)))

    def _deliver(self, manifest: Manifest, changes: Iterable[bytes]) -> None:
        """Send changes, and count the delivery both in the build and in its manifest.

        The counts reveal a build that has been restored to an earlier state.
        """
        self.store.cluster.send(manifest.build, changes)
        count = (manifest.get("deliveries") or 0) + 1
        self.store.note_deliveries(manifest.build, count)
        manifest.set(deliveries=count)


def _has_drifted(draft: Manifest, due: Differences, size: int) -> bool:
    """Return True if the site has changed too much for an unfinished build to be resumed."""
    outdated = len(due.gone) - draft.count_doubted()
    return bool(outdated + abs(size - draft.get("size")) > REFRESH_SHARE * size)


def _word_change(word: str, documents: int) -> bytes:
    if documents <= 0:
        return deleting(mapping.word_id(word))
    source = {"kind": mapping.WORD, "word": word, "documents": documents}
    return putting(mapping.word_id(word), source)


_FIELD_NAMES = list(schema.NUMBER_OF)
# Of a page. Lucene stores each as a frequency of up to 34,558, and adds those up in 31 bits.
MOST_FEATURES = 62_000


def page_source(page: IndexEntry, publisher: str, popularity: int) -> Json:
    run, [(_, parts)] = invert([[page]])
    header, merger = page.header, Merger([run], 0)
    blocks = [data for _, data in merger]
    dictionary, prefix = (
        Dictionary(merger.root(), blocks.__getitem__),
        schema.term_key(header.stemmer),
    )
    features, placed = {}, defaultdict[int, list[tuple[int, str]]](list)
    for key in dictionary.starting(prefix):
        term = key.key.removeprefix(prefix).decode()
        for _, field, impact in key.impacts():
            features[mapping.feature(header.stemmer, term, _FIELD_NAMES[field])] = impact
        for lane, coordinate in coordinates(hits_in([key], header.id, 0)):
            placed[lane].append((coordinate, term))
    words = schema.value_key("words")
    return {
        **dict(zip(COLUMNS, header.row(), strict=True)),
        **{
            name: sorted(set(values))
            for name, values in page.keywords.items()
            if name not in ("host", "page", schema.ADDRESS)
        },
        "words": sorted(dictionary.counts(words, len(words))),
        "numbers": [{"name": n, "value": v} for n, v in page.numbers if n not in schema.NUMBERS],
        "id": mapping.page_id(publisher, header.url),
        "kind": mapping.PAGE,
        "publisher": publisher,
        "popularity": popularity,
        "parts": [mapping.as_text(sealed(*part)) for part in enumerate(parts)],
        "hits": mapping.as_text(sealed(0, pack_pieces([merger.root(), *blocks]))),
        "holds": {name: _in_order(placed, schema.NUMBER_OF[name]) for name in schema.POSITIONAL},
        "linked": [name for name in features if name.startswith("linked:")],
        "strength": _strongest(features),
    }


def _strongest(features: dict[str, int]) -> dict[str, int]:
    """Return those that the cluster can take. The page still matches the terms of the others."""
    if len(features) <= MOST_FEATURES:
        return features
    ranked = sorted(features, key=lambda name: (not name.startswith("text:"), -features[name]))
    return {name: features[name] for name in ranked[:MOST_FEATURES]}


def _in_order(placed: dict[int, list[tuple[int, str]]], field: int) -> str:
    """Return a field's terms and then its variants, with a bar wherever no phrase may cross."""
    terms = []
    for lane in (2 * field, 2 * field + 1):
        last = -2
        for coordinate, term in sorted(placed.get(lane, ())):
            terms.append(term if coordinate == last + 1 else f"| {term}")
            last = coordinate
    return " ".join(terms)
