"""Tells the operator which pages the defaults have closed, and which rules close nothing."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from searchkit import urls
from searchkit.config.access import Rule, read_access
from searchkit.errors import Error
from searchkit.logs import counted
from searchkit.readers import BEHIND_LOGIN, PRIVATE_FILE, limits_on, protection_in
from searchkit.store import protections
from searchkit.store.database import CrawlDb
from searchkit.store.schema import GUARDED

MOST_LINES = 3
# Credentials and a private file are a stored protection's only values that are true.
_HAS_DEFAULT = "instr(protection, ':true')"


@dataclass(frozen=True)
class Closed:
    """The pages that one default closes, with the `lines` of access.cnf that would open them."""

    default: str  # "credentials" or "private_file"
    pages: int
    lines: list[str]

    def __str__(self) -> str:
        pages = counted(self.pages, "page")
        if self.default == "credentials":
            cause = f"Only signed-in users can find {pages} fetched with credentials"
        else:
            cause = f"Only the shell can find {pages} whose file fewer may read than its folder"
        lines = ", ".join(f"`{line}`" for line in self.lines[:MOST_LINES])
        more = " and the like" if len(self.lines) > MOST_LINES else ""
        return f"{cause}. To open that to all, write in access.cnf: {lines}{more}"


def closed_by_default(db: CrawlDb, only: Iterable[str] | None = None) -> list[Closed]:
    """Return what each default closes, of all documents or of those at `only` these addresses."""
    access, by_default = read_access(db.folder), {BEHIND_LOGIN: list[str](), PRIVATE_FILE: []}
    query = f"SELECT url, protection FROM pages JOIN documents ON page = id WHERE {_HAS_DEFAULT}"
    pages: Iterable[tuple[str, str]]
    if only is None:
        pages = db.execute(query + f" AND {GUARDED}")
    else:
        pages = ((url, protections.of_page(db, url)) for url in only)
    for url, stored in pages:
        for limit in by_default.keys() & limits_on(url, protection_in(stored), access):
            by_default[limit].append(url)
    behind_login, private = by_default.values()
    hosts = sorted({urls.origin_of(url) + "/" for url in behind_login})
    found = [
        Closed("credentials", len(behind_login), [f"Public {host}" for host in hosts]),
        Closed(
            "private_file",
            len(private),
            [f"Public {url}" for url in sorted(private)[: MOST_LINES + 1]],
        ),
    ]
    return [closed for closed in found if closed.pages]


def idle_rules(db: CrawlDb) -> Iterator[Error]:
    """Yield an error for each `Restrict` that decides about no page. It protects nothing."""
    access = read_access(db.folder)
    idle = dict.fromkeys(rule for rule in access.rules if rule.statement.key == "Restrict")
    if not (idle and db.has_documents()):
        return
    earlier: dict[Rule, Rule] = {}  # for a rule that fits, one that comes before it
    for url, stored in db.execute("SELECT url, protection FROM pages WHERE outcome != 'not_found'"):
        for address in protection_in(stored).all_addresses(url):
            if fitting := access.rules_fitting(address):
                idle.pop(fitting[0], None)
                earlier |= dict.fromkeys(fitting[1:], fitting[0])
        if not idle:
            return
    for rule in idle:
        if first := earlier.get(rule):
            yield rule.statement.error(
                f"{rule} decides about no page, since {first} fits first", "move it up"
            )
        else:
            yield rule.statement.error(f"{rule} fits no page", "correct its prefix, or remove it")


def closes_any(db: CrawlDb) -> bool:
    """Return False if no default can close any page."""
    return next(protections.guarded(db), None) is not None
