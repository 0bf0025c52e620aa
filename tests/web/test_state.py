"""Every link and form keeps the options in force, shows them, and counts a search once."""

import json
import re
import subprocess
from pathlib import Path
from urllib.parse import parse_qs, urlencode

import pytest

from searchkit.config.frontend import LANGUAGES
from searchkit.web.rendering import FOLDER, LOCALES, built_in_templates
from tests.support.kit import BASE, program
from tests.support.site import Reply, links, numbered, page

TABLE = """<table><tr><th><th>Mon<th>Tue<tr><td>Eva<td><td><a href=0.html>late</a>
<tr><td colspan=2>Max<td><p>a<p>b</table>"""


@pytest.fixture(scope="module")
def site(shared_kit):
    words = ["otter river reeds", "otter river mud", "otter sea", "otter lake"]
    pages = {f"{n}.html": page(text, f"Otter {n}") for n, text in enumerate(words)}
    pages["ar.html"] = page("Linux هو نظام تشغيل مفتوح المصدر", "Linux نظام تشغيل", lang="ar")
    return shared_kit.crawl_files(pages | {"rota.html": page(TABLE, "Rota")})


def follow(kit, reply, xpath, **options):
    link, *_ = reply.select(xpath + "/@href")
    return kit.cgi(query=link.partition("?")[2], **options)


def submit(kit, reply, **changes):
    (form,) = reply.select('//form[@role="search"]')
    kept = [pair for pair in form.form_values() if pair[0] not in changes]
    return kit.cgi(query=urlencode([*kept, *changes.items()]))


def titles(reply):
    return sorted(each.text_content() for each in reply.select("//ol//h2"))


def chips(reply):
    return [each.text_content() for each in reply.select('//*[@class="sk-chips"]//span[2]')]


def test_saved_options_show_and_each_can_be_taken_away(site):
    saved = site.cgi(q="otter mud", m="phrase", tl="on", s="date", save="on")
    assert (saved.status, "save" in saved.headers["Location"]) == (303, False)
    cookie = {"environment": {"HTTP_COOKIE": saved.headers["Set-Cookie"].partition(";")[0]}}
    reply = site.cgi(q="otter mud", ul="site.test/1", **cookie)
    assert chips(reply) == ["Under site.test/1", "In titles", "The exact phrase"]
    assert chips(site.cgi(**cookie)) == ["In titles", "The exact phrase"]
    for _ in range(3):
        reply = follow(site, reply, '//*[@class="sk-chips"]//a', **cookie)
    assert (chips(reply), len(titles(reply))) == ([], 1)
    assert len(titles(follow(site, reply, '//a[contains(@href, "some=on")]', **cookie))) == 4


def test_narrowing_adds_up_and_follows_a_correction(site):
    reply = submit(site, site.cgi(q="ottre"), q="river", **{"in": "on"})
    reply = submit(site, submit(site, reply), q="mud")
    assert (chips(reply), titles(reply)) == (["Within: otter", "Within: river"], ["Otter 1"])
    advanced = follow(site, reply, '//a[.="Advanced search"]')
    assert chips(submit(site, advanced, q="sea")) == chips(reply)


def test_a_cached_copy_and_an_error_keep_the_search(site):
    options = {"q": "otter", "lang": "en", "s": "date", "ps": "2", "page": "2"}
    copy = follow(site, site.cgi(**options), '//a[.="Cached copy"]')
    (back,) = copy.select('//a[.="Back to the search"]/@href')
    assert {name: [value] for name, value in options.items()}.items() <= parse_qs(back[11:]).items()
    error = site.cgi(**options | {"q": "a*"})
    assert "at least 3 letters" in error.text and "MinFixed" not in error.text
    assert chips(submit(site, error, q="otter")) == ["English"]


def test_a_search_counts_once_and_a_miss_is_the_sites(kit):
    kit.crawl_files({f"{n}.html": page(f"otter c++ p{n}") for n in range(3)})
    reply = kit.cgi(q="otter", ps=1)
    for step in ('//a[@rel="next"]', '//a[@rel="prev"]', '//a[.="Newest first"]'):
        reply = follow(kit, reply, step)
    submit(kit, submit(kit, reply, lang="de"), q="C++ NOT site:x.test")
    kit.cgi(q="otter", environment={"REQUEST_METHOD": "HEAD"})
    kit.cgi(q="ott", partial="on")
    for query in ["ottre", "otter lang:de", *(f"walrus{'z' * n}" for n in range(20))]:
        kit.cgi(q=query)
    report = kit.json("sestat", "--limit", 99)
    assert (report["searches"], report["misses"]) == (24, 20)
    assert {e["text"] for e in report["words"] if "walrus" not in e["text"]} == {
        "otter",
        "ottre",
        "c++",
    }
    kit.configure("searchd.cnf", "AdminUser ops")
    admin = {"environment": {"REMOTE_USER": "ops"}}
    assert "Each list shows its first 15" in kit.cgi("sestat.cgi", **admin).text
    table = kit.cgi("sestat.cgi", format="csv", **admin).text
    assert (table[0], table.count("not_found")) == ("\ufeff", 20)
    assert "As of the crawl at" in kit.cgi("sitechk.cgi", **admin).text


def test_broken_links_are_the_sites_own_faults(kit, serve):
    pages = numbered(6)
    others = {"/secret": Reply("no", 403), "/a.zip": Reply("zip", type="application/zip")}
    site = serve(pages | others | {"/": links(*pages, *others, "/gone.mp4", "/gone.png")})
    kit.run("crawl", site.url)
    broken = {
        each["link"].removeprefix(site.origin): each["status"] for each in kit.rows("sitechk")
    }
    assert broken == {"/secret": 403, "/gone.mp4": 404}
    assert (kit.reason(site.url + "a.zip"), site.methods["/a.zip"]) == ("type", "HEAD")
    site.pages |= {f"/p{n}": Reply("down", 500) for n in range(6)}
    kit.run("crawl", status=1)
    assert len(kit.rows("sitechk")) == 2


def test_a_copy_keeps_its_columns_and_arabic_its_direction(site):
    rows = site.cgi(ch=BASE + "rota.html").select("//tr")
    assert rows[2][0].get("colspan") == "2"
    assert [["".join(cell.text_content().split()) for cell in row] for row in rows] == [
        ["", "Mon", "Tue"],
        ["Eva", "", "late"],
        ["Max", "ab"],
    ]
    assert site.cgi(q="linux").select('//h2/@dir | //*[@class="sk-excerpt"]/@dir') == ["rtl"] * 2
    assert site.cgi(ch=BASE + "ar.html").select("//article/p/@dir") == ["rtl"]


def test_completions_obey_the_filters_and_name_pages(site):
    assert site.cgi("suggest.cgi", q="ri", ul="site.test/2").json() == ["ri", []]
    assert site.cgi("suggest.cgi", q="rot", urls="on").json()[1::2] == [
        ["Rota"],
        [BASE + "rota.html"],
    ]


def test_a_commercial_stays_in_its_box(kit):
    kit.crawl_files({"a.html": page("otter")})
    row = 'otter#</div></section><b onclick="x()">Buy<script src="/a.js"></script><!--#1#shop'
    kit.run("add_commercials", stdin=row)
    reply = kit.cgi(q="otter")
    assert reply.select('//*[@class="sk-commercial"]//b/text()') == ["Buy"]
    assert not reply.select('//b//ol | //*[@onclick] | //script[@src="/a.js"]') and titles(reply)


def test_the_policy_admits_what_includes_name_and_can_be_added_to(kit):
    kit.crawl_files({"a.html": page("otter")})
    kit.configure(
        "frontend/head.incl",
        '<link rel=manifest href=/m.json><style>@import url("https://fonts.test/a.css");</style>'
        "<script>s.src = '//stats.test/' + 'a.js'</script><object data=/logo.svg></object>",
    )
    kit.configure(
        "searchd.cnf", "AllowSource script-src https://tags.test\nAllowSource worker-src 'self'"
    )
    parts = kit.cgi().headers["Content-Security-Policy"].split("; ")
    policy = {name: sources for name, *sources in map(str.split, parts)}
    assert {"stats.test", "https://tags.test", "'self'"} <= set(policy["script-src"])
    assert "https://fonts.test" in policy["style-src"]
    assert "'self'" in policy["manifest-src"]
    assert policy["object-src"] == policy["worker-src"] == ["'self'"]


def test_mistakes_that_would_pass_in_silence(kit):
    kit.crawl_files({"a.html": page("otter")})
    kit.configure("frontend/search.cnf", "TemplateFile site.tmpl")
    kit.configure("frontend/site.tmpl", "Template notfuond {\nx\n}")
    kit.configure(
        "searchd.cnf", "AllowOrigin a.test https://b.test:443 https://c.test/x https://d.test"
    )
    told = kit.run("status", status=1).stderr
    assert "nearest built-in one is notfound" in told and told.count("can never match") == 3
    asked = {
        "REQUEST_METHOD": "OPTIONS",
        "HTTP_ORIGIN": "https://d.test",
        "HTTP_ACCESS_CONTROL_REQUEST_HEADERS": "x-a",
    }
    headers = kit.cgi(environment=asked).headers
    assert (headers["Access-Control-Allow-Origin"], headers["Access-Control-Allow-Headers"]) == (
        "https://d.test",
        "x-a",
    )
    assert kit.cgi(q="a", environment={"PATH_INFO": "/"}).headers["Location"] == "../search.cgi?q=a"
    assert kit.cgi(environment={"PATH_INFO": "/a/b"}).select("//form/@action") == [
        "../../search.cgi"
    ]
    kit.configure("searchd.cnf", "Port 8099")
    assert ":8099/" in kit.run("deploy", "--cgi", kit.home / "cgi", "--print", "nginx").stdout


@pytest.mark.parametrize("language", LANGUAGES[1:])
def test_every_phrase_is_translated_and_keeps_its_variables(language):
    english, own = built_in_templates(), built_in_templates(language)
    source = Path(LOCALES, language, "LC_MESSAGES", "searchkit.po")
    compiled = subprocess.check_output([program("msgfmt"), "--no-hash", "-o-", source])
    assert compiled == source.with_suffix(".mo").read_bytes(), "run `make translations`"
    marked = re.findall(r"\$_\[(.*?)\]", "".join(map(Path.read_text, Path(FOLDER).iterdir())))
    assert set(marked) == set(map(json.loads, re.findall('msgid (".+")', source.read_text())))
    for name, text in english.items():
        for pattern in (r"\$[A-Za-z_]+", r"</?\w+", r'(?:type|name|class|value)="[^"]*"'):
            assert sorted(re.findall(pattern, text)) == sorted(re.findall(pattern, own[name])), name
    if language == "ja":
        own.pop("language_names")
        text = re.sub(
            r"<(code|em)>.*?</\1>|<[^>]*>|\$\w+|searchkit index", " ", "\n".join(own.values())
        )
        own["language_names"] = english["language_names"]
        assert set(re.findall(r"\b[a-z]{3,}\b", text, re.ASCII)) <= {
            "lang",
            "dir",
            "ltr",
            "autofocus",
            "https",
            "example",
            "org",
        }


def test_one_key_changes_the_language_of_pages_numbers_and_errors(site):
    site.configure("frontend/de.cnf", "Language DE")
    assert re.search(r"4</strong> Ergebnisse .*in \d,\d{3} s", site.cgi("de.cgi", q="otter").text)
    assert "Erlaubt sind 4.096 Zeichen" in site.cgi("de.cgi", q="a" * 5000).text
    assert site.cgi("de.cgi", view="instant").json()["words"]["all"] == "Alle Ergebnisse"
