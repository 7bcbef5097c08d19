import pytest

from tests.protocol.seeding import seeded_secrets


@pytest.fixture(autouse=True)
def _seeded(request):
    with seeded_secrets(request.node.name):
        yield
