import asyncio
import random
import ssl
import tempfile
from dataclasses import asdict, replace

import pytest

from harness.net.sockets import INFO, Table, false_listener, frame, in_a_loop, raw
from p2pspite.common import packing
from p2pspite.common.versions import PROTOCOL
from p2pspite.crypto.identity import Identity
from p2pspite.net import handshake, table_code
from p2pspite.net.dial import dial, probe
from p2pspite.net.handshake import Admission
from p2pspite.net.link import MAX_FRAME, Refused, Role, Unreachable, WrongCode
from p2pspite.net.table_code import CodeExchange, Guesses

NEUTRAL_POINT = b"\x01" + bytes(31)


@in_a_loop
async def test_a_probe_takes_no_seat():
    async with Table(code="secret") as table:
        assert await probe([table.address]) == (table.address, table.identity.key, INFO)
        assert table.asked == table.links == []


@in_a_loop
async def test_a_probe_says_when_no_table_is_open():
    async with Table(info=None) as table:
        with pytest.raises(Refused, match="No table is open"):
            await probe([table.address])


@in_a_loop
async def test_a_tables_words_are_cleaned():
    info = replace(INFO, table="\x1b[2J\u202eDen\n" + "x" * 99, rules="a\x07b", version=7)
    async with Table(info=info, admission=Refused("The table\x1b is\nfull.")) as table:
        _, _, found = await probe([table.address])
        assert found == replace(info, table="[2JDen " + "x" * 33, rules="ab")
        with pytest.raises(Refused, match=r"^The table is full\.$"):
            await table.join()
        assert table.links == []


@pytest.mark.parametrize(
    "change", [{"seats": 0}, {"taken": 5}, {"taken": True}, {"table": b"x"}, {"locked": None}]
)
@in_a_loop
async def test_impossible_table_info_is_refused(change):
    async def behave(peer):
        peer.send(["table", asdict(INFO) | change])

    async with false_listener(behave) as address:
        with pytest.raises(Unreachable, match="not p2pspite"):
            await probe([address])


@in_a_loop
async def test_tls_is_1_3_and_leaves_no_file(tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    async with Table() as table, raw(table.address) as peer:
        assert peer.writer.get_extra_info("ssl_object").version() == "TLSv1.3"
        assert list(tmp_path.iterdir()) == []


@in_a_loop
async def test_an_older_tls_is_refused():
    old = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    old.check_hostname, old.verify_mode = False, ssl.CERT_NONE
    old.maximum_version = ssl.TLSVersion.TLSv1_2
    async with Table() as table:
        with pytest.raises((ssl.SSLError, ConnectionResetError)):
            await asyncio.open_connection(*table.address, ssl=old)


@pytest.mark.parametrize("fault", ["another signer", "relayed", "replayed", "a weak key"])
@in_a_loop
async def test_a_key_that_is_not_proven_is_never_admitted(fault):
    victim = Identity()
    if fault == "a weak key":
        victim.key = NEUTRAL_POINT
    async with Table() as table, raw(table.address) as earlier, raw(table.address) as peer:
        old = await earlier.hello(victim, table.identity.key)
        transcript = await peer.hello(victim, table.identity.key)
        signature = {
            "another signer": Identity().sign("link", transcript),
            "relayed": victim.sign("link", transcript.replace(table.identity.key, Identity().key)),
            "replayed": victim.sign("link", old),
            "a weak key": NEUTRAL_POINT + bytes(32),
        }[fault]
        peer.send(["proof", signature, None])
        assert (await peer.receive())[0] == "refused"
        assert table.asked == table.links == []


@pytest.mark.parametrize("word", ["hello", "watch", "tournament"])
@pytest.mark.parametrize("version", [1, 2, PROTOCOL + 1])
@in_a_loop
async def test_a_hello_of_another_protocol_is_told_ours_whatever_its_shape(word, version):
    async with Table() as table, raw(table.address) as peer:
        peer.send([word, version, {"new": "fields"}])
        assert await peer.receive() == ["version", PROTOCOL]
        assert table.asked == table.links == []


@pytest.mark.parametrize("role", Role)
@pytest.mark.parametrize(("version", "who"), [(PROTOCOL + 1, "You"), (2, "They"), (1, "They")])
@in_a_loop
async def test_the_older_side_is_told_to_upgrade_and_never_dialled_again(version, who, role):
    hellos = []

    async def behave(peer):
        hellos.append((await peer.receive())[:2])
        peer.send(["version", version])

    async with false_listener(behave) as address:
        with pytest.raises(Refused, match=f"{who} must upgrade"):
            await dial(Identity(), [address], role=role)
    assert hellos == [["hello", PROTOCOL]]


@in_a_loop
async def test_a_large_message_may_follow_the_welcome_at_once():
    large = [bytes(MAX_FRAME // 2)]

    async def behave(peer):
        messages = [["challenge", bytes(32)], ["welcome"], large]
        peer.writer.write(b"".join(frame(packing.pack(message)) for message in messages))

    async with false_listener(behave) as address:
        link = await dial(Identity(), [address])
        assert await link.receive() == large
        link.abort()


@in_a_loop
async def test_a_listener_that_stalls_is_given_up(monkeypatch):
    monkeypatch.setattr(handshake, "HANDSHAKE_TIME", 1)
    async with false_listener(lambda peer: peer.hung_up()) as address:
        with pytest.raises(Unreachable, match="then stopped"):
            await dial(Identity(), [address])


@pytest.mark.parametrize(
    ("tables", "given", "admission"),
    [
        ("Blue Moon 7", " bluemoon\t7 ", Admission.NEWCOMER),
        ("Caf\u00e9", "CAFE\u0301", Admission.NEWCOMER),
        ("secret", None, Admission.MEMBER),
        ("secret", "secret", Admission.MEMBER),
        (None, " ", Admission.NEWCOMER),
    ],
)
@in_a_loop
async def test_the_code_or_a_seat_lets_a_player_in(tables, given, admission):
    async with Table(code=tables, admission=admission) as table:
        near, far = await table.join(code=given)
        near.send(["in"])
        assert await far.receive() == ["in"]
        assert table.asked == [far.key]


@pytest.mark.parametrize(
    ("tables", "given", "words"),
    [("secret", "secrets", "not this table's"), ("secret", None, "--code"), (None, "x", "prove")],
)
@in_a_loop
async def test_codes_that_differ_take_no_seat(tables, given, words):
    async with Table(code=tables) as table:
        with pytest.raises(WrongCode, match=words):
            await table.join(code=given)
        assert table.links == []


@pytest.mark.parametrize("trick", ["skips the code", "echoes the confirmation", "sends none"])
@in_a_loop
async def test_a_listener_that_cannot_prove_the_code_is_refused(trick):
    async def behave(peer):
        await peer.receive()
        peer.send(["challenge", bytes(32)])
        await peer.receive()
        if trick == "skips the code":
            return peer.send(["welcome"])
        peer.send(["code", CodeExchange(b"guess", b"", dialling=False).offer])
        _, confirmation = await peer.receive()
        return peer.send(["welcome"] if trick == "sends none" else ["welcome", confirmation])

    async with false_listener(behave) as address:
        with pytest.raises(WrongCode, match="did not prove"):
            await dial(Identity(), [address], code="secret")


@in_a_loop
async def test_a_code_proven_for_another_connection_is_worthless():
    identity = Identity()
    async with Table(code="secret") as table, raw(table.address) as peer:
        transcript = await peer.hello(identity, table.identity.key)
        relayed = CodeExchange(b"secret", Identity().key + transcript[32:], dialling=True)
        peer.send(["proof", identity.sign("link", transcript), relayed.offer])
        _, offer = await peer.receive()
        peer.send(["confirm", relayed.confirmations(offer)[0]])
        assert await peer.receive() == ["code-wrong"]


@pytest.mark.parametrize("offer", [b"A" + NEUTRAL_POINT, b"A" + b"\xff" * 32, b"B" * 33, b"", 7])
@in_a_loop
async def test_a_bad_spake2_offer_ends_the_connection(offer):
    identity = Identity()
    async with Table(code="secret") as table, raw(table.address) as peer:
        transcript = await peer.hello(identity, table.identity.key)
        peer.send(["proof", identity.sign("link", transcript), offer])
        await peer.hung_up()
        assert table.links == []


@pytest.mark.parametrize("trick", ["reflected", "of the wrong side"])
@in_a_loop
async def test_a_listeners_bad_spake2_offer_is_an_error_and_no_crash(trick):
    async def behave(peer):
        await peer.receive()
        peer.send(["challenge", bytes(32)])
        *_, offer = await peer.receive()
        peer.send(["code", b"B" + offer[1:] if trick == "reflected" else b"A" + Identity().key])

    async with false_listener(behave) as address:
        with pytest.raises(Unreachable, match="not p2pspite"):
            await dial(Identity(), [address], code="secret")


@in_a_loop
async def test_only_wrong_guesses_use_up_an_addresss_allowance(monkeypatch):
    monkeypatch.setattr(table_code, "GUESSES_PER_HOST", 2)
    monkeypatch.setattr(table_code, "SECONDS_PER_GUESS", 10_000)
    async with Table(code="secret") as table:
        for _ in range(2):
            await table.join(code="secret")
            with pytest.raises(WrongCode):
                await table.join(code="guess")
        with pytest.raises(Refused, match="Too many wrong codes"):
            await table.join(code="secret")


def test_one_guesser_leaves_guesses_for_others_and_many_share_a_limit(monkeypatch):
    monkeypatch.setattr(table_code, "SECONDS_PER_GUESS", 10_000)
    guesses = Guesses()
    assert sum(guesses.take("one") for _ in range(100)) == 8
    assert sum(guesses.take(f"host {number}") for number in range(1000)) == 32


@in_a_loop
async def test_random_messages_never_take_a_seat_or_crash_the_listener():
    rng = random.Random(3)
    identity = Identity()
    values = [
        "hello",
        "proof",
        "confirm",
        PROTOCOL,
        "player",
        True,
        1.0,
        None,
        identity.key,
        bytes(64),
        [],
        {},
    ]
    async with Table(code="secret") as table:
        for round_ in range(60):
            async with raw(table.address) as peer:
                if round_ % 2:
                    await peer.hello(identity, table.identity.key)
                peer.send(["proof" if round_ % 2 else "hello", *rng.choices(values, k=round_ % 5)])
                peer.send(rng.choices(values, k=rng.randrange(4)))
                try:
                    while await peer.receive() is not None:
                        pass
                except (asyncio.IncompleteReadError, ConnectionError):
                    pass
        assert table.asked == []
        await table.join(code="secret")
