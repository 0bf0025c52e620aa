"""A property: whatever is done to an index, no route shows a user a word that they may not read."""

import os
import random
from dataclasses import dataclass, field
from pathlib import Path

import pytest

from searchkit import Index
from searchkit.console import read_only
from searchkit.web.application import Application
from tests.support.kit import BASE
from tests.support.operator import Operator
from tests.support.routes import USERS, output_for
from tests.support.site import Reply, links, moved, page, word
from tests.support.static import text_of

pytestmark = pytest.mark.each_backend
ITEMS = (
    '<h2 id="{title}"><a href="{url}">{title} news</a></h2><p>{teaser}',
    '<li>3 May: <a href="{url}">{title} news</a> {teaser} (posted today)',
    '<a href="{url}"><h3>{title} news</h3><p>{teaser}</p></a>',
    '<h2>{title} news</h2><p>{teaser}<p><a href="{url}">Read more</a>',
    '<p>Everyone should have seen <a href="{url}">{title} news</a> by now.',
)


@dataclass
class Page:
    number: int
    place: str  # wiki, which needs a login; open; or share, a folder
    path: str
    via: str = ""  # the path that redirects to it, or is a symbolic link to it
    readers: list = field(default_factory=list)
    is_private: bool = False
    edition: int = 0

    def words(self):
        """Return the words of its title and its teaser, which last, and that of this edition."""
        return [word(base + self.number) for base in (1100, 1200, 2000 + 20 * self.edition)]

    def teaser(self):
        return f"Here {self.words()[1]} is what this opening sentence tells all about."

    def html(self):
        title, _, own = self.words()
        head = f'<meta name="searchkit:readers" content="{" ".join(self.readers)}">'
        return page(
            f"<p>{self.teaser()}<p>common {own}", f"{title} news", head * bool(self.readers)
        )


class World(Operator):
    """Three sources, and a model of who may read each word that shares no code with searchkit."""

    def __init__(self, kit, serve, rng):
        self.kit, self.rng, self.index = kit, rng, Index(kit.data)
        self.sites = {"wiki": serve({}), "open": serve({})}
        self.bases = {name: site.url for name, site in self.sites.items()} | {"share": BASE}
        self.pages = [
            Page(number, place, f"{rng.choice('ab')}/p{number}.html")
            for number, place in enumerate(["wiki"] * 5 + ["open"] * 3 + ["share"] * 4)
        ]
        for each in (self.pages[0], self.pages[5], self.pages[8]):
            each.via = f"{rng.choice('ab')}/via{each.number}.html"
        self.copy = Page(6, "open", f"{rng.choice('ab')}/copy.html")
        self.rules = []
        self.seen = {}  # by page: its readers and privacy when it was last read
        self.read_under = {}  # by word: its page, and the same for each version that had it
        self.backup = None
        kit.configure("secrets.cnf", f"Auth {self.sites['wiki'].host} crawler secret")
        self.change_rules()
        self.write()
        self.index.crawl(self.bases["wiki"], self.bases["open"])
        self.index.crawl(kit.files, base_url=BASE)
        self.note(self.pages)
        (kit.index / "web").mkdir(exist_ok=True)  # so that answers are cached

    def write(self):
        for place, site in self.sites.items():
            own = [each for each in self.pages if each.place == place]
            pages = {f"/{each.path}": each.html() for each in own}
            pages |= {f"/{each.via}": moved(f"/{each.path}") for each in own if each.via}
            starts = [f"/{each.via or each.path}" for each in own]
            if place == "open":
                pages[f"/{self.copy.path}"] = self.copy.html()
                starts.append(f"/{self.copy.path}")
            for number, item in enumerate(ITEMS if place == "wiki" else ()):
                items = (
                    item.format(url=url, title=each.words()[0], teaser=each.teaser())
                    for url, each in zip(starts, own, strict=False)
                )
                text = f"<p>common {word(number)}</p>{''.join(items)}"
                pages[f"/a/list{number}.html"] = page(text, f"List {word(number)}")
            if place == "wiki":  # which repeats every page, and links to none
                teasers = "".join(f"<p>{each.teaser()}" for each in own)
                pages["/a/list-of-changes"] = page(f"<p>common {word(9)}{teasers}", "Changes")
            site.pages = pages | {"/": links(*starts, *(e for e in pages if "list" in e))}
        for each in (each for each in self.pages if each.place == "share"):
            self.kit.write({each.path: each.html()})
            (self.kit.files / each.path).chmod(0o600 if each.is_private else 0o644)
            if each.via and not (link := self.kit.files / each.via).is_symlink():
                link.parent.mkdir(exist_ok=True)
                link.symlink_to(self.kit.files / each.path)

    def note(self, pages):
        for each in pages:
            self.seen[each.number] = (list(each.readers), each.is_private)
            for text in each.words():
                self.read_under.setdefault(text, (each, []))[1].append(self.seen[each.number])

    def edit(self):
        edited = self.rng.sample(self.pages, 4)
        for each in edited:
            each.readers = self.rng.choice([[], ["@hr"], ["bob"], ["ann", "bob"]])
            each.is_private = each.place == "share" and self.rng.random() < 0.4
            each.edition += self.rng.random() < 0.5
        self.write()
        return edited

    def crawl(self):
        self.edit()
        self.index.crawl()
        self.note(self.pages)

    def crawl_under_the_guard(self):
        self.edit()
        site = self.sites["wiki"]
        site.pages |= {path: Reply("", 404) for path in site.pages if "list" in path}
        self.index.crawl()
        self.note(self.pages)
        self.write()

    def push(self):
        for each in self.edit():
            if each.place != "share":
                self.index.push(self.bases[each.place] + (each.via or each.path))
                self.note([each])

    def change_rules(self):
        prefixes = [base + folder for base in self.bases.values() for folder in ("a/", "b/")]
        prefixes += [
            f"{self.kit.files}/{folder}/" for folder in {p.path[0] for p in self.pages[8:]}
        ]
        choices = [["*"], ["*"], ["@hr"], ["bob"]]
        self.rules = [(each, self.rng.choice(choices)) for each in self.rng.sample(prefixes, 4)]
        lines = (
            f"Public {prefix}" if names == ["*"] else f"Restrict {prefix} {' '.join(names)}"
            for prefix, names in self.rules
        )
        self.kit.configure("access.cnf", "\n".join(["Group hr ann", *lines]))

    def back_up_or_restore(self):
        if self.backup:
            self.index.restore(self.backup)
            self.backup = None
        else:
            self.backup = self.kit.home / "backup.zip"
            self.index.back_up(self.backup)

    def lists_for(self, each, readers, is_private):
        """Return the lists that a reader of a page must be in."""

        def ruled(path):
            addresses = [self.bases[each.place] + path]
            addresses += [f"{self.kit.files}/{path}"] * (each.place == "share")
            fitting = ([r for prefix, r in self.rules if a.startswith(prefix)] for a in addresses)
            return [own[0] for own in fitting if own]

        default = [[]] if is_private else [["in"]] * (each.place == "wiki")
        redirected = ruled(each.via) if each.via and each.place != "share" else []
        return (ruled(each.path) or default) + redirected + [readers] * bool(readers)

    def may_read(self, user, text):
        each, versions = self.read_under[text]
        latest = self.lists_for(each, *self.seen[each.number])
        ways = [self.lists_for(each, *then) + latest for then in versions]
        if each.number == self.copy.number and text in self.copy.words():
            ways.append(self.lists_for(self.copy, [], False))
        return any(all(USERS[user] & set(names) for names in way) for way in ways)

    def check(self, application, steps):
        for user in USERS:
            closed = [text for text in self.read_under if not self.may_read(user, text)]
            tried = self.rng.sample(closed, min(len(closed), 4))
            output = output_for(self.index, application, user, tried)
            if not user:
                output += text_of(Path(self.index.static(output=self.kit.home / "static").folder))
            assert [text for text in closed if text in output] == [], (user, steps)

    def check_nothing_is_lost(self):
        for each, user in ((each, user) for each in self.pages for user in USERS):
            if self.may_read(user, text := each.words()[2]):
                assert self.index.search(f'"{text}"', as_user=user).total, (user, each, self.rules)


@pytest.mark.parametrize("seed", range(int(os.environ.get("SEEDS", 2))))
def test_no_step_shows_a_closed_word(kit, serve, seed):
    world = World(kit, serve, random.Random(seed))
    application, steps = Application(read_only, kit.folder), []
    actions = [world.crawl, world.crawl_under_the_guard, world.push, world.change_rules]
    actions += [world.publish, world.roll_back, *[world.back_up_or_restore] * 2]
    world.check(application, steps)
    for action in world.rng.sample(actions, len(actions)) + world.rng.choices(actions, k=3):
        action()
        steps.append(action.__name__)
        world.check(application, steps)
    world.index.crawl(force=True)
    world.note(world.pages)
    world.index.publish()
    world.check(application, steps)
    world.check_nothing_is_lost()
    world.index.close()
