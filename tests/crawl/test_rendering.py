"""Pages whose text is made by scripts are run in a real browser, which has no way out."""

import base64
import hashlib
import json
import socket

import pytest

from tests.support.kit import ROOT, needs, program
from tests.support.site import Reply, links, moved, page, plain

DOCSIFY = ROOT / "node_modules" / "docsify" / "dist" / "docsify.min.js"
ROUTER = """
fetch("/api" + location.pathname).then((answer) => answer.json()).then((found) => {
  document.title = found.title;
  document.getElementById("app").innerHTML = `<h1>${found.title}</h1><p>${found.text}</p>
    <nav><a href="/otters">Otters</a> <a href="/voles">Voles</a></nav>`;
});
"""


@pytest.fixture(autouse=True)
def browser():
    program("chromium")


def shell(script="", source=""):
    tag = f'<script src="{source}"></script>' if source else f"<script>{script}</script>"
    return page(f'<div id="app"></div>{tag}', "App")


def showing(text, first=""):
    return shell(f'{first}; document.getElementById("app").innerHTML = "<p>{text}"')


def script(text):
    return Reply(text, type="text/javascript")


def app():
    texts = {"/": "Welcome aboard", "/otters": "They eat eels", "/voles": "They gnaw reeds"}
    pages = {path: shell(source="/old.js") for path in texts}
    for path, text in texts.items():
        pages["/api" + path] = plain(json.dumps({"title": path[1:] or "Home", "text": text}))
    return pages | {"/old.js": moved("/app.js"), "/app.js": script(ROUTER)}


def test_an_app_is_read_under_the_crawlers_rules_and_again_when_only_its_data_changed(kit, serve):
    site = serve(app())
    kit.configure("secrets.cnf", f"Header {site.host} X-Key sesame")
    kit.run("crawl", site.url, "--delay", 0.2)
    assert kit.found("eels") == ["/otters"] and kit.found("reeds") == ["/voles"]
    assert site.paths.count("/app.js") == 1
    assert all(each.headers["X-Key"] == "sesame" for each in site.asked)
    assert all(each.headers["User-Agent"].startswith("searchkit") for each in site.asked)
    assert site.asked[-1].time - site.asked[0].time > 0.19 * (len(site.asked) - 1)

    site.pages["/api/otters"] = plain(json.dumps({"title": "otters", "text": "They eat crabs"}))
    site.pages["/api/voles"] = plain("", 500)
    assert kit.json("crawl")["fetched"] == {"new": 0, "changed": 1, "unchanged": 1}
    assert kit.found("crabs") == ["/otters"] and kit.found("reeds") == ["/voles"]
    assert "/api/voles" in kit.json("why", site.url + "voles")["why"]
    site.close()
    kit.configure("pages.cnf", "Ignore h1")
    kit.run("index")
    assert kit.found("crabs") == ["/otters"]


def test_each_route_of_docsify_is_a_result(kit, serve):
    needs(DOCSIFY.exists(), "docsify, from `npm install`")
    start = "<script>window.$docsify = {loadSidebar: true, subMaxLevel: 2}</script>"
    site = serve(
        {
            "/": page(f'<div id="app"></div>{start}<script src="d.js"></script>', "Manual"),
            "/d.js": script(DOCSIFY.read_bytes()),
            "/_sidebar.md": plain("- [Home](/)\n- [Otters](otters.md)\n- [Voles](more/voles.md)"),
            "/README.md": plain("# Welcome\n\nThis is about the river."),
            "/otters.md": plain("# Otters\n\nThey swim.\n\n## Food\n\nThey eat eels."),
            "/more/voles.md": plain("# Voles\n\nThey gnaw reeds."),
        }
    )
    kit.run("crawl", site.url)
    assert kit.indexed() == ["/", "/#/more/voles", "/#/otters"]
    (hit,) = kit.json("search", "eels")["results"]
    assert (hit["title"], hit["url"]) == ("Otters", site.url + "#/otters")
    assert hit["section"] == {"title": "Food", "url": site.url + "#/otters?id=food"}
    assert kit.reason(site.url + "#/otters") == "indexed" and site.paths.count("/d.js") == 1
    kit.run("remove", site.url + "#/otters")
    assert kit.found("eels") == [] and kit.found("reeds") == ["/#/more/voles"]


def test_without_the_extra_the_crawl_and_status_name_the_cure(kit, serve):
    site = serve(app())
    kit.write({"sitecustomize.py": 'import sys; sys.modules["playwright"] = None'})
    kit.environment["PYTHONPATH"] = str(kit.files)
    for ran in (kit.run("crawl", site.url, status=1), kit.run("status", status=1)):
        said = ran.stdout + ran.stderr
        assert "1 of 1 pages have no text" in said and "-m pip install playwright" in said
    assert kit.reason(site.url) == "script_shell"
    del kit.environment["PYTHONPATH"]
    kit.run("crawl")
    kit.run("status")
    kit.environment["PYTHONPATH"] = str(kit.files)
    kit.run("crawl", status=None)
    assert kit.found("eels") == ["/otters"]


def test_the_mode_is_remembered_and_a_static_site_needs_no_browser(kit, serve):
    added = "<script>document.body.append('and eels')</script>"
    site = serve({"/": page("<p>Otters eat fish. " * 20 + added)})
    kit.environment["PYTHONPROFILEIMPORTTIME"] = "1"
    assert "playwright" not in kit.run("crawl", site.url).stderr
    del kit.environment["PYTHONPROFILEIMPORTTIME"]
    assert kit.found("eels") == []
    kit.run("crawl", site.url, "--render", "always")
    site.pages["/"] = site.pages["/"].replace("eels", "crabs")
    kit.run("crawl")
    assert kit.found("crabs") == ["/"]
    never = kit.run("crawl", serve(app()).url, "--render", "never", status=1)
    assert "--render auto" in never.stderr


def test_late_text_shadow_roots_and_moves_by_script(kit, serve):
    late = 'setTimeout(() => { app.innerHTML = "<p>A late heron" }, 1500)'
    pages = {
        "/late": showing("Just a menu", late),
        "/shadow": shell('app.attachShadow({mode: "open"}).innerHTML = "<p>A shy newt"'),
        "/clock": shell('setInterval(() => { app.innerText = "An owl at " + Date.now() }, 50)'),
        "/moved": shell('location.replace("/target")'),
        "/asks": showing("A bold wren", 'alert("hello")'),
    }
    kit.run("crawl", serve({"/": links(*pages), **pages, "/target": page("A far vole")}).url)
    found = [kit.found(each) for each in ("heron", "newt", "owl", "vole", "wren")]
    assert found == [["/late"], ["/shadow"], ["/clock"], ["/target"], ["/asks"]]


def test_a_page_that_hangs_or_fills_the_memory_costs_only_itself(kit, serve):
    greedy = "const all = []; setInterval(() => all.push(new Uint8Array(5e7).fill(1)), 20)"
    pages = {
        "/hangs": shell("for (;;);"),
        "/greedy": shell(greedy).replace("App", "Big"),
        "/good": showing("An otter"),
    }
    site = serve({"/": links(*pages, text="home"), **pages, "/also": showing("A vole")})
    site.pages["/good"] = showing("An otter <a href=/also>more</a>")
    kit.configure("spider.cnf", "RenderTimeout 8\nMaxRenderMemory 200M")
    kit.run("crawl", site.url)
    assert kit.found("otter") == ["/good"] and kit.found("vole") == ["/also"]
    assert "RenderTimeout" in kit.json("why", site.url + "hangs")["why"]
    assert "MaxRenderMemory" in kit.json("why", site.url + "greedy")["why"]


def test_nothing_leaves_the_browser_but_through_the_crawler(kit, serve):
    with (
        socket.create_server(("127.0.0.1", 0)) as outside,
        socket.socket(type=socket.SOCK_DGRAM) as datagrams,
    ):
        datagrams.bind(("127.0.0.1", 0))
        other = f"127.0.0.1:{outside.getsockname()[1]}"
        tries = [
            f'fetch("http://{other}/")',
            'fetch("/away")',
            'fetch("/private/x")',
            'fetch("/x", {method: "DELETE"})',
            f'new WebSocket("ws://{other}/")',
            'new WebSocket("ws://" + location.host + "/socket")',
            'new EventSource("/events")',
            'navigator.sendBeacon("/beacon")',
            'navigator.serviceWorker.register("/worker.js")',
            f"new SharedWorker(URL.createObjectURL(new Blob([`fetch('http://{other}/')`])))",
            f'window.open("http://{other}/")',
            'Object.assign(document.createElement("a"), {href: "/file", download: "f"}).click()',
            f'new Image().src = "http://{other}/"',
            f'document.head.innerHTML += `<link rel=preconnect href="http://{other}/">`',
            "const peer = new RTCPeerConnection({iceServers: [{urls: "
            f'"stun:127.0.0.1:{datagrams.getsockname()[1]}"}}]}}); '
            'peer.createDataChannel("a"); peer.setLocalDescription()',
        ]
        first = "".join(f"try {{ {each} }} catch {{}}" for each in tries)
        site = serve(
            {
                "/": showing("An otter", first + "setTimeout(() => 0, 1500)"),
                "/away": moved(f"http://{other}/"),
                "/robots.txt": plain("User-agent: *\nDisallow: /private/"),
            }
        )
        kit.run("crawl", site.url)
        assert kit.found("otter") == ["/"]
        assert set(site.paths) == {"/robots.txt", "/", "/away", "/sitemap.xml"}
        for each, receive in ((outside, outside.accept), (datagrams, lambda: datagrams.recv(1))):
            each.setblocking(False)
            with pytest.raises(BlockingIOError):
                receive()


def test_a_page_reads_and_sets_its_own_cookies(kit, serve):
    def api(handler):
        sent = set(handler.headers["Cookie"].split("; "))
        is_sound = handler.headers["X-Seen"] == "token=7; own=1" and sent == {
            "token=7",
            "own=1",
            "id=9",
        }
        return plain("Otters eat eels") if is_sound else plain("Forbidden", 403)

    code = """document.cookie = "own=1";
        fetch("/api", {headers: {"X-Seen": document.cookie}}).then((answer) => answer.text())
        .then((text) => { document.getElementById("app").innerText = text; })"""
    home = Reply(shell(code), headers={"Set-Cookie": "token=7"})
    robots = Reply("", 200, "text/plain", {"Set-Cookie": "id=9; HttpOnly"})
    kit.run("crawl", serve({"/": home, "/api": api, "/robots.txt": robots}).url)
    assert kit.found("eels") == ["/"]


def test_a_redirected_module_and_a_checked_style_sheet(kit, serve):
    digest = base64.b64encode(hashlib.sha256(b"p{}").digest()).decode()
    code = f"""import {{text}} from "./text.js";
        const link = Object.assign(document.createElement("link"),
            {{rel: "stylesheet", href: "/a.css", integrity: "sha256-{digest}"}});
        link.onload = () => {{ document.getElementById("app").innerText = text; }};
        document.head.append(link);"""
    pages = {
        "/": page('<div id="app"></div><script type="module" src="/latest.js"></script>', "App"),
        "/latest.js": moved("/v2/app.js"),
        "/v2/app.js": script(code),
        "/v2/text.js": script('export const text = "Otters eat eels";'),
        "/a.css": Reply("p{}", type="text/css"),
    }
    kit.run("crawl", serve(pages).url)
    assert kit.found("eels") == ["/"]
