"""Tests that a command which is killed at a random moment loses nothing."""

import os
import random
import shutil
import time
from contextlib import suppress
from pathlib import Path

import pytest

from tests.faults import amount
from tests.faults.corpus import WORDS, documents, matched, random_page
from tests.support.kit import Kit, is_gone, needs, wait_until
from tests.support.site import Site, links

PAGES = 80
COMMANDS = (
    ("crawl",),
    ("index",),
    ("remove", "--prefix", "--block", "{url}1"),
    ("crawl", "--publish-every", "20"),
    ("index", "--rebuild"),
    ("stortool", "--restore", "{home}/backup.zip", "-w"),
    ("stortool", "--compact"),
    ("vagabond_daemon", "--once", "-l", "-confirmed"),
    ("change_bonus", "{url}7.html", "500"),
    ("pin", WORDS[0], "{url}8.html"),
    ("add_commercials", "{home}/commercials"),
    ("stortool", "--backup", "{home}/another.zip"),
    ("index", "--rollback"),
)


def at_work(kit, process):
    """Wait until the command has opened something in the data folder, or has ended."""
    while process.poll() is None:
        with suppress(OSError):
            opened = map(os.readlink, Path(f"/proc/{process.pid}/fd").iterdir())
            if any(path.startswith(str(kit.data)) for path in opened):
                return
        time.sleep(0.001)


def left_behind(kit):
    """Return the ids of the running processes that were given this data folder."""
    variable, found = f"SEARCHKIT_DATA={kit.data}\0".encode(), []
    for process in Path("/proc").glob("[0-9]*"):
        with suppress(OSError):
            if variable in (process / "environ").read_bytes() and not is_gone(process):
                found.append(process.name)
    return found


def outcome(kit):
    curated = (kit.run("commercials", status=None).stdout, kit.run("pin", status=None).stdout)
    return documents(kit), matched(kit), curated


class Scene:
    """An index with two generations, fetched pages that wait, and a site that changed since."""

    def __init__(self, home):
        rng, self.home, self.undisturbed = random.Random(1), home, {}
        names = [f"/{n}.html" for n in range(PAGES)]
        self.site = Site({"/": links(*names)} | {n: random_page(rng, PAGES, 6) for n in names})
        self.kit = kit = Kit(home / "first")
        kit.configure("sets.cnf", f"Server {self.site.origin}")
        (home / "commercials").write_text(f"{WORDS[1]}#<b>Buy</b>#2#shop\n")
        kit.run("crawl")
        kit.run("stortool", "--backup", home / "backup.zip")
        for command, changed in ((["crawl"], 2), (["spider", "default"], 2), (None, 30)):
            self.site.pages |= {n: random_page(rng, PAGES, 6) for n in rng.sample(names, changed)}
            del self.site.pages[names.pop()]
            if command:
                kit.run(*command)

    def copy(self, home):
        shutil.copytree(self.kit.data, home / "data", symlinks=True)
        return Kit(home)

    def arguments(self, command):
        return [each.format(url=self.site.url, home=self.home) for each in command]

    def without_a_fault(self, command):
        """Return how long the command works when undisturbed, and what it leaves."""
        if command not in self.undisturbed:
            kit = self.copy(self.home / str(COMMANDS.index(command)))
            process = kit.start(*self.arguments(command))
            at_work(kit, process)
            started = time.monotonic()
            errors = process.communicate(timeout=150)[1]
            assert process.returncode == 0, errors
            self.undisturbed[command] = time.monotonic() - started, outcome(kit)
        return self.undisturbed[command]


@pytest.fixture(scope="module")
def scene(tmp_path_factory):
    needs(os.path.isdir("/proc/self/fd"), "/proc")
    made = Scene(tmp_path_factory.mktemp("scene"))
    yield made
    made.site.close()


def killed(scene, command, home, rng):
    """Return an installation in which the command was killed. Retry if it ended too soon."""
    seconds, _ = scene.without_a_fault(command)
    for attempt in range(20):
        kit = scene.copy(home / str(attempt))
        process = kit.start(*scene.arguments(command))
        at_work(kit, process)
        time.sleep(rng.uniform(0, seconds * 0.8**attempt))
        process.kill()
        process.communicate(timeout=60)
        if process.returncode == -9:
            return kit
    pytest.fail("the command always ended before it was killed")


@pytest.mark.parametrize("seed", range(amount(5, 100)))
def test_kill_9_loses_nothing(scene, tmp_path, seed):
    command = COMMANDS[seed % len(COMMANDS)]
    _, expected = scene.without_a_fault(command)
    kit = killed(scene, command, tmp_path, random.Random(seed))
    wait_until(lambda: not left_behind(kit))
    assert len(documents(kit)) >= min(len(documents(scene.kit)), len(expected[0]))
    assert kit.found(WORDS[2])
    # One that had all but ended may now find nothing left to remove or to go back to.
    repeatable = command[0] != "remove" and "--rollback" not in command
    kit.run(*scene.arguments(command), status=0 if repeatable else None)
    assert outcome(kit) == expected
    kit.run("stortool", "--check")
