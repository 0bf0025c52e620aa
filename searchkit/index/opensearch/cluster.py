"""Sends requests to the cluster, and turns its failures into errors for people.

The client library tries each node. This module retries while the whole cluster is unavailable.
"""

import json
import os
import time
from collections.abc import Iterable, Iterator, Sequence, Set
from typing import Any

from opensearchpy import OpenSearch, exceptions

from searchkit import network
from searchkit.config.storage import LOGIN_VARIABLE, StorageConfig
from searchkit.errors import ClusterUnavailable, ConfigError, QueryError
from searchkit.logs import printable

Json = dict[str, Any]

FIRST_PAUSE = 0.1
LONGEST_PAUSE = 8
# A search waits about as long as the cluster takes to notice that a node has died.
SEARCH_PATIENCE = 1.5
_TOO_COMPLEX = ("too_many_clauses", "too_many_nested_clauses")
# What a reply holds, by the last part of its request's path.
_ANSWERS = {"_search": "hits", "_msearch": "responses", "_bulk": "items", "_refresh": "_shards"}

REQUEST_BYTES = 5 << 20
_ONLY_VERDICTS = "filter_path=items.*.status,items.*.error"


class Trouble(Exception):
    """The failure of one request. `status` is None if no node answered."""

    def __init__(self, status: int | None, cause: str, types: Set[str] = frozenset()) -> None:
        super().__init__(" ".join(printable(cause).split())[:300])
        self.status = status
        self.types = types  # of the cluster's error, and of all its causes

    @classmethod
    def of(cls, status: int, error: Any) -> "Trouble":
        types = set(_types_in(error))
        if "search_context_missing_exception" in types:
            status = 503  # a shard that was lost after it had been asked is reported as 404
        while isinstance(error, dict) and (inner := _inner(error)):
            error = inner
        if isinstance(error, dict):
            error = f"{error.get('type')}: {error.get('reason')}"
        return cls(status, f"HTTP {status}, {error}", types)

    @property
    def is_too_complex(self) -> bool:
        return not self.types.isdisjoint(_TOO_COMPLEX)

    @property
    def may_pass(self) -> bool:
        """Return True if the failure may be transient, so that a retry is worthwhile."""
        busy = self.status is None or self.status == 429 or self.status >= 500
        return busy and not self.is_too_complex


def _types_in(error: Any) -> Iterator[str]:
    if isinstance(error, dict):
        if isinstance(error.get("type"), str):
            yield error["type"]
        error = list(error.values())
    for part in error if isinstance(error, list) else ():
        yield from _types_in(part)


def _inner(error: Json) -> Any:
    return error.get("caused_by") or (error.get("root_cause") or [None])[0]


class Refused(ClusterUnavailable):
    """The cluster was reached, but answered with an error."""

    def __init__(self, cause: str, cure: str, trouble: Trouble) -> None:
        super().__init__(cause, cure)
        self.trouble = trouble


def encoded(value: object) -> bytes:
    return json.dumps(value, separators=(",", ":")).encode()


def putting(name: str, source: Json) -> bytes:
    """Return the bulk action that stores a document under the id `name`."""
    return b"%s\n%s\n" % (encoded({"index": {"_id": name}}), encoded(source))


def deleting(name: str) -> bytes:
    """Return the bulk action that deletes the document with the id `name`."""
    return encoded({"delete": {"_id": name}}) + b"\n"


class Cluster:
    def __init__(self, config: StorageConfig) -> None:
        self.config = config
        self.name = f"OpenSearch at {' '.join(config.nodes)}"
        self.is_patient = False  # a writer, once it has begun, waits for RetryFor
        if config.ca_file and not os.access(config.ca_file, os.R_OK):
            raise ConfigError(
                f"cannot read {config.ca_file}, the CAFile of storage.cnf",
                "check its path and permissions",
            )
        self._transport = OpenSearch(
            config.nodes,
            http_auth=_as_latin_1(config.login()) or None,
            ssl_context=network.tls_context(config.ca_file) if config.ca_file else None,
            max_retries=len(config.nodes) - 1,
            retry_on_timeout=True,
        ).transport

    def close(self) -> None:
        self._transport.close()

    def _attempts(self) -> Iterator[None]:
        """Yield once for each try, with exponential backoff, until the time is up."""
        patience = self.config.retry_for if self.is_patient else SEARCH_PATIENCE
        deadline, pause = time.monotonic() + patience, FIRST_PAUSE
        yield
        while time.monotonic() + pause < deadline:
            time.sleep(pause)
            pause = min(2 * pause, LONGEST_PAUSE)
            yield

    def _once(self, method: str, path: str, body: Json | bytes | None = None) -> Any:
        """Send a request and return its reply, or raise Trouble. A body of bytes is NDJSON."""
        kind = "x-ndjson" if isinstance(body, bytes) else "json"
        try:
            reply = self._transport.perform_request(
                method,
                path,
                body=encoded(body) if isinstance(body, dict) else body,
                headers={"content-type": f"application/{kind}"},
                timeout=self.config.bulk_timeout if self.is_patient else self.config.timeout,
            )
        except exceptions.SSLError as error:
            raise Trouble(495, f"TLS: {error.error}") from None
        except exceptions.ConnectionError as error:
            raise Trouble(None, _root_of(error.info)) from None
        except exceptions.TransportError as error:
            told = error.info.get("error") if isinstance(error.info, dict) else error.error
            raise Trouble.of(int(error.status_code), told) from None
        except exceptions.SerializationError:
            reply = None
        expected = _ANSWERS.get(path.partition("?")[0].rpartition("/")[2])
        if not isinstance(reply, dict) or (expected and expected not in reply):
            raise Trouble(406, "what answers there is no OpenSearch")
        return reply

    def call(self, method: str, path: str, body: Json | bytes | None = None) -> Any:
        """Send an idempotent request, with retries, and return its reply."""
        for _ in self._attempts():
            try:
                return _whole(self._once(method, path, body))
            except Trouble as trouble:
                last = trouble
                if not trouble.may_pass:
                    break
        raise self._failure(last)

    def search(self, index: str, body: Json, options: str = "") -> Any:
        return self.call("POST", f"/{index}/_search?{options}", body)

    def searches(self, index: str, bodies: Sequence[Json]) -> list[Any]:
        if not bodies:
            return []
        lines = b"".join(b"{}\n" + encoded(body) + b"\n" for body in bodies)
        return list(self.call("POST", f"/{index}/_msearch", lines)["responses"])

    def send(self, index: str, changes: Iterable[bytes]) -> None:
        """Send changes in bulk, and return only when the cluster has taken every one."""
        waiting: list[bytes] = []
        size = 0
        for change in changes:
            if waiting and size + len(change) > REQUEST_BYTES:
                self._deliver(index, waiting)
                waiting, size = [], 0
            waiting.append(change)
            size += len(change)
        if waiting:
            self._deliver(index, waiting)

    def _deliver(self, index: str, changes: list[bytes]) -> None:
        """Send one bulk request, and retry the items that failed for a transient reason.

        Each change names its document, so one that is sent twice does no harm.
        """
        for _ in self._attempts():
            try:
                reply = self._once("POST", f"/{index}/_bulk?{_ONLY_VERDICTS}", b"".join(changes))
            except Trouble as trouble:
                if trouble.status == 413 and len(changes) > 1:
                    self._deliver(index, changes[::2])
                    return self._deliver(index, changes[1::2])
                failed = [(change, trouble) for change in changes]
            else:
                # A reply is 200 whatever became of its items. Deleting what is gone has no `error`.
                verdicts = [verdict for item in reply["items"] for verdict in item.values()]
                failed = [
                    (change, Trouble.of(verdict["status"], verdict["error"]))
                    for change, verdict in zip(changes, verdicts, strict=True)
                    if "error" in verdict
                ]
            if not failed:
                return None
            changes = [change for change, _ in failed]
            worst = min((trouble for _, trouble in failed), key=lambda failure: failure.may_pass)
            if not worst.may_pass:
                break
        raise self._failure(worst)

    def _failure(self, trouble: Trouble) -> Exception:
        """Return the error to raise for a request that is given up."""
        if trouble.is_too_complex:
            return QueryError("The query is too complex", "leave some of it out.", code="limit")
        if trouble.status is None:
            return ClusterUnavailable(
                f"cannot reach {self.name} ({trouble})", "run this again when it is back"
            )
        cures = {
            401: f"give a login in storage.cnf's LoginFile, or in ${LOGIN_VARIABLE}",
            403: "check the login's rights and the index's blocks",
            406: "check the Backend in storage.cnf",
            495: "check the address, and the CAFile in storage.cnf",
        }
        usual = "run this again when it is well" if trouble.may_pass else "see the cluster's log"
        cure = cures.get(trouble.status, usual)
        return Refused(f"{self.name} failed ({trouble})", cure, trouble)


def _as_latin_1(login: str) -> str:
    """Recode a login, since the client encodes it as Latin-1 and the server reads UTF-8."""
    return login.encode().decode("latin-1")


def _root_of(error: Any) -> str:
    while inner := getattr(error, "__cause__", None):
        error = inner
    return getattr(error, "strerror", None) or str(error)


def _whole(reply: Json) -> Json:
    """Return the reply, or raise Trouble if it is partial.

    A search that failed on some shards is still a 200, and half an answer is worse than none.
    """
    for response in reply.get("responses", [reply]):
        if "error" in response:
            raise Trouble.of(response.get("status", 500), response["error"])
        shards = response.get("_shards", {})
        if "hits" in response and (response["timed_out"] or shards["successful"] < shards["total"]):
            failures = shards.get("failures") or [{"reason": "a shard has no copy that answers"}]
            raise Trouble.of(503, failures[0]["reason"])
    return reply
