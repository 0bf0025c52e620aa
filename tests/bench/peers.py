"""Runs the peers. Settings are stock, except where a peer would read less than searchkit does."""

import os
import shutil
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import urlencode

from tests.bench.timing import timed, weighed
from tests.support.kit import free_port, is_listening, wait_until

OMEGA = "/usr/lib/cgi-bin/omega/omega"
PACKAGES = {
    "htdig": "htdig",
    "omindex": "xapian-omega",
    "xapian-compact": "xapian-tools",
    "time": "time",
}


def check_installed():
    missing = [package for name, package in PACKAGES.items() if not shutil.which(name)]
    missing += ["lighttpd"] * (not _lighttpd())
    if missing:
        raise SystemExit(f"the benchmarks need peers: apt install {' '.join(missing)}")


def _lighttpd():
    return shutil.which("lighttpd", path=os.environ["PATH"] + ":/usr/sbin")


def emptied(folder):
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    return folder


@contextmanager
def served(site, work):
    port, settings = free_port(), work / "lighttpd.conf"
    settings.write_text(f"""
        server.document-root = "{site}"
        server.bind = "127.0.0.1"
        server.port = {port}
        index-file.names = ("index.html")
        mimetype.assign = (".html" => "text/html; charset=utf-8")
    """)
    with subprocess.Popen([_lighttpd(), "-D", "-f", settings], stderr=subprocess.DEVNULL) as server:
        try:
            wait_until(lambda: is_listening(port))
            yield f"http://127.0.0.1:{port}/"
        finally:
            server.terminate()


def htdig(url, work):
    folder = emptied(work / "htdig")
    settings = folder / "htdig.conf"
    settings.write_text(
        "include: /etc/htdig/htdig.conf\n"
        f"database_dir: {folder}\nstart_url: {url}\nlimit_urls_to: {url}\n"
        "max_doc_size: 16777216\n"
    )
    return timed("htdig", "-i", "-c", settings)


def scrapy(url, work):
    spider = Path(__file__).with_name("scrapy_spider.py")
    options = ("-a", f"url={url}", "-L", "ERROR", "-O", work / "scrapy.jsonl")
    return timed(sys.executable, "-m", "scrapy", "runspider", spider, *options, folder=work)


def pagefind(site, work):
    output = emptied(work / "pagefind")
    return weighed(sys.executable, "-m", "pagefind", "--site", site, "--output-path", output)


def omindex(site, work):
    only_pages = ("--mime-type-match=*.html:text/html", "--mime-type-match=*:ignore")
    database = emptied(work / "omega") / "default"
    return weighed("omindex", "--db", database, "--url", "/", *only_pages, site)


def compact_omega(work):
    """Compact omindex's database for `omega` to search, and return its folder."""
    folder = emptied(work / "omega-compact")
    timed("xapian-compact", work / "omega" / "default", folder / "default")
    (work / "omega.conf").write_text(
        f"database_dir {folder}\ntemplate_dir /var/lib/xapian-omega/templates\nlog_dir {work}\n"
    )
    return folder


def omega(query, work):
    variables = {
        "OMEGA_CONFIG_FILE": str(work / "omega.conf"),
        "REQUEST_METHOD": "GET",
        "QUERY_STRING": urlencode({"P": query, "DEFAULTOP": "or"}),
    }
    return timed(OMEGA, environment=variables)
