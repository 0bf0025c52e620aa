"""Prepares what searchd's workers share: the socket, the imported modules and their user."""

import os
import pkgutil
import pwd
import socket
import stat
from contextlib import nullcontext, suppress
from importlib import import_module

from searchkit import search, web
from searchkit.errors import Error, UsageError
from searchkit.layout import IndexFolder
from searchkit.web.render.page import built_in_templates
from searchkit.web.searchd import worker

# Modules that a request imports only when it needs them.
_IMPORTED_LATE = (
    "searchkit.config.categories searchkit.visitors.logins searchkit.admin.damage "
    "rapidfuzz.process rapidfuzz.distance multiprocessing.popen_fork "
    "encodings.idna encodings.utf_8_sig encodings.latin_1 difflib html random "
    "traceback datetime csv tempfile unicodedata sqlite_utils"
).split()
_NEEDING_AN_EXTRA = ("searchkit.search.score.meaning",)


def listen_on(address: str) -> socket.socket:
    """Return a socket that listens on HOST:PORT or unix:PATH.

    It is bound here, before any privilege is dropped, and so that a failure is one clear line.
    """
    try:
        if address.startswith("unix:"):
            return _unix_socket(os.path.abspath(address.removeprefix("unix:")))
        host, _, port = address.rpartition(":")
        if not (port.isdecimal() and len(port) < 6 and int(port) < 65_536):
            raise UsageError(
                f"cannot listen on {address!r}", "give --listen as HOST:PORT or unix:PATH"
            )
        family = socket.AF_INET6 if host.startswith("[") else socket.AF_INET
        return socket.create_server(
            (host.strip("[]") or "127.0.0.1", int(port)), family=family, backlog=worker.BACKLOG
        )
    except OSError as error:
        cause = os.strerror(error.errno) if error.errno and error.errno > 0 else error
        raise Error(
            f"cannot listen on {address} ({cause})", "choose another with --listen"
        ) from None


def _unix_socket(path: str) -> socket.socket:
    with suppress(FileNotFoundError), socket.socket(socket.AF_UNIX) as probe:
        if stat.S_ISSOCK(os.lstat(path).st_mode) and probe.connect_ex(path):
            os.unlink(path)  # left by a server that was killed
    listener = socket.socket(socket.AF_UNIX)
    listener.bind(path)
    os.chmod(path, 0o666)  # its folder decides who may connect
    listener.listen(worker.BACKLOG)
    return listener


def address_of(listener: socket.socket) -> str:
    name = listener.getsockname()
    if isinstance(name, str):
        return f"unix:{name}"
    return f"[{name[0]}]:{name[1]}" if ":" in name[0] else f"{name[0]}:{name[1]}"


def preload(folder: IndexFolder) -> None:
    """Import all that a request can need, before the workers are forked.

    No visitor then waits for an import, and --user works with a Python that only root can read.
    """
    listening = [
        module.name
        for package in (web, search)
        for module in pkgutil.walk_packages(package.__path__, package.__name__ + ".")
    ]
    for name in (*listening, *_IMPORTED_LATE):
        with suppress(ImportError) if name in _NEEDING_AN_EXTRA else nullcontext():
            import_module(name)
    built_in_templates()
    if worker.uses_cluster(folder):
        import_module("searchkit.index.opensearch.reader")


def account_of(user: str) -> pwd.struct_passwd:
    try:
        account = pwd.getpwnam(user)
    except KeyError:
        raise UsageError(f"there is no user {user!r}", "name another with --user") from None
    if os.geteuid() not in (0, account.pw_uid):
        raise UsageError("only root can use --user", "leave it out")
    return account


def become(account: pwd.struct_passwd) -> None:
    """Drop root's privileges, and go on as this user."""
    if os.geteuid() != account.pw_uid:
        os.initgroups(account.pw_name, account.pw_gid)
        os.setgid(account.pw_gid)
        os.setuid(account.pw_uid)
