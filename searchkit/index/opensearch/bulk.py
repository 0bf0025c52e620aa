"""Sends changes in bulk, and returns only when the cluster has taken every one."""

from collections.abc import Iterable

from searchkit.index.opensearch.cluster import Cluster, Json, Trouble, encoded

REQUEST_BYTES = 5 << 20
_ONLY_VERDICTS = "filter_path=items.*.status,items.*.error"


def putting(name: str, source: Json) -> bytes:
    """Return the bulk action that stores a document under the id `name`."""
    return b"%s\n%s\n" % (encoded({"index": {"_id": name}}), encoded(source))


def deleting(name: str) -> bytes:
    """Return the bulk action that deletes the document with the id `name`."""
    return encoded({"delete": {"_id": name}}) + b"\n"


def send(cluster: Cluster, index: str, changes: Iterable[bytes]) -> None:
    waiting: list[bytes] = []
    size = 0
    for change in changes:
        if waiting and size + len(change) > REQUEST_BYTES:
            _deliver(cluster, index, waiting)
            waiting, size = [], 0
        waiting.append(change)
        size += len(change)
    if waiting:
        _deliver(cluster, index, waiting)


def _deliver(cluster: Cluster, index: str, changes: list[bytes]) -> None:
    """Send one bulk request, and retry the items that failed for a transient reason.

    Each change names its document, so one that is sent twice does no harm.
    """
    for _ in cluster.attempts():
        try:
            reply = cluster.once("POST", f"/{index}/_bulk?{_ONLY_VERDICTS}", b"".join(changes))
        except Trouble as trouble:
            if trouble.status == 413 and len(changes) > 1:
                _deliver(cluster, index, changes[::2])
                return _deliver(cluster, index, changes[1::2])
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
    raise cluster.failure(worst)
