"""Reads searchd.cnf, which sets the ranking, the limits on queries and who may search."""

from __future__ import annotations

import re

from searchkit.config import until_changed
from searchkit.config.grammar import (
    MANY,
    Key,
    Statement,
    apply_settings,
    count,
    read_config,
    read_text,
    size,
)
from searchkit.layout import IndexFolder
from searchkit.text.fields import BUILT_IN_FACETS, is_name
from searchkit.text.languages import language_code

# signal: (its key in searchd.cnf, its default share). A field of index/schema.py feeds it, or else
# the file of its name in search/score/ measures it.
SIGNALS = {
    "text": ("DistWeight", 18),
    "coverage": ("CoverageWeight", 7),
    "title": ("TitleWeight", 8),
    "headings": ("FontsizeWeight", 2),
    "keywords": ("MetakwdWeight", 2),
    "description": ("MetadescrWeight", 2),
    "url": ("UrlWeight", 1),
    "link_text": ("LinktextWeight", 6),
    "name": ("NameWeight", 15),
    "nearness": ("ClusterWeight", 9),
    "form": ("FormWeight", 17),
    "popularity": ("RankWeight", 13),
}
_ALL_SHARES = sum(share for _, share in SIGNALS.values())
_SIGNAL_OF = {key: signal for signal, (key, _) in SIGNALS.items()}
INDEXNOW_KEY = "[a-zA-Z0-9-]{8,128}"
MOST_BOOSTS = 10
LONGEST_QUERY = 65_536  # the greatest value of MaxRequestLength


class SearchConfig:
    """The settings of searchd.cnf. They hold for searchd, CGI and the command line alike."""

    def __init__(self) -> None:
        self.shares = {signal: share / _ALL_SHARES for signal, (_, share) in SIGNALS.items()}
        self.meaning_share = 1.0  # on top of the others
        self.boosts: dict[str, float] = {}  # by a field or a filter, as shares of a score
        self.shortest_prefix = 3
        self.max_query_length = 4_096
        self.max_terms = 256
        self.max_nesting = 32
        self.max_page_size = 100
        self.max_post_size = 16 << 10
        self.proposals_per_hour = 10
        self.built_in_stop_words = True
        self.stop_words: dict[str, list[str]] = {}  # by language; "" is every language
        self.synonyms: list[list[str]] = []
        self.port: int | None = None
        self.allow_from: list[str] = []
        self.trusted_proxies: list[str] = []
        self.allow_origins: list[str] = []
        self.admin_users: list[str] = []
        self.indexnow_keys: list[str] = []
        self.require_user = False
        self.cached_copies = True
        self.click_log = True
        self.proposals = True
        self.content_security_policy: str | None = None
        self.allowed_sources: dict[str, list[str]] = {}  # by the policy's directive
        self.cache_files = 2_000
        self.query_log_days = 400


@until_changed
def read_search_config(folder: IndexFolder) -> SearchConfig:
    config = SearchConfig()
    statements = read_config(folder.file("searchd.cnf"), KEYS)
    apply_settings(config, statements, KEYS)
    for statement in statements:
        if statement.key == "AllowSource":
            _allow_source(config, statement)
        elif statement.key == "Boost":
            _add_boost(config, statement)
        elif statement.key == "Stopwords":
            _add_stop_words(config, statement)
    if named := [statement for statement in statements if statement.key in _SIGNAL_OF]:
        config.shares = _shares(named)
    return config


def _switch(statement: Statement) -> bool:
    return statement.switch() if statement.values else True


def _words(statement: Statement) -> list[str]:
    return " ".join(statement.values).replace(",", " ").split()


def _indexnow_keys(statement: Statement) -> list[str]:
    if not all(re.fullmatch(INDEXNOW_KEY, key) for key in _words(statement)):
        raise statement.error("that is no key", "write 8 to 128 letters, digits and dashes")
    return _words(statement)


def _policy(statement: Statement) -> str:
    if not (statement.values[0].isascii() and statement.values[0].isprintable()):
        raise statement.error("the policy must be one line of ASCII", "remove the other characters")
    return statement.values[0]


def _allow_source(config: SearchConfig, statement: Statement) -> None:
    directive, *sources = statement.values
    line = "".join(statement.values)
    if (
        not (line.isascii() and line.isprintable())
        or {";", ","} & set(line)
        or "-" not in directive
    ):
        cure = f"write it like: AllowSource {KEYS['AllowSource'].example}"
        raise statement.error("that is no part of a policy", cure)
    config.allowed_sources.setdefault(directive.lower(), []).extend(sources)


def _add_boost(config: SearchConfig, statement: Statement) -> None:
    *subject, points = statement.values
    name, colon, value = " ".join(subject).partition(":")
    name, value = name.lower(), value.strip(' "')
    is_known = is_name(name) or name in (BUILT_IN_FACETS if colon else ("date",))
    is_points = re.fullmatch(r"[-+]?[0-9]{1,3}(\.[0-9]+)?", points) and abs(float(points)) <= 100
    if not (is_known and is_points) or (colon and not value):
        cure = f"write it like: Boost {KEYS['Boost'].example}"
        raise statement.error("Boost takes a field or a filter, and -100 to 100 points", cure)
    config.boosts[name + colon + value] = float(points) / 100
    if len(config.boosts) > MOST_BOOSTS:
        raise statement.error(f"there are more than {MOST_BOOSTS} Boosts", "keep the weightiest")


def _networks(statement: Statement) -> list[str]:
    from ipaddress import ip_network

    for value in _words(statement):
        is_name = value.replace(".", "").replace("-", "").isalnum() and value[-1].isalpha()
        try:
            if not is_name:  # `unix` passes as one
                ip_network(value, strict=False)
        except ValueError:
            raise statement.error(
                f"{value!r} is no host, address or network", "write it like 10.1.0.0/16"
            ) from None
    return _words(statement)


def _shares(named: list[Statement]) -> dict[str, float]:
    """Return each signal's share of the ranking, as a fraction of 1.

    Signals that the file does not name divide the remainder in their default proportions.
    """
    given = {_SIGNAL_OF[pair.key]: pair.number(0, 100) for pair in named}
    rest = {signal: share for signal, (_, share) in SIGNALS.items() if signal not in given}
    remainder = round(100 - sum(given.values()), 6)
    if remainder < 0 or (remainder and not rest):
        raise named[-1].error(f"the ranking shares sum to {100 - remainder:g}", "make that 100")
    scaled = {signal: share * remainder / sum(rest.values()) for signal, share in rest.items()}
    return {signal: (given | scaled)[signal] / 100 for signal in SIGNALS}


def _lines(statement: Statement, at: int) -> list[str]:
    lines = read_text(statement.path(at), statement.place).split("\n")
    return [text for line in lines if (text := line.strip()) and not text.startswith(("#", "//"))]


def _add_stop_words(config: SearchConfig, statement: Statement) -> None:
    words, language = statement.values, ""
    if [word.lower() for word in words] in (["none"], ["off"], ["no"]):
        config.built_in_stop_words = False
        return
    if len(words) <= 2 and ("." in words[-1] or "/" in words[-1]):
        language = language_code(words[0]) if len(words) == 2 else ""
        if len(words) == 2 and not language:
            raise statement.error(f"{words[0]!r} is no language code", "write it like de")
        words = _lines(statement, -1)
    config.stop_words.setdefault(language, []).extend(" ".join(words).replace(",", " ").split())


def _synonyms(statement: Statement) -> list[list[str]]:
    """Return groups of synonyms: the statement's own, or one for each line of the file it names."""
    if len(statement.values) > 1:
        return [[value.strip(",") for value in statement.values if value.strip(",")]]
    groups = [line.replace(";", ",").replace("\t", ",").split(",") for line in _lines(statement, 0)]
    groups = [[name.strip(' "') for name in group if name.strip(' "')] for group in groups]
    if lone := [group for group in groups if len(group) == 1]:
        raise statement.error(f"{lone[0][0]!r} has no synonym", "put commas between them")
    return groups


KEYS = {key: Key("10") for key in _SIGNAL_OF} | {
    "SemanticWeight": Key("100").sets("meaning_share", lambda s: s.number(0, 1_000) / 100),
    "Boost": Key("sold 10, or: source:People 5", 2, MANY),
    "Port": count("port", 1, 65_535),
    "MinFixedPatternLength": count("shortest_prefix", 1, 64),
    "MaxRequestLength": count("max_query_length", 1, LONGEST_QUERY),
    "MaxTerms": count("max_terms", 1, 4_096),
    "MaxNesting": count("max_nesting", 1, 100),
    "MaxPageSize": count("max_page_size", 1, 10_000),
    "MaxPostSize": size("max_post_size"),
    "ProposalsPerHour": count("proposals_per_hour", 1, 1_000_000),
    "CacheFiles": count("cache_files", 0),
    "RequestLogDays": count("query_log_days", 0, 36_500),
    "RequireUser": Key("yes", 0, 1).sets("require_user", _switch),
    "ClickLog": Key("yes").sets("click_log", _switch),
    "CachedCopies": Key("yes").sets("cached_copies", _switch),
    "Proposals": Key("yes").sets("proposals", _switch),
    "AllowFrom": Key("10.1.0.0/16", 1, MANY).sets("allow_from", _networks),
    "TrustedProxy": Key("127.0.0.1", 1, MANY).sets("trusted_proxies", _networks),
    "AllowOrigin": Key("https://www.example.org", 1, MANY).sets("allow_origins", _words),
    "AdminUser": Key("NAME …", 1, MANY).sets("admin_users", lambda statement: statement.values),
    "IndexNowKey": Key("KEY …", 1, MANY).sets("indexnow_keys", _indexnow_keys),
    "ContentSecurityPolicy": Key("\"default-src 'self'\"").sets("content_security_policy", _policy),
    "AllowSource": Key("script-src https://cdn.example.org", 2, MANY),
    "Stopwords": Key("[LANGUAGE] FILE, or: word word …, or: none", 1, MANY),
    "Synonyms": Key('car automobile "motor car", or: FILE', 1, MANY).sets("synonyms", _synonyms),
}
