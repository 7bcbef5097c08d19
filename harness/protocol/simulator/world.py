"""All that anyone has signed, and every head that can be made of it. The adversary sees it all."""

import copy
from collections import defaultdict
from contextlib import suppress

from p2pspite.common.packing import Malformed
from p2pspite.protocol.log.acting import Act
from p2pspite.protocol.log.heads import hash_after
from p2pspite.protocol.log.ledger import Ledger
from p2pspite.protocol.log.restarts import Restart, Vote
from p2pspite.protocol.wire.payloads import read_leave
from p2pspite.protocol.wire.statements import IN_TURN, Cheat, Say


def _copied(ledger):
    twin = copy.copy(ledger)
    table = twin.table = copy.copy(ledger.table)
    table.game, table.history = table.game.copy(), []
    table.game.shuffles = ledger.table.game.shuffles
    table.gone, table.faces = dict(table.gone), dict(table.faces)
    if table.dealer:
        dealer = table.dealer = copy.copy(table.dealer)
        dealer.surrendered, dealer.ciphers = dict(dealer.surrendered), dict(dealer.ciphers)
        dealer.owed, dealer.passes = dict(dealer.owed), list(map(copy.copy, dealer.passes))
    twin.step = twin._next_step(twin.position)
    return twin


class World:
    def __init__(self, opening):
        self.opening = opening
        self.ledgers = {opening.game_id: Ledger(opening)}  # by head, oldest first
        self.statements = {}  # by bytes
        self.by_kind = defaultdict(list)
        self.at = defaultdict(list)  # in-turn statements, by the head that they name
        self.votes, self.leaves, self.restarts = [], [], []

    def note(self, statement, *, is_sound=True):
        """Only sound in-turn statements are built on."""
        if statement.data in self.statements:
            return
        self.statements[statement.data] = statement
        self.by_kind[statement.kind].append(statement)
        with suppress(Malformed):
            if statement.kind in IN_TURN and is_sound:
                self.at[statement.position.parent].append(statement)
            elif statement.kind is Say.RESTART:
                self.restarts.append(Restart.read(self.opening, statement))
            elif statement.kind is Say.VOTE:
                self.votes.append(Vote.read(statement).statement)
            elif statement.kind is Say.LEAVE and read_leave(self.opening, statement):
                self.leaves.append(statement)

    def ledger_at(self, head):
        if head.hash not in self.ledgers:
            self.extend(self.ledger_at(head.before), head.entry)
        return self.ledgers[head.hash]

    def extend(self, ledger, entry):
        """The ledger after that entry, or None if it is no entry."""
        head = hash_after(ledger.head.hash, (statement.id for statement in entry))
        if head not in self.ledgers:
            twin = _copied(ledger)
            try:
                twin.append(entry, trusted=True)
            except (Cheat, Malformed):
                return None
            self.ledgers[head] = twin
        return self.ledgers[head]

    def candidates(self, ledger, slot):
        said = [s for s in self.at[ledger.head.hash] if (s.author, s.rank) == slot]
        return said + [s for s in self.leaves if ledger.stands_in(s, slot)]

    def passes_before(self, ledger, rank):
        """None if some seat ahead has not passed."""
        passes = []
        for slot in ledger.step.slots[:rank]:
            said = (s for s in self.at[ledger.head.hash] if (s.author, s.rank) == slot)
            if (passed := next((s for s in said if s.payload is None), None)) is None:
                return None
            passes.append(passed)
        return passes

    def entry_of(self, move, ledger):
        return [*self.passes_before(ledger, move.rank), move]

    def predict(self, ledger, rng, using=None):
        """Some head after this one that the statements so far allow, whoever has seen them."""
        step, entry = ledger.step, []
        for slot in step.slots if step else ():
            if not (choices := self.candidates(ledger, slot)):
                return None
            entry.append(using if using in choices else rng.choice(choices[-2:]))
            if isinstance(step, Act) and entry[-1].payload is not None:
                break
        return self.extend(ledger, entry) if entry else None
