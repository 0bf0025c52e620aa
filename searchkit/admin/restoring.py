"""Replaces an index with a backup."""

from dataclasses import dataclass
from pathlib import Path

from searchkit.admin import archive
from searchkit.admin.carry_over import Carried, Today, carry_over
from searchkit.admin.lifecycle import exclusive_use
from searchkit.errors import ClusterUnavailable
from searchkit.index import pause
from searchkit.layout import IndexFolder, make_folder
from searchkit.storage import locks
from searchkit.storage.files import scratch_folder
from searchkit.store import closing, maintenance
from searchkit.store.database import CrawlDb
from searchkit.store.embedding.setting import publish_stored
from searchkit.store.publishing import Publication, publish


@dataclass(frozen=True)
class Restoration:
    """The result of a restore: what was published, and the later removals that were `kept`."""

    publication: Publication
    kept: Carried
    warnings: list[str]


def restore(folder: IndexFolder, source: Path) -> Restoration:
    """Replace the index with the backup in `source`, and publish it."""
    source.stat()  # so that a typo in its name makes no data folder
    warnings = []
    make_folder(folder.data, folder.data)
    with scratch_folder(folder.data, "restore", adopted=True) as work:
        name, proposals = archive.unpack(source, work)
        if archive.keep_storage(work, folder, is_another=name != folder.name):
            warnings.append(
                f"the backup's storage.cnf is now storage.cnf{archive.SET_ASIDE}, "
                f"so that this cannot replace what '{name}' has published"
            )
        if archive.withdraw_openings(work, folder):
            warnings.append("the Public lines of the backup's access.cnf are now comments")
        make_folder(folder.path, folder.data)
        with exclusive_use(folder):
            with maintenance.exclusive(folder) as live, locks.publish_lock(folder):
                with CrawlDb(archive.unpacked(work)) as restored:
                    carried = carry_over(Today(live, folder.overlay_db), restored)
                maintenance.replace(folder, live, work / "crawl.db")
                archive.put_in_place(work, folder, proposals)
            pause.resume(folder)
            try:
                with CrawlDb(folder) as db:
                    Path(folder.vectors).unlink(missing_ok=True)
                    is_earlier = bool(db.setting("unprotected"))
                    publication = publish(db, rebuild=True, take_over=True)
                    publish_stored(db)
                    warnings += map(str, closing.closed_by_default(db)) if is_earlier else ()
                    return Restoration(publication, carried, warnings)
            except ClusterUnavailable as error:
                raise ClusterUnavailable(
                    f"the backup is restored, but {error.cause}",
                    "only `index --rebuild` will show it",
                ) from None
