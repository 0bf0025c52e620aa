"""Tests the CGI programs, run as processes."""

from urllib.parse import urlencode

import lxml.etree
import pytest

from tests.support.kit import BASE
from tests.support.pdf import pdf
from tests.support.site import page, word

EVIL = "\"><script>alert('x')</script>]]>$q"
ESCAPED = EVIL.replace("<", "&lt;").replace('"', "&quot;")
STRUCTURE = """<h1>Guide</h1><h3 id="part">Heron part</h3><ul><li>one<li>two</ul><pre>a\n  b</pre>
<img src="http://other.test/x.png" onerror="go()"><script>go()</script><p>heron and vole</p>"""


def dated(day):
    return f'<meta name="date" content="2020-01-{day:02}">'


@pytest.fixture(scope="module")
def kit(shared_kit):
    files = {
        f"list/{n}.html": page(f"otter {word(n)}", f"Item {n}", dated(n + 1)) for n in range(25)
    }
    files |= {
        "evil.html": page(
            f'<h2>a</h2><h2 id="{ESCAPED}">{ESCAPED} newt</h2>newt {ESCAPED}', ESCAPED + " title"
        ),
        "guide.html": page(STRUCTURE + '<a href="evil.html">x</a>', "Guide"),
        "secret.html": page("toad", head='<meta name="robots" content="noarchive">'),
        "de.html": page("Der Otter", "Otter", lang="de"),
        "report.pdf": pdf([["An otter report"]]),
    }
    shared_kit.forks_cgi = False
    return shared_kit.crawl_files(files)


def answer(kit, **options):
    return kit.cgi(format="json", **options).json()


def test_the_web_and_the_shell_give_one_json(kit):
    assert answer(kit, q="otter", ps=3, page=2) == kit.json(
        "search", "otter", "--limit", 3, "--page", 2
    )


@pytest.mark.parametrize(
    ("options", "total"),
    [
        ({"q": "otter"}, 27),
        ({"q": "otter heron", "m": "all"}, 0),
        ({"q": "otter report", "m": "phrase"}, 1),
        ({"q": "otter", "tl": "on"}, 2),
        ({"q": "otter", "tl": "yes"}, 27),
        ({"q": "item", "bd": "on", "kw": "on"}, 0),
        ({"q": "otter", "ul": "site.test/list/1"}, 11),
        ({"q": "otter", "lang": "de"}, 1),
        ({"q": "otter", "type": "pdf"}, 1),
        ({"q": "otter", "db": "2020-01-02", "de": "2020-01-04"}, 3),
        ({"q": "otter", "r": "report", "in": "on"}, 1),
        ({"q": "otter", "r": "report"}, 27),
        ({"q": "otter", "gr": "on"}, 1),
        ({"ln": BASE + "evil.html"}, 1),
        ({"q": "otter", "index": "other", "TemplateFile": "/etc/passwd"}, 27),
    ],
)
def test_options(kit, options, total):
    assert answer(kit, **options)["total"] == total


def test_np_counts_from_0(kit):
    assert answer(kit, q="otter", np=1)["page"] == 2


@pytest.mark.parametrize(
    "options", [{"ln": BASE + "evil.html"}, {"q": "otter", "r": "report", "in": "on"}]
)
def test_the_form_on_a_results_page_asks_for_the_same_again(kit, options):
    first = kit.cgi(**options)
    again = kit.cgi(query=urlencode(first.select("//form")[0].form_values()))
    for shown in ("//li[@class='sk-result']//a/@href", "//ul[@class='sk-chips']//bdi/text()"):
        assert again.select(shown) == first.select(shown)
    assert first.select("count(//li[@class='sk-result'])") == 1


def test_the_results_page(kit):
    reply = kit.cgi(q="otter", ps=5, page=2, s="date")
    assert reply.select("count(//li[@class='sk-result'])") == 5
    following = [each.partition("&was=")[0] for each in reply.select("//a[@rel='next']/@href")]
    assert following == ["search.cgi?q=otter&page=3&ps=5&s=date"] * 2
    assert reply.select("//select/@name") == ["lang", "type"]
    assert "script-src 'self'; style-src 'self'" in reply.headers["Content-Security-Policy"]
    assert "Text version" in kit.cgi(q="report").text
    (suggested,) = kit.cgi(q="otter heorn").select("//p[@class='sk-hint']/a/@href")
    assert suggested.partition("&was=")[0] == "search.cgi?q=otter+heron"
    assert "Nothing was found" in kit.cgi(q="qqqq").text


@pytest.mark.parametrize(
    "options",
    [
        {"q": "newt"},
        {"q": EVIL},
        {"ch": BASE + "evil.html", "q": EVIL},
        {"ln": EVIL},
        {"q": "x", "db": EVIL},
        {"view": "advanced", "ul": EVIL, "cat": EVIL},
        {"view": "checkurl", "url": EVIL},
        {"q": "x", "r": EVIL, "in": "on"},
    ],
    ids=str,
)
def test_text_stays_text_in_html(kit, options):
    reply = kit.cgi(**options)
    assert "alert" in reply.select("string(/)") + "".join(reply.select("//@value"))
    assert reply.select("//script/text()") == []


@pytest.mark.parametrize("format", ["xml", "atom"])
def test_text_stays_text_in_xml(kit, format):
    reply = kit.cgi(q=f"newt \x01\uffff\r\nX-Evil: 1 {EVIL}", format=format)
    assert EVIL + " title" in lxml.etree.fromstring(reply.body).xpath(
        "//*[local-name()='title']/text()"
    )
    assert reply.headers["X-Evil"] is None


def test_sxml_opensearch_and_suggest(kit):
    assert lxml.etree.fromstring(kit.cgi("sxml.cgi", q="heron").body).xpath(
        "results/result/url/text()"
    ) == [BASE + "guide.html"]
    templates = lxml.etree.fromstring(kit.cgi(format="opensearch").body).xpath("//@template")
    assert templates[0].startswith("http://search.test/cgi-bin/search.cgi?q={searchTerms}")
    assert kit.cgi("suggest.cgi", q="hero").json() == ["hero", ["heron"]]


def test_the_cached_copy_keeps_structure_and_nothing_active(kit):
    reply = kit.cgi(ch="site.test/guide.html", q="heron vole")
    copy = reply.select("//article")[0]
    assert [each.tag for each in copy][:5] == ["h2", "h3", "ul", "pre", "p"]
    assert copy.xpath("pre/text()") == ["a\n  b"] and copy.xpath("h3/@id") == ["part"]
    assert copy.xpath("p//mark/@class") == ["sk-w0", "sk-w1"]
    assert "other.test" not in reply.text and "go()" not in reply.text
    assert kit.cgi(ch=BASE + "secret.html").status == 404
    assert "Cached copy" not in kit.cgi(q="toad").text


@pytest.mark.parametrize(
    ("options", "status", "code", "told"),
    [
        ({"q": "x" * 4097}, 400, "limit", "within 4,096 characters"),
        ({"q": "x", "ps": 101}, 400, "limit", "at most 100 results"),
        ({"q": "x", "page": "-1"}, 400, "bad_option", "an option that is not valid"),
        ({"q": "x", "m": "some"}, 400, "bad_option", "an option that is not valid"),
        ({"q": "x", "de": "31/01/2020"}, 400, "bad_date", "Write it like 2026-01-31"),
        ({"q": "-x"}, 400, "only_forbidden", "only forbids"),
        ({"ch": "/etc/passwd"}, 404, "no_cached_copy", "no cached copy"),
        ({"view": "sestat"}, 404, "not_found", "no such page"),
        ({"asset": "../templates/default.tmpl"}, 404, "not_found", "no such page"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_errors_come_in_the_format_asked_for(kit, options, status, code, told):
    replies = {format: kit.cgi(format=format, **options) for format in ("json", "xml", "html")}
    assert {reply.status for reply in replies.values()} == {status}
    error = replies["json"].json()["error"]
    assert error["code"] == lxml.etree.fromstring(replies["xml"].body).findtext("code") == code
    shown = replies["html"].select("string(//*[@role='alert'])")
    assert (bool(error["message"]), told in shown, "(Max" in shown) == (True, True, False)


def test_under_a_web_server_only_cgi_programs_run(kit):
    assert kit.cgi(q="otter", arguments=["--help"]).status == 200
    for name, arguments in (("stortool", ["-C", "-w"]), ("searchkit", ["view"]), ("other.cgi", [])):
        assert kit.cgi(name, arguments=arguments).status == 404
    assert len(kit.indexed()) == 30


def test_a_command_in_somebodys_cgi_script_fails_clearly(kit):
    kit.environment |= {"GATEWAY_INTERFACE": "CGI/1.1", "SCRIPT_NAME": "/cgi-bin/refresh.sh"}
    try:
        ran = kit.run("crawl", status=2)
    finally:
        del kit.environment["GATEWAY_INTERFACE"]
    assert ran.stdout == "" and "env -u GATEWAY_INTERFACE" in ran.stderr


def test_what_a_search_imports(kit):
    reply = kit.cgi(q="otter " + word(3), environment={"PYTHONPROFILEIMPORTTIME": "1"})
    lines = reply.errors.partition("| site\n")[2].splitlines()
    imported = {line.rpartition("|")[2].strip().partition(".")[0] for line in lines}
    allowed = """searchkit gc Stemmer isal sqlite3 json re zlib urllib wsgiref array bisect heapq
        math enum functools collections itertools operator keyword reprlib types copyreg contextlib
        datetime warnings ipaddress time encodings unicodedata struct contextvars""".split()
    assert "sqlite3" in imported
    assert {name for name in imported if not name.startswith("_")} <= set(allowed)


@pytest.mark.each_backend
def test_a_query_within_results_may_only_forbid(kit):
    kit.crawl_files({"a.html": page("fox whale"), "b.html": page("fox"), "c.html": page("vole")})
    narrowed = {"q": "-whale", "r": "fox", "in": "on"}
    (result,) = kit.cgi(**narrowed, format="json").json()["results"]
    assert result["url"].endswith("/b.html") and result["marks"]["snippet"]
    for label in ("Cached copy", "Search everything"):
        (link,) = kit.cgi(**narrowed).select(f'//a[.="{label}"]/@href')
        assert kit.cgi(query=link.partition("?")[2]).select('//mark[.="fox"]')
    assert kit.cgi(q="-whale", format="json").json()["error"]["code"] == "only_forbidden"
