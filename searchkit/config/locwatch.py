"""Reads locwatch's configuration: which searches to try, and whom to mail."""

import ipaddress
import os
import re
import socket
from dataclasses import dataclass, field

from searchkit import urls
from searchkit.config.grammar import MANY, Key, Statement, amount, apply_settings, read_config
from searchkit.errors import ConfigError, UsageError

_SERVER_KEYS = {"IP": Key("192.0.2.7"), "Path": Key('"/search/search.cgi?q=word" 1', 1, 2)}


@dataclass(frozen=True)
class Probe:
    """A search to try, which must give at least `least` results."""

    url: str
    address: str  # where to connect, as HOST or HOST:PORT; empty to ask DNS
    least: int

    def __str__(self) -> str:
        return f"{self.url} at {self.address}" if self.address else self.url


@dataclass
class Watch:
    """The settings in locwatch's configuration file."""

    probes: list[Probe] = field(default_factory=list)
    on_failure: list[str] = field(default_factory=list)
    on_recovery: list[str] = field(default_factory=list)
    sender: str = field(default_factory=lambda: f"locwatch@{socket.gethostname()}")
    smtp: tuple[str, int] = ("localhost", 25)
    login: tuple[str, str] | None = None
    ca_file: str | None = None
    timeout: float = 20
    state_file: str = ""


def read_watch(path: str) -> Watch:
    if not os.path.exists(path):
        raise ConfigError(f"there is no file {path}", "name locwatch's configuration with -f")
    watch = Watch()
    apply_settings(watch, read_config(path, KEYS), KEYS)
    if not watch.probes or not watch.on_failure:
        raise ConfigError(f"{path} needs FailRecipients, and a Server with a Path", "add them")
    watch.on_recovery = watch.on_recovery or watch.on_failure
    return watch


def _mailboxes(statement: Statement) -> list[str]:
    found = " ".join(statement.values).replace(",", " ").replace(";", " ").split()
    if not found or not all(
        re.fullmatch(r"[\w.+=-]+(@[\w.-]+)?", statement, re.ASCII) for statement in found
    ):
        raise statement.error(
            f"{statement.key} takes plain addresses", "write them like oncall@example.org"
        )
    return found


def _smtp(statement: Statement) -> tuple[str, int]:
    server = re.fullmatch(r"(?:\[(.+)\]|([\w.-]+))(?::([0-9]{1,5}))?", ":".join(statement.values))
    if not server or int(server[3] or 25) > 65_535:
        raise statement.error("Smtp names no mail server", "write it like mail.example.org:25")
    return server[1] or server[2], int(server[3] or 25)


def _probes(server: Statement) -> list[Probe]:
    name = server.values[0]
    try:
        origin = urls.origin_of(urls.from_typed(name if "://" in name else "http://" + name))
    except UsageError as error:
        raise server.error(error.cause, error.cure) from None
    addresses = [_address(statement) for statement in server.block if statement.key == "IP"] or [""]
    paths = [statement for statement in server.block if statement.key == "Path"]
    if not paths:
        raise server.error("this Server has no Path", 'add one like "/search/search.cgi?q=word" 1')
    return [
        Probe(_url(origin, path), address, path.whole(at=1) if path.values[1:] else 1)
        for address in addresses
        for path in paths
    ]


def _url(origin: str, path: Statement) -> str:
    url = urls.resolve(origin + "/", path.values[0])
    if url is None or not url.startswith(origin + "/"):
        raise path.error(
            "this is no path on its Server", 'write it like "/search/search.cgi?q=word"'
        )
    return url


def _address(statement: Statement) -> str:
    written = statement.values[0]
    try:
        return f"[{written}]" if ipaddress.ip_address(written).version == 6 else written
    except ValueError:
        if urls.normalise(f"http://{written}/") is None or "/" in written:
            raise statement.error(
                f"{written!r} is no IP address", "write it like 192.0.2.7, or 192.0.2.7:8080"
            ) from None
        return written


KEYS = {
    "FailRecipients": Key("oncall@example.org", 1, MANY).sets("on_failure", _mailboxes),
    "RestoreRecipients": Key("oncall@example.org", 1, MANY).sets("on_recovery", _mailboxes),
    "From": Key("locwatch@example.org").sets("sender", lambda statement: _mailboxes(statement)[0]),
    "Smtp": Key("mail.example.org:25", 1, 2).sets("smtp", _smtp),
    "SmtpLogin": Key('USER "PASSWORD"', 2).sets("login", lambda statement: tuple(statement.values)),
    "CAFile": Key("company-ca.pem").sets("ca_file", Statement.path),
    "Timeout": amount("timeout", 0.1, 3_600),
    "StateFile": Key("locwatch.state").sets("state_file", Statement.path),
    "Server": Key(
        'www.example.org { Path "/search/search.cgi?q=word" 1 }', block=_SERVER_KEYS
    ).sets("probes", _probes),
}
