"""Reads spider.cnf and secrets.cnf, which say how to crawl."""

import base64
import ipaddress
import os
import re
import shlex
import subprocess
from dataclasses import dataclass, field

from searchkit import __version__, urls
from searchkit.config.grammar import (
    MANY,
    Key,
    Statement,
    amount,
    apply_settings,
    count,
    read_config,
    size,
)
from searchkit.config.pages import PagesConfig, read_pages_config
from searchkit.errors import ConfigError, UsageError
from searchkit.layout import IndexFolder

Network = ipaddress.IPv4Network | ipaddress.IPv6Network
DEFAULT_DELAY = 0.1

_OUTPUT_TYPES = ("text/html", "application/xhtml+xml", "text/plain", "application/pdf")


@dataclass(frozen=True)
class Login:
    url: str  # of the page with the form
    inputs: dict[str, str] = field(repr=False)


def _login(statement: Statement) -> dict[str, Login]:
    try:
        url = urls.without_route(urls.from_typed(statement.values[0]))
    except UsageError:
        url = ""
    if not url.startswith(urls.WEB_SCHEMES) or not statement.block:
        raise statement.error(
            "a Login needs a web address and a block",
            f"write it like: Login {KEYS['Login'].example}",
        )
    inputs = {line.values[0]: line.values[1] for line in statement.block}
    return {urls.host_of(url): Login(url, inputs)}


@dataclass
class SpiderConfig:
    """The settings of spider.cnf and secrets.cnf, and the rules of pages.cnf."""

    max_docs_per_server: int = 1_000_000
    max_url_length: int = 4_096
    max_redirects: int = 10
    max_sitemap_urls: int = 50_000
    max_barren_pages: int = 1_000
    max_cells: int = 200_000
    connections: int = 4
    max_doc_size: int = 16 << 20
    max_file_size: int = 64 << 20
    max_sitemap_size: int = 50 << 20
    max_robots_size: int = 512 << 10
    max_render_memory: int = 1 << 30
    delay: float | None = None  # by default a tenth of a second, and none on loopback
    max_retry_after: float = 120
    keep_failing_days: float = 14
    loss_window_days: float = 7
    max_loss: float = 30
    timeout: float = 60
    converter_timeout: float = 60
    render_timeout: float = 20
    user_agent: str = f"searchkit/{__version__}"
    proxy: str = ""
    ca_file: str = ""
    # These two map to the statement that set them, for `why`.
    ignored_suffixes: dict[str, str] = field(default_factory=dict)
    ignored_patterns: dict[re.Pattern[str], str] = field(default_factory=dict)
    converters: dict[str, tuple[str, tuple[str, ...]]] = field(default_factory=dict)
    private_networks: list[Network] = field(default_factory=list)
    # By origin; or by host, for both schemes, where the operator named none.
    headers: dict[str, dict[str, str]] = field(default_factory=dict)
    secret_holders: set[str] = field(default_factory=set)  # the keys of those that are secrets
    logins: dict[str, Login] = field(default_factory=dict)  # by host
    ocr_languages: tuple[str, ...] = ()
    pages: PagesConfig = field(default_factory=PagesConfig)

    def has_credentials(self, url: str) -> bool:
        return bool(self.headers_for(url)) or urls.host_of(url) in self.logins

    def signs_in_to(self, url: str) -> bool:
        """Return True if a request for this URL has more rights than a stranger's."""
        if not (self.secret_holders or self.logins):
            return False
        host = urls.host_of(url)
        return host in self.logins or not self.secret_holders.isdisjoint(
            [host, urls.origin_of(url)]
        )

    def headers_for(self, url: str) -> dict[str, str]:
        """Return the headers that Auth and Header statements set for this URL."""
        return self.headers.get(urls.host_of(url), {}) | self.headers.get(urls.origin_of(url), {})


def read_spider_config(folder: IndexFolder) -> SpiderConfig:
    secrets = folder.file("secrets.cnf")
    if os.path.exists(secrets) and os.stat(secrets).st_mode & 0o077:
        raise ConfigError(f"other users can read {secrets}", f"run: chmod 600 {secrets}")
    config = SpiderConfig(pages=read_pages_config(folder))
    for path in (folder.file("spider.cnf"), secrets):
        statements = read_config(path, KEYS)
        apply_settings(config, statements, KEYS)
        for statement in statements:
            if statement.key in ("Auth", "Header"):
                config.headers.setdefault(_host(statement), {}).update(_header(statement))
                if path == secrets or "authorization" in map(str.lower, _header(statement)):
                    config.secret_holders.add(_host(statement))
    return config


def _suffixes(statement: Statement) -> dict[str, str]:
    suffixes = " ".join(statement.values).replace(",", " ").lower().split()
    return {"." + suffix.lstrip("*."): str(statement) for suffix in suffixes}


def _ca_file(statement: Statement) -> str:
    if not os.access(statement.path(), os.R_OK):
        raise statement.error(f"cannot read {statement.path()}", "name a PEM file")
    return statement.path()


def _converter(statement: Statement) -> dict[str, tuple[str, tuple[str, ...]]]:
    source_type, output_type, command = statement.values
    if "/" not in source_type or output_type.partition(";")[0].lower() not in _OUTPUT_TYPES:
        raise statement.error(
            f"a Converter cannot go from {source_type!r} to {output_type!r}",
            f"name a media type, and then one of: {', '.join(_OUTPUT_TYPES)}",
        )
    try:
        words = tuple(shlex.split(command))
    except ValueError as error:
        raise statement.error(
            f"the command cannot be split into words: {error}", "check its quotes"
        ) from None
    if not words or {"|", ">", "<", "&&", ";"} & set(words):
        raise statement.error("a Converter is one program, run with no shell", "use a script")
    return {source_type.lower(): (output_type, words)}


def _ocr_languages(statement: Statement) -> tuple[str, ...]:
    wanted = tuple(re.findall(r"[^\s,+]+", " ".join(statement.values).lower()))
    try:
        ran = subprocess.run(["tesseract", "--list-langs"], capture_output=True, text=True)
    except OSError:
        raise statement.error(
            "Ocr needs Tesseract", "on Debian, run: apt install tesseract-ocr"
        ) from None
    installed = {name.lower(): name for name in ran.stdout.split("\n")[1:] if name}
    for name in wanted:
        if name not in installed:
            raise statement.error(
                f"Tesseract has no language {name!r}, only: {' '.join(installed)}",
                "on Debian, each is a package such as tesseract-ocr-deu",
            )
    return tuple(installed[name] for name in wanted)


def _proxy(statement: Statement) -> str:
    proxy = statement.values[0] if "://" in statement.values[0] else "http://" + statement.values[0]
    if not (urls.normalise(proxy) or "").startswith(urls.WEB_SCHEMES):
        raise statement.error(
            "the Proxy is no http or https address", "write it like http://proxy.example.org:3128"
        )
    return proxy


def _networks(statement: Statement) -> list[Network]:
    try:
        return [ipaddress.ip_network(value, strict=False) for value in statement.values]
    except ValueError as error:
        raise statement.error(str(error), "write it like 10.1.0.0/16") from None


def _host(statement: Statement) -> str:
    try:
        url = urls.from_typed(statement.values[0])
    except UsageError:
        raise statement.error(
            f"the first value of {statement.key} is no host", "write it like example.org"
        ) from None
    return urls.origin_of(url) if "://" in statement.values[0] else urls.host_of(url)


def _header(statement: Statement) -> dict[str, str]:
    _, name, value = statement.values
    if statement.key == "Auth":
        return {"Authorization": "Basic " + base64.b64encode(f"{name}:{value}".encode()).decode()}
    name = name.removesuffix(":")
    if not re.fullmatch(r"[A-Za-z0-9_-]+", name):
        raise statement.error(
            "the header's name is not valid", "use only letters, digits and hyphens"
        )
    return {name: _header_value(statement)}


def _header_value(statement: Statement) -> str:
    value = statement.values[-1]
    if not (value.isascii() and value.isprintable()):
        raise statement.error(
            f"the value of {statement.key} must be one line of ASCII", "remove the other characters"
        )
    return value.strip()


KEYS = {
    "MaxDocsPerServer": count("max_docs_per_server"),
    "MaxUrlLength": count("max_url_length"),
    "MaxRedirects": count("max_redirects", 0),
    "MaxSitemapUrls": count("max_sitemap_urls"),
    "MaxBarrenPages": count("max_barren_pages"),
    "MaxCells": count("max_cells"),
    "Connections": count("connections"),
    "MaxDocSize": size("max_doc_size"),
    "MaxFileSize": size("max_file_size"),
    "MaxSitemapSize": size("max_sitemap_size"),
    "MaxRobotsSize": size("max_robots_size"),
    "MaxRenderMemory": size("max_render_memory"),
    "Delay": amount("delay"),
    "MaxRetryAfter": amount("max_retry_after"),
    "KeepFailingDays": amount("keep_failing_days"),
    "LossWindowDays": amount("loss_window_days"),
    "Timeout": amount("timeout", 0.01),
    "ConverterTimeout": amount("converter_timeout", 0.01),
    "RenderTimeout": amount("render_timeout", 0.1),
    "MaxLoss": amount("max_loss", 0, 100),
    "IgnoreSuffix": Key(".zip .iso", 1, MANY).sets("ignored_suffixes", _suffixes),
    "IgnoreRegex": Key('"[?&]sort="').sets("ignored_patterns", lambda s: {s.pattern(): str(s)}),
    "Converter": Key('text/rtf text/html "pandoc $in -o $out"', 3).sets("converters", _converter),
    "UserAgent": Key('"searchkit (webmaster@example.org)"').sets("user_agent", _header_value),
    "Proxy": Key("http://proxy.example.org:3128").sets("proxy", _proxy),
    "CAFile": Key("company-ca.pem").sets("ca_file", _ca_file),
    "PrivateNetwork": Key("10.1.0.0/16", 1, MANY).sets("private_networks", _networks),
    "Ocr": Key("eng deu", 1, MANY).sets("ocr_languages", _ocr_languages),
    "Auth": Key('example.org USER "PASSWORD"', 3, is_secret=True),
    "Header": Key('example.org Cookie "name=value"', 3, is_secret=True),
    "Login": Key(
        'https://example.org/login { Input user NAME  Input password "PASSWORD" }',
        block={"Input": Key('password "PASSWORD"', 2, is_secret=True)},
    ).sets("logins", _login),
}
