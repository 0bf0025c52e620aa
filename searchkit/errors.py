"""Errors meant for people: each is one line that names the cause and the cure."""


class SearchkitError(Exception):
    """`code` and `status` are what JSON output and the web interface report."""

    code = "error"
    status = 500


class ConfigError(SearchkitError):
    code = "bad_configuration"


class UsageError(SearchkitError):
    code = "bad_usage"
    status = 400


class RequestError(SearchkitError):
    """Something that a visitor asked for cannot be done. The message is safe to show to anyone."""

    def __init__(self, code: str, message: str, status: int = 400) -> None:
        super().__init__(message)
        self.code = code
        self.status = status


class IndexUnavailable(SearchkitError):
    code = "index_unavailable"
    status = 503


class ClusterUnavailable(IndexUnavailable):
    """What is published there is not known."""


class NotOwn(IndexUnavailable):
    """What the cluster holds under this publisher's name came from another folder."""


class Busy(SearchkitError):
    code = "busy"
    status = 503


class NotFound(SearchkitError):
    """Exits 1, where other errors exit 2."""

    code = "not_found"
    status = 404
