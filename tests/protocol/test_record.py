"""Records, and `p2pspite verify`."""

import json
from pathlib import Path

import pytest

from p2pspite.cli import main
from p2pspite.crypto.group import ORDER, encode_scalar
from p2pspite.protocol.frames import Damaged, frame, header, read_frames
from p2pspite.protocol.peer import Peer
from p2pspite.protocol.record import audit, make_record
from p2pspite.protocol.statements import Say
from p2pspite.protocol.step import Secret
from p2pspite.rules.cards import FACE
from p2pspite.session.lan_record import replay_lan_record, summarize_lan_record
from tests.protocol.cheating import forge, stalled_at, tell
from tests.protocol.party import Party, small_rules
from tests.protocol.seeding import seeded_secrets

SAMPLES = Path(__file__).parent.parent / "samples"


@pytest.fixture(scope="module")
def party():
    with seeded_secrets("record"):
        party = Party(3, small_rules(turn_limit=2))
        party.run()
    return party


@pytest.fixture
def record(party):
    return make_record(party.peers[0])


@pytest.fixture
def verify(tmp_path, capsys):
    def run(data, *flags):
        (path := tmp_path / "game.spite").write_bytes(data)
        status = main(["verify", str(path), *flags])
        out = capsys.readouterr().out
        return status, json.loads(out) if flags else out

    return run


def items_of(record):
    return [item for item, _ in read_frames(record, "record", 1)]


def record_of(items):
    return header("record", 1) + b"".join(map(frame, items))


def test_verify_says_who_won_and_what_it_checked(party, record, verify):
    ledger = party.peers[1].ledger
    winner, reason = ledger.table.result
    digest = ledger.position.parent.hex()
    expected = {"finished": True, "winner": winner, "reason": reason, "digest": digest}
    assert verify(record, "--json") == (0, {"valid": True, **expected, "cheats": []})
    words = verify(record)[1]
    assert "3 game keys" in words
    assert f"won ({reason})" in words


def test_verify_names_a_cheat(verify):
    party = stalled_at(Say.SHARES, size=2)
    tell(party, 0, forge(party.peers[0], Say.SHARES, [[], [], b""]))
    status, said = verify(make_record(party.peers[1]), "--json")
    assert (status, said["valid"]) == (1, False)
    assert said["culprit"] == party.peers[1].ledger.table.own_seat(0)
    assert said["error"].startswith("north cheated: they tried to open")


def test_a_false_statement_written_into_the_log_names_its_signer(verify):
    party = stalled_at(Say.COMMIT, size=2)
    entry = [forge(party.peers[0], Say.COMMIT, b""), forge(party.peers[1], Say.COMMIT, bytes(32))]
    items = items_of(make_record(party.peers[1]))
    assert verify(record_of([*items[:-1], ["entry", entry]]), "--json")[1]["culprit"] == 0


def test_any_changed_byte_is_found(record):
    for index in [*range(40), *range(40, len(record), 13), *range(len(record) - 40, len(record))]:
        changed = record[:index] + bytes([record[index] ^ 0x20]) + record[index + 1 :]
        with pytest.raises(Damaged):
            audit(changed)


def test_a_change_with_its_checksums_mended_is_found_and_blames_nobody(record, verify):
    for index, (kind, value) in enumerate(items := items_of(record)[:-1]):
        data = value[-1] if kind == "entry" else value
        changed = data[:-70] + bytes([data[-70] ^ 1]) + data[-69:]
        item = [kind, [*value[:-1], changed] if kind == "entry" else changed]
        if index < 6 or index > len(items) - 6:
            status, said = verify(record_of([*items[:index], item, *items[index + 1 :]]), "--json")
            assert (status, said["valid"], said["culprit"]) == (1, False, None)


@pytest.mark.parametrize("change", ["dropped", "repeated", "swapped", "after the end", "trailing"])
def test_entries_out_of_order_blame_nobody(record, change):
    items = items_of(record)
    last = max(n for n, item in enumerate(items) if item[0] == "entry")
    data = {
        "dropped": record_of(items[:2] + items[3:]),
        "repeated": record_of(items[: last + 1] + items[last:]),
        "swapped": record_of([items[0], items[2], items[1], *items[3:]]),
        "after the end": record_of(items + items[-2:]),
        "trailing": record + b"\0",
    }[change]
    with pytest.raises(Damaged):
        audit(data)


def test_an_accusation_that_proves_nothing_is_damage(record):
    items = items_of(record)
    with pytest.raises(Damaged, match="accusation"):
        audit(record_of([*items[:-1], ["proof", items[1][1][:1]], items[-1]]))


def test_a_false_key_or_an_early_countersignature_is_damage(party, record):
    items = items_of(record)
    false_key = forge(party.peers[1], Say.KEY, encode_scalar(5))
    early = forge(
        party.peers[1], Say.RESULT, None, position=party.peers[1].ledger.marks[1].position
    )
    for bad in (
        [*items[:-1], ["closing", false_key]],
        [*items[:2], ["closing", early]],
        [*items[:-1], ["closing", early]],
    ):
        with pytest.raises(Damaged, match="does not fit"):
            audit(record_of(bad))


@pytest.mark.parametrize("kept", [0.2, 0.6, 0.9999])
def test_a_cut_off_record_is_valid_and_unfinished(record, verify, kept):
    status, said = verify(record[: int(len(record) * kept)], "--json")
    assert (status, said["valid"], said["finished"], said["winner"]) == (0, True, False, None)
    assert "stops part-way" in verify(record[: int(len(record) * kept)])[1]


def test_a_result_needs_a_majority_of_countersignatures_but_no_keys(record):
    *log, end = (item for item in items_of(record) if item[0] != "closing")
    signatures = [item for item in items_of(record) if item[0] == "closing"][:3]
    assert not audit(record_of([*log, signatures[0], end])).finished
    with pytest.raises(Damaged):
        audit(record_of([*log, signatures[0], signatures[0], end]))
    assert audit(record_of([*log, *signatures[:2], end])).finished


@pytest.mark.parametrize(
    ("data", "advice"),
    [(b"", "not a p2pspite record"), (b"p2pspite record 2\n", "newer"), (b"{", "damaged")],
)
def test_other_files_get_advice(verify, data, advice):
    status, words = verify(data)
    assert status == 1
    assert advice in words


def test_replay_opens_every_card_only_with_every_key(record, tmp_path):
    (path := tmp_path / "game.spite").write_bytes(record)
    assert all(card & FACE for step in replay_lan_record(path).frames for card in step.game.cards())
    assert summarize_lan_record(path) == "north, east and south (house, LAN)"
    items = items_of(record)
    path.write_bytes(record_of(items[:-2] + items[-1:]))
    replay = replay_lan_record(path)
    assert replay.ending
    assert not any(card & FACE for card in replay.frames[-1].game.draw)


def test_the_test_vector(verify):
    expected = json.loads((SAMPLES / "record-1.json").read_text())
    assert verify((SAMPLES / "record-1.spite").read_bytes(), "--json") == (0, expected["verify"])
    frames = replay_lan_record(SAMPLES / "record-1.spite").frames
    assert [str(e.move) for step in frames for e in step.events if e.move] == expected["moves"]
    assert frames[0].game.to_dict() == expected["deal"]


def test_a_part_of_an_unknown_kind_is_damage(record):
    items = items_of(record)
    with pytest.raises(Damaged, match="unknown part"):
        audit(record_of([*items[:-1], ["remark", "north cheats"], items[-1]]))


def test_a_move_after_the_last_one_is_damage(party, record):
    log = [item for item in items_of(record) if item[0] in ("opening", "entry")]
    with pytest.raises(Damaged, match="after the end"):
        audit(record_of([*log, ["entry", [forge(party.peers[0], Say.ACT, None)]]]))


def test_keys_that_all_players_chose_to_cancel_are_damage():
    class Cancelling(Peer):
        def new_secret(self):
            return Secret((7, ORDER - 7)[self.me], bytes(32))

    party = Party(2, kinds={0: Cancelling, 1: Cancelling})
    party.run(lambda: all(peer.ledger.step.kind is Say.REVEAL for peer in party.peers))
    reveals = [forge(p, Say.REVEAL, p.ledger.step.payload(p.me, p.secret)) for p in party.peers]
    with pytest.raises(Damaged, match="cancel"):
        audit(record_of([*items_of(make_record(party.peers[0]))[:-1], ["entry", reveals]]))
