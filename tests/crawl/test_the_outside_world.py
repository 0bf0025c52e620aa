"""Tests the crawler against the quirks of real servers, networks and files."""

import gzip
import socket
import ssl
import subprocess
import urllib.request
import zlib
from contextlib import ExitStack

import pytest
import requests

from searchkit.config.spider import SpiderConfig
from searchkit.crawl.fetch.fetcher import FetchRequest
from searchkit.crawl.fetch.http import HttpFetcher
from tests.support.kit import program
from tests.support.pdf import pdf
from tests.support.servers import web_server
from tests.support.site import Reply, links, page, word

LONG_PAGE = page(" ".join(map(word, range(3_000))) + " otter").encode()
ANSWER = Reply('{"corrected": false, "total": 1}')


def after_1xx_responses(reply):
    def answer(handler):
        handler.wfile.write(
            b"HTTP/1.1 102 Processing\r\n\r\nHTTP/1.1 100 Continue\r\n\r\n"
            b"HTTP/1.1 103 Early Hints\r\nLink: </a.css>; rel=preload\r\n\r\n"
        )
        return reply

    return answer


def with_no_length(body, coding="gzip"):
    def answer(handler):
        head = f"HTTP/1.1 200 OK\r\nContent-Type: text/html\r\nContent-Encoding: {coding}\r\n\r\n"
        handler.wfile.write(head.encode() + body)

    return answer


def watch(kit, server, more=""):
    text = f'FailRecipients a@ops.test\nSmtp 127.0.0.1:1\n{more}\nServer {server} {{ Path "/s" }}'
    return kit.run("locwatch", "-f", kit.configure("watch.cnf", text))


def test_every_1xx_response_is_skipped(kit, serve):
    pages = {"/": page("otter"), "/s?format=json": ANSWER}
    site = serve({path: after_1xx_responses(reply) for path, reply in pages.items()})
    kit.run("crawl", site.url)
    assert kit.found("otter") == ["/"]
    assert "works" in watch(kit, site.origin).stdout


def test_the_second_address_is_tried_when_the_first_drops_packets(serve, monkeypatch):
    site = serve({"/": page("otter")})
    with ExitStack() as stack:
        # A listener whose queue is full drops each further attempt in silence.
        stack.enter_context(socket.create_server(("127.0.0.2", site.port), backlog=0))
        stack.enter_context(socket.create_connection(("127.0.0.2", site.port)))
        look_up = socket.getaddrinfo

        def two_addresses(name, *rest, **options):
            names = ("127.0.0.2", "127.0.0.1") if name == "two.test" else (name,)
            return [entry for each in names for entry in look_up(each, *rest, **options)]

        monkeypatch.setattr(socket, "getaddrinfo", two_addresses)
        fetcher = HttpFetcher(SpiderConfig(timeout=10))
        url = f"http://two.test:{site.port}/"
        request = FetchRequest(url, lambda _: (999, True), fetcher.permit("two.test"))
        assert fetcher.fetch(request).outcome == "ok"


def test_debians_apache_answers_a_recrawl_with_304(public_kit):
    kit = public_kit
    kit.write({"index.html": links("a.html", text="heron " * 50), "a.html": LONG_PAGE})
    modules = ("filter", "deflate", "mime")
    lines = [f"Include /etc/apache2/mods-available/{name}.load" for name in modules] + [
        "Include /etc/apache2/mods-available/deflate.conf",
        "TypesConfig /etc/mime.types",
        f'Alias /search/ "{kit.files}/"',
        f'CustomLog "{kit.home}/access.log" "%U %>s"',
    ]
    with web_server("apache", kit.home, "\n".join(lines)) as url:
        assert requests.head(url + "a.html", timeout=30).headers["ETag"].endswith('-gzip"')
        kit.run("crawl", url + "index.html")
        for _ in range(2):
            kit.run("crawl")
    answers = (kit.home / "access.log").read_text().splitlines()
    assert answers.count("/search/a.html 304") == answers.count("/search/index.html 304") == 2


@pytest.mark.parametrize("trusted", ["ca.pem", "server.pem"])
def test_a_ca_file_that_curl_accepts(kit, serve, trusted):
    new_key = "-newkey rsa:2048 -nodes"
    (kit.home / "names").write_text("subjectAltName=IP:127.0.0.1")
    for command in (
        f"req -x509 {new_key} -subj /CN=authority -keyout ca.key -out ca.pem",
        f"req {new_key} -subj /CN=server -keyout server.key -out server.csr",
        "x509 -req -in server.csr -CA ca.pem -CAkey ca.key -extfile names -out server.pem",
    ):
        subprocess.run([program("openssl"), *command.split()], cwd=kit.home, check=True)
    context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    context.load_cert_chain(kit.home / "server.pem", kit.home / "server.key")
    site = serve({"/": page("otter"), "/s?format=json": ANSWER}, tls=context)
    kit.configure("spider.cnf", f"CAFile {kit.home / trusted}")
    kit.run("crawl", site.url)
    assert kit.found("otter") == ["/"]
    assert "works" in watch(kit, site.origin, f"CAFile {kit.home / trusted}").stdout


def test_a_compressed_body_counts_only_when_it_is_whole(kit, serve):
    def numbered(number):
        return LONG_PAGE.replace(b"<body>", b"<body>%d " % number)

    whole = {
        "/gzip": with_no_length(gzip.compress(numbered(1))),
        "/members": with_no_length(gzip.compress(b"<p>2 ") + gzip.compress(LONG_PAGE)),
        "/junk-after": with_no_length(gzip.compress(numbered(3)) + b"\n<!-- cached -->"),
        "/deflate": with_no_length(zlib.compress(numbered(4)), "deflate"),
        "/bare-deflate": with_no_length(zlib.compress(numbered(5), wbits=-15), "Deflate"),
        "/twice": with_no_length(gzip.compress(gzip.compress(numbered(6))), "gzip, gzip"),
    }
    cut = {
        "/cut-gzip": with_no_length(gzip.compress(numbered(7))[:-900]),
        "/cut-checksum": with_no_length(gzip.compress(numbered(8))[:-4]),
        "/cut-deflate": with_no_length(zlib.compress(numbered(9))[:-900], "deflate"),
    }
    site = serve({"/": links(*whole, *cut), **whole, **cut})
    kit.run("crawl", site.url)
    assert sorted(kit.found("otter")) == sorted(whole)
    assert {kit.reason(site.origin + path) for path in cut} == {"broken_download"}


def test_a_lone_percent_sign_leaves_the_other_escapes_alone(kit, serve):
    sent = ("/50%25-off/caf%C3%A9", "/sale?off=5%25&at=caf%C3%A9")
    linked = links("/50%-off/caf%C3%A9", "/sale?off=5%&at=café")
    kit.run("crawl", serve({"/": linked, **{path: page(f"otter {path}") for path in sent}}).url)
    assert len(kit.found("otter")) == 2


def test_a_flaw_in_a_pdf_costs_only_that_part(kit):
    two_pages = pdf([["The heron"], ["The otter"]])
    kit.crawl_files(
        {
            "title.pdf": pdf([["A vole"]], title="\xfe\xff\0N\0e\0w\0t\xd8\x3d"),
            "page.pdf": two_pages.replace(b"/Kids [5 0 R", b"/Kids [0 0 R"),
        }
    )
    assert kit.found("vole") == kit.found("title:newt") == ["/title.pdf"]
    assert kit.json("search", "otter")["results"][0]["section"]["title"] == "Page 2"
    assert "damaged pages: 1" in kit.run("why", kit.files / "page.pdf").stdout


def test_the_systems_proxy_settings_are_not_asked_for(monkeypatch):
    monkeypatch.setenv("https_proxy", "http://127.0.0.1:1")
    monkeypatch.setattr(urllib.request, "getproxies", lambda: pytest.fail("unsafe after a fork"))
    assert HttpFetcher(SpiderConfig())._proxies["https"] == "http://127.0.0.1:1"
