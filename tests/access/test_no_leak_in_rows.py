"""A property: whatever is done to a table, no route shows a word that only something hidden has."""

import os
import random
from dataclasses import dataclass, replace
from pathlib import Path

import pytest

from searchkit import Index
from searchkit.console import read_only
from searchkit.console.routing import Console
from searchkit.web.application import Application
from tests.support.kit import BASE
from tests.support.operator import Operator
from tests.support.routes import USERS, call, output_for
from tests.support.rows import load
from tests.support.site import word
from tests.support.static import text_of

pytestmark = pytest.mark.each_backend
COLUMNS = ("name", "description", "colour", "remark", "cost", "late")
READERS = (["ann"], ["@hr"], ["bob"], ["ann", "bob"], [])


@dataclass(frozen=True)
class Row:
    number: int
    edition: int
    readers: tuple | None  # None if the write does not mention them
    is_draft: bool

    def word_in(self, column):
        return word(10_000 + 200 * self.edition + 10 * self.number + COLUMNS.index(column))

    def cells(self, columns):
        cells = {column: self.word_in(column) for column in columns}
        cells |= {"id": self.number, "status": "draft" if self.is_draft else "live"}
        cells["description"] += " common" * 30
        return cells if self.readers is None else cells | {"readers": list(self.readers)}


class Shop(Operator):
    """A table, and a model of what must be hidden that shares no code with searchkit."""

    def __init__(self, kit, rng):
        self.kit, self.rng, self.index = kit, rng, Index(kit.data)
        kit.configure("access.cnf", "Group hr ann")
        kit.configure("searchd.cnf", "AdminUser cms")
        self.writer = Application(Console(is_writable=True), kit.folder)
        self.columns, self.withheld = list(COLUMNS[:-1]), {"cost", "late"}
        self.file = {
            n: Row(n, 0, tuple(READERS[n % 5]) if n < 8 else (), n == 9) for n in range(10)
        }
        self.loaded = {}  # the file as it was at the last run
        self.readers = {}  # by row, as last written
        self.drafts = set()  # the rows that the last write has unpublished
        self.written = []  # each version, with the readers that it had
        self.editions, self.backup, self.is_restored = 0, None, False
        self.rerun()
        (kit.index / "web").mkdir(exist_ok=True)  # so that answers are cached

    def edited(self, number):
        self.editions += 1
        readers = self.rng.choice([None, None, *map(tuple, READERS[:-1])])
        return Row(number, self.editions, readers, self.rng.random() < 0.3)

    def note(self, row):
        (self.drafts.add if row.is_draft else self.drafts.discard)(row.number)
        if row.readers is not None:
            self.readers[row.number] = row.readers
        self.written.append((row, self.readers.get(row.number, ())))

    def rerun(self, **options):
        load(self.index, [row.cells(self.columns) for row in self.file.values()], **options)
        for number, row in self.file.items():
            if row != self.loaded.get(number):
                self.note(row)
            elif self.is_restored and row.readers is None:  # written again, for today's readers
                self.written.append((row, self.readers.get(number, ())))
        self.is_restored = False
        self.loaded = dict(self.file)

    def edit_the_file(self):
        self.file |= {number: self.edited(number) for number in self.rng.sample(range(10), 3)}
        self.rerun()

    def add_a_column(self):
        self.columns = list(COLUMNS)
        self.rerun()

    def skip_a_column(self):
        self.withheld.add(skipped := self.rng.choice(["colour", "remark"]))
        self.rerun(skip=skipped)

    def fail_the_join(self):
        if sum(bool(self.readers.get(n)) and n not in self.drafts for n in self.file) >= 5:
            rows = (replace(row, readers=()) for row in self.loaded.values())
            assert not load(self.index, [row.cells(self.columns) for row in rows]).ok

    def write(self):
        for row in map(self.edited, self.rng.sample(range(12), 3)):
            method = self.rng.choice(["PUT", "POST"])
            address = {"url": f"{BASE}p/{row.number}"} if method == "PUT" else {}
            body = row.cells(self.columns)
            call(self.writer, "pages", "cms", method=method, body=body, **address)
            self.note(row)

    def back_up_or_restore(self):
        if self.backup:
            self.index.restore(self.backup)
            self.is_restored = True
        else:
            self.backup = self.kit.home / "backup.zip"
            self.index.back_up(self.backup)

    def hidden_from(self, user):
        def lets_in(readers):
            return not readers or bool(USERS[user] & set(readers))

        every = {row.word_in(column) for row, _ in self.written for column in COLUMNS}
        return sorted(
            every.difference(
                row.word_in(column)
                for row, readers in self.written
                if not (row.is_draft or row.number in self.drafts)
                if lets_in(readers) and lets_in(self.readers.get(row.number))
                for column in set(COLUMNS) - self.withheld
            )
        )

    def check(self, application, steps):
        for user in USERS:
            hidden = self.hidden_from(user)
            output = output_for(self.index, application, user, self.rng.sample(hidden, 4))
            if not user:
                output += text_of(Path(self.index.static(output=self.kit.home / "static").folder))
            assert [text for text in hidden if text in output] == [], f"{user!r} after {steps}"

    def check_nothing_is_lost(self):
        self.file = {n: replace(self.edited(n), is_draft=False) for n in self.file}
        self.rerun()
        self.index.publish()
        for user in USERS:
            hidden = self.hidden_from(user)
            for text in (row.word_in("name") for row in self.file.values()):
                assert text in hidden or self.index.search(f'"{text}"', as_user=user).total


@pytest.mark.parametrize("seed", range(int(os.environ.get("SEEDS", 2))))
def test_no_step_shows_a_hidden_word(kit, seed):
    shop = Shop(kit, random.Random(seed))
    application, steps = Application(read_only, kit.folder), []
    actions = [shop.rerun, shop.edit_the_file, shop.add_a_column, shop.skip_a_column, shop.write]
    actions += [shop.fail_the_join, shop.publish, shop.roll_back, *[shop.back_up_or_restore] * 2]
    shop.check(application, steps)
    for action in shop.rng.sample(actions, len(actions)) + shop.rng.choices(actions, k=4):
        action()
        steps.append(action.__name__)
        shop.check(application, steps)
    shop.check_nothing_is_lost()
    shop.index.close()
