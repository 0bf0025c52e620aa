"""Gives each document the label of its source, which becomes its field `source`."""

import json
from collections.abc import Iterable

from searchkit import urls
from searchkit.errors import UsageError
from searchkit.extract.rows.addresses import OWN_URL, Pattern
from searchkit.store import changes, sources
from searchkit.store.database import CrawlDb
from searchkit.store.sources import SourceRecord

LONGEST = 60


def checked(label: str | None) -> str | None:
    if label and not (label.isprintable() and len(label) <= LONGEST):
        raise UsageError(f"{label!r} cannot be a label", f"give up to {LONGEST} characters")
    return label and " ".join(label.split())


def _precedence(source: SourceRecord) -> tuple[bool, int]:
    """Of two sources that reach a page, a table goes first, and then the one that starts deeper."""
    return source.kind != sources.PUSH, -len(_start_of(source))


def _start_of(source: SourceRecord) -> str:
    if source.kind == sources.START:
        return urls.origin_of(source.home) + source.bounding_path
    return source.base if source.kind == sources.FOLDER else source.options.get("url", OWN_URL)


def _could_have(source: SourceRecord, url: str) -> bool:
    start = _start_of(source)
    return Pattern(start).fits(url) if source.kind == sources.PUSH else url.startswith(start)


def update(db: CrawlDb, pages: Iterable[int] | None = None) -> None:
    """Bring the labels of these pages, or of all, in line with their sources.

    A page that was only pushed gets the label of a source that could have brought it.
    """
    if not db.value(
        "SELECT EXISTS (SELECT 1 FROM labels) OR EXISTS "
        "(SELECT 1 FROM sources WHERE json_extract(options, '$.label') != '')"
    ):
        return
    labelled = sorted(filter(lambda s: s.options.get("label"), sources.stored(db)), key=_precedence)
    place_of = {source.id: place for place, source in enumerate(labelled)}

    def label_of(url: str, holders: str, is_only_pushed: bool) -> str:
        places = [place_of[source] for source in json.loads(holders) if source in place_of]
        fitting = [labelled[min(places)]] if places else []
        if is_only_pushed and not fitting:
            fitting = [source for source in labelled if _could_have(source, url)]
        return str(fitting[0].options["label"]) if fitting else ""

    query = f"""
        SELECT d.page, coalesce(l.label, ''), p.url, json_group_array(s.id),
            min(s.address IN ('{sources.GIVEN}', '{sources.FETCHED}'))
        FROM documents d JOIN pages p ON p.id = d.page LEFT JOIN labels l ON l.page = d.page
        JOIN claims k ON k.page = d.page AND k.state != 'refused' AND k.indexable
        JOIN sources s ON s.id = k.source
        {"" if pages is None else "WHERE d.page IN ?"} GROUP BY d.page
    """
    rows = db.execute(query) if pages is None else db.among(query, pages)
    changed = {page: new for page, old, *facts in rows if (new := label_of(*facts)) != old}
    db.among("DELETE FROM labels WHERE page IN ?", changed)
    given = ((page, label) for page, label in changed.items() if label)
    db.connection.executemany("INSERT INTO labels VALUES (?, ?)", given)
    changes.note_documents(db, changed)
