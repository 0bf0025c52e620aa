"""Reads sets.cnf, which says what to crawl."""

import re
from dataclasses import dataclass, field

from searchkit import urls
from searchkit.config.grammar import Key, Statement, read_config
from searchkit.errors import UsageError
from searchkit.layout import IndexFolder

_RULE_KEYS = {
    "Start": Key("/overview.html"),
    "Folder": Key("/papers/ [NoIndex] [NoFollow]", 1, 3),
    "NoFolder": Key("/papers/drafts/"),
    "Document": Key("/news/2003.html [NoIndex] [NoFollow]", 1, 3),
    "Allow": Key('"/list.*" [NoIndex] [NoFollow]', 1, 3),
    "Disallow": Key('".*print.*" [NoIndex] [NoFollow]', 1, 3),
}
_SERVER = Key("https://example.org", block=_RULE_KEYS)
KEYS = {
    "FollowOutsideLinks": Key("yes"),
    "Docset": Key('"Research" 1024 { Server … }', 2, block={"Server": _SERVER}),
    "Server": _SERVER,
    "OutServers": Key(r'".*\.example\.net" { Allow / }', block=_RULE_KEYS),
}
_ANY_ORIGIN = "http://host/"


@dataclass(frozen=True)
class Rule:
    """A pattern of paths, and whether to index the matching pages and follow their links."""

    pattern: re.Pattern[str]
    index: bool
    follow: bool
    written: str  # with its file and line, for `why`


@dataclass
class ServerSet:
    """A Server block, or an OutServers block, which has a host pattern and no origin."""

    written: str
    origin: str = ""
    host_pattern: re.Pattern[str] | None = None
    subdomains: bool = False
    docset: int | None = None
    starts: list[str] = field(default_factory=list)  # Start paths
    entries: list[str] = field(default_factory=list)  # Folder and Document paths
    rules: list[Rule] = field(default_factory=list)
    closed: bool = False  # what no rule allows is disallowed


@dataclass
class Sets:
    """The contents of sets.cnf."""

    servers: list[ServerSet] = field(default_factory=list)
    out_servers: list[ServerSet] = field(default_factory=list)
    follow_outside: bool = False
    # Changes with the rules, but not with comments or layout.
    signature: str = ""


def read_sets(folder: IndexFolder) -> Sets:
    statements = read_config(folder.file("sets.cnf"), KEYS)
    sets = Sets(signature=_signature(statements))
    for statement in statements:
        if statement.key == "FollowOutsideLinks":
            sets.follow_outside = statement.switch()
        elif statement.key == "Docset":
            number = statement.whole(at=1)
            sets.servers += [_server(server, number) for server in statement.block]
        elif statement.key == "Server":
            sets.servers.append(_server(statement, None))
        else:
            outside = ServerSet(str(statement), host_pattern=statement.pattern())
            sets.out_servers.append(_with_rules(outside, statement.block))
    return sets


def _signature(statements: list[Statement]) -> str:
    return " ".join(
        f"{statement.key} {statement.values} {{{_signature(statement.block)}}}"
        for statement in statements
    )


def _server(statement: Statement, docset: int | None) -> ServerSet:
    address, wildcards = re.subn(r"(^|//)\*\.", r"\1", statement.values[0], count=1)
    try:
        url = urls.from_typed(address)
    except UsageError as error:
        raise statement.error(error.cause, error.cure) from None
    if not url.startswith(urls.WEB_SCHEMES) or urls.has_login(address):
        raise statement.error(
            "a Server is an http or https address, without user or password",
            "write it like https://example.org, and put a login in secrets.cnf",
        )
    server = ServerSet(str(statement), urls.origin_of(url), None, bool(wildcards), docset)
    rules = statement.block
    if (path := urls.path_of(url)) != "/":
        if rules:
            raise statement.error(
                "a Server with a block cannot have a path",
                f"name only the host here, and put `Folder {path}` in its block",
            )
        rules = [Statement("Folder", [path], statement.place)]
    return _with_rules(server, rules)


def _with_rules(server: ServerSet, statements: list[Statement]) -> ServerSet:
    for statement in statements:
        if statement.key == "Start":
            server.starts.append(_path(statement))
            continue
        if statement.key in ("Folder", "Document"):
            server.entries.append(_path(statement))
        server.rules.append(_rule(statement))
        server.closed |= statement.key in ("Allow", "Folder", "Document")
    return server


def _path(statement: Statement) -> str:
    written = statement.values[0]
    url = urls.resolve(_ANY_ORIGIN, written)
    if url is None or not url.startswith(_ANY_ORIGIN):
        raise statement.error(
            f"{statement.key} needs a path, not {written!r}", "write it like /docs/"
        )
    return urls.path_of(url)


def _rule(statement: Statement) -> Rule:
    extras = range(1, len(statement.values))
    flags = [statement.choice(("noindex", "nofollow"), at) for at in extras]
    if statement.key in ("Allow", "Disallow"):
        pattern = statement.pattern()
    else:
        path = _path(statement)
        whole_folder = "" if path.endswith("/") else "(?:[/?]|$)"
        end = "$" if statement.key == "Document" else whole_folder
        pattern = re.compile(re.escape(path) + end, re.IGNORECASE)
    if statement.key in ("Disallow", "NoFolder") and not flags:
        flags = ["noindex", "nofollow"]
    return Rule(pattern, "noindex" not in flags, "nofollow" not in flags, str(statement))
