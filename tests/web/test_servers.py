"""Tests deployment under stock web servers, whose user cannot write the index."""

import os
import subprocess
import threading

import pytest
import requests

from tests.support import related
from tests.support.kit import free_port, program, wait_until
from tests.support.servers import as_user, checkout_lines, web_server
from tests.support.site import numbered, page


def get(url, **options):
    return requests.get(url, options, timeout=60)


@pytest.mark.parametrize("server", ["lighttpd", "apache"])
def test_the_links_in_cgi_bin_search_while_a_crawl_runs(public_kit, checkout, serve, server):
    kit, site, release = public_kit, serve(numbered(5)), threading.Event()
    kit.run("crawl", site.url)
    with web_server(server, kit.home, checkout_lines(server, checkout[0], kit.data)) as url:
        site.pages["/p4"] = lambda _: release.wait(60) and page("otters " * 50 + "herons")
        site.asked.clear()
        crawl = kit.start("crawl")
        wait_until(lambda: "/p4" in site.paths)
        assert get(url + "search.cgi", q="otters", format="json").json()["total"] == 5
        assert "<total>0</total>" in get(url + "sxml.cgi", q="+herons").text
        release.set()
        assert crawl.wait(60) == 0
        assert "<mark>herons</mark>" in get(url + "search.cgi", q="herons").text
        assert "<h1>Search</h1>" in requests.get(url + "search.cgi?--help", timeout=60).text
        assert (
            get(url + "search.cgi", asset="style.css")
            .headers["Content-Type"]
            .startswith("text/css")
        )
        assert get(url + "sestat.cgi").status_code == 403
    assert not (kit.index / "web").exists()


def test_the_recipe_lists_related_pages_under_an_article(public_kit, checkout, tab):
    kit, (html, _) = public_kit, related.recipe()
    kit.write(related.PAGES | {"otter.html": related.PAGES["otter.html"] + html})
    lines = f"""{checkout_lines("lighttpd", checkout[0], kit.data)}
        alias.url += ("/cgi-bin/" => "{checkout[0]}/cgi-bin/", "/site/" => "{kit.files}/")
        mimetype.assign = (".html" => "text/html")
    """
    with web_server("lighttpd", kit.home, lines) as url:
        top, view = url.replace("/search/", "/site/"), tab()
        kit.run("crawl", kit.files, "--base-url", top)
        view.goto(top + "otter.html#holt")
        view.locator("#related a").first.click()
        view.wait_for_url(top + "mink.html")


@pytest.fixture
def operator(public_kit, checkout):
    """Return a function that runs a command as `nobody`, in a fresh deployment.

    That user owns the data and is in the web server's group.
    """
    home, (source, python) = public_kit.home, checkout
    public_kit.write({"a.html": page('otter <a href="gone.html">x</a>')})
    user = as_user("nobody") | {"extra_groups": ["www-data"]}
    os.chown(home, user["user"], user["group"])

    def run(*command, umask=0o022):
        ran = subprocess.run(command, env={}, capture_output=True, text=True, umask=umask, **user)
        assert ran.returncode == 0, ran.stderr
        return ran

    places = ["--bin", home / "bin", "--cgi", home / "cgi"]
    run(
        python,
        source / "bin" / "deploy",
        "--data",
        public_kit.data,
        *places,
        "--web-group",
        "www-data",
    )
    run(home / "bin" / "crawl", public_kit.files, umask=0o077)
    run.recipe = lambda name: run(home / "bin" / "deploy", *places, "--print", name).stdout
    run.bin = home / "bin"
    return run


@pytest.mark.parametrize("server", ["lighttpd", "apache"])
def test_deploys_own_lines_with_two_users(public_kit, operator, server):
    with web_server(server, public_kit.home, operator.recipe(server)) as url:
        for query in ("otter", "otters", "vole"):
            assert get(url, q=query).status_code == 200
        assert "<mark>otter</mark>" in get(url.rstrip("/"), q="otter").text
        assert "<mark>otter</mark>" in get(url + "search.cgi", q="otter").text
        assert (
            requests.post(url + "addurl.cgi", {"url": "127.0.0.1:9"}, timeout=60).status_code == 200
        )
    cache = public_kit.index / "web" / "cache"
    assert {path.owner() for path in cache.iterdir()} == {"www-data"}
    assert "vole" in operator(operator.bin / "sestat").stdout
    operator(operator.bin / "proposals", "--reject", "127.0.0.1:9")
    operator(operator.bin / "vagabond_daemon", "--once", "-l", "-confirmed", "-cache_max", "1")
    assert len(list(cache.iterdir())) == 1
    assert "can read and write" in operator(operator.bin / "status").stdout


@pytest.mark.parametrize("server", ["lighttpd", "apache", "nginx"])
def test_deploys_own_lines_ask_for_a_login(public_kit, operator, server):
    kit, address = public_kit, f"127.0.0.1:{free_port()}"
    kit.configure("searchd.cnf", "RequireUser yes\nTrustedProxy 127.0.0.1\nIndexNowKey 12345678")
    kit.configure("access.cnf", f"Restrict {kit.files} clerk @hr")
    for flags, user in (("-bc", "clerk"), ("-b", "porter")):
        command = [program("htpasswd"), flags, kit.data / "htpasswd", user, "pw"]
        subprocess.run(command, check=True, capture_output=True)
    if server == "nginx":
        command = [operator.bin / "searchd", "-D", "--user", "www-data", "--listen", address]
        subprocess.run(command, check=True, env={})
    lines = operator.recipe(server).replace("127.0.0.1:8080", address)
    with web_server(server, kit.home, lines) as url:
        told = {"host": "site.test", "key": "wrong-key", "urlList": ["x" * 200] * 6_000}
        assert requests.post(url + "indexnow.cgi", json=told, timeout=60).status_code == 403
        url += "search.cgi?q=otter&format=json"
        assert "Basic" in get(url).headers["WWW-Authenticate"]
        for user, total in (("clerk", 1), ("porter", 0)):
            assert requests.get(url, auth=(user, "pw"), timeout=60).json()["total"] == total


@pytest.mark.parametrize("server", ["lighttpd", "apache"])
def test_deploys_own_lines_ask_for_the_reports_login(public_kit, operator, server):
    public_kit.configure("searchd.cnf", "AdminUser ops")
    command = [program("htpasswd"), "-bc", public_kit.data / "htpasswd", "ops", "pw"]
    subprocess.run(command, check=True, capture_output=True)
    with web_server(server, public_kit.home, operator.recipe(server)) as url:
        assert (get(url, q="otter").status_code, get(url + "sestat.cgi").status_code) == (200, 401)
        assert "By day" in requests.get(url + "sestat.cgi", auth=("ops", "pw"), timeout=60).text


def test_report_pages_need_no_access_to_crawl_db(public_kit, operator):
    public_kit.configure("searchd.cnf", "AdminUser ops")
    user, cgi = as_user("www-data"), public_kit.home / "cgi"
    assert subprocess.run(["test", "-r", public_kit.index / "crawl.db"], **user).returncode == 1
    environment = {"GATEWAY_INTERFACE": "CGI/1.1", "REMOTE_USER": "ops"}
    for name, text in (
        ("sitechk", "gone.html"),
        ("servrep", "it is in the index"),
        ("sestat", "By day"),
    ):
        assert text in subprocess.check_output(
            [cgi / f"{name}.cgi"], env=environment, text=True, **user
        )


def test_the_nginx_lines_in_front_of_searchd(public_kit, operator):
    address = f"127.0.0.1:{free_port()}"
    public_kit.configure("searchd.cnf", "TrustedProxy 127.0.0.1")
    subprocess.run(
        [operator.bin / "searchd", "-D", "--user", "www-data", "--listen", address],
        check=True,
        env={},
    )
    with web_server(
        "nginx", public_kit.home, operator.recipe("nginx").replace("127.0.0.1:8080", address)
    ) as url:
        assert "<mark>otter</mark>" in get(url, q="otter").text
        assert f'template="{url}search.cgi?' in get(url, format="opensearch").text
    assert {path.owner() for path in (public_kit.index / "web" / "cache").iterdir()} == {"www-data"}


def test_the_nginx_lines_let_a_large_page_through(public_kit, operator):
    address = f"127.0.0.1:{free_port()}"
    public_kit.configure("searchd.cnf", "TrustedProxy 127.0.0.1\nAdminUser cms")
    public_kit.run("admin_password", "cms", stdin="pw\n")
    operator(operator.bin / "searchd", "-D", "--console", "--listen", address)
    lines = operator.recipe("nginx").replace("127.0.0.1:8080", address)
    with web_server("nginx", public_kit.home, lines) as url:
        given = {"params": {"url": "https://site.test/long"}, "auth": ("cms", "pw"), "timeout": 120}
        sent = requests.put(url + "pages.cgi", page("<p>A heron stands." * 120_000), **given)
        assert sent.json()["indexed"] and public_kit.found("heron") == ["/long"]


def test_the_crontab_runs_silently_in_an_empty_environment(public_kit, operator):
    public_kit.write({"b.html": page("heron")})
    public_kit.cgi(q="otter")
    _, *silent, report = operator.recipe("crontab").splitlines()
    assert "otter" in operator("/bin/sh", "-c", report.split(None, 5)[5]).stdout
    for line in silent:
        ran = operator("/bin/sh", "-c", line.split(None, 5)[5].replace("\\%", "%"))
        assert ran.stdout + ran.stderr == ""
    assert (
        len(public_kit.found("heron"))
        == len(list((public_kit.data / "backups").glob("*.zip")))
        == 1
    )


def test_the_systemd_units_and_the_init_script(public_kit, operator):
    for name in ("systemd", "systemd-searchd"):
        unit = public_kit.home / f"{name}-test.service"
        unit.write_text(operator.recipe(name).replace("User=nobody", "User=daemon"))
        ran = subprocess.run(
            [program("systemd-analyze"), "verify", unit], capture_output=True, text=True
        )
        assert (ran.returncode, unit.name in ran.stderr) == (0, False), ran.stderr
    script = public_kit.home / "init"
    script.write_text(operator.recipe("init"))
    script.chmod(0o755)
    actions = ("status", "start", "start", "status", "stop", "status")
    environment = {"PATH": "/usr/sbin:/usr/bin:/sbin:/bin"}
    assert [subprocess.run([script, each], env=environment).returncode for each in actions] == [
        3,
        0,
        0,
        0,
        0,
        3,
    ]


def test_deploy_names_what_is_in_the_way(kit, checkout):
    (kit.home / "bin").mkdir()
    (kit.home / "bin" / "view").write_text("another program")
    assert "view is another program's" in kit.error("deploy", "--bin", kit.home / "bin")
    assert os.listdir(kit.home / "bin") == ["view"]
    assert (
        "cannot enter"
        in kit.run("deploy", "--cgi", kit.home / "cgi", "--web-group", "www-data", status=1).stderr
    )


def test_printing_changes_no_deployment(kit):
    kit.run("deploy", "--cgi", kit.home)
    before = (kit.home / "searchkit").read_text()
    assert (
        "--index private"
        in kit.run("deploy", "--cgi", kit.home, "--index", "private", "--print", "crontab").stdout
    )
    assert (kit.home / "searchkit").read_text() == before
    assert "another index" in kit.run("deploy", "--cgi", kit.home, "--index", "private").stderr


def test_a_data_folder_that_cannot_be_written(public_kit, checkout):
    source, python = checkout
    command = [python, source / "bin" / "crawl", "--data", public_kit.data, source]
    ran = subprocess.run(command, capture_output=True, text=True, **as_user("nobody"))
    assert (ran.returncode, ran.stderr.count("\n"), "--data" in ran.stderr) == (2, 1, True)
