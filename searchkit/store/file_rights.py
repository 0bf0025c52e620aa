"""Compares who may read a file with who may enter its start folder, by mode and by POSIX ACL."""

import os
import stat
import struct
from contextlib import suppress
from typing import NamedTuple

from searchkit.layout import ACCESS_LIST

READ, ENTER = 4, 1
_USER, _OWN_GROUP, _GROUP = 2, 4, 8  # the tags of an access control list's entries, on Linux


class Rights(NamedTuple):
    """What a file or a folder allows, to all but its owner."""

    owner: int
    users: dict[int, int]
    groups: dict[int, int]  # its own group too
    others: int
    is_folder: bool


def rights_of(path: str, status: os.stat_result) -> Rights:
    """With an access control list, the mode's group bits are only a mask on its entries."""
    mask = status.st_mode >> 3 & 7
    users, groups = {}, {status.st_gid: mask}
    with suppress(OSError, AttributeError):  # it has no list, or the system has none
        entries = struct.iter_unpack("<HHI", os.getxattr(path, ACCESS_LIST)[4:])
        groups = {}
        for tag, allowed, number in entries:
            if tag == _USER:
                users[number] = allowed & mask
            elif tag in (_OWN_GROUP, _GROUP):
                group = number if tag == _GROUP else status.st_gid
                groups[group] = groups.get(group, 0) | allowed & mask
    return Rights(status.st_uid, users, groups, status.st_mode & 7, stat.S_ISDIR(status.st_mode))


def has_fewer_readers(own: Rights, start: Rights) -> bool:
    """Return True if someone who may enter the start folder may not read this.

    Who is in which group is not looked up. Whoever is not named may be in any, or in none.
    """

    def is_denied(at_start: int, here: int) -> bool:
        needed = at_start & (READ | ENTER) if own.is_folder else READ
        return bool(at_start & ENTER) and here & needed != needed

    unnamed = max([start.others, *start.groups.values()], key=lambda allowed: allowed & ENTER)
    pairs = [(start.others, own.others)]
    pairs += [
        (start.groups.get(group, start.others), own.groups.get(group, own.others))
        for group in start.groups.keys() | own.groups.keys()
    ]
    pairs += [
        (start.users.get(user, unnamed), own.users.get(user, own.others))
        for user in (start.users.keys() | own.users.keys()) - {own.owner}
    ]
    if any(is_denied(*pair) for pair in pairs):
        return True
    is_for_owner_alone = not unnamed & ENTER and not own.others & READ
    return is_for_owner_alone and start.owner not in (own.owner, *own.users)
