from contextlib import closing

import pytest

from tests.opensearch.relay import Relay
from tests.support import opensearch


@pytest.fixture
def alias(kit, cluster):
    """The kit publishes to the cluster, under this."""
    with opensearch.chosen(kit, cluster) as name:
        yield name


@pytest.fixture
def relay(kit, cluster, alias):
    """The kit reaches the cluster through this, and soon gives up on it."""
    with closing(Relay(cluster)) as made:
        opensearch.choose(kit, made.url, alias, "RetryFor 2")
        yield made
