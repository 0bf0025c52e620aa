"""Works out which documents the fetched pages amount to, and which would be lost.

The work is done in temporary tables: `wanted` (the future documents), `folded` (addresses that
stand for one of them), `heirs` (what replaces each text that has vanished), `lost` (today's
documents that would go or be blanked) and `held` (hosts that keep their old documents).
"""

import sqlite3
import time
from array import array

from searchkit.config.access import read_access
from searchkit.readers import audience_of
from searchkit.store import changes, labels, links, protections, removals
from searchkit.store.database import LIVE_ENTRY, CrawlDb
from searchkit.text import editions
from searchkit.text.languages import language_code, language_folder

LONGEST_CHAIN = 12
# A canonical link that this many differently titled pages share is a template's mistake.
MISTAKEN_CANONICAL = 4
# A shorter text may well be rewritten to a quarter of its length.
SHORT_TEXT = 200


_TEMPORARY = """
    wanted (page INTEGER PRIMARY KEY,
        content, docsets, fingerprint, length, canonical, title, shape, audience, alternates);
    folded (page INTEGER PRIMARY KEY, document INTEGER, reason);
    heirs (page INTEGER PRIMARY KEY, host, old_shape, old_length, heir, shape, length);
    lost (page INTEGER PRIMARY KEY, url, host, length, cause, excused);
    held (host TEXT PRIMARY KEY)
"""


def _edition_age(url: str) -> str:
    """Return a text that sorts an address with no edition first, and then the current one."""
    names = (editions.name_of(folder) for _, folder, _ in editions.folders_in(url))
    ages = (editions.age_of(name) for name in names if not name.isdigit())
    return "".join(f"{10_000 + number:05}" for age in ages for number in age)


def _is_untranslated(url: str, language: str) -> bool:
    """Return True for a copy that is filed under, or declares, another language than its text's."""
    folder = language_folder(url)
    is_misfiled = folder and language and language_code(folder[1]) != language_code(language)
    return "+" in language or bool(is_misfiled)


class Reconciliation:
    """A planned change to the documents. Creating it makes the plan, and `apply` writes it."""

    def __init__(self, db: CrawlDb) -> None:
        self.db = db
        self._access = read_access(db.folder)
        for table in _TEMPORARY.split(";"):
            db.execute(f"DROP TABLE IF EXISTS temp.{table.split()[0]}")
            db.execute(f"CREATE TEMP TABLE {table}")
        db.execute("CREATE INDEX temp.wanted_by_fingerprint ON wanted (fingerprint)")
        db.execute("CREATE INDEX temp.folded_by_document ON folded (document)")
        protections.note_redirects(db)
        self._find_wanted()
        self._fold_redirects()
        self._fold_canonicals()
        self._fold_copies()
        self._shorten_chains()
        self._find_heirs()
        self._find_lost()
        self._excuse_operators_changes()

    def _find_wanted(self) -> None:
        """Only pages with one audience are folded together, or some would lose the page."""
        numbers: dict[object, int] = {}
        by_protection: dict[str, int] = {}  # with no rules, the address does not matter

        def audience(url: str, protection: str) -> int:
            if protection in by_protection:
                return by_protection[protection]
            number = numbers.setdefault(audience_of(url, [protection], self._access), len(numbers))
            if not self._access.rules:
                by_protection[protection] = number
            return number

        self.db.connection.create_function("audience", 2, audience)
        self.db.execute(
            f"""
            INSERT INTO wanted
            SELECT p.id, c.id, max(k.docsets), c.fingerprint, c.length, c.canonical, c.title,
                c.shape, audience(p.url, p.protection), max(k.alternates)
            FROM claims k JOIN sources s ON s.id = k.source
            JOIN pages p ON p.id = k.page JOIN contents c ON c.id = p.content
            WHERE {LIVE_ENTRY} AND k.indexable AND c.unfit = ''
            AND p.id NOT IN ({removals.BLOCKED_PAGES})
            GROUP BY k.page
            """
        )

    def _fold_redirects(self) -> None:
        self.db.execute(
            "INSERT INTO folded SELECT id, target, 'redirect' FROM pages WHERE target IS NOT NULL"
        )
        # Links name a folder, where a crawl of files knows only its index page.
        self.db.execute(
            """
            INSERT OR IGNORE INTO folded SELECT folder.id, file.id, 'folder_index'
            FROM pages folder JOIN pages file ON file.url = rtrim(folder.url, '/') || '/index.html'
            WHERE folder.outcome IS NULL AND file.etag LIKE 'file %'
            """
        )

    def _fold_canonicals(self) -> None:
        """Fold pages into their canonical target, if that is itself a document."""
        rows = self.db.execute(
            """
            WITH pointing AS (
                SELECT w.page, w.title, w.shape, w.audience,
                    coalesce(f.document, w.canonical) AS target,
                    p.url LIKE '%://' || p.host || '/?%' OR p.url LIKE '%/index.%' AS homepage
                FROM wanted w JOIN pages p ON p.id = w.page
                LEFT JOIN folded f ON f.page = w.canonical WHERE w.canonical != w.page
            )
            SELECT pointing.page, pointing.target FROM pointing
            JOIN wanted t ON t.page = pointing.target JOIN pages p ON p.id = t.page
            WHERE t.page != pointing.page AND t.audience = pointing.audience AND CASE
                WHEN pointing.shape = t.shape THEN 1
                WHEN p.url LIKE '%://' || p.host || '/' THEN homepage AND pointing.title = t.title
                ELSE pointing.title = t.title OR t.page NOT IN (
                    SELECT target FROM pointing GROUP BY target HAVING count(DISTINCT title) >= ?
                )
            END ORDER BY pointing.page DESC
            """,
            [MISTAKEN_CANONICAL],
        ).fetchall()
        for page, target in rows:
            if self._end_of_chain(target) != page:  # pages that name each other keep one
                self.db.execute("INSERT INTO folded VALUES (?, ?, 'canonical')", [page, target])
        self.db.execute("DELETE FROM wanted WHERE page IN (SELECT page FROM folded)")

    def _end_of_chain(self, page: int) -> int:
        for _ in range(LONGEST_CHAIN):
            following = self.db.value("SELECT document FROM folded WHERE page = ?", [page])
            if following is None:
                break
            page = following
        return page

    def _fold_copies(self) -> None:
        """Keep one of each group of pages with the same text, and fold the others into it."""
        self.db.connection.create_function("is_untranslated", 2, _is_untranslated)
        self.db.connection.create_function("edition_age", 1, _edition_age, deterministic=True)
        self.db.execute(
            """
            INSERT INTO folded SELECT page, best, 'duplicate' FROM (
                SELECT w.page, first_value(w.page) OVER (
                    PARTITION BY w.fingerprint, w.audience ORDER BY w.canonical IS NOT w.page,
                    edition_age(p.url),
                    is_untranslated(p.url, (SELECT language FROM contents WHERE id = w.content)),
                    p.url LIKE '%?%', p.url NOT LIKE 'https:%', length(p.url), p.url
                ) AS best
                FROM wanted w JOIN pages p ON p.id = w.page WHERE w.fingerprint IN (
                    SELECT fingerprint FROM wanted GROUP BY fingerprint HAVING count(*) > 1
                )
            ) WHERE page != best
            """
        )
        self.db.execute("DELETE FROM wanted WHERE page IN (SELECT page FROM folded)")

    def _shorten_chains(self) -> None:
        """Point each folded address straight at its document, and drop those with none."""
        step = (
            "UPDATE folded SET document = f.document FROM folded f WHERE f.page = folded.document"
        )
        for _ in range(LONGEST_CHAIN):
            if not self.db.execute(step).rowcount:
                break
        self.db.execute("DELETE FROM folded WHERE document NOT IN (SELECT page FROM wanted)")

    def _find_heirs(self) -> None:
        """Find the page, if any, that replaces each document whose text has vanished."""
        self.db.execute(
            """
            INSERT INTO heirs
            SELECT d.page, p.host, old.shape, old.length, heir.page, heir.shape, heir.length
            FROM documents d JOIN contents old ON old.id = d.content JOIN pages p ON p.id = d.page
            LEFT JOIN folded f ON f.page = d.page
            LEFT JOIN wanted heir ON heir.page = coalesce(f.document, d.page)
            WHERE heir.content IS NOT d.content
            AND NOT EXISTS (SELECT 1 FROM wanted same WHERE same.fingerprint = old.fingerprint)
            """
        )

    def _find_lost(self) -> None:
        """List as lost each document whose heir is missing, nearly blank, or like many others."""
        self.db.execute(
            f"""
            INSERT INTO lost SELECT p.id, p.url, p.host, h.old_length, CASE
                WHEN h.heir = h.page THEN 'blanked'
                WHEN EXISTS (
                    SELECT 1 FROM claims k JOIN sources s ON s.id = k.source
                    WHERE k.page = p.id AND {LIVE_ENTRY} AND k.indexable
                ) THEN coalesce(f.reason, nullif(new.unfit, ''), p.outcome, 'unlinked')
                ELSE 'unlinked' END, 0
            FROM heirs h JOIN pages p ON p.id = h.page
            LEFT JOIN contents new ON new.id = p.content LEFT JOIN folded f ON f.page = h.page
            WHERE h.heir IS NULL
            OR h.length * 4 < h.old_length AND (h.old_length >= {SHORT_TEXT} OR h.length = 0)
            OR (h.host, h.shape) IN (
                SELECT host, shape FROM heirs GROUP BY host, shape
                HAVING count(DISTINCT old_shape) > 2 OR count(*) > count(DISTINCT heir) + 1
            )
            """
        )

    def _excuse_operators_changes(self) -> None:
        """Excuse the losses that come from a source being changed or forgotten."""
        self.db.execute(
            """
            UPDATE lost SET excused = 1 WHERE cause = 'unlinked' AND NOT EXISTS (
                SELECT 1 FROM claims k JOIN sources s ON s.id = k.source
                WHERE k.page = lost.page AND k.indexable AND NOT k.released
                AND NOT (
                    k.round = s.round AND k.reason IN ('rule', 'ignored', 'blocked', 'rejected')
                )
            )
            """
        )

    def count_excused(self) -> int:
        """Return how many documents leave because the operator changed or forgot a source."""
        return int(self.db.value("SELECT count(*) FROM lost WHERE excused"))

    def losses_by_host(self, since: float) -> list[sqlite3.Row]:
        """Return a row of counts for each host with lost or failing documents.

        Losses that were recorded before `since` are forgotten.
        """
        self.db.execute("DELETE FROM losses WHERE time NOT BETWEEN ? AND ?", [since, time.time()])
        return self.db.execute(
            """
            SELECT p.host, count(*) AS documents, count(l.page) AS lost,
                count(p.failing_since) AS failing,
                (SELECT count(*) FROM losses WHERE host = p.host) AS earlier,
                (SELECT cause FROM lost WHERE host = p.host AND NOT excused
                 GROUP BY cause ORDER BY count(*) DESC LIMIT 1) AS cause,
                max(CASE WHEN p.failing_since THEN p.outcome END) AS failure
            FROM documents d JOIN pages p ON p.id = d.page
            LEFT JOIN lost l ON l.page = d.page AND NOT l.excused
            GROUP BY p.host HAVING count(l.page) OR count(p.failing_since)
            """
        ).fetchall()

    def hold(self, host: str) -> None:
        """Keep the host's documents as they are."""
        self.db.execute("INSERT OR IGNORE INTO held VALUES (?)", [host])

    def accept_losses(self, host: str) -> None:
        """Excuse the host's losses, and forget its earlier ones."""
        self.db.execute("DELETE FROM losses WHERE host = ?", [host])
        self.db.execute("UPDATE lost SET excused = 1 WHERE host = ?", [host])

    def apply(self, defer_losses: bool) -> None:
        """Write the documents and aliases, and record the losses.

        With `defer_losses`, documents that would be lost stay until a later reconciliation.
        """
        kept = """
            SELECT d.page FROM documents d JOIN pages p ON p.id = d.page
            LEFT JOIN lost l ON l.page = d.page
            WHERE p.host IN held AND l.excused IS NOT 1 OR :defer AND l.excused = 0
        """
        db = self.db
        db.execute(  # the login pages that a held host's documents now redirect to
            "DELETE FROM wanted WHERE page NOT IN (SELECT page FROM documents) "
            "AND page IN (SELECT heir FROM heirs JOIN lost USING (page) WHERE lost.host IN held)"
        )
        db.execute(
            f"""
            INSERT OR REPLACE INTO wanted (page, content, docsets, alternates)
            SELECT page, content, docsets, alternates FROM documents WHERE page IN ({kept})
            """,
            {"defer": defer_losses},
        )
        db.execute(
            "DELETE FROM folded WHERE page IN (SELECT page FROM wanted) "
            "OR document NOT IN (SELECT page FROM wanted)"
        )
        self._outdate_linked()
        gone = "DELETE FROM documents WHERE page NOT IN (SELECT page FROM wanted) RETURNING page"
        changed = """
            INSERT OR REPLACE INTO documents SELECT page, content, docsets, alternates FROM wanted
            EXCEPT SELECT * FROM documents RETURNING page
        """
        for statement in (gone, changed):
            changes.note_documents(db, array("q", (row[0] for row in db.execute(statement))))
        labels.update(db)
        db.execute("DELETE FROM aliases")
        db.execute("INSERT INTO aliases SELECT * FROM folded")
        db.execute(
            """
            DELETE FROM losses WHERE EXISTS (
                SELECT 1 FROM pages p JOIN wanted w ON w.page = p.id
                WHERE p.url = losses.url AND w.length * 4 >= losses.length
            )
            """
        )
        if not defer_losses:
            db.execute(
                "INSERT OR REPLACE INTO losses SELECT url, host, length, ? FROM lost "
                "WHERE NOT excused AND host NOT IN held",
                [time.time()],
            )
        changes.advance(db, changes.RECONCILE)
        db.set("access", self._access.signature)

    def _outdate_linked(self) -> None:
        """Flag for reindexing the documents whose inbound link texts or aliases change."""
        if not self.db.has_documents():
            return
        versions = self.db.execute(
            """
            SELECT d.content, w.content FROM documents d LEFT JOIN wanted w USING (page)
            WHERE d.content IS NOT w.content UNION ALL
            SELECT NULL, content FROM wanted WHERE page NOT IN (SELECT page FROM documents)
            """
        )
        links.outdate_described(self.db, versions.fetchall())
        repointed = self.db.execute(
            """
            SELECT document FROM (
                SELECT page, document FROM folded UNION ALL SELECT page, document FROM aliases
            ) GROUP BY page, document HAVING count(*) = 1
            """
        )
        links.outdate(self.db, [row[0] for row in repointed])
