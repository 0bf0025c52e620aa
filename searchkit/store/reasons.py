"""Lists every reason why an address is, or is not, in the index. The keys appear in JSON."""

from searchkit.errors import CrawlError

PROXY_LOGIN_NEEDED = 407
REASONS = {
    "indexed": "it is in the index",
    "waiting": "it waits for a crawl to reach it; run `crawl`",
    "changed": "its new text was held back with the rest of its site",
    "unpublished": "it was fetched, but is not published yet; run `index`",
    # In the index by their titles only
    "script_shell": "its text is made by scripts, which were not run",
    "scan": "it is a scan, or a PDF of pictures, with no text",
    "no_text": "it has no words beyond its title",
    # Never requested
    "never_linked": "no crawled page or sitemap links to it",
    "unlinked": "no crawled page or sitemap links to it any more",
    "nofollow": "the only links to it are not followed",
    "out_of_scope": "it is outside what was asked for",
    "outside_link": "it is on an outside host, and FollowOutsideLinks is off",
    "rule": "a rule disallows it",
    "ignored": "its address is ignored",
    "blocked": "it was blocked with `remove --block`",
    "removed": "it was taken out with `remove`",
    "row_gone": "its row is no longer among the records",
    "not_public": "its row says that it is not public",
    "depth": "it lies deeper than the limit",
    "page_limit": "the limit on pages was reached",
    "url_too_long": "its address is longer than the limit",
    "repeating_path": "its address repeats itself, as in an endless site",
    "barren": "it lies behind a long run of pages that say nothing new, as in a calendar",
    "parameter": "other addresses with such parameters gave nothing new",
    "no_file": "its folder had no such file at the last crawl",
    "hidden_file": "its name, or a folder's on the way, starts with a dot",
    "error_page": "it is named like a server's error page, and no sitemap lists it",
    "site_file": "it is a file for programs, a licence or a page's source, and no sitemap lists it",
    "leaves_folder": "it is a link that leads out of the folder",
    "robots": "robots.txt disallows it",
    "private_address": "its host has a private address, and the operator did not name it",
    "unconfirmed": "its host needs a login, and the proposal is not confirmed",
    "sign_out": "it would sign the crawler out",
    "rejected": "its site was rejected with `proposals --reject`",
    # Requested, but no page came
    "not_found": "the server does not have it",
    "denied": "the server wants a login or refuses it",
    "http_error": "the server rejected the request",
    "redirect": "it redirects",
    "bad_redirect": "its redirect leads nowhere",
    "type": "its type cannot be read without a Converter",
    "too_large": "it is larger than the limit",
    # Read, and left out
    "noindex": "its robots meta tag or X-Robots-Tag header says noindex",
    "rule_noindex": "the rules let it be read for its links only",
    "empty": "it has no text",
    "sitemap": "it is a sitemap",
    "canonical": "it names another address as canonical",
    "duplicate": "its text is the same as another page's",
    "blanked": "its text is gone, or has become that of many other pages",
    # Transient failures
    "unknown_host": "its host name is unknown",
    "no_connection": "the connection failed",
    "tls": "the secure connection failed",
    "timeout": "the server took too long",
    "broken_download": "the download broke off",
    "unknown_encoding": "it came in an encoding that was not asked for",
    "render_failed": "the browser could not show it",
    "login_failed": "signing in failed",
    "server_error": "the server reported an error",
    "host_down": "its host stopped answering",
    "robots_unavailable": "robots.txt cannot be read, which forbids the whole site",
    "unreadable": "the document cannot be read",
    "unreadable_file": "the file cannot be opened",
}

# A page with one of these reasons is counted apart, but can still be found by its title.
TEXTLESS = ("script_shell", "scan", "no_text")

# The transient failures. After one, a stored page stays until it has failed for KeepFailingDays.
PASSING = frozenset(
    (
        "unknown_host",
        "no_connection",
        "tls",
        "timeout",
        "broken_download",
        "unknown_encoding",
        "render_failed",
        "login_failed",
        "server_error",
        "host_down",
        "robots_unavailable",
        "unreadable",
        "unreadable_file",
    )
)

CURES = {
    "unknown_host": "check the spelling of the host",
    "no_connection": "check the address (http or https, and the port) and that the server runs",
    "tls": (
        "the certificate must be valid for that name, and a private authority must be in the "
        "CAFile of spider.cnf; for no TLS, write http://"
    ),
    "timeout": "try again, or raise Timeout in spider.cnf",
    "denied": "set Login, Auth or Header in secrets.cnf",
    "login_failed": "correct the Login in secrets.cnf",
    "robots": "allow the user agent `searchkit` there, or crawl the site's folder instead",
    "robots_unavailable": "make /robots.txt answer 200 or 404",
    "private_address": (
        "crawl that address itself, run `proposals --confirm` if it was proposed, "
        "or set PrivateNetwork in spider.cnf"
    ),
    "type": "set a Converter in spider.cnf",
    "too_large": "raise MaxFileSize in spider.cnf, or MaxSitemapSize for a sitemap",
    "barren": "raise MaxBarrenPages in spider.cnf, or list it in a sitemap",
    "parameter": "list it in a sitemap, or link to it from another page",
    "noindex": "if the site is your own, crawl it with --ignore-noindex",
    "script_shell": "install the extra `render`, and crawl its web address with --render auto",
    "scan": "install Tesseract, write `Ocr eng` in spider.cnf, and run `index`",
    "no_text": "see what `view URL` cuts; if scripts make its text, crawl with --render always",
    "unknown_encoding": "make the server send gzip, deflate, br or plain bytes",
    "render_failed": "try again, or raise RenderTimeout or MaxRenderMemory in spider.cnf",
    "never_linked": "link to it, list it in a sitemap, or crawl it by its address",
    "unreadable_file": "check the path and its permissions",
    "not_found": "check the address",
    "blocked": "run `remove --unblock`",
    "rejected": "confirm what `proposals --rejected` lists for it, or crawl it by its address",
    "removed": "the next crawl fetches it again; a row needs a change, or `records --overwrite`",
    "not_public": "run `records` with --all-rows",
}


def explain(reason: str, detail: str = "") -> str:
    return f"{REASONS[reason]} ({detail})" if detail else REASONS[reason]


def cannot_read(address: str, reason: str, detail: str, status: int | None = None) -> CrawlError:
    """Return the error for an address that the operator named, and that gave no page."""
    cure = CURES.get(reason, "check the address, or try again later")
    if status == PROXY_LOGIN_NEEDED:
        cure = "the proxy wants a login; write Proxy http://USER:PASSWORD@HOST:PORT in secrets.cnf"
    return CrawlError(f"cannot read {address}: {explain(reason, detail)}", cure)
