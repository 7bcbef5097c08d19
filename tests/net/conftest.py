from contextlib import ExitStack

import pytest

from scripts.lan import Lan, unavailable


@pytest.fixture
def make_lan():
    """Makes LANs of network namespaces, or skips the test and says why it cannot."""
    if reason := unavailable():
        pytest.skip(reason)
    with ExitStack() as stack:
        yield lambda hosts, **options: stack.enter_context(Lan(hosts, **options))
