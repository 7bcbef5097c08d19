import json

import pytest

from harness.seeding import seeded_secrets
from harness.shortcuts import checking_once
from p2pspite.cli import main


@pytest.fixture(autouse=True)
def _seeded(request):
    with seeded_secrets(request.node.name), checking_once():
        yield


@pytest.fixture
def verify(tmp_path, capsys):
    """Runs `p2pspite verify` on records, given as bytes, and on flags."""

    def run(*given):
        arguments = []
        for number, each in enumerate(given):
            if isinstance(each, bytes):
                (path := tmp_path / f"{number}.spite").write_bytes(each)
            arguments.append(str(path if isinstance(each, bytes) else each))
        status = main(["verify", *arguments])
        out = capsys.readouterr().out
        return status, json.loads(out) if "--json" in given else out

    return run
