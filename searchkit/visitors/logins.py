"""Keeps the logins of searchd's report pages, a line each, as `name:salt:scrypt hash`."""

from __future__ import annotations

import hashlib
import hmac
import os

from searchkit.errors import NotFound, UsageError
from searchkit.layout import IndexFolder, adopt
from searchkit.storage import locks

FILE = "logins"
# scrypt takes longer than a write. So a process remembers the passwords that were right, hashed.
_SECRET = os.urandom(32)
_proven: set[bytes] = set()


def _hash(password: str, salt: str) -> str:
    return hashlib.scrypt(
        password.encode(errors="replace"), salt=salt.encode(), n=1 << 14, r=8, p=1
    ).hex()


def read_logins(folder: IndexFolder) -> dict[str, str]:
    """Return each login's `salt:hash`, by name."""
    try:
        with open(folder.file(FILE), encoding="utf-8") as file:
            return dict(line.strip().split(":", 1) for line in file if ":" in line)
    except FileNotFoundError:
        return {}


def verifies(folder: IndexFolder, name: str, password: str) -> bool:
    """Return True if the password is right. An unknown name takes as long as a wrong password."""
    salt, _, hashed = read_logins(folder).get(name, ":").partition(":")
    proof = hmac.digest(_SECRET, f"{salt}:{hashed}:{password}".encode(errors="replace"), "sha256")
    if proof not in _proven and hmac.compare_digest(
        _hash(password, salt).encode(), hashed.encode()
    ):
        _proven.add(proof)
    return proof in _proven


def check_name(folder: IndexFolder, name: str, must_exist: bool) -> None:
    """Raise unless the index exists and `name` can be, or with `must_exist` is, a login there."""
    if not folder.exists():
        raise folder.missing()
    if not name or not name.isprintable() or ":" in name or name != name.strip():
        raise UsageError("a name cannot be empty or hold a colon", "choose another")
    if must_exist and name not in read_logins(folder):
        raise NotFound(f"there is no login {name!r}", f"{folder.file(FILE)} lists them")


def set_login(folder: IndexFolder, name: str, password: str | None) -> None:
    """Set a login's password, or remove the login if the password is None."""
    with locks.held(folder.file(locks.WRITE_LOCK)):
        _write_login(folder, name, password)


def _write_login(folder: IndexFolder, name: str, password: str | None) -> None:
    """Rewrite the file with this change. The web folder's group may read it."""
    logins = read_logins(folder)
    salt = os.urandom(16).hex()
    logins.pop(name, None)
    if password is not None:
        logins[name] = f"{salt}:{_hash(password, salt)}"
    draft = folder.file(FILE + ".tmp")
    with open(draft, "w", encoding="utf-8") as file:
        adopt(draft)
        os.fchmod(file.fileno(), 0o640)
        group = os.stat(folder.web if os.path.isdir(folder.web) else folder.path).st_gid
        if os.geteuid() == 0 or group in os.getgroups():
            os.fchown(file.fileno(), -1, group)
        file.writelines(f"{name}:{secret}\n" for name, secret in logins.items())
    os.replace(draft, folder.file(FILE))
