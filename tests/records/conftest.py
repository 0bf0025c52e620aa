import pytest

from searchkit import Index


@pytest.fixture
def index(kit):
    with Index(kit.data) as opened:
        yield opened
