"""Applies the scope that sets.cnf describes, to its own servers and to proposals."""

from dataclasses import replace
from urllib.parse import unquote

from searchkit import urls
from searchkit.config.sets import ServerSet, Sets
from searchkit.crawl.policy.scope import Decision, Source, StartPoint, is_under
from searchkit.store.sources import SourceRecord
from searchkit.urls import without_www


def judge_path(server: ServerSet, url: str) -> Decision:
    """Return the decision of the server's first rule that matches the URL's path.

    A pattern may spell a letter plainly or escaped.
    """
    path = urls.path_of(url)
    plain = unquote(path)
    for rule in server.rules:
        if rule.pattern.match(path) or (plain != path and rule.pattern.match(plain)):
            refusal = "" if rule.index or rule.follow else "rule"
            return Decision(refusal, rule.written, rule.index, rule.follow)
    if server.closed:
        return Decision("rule", f"no Allow, Folder or Document of {server.written} matches")
    return Decision(detail=server.written)


def _seeds(server: ServerSet, origin: str) -> list[str]:
    return [origin + path for path in server.starts + server.entries or ["/"]]


class ServerSets(Source):
    """The source for sets.cnf. It is one, so that a link from one server set counts for another."""

    def __init__(self, record: SourceRecord, sets: Sets) -> None:
        super().__init__(record)
        self.sets = sets
        self._by_host: dict[str, list[ServerSet]] = {}
        for server in sets.servers:
            self._by_host.setdefault(urls.host_of(server.origin), []).append(server)
        self._wildcards = [server for server in sets.servers if server.subdomains]

    def _servers(self, url: str) -> list[ServerSet]:
        host = urls.host_of(url)
        exact = self._by_host.get(host) or self._by_host.get(self.record.moves.get(host, ""))
        return exact or [
            server for server in self._wildcards if is_under(host, urls.host_of(server.origin))
        ]

    def _outside(self, url: str) -> ServerSet | None:
        for server in self.sets.out_servers:
            if server.host_pattern and server.host_pattern.fullmatch(urls.name_of(url)):
                return server
        return None

    def seeds(self) -> list[str]:
        return [seed for server in self.sets.servers for seed in _seeds(server, server.origin)]

    def seeds_on_meeting(self, url: str) -> list[str]:
        origin = urls.origin_of(url)
        if urls.host_of(url) in self._by_host:
            return []
        if servers := self._servers(url):
            return [seed for server in servers for seed in _seeds(server, origin)]
        outside = self._outside(url)
        return [origin + path for path in outside.starts + outside.entries] if outside else []

    def judge(self, url: str, referrer: str = "") -> Decision:
        if servers := self._servers(url):
            return _joint_decision(servers, url)
        outside = self._outside(url)
        if outside is None:
            return Decision("out_of_scope", "no Server or OutServers of sets.cnf has its host")
        crossing = bool(referrer) and urls.host_of(referrer) != urls.host_of(url)
        if crossing and not self.sets.follow_outside:
            return Decision("outside_link", outside.written)
        return judge_path(outside, url)

    def judge_start(self, url: str) -> Decision:
        """Return the decision on a start URL.

        A Start is always read for links. Folders and Documents obey the rules before them.
        """
        decision = self.judge(url)
        servers = self._servers(url) or list(filter(None, [self._outside(url)]))
        path = urls.path_of(url)
        if any(path in server.entries and path not in server.starts for server in servers):
            return decision
        if decision.refusal:
            return Decision(detail=f"a Start; {decision.detail}", index=False)
        return replace(decision, follow=True)

    def move(self, start: str, target: str) -> bool:
        """Note a server's move to https or www, and return True if sets.cnf has the target."""
        old, new = urls.host_of(start), urls.host_of(target)
        same_name = without_www(urls.name_of(start)) == without_www(urls.name_of(target))
        if same_name and old != new and old in self._by_host:
            self.record.moves[new] = old
        return bool(self._servers(target))

    def named_host(self, url: str) -> str:
        return urls.name_of(url) if self._servers(url) else ""


def _joint_decision(servers: list[ServerSet], url: str) -> Decision:
    """Return the most permissive decision of the server sets that share a URL's host."""
    decisions = [judge_path(server, url) for server in servers]
    pairs = zip(servers, decisions, strict=True)
    indexing = [
        (server, decision) for server, decision in pairs if decision.index and not decision.refusal
    ]
    allowing = [decision for decision in decisions if not decision.refusal]
    if not indexing:
        return (allowing or decisions)[0]
    docsets = sorted({server.docset for server, _ in indexing if server.docset is not None})
    both = " and ".join(server.written for server, _ in indexing) if len(indexing) > 1 else ""
    return replace(
        indexing[0][1],
        follow=any(decision.follow for decision in allowing),
        docsets=" ".join(map(str, docsets)),
        warning=both,
    )


class Proposal(StartPoint):
    """A site that a visitor proposed. It gets no page that sets.cnf keeps out."""

    def __init__(self, record: SourceRecord, sets: Sets) -> None:
        super().__init__(record)
        self._rules = ServerSets(record, sets)

    def _under_rules(self, url: str, decision: Decision) -> Decision:
        ruled = self._rules.judge(url)
        return decision if decision.refusal or ruled.refusal == "out_of_scope" else ruled

    def judge(self, url: str, referrer: str = "") -> Decision:
        return self._under_rules(url, super().judge(url, referrer))

    def judge_start(self, url: str) -> Decision:
        return self._under_rules(url, super().judge_start(url))
