"""One game, from the opening to the closings, from docs/protocol/log.md and dropouts.md."""

import random

from harness.crypto.second_client import encode
from harness.second_client.cards import Dealer
from harness.second_client.rules import Table, named_in_hand
from harness.second_client.strategy import choose


class Game:
    def __init__(self, log, seed):
        """Signs the opening and takes part in the deal."""
        self.log = log
        self.moves = []
        log.send_status()
        log.exchange("agree", None)
        self._dealer = Dealer(log)
        self.seat = self._dealer.agree_keys(seed).index(log.me)
        self.table = Table(log.terms["rules"], self._dealer.shuffle)
        self._share_out()

    def play(self):
        self.table.start()
        while not self.table.result:
            self._share_out()
            self._act()

    def close(self):
        """Gives our two closing statements."""
        result = self.log.say("result", [[]])
        assert self.log.hear("result").payload == [[], None, [[self.log.other, "random"]]]
        self.log.hear("key")
        # Last, since the host may exit as soon as it has this.
        return result, self.log.say("key", encode(self._dealer.secret))

    def _share_out(self):
        seats = self.table.seats
        ups = [seat.stack[0] for seat in seats]
        self._dealer.share_out(ups, seats[self.seat].hand, seats[1 - self.seat].hand)

    def _act(self):
        log, window = self.log, self.table.window()
        if len(window) > 1 and self.table.active == self.seat:
            log.say("ready", None)
        elif len(window) > 1:
            log.hear("ready")
        entry = []
        for rank, seat in enumerate(window):
            mine = seat == self.seat
            entry.append(self._answer(rank, entry) if mine else log.hear("act", rank))
            if entry[-1].payload is not None:
                break
        log.append(entry)
        log.send_status()
        self._follow(seat, *entry)

    def _answer(self, rank, passes):
        move = choose(self.table, self.seat)
        if move is None:
            return self.log.say("act", None, rank)
        opened = self._to_open(move)
        owed = self.table.denials_owed(self.seat, move, opened)
        denials = [self._dealer.deny(card, value, rank) for card, value in owed]
        quoted = [statement.signature for statement in passes]
        return self.log.say("act", [move, quoted, self._dealer.shares(opened, rank), denials], rank)

    def _to_open(self, move):
        hand = self.table.seats[self.seat].hand
        hidden = [card for card in hand if not card.is_open]
        if move == "show":
            return hidden
        seen = {card.name for card in hand if card.is_open}
        names = [name for name in named_in_hand(move) if name not in seen]
        return [random.choice([card for card in hidden if card.name == name]) for name in names]

    def _follow(self, seat, *entry):
        *passes, statement = entry
        move, quoted, openings, denials = statement.payload
        assert quoted == [each.signature for each in passes]
        hand = {card.serial: card for card in self.table.seats[seat].hand}
        opened = [hand[serial] for serial in openings[0]]
        owed = self.table.denials_owed(seat, move, opened)
        for (card, value), _ in zip(owed, denials, strict=True):
            card.denied.add(value)
        self._dealer.subtract(statement.author, opened, openings)
        self.moves.append((seat, move))
        self.table.apply(seat, move)
