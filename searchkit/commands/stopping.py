"""Stopping what runs on an index."""

from argparse import Namespace

from searchkit.admin.services.processes import stop_holder
from searchkit.commands import console
from searchkit.storage import locks


def stop(args: Namespace, lock_name: str, what: str) -> int:
    lock = args.folder.file(lock_name)
    holder = locks.holder_of(lock)
    if holder is None:
        console.warn(args, f"no {what} is running on index '{args.folder.name}'")
        return 1
    stop_holder(lock, holder)
    console.say(args, f"Stopped {holder}.")
    return 0
