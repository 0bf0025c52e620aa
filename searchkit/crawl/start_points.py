"""Turns the start points that an operator gives into sources."""

import hashlib
import os
import shlex
from dataclasses import replace
from typing import Any

from searchkit import urls
from searchkit.config.sets import Sets
from searchkit.config.spider import SpiderConfig
from searchkit.crawl.policy import scope
from searchkit.crawl.policy.server_sets import Proposal, ServerSets
from searchkit.errors import UsageError
from searchkit.store import sources
from searchkit.store.sources import SourceRecord

SETS_ADDRESS = "sets.cnf"
_FLAGS = "depth max_pages subdomains base_url delay render ignore_noindex".split()


def start_point(typed: str, **given: Any) -> SourceRecord:
    """Return the source record for a folder or a URL, with the options given for it."""
    options = {name: value for name, value in given.items() if value not in (None, "")}
    options |= {"label": ""} if given.get("label") == "" else {}  # which takes a label away
    if os.path.isdir(typed):
        return _folder(typed, options)
    if os.path.lexists(typed) or typed.startswith(("/", ".", "~", "file:")):
        raise UsageError(f"{typed} is no folder", "give one, or a URL like https://example.org")
    if "base_url" in options:
        raise UsageError(
            f"--base-url is a folder's address, and {typed} is no folder",
            "give a folder, or leave out --base-url",
        )
    return SourceRecord(sources.START, web_address(typed), options)


def robot_run(typed: str, depth: int, local: bool, below: bool) -> SourceRecord:
    """Return the source record for a run of `robot`.

    Each set of options is its own source, so that no run drops the pages of another.
    """
    kind = f"{sources.ROBOT}{' -l' if local else ''}{' -L' if below else ''} {depth}"
    options = {"depth": depth, "any_host": not local, "any_folder": not below}
    return SourceRecord(kind, web_address(typed), options)


def web_address(typed: str) -> str:
    """Return a typed address as a full URL, or raise UsageError."""
    if urls.has_login(typed):
        raise UsageError("a URL with a login would be shown to visitors", "set Auth in secrets.cnf")
    url = urls.from_typed(typed)
    if not url.startswith(urls.WEB_SCHEMES):
        raise UsageError(f"{typed!r} is not a web address", "write it like https://example.org/")
    return url


def _folder(typed: str, options: dict[str, Any]) -> SourceRecord:
    path = os.path.abspath(typed)
    if options.get("render") == "always":
        raise UsageError("a folder's pages cannot be rendered", "serve it, and crawl its address")
    if not path.isprintable():
        raise UsageError(f"the folder's path, {path!r}, is not plain UTF-8 text", "rename it")
    if "base_url" in options:
        options["base_url"] = web_address(options["base_url"]).partition("?")[0].rstrip("/") + "/"
    return SourceRecord(sources.FOLDER, path, options)


def sets_record(sets: Sets) -> SourceRecord:
    """Return the source record for sets.cnf. Its options change whenever the rules do."""
    rules = hashlib.sha1(sets.signature.encode()).hexdigest()
    return SourceRecord(sources.SETS, SETS_ADDRESS, {"rules": rules})


def with_limits(record: SourceRecord, config: SpiderConfig) -> SourceRecord:
    """Return the record with a hash of spider.cnf's limits among its options.

    The limits bind every source, so a change to them counts as a change to each.
    """
    patterns = [pattern.pattern for pattern in config.ignored_patterns]
    limits = (config.max_docs_per_server, config.max_url_length, config.max_barren_pages)
    digest = hashlib.sha1(repr((sorted(config.ignored_suffixes), patterns, limits)).encode())
    return replace(record, options=record.options | {"limits": digest.hexdigest()[:12]})


def undo_of(record: SourceRecord, earlier: dict[str, Any]) -> str:
    """Return what the operator must do to give a source its earlier options again."""
    steps = []
    if record.options.get("limits") != earlier.get("limits"):
        steps.append("undo the change to spider.cnf")
    if record.options.get("rules") != earlier.get("rules"):
        steps.append("undo the change to sets.cnf")
    words = ["crawl"]
    if any(record.options.get(name) != earlier.get(name) for name in _FLAGS):
        words.append(record.address)
        for name in filter(earlier.__contains__, _FLAGS):
            value = earlier[name]
            words.append("--" + name.replace("_", "-"))
            if value is not True:
                words.append(str(value))
    return " and ".join([*steps, f"run `{shlex.join(words)}`"])


def source_of(record: SourceRecord, sets: Sets) -> scope.Source:
    """Return the `Source` that applies a stored record's scope."""
    if record.kind == sources.SETS:
        return ServerSets(record, sets)
    if record.kind == sources.PROPOSAL:
        return Proposal(record, sets)
    if record.kind == sources.PUSH:
        return scope.Pushed(record)
    if record.kind == sources.DAEMON:
        return scope.Source(record)
    return scope.Folder(record) if record.kind == sources.FOLDER else scope.StartPoint(record)


def named_by(typed: str, records: list[SourceRecord]) -> list[SourceRecord]:
    """Return the records that a typed address or path refers to."""
    path = os.path.abspath(typed)
    if typed == sources.PUSH:
        pushing = (record for record in records if record.kind == typed)
        return [record for record in pushing if not record.address.startswith(sources.RECORDS)]
    names = (path, typed, sources.RECORDS + typed)
    if found := [record for record in records if record.address in names]:
        return found
    if found := [record for record in records if record.options.get("origin") in (path, typed)]:
        return found
    spellings = [] if typed.startswith(("/", ".")) else urls.spellings(typed)
    for url in spellings:
        if found := [
            record
            for record in records
            if url in (record.address, record.options.get("base_url"), *record.moves.values())
        ]:
            return found
    return []
