"""Serves test sites on loopback, which can also hang, drip, truncate and send a gzip bomb."""

import threading
import time
import zlib
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl


@dataclass
class Reply:
    body: str | bytes = ""
    status: int = 200
    type: str = "text/html; charset=utf-8"
    headers: dict = field(default_factory=dict)


@dataclass
class Asked:
    """A request that the site received."""

    path: str
    headers: dict
    time: float
    port: int
    status: int = 0


def page(body, title="", head="", lang="en"):
    title = f"<title>{title}</title>" if title else ""
    return (
        f'<!doctype html><html lang="{lang}"><head>{title}{head}</head><body>{body}</body></html>'
    )


def links(*targets, text=""):
    return page(text + " ".join(f'<a href="{target}">link</a>' for target in targets))


def moved(location, status=301):
    return Reply("", status, headers={"Location": location})


def plain(body, status=200):
    return Reply(body, status, "text/plain")


def word(number):
    """Return a word of letters that only this number gives, and that no stemmer shortens."""
    return "zq" + "".join("bkdfghjxmp"[int(digit)] + "o" for digit in str(number)) + "k"


def numbered(count, prefix="/p"):
    """Return a home page and `count` pages, each with a word of its own.

    Each has enough text for the crawler to notice if it later turns blank.
    """
    pages = {
        f"{prefix}{n}": page(f"<p>{word(n)} " + "otters swim upriver. " * 15) for n in range(count)
    }
    return {"/": links(*pages, text="home "), **pages}


def hang(handler):
    handler.server.closing.wait(30)


def drip(start):
    def answer(handler):
        handler.wfile.write(start)
        while not handler.server.closing.wait(0.05):
            handler.wfile.write(b"x")

    return answer


def truncate(handler):
    handler.wfile.write(
        b"HTTP/1.1 200 OK\r\nContent-Type: text/html\r\nContent-Length: 999\r\n\r\n<p>half"
    )


def gzip_bomb(handler):
    """Send a gzip stream that never ends, so that only a reader with a limit can finish."""
    handler.wfile.write(
        b"HTTP/1.1 200 OK\r\nContent-Type: text/html\r\nContent-Encoding: gzip\r\n\r\n"
    )
    packer = zlib.compressobj(wbits=31)
    handler.wfile.write(packer.compress(b"<p>opening "))
    while not handler.server.closing.is_set():
        handler.wfile.write(packer.compress(b" " * (1 << 20)) + packer.flush(zlib.Z_SYNC_FLUSH))


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self):
        site = self.server.site
        asked = Asked(self.path, dict(self.headers), time.monotonic(), self.client_address[1])
        site.asked.append(asked)
        site.methods[self.path] = self.command
        reply = site.pages.get(self.path, site.pages.get("*", Reply("gone", 404)))
        with suppress(OSError):
            reply = reply(self) if callable(reply) else reply
            if reply is None or callable(reply):
                self.close_connection = True
            else:
                self._send(reply if isinstance(reply, Reply) else Reply(reply), asked)

    def do_HEAD(self):
        self.do_GET()

    def do_POST(self):
        self.form = dict(parse_qsl(self.rfile.read(int(self.headers["Content-Length"])).decode()))
        self.do_GET()

    def _send(self, reply, asked):
        site, body = self.server.site, reply.body
        body = body.replace("ORIGIN", site.origin).encode() if isinstance(body, str) else body
        headers = {"Content-Type": reply.type, **reply.headers}
        asked.status = reply.status
        if site.validators and reply.status == 200:
            headers.setdefault("ETag", f'"{zlib.crc32(body + repr(reply.headers).encode())}"')
            if self.headers.get("If-None-Match") == headers["ETag"]:
                asked.status, body = 304, b""
        self.send_response(asked.status)
        for name, value in {**headers, "Content-Length": len(body)}.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(body * (self.command != "HEAD"))

    def log_message(self, *_):
        pass


class _Server(ThreadingHTTPServer):
    def handle_error(self, *_):
        pass  # a crawler that hangs up is what many tests are about


class Site:
    """A running web server.

    `pages` maps a path to HTML, a Reply, or a function of the handler. `*` is any other path.
    """

    def __init__(self, pages, address="127.0.0.1", tls=None, validators=True):
        self.pages = dict(pages)
        self.validators = validators
        self.asked = []
        self.methods = {}  # of the last request for each path
        self.server = _Server((address, 0), _Handler)
        self.server.site, self.server.closing = self, threading.Event()
        if tls:
            self.server.socket = tls.wrap_socket(self.server.socket, server_side=True)
        self.port = self.server.server_port
        self.host = f"{address}:{self.port}"
        self.origin = f"{'https' if tls else 'http'}://{self.host}"
        self.url = self.origin + "/"
        threading.Thread(target=self.server.serve_forever, args=(0.02,), daemon=True).start()

    @property
    def paths(self):
        return [asked.path for asked in self.asked]

    def close(self):
        if not self.server.closing.is_set():
            self.server.closing.set()
            self.server.shutdown()
            self.server.server_close()
