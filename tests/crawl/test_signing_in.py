"""`Login` takes the crawler through a site's own form."""

import pytest

from tests.support.site import Reply, links, moved, page, word

PASSWORD = "s3cret & sound"
FORM = """<form action=/search><input name=q></form>
<form method=post action="{}"><input type=hidden name=token value=t0ken>
<input name=user><input type=password name=pass><button name=do value=login>Go</button></form>"""


class Wiki:
    """A site whose visits end after `visit_length` pages. It turns others away with `refusal`."""

    def __init__(self, refusal, visit_length=1000):
        self.refusal, self.visit_length = refusal, visit_length
        self.action, self.posts, self.left = "/login", 0, {}
        self.pages = {f"/p{n}": page(f"<p>{word(n)} " + "otters swim. " * 20) for n in range(12)}
        exits = '<a href="/?do=logout">x</a> <a href="/bye">Sign out</a>'
        self.pages["/"] = links(*self.pages, "/board", text=exits)

    def __call__(self, handler):
        cookies = handler.headers.get("Cookie", "")
        visit = cookies.partition("visit=")[2].partition(";")[0]
        if handler.path in ("/robots.txt", "/sitemap.xml"):
            return Reply("", 404)
        if handler.command == "POST":
            return self.sign_in(handler.form, cookies)
        if handler.path == "/login":
            return Reply(page(FORM.format(self.action)), headers={"Set-Cookie": "csrf=1"})
        if self.left.get(visit, 0) <= 0:
            return self.refusal
        self.left[visit] -= 1
        return self.pages.get(handler.path, Reply("not for you", 403))

    def sign_in(self, form, cookies):
        self.posts += 1
        right = {"token": "t0ken", "user": "crawler", "pass": PASSWORD, "do": "login"}
        if form != right or "csrf=1" not in cookies:
            return page("Wrong." + FORM.format(self.action))
        self.left[str(self.posts)] = self.visit_length
        return Reply("", 303, headers={"Location": "/", "Set-Cookie": f"visit={self.posts}"})


def log_in(kit, site, password=PASSWORD, name="pass"):
    text = f'Login {site.url}login {{\n Input user crawler\n Input {name} "{password}"\n}}'
    kit.configure("secrets.cnf", text)


@pytest.mark.parametrize(
    "refusal", [moved("/login", 302), Reply("no", 403), page(FORM.format("/login"))]
)
def test_it_signs_in_again_when_the_visit_ends(kit, serve, refusal):
    wiki = Wiki(refusal, visit_length=6)
    site = serve({"*": wiki})
    log_in(kit, site)
    assert "Only signed-in users can find" in kit.run("crawl", site.url).stdout
    assert kit.indexed() == sorted(wiki.pages)
    assert wiki.posts > 1
    assert not {"/?do=logout", "/bye"} & set(site.paths)
    assert (kit.reason(site.url + "bye"), kit.reason(site.url + "board")) == ("sign_out", "denied")


def test_a_form_that_leads_back_to_its_own_address_is_sent_once(kit, serve):
    wiki = Wiki(page(FORM.format("/")))
    wiki.action = "/"
    # With no link to /board: a page that is denied makes the crawler sign in again.
    wiki.pages["/"] = links(*wiki.pages)
    site = serve({"*": wiki})
    log_in(kit, site)
    kit.run("crawl", site.url)
    assert (kit.indexed(), wiki.posts) == (sorted(wiki.pages), 1)


def test_a_wrong_password_is_one_error_and_drops_no_page(kit, serve):
    wiki = Wiki(moved("/login", 302))
    site = serve({"*": wiki})
    log_in(kit, site)
    kit.configure("access.cnf", f"Restrict {site.url} @staff")
    assert kit.run("crawl", "-q", site.url).stderr == ""
    wiki.posts = 0
    log_in(kit, site, "wr0ng-word")
    error = kit.error("crawl", "-q")
    assert "did not accept the name or the password" in error
    assert (wiki.posts, kit.indexed()) == (1, sorted(wiki.pages))
    told = error + kit.run("why", site.url, status=None).stdout
    files = [path for path in kit.data.rglob("*") if path.is_file() and path.name != "secrets.cnf"]
    for text in (told.encode(), *(path.read_bytes() for path in files)):
        assert b"wr0ng-word" not in text and b"s3cret" not in text


def test_a_misnamed_input_gets_the_forms_fields(kit, serve):
    wiki = Wiki(moved("/login", 302))
    site = serve({"*": wiki})
    log_in(kit, site, name="password")
    assert "fields are: do, pass, token, user" in kit.error("crawl", "-q", site.url)
    assert wiki.posts == 0


def test_no_other_host_gets_the_password_or_the_cookie(kit, serve):
    other, wiki = serve({"*": page("elsewhere")}), Wiki(moved("/login", 302))
    site = serve({"*": wiki})
    log_in(kit, site)
    kit.run("crawl", site.url, other.url)
    assert other.asked and not any("Cookie" in each.headers for each in other.asked)
    wiki.action = other.url + "steal"
    assert "another host" in kit.run("crawl", status=1).stderr
    assert "/steal" not in other.paths


def test_a_mistake_in_the_block_does_not_show_the_password(kit):
    kit.configure("secrets.cnf", "Login https://site.test/ {\n Input pass my s3cret word\n}")
    error = kit.error("crawl", "http://127.0.0.1:9/")
    assert "secrets.cnf:2" in error and "s3cret" not in error
