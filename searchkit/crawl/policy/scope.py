"""Decides which addresses are within a source's scope."""

import os
from collections.abc import Iterator
from dataclasses import dataclass

from searchkit import urls
from searchkit.crawl.policy import built_site
from searchkit.store.sources import PROPOSAL, SourceRecord
from searchkit.urls import without_www


@dataclass(frozen=True)
class Decision:
    """What a source does with an address: refuse it, or fetch it to index, follow or both."""

    refusal: str = ""  # a key of `reasons.REASONS`
    detail: str = ""
    index: bool = True
    follow: bool = True
    docsets: str = ""
    warning: str = ""


WANTED = Decision()


def is_under(host: str, domain: str) -> bool:
    return host == domain or host.endswith("." + domain)


class Source:
    """A reason to crawl pages, with the rules of its scope. This base class wants no page."""

    def __init__(self, record: SourceRecord) -> None:
        self.record = record
        self.depth: int | None = record.options.get("depth")
        self.max_pages: int | None = record.options.get("max_pages")
        self.delay: float | None = record.options.get("delay")
        self.render: str = record.options.get("render", "auto")
        self.ignores_robots = bool(record.options.get("ignore_noindex"))
        self.trusted = not record.options.get("untrusted")

    def seeds(self) -> list[str]:
        """Return the URLs that a round starts from."""
        return []

    def is_at(self, host: str) -> bool:
        """Return True if this source is one start point or folder, on that host."""
        return False

    def seeds_on_meeting(self, url: str) -> list[str]:
        """Return the URLs to start from on a host that a link has led to."""
        return []

    def judge(self, url: str, referrer: str = "") -> Decision:
        """Return the decision on a URL that `referrer` links or redirects to."""
        return Decision("out_of_scope")

    def judge_start(self, url: str) -> Decision:
        """Return the decision on a start URL."""
        return WANTED

    def move(self, start: str, target: str) -> bool:
        """Note that a start URL redirects. Return False if the target is just another link."""
        return False

    def takes_entry(self, feed: str, url: str) -> bool:
        """Return True if a feed's entry is wanted wherever it stands."""
        return False

    def named_host(self, url: str) -> str:
        """Return the host, named by the operator, whose private addresses this URL may reach."""
        return ""

    def wants_sitemaps(self, url: str) -> bool:
        """Return True if the sitemaps of this URL's host should be read.

        A crawl with a depth limit reads none, because they would take it past that depth.
        """
        return self.depth is None and bool(self.named_host(url))


class StartPoint(Source):
    """A URL given to `crawl` or `robot`."""

    def __init__(self, record: SourceRecord) -> None:
        super().__init__(record)
        self.subdomains = bool(record.options.get("subdomains"))
        self.any_host = bool(record.options.get("any_host"))
        self.any_folder = bool(record.options.get("any_folder"))

    def seeds(self) -> list[str]:
        return [self.record.address]

    def move(self, start: str, target: str) -> bool:
        self.record.moves[self.record.address] = target
        return True

    def is_at(self, host: str) -> bool:
        return urls.host_of(self.record.home) == host

    def _on_host(self, url: str, home: str) -> bool:
        host, home_host = urls.host_of(url), urls.host_of(home)
        return host == home_host or (self.subdomains and is_under(host, without_www(home_host)))

    def takes_entry(self, feed: str, url: str) -> bool:
        is_start = feed == self.record.home and self.record.kind != PROPOSAL
        return is_start and self._on_host(url, self.record.home)

    def judge(self, url: str, referrer: str = "") -> Decision:
        home = self.record.home
        folder = urls.origin_of(home) + self.record.bounding_path
        if not self._on_host(url, home):
            wanted = self.any_host
        else:
            wanted = (
                self.any_folder or url == home or urls.path_of(url).startswith(urls.path_of(folder))
            )
        return WANTED if wanted else Decision("out_of_scope", f"not under {folder}")

    def named_host(self, url: str) -> str:
        given = self.record.address
        if not self.trusted:
            return ""
        if self._on_host(url, given) or without_www(urls.host_of(url)) == without_www(
            urls.host_of(given)
        ):
            return urls.name_of(url)
        return urls.name_of(given) if self._on_host(url, self.record.home) else ""

    def wants_sitemaps(self, url: str) -> bool:
        return self.depth is None and self._on_host(url, self.record.home)


class Folder(Source):
    """A folder of files. It is walked, so its links are stored but not followed."""

    def __init__(self, record: SourceRecord) -> None:
        super().__init__(record)
        self.path = record.address
        self.base = record.base

    def is_at(self, host: str) -> bool:
        return urls.host_of(self.base) == host

    def file_of(self, url: str) -> str:
        return urls.file_of(self.path, self.base, url)

    def judge(self, url: str, referrer: str = "") -> Decision:
        if not url.startswith(self.base):
            return Decision("out_of_scope", f"not under {self.base}")
        if "/." in url[len(self.base) - 1 :]:
            return Decision("hidden_file")
        return WANTED


class Pushed(Source):
    """Pages that were named one by one. Their links are not followed."""

    def __init__(self, record: SourceRecord) -> None:
        super().__init__(record)
        self.depth = 0
        self._hosts = {without_www(urls.host_of(url)) for url in record.pushed}

    def seeds(self) -> list[str]:
        return self.record.pushed

    def judge(self, url: str, referrer: str = "") -> Decision:
        return WANTED if referrer and self.named_host(url) else Decision("out_of_scope")

    def named_host(self, url: str) -> str:
        return urls.name_of(url) if without_www(urls.host_of(url)) in self._hosts else ""


def walk(folder: Folder) -> Iterator[tuple[str, Decision]]:
    """Yield each file's address with a decision. Skip dot-files, and refuse links that lead out."""
    root = os.path.realpath(folder.path)
    waiting, is_site = [(root, folder.base, 0)], False
    while waiting:
        path, address, depth = waiting.pop()
        try:
            entries = sorted(os.scandir(path), key=lambda entry: entry.name)
        except OSError as error:
            yield address, Decision("unreadable_file", str(error.strerror))
            continue
        names = [entry.name for entry in entries]
        errors, own_search = built_site.error_pages(names), built_site.own_search(path, names)
        is_site = is_site if depth else built_site.is_top_of_site(names)
        site_files = built_site.site_files(path, names) if is_site else set()
        for entry in (entry for entry in entries if entry.name not in own_search):
            if entry.name.startswith((".", "~$")):  # the latter is Office's mark of an open file
                continue
            url = urls.of_file(address, os.fsencode(entry.name))
            if entry.is_symlink() and not is_inside(entry.path, root):
                target = os.readlink(entry.path).encode(errors="replace").decode()
                yield url, Decision("leaves_folder", target)
            elif entry.name in errors and (entry.is_file() or _holds_one_page(entry.path)):
                yield url + ("/index.html" if entry.is_dir() else ""), Decision("error_page")
            elif entry.is_dir(follow_symlinks=False):
                # A link to a folder inside is left alone: its files are found where they are.
                waiting.append((entry.path, url + "/", depth + 1))
            elif entry.name in site_files:
                yield url, Decision("site_file")
            # The listing tells a plain file, so only a link costs a look at the disk.
            elif entry.is_file(follow_symlinks=False) or os.path.isfile(entry.path):
                too_deep = folder.depth is not None and depth > folder.depth
                yield url, Decision("depth", f"--depth {folder.depth}") if too_deep else WANTED


def _holds_one_page(path: str) -> bool:
    return os.access(path, os.R_OK) and os.path.isdir(path) and os.listdir(path) == ["index.html"]


def is_inside(path: str, root: str) -> bool:
    return os.path.commonpath([os.path.realpath(path), root]) == root
