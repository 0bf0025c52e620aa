"""Manages this publisher's indexes in the cluster. Nothing here can name another publisher's."""

import os
import re
import secrets
from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property
from hashlib import sha1
from pathlib import Path

from searchkit.config.storage import NAME, StorageConfig
from searchkit.errors import ConfigError, Error, NotOwn
from searchkit.index import pause
from searchkit.index.opensearch import mapping, queries, state
from searchkit.index.opensearch.cluster import Cluster, Json, Refused, putting
from searchkit.index.opensearch.mapping import DELIVERIES, OVERLAY, SUMMARY
from searchkit.index.overlay import Removal
from searchkit.layout import IndexFolder, write_text
from searchkit.storage import files, formats

REPLICA_PATIENCE = 60


class ClusterStore:
    """The `IndexStore` of the OpenSearch backend: see index/interfaces.py."""

    backend, name = "opensearch", "the cluster's index"

    def __init__(self, folder: IndexFolder, config: StorageConfig) -> None:
        self.folder = folder
        self.config = config
        self.cluster = Cluster(config)

    def close(self) -> None:
        self.cluster.close()

    @cached_property
    def publisher(self) -> str:
        """The default is random: two machines with one host name would replace each other."""
        if not self.config.publisher:
            _draw_once(self.folder, "publisher")
        return known_publisher(self.folder, self.config)

    @property
    def _prefix(self) -> str:
        return f"{self.config.alias}.{self.publisher}."

    def builds(self) -> dict[str, bool]:
        """Return this publisher's builds, oldest first, each with True if it is live."""
        found = self.cluster.call("GET", f"/{self._prefix}*/_alias")
        our_names = re.compile(re.escape(self._prefix) + r"[0-9]+-[0-9a-f]+")
        names = sorted(filter(our_names.fullmatch, found))
        return {name: self.config.alias in found[name]["aliases"] for name in names}

    def live(self) -> str | None:
        return next((name for name, is_live in self.builds().items() if is_live), None)

    @cached_property
    def _folder_id(self) -> str:
        """Tells this folder's builds from those of any other.

        Another folder has the same publisher name if it has a copy of storage.cnf or of a backup.
        """
        return sha1(_draw_once(self.folder, "folder-mark").read_bytes().strip()).hexdigest()[:8]

    def _is_own(self, build: str) -> bool:
        return build.rpartition("-")[2].startswith(self._folder_id)

    def check_is_own(self, build: str | None = None) -> None:
        """Raise NotOwn if the build came from another folder.

        The default is the newest build, so that an interrupted takeover can go on.
        """
        build = build or max(self.builds(), default=None)
        if build and not self._is_own(build):
            raise NotOwn(
                f"{self.cluster.name} has pages of the publisher {self.publisher} that did not "
                f"come from {self.folder.path}",
                "name another Publisher in storage.cnf, or replace them with `index --rebuild`",
            )

    def summary_of(self, index: str) -> Json | None:
        """Return the note with the `summary` and its `stamp`. An unfinished build has none."""
        return next(iter(state.notes_in(self.cluster, index)), None)

    def stamp_of(self, build: str) -> str | None:
        return str(note["stamp"]) if (note := self.summary_of(build)) else None

    def note_deliveries(self, build: str, count: int) -> None:
        note = putting(DELIVERIES, {"kind": DELIVERIES, "count": count})
        self.cluster.send(build, [note])

    def deliveries(self, build: str) -> int:
        """Return how many deliveries the build has taken. Reading by id needs no refresh."""
        (note,) = self.cluster.call("POST", f"/{build}/_mget", {"ids": [DELIVERIES]})["docs"]
        return int(note.get("_source", {}).get("count", 0))

    def count_pages(self, build: str) -> int:
        body = queries.counting(queries.EVERY_PAGE)
        return queries.count_in(self.cluster.search(build, body))

    def _create(self, index: str, shards: int) -> None:
        try:
            self.cluster.call("PUT", f"/{index}", mapping.index_body(self.config, shards))
        except Refused as refusal:
            if "resource_already_exists_exception" not in refusal.trouble.types:  # from a retry
                raise

    def begin_build(self) -> str:
        numbers = [int(name[len(self._prefix) :].partition("-")[0]) for name in self.builds()]
        ending = self._folder_id + secrets.token_hex(4)
        build = f"{self._prefix}{max(numbers, default=0) + 1:08}-{ending}"
        self._create(build, self.config.shards)
        return build

    def _health(self, build: str, options: str = "") -> Json:
        return dict(self.cluster.call("GET", f"/_cluster/health/{build}?{options}"))

    def await_replicas(self, build: str) -> None:
        """Wait for the build's replicas to start, if the cluster has the nodes for them.

        A shard whose node dies before its replica has started is lost for good.
        """
        replicas = 1 if self.config.replicas is None else self.config.replicas
        if self._health(build)["number_of_data_nodes"] > replicas:
            seconds = min(REPLICA_PATIENCE, self.config.bulk_timeout / 2)
            try:
                self._health(build, f"wait_for_status=green&timeout={seconds * 1000:.0f}ms")
            except Refused as refusal:
                if refusal.trouble.status != 408:  # with no room for them, it goes on without
                    raise

    def has_lost_a_shard(self, build: str) -> bool:
        return bool(self._health(build)["status"] == "red")

    def refresh(self, index: str) -> None:
        """Make what was sent searchable.

        A shard copy that this misses is out of the cluster, and is refreshed when it comes back.
        """
        self.cluster.call("POST", f"/{index}/_refresh")

    def put_note(self, index: str, kind: str, stamp: str, **contents: object) -> None:
        heading = {"kind": kind, "publisher": self.publisher, "format": formats.CLUSTER}
        note = putting(kind, heading | {"stamp": stamp, **contents})
        self.cluster.send(index, [note])
        self.refresh(index)

    def switch_to(self, build: str) -> None:
        """Move the alias to this build atomically, so a search sees one build or the other."""
        alias = self.config.alias
        others = [name for name, is_live in self.builds().items() if is_live and name != build]
        actions = [
            {"remove": {"index": name, "alias": alias, "must_exist": False}} for name in others
        ]
        self.cluster.call("POST", "/_aliases", {"actions": [*actions, self._joining(build)]})

    def _joining(self, index: str) -> Json:
        return {"add": {"index": index, "alias": self.config.alias}}

    def keep_only(self, *kept: str | None) -> None:
        """Delete this publisher's other builds, and their manifests."""
        for build in self.builds().keys() - set(kept):
            self.cluster.call("DELETE", f"/{build}?ignore_unavailable=true")
        for path in Path(self.folder.manifests).glob("*"):
            if path.stem not in kept:
                path.unlink()

    def fault(self) -> str:
        if not Path(self.folder.crawl_db).exists():
            return "" if state.notes_in(self.cluster, self.config.alias) else "missing"
        live = self.live()
        if not (note := live and self.summary_of(live)):
            return "damaged" if live else "missing"
        return "outdated" if note["format"] < formats.CLUSTER else ""

    def roll_back(self) -> None:
        self.check_is_own()
        live, builds = self.live(), list(self.builds())
        before = builds[: builds.index(live) if live else 0]
        earlier = [old for old in before if self._is_own(old) and self._is_readable(old)]
        if not earlier:
            raise Error(
                f"index '{self.folder.name}' has no earlier build in {self.cluster.name}",
                "there, only a rebuild can be undone",
            )
        pause.pause(self.folder, earlier[-1])
        self.switch_to(earlier[-1])
        self.keep_only(earlier[-1])

    def _is_readable(self, build: str) -> bool:
        note = self.summary_of(build)
        return bool(note and note["format"] == formats.CLUSTER)

    def relink_paused(self) -> None:
        self.check_is_own()
        build = pause.paused_at(self.folder)
        if build not in self.builds() or not self.summary_of(build):
            raise Error(
                "the index that was rolled back to is gone", "`index` publishes the newest pages"
            )
        self.switch_to(build)

    def erase(self, removals: Sequence[Removal]) -> bool:
        """A cluster keeps a deleted page on its disks for as long as it pleases."""
        return False

    def drop_earlier(self) -> None:
        self.keep_only(self.live())

    def delete(self) -> None:
        if known_publisher(self.folder, self.config):
            self.check_is_own()
            self.keep_only()
            self._drop_overlay()

    def _drop_overlay(self) -> None:
        self.cluster.call("DELETE", f"/{self._prefix}{OVERLAY}?ignore_unavailable=true")

    def show_overlay(self) -> bool:
        self.check_is_own(self.live())
        notes = state.notes_in(self.cluster, self.config.alias, whole=False)
        shown = [note["stamp"] for note in notes if note["stamp"].startswith(self.publisher + " ")]
        if not Path(self.folder.overlay_db).exists():
            if shown:  # left by the machine whose place this one has taken
                self._drop_overlay()
            return bool(shown)
        file = Path(self.folder.overlay_db).read_bytes()
        index, stamp = self._prefix + OVERLAY, f"{self.publisher} {sha1(file).hexdigest()}"
        if stamp in shown:
            return False
        self._create(index, 1)
        self.put_note(index, OVERLAY, stamp, file=mapping.as_text(file))
        self.cluster.call("POST", "/_aliases", {"actions": [self._joining(index)]})
        return True

    def put_summary(self, build: str, summary: Json) -> str:
        """Store the build's summary, and return its new stamp."""
        stamp = secrets.token_hex(8)
        self.put_note(build, SUMMARY, stamp, summary=summary)
        return stamp


def known_publisher(folder: IndexFolder, config: StorageConfig) -> str:
    """Return this machine's publisher name, or an empty string if it has none yet."""
    path = Path(folder.file("publisher"))
    if config.publisher or not path.exists():
        return config.publisher
    name = path.read_text("utf-8-sig", "replace").strip()
    if not re.fullmatch(NAME, name):
        raise ConfigError(f"{path} is damaged", "name this machine's Publisher in storage.cnf")
    return name


def _draw_once(folder: IndexFolder, name: str) -> Path:
    """Return the path of a file with a random token, creating it if it is missing."""
    path = Path(folder.file(name))
    if not path.exists():
        draft = path.with_suffix(f".{secrets.token_hex(4)}.tmp")
        write_text(str(draft), secrets.token_hex(6) + "\n")
        files.sync(draft)
        with suppress(FileExistsError):  # another was quicker
            os.link(draft, path)
        draft.unlink()
    return path
