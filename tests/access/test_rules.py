"""For a user who may not read it, a page does not exist."""

import json
import random
import re
from contextlib import closing
from urllib.parse import urlencode
from wsgiref.util import setup_testing_defaults

import lxml.html
import pytest
import requests

from searchkit import Index
from searchkit.console import read_only
from searchkit.web.application import Application
from tests.support.kit import BASE, Kit, path_of
from tests.support.site import Reply, links, page, word

pytestmark = pytest.mark.each_backend
GROUPS = {"ann": {"@hr"}, "bob": {"@hr", "@ops"}, "cy": set(), "": set()}
READERS = ["@hr", "@ops", "ann", "cy", "*"]
FOLDERS = ["", "a/", "a/b/", "c/"]
WORDS = [word(n) for n in range(25)]


def random_site(rng):
    """Return pages by name, each with the readers that it names itself."""
    names = [f"{rng.choice(FOLDERS)}p{n}.html" for n in range(24)]

    def text(most):
        return " ".join(rng.choices(WORDS, k=rng.randint(1, most)))

    def one(number):
        readers = rng.sample(READERS[:-1], 2) if rng.random() < 0.2 else []
        head = f'<meta name="searchkit:readers" content="{", ".join(readers)}">' * bool(readers)
        link = f'<a href="/{rng.choice(names)}">{text(1)} {word(700 + number)}</a>'
        body = f"<p>{text(6)} {word(100 + number)}. <p>Here is more about {link}, as promised."
        return page(body, text(2), head, rng.choice(["en"] * 7 + ["de"])), readers

    return {name: one(number) for number, name in enumerate(names)}


def may_read(user, name, own_readers, rules):
    names = {"*", user, *GROUPS[user]}
    ruled = next((readers for folder, readers in rules if name.startswith(folder)), ["*"])
    return bool(names & set(ruled)) and (not own_readers or bool(names & set(own_readers)))


def seen(application, user, names):
    """Return all that the routes show a user, but for scores and order."""

    def get(program, **options):
        environ = {"PATH_INFO": f"/{program}.cgi", "QUERY_STRING": urlencode(options)}
        environ["REMOTE_USER"] = user
        setup_testing_defaults(environ)
        return b"".join(application(environ, lambda *_: None)).decode()

    def answer(**options):
        found = json.loads(get("search", format="json", ps=100, **options))
        results = sorted((each["url"], each["pinned"]) for each in found["results"])
        return results, found["total"], found["suggestion"], found["corrected"]

    shown = {}
    own = [word(n) for n in (*range(100, 124), *range(700, 724, 2))]
    for query in [*WORDS[:4], *own, *(each[:-1] + "x" for each in own[::3]), "zqkobo*", "lang:de"]:
        shown["json", query] = answer(q=query)
    for query in ["zq", "zqkobo", "zqkobok", f"{WORDS[0]} zqko", f"{WORDS[1]} zqko"]:
        shown["suggest", query] = {
            e for e in json.loads(get("suggest", q=query))[1] if e.count(" ") == query.count(" ")
        }
    for form in ("html", "xml", "atom"):
        text = get("search", q=" ".join(WORDS[:3]), format=form, ps=100)
        shown[form] = set(re.findall(r"\bp\d+\.html", text))
    for name in names:
        shown["links", name] = answer(ln=BASE + name)
        shown["cached", name] = get("search", ch=BASE + name, format="json")
        shown["check", name] = get("checkurl", url=BASE + name, format="json")
    shown["pinned"], shown["grouped"] = answer(q="pinned"), answer(q="zqk*", gr="on")[1]
    for view in ("search", "advanced"):
        shown[view] = lxml.html.fromstring(get("search", view=view)).text_content()
    return shown


@pytest.mark.parametrize("seed", range(2))
def test_a_user_sees_what_an_index_of_only_their_pages_shows(kit, seed):
    rng = random.Random(seed)
    site = random_site(rng)
    rules = [(each, rng.sample(READERS, rng.randint(1, 2))) for each in rng.sample(FOLDERS[1:], 3)]
    kit.crawl_files({name: text for name, (text, _) in site.items()})
    pins = rng.sample(sorted(site), 6)
    with Index(kit.data) as index:
        for name in pins:
            index.pin("pinned", BASE + name)
    lines = [f"Restrict {BASE}{folder} {' '.join(readers)}" for folder, readers in rules]
    kit.configure("access.cnf", "\n".join(["Group hr ann bob", "Group ops bob", *lines]))
    (kit.index / "web").mkdir()  # so that one user's answers are cached for the next
    application = Application(read_only, kit.folder)
    for user in GROUPS:
        allowed = [name for name, (_, own) in site.items() if may_read(user, name, own, rules)]
        with closing(Kit(kit.home / f"only-{user}")) as only:
            only.crawl_files({n: site[n][0].replace("searchkit:readers", "x") for n in allowed})
            with Index(only.data) as index:
                for name in filter(allowed.__contains__, pins):
                    index.pin("pinned", BASE + name)
            assert seen(application, user, site) == seen(
                Application(read_only, only.folder), user, site
            ), user


@pytest.fixture
def intranet(kit):
    kit.configure("access.cnf", f"Group hr clerk\nRestrict {BASE}hr/ @hr director")
    return kit.crawl_files(
        {"hr/pay.html": page("severance pay"), "menu.html": page("pay for lunch")}
    )


def test_the_shell_sees_all_and_can_search_as_a_user(intranet):
    both = ["/hr/pay.html", "/menu.html"]
    assert sorted(intranet.found("pay")) == sorted(intranet.found("pay", "--as", "clerk")) == both
    for user in ("porter", "", "@hr", "hr"):
        assert intranet.found("pay", "--as", user) == ["/menu.html"]
    assert "@hr director" in intranet.run("why", BASE + "hr/pay.html").stdout


def test_cgi_searchd_and_forwarding_agree(intranet):
    kit = intranet
    kit.configure("searchd.cnf", "TrustedProxy 127.0.0.1")
    url = kit.searchd()
    kit.configure("frontend/far.cnf", f"Searchd {url.split('/')[2]}")
    options = {"q": "severance", "format": "json"}
    for user, groups, total in [("clerk", "", 1), ("porter", "", 0), ("porter", "ops, hr", 1)]:
        environment = {"REMOTE_USER": user, "HTTP_X_FORWARDED_GROUPS": groups}
        for name in ("search.cgi", "far.cgi"):
            assert kit.cgi(name, environment=environment, **options).json()["total"] == total
        headers = {"X-Forwarded-User": user, "X-Forwarded-Groups": groups}
        assert requests.get(url, options, headers=headers, timeout=60).json()["total"] == total
    kit.configure("searchd.cnf", "")  # now nobody's word is taken
    assert requests.get(url, options, headers=headers, timeout=60).json()["total"] == 0
    assert kit.cgi(environment=environment, **options).json()["total"] == 0


def test_a_change_acts_at_once_and_a_mistake_closes_the_search(intranet):
    url = intranet.searchd()

    def ask():
        return requests.get(url, {"q": "pay", "format": "json"}, timeout=60)

    assert ask().json()["total"] == 1
    intranet.configure("access.cnf", "# no rules")
    assert ask().json()["total"] == 2
    intranet.configure("more.cnf", "")
    for mistake in (
        "",
        "Include more.cnf",
        "Restrikt x y",
        f"Restrict {BASE}hr/",
        "GroupFile missing",
        "Restrict /hr/ a",
    ):
        intranet.configure("access.cnf", mistake)
        assert (ask().status_code, "pay" in ask().text) == (500, False)
    assert "access.cnf:1" in intranet.run("status", status=1).stderr


def test_files_as_editors_save_them(intranet):
    intranet.configure("groups", '\ufeff# staff\r\nhr: clerk "Eva M"\r\n\r\n')
    intranet.configure("access.cnf", "\ufeffgroupfile groups\r\n\r\nRESTRICT SITE.test/hr/ @hr\r\n")
    found = [len(intranet.found("severance", "--as", user)) for user in ("clerk", "Eva M", "Eva")]
    assert found == [1, 1, 0]


def test_an_accent_may_be_saved_apart_from_its_letter(kit):
    kit.crawl_files({"a.html": page("otter")})
    for saved, typed in (("zoe\u0308", "zoë"), ("zoë", "zoe\u0308")):
        kit.configure("access.cnf", f"Group {saved} {saved}\nRestrict {BASE} @{typed}")
        found = [kit.found("otter", "--as", user) for user in (typed, "zoe")]
        assert found == [["/a.html"], []]


def test_a_header_and_a_rule_must_both_allow(kit, serve):
    reply = Reply(page("severance"), headers={"X-Searchkit-Readers": "ann, bob"})
    site = serve({"/": links("/hr"), "/hr": reply})
    kit.configure("access.cnf", f"Restrict {site.url}hr bob cy")
    kit.run("crawl", site.url)
    assert [len(kit.found("severance", "--as", user)) for user in ("ann", "bob", "cy")] == [0, 1, 0]
    reply.headers["X-Searchkit-Readers"] = "cy"
    kit.run("crawl")
    assert [len(kit.found("severance", "--as", user)) for user in ("bob", "cy")] == [0, 1]


def test_copies_with_other_readers_are_not_folded(kit):
    kit.configure("access.cnf", f"Restrict {BASE}a/ ann\nRestrict {BASE}b/ bob")
    kit.crawl_files(dict.fromkeys(["a/x.html", "a/xx.html", "b/x.html"], page("severance", "Pay")))
    assert kit.found("severance", "--as", "ann") == ["/a/x.html"]
    assert kit.found("severance", "--as", "bob") == ["/b/x.html"]


def test_a_public_listing_keeps_its_text(kit):
    kit.configure("access.cnf", f"Restrict {BASE}hr/ ann")
    teasers = {
        n: f"{word(n)} is what this long opening sentence of a post tells about." for n in range(4)
    }
    posts = {
        f"hr/{n}.html": page(f"<p>{text}<p>hidden", f"Post {word(n + 9)}")
        for n, text in teasers.items()
    }
    items = (
        f'<h2><a href="hr/{n}.html">Post {word(n + 9)}</a></h2><p>{t}' for n, t in teasers.items()
    )
    kit.crawl_files(posts | {"news.html": page("".join(items), "News")})
    (hit,) = kit.json("search", word(2), "--as", "")["results"]
    assert path_of(hit["url"]) == "/news.html"


@pytest.mark.parametrize("count", [40, 3_000])
def test_many_rules_close_just_their_pages(kit, count):
    """Rules nest, touch and repeat. They are more than a cluster takes as clauses."""
    rng = random.Random(count)

    def path(least):
        return "".join(rng.choices("ab0/", [3, 3, 1, 1], k=rng.randint(least, 9))).strip("/")

    names = sorted({re.sub("/+", "/", f"{path(1)}x.html") for _ in range(300)})
    folders = (re.sub("/+", "/", path(3 if count < 100 else 6)) for _ in range(count))
    rules = [(folder, rng.sample(READERS[:-1], 1)) for folder in folders if folder]
    kit.crawl_files({name: page(f"otter {word(n)}") for n, name in enumerate(names)})
    lines = (f"Restrict {BASE}{folder} {readers[0]}" for folder, readers in rules)
    kit.configure("access.cnf", "\n".join(["Group hr ann bob", "Group ops bob", *lines]))
    kit.configure("searchd.cnf", "MaxPageSize 300")
    with Index(kit.data) as index:
        for user in GROUPS:
            found = index.search("otter", as_user=user, limit=300).results
            open_names = [name for name in names if may_read(user, name, [], rules)]
            assert 0 < len(open_names) < len(names)
            assert sorted(result.url.removeprefix(BASE) for result in found) == open_names
