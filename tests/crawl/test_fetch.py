"""Tests HTTP fetching: bad responses, cookies, credentials, TLS and proxies."""

import base64
import re
import ssl
from base64 import b64encode
from urllib.parse import urlsplit

import pytest
import trustme

from tests.support.site import Reply, drip, gzip_bomb, hang, links, moved, numbered, page, truncate

BAD = {
    "/hang": (hang, "timeout"),
    "/drip-head": (drip(b"HTTP/1.1 200 OK\r\nX-Slow: "), "timeout"),
    "/drip-body": (drip(b"HTTP/1.1 200 OK\r\nContent-Type: text/html\r\n\r\n"), "timeout"),
    "/truncated": (truncate, "broken_download"),
    "/dropped": (lambda _: None, "no_connection"),
    "/bad-gzip": (Reply("not gzip", headers={"Content-Encoding": "gzip"}), "broken_download"),
    "/large.pdf": (Reply(b"%PDF-" + b" " * 3_000_000, type="application/pdf"), "too_large"),
    "/to-nowhere": (moved("http://[bad"), "bad_redirect"),
    "/to-file": (moved("file:///etc/passwd"), "bad_redirect"),
    "/to-itself": (moved("/to-itself"), "bad_redirect"),
    "/loop": (moved("/loop2"), "bad_redirect"),
    "/hop0": (moved("/hop1"), "bad_redirect"),
    "/teapot": (Reply("", 418), "http_error"),
    "/broken": (Reply("", 500), "server_error"),
    "/login": (Reply("", 401), "denied"),
    "/image": (Reply("", type="image/png"), "type"),
}


def test_no_bad_page_stops_a_crawl(kit, serve):
    good = {
        "/good": page("otter"),
        "/bomb": gzip_bomb,
        "/latin": moved("/caf\xe9"),
        "/caf%E9": page("heron"),
    }
    hops = {f"/hop{n}": moved(f"/hop{n + 1}") for n in range(1, 30)} | {"/loop2": moved("/loop")}
    site = serve(
        {
            "/": links(*BAD, *good),
            **{path: reply for path, (reply, _) in BAD.items()},
            **good,
            **hops,
        }
    )
    kit.configure("spider.cnf", "Timeout 3\nMaxDocSize 1M\nMaxFileSize 2M")
    kit.run("crawl", site.url)
    assert kit.indexed() == ["/", "/bomb", "/caf%E9", "/good"]
    assert {path: kit.reason(site.origin + path) for path in BAD} == {
        path: why for path, (_, why) in BAD.items()
    }
    assert "/hop10" in site.paths and "/hop11" not in site.paths
    lines = (kit.data / "log" / "default_spider.log").read_text().splitlines()
    assert all(re.fullmatch(r"\d{4} (info|warning|error) \[\S+Z\] .+", line) for line in lines)
    assert {"4002", "4003", "4005", "4006", "5418", "5500"} <= {line[:4] for line in lines}


def test_connections_are_kept_alive_and_few(kit, serve):
    site = serve(numbered(60))
    kit.run("crawl", site.url)
    assert len({asked.port for asked in site.asked}) <= 4


def test_a_page_that_first_sets_a_cookie(kit, serve):
    def gate(handler):
        cookie = {"Location": "/", "Set-Cookie": "seen=1"}
        return page("otter") if handler.headers.get("Cookie") else Reply("", 302, headers=cookie)

    kit.run("crawl", serve({"/": gate}).url)
    assert kit.found("otter") == ["/"]


def test_credentials_go_to_their_own_host_only(kit, serve):
    other = serve({"/": page("other")})
    site = serve({"/": links("away"), "/away": moved(other.url)})
    kit.configure(
        "secrets.cnf", f'Auth {site.host} crawler "pä ss"\nHeader {site.origin} Cookie "id=1"'
    )
    (kit.home / ".netrc").write_text("default login wrong password wrong")
    kit.environment["HOME"] = str(kit.home)
    assert f"`Public {site.url}`" in kit.run("crawl", site.url, other.url).stdout
    basic = "Basic " + base64.b64encode("crawler:pä ss".encode()).decode()
    assert {(asked.headers["Authorization"], asked.headers["Cookie"]) for asked in site.asked} == {
        (basic, "id=1")
    }
    assert not any({"Authorization", "Cookie"} & set(asked.headers) for asked in other.asked)
    assert (kit.found("other", "--as", ""), kit.found("away", "--as", "")) == (["/"], [])


@pytest.mark.parametrize(("name", "status"), [("127.0.0.1", 0), ("other.test", 2)])
def test_tls_with_a_private_authority(kit, serve, name, status):
    authority, context = trustme.CA(), ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    authority.issue_cert(name).configure_cert(context)
    secure = serve(numbered(2), tls=context)
    start = serve({"/": moved(secure.url)}).url
    assert "CAFile" in kit.error("crawl", start)
    authority.cert_pem.write_to_path(kit.index / "ca.pem")
    kit.configure("spider.cnf", "CAFile ca.pem")
    kit.run("crawl", start, status=status)
    assert ("/p1" in secure.paths) is (status == 0)


def test_a_proxy(kit, serve):
    pages = {"/": links("a", "http://127.0.0.2:9/"), "/a": page("otter")}
    proxy = serve({"*": lambda handler: pages.get(urlsplit(handler.path).path, Reply("", 404))})
    kit.configure("spider.cnf", f"Proxy {proxy.origin}\nUserAgent tester")
    kit.run("robot", "http://127.0.0.3:9/", 1)
    assert kit.found("otter") == ["/a"]
    assert all(asked.path.startswith("http://127.0.0.3:9/") for asked in proxy.asked)
    assert {asked.headers["User-Agent"] for asked in proxy.asked} == {"tester"}
    assert kit.reason("http://127.0.0.2:9/") == "private_address"


def test_a_proxy_that_wants_a_login(kit, serve):
    right = "Basic " + b64encode(b"ops:secret").decode()

    def answer(handler):
        return page("otter") if handler.headers["Proxy-Authorization"] == right else Reply("", 407)

    proxy, url = serve({"*": answer}), serve({}).url
    kit.configure("spider.cnf", f"Proxy {proxy.origin}")
    assert "the proxy wants a login" in kit.error("crawl", url)
    kit.configure("secrets.cnf", f"Proxy http://ops:secret@{proxy.host}")
    kit.run("crawl", url)
    assert kit.found("otter") == ["/"]


def test_the_environments_proxy_is_not_for_loopback(kit, serve):
    proxy = serve({})
    kit.environment["http_proxy"] = proxy.origin
    kit.run("crawl", serve(numbered(1)).url)
    assert not proxy.asked


def test_a_vague_type_can_have_a_converter(kit, serve):
    vague = "application/octet-stream"
    files = {"/a.foo": Reply("otter", type=vague), "/b": Reply(page("<p>heron"), type=vague)}
    site = serve({"/": links(*files), **files})
    kit.configure("spider.cnf", f'Converter {vague} text/plain "cp $in $out"')
    kit.run("crawl", site.url)
    assert kit.found("otter") == ["/a.foo"]
    assert kit.json("view", site.url + "b")["type"] == "text/html"
