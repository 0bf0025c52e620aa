"""Reads storage.cnf, which says whether the search index is kept in SQLite or in OpenSearch."""

from __future__ import annotations

import os
import re

from searchkit.config.grammar import (
    MANY,
    Key,
    Statement,
    amount,
    apply_settings,
    count,
    read_config,
    read_text,
)
from searchkit.errors import ConfigError
from searchkit.layout import IndexFolder

LOGIN_VARIABLE = "SEARCHKIT_OPENSEARCH_LOGIN"
# OpenSearch needs lower case. No dot: it separates alias and publisher in an index's name.
NAME = r"[a-z0-9][a-z0-9_-]{0,79}"
_NODE = r"(https?)://([\w.-]+|\[[0-9a-f:.]+\])(?::([0-9]{1,5}))?((?:/[\w.~-]+)*)/?"


class StorageConfig:
    def __init__(self, folder: IndexFolder) -> None:
        self.nodes: list[str] = []  # of OpenSearch; none for SQLite
        self.alias = "searchkit-" + folder.name
        self.publisher = ""
        self.login_file = ""
        self.ca_file = ""
        self.shards = 1
        self.replicas: int | None = None  # by default one, if there is a second node
        self.timeout = 10.0
        self.bulk_timeout = 120.0
        self.retry_for = 120.0

    def login(self) -> str:
        """Return `user:password` from the environment or else the LoginFile; "" if neither."""
        source, text = LOGIN_VARIABLE, os.environ.get(LOGIN_VARIABLE, "")
        if not text and self.login_file:
            source, text = self.login_file, read_text(self.login_file).strip()
        elif not text:
            return ""
        if ":" not in text or not text.isprintable():
            raise ConfigError(f"{source} holds no login", "write it on one line, as USER:PASSWORD")
        return text


def read_storage(folder: IndexFolder) -> StorageConfig:
    config = StorageConfig(folder)
    statements = read_config(folder.storage_cnf, KEYS)
    if others := [statement for statement in statements if statement.key == "Backend"][1:]:
        raise others[0].error("there is a second Backend", "name all nodes on one line")
    apply_settings(config, statements, KEYS)
    if config.nodes and not re.fullmatch(NAME, config.alias):
        raise ConfigError(
            f"{folder.storage_cnf}: the cluster allows no name like {config.alias!r}",
            "add a line like: Alias searchkit-docs",
        )
    return config


def _nodes(statement: Statement) -> list[str]:
    backend = statement.choice(("sqlite", "opensearch"))
    urls = " ".join(statement.values[1:]).replace(",", " ").split()
    if bool(urls) != (backend == "opensearch"):
        raise statement.error(
            "opensearch needs nodes, and sqlite takes none",
            f"write it like: Backend {KEYS['Backend'].example}",
        )
    nodes = []
    for url in urls:
        if "@" in url:  # the web server can read this file, and messages quote the address
            raise statement.error(
                "a node's address holds a login", f"put it in a LoginFile, or in ${LOGIN_VARIABLE}"
            )
        parts = re.fullmatch(_NODE, url, re.IGNORECASE | re.ASCII)
        if not parts or not 0 < int(parts[3] or 1) < 65_536:
            raise statement.error(f"{url[:80]!r} is no node", "write it like https://node1:9200")
        scheme = parts[1].lower()
        port = parts[3] or ("443" if scheme == "https" else "80")
        nodes.append(f"{scheme}://{parts[2].lower()}:{port}{parts[4]}")
    return nodes


def _name(statement: Statement) -> str:
    if not re.fullmatch(NAME, name := statement.values[0].lower()):
        cause = f"{statement.key} takes only the letters a to z, digits, - and _"
        raise statement.error(cause, "choose another name")
    return name


KEYS = {
    "Backend": Key("opensearch https://node1:9200 …, or: sqlite", 1, MANY).sets("nodes", _nodes),
    "Alias": Key("searchkit-default").sets("alias", _name),
    "Publisher": Key("crawler1").sets("publisher", _name),
    "LoginFile": Key("opensearch.login").sets("login_file", Statement.path),
    "CAFile": Key("company-ca.pem").sets("ca_file", Statement.path),
    "Shards": count("shards", 1, 1_024),
    "Replicas": count("replicas", 0, 32),
    "Timeout": amount("timeout", 0.1),
    "BulkTimeout": amount("bulk_timeout", 0.1),
    "RetryFor": amount("retry_for", 0.1),
}
