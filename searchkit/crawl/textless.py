"""Reports the sources whose pages mostly have no text, with the cause and the cure."""

from collections.abc import Iterator

from searchkit.crawl.render import chromium
from searchkit.errors import Error
from searchkit.store import crawl_status, reasons, sources
from searchkit.store.database import CrawlDb


def problems(
    db: CrawlDb, only: list[int] | None = None, no_browser: Error | None = None
) -> Iterator[Error]:
    """`no_browser` is what a crawl found when it wanted to render."""
    options = {record.id: record.options for record in sources.stored(db)}
    for row in crawl_status.mostly_textless(db):
        if only is not None and row["source"] not in only:
            continue
        cause, cure = reasons.explain(row["cause"], row["detail"]), reasons.CURES[row["cause"]]
        if row["cause"] == "script_shell":
            cure = _cure_of_shells(row["kind"], options[row["source"]].get("render"), no_browser)
        yield Error(
            f"{row['address']}: {row['bare']:,} of {row['pages']:,} pages have no text "
            f"(mostly: {cause})",
            cure,
            code="no_text",
        )


def _cure_of_shells(kind: str, mode: str | None, no_browser: Error | None) -> str:
    if kind == sources.FOLDER:
        return "serve the folder, and crawl its web address"
    if mode == "never":
        return "crawl it with --render auto"
    lack = no_browser or chromium.lacking_extra()
    return lack.cure if lack else "see to what `why URL` names, and crawl again"
