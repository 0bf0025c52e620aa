"""What a browser makes of the static search, on a file server."""

import os
import random
import re
import signal
from itertools import product

import pytest

from searchkit import Index
from searchkit.errors import QueryError
from searchkit.static import exporting, texts
from searchkit.text.languages import stop_words
from tests.search.test_judged import JUDGED, NOTES
from tests.search.test_languages import FOLDERS, READERS
from tests.support import catalogue, shop
from tests.support.kit import BASE, SAMPLE_SITE, wait_until
from tests.support.site import page, word
from tests.support.static import files_of
from tests.support.static_site import build, visiting

FOREIGN = {
    "ja.html": page(
        "<p>ファイアウォールの設定を変更します。東京のユーザ。東京の天気。", "設定", lang="ja"
    ),
    "zh.html": page("<p>这是关于防火墙配置的说明文档。", "防火墙", lang="zh"),
    "ko.html": page("<p>방화벽 설정을 변경합니다.", "방화벽", lang="ko"),
    "hi.html": page("<p>यह हिन्दी की किताब है।", "किताब", lang="hi"),
    "fr.html": page("<p>Une méthode développée pour le café et l’œuf.", "Méthode", lang="fr"),
    "de.html": page("<p>Der Gartenschlauch liegt an der Straße beim Haus.", "Straße", lang="de"),
    "ar.html": page("<p>قال النبي ﷺ كلمة.", "حديث", lang="ar"),
    "ru.html": page("<p>Новый чайник и зелёные книги.", "Чайник", lang="ru"),
    "code.html": page(
        "<p>🌱 Use C++ or C#, <code>os.path_name</code>, FileReader and Wi-Fi.", "Code"
    ),
}


@pytest.fixture(scope="module")
def garden(shared_kit):
    pages = {
        str(own.relative_to(SAMPLE_SITE)): own.read_bytes() for own in SAMPLE_SITE.rglob("*.html")
    }
    pages |= {f"notes/{name}.html": text for name, text in NOTES.items()}
    shared_kit.crawl_files(pages | shop.PAGES | FOREIGN)
    shared_kit.configure("searchd.cnf", "Synonyms spuds potatoes")
    shared_kit.run("pin", "bin day", BASE + "growing/compost.html")
    shared_kit.run("change_bonus", BASE + "growing/seeds.html", "50")
    build(shared_kit, {}, "--data", shared_kit.data)
    return shared_kit


def outline(answer, top, depth):
    """Return what both searches must agree on."""
    results = answer["results"][:depth]
    return {
        "results": [(own["url"].removeprefix(top), own["title"], own["pinned"]) for own in results],
        "marks": [own["marks"]["title"] for own in results],
        **{key: value for key, value in answer.items() if key not in ("results", "commercial")},
    }


ALIKE = [
    *((query, {}) for query in ("spuds", "bin days", "day bin", "compsot", "tomatos", "seeds")),
    *((query, {}) for query in ('"slug pellets"', "slugs -tomatoes", "+bees honey", "prun*", "*")),
    *((query, {}) for query in ("radio brand:sony", "price:100..200", "lang:de", "xylophone")),
    *(
        (query, {})
        for query in "ファイアウォール 設定 東京 天 防火墙 방화벽을 किताब чайники книга".split()
    ),
    *((query, {}) for query in "cafe CAFÉ oeuf développé strasse Schlauch c++ C# 🌱".split()),
    *((query, {}) for query in "os.path_name pathname reader FileReader wifi Wi-Fi KR100".split()),
    *((query, {}) for query in ("composted", "pruned", "grafted", "rhubarbs", "Häuser")),
    *((query, {}) for query in ("книгу", "новая", "Haeuser", "développaient", "+Strassen")),
    *((query, {"partial": True}) for query in ("tom", "yellow toma", "compost", "os.pa", "KR-1")),
    *((query, {}) for query in ("tomatoes NOT slugs", "title:compost", "bees OR (slugs AND beer)")),
    *(
        (query, {})
        for query in ("heading:(yellow leaves)", "url:tomatoes", "C++ OR C#", "NOT rain")
    ),
    *((query, {}) for query in ("ユーザー", "spdus", "spud", 'radio colour:27"', "price:-5..100")),
    *((query, {"partial": True}) for query in ("spu", "KR", "KR-", "kr1")),
    ("slug pellets", {"mode": "phrase"}),
    ("tomato water", {"mode": "all"}),
    ("water", {"limit": 3, "page": 2}),
    ("radio", {"facets": ["brand", "price", "filetype"], "sort": "price:desc"}),
    ("kitchen radio", {"sort": "price"}),
    ("radio", {"filters": ["brand:sony", "brand:Acme", "price:..180"], "facets": ["brand"]}),
]


def test_it_answers_as_the_server_does(garden, tab):
    judged = [line.split("\t")[1] for line in JUDGED.read_text().splitlines() if "\t" in line]
    with visiting(garden, tab) as (view, _), Index(garden.data) as index:
        for query, options in [*ALIKE, *((query, {}) for query in judged)]:
            chosen = {}
            for name, _, value in (own.partition(":") for own in options.get("filters", ())):
                chosen.setdefault(name, []).append(value)
            served = index.search(query, **options | {"filters": chosen}).to_json()
            static = view.search(query, **options)
            assert static.keys() == served.keys()
            # The browser fetches no list for a stop word, which has a little weight on the server.
            is_exact = set(stop_words("en")).isdisjoint(query.lower().split())
            depth = 3 if is_exact else 1
            assert outline(static, view.top, depth) == outline(served, BASE, depth), query
            for ours, theirs in zip(static["results"][:is_exact], served["results"], strict=False):
                assert ours.keys() == theirs.keys()
                sections = {(own["section"] or {}).get("title") for own in (ours, theirs)}
                assert len(sections) == 1, query
                assert ours["score"] == pytest.approx(theirs["score"], abs=0.03), query
                assert ours["fields"].keys() == theirs["fields"].keys()


@pytest.mark.parametrize("seed", range(int(os.environ.get("SEEDS", 1))))
def test_its_operators_are_the_servers(kit, tab, seed):
    rng = random.Random(seed)
    kit.crawl_files(catalogue.pages(rng))
    build(kit, {}, "--data", kit.data)
    with visiting(kit, tab) as (view, _), Index(kit.data) as index:

        def compare(query, on_server, **options):
            static = view.search(query, limit=100, facets=["tag"], **options)
            try:
                served = index.search(on_server, limit=100, facets=["tag"], **options).to_json()
            except QueryError as error:
                assert static.get("code") == error.code, query
                return 0
            keys = ("total", "matches", "excluded", "suggestion", "with_some_words", "facets")
            assert [static.get(key) for key in keys] == [served[key] for key in keys], query
            return served["total"]

        totals = set()
        for query in (catalogue.query_with_operators(rng) for _ in range(300)):
            options = {"mode": rng.choice(["any", "all"]), "sort": rng.choice(["rate", "price"])}
            totals.add(compare(query, query, **options))
        assert len(totals) > 15
        linked = [f"link:{{}}en/{path.name}" for path in (kit.files / "en").iterdir()]
        for query in ("site:{}de/", *linked, "after:x"):
            totals.add(compare(query.format(view.top), query.format(BASE)))
        assert compare("site:127.0.0.1", "site:site.test") == 24


def test_readers_get_the_translation_that_the_server_gives(kit, tab):
    build(kit, FOLDERS)
    with visiting(kit, tab) as (view, _):
        for reader, tag in READERS.items():
            assert view.found("otterpump", prefer_lang=reader) == [f"{tag}/a.html"], reader
        assert view.found("otterpump", prefer_lang="en,zh-TW", filters="lang:zh") == [
            "zh-Hant/a.html"
        ]


def test_marks_count_characters_and_bad_queries_are_refused(garden, tab):
    with visiting(garden, tab) as (view, _):
        (result,) = view.search("wifi")["results"]
        assert [result["snippet"][start:end] for start, end in result["marks"]["snippet"]] == [
            "Wi-Fi"
        ]
        assert view.search("-tomatoes")["code"] == "only_forbidden"
        assert view.search("a*")["code"] == "short_prefix"
        assert view.search("soil " * 300)["code"] == "limit"
        for options in ({"limit": 0}, {"sort": "constructor"}, {"filters": ["x"]}, {"mode": "or"}):
            assert view.search("soil", **options)["code"] == "bad_option"
        for query in ("", " ", '"', "()", "__proto__", "constructor:x", "\x01\x05", "\\", "[a-"):
            assert "total" in view.search(query, partial=True), query


def test_the_dialog_and_the_results_page(garden, tab, faults_of):
    with visiting(garden, tab, viewport={"width": 360, "height": 700}) as (view, server):
        view.click("button")
        view.keyboard.type("radi")
        view.get_by_text("6 results").wait_for()
        assert view.get_by_role("option").count() == 6
        view.get_by_text("All results").click()
        view.get_by_text("Filters").click()
        view.get_by_role("link", name="Sony 3").click()
        view.get_by_text("3 results").wait_for()
        view.get_by_label("Order").select_option("price:desc")
        view.wait_for_url(re.compile("s=price"))
        assert view.locator(".sk-result h2").first.text_content() == "Boat radio"
        assert faults_of(view) == []
        view.go_back()
        view.go_back()
        view.get_by_text("6 results").wait_for()
        view.get_by_role("searchbox").fill("<b>garden")
        view.keyboard.press("Enter")
        view.get_by_role("link", name="Next").click()
        view.locator("[aria-current=page]", has_text="2").wait_for()
        view.goto(view.top + "start.html")
        view.keyboard.press("/")
        view.keyboard.type("yellow tomato leaves\n")
        view.wait_for_url(re.compile(f"^{view.top}growing/tomatoes.html"))
        assert not [path for path in server.asked if "view=" in path or "settled" in path]


def test_long_pages_and_common_words_come_in_pieces(kit, tab, monkeypatch):
    monkeypatch.setattr(exporting, "SMALLEST_PIECE", 64)
    monkeypatch.setattr(exporting, "BYTES_A_POSITION", 0)
    monkeypatch.setattr(texts, "LONGEST_TABLE", 20)
    monkeypatch.setattr(texts, "TABLE_PART", 8)

    def sections(number):
        text = "<h2 id=s{0}>Part {1}</h2><p>" + "Plain green beans grow {1} here. " * 4
        return "".join(text.format(at, word(100 * number + at)) for at in range(12))

    pages = {f"{number}.html": page(sections(number), f"Bed {number}") for number in range(20)}
    build(kit, pages | {"odd.html": page("<p>Beans green, and not plain.", "Odd")})
    with Index(kit.data) as index:
        assert index.static(kit.files).files > 200
    with visiting(kit, tab) as (view, server):
        (result,) = view.search(f"+{word(1309)} beans")["results"]
        assert result["section"]["url"] == view.top + "13.html#s9"
        assert len(server.asked) < 20
        assert view.search('"green beans"')["total"] == 20
        assert view.found('"beans green"') == ["odd.html"]
        pages = [url for at in (1, 2, 3) for url in view.found("green beans", page=at)]
        assert len(pages) == len(set(pages)) == 21
        assert view.found(word(1309)[:3], partial=True)


def test_translations_are_one_result_for_their_reader(kit, tab):
    head = '<link rel="alternate" hreflang="en" href="/a.html">'
    head += '<link rel="alternate" hreflang="de" href="/de/a.html">'
    build(
        kit,
        {
            "a.html": page("<p>Install it with the apt tool.", "Installing", head),
            "de/a.html": page(
                "<p>Man installiert es mit dem Werkzeug apt.", "Einrichten", head, "de"
            ),
        },
    )
    with visiting(kit, tab) as (view, _):
        assert (view.found("apt"), view.found("apt", prefer_lang="de-AT")) == (
            ["a.html"],
            ["de/a.html"],
        )
        answer = view.search("apt")
        assert (answer["total"], answer["matches"]) == (1, 2)
        assert answer["results"][0]["translations"] == [
            {"lang": "de", "url": view.top + "de/a.html"}
        ]


def test_a_tab_outlives_a_deploy_and_an_outage(kit, tab):
    filler = {
        f"{at}.html": page(" ".join(word(at * 900 + own) for own in range(900))) for at in range(4)
    }
    build(kit, filler | {"old.html": page("<p>An aardvark and a zebra.", "Old")})
    with visiting(kit, tab) as (view, server):
        assert view.found("aardvark") == ["old.html"]
        (kit.files / "old.html").unlink()
        build(kit, {"a-new.html": page("<p>A zzyzx road.", "New")})
        server.is_down = True
        assert (
            "404" in view.search("zzyzx")["message"] or "fetch" in view.search("zzyzx")["message"]
        )
        server.is_down = False
        assert view.found("zzyzx") == ["a-new.html"]
        assert view.found("aardvark") == []


def test_a_returning_visitor_gets_the_new_search(kit, tab):
    build(kit, {"old.html": page("<p>An aardvark.", "Old")})
    with visiting(kit, tab) as (view, server):
        server.max_age = 3_600
        assert view.found("aardvark") == ["old.html"]
        (kit.files / "old.html").unlink()
        build(kit, {"new.html": page("<p>A zebra.", "New")})
        view.reload()
        assert (view.found("aardvark"), view.found("zebra")) == ([], ["new.html"])


def test_a_killed_run_leaves_the_old_search_working(kit, tab):
    build(kit, {"old.html": page("<p>An aardvark.", "Old")})
    pieces = kit.files / "searchkit" / "pieces"
    before = len(os.listdir(pieces))
    text = " ".join(map(word, range(3000)))
    kit.write({f"{at}.html": page(f"<p>{word(at)} {text[at:]}", f"N {at}") for at in range(150)})
    process = kit.start("static", kit.files)
    wait_until(lambda: len(os.listdir(pieces)) > before)
    process.send_signal(signal.SIGKILL)
    assert process.wait() == -signal.SIGKILL
    with visiting(kit, tab) as (view, _):
        assert view.found("*") == view.found("aardvark") == ["old.html"]
    written = kit.json("static", kit.files)
    assert (written["pages"], written["files"]) == (151, len(files_of(pieces.parent)))


def test_an_order_goes_by_the_translation_that_is_shown(kit, tab):
    prices = {"en": (10, 20, 30), "de": (40, 22, 33)}
    files = {
        f"{code}/{number}.html": page(
            f"<p>Mug {code} {number}", "Mug", f'<meta name="searchkit:price" content={price}>', code
        )
        for code in prices
        for number, price in enumerate(prices[code])
    }
    build(kit, files, "--data", kit.data)
    with visiting(kit, tab) as (view, _), Index(kit.data) as index:
        for code, sort in product(prices, ("price", "price:desc")):
            wanted = sorted(prices[code], reverse=sort != "price")
            served = index.search("mug", sort=sort, prefer_lang=code).to_json()
            for answer in (served, view.search("mug", sort=sort, prefer_lang=code)):
                assert [result["fields"]["price"][0] for result in answer["results"]] == wanted


def test_a_site_that_was_built_for_one_address_follows_to_another(kit, tab):
    base = "https://someone.example/project/"
    urls = "".join(f"<url><loc>{base}{path}</loc></url>" for path in ("", "a%20b/"))
    build(
        kit,
        {
            "sitemap.xml": f"<urlset>{urls}</urlset>",
            "index.html": page(
                f'<p>Home, and <a href="{base}a%20b/">the loganberry</a> page.', "Home"
            ),
            "a b/index.html": page(
                "<p>Canes.", "Fruit", f'<link rel="canonical" href="{base}a%20b/">'
            ),
        },
    )
    with visiting(kit, tab) as (view, _):
        assert sorted(view.found("loganberry")) == ["", "a%20b/"]
