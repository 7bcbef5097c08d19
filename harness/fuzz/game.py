"""Fuzz targets for one game's messages. What is changed is signed afresh, as by a cheat."""

import asyncio

from harness.fuzz.mutation import packed_within
from harness.protocol.cheating import forge
from harness.protocol.party import Party, Peer, small_rules
from harness.seeding import seeded_secrets
from p2pspite import MalformedMove, Move
from p2pspite.common.packing import Malformed, pack
from p2pspite.common.shapes import decode
from p2pspite.net.link import Link, LinkError
from p2pspite.protocol import commands as do
from p2pspite.protocol.commands import LinkUp
from p2pspite.protocol.log.heads import data_of
from p2pspite.protocol.records.audit import audit
from p2pspite.protocol.records.record import VERSION
from p2pspite.protocol.wire.frames import Damaged, frame, header
from p2pspite.protocol.wire.journalled import Appended, NewSecret
from p2pspite.protocol.wire.payloads import LeavePayload, SealPayload, StandIn
from p2pspite.protocol.wire.statements import IN_TURN, Say, read, sign


class GameTargets:
    NAMES = ("frame", "statement", "entry", "record", "notation", "gossip", "loose")

    def __init__(self):
        with seeded_secrets("fuzz"):
            self.party = Party(3, small_rules(turn_limit=3))
            self.party.run_to_move(1)
            self.party.peers[0].do(do.SendChat(1, "hello"))
            self.party.isolate(2)
            self.party.vote([0, 1], [2])
            self.party.run()
        self.entries = [head.entry for head in self.party.peers[0].ledger.head.since(0)]

    def samples(self, name):
        if name == "frame":
            bodies = {m[0]: pack(m) for sender, _, m in self.party.sent if sender == 0}.values()
            return [len(body).to_bytes(4) + body for body in bodies]
        if name == "statement":
            return [
                bytes([height]) + statement.data[:-64]
                for height, entry in enumerate(self.entries)
                for statement in entry
            ]
        if name == "entry":
            return [
                pack([height, [statement.data[:-64] for statement in entry]])
                for height, entry in enumerate(self.entries)
            ]
        if name == "gossip":
            return self._gossip()
        if name == "loose":
            return self._loose()
        if name == "record":
            log = [["entry", [statement.data for statement in entry]] for entry in self.entries]
            opening = ["opening", self.party.opening.data]
            return [pack([opening, *log[:count], ["end", None]]) for count in (0, 1, 3)]
        return [b"play up b1", b"wild stop 9 b1", b"spite steal p2 s1", b"store 9 s2", b"show"]

    def frame(self, data):
        """Bytes from the wire, through the link's framing and into a peer."""

        class Wire:
            def get_extra_info(self, name):
                return None

            def abort(self):
                pass

        async def receive():
            link = Link()
            link.connection_made(Wire())
            link.open(bytes(32))
            link.data_received(data)
            link.connection_lost(None)
            return await link.receive_frame()

        try:
            return self._listener_at(3).receive(0, asyncio.run(receive()))
        except LinkError:
            return False

    def statement(self, data):
        """A height, then a statement for a peer that has reached it."""
        peer = self._listener_at(data[0] if data else 0)
        is_taken = peer.receive(0, pack(["say", self._signed(data[1:])]))
        peer.work()
        return is_taken and not peer.cheats

    def entry(self, data):
        try:
            height, texts = decode(data, tuple[int, list[bytes]])
            entry, peer = [self._signed(text) for text in texts[:8]], self._listener_at(height)
        except Malformed:
            return False
        peer.receive(0, pack(["branch", peer.ledger.head.hash, [entry]]))
        return peer.ledger.position.height > height

    def gossip(self, data):
        """A height, then messages for a peer that has reached it. Its record must still open."""
        try:
            height, messages = decode(data, tuple[int, list])
        except Malformed:
            return False
        peer = self._listener_at(height)
        taken = [peer.receive(0, pack(self._signed_throughout(each))) for each in messages[:8]]
        for _ in range(3):
            peer.work()
        peer.clock += 100
        for command in (do.Tick(), do.Sight(), do.FeedWatchers()):
            peer.do(command)
        assert 1 not in audit(peer.record()).cheats
        return all(taken) and not peer.cheats

    loose = gossip

    def _gossip(self):
        """Each kind of message, for a peer that is behind and for one that is not."""
        peer, entries = self.party.peers[0], [[s.data for s in entry] for entry in self.entries]
        heads = [self.party.opening.game_id, *(head.hash for head in peer.ledger.head.since(0))]
        sent = {m[0]: m for sender, _, m in self.party.sent if sender == 0}
        two = [
            forge(peer, Say.COMMIT, bytes([n]) * 32, 0, peer.ledger.head.at(1).position)
            for n in (1, 2)
        ]
        messages = [sent["status"], ["want", heads[3:5]], ["proof", two]]
        messages.append(["rival", self.party.opening.data, entries[0]])
        heights = range(0, len(entries), 2)
        return [
            *(
                pack([height, [["branch", heads[height], entries[height:][:3]]]])
                for height in heights
            ),
            *(pack([height, [each]]) for each in messages for height in (5, len(entries))),
        ]

    def _loose(self):
        """What is said outside the turn, alone and with all else that is said at its height."""
        said = [m[1] for _, _, m in self.party.sent if m[0] == "say"]
        for head in (self.party.peers[0].ledger.head.at(height) for height in (3, 6)):
            said += [
                forge(self.party.peers[0], kind, payload, 0, head.position)
                for kind, payload in [
                    (Say.LEAVE, LeavePayload(None, (), (StandIn(0, "greedy"),))),
                    (Say.SEAL, SealPayload(())),
                    (Say.STUCK, None),
                    (Say.HOLD, 1),
                ]
            ]
        by_height = {}
        for statement in (read(self.party.opening, data) for data in dict.fromkeys(said)):
            if statement.kind not in IN_TURN and statement.author != 1:
                by_height.setdefault(statement.position.height, []).append(["say", statement.data])
        return [
            pack([height, messages])
            for height, every in by_height.items()
            for messages in (*([each] for each in every), every)
        ]

    def _signed_throughout(self, value):
        """Statements quote each other. The listener's own key is not the cheat's to use."""
        if type(value) is list:
            return [self._signed_throughout(each) for each in value]
        if type(value) is bytes and (parts := packed_within(value)) and parts[2] and value[0] != 1:
            return self._signed(parts[0] + pack(self._signed_throughout(parts[1])))
        return value

    def record(self, data):
        try:
            body = b"".join(map(frame, decode(data, list)))
        except Malformed:
            body = data
        try:
            return audit(header("record", VERSION) + body).is_whole
        except Damaged:
            return False

    def notation(self, data):
        try:
            move = Move.parse(data.decode(errors="surrogateescape"))
        except MalformedMove as error:
            assert str(error).isprintable() or not data.isascii()
            return False
        assert Move.parse(str(move)) is move
        return True

    def _signed(self, text):
        return sign(self.party.opening, self.party.identities[min(text[0] if text else 0, 2)], text)

    def _listener_at(self, height):
        secrets = [record for record in self.party.peers[1].disk if type(record) is NewSecret]
        log = [Appended(data_of(entry)) for entry in self.entries[:height]]
        peer = Peer(self.party.opening, self.party.identities[1], 1, secrets + log)
        peer.do(LinkUp(0))
        return peer
