"""Runs real OpenSearch nodes on loopback, from the conda environment that $OPENSEARCH names."""

import os
import secrets
import shutil
import subprocess
from contextlib import contextmanager, suppress
from pathlib import Path

import requests

from tests.support.kit import free_port, needs, wait_until
from tests.support.servers import as_user


class Node:
    def __init__(self, place):
        self.place = place
        self.port, self.transport = free_port(), free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self.process = None

    def start(self, nodes, java_options):
        environment = Path(os.environ.get("OPENSEARCH", "")).absolute()
        home = environment / "libexec" / "opensearch"
        needs(home.is_dir(), "OpenSearch, which `make test-opensearch` installs")
        # It wants to write in its home, so each node has one of its own.
        shutil.copytree(home / "config", self.place / "config")
        shutil.copytree(home / "bin", self.place / "bin")
        for name in ("lib", "modules", "agent"):
            (self.place / name).symlink_to(home / name)
        for name in ("logs", "plugins", "tmp", "snapshots"):
            (self.place / name).mkdir()
        settings = {
            "node.name": self.place.name,
            "network.host": "127.0.0.1",
            "http.port": self.port,
            "transport.port": self.transport,
            "discovery.seed_hosts": ",".join(f"127.0.0.1:{each.transport}" for each in nodes),
            "cluster.initial_cluster_manager_nodes": ",".join(each.place.name for each in nodes),
            "path.repo": self.place / "snapshots",
            "cluster.routing.allocation.disk.threshold_enabled": "false",
        }
        user = as_user("nobody") if os.geteuid() == 0 else {}
        if user:
            subprocess.run(["chown", "-hR", "nobody", self.place], check=True)
        variables = {
            "PATH": os.defpath,
            "JAVA_HOME": str(environment / "lib" / "jvm"),
            "OPENSEARCH_JAVA_OPTS": java_options,
            "OPENSEARCH_TMPDIR": str(self.place / "tmp"),
        }
        command = [self.place / "bin" / "opensearch", *(f"-E{k}={v}" for k, v in settings.items())]
        with (self.place / "output").open("w") as output:
            self.process = subprocess.Popen(
                command, env=variables, cwd=self.place, stdout=output, stderr=output, **user
            )

    def health(self):
        assert self.process.poll() is None, (self.place / "output").read_text()[-3000:]
        with suppress(requests.RequestException):
            return requests.get(self.url + "/_cluster/health", timeout=30).json()
        return {}

    def kill(self):
        if self.process:
            self.process.kill()
            self.process.wait()


@contextmanager
def running(place, count=1, java_options="-Xms512m -Xmx512m -XX:TieredStopAtLevel=1"):
    """Yield the nodes of a new cluster.

    By default Java runs without its optimising compiler, which pays off only in long runs.
    """
    nodes = [Node(place / f"node{number}") for number in range(count)]
    try:
        for node in nodes:
            node.start(nodes, java_options)
        for node in nodes:
            wait_until(lambda node=node: node.health().get("number_of_nodes") == count, 300)
        yield nodes
    finally:
        for node in nodes:
            node.kill()


def choose(kit, nodes, alias, *lines):
    kit.configure(
        "storage.cnf", "\n".join([f"Backend opensearch {nodes}", *lines, f"Alias {alias}"])
    )


@contextmanager
def chosen(kit, url):
    """Make the kit publish to the cluster under an alias of its own, and yield that alias."""
    alias = "test-" + secrets.token_hex(4)
    choose(kit, url, alias)
    yield alias
    requests.delete(f"{url}/{alias}*", timeout=60).raise_for_status()
