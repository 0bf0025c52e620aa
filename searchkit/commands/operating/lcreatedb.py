"""Make an empty index, with commented samples of its configuration files.

Files that are already there stay as they are.
"""

import shutil
from argparse import Namespace
from pathlib import Path

from searchkit import layout
from searchkit.commands import console
from searchkit.commands.options import Parser
from searchkit.crawl.db.database import CrawlDb
from searchkit.errors import UsageError
from searchkit.index import backends
from searchkit.index.publish import publish
from searchkit.ownership import adopt

SAMPLES = Path(layout.PACKAGE, "config", "samples")


def configure(parser: Parser) -> None:
    parser.add_index_name()


def run(args: Namespace) -> int:
    folder = args.folder
    if folder.holds_pages():
        raise UsageError(f"index '{folder.name}' exists already", "choose another name")
    with backends.open_store(folder) as store:
        store.check_is_own()
    with CrawlDb(folder, create=True) as db:
        for sample in sorted(SAMPLES.glob("*.cnf")):
            target = Path(folder.file(sample.name))
            if not target.exists():
                target.touch(0o600 if sample.name == "secrets.cnf" else 0o666)
                adopt(target)
                shutil.copyfile(sample, target)
        publish(db, jobs=1)
    console.say(
        args,
        f"Made {folder.path}.\nName sites in its sets.cnf, then run: crawl --index {folder.name}",
    )
    return 0
