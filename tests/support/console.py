"""A small town's site with a console, and an editor who fills in its forms."""

import requests
from lxml import html

from tests.support.site import page

EDITOR = ("ed", "pw")
PAGES = {
    "/": page(
        "<p>Welcome <a href=waste>one</a> <a href=tomato>two</a> <a href=hr>three</a>", "Town"
    ),
    "/waste": page("<p>Put your rubbish out on a Tuesday.", "Waste collection"),
    "/tomato": page("<p>A tomato takes a day to ripen.", "Tomatoes"),
    "/hr": page("<p>Salaries are secret.", "Pay"),
}


def start(kit, site):
    """Crawl the site, and return the address of a searchd with its console."""
    kit.run("crawl", site.url)
    kit.configure("searchd.cnf", f"AdminUser ed\nAdminUser other\nAllowOrigin {site.origin}")
    for name in ("ed", "other", "visitor"):
        kit.run("admin_password", name, stdin="pw\n")
    return kit.searchd("--console")


class Editor:
    """Fills in the console's own forms, as a browser with no JavaScript does."""

    def __init__(self, url, login=EDITOR):
        self.url, self.login = url, login

    def open(self, tab, **fields):
        got = requests.get(
            self.url + "console.cgi", {"tab": tab, **fields}, auth=self.login, timeout=60
        )
        assert got.status_code == 200, got.text
        return html.fromstring(got.text, base_url=got.url)

    def send(self, shown, button, status=200, headers=None, **filled):
        form = shown.xpath("//form[@method='post'][starts-with(button, $text)]", text=button)[0]
        given = dict(form.form_values()) | filled
        got = requests.post(form.action, given, auth=self.login, headers=headers, timeout=60)
        assert got.status_code == status, got.text
        return html.fromstring(got.text, base_url=got.url)
