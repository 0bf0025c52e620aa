"""Provides the fixtures that point an installation at the test cluster."""

from contextlib import closing

import pytest

from tests.opensearch.relay import Relay
from tests.support import opensearch


@pytest.fixture
def alias(kit, cluster):
    """Make the kit publish to the cluster, and yield the alias that it publishes under."""
    with opensearch.chosen(kit, cluster) as name:
        yield name


@pytest.fixture
def relay(kit, cluster, alias):
    """Yield a relay through which the kit reaches the cluster, with only brief retries."""
    with closing(Relay(cluster)) as made:
        opensearch.choose(kit, made.url, alias, "RetryFor 2")
        yield made
