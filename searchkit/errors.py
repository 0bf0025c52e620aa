"""Defines the errors meant for people. Each has a code for programs, a cause and a cure."""

from collections.abc import Collection


class Error(Exception):
    """The base of every error that searchkit raises.

    `cause` says what went wrong, and `cure` what to do about it, if anything can be done. `str()`
    gives both as one line. `code` is stable, so programs may branch on it.
    """

    code = "error"
    status = 500  # for HTTP

    def __init__(self, cause: str, cure: str = "", *, code: str = "") -> None:
        super().__init__(cause, cure)
        self.cause = cause
        self.cure = cure
        self.code = code or self.code

    def __str__(self) -> str:
        return f"{self.cause}; {self.cure}" if self.cure else self.cause

    def to_json(self) -> dict[str, dict[str, str]]:
        return {"error": {"code": self.code, "message": str(self)}}


class UsageError(Error):
    """An argument is wrong, or is not what the operation needs."""

    code = "bad_usage"
    status = 400


class ConfigError(Error):
    """A configuration file has a mistake. The cause names the file and the line."""

    code = "bad_configuration"


class NotFound(Error):
    """The page, pin or proposal that was named does not exist. Commands exit 1 for this one."""

    code = "not_found"
    status = 404


class Busy(Error):
    """Another program holds the index, as a running crawl does."""

    code = "busy"
    status = 503


class CrawlError(Error):
    """A crawl could not read a start point, or a host stopped answering."""


class StorageError(Error):
    """A file cannot be read or written, or is damaged."""


class DiskFull(StorageError):
    """There is no room to write."""

    status = 507


class IndexUnavailable(Error):
    """There is no published index, or it cannot be read."""

    code = "index_unavailable"
    status = 503


class ClusterUnavailable(IndexUnavailable):
    """OpenSearch does not answer, so what is published there is not known."""


class OlderFormat(IndexUnavailable):
    """An earlier release published the index, which has to be built anew from crawl.db."""


class Vanished(IndexUnavailable):
    """A page in OpenSearch was changed between two steps of a search."""


class NotOwn(IndexUnavailable):
    """What the cluster holds under this publisher's name came from another folder."""


class RequestError(Error):
    """What a visitor asked for cannot be done. The message is safe to show to anyone."""

    status = 400

    def __init__(
        self,
        cause: str,
        cure: str = "",
        *,
        code: str = "",
        status: int = 0,
        unit: str = "",
        number: int = 0,
    ) -> None:
        """`number` and `unit` give a limit, so that a page can say it in its own language."""
        super().__init__(cause, cure, code=code)
        self.number, self.unit = number, unit
        self.status = status or self.status


class QueryError(RequestError):
    """A query is past a limit or cannot be searched. The code says which."""


def missing_extra(feature: str, extra: str) -> ConfigError:
    return ConfigError(
        f"{feature} needs the extra `{extra}`, which is not installed",
        f'in searchkit\'s source folder, run: pip install ".[{extra}]"',
    )


def check_choice(name: str, value: str, choices: Collection[str]) -> None:
    if value not in choices:
        raise UsageError(f"{name} cannot be {value!r}", f"give one of: {', '.join(choices)}")


def check_whole(name: str, value: int | None, least: int, most: int = 10**9) -> None:
    if value is not None and not (isinstance(value, int) and least <= value <= most):
        raise UsageError(
            f"{name} cannot be {value!r}", f"give a whole number from {least} to {most}"
        )
