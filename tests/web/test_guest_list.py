"""The file that lets guests come back."""

import shutil
from pathlib import Path

import pytest

from p2pspite.storage.invitations import (
    GuestList,
    Place,
    guest_list_path,
    read_guest_list,
    write_guest_list,
)
from p2pspite.storage.json_file import UnreadableFile

GUESTS = {"Ann": "af2bdbe1aa9b6ec1e2ade1d694f41fc71a831d0268e9891562113d8a62add1bf"}


@pytest.mark.parametrize("version", [1, 2, 3])
def test_every_version_opens(room, version):
    (path := guest_list_path("game")).parent.mkdir(parents=True)
    shutil.copy(Path(__file__).parents[1] / "samples" / f"guests-v{version}.json", path)
    stored = read_guest_list("game")
    assert (stored.version, stored.port, stored.guests) == (version, 40123, GUESTS)


def test_every_flipped_bit_and_every_cut_is_named(room):
    write_guest_list(
        "game", GuestList(40123, GUESTS, code="c", others=[("0" * 64, Place.REMOVED, "Cy")])
    )
    whole = (path := guest_list_path("game")).read_bytes()
    flipped = (
        whole[:at] + bytes([whole[at] ^ 1 << bit]) + whole[at + 1 :]
        for at in range(len(whole))
        for bit in range(8)
    )
    for data in (*flipped, *(whole[:size] for size in range(len(whole)))):
        path.write_bytes(data)
        with pytest.raises(UnreadableFile, match=r"game\.json is damaged"):
            read_guest_list("game")
