"""Serves the sample site at /site/, with the search dialog, and the search pages beside it."""

import os
import secrets
import socket
import subprocess
import sys
from collections.abc import Iterable
from mimetypes import guess_type
from pathlib import Path
from wsgiref.types import StartResponse, WSGIEnvironment

import waitress

from searchkit import Index
from searchkit.console.routing import Console
from searchkit.layout import IndexFolder
from searchkit.visitors.logins import set_login
from searchkit.web.application import Application

SITE = Path(__file__).with_name("sample-site")
DIALOG = b""" <button data-searchkit>Search (/)</button></nav>
<script src="/search.cgi?asset=instant.js" defer></script>"""
PAGES = {f"/site/{path.relative_to(SITE)}": path for path in SITE.rglob("*.*")}
application = Application(Console(is_writable=True))


def with_site(environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
    name = environ["PATH_INFO"]
    if (path := PAGES.get(name + "index.html" * name.endswith("/"))) is None:
        return application(environ, start_response)
    start_response("200 OK", [("Content-Type", guess_type(path)[0] or "text/plain")])
    return [path.read_bytes().replace(b"</nav>", DIALOG, 1)]


def main(listen: str) -> None:
    host, _, port = listen.rpartition(":")
    try:
        listener = socket.create_server((host.strip("[]"), int(port)))
    except (OSError, ValueError) as error:
        sys.exit(f"cannot listen on {listen} ({error}); choose another with LISTEN=HOST:PORT")
    home = f"http://{host}:{listener.getsockname()[1]}/"
    os.environ.setdefault("SEARCHKIT_DATA", str(SITE.parent))
    os.environ["SEARCHKIT_INDEX"] = "demo"
    is_semantic = bool(os.environ.get("SEMANTIC"))
    with Index() as index:
        index.crawl(SITE, base_url=home + "site/", semantic=is_semantic, force=True)
    folder, password = IndexFolder(os.environ["SEARCHKIT_DATA"], "demo"), secrets.token_urlsafe(9)
    set_login(folder, "editor", password)
    if not (settings := Path(folder.file("searchd.cnf"))).exists():
        settings.write_text("AdminUser editor\n")
    query = "hungry molluscs" if is_semantic else "why are my tomato leaves yellow"
    print(f'$ bin/search --index demo "{query}"', flush=True)
    subprocess.run([sys.executable, "-m", "searchkit", "search", "--limit", "3", query])
    print(f"\nOpen {home}site/ and press / to search as you type. Ctrl-C stops the server.")
    print(f"The console is at {home}console.cgi, for the login editor with {password}")
    print(f"Serving {home}", flush=True)
    waitress.serve(with_site, sockets=[listener], threads=1, _quiet=True)


if __name__ == "__main__":
    main(os.environ["LISTEN"])
