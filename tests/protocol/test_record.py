"""Records, and `p2pspite verify`."""

import json

import pytest

from harness.protocol.cheating import (
    drop_out,
    forge,
    forge_leave,
    paused,
    play_on,
    stalled_at,
    tell,
)
from harness.protocol.party import Party, small_rules
from harness.seeding import seeded_secrets
from p2pspite.crypto.group import ORDER, encode_scalar
from p2pspite.crypto.identity import fingerprint
from p2pspite.protocol.records.audit import audit
from p2pspite.protocol.wire.frames import Damaged, frame, header, read_frames
from p2pspite.protocol.wire.journalled import NewSecret
from p2pspite.protocol.wire.statements import Say
from p2pspite.review.replay import replay_lan_record
from p2pspite.rules.cards import FACE
from p2pspite.storage.lan_record import opening_of


@pytest.fixture(scope="module")
def party():
    with seeded_secrets("record"):
        party = Party(3, small_rules(turn_limit=2))
        party.run()
    return party


@pytest.fixture
def record(party):
    return party.peers[0].record()


def items_of(record):
    return [item for item, _ in read_frames(record, "record", 3)]


def record_of(items):
    return header("record", 3) + b"".join(map(frame, items))


def test_verify_says_who_won_and_what_it_checked(party, record, verify):
    ledger = party.peers[1].ledger
    winner, reason = ledger.table.result
    digest = ledger.position.parent.hex()
    expected = {"finished": True, "winner": winner, "reason": reason, "digest": digest}
    players = [
        {"name": name, "fingerprint": fingerprint(party.identities[peer].key), "signed": True}
        for peer, name, *_ in ledger.table.seats
    ]
    expected["winners"] = [] if winner is None else [winner]
    expected |= {"cheats": [], "confirmed": True, "players": players}
    assert verify(record, "--json") == (0, {"valid": True, **expected})
    words = verify(record)[1]
    assert "3 game keys" in words
    assert f"won ({reason})" in words
    assert "result is confirmed" in words and "sealed by north" in words


def test_verify_names_a_cheat(verify):
    party = stalled_at(Say.SHARES, size=2)
    tell(party, 0, forge(party.peers[0], Say.SHARES, [[], [], b""]))
    status, said = verify(party.peers[1].record(), "--json")
    assert (status, said["valid"]) == (1, False)
    assert said["culprit"] == party.peers[1].ledger.table.own_seat(0)
    assert said["error"].startswith("north cheated: they tried to open")


def test_a_false_statement_written_into_the_log_names_its_signer(verify):
    party = stalled_at(Say.COMMIT, size=2)
    entry = [forge(party.peers[0], Say.COMMIT, b""), forge(party.peers[1], Say.COMMIT, bytes(32))]
    items = items_of(party.peers[1].record())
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
        party.peers[1], Say.RESULT, [[]], position=party.peers[1].ledger.head.at(1).position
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


def test_a_result_is_confirmed_by_a_majority_of_countersignatures_and_shown_without(record, verify):
    *log, end = (item for item in items_of(record) if item[0] != "closing")
    signatures = [item for item in items_of(record) if item[0] == "closing"][:3]
    status, said = verify(alone := record_of([*log, signatures[0], end]), "--json")
    assert (status, said["finished"], said["confirmed"]) == (0, True, False)
    assert "It is not confirmed" in verify(alone)[1]
    with pytest.raises(Damaged):
        audit(record_of([*log, signatures[0], signatures[0], end]))
    assert audit(record_of([*log, *signatures[:2], end])).is_confirmed


def test_a_peer_that_also_left_does_not_help_to_confirm(party, record):
    *log, end = (item for item in items_of(record) if item[0] != "closing")
    own = ["closing", party.peers[0].signer.closing.data]
    left = [["closing", forge_leave(peer)] for peer in party.peers]
    assert audit(record_of([*log, own, *left[1:], end])).is_confirmed
    assert not audit(record_of([*log, own, left[0], left[1], end])).is_confirmed


def test_a_key_that_never_signed_is_not_said_to_have_played(verify):
    party = Party(3)
    drop_out(party, 0)  # only its public key is used
    party.vote([1, 2], [0])
    party.run()
    status, said = verify(record := party.peers[1].record(), "--json")
    assert (status, said["finished"]) == (0, True)
    assert {each["name"]: each["signed"] for each in said["players"]} == {
        "north": False,
        "east": True,
        "south": True,
    }
    words = verify(record)[1]
    assert "north, never signed" in words and "Nothing shows that north played" in words
    assert fingerprint(party.identities[0].key) not in words + json.dumps(said)


def test_a_player_who_agreed_and_vanished_before_the_first_entry_has_signed():
    party = stalled_at(Say.AGREE, size=5)
    drop_out(party, 0, 1)
    party.vote([2, 3, 4], [0, 1])
    party.run()
    assert party.audit(2).signers == {1, 2, 3, 4}


def with_a_cheat(size):
    party = paused(size)
    tell(party, 0, forge(party.peers[0], Say.COMMIT, b"x"))
    drop_out(party, 0)
    play_on(party)
    return party


@pytest.mark.parametrize("size", [2, 3])
def test_a_proof_cannot_be_cut_out_unnoticed(verify, size):
    items = items_of(record := with_a_cheat(size).peers[1].record())
    assert "north cheated" in verify(record)[1]
    without = [item for item in items if item[0] != "proof"]
    status, words = verify(record_of(without))
    assert status == 1 and "one has been cut out" in words
    # With the closings and the seal gone too, only a restart in the log is left to name it.
    bare = [*(item for item in without[:-1] if item[0] != "closing"), ["end", None]]
    status, words = verify(record_of(bare))
    assert (status, "cut out" in words, "No player has sealed" in words) == (
        (0, False, True) if size == 2 else (1, True, False)
    )


def test_a_seal_fits_one_log(party, record):
    items = items_of(record)
    with pytest.raises(Damaged, match="made for another log"):
        audit(record_of([*items[:4], items[-1]]))


@pytest.mark.parametrize(
    ("change", "words"),
    [
        (lambda items: [items[0], *items], "a second opening"),
        (lambda items: items[1:], "no opening"),
        (lambda items: [["opening", b"nonsense"], *items[1:]], "not valid msgpack"),
        (lambda items: [*items[:3], ["side", bytes(32), items[3][1]]], "starts nowhere"),
    ],
)
def test_parts_that_do_not_fit_are_damage(record, change, words):
    with pytest.raises(Damaged, match=words):
        audit(record_of(change(items_of(record))))


def test_a_record_cannot_pass_for_one_of_version_1(record):
    with pytest.raises(Damaged, match="does not fit its opening"):
        audit(record.replace(b"record 3", b"record 1", 1))


@pytest.mark.parametrize(
    ("data", "advice"),
    [(b"", "not a p2pspite record"), (b"p2pspite record 4\n", "newer"), (b"{", "damaged")],
)
def test_other_files_get_advice(verify, data, advice):
    status, words = verify(data)
    assert status == 1
    assert advice in words


def test_replay_opens_every_card_only_with_every_key(record, tmp_path):
    (path := tmp_path / "game.spite").write_bytes(record)
    assert all(card & FACE for step in replay_lan_record(path).frames for card in step.game.cards())
    assert [seat.name for seat in opening_of(path).seats] == ["north", "east", "south"]
    items = items_of(record)
    path.write_bytes(record_of(items[:-2] + items[-1:]))
    replay = replay_lan_record(path)
    assert replay.ending
    assert not any(card & FACE for card in replay.frames[-1].game.draw)


def test_a_part_of_an_unknown_kind_is_damage(record):
    items = items_of(record)
    with pytest.raises(Damaged, match="unknown part"):
        audit(record_of([*items[:-1], ["remark", "north cheats"], items[-1]]))


def test_a_move_after_the_last_one_is_damage(party, record):
    log = [item for item in items_of(record) if item[0] in ("opening", "entry")]
    with pytest.raises(Damaged, match="after the end"):
        audit(record_of([*log, ["entry", [forge(party.peers[0], Say.ACT, None)]]]))


def test_keys_that_all_players_chose_to_cancel_are_damage():
    secrets = {n: [NewSecret(0, encode_scalar(x), bytes(32))] for n, x in enumerate((7, ORDER - 7))}
    party = Party(2, records=secrets)
    party.run(lambda: all(peer.ledger.step.kind is Say.REVEAL for peer in party.peers))
    reveals = [forge(p, Say.REVEAL, p.ledger.step.payload(p.me, p.secret)) for p in party.peers]
    with pytest.raises(Damaged, match="cancel"):
        audit(record_of([*items_of(party.peers[0].record())[:-1], ["entry", reveals]]))
    party.run()
    assert [peer.ledger.step.kind for peer in party.peers] == [Say.REVEAL] * 2
