"""What must hold of the honest peers after every step. It shares no judgement with the product."""

from itertools import combinations

from p2pspite.crypto.group import encode_scalar
from p2pspite.crypto.shares import share
from p2pspite.protocol.log.card_steps import Shares
from p2pspite.protocol.records.audit import audit
from p2pspite.protocol.records.conflicts import conflict_between
from p2pspite.protocol.snapshot import Status
from p2pspite.protocol.wire.statements import IN_TURN, Say
from p2pspite.rules.cards import is_open, serial

MOST_WORK_UNPROMPTED = 40
MOST_LOOSE = 100
MOST_EARLY = 150
MOST_HEADS_OFF_THE_LOG = 60


def _words_in(value):
    if isinstance(value, list):
        for item in value:
            yield from _words_in(item)
    elif isinstance(value, bytes) and len(value) == 32:
        yield value


class Referee:
    def __init__(self, world, honest):
        self.world, self.honest = world, {peer.me: peer for peer in honest}
        self._words = set()  # every point and scalar that an honest peer has sent
        self._shares = {}
        self._checked = {}
        self._earned = set()
        self._epochs = set()
        self._dealt = {}  # the epochs, by peer
        self._confirmed = {}  # a peer for each head

    def overhear(self, statement):
        if statement.kind in (Say.SHARES, Say.ACT, Say.LEAVE, Say.KEY):
            self._words.update(_words_in(statement.payload))

    def crashed(self, peer):
        """Its log may now be shorter, by what it had not synced."""
        self._checked.pop(peer.me, None)

    def check(self, peer):
        """After a step that this peer took."""
        replica = peer.replica
        assert not replica.cheats.keys() & self.honest.keys(), "an honest peer is blamed"
        assert peer.status is not Status.KEY_LOST, "a whole journal has lost a key"
        if (
            self._checked.get(None) != len(self._words)
            or self._checked.get(peer.me) is not peer.ledger.head
        ):
            for each in (
                self.honest.values() if self._checked.get(None) != len(self._words) else [peer]
            ):
                self._check_secrecy(each)
            self._checked[None] = len(self._words)
        if self._checked.get(peer.me) is not peer.ledger.head:
            self._check_no_rewind(peer, self._checked.get(peer.me, peer.ledger.head))
            self._checked[peer.me] = peer.ledger.head
            self._check_epochs(peer.ledger.head)
            self._check_deals(peer, peer.ledger.head)
        if replica.outlook.is_halted:
            self._check_restarts(peer)
        if peer.is_over and peer.is_confirmed and peer.ledger.head.hash not in self._confirmed:
            for other in self._confirmed.values():
                self._check_conflict(peer, other, must_name=True)
            self._confirmed[peer.ledger.head.hash] = peer
        if peer.is_over:
            assert peer.signer.closing.position == peer.ledger.position, (
                "a result is not on its log"
            )
        self._check_bounds(peer)

    def check_end(self):
        """Once the network has been calm for long enough."""
        for peer in self.honest.values():
            outlook = peer.replica.outlook
            counted = set(outlook.head.members).difference(outlook.left)
            active = [p for p in counted if p in self.honest and self.honest[p].seated]
            # At two peers the other can walk away, and a leave without its key is just that.
            counted = counted if self.world.opening.allows_restarts else outlook.head.members
            if peer.me in active and 2 * len(active) > len(counted):
                assert peer.is_over, f"an honest majority is stuck: {peer.me} is {peer.status}"
        by_head = {peer.ledger.head.hash: peer for peer in self.honest.values()}
        for peer in by_head.values():
            found = audit(peer.record())
            assert found.cheats.keys() == peer.cheats.keys(), "a record lacks a proof"
            assert found.is_confirmed or not peer.is_confirmed, "a record lacks a countersignature"
        for one, other in combinations(by_head.values(), 2):
            self._check_conflict(one, other, must_name=one.is_confirmed and other.is_confirmed)

    def _check_conflict(self, one, other, must_name):
        conflict = conflict_between(audit(one.record()), audit(other.record()))
        culprit = conflict.cheat.culprit if conflict and conflict.cheat else None
        assert culprit not in self.honest, "two records blame an honest peer"
        assert culprit is not None or not must_name, "two confirmed results name nobody"

    def _check_secrecy(self, peer):
        """The dishonest hold their own keys, so a card is open once each honest part is out."""
        ledger, table = peer.ledger, peer.ledger.table
        if peer.signer.closing or peer.me not in table.members or not table.dealer:
            return
        game, dealer = table.game, table.dealer
        due = ledger.step.due if isinstance(ledger.step, Shares) else {}
        for seat, stack in enumerate(game.stacks):
            opposite = (seat + game.seats // 2) % game.seats if game.rules.partners else seat
            if {table.seats[seat].peer, table.seats[opposite].peer} & set(table.members):
                hidden = {serial(card) for card in stack[1:] if not is_open(card)}
                assert not hidden & due.keys(), "a stack that stays in play is opened"
        hands = (card for seat in table.seats_of(peer.me) for card in game.hands[seat])
        undealt = (*game.draw, *(card for stack in game.stacks for card in stack[1:]))
        holders = [self.honest[p].signer.secret_in(ledger) for p in dealer.keys if p in self.honest]
        keys = [secret.x for secret in holders if encode_scalar(secret.x) not in self._words]
        for card in (*hands, *undealt):
            number = serial(card)
            if (
                not is_open(card)
                and number in dealer.ciphers
                and due.get(number, peer.me) == peer.me
            ):
                cipher = dealer.ciphers[number]
                is_shut = any(self._share(x, cipher) not in self._words for x in keys)
                assert is_shut, "the dishonest peers can open a hidden card"

    def _share(self, x, cipher):
        if (x, cipher[0]) not in self._shares:
            self._shares[x, cipher[0]] = share(x, cipher)
        return self._shares[x, cipher[0]]

    def _check_no_rewind(self, peer, before):
        """An honest peer's dealt epoch is given up only for a result, or with an honest member."""
        head = peer.ledger.head
        fork = head.fork_with(before)
        lost = [each for each in before.since(fork.height) if each.round > fork.round]
        was_dealt = any(each.entry[0].kind is Say.SHARES for each in lost)
        if not peer.is_over and was_dealt and self.honest.keys() & set(before.members):
            later = (each for each in head.since(fork.height) if each.round >= before.round)
            signers = {statement.author for each in later for statement in each.entry}
            assert signers & set(before.members) & self.honest.keys(), "play is rewound"
        if not peer.is_over and peer.me in before.members and head.round > fork.round:
            signers = {each.author for later in head.since(fork.height) for each in later.entry}
            assert signers & set(before.members), "those who had gone have taken over the table"

    def _check_deals(self, peer, head):
        """Each deal after a peer's first has cost somebody their seat."""
        dealt = self._dealt.setdefault(peer.me, set())
        if peer.me in head.members and head.entry and head.entry[0].kind is Say.SHARES:
            dealt.add(head.round)
            out = len(peer.opening.members) - len(head.members)
            assert len(dealt) <= 1 + out, "a new deal has cost nobody their seat"

    def _check_epochs(self, head):
        """An epoch is begun by a majority that all signed the same thing."""
        while head.before and head.hash not in self._epochs:
            self._epochs.add(head.hash)
            if head.entry[0].kind is Say.RESTART:
                signers = {statement.author for statement in head.entry}
                assert signers == set(head.members), "an epoch began without a member's word"
                said = {(s.position, s.payload[0], *s.payload[1]) for s in head.entry}
                assert len(said) == 1, "an epoch began on restarts that differ"
                assert self._is_majority(signers, head.before), "a minority began an epoch"
            head = head.before

    def _is_majority(self, peers, head):
        left = {s.author for s in self.world.leaves if s.position.epoch <= head.round} - set(peers)
        return 2 * len(peers) > len(set(head.members) - left)

    def _check_restarts(self, peer):
        """Nobody gets a free re-deal: a restart that stops an honest peer has been earned."""
        best = peer.replica.best
        for restart in peer.replica.dropouts.statements(best):
            is_live = restart.kind is Say.RESTART and restart.author in best.members
            if is_live and (restart.id, best.hash) not in self._earned:
                assert self._is_earned(restart, best), "a restart was not earned"
                self._earned.add((restart.id, best.hash))

    def _is_earned(self, restart, best):
        """Votes carried in the round before, for a member who has played no further since."""
        round, known = restart.payload[0], self.world.ledgers
        for each in self.honest.values():
            for head in each.replica.log.tree._heads.values():
                self.world.ledger_at(head)
        members = known[restart.position.parent].head.members
        if restart.author not in members or _played_past(restart, round, best):
            return False
        return any(
            first.plan.round == round
            and first.author in members
            and first.plan.position.parent in known
            and self._carried(first.plan, first.author)
            for first in self.world.restarts
        )

    def _carried(self, plan, author):
        head = self.world.ledgers[plan.position.parent].head
        voters = set(head.members).difference(plan.out, plan.left)
        cast = {
            vote.author
            for vote in self.world.votes
            if (vote.position, vote.payload[1]) == (plan.position, plan.round - 1)
            and vote.payload[2] is not None
            and set(vote.payload[2]) <= set(plan.out) <= set(vote.payload[3])
        }
        return author in voters and voters <= cast and self._is_majority(voters, head)

    def _check_bounds(self, peer):
        """None of these may grow with what the dishonest peers send."""
        replica = peer.replica
        length = max(replica.best.height, peer.ledger.head.height)
        assert len(peer.disk) <= 60 + 4 * length + 12 * replica.outlook.round, "the journal grows"
        assert len(replica.early) <= MOST_EARLY, "memory grows"
        heads = list(replica.log.tree._heads.values())
        side_game = max(head.round for head in heads)  # a head to each round
        assert side_game <= 255, "memory grows"
        assert len(heads) <= length + side_game + MOST_HEADS_OFF_THE_LOG, "memory grows"
        if replica.outlook.is_halted:
            assert len(replica.loose()) <= MOST_LOOSE, "memory grows"


def _played_past(restart, round, best):
    return any(
        said.author == restart.author
        and said.kind in IN_TURN
        and said.position.epoch < round
        and said.position[:2] > restart.position[:2]
        for head in best.since(0)
        for said in head.entry
    )
