"""Each limit holds in little memory and processor time, however far the input is past it."""

import gzip

import pytest

from tests.support.site import Reply, drip, gzip_bomb, links, moved, page, plain

CAPS = {"d": 600 << 10, "t": 20}  # KiB of data and seconds of processor time, for each process


@pytest.fixture
def kit(kit):
    kit.ulimits = CAPS
    return kit


def endless(media_type, start, piece):
    def answer(handler):
        handler.wfile.write(
            f"HTTP/1.1 200 OK\r\nContent-Type: {media_type}\r\n\r\n".encode() + start
        )
        while not handler.server.closing.is_set():
            handler.wfile.write(piece * 4096)

    return answer


def test_queries(kit):
    kit.crawl_files({"a.html": "otter"})
    for query, named in (
        ("otter " * 5_000_000, "MaxRequestLength"),
        ("a " * 2_000, "MaxTerms"),
        ("(" * 2_000 + "a" + ")" * 2_000, "MaxNesting"),
    ):
        assert named in kit.error("search", stdin=query + "\n")
    assert "MaxPageSize" in kit.error("search", "otter", "--limit", 10**9)


def test_the_web(kit):
    kit.crawl_files({"a.html": "otter"})
    huge = {"CONTENT_LENGTH": str(10**15)}
    for reply, status, named in (
        (kit.cgi(q="x" * 100_000), 400, "within 4,096 characters"),
        (kit.cgi(q="otter", ps=10**12), 400, "at most 100 results"),
        (kit.cgi(query="a=b&" * 25_000), 400, "100 options"),
        (kit.cgi("addurl.cgi", post={"url": "x"}, environment=huge), 413, "16,384 bytes"),
        (kit.cgi("addurl.cgi", post={"url": "http://a.test/" + "x" * 15_000}), 400, "4,096"),
    ):
        assert (reply.status, named in reply.text) == (status, True), reply.text
        assert len(reply.body) < 30_000
    assert "MaxRequestLength" in kit.cgi(q="x" * 100_000, format="json").text
    proposed = [kit.cgi("addurl.cgi", post={"url": f"site{n}.test"}) for n in range(11)]
    assert [reply.status for reply in proposed] == [200] * 10 + [429]


def test_documents_and_addresses(kit, serve):
    long = "/" + "x" * 1_000_000
    site = serve(
        {
            "/": links("bomb", "text", "big.pdf", "slow", "hop0", long, text="home"),
            "/bomb": gzip_bomb,
            "/text": endless("text/plain", b"", b"one line of words\n\n" + b" " * 200),
            "/big.pdf": endless("application/pdf", b"%PDF-1.4\n", b"0" * 64),
            "/slow": drip(b"HTTP/1.1 200 OK\r\nContent-Type: text/html\r\n\r\n"),
            **{f"/hop{n}": moved(f"/hop{n + 1}") for n in range(1_000)},
        }
    )
    kit.configure("spider.cnf", "Timeout 4")
    kit.run("crawl", site.url)
    assert kit.indexed() == ["/", "/bomb", "/text"]
    assert [kit.reason(site.url + name) for name in ("big.pdf", "slow", "hop11")] == [
        "too_large",
        "timeout",
        "bad_redirect",
    ]
    assert "MaxDocSize" in kit.run("why", site.url + "bomb").stdout
    assert "MaxUrlLength" in kit.run("why").stdout
    assert long not in site.paths and "/hop11" not in site.paths


def test_robots_txt_and_sitemaps(kit, serve):
    rules = b"User-agent: *\nDisallow: /private\n"
    rules += b"".join(b"Sitemap: /%s\n" % name for name in (b"long.xml", b"bomb.gz", b"many.txt"))
    listed = "".join(f"http://127.0.0.2/{n}\n" for n in range(400_000))
    site = serve(
        {
            "/robots.txt": endless("text/plain", rules, b"Disallow: /never\n"),
            "/long.xml": endless("application/xml", b"<urlset>", b"<url><loc>x</loc></url>"),
            "/bomb.gz": Reply(gzip.compress(b" " * (1 << 20)) * 2_000, type="application/gzip"),
            "/many.txt": plain(listed),
            "/": links("private", text="home"),
            "/private": page("secret"),
        }
    )
    kit.run("crawl", site.url)
    assert kit.indexed() == ["/"]
    told = [kit.run("why", site.url + name, status=None).stdout for name in ("long.xml", "bomb.gz")]
    assert all("MaxSitemapSize" in each for each in told), told
    log = (kit.data / "log" / "default_spider.log").read_text()
    assert [name in log for name in ("long.xml", "bomb.gz", "MaxSitemapUrls")] == [True] * 3
