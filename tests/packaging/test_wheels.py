"""The check that every dependency has a wheel can fail. `.ci/run` runs it on the project itself."""

import os
import shutil

import pytest

from harness.systems.wheels import problem


@pytest.mark.skipif(not (os.environ.get("UV") or shutil.which("uv")), reason="needs uv")
def test_a_release_with_no_wheel_for_one_system_is_found(tmp_path):
    (wanted := tmp_path / "requirements.in").write_text("cryptography>=49\n")
    assert "cryptography" in problem("x86_64-apple-darwin", "3.12", wanted)
    assert problem("aarch64-apple-darwin", "3.12", wanted) is None
