"""The `boxed` game for two, from docs/reference/rules.md. Piles list their top card last,
but for the stacks and the draw pile."""

from dataclasses import dataclass, field

from harness.second_client.cards import FACES, WILDS

# What this module takes for granted. The other keys are free.
FIXED = {
    "deck_per_player": False,
    "starter": "highest",
    "red": ["2", "wilds"],
    "wild_needs_cover": True,
    "malice": True,
    "completed_piles": "discard",
    "empty_draw": "reshuffle",
}
RED = {"2", *WILDS}


@dataclass
class Seat:
    stack: list
    stores: list
    hand: list = field(default_factory=list)


def index(word):
    """Of `b1`, `s1` or `p1`."""
    return int(word[1:]) - 1


def named_in_hand(move):
    """The hand cards that a move names, source before cover."""
    return [word for word in move.split()[1:] if word in FACES]


class Table:
    def __init__(self, rules, shuffle):
        assert FIXED.items() <= rules.items()
        self.rules = rules
        self._shuffle = shuffle
        decks = [rules["deck"], rules["second_deck"]]
        self.draw = shuffle(*([n for n in FACES for _ in range(deck.get(n, 0))] for deck in decks))
        self.discards = []
        self.builds = [[] for _ in range(rules["build_piles"])]
        self.seats = [
            Seat(self._take(rules["stack_size"]["2"]), [[] for _ in range(rules["store_piles"])])
            for _ in range(2)
        ]
        for seat in self.seats:
            seat.hand = self._take(rules["opening_hand"])
        self._has_spites = any(deck.get(name) for deck in decks for name in WILDS[1:])
        self.active = self.result = None
        self.malice_due = False
        self._turns = self._moves = self._shows = self._reshuffles = 0

    def start(self):
        self._begin_turn(max((0, 1), key=lambda seat: FACES[self.seats[seat].stack[0].name]))

    def window(self):
        alone = self.malice_due or not self._has_spites
        return [self.active] if alone else [1 - self.active, self.active]

    def pile_for(self, value):
        """The first build pile that takes this number, as in a move."""
        fits = (n for n, pile in enumerate(self.builds, 1) if len(pile) + 1 == value)
        return next((f"b{n}" for n in fits), None)

    def denials_owed(self, seat, move, opened):
        """Each (card, value), before the move is made."""
        verb, *words = move.split()
        if seat != self.active or verb == "malice":
            return []
        played = len(self.builds[index(words[1])]) + 1 if verb == "play" else None
        values = sorted(self.rules["forced"])
        if played in values:
            values = values[: values.index(played)]
        hidden = [c for c in self.seats[seat].hand if not c.is_open and c not in opened]
        return [(c, v) for v in values if self.pile_for(v) for c in hidden if v not in c.denied]

    def apply(self, seat, move):
        """The hand cards that it uses must be open by now."""
        me = self.seats[seat]
        match move.split():
            case ["play" | "wild", *sources, build]:
                self._build(seat, sources, self.builds[index(build)])
            case ["malice", victim]:
                self.seats[index(victim)].stack += self._take(1)
                self.malice_due = False
                self._after_move()
            case ["store", name, store]:
                me.stores[index(store)].append(self._lift(me, name))
                self._shows = 0
                self._end_turn()
            case ["show"]:
                if len(me.hand) == self.rules["hand_size"]:
                    self._discard(me.hand)
                self._shows += 1
                self._end_turn()
            case ["spite", name, *targets]:
                self.discards.append(self._lift(me, name))
                self._spite(seat, name, targets)
            case _:
                raise AssertionError(move)

    def _build(self, seat, sources, pile):
        me = self.seats[seat]
        pile += [self._lift(me, source) for source in sources]
        assert pile[-1].name == str(len(pile))
        self._shows = 0
        if not me.stack:
            self.result = (seat, "stack")
        elif len(pile) == self.rules["complete_at"]:
            self._discard(pile)
            self.malice_due = True
        else:
            self._after_move()

    def _spite(self, seat, name, targets):
        me, them = self.seats[seat], self.seats[1 - seat]
        match name:
            case "stop":
                self._end_turn()
                return
            case "steal":
                me.hand.append(them.stores[index(targets[1])].pop())
            case "swap":
                me.stack[0], them.stack[0] = them.stack[0], me.stack[0]
            case "bury":
                them.stack.append(them.stack.pop(0))
            case "sweep":
                self._discard(self.builds[index(targets[0])])
        if seat == self.active:
            self._after_move()

    def _lift(self, seat, source):
        if source == "up":
            self._reshuffles = 0
            return seat.stack.pop(0)
        if source not in FACES:
            return seat.stores[index(source)].pop()
        card = next(card for card in seat.hand if card.is_open and card.name == source)
        seat.hand.remove(card)
        return card

    def _discard(self, cards):
        self.discards += cards
        cards.clear()

    def _after_move(self):
        self._moves += 1
        if self._moves == self.rules["moves_per_turn"]:
            self._end_turn()
        elif not self.seats[self.active].hand:
            self._fill_hand()

    def _leader(self):
        first, second = (len(seat.stack) for seat in self.seats)
        return None if first == second else int(second < first)

    def _end_turn(self):
        leader = self._leader()
        if self._shows >= 2 * self.rules["stalemate_rounds"]:
            self.result = (leader, "stalemate")
        elif self._turns == self.rules["turn_limit"]:
            self.result = (leader, "turn-limit")
        else:
            self._begin_turn(1 - self.active)

    def _begin_turn(self, seat):
        self.active = seat
        self._turns += 1
        self._moves = 0
        self._fill_hand()

    def _fill_hand(self):
        hand = self.seats[self.active].hand
        hand += self._take(max(0, self.rules["hand_size"] - len(hand)))

    def _take(self, count):
        if count > len(self.draw) and self.discards:
            self._reshuffles += 1
            if self._reshuffles == self.rules.get("reshuffle_limit", 0):
                self.result = (self._leader(), "stalemate")
                return []
            self.draw += self._shuffle([card.name for card in self.discards])
            self.discards = []
        taken, self.draw = self.draw[:count], self.draw[count:]
        return taken
