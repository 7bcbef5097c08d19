"""Everything public about a table: who is in, where they sit, the game, and its ciphertexts."""

from p2pspite.crypto.group import Point, digest
from p2pspite.protocol.log.dealer import Dealer
from p2pspite.protocol.wire.opening import Opening, own_seat
from p2pspite.rules import Reason, Result
from p2pspite.rules.cards import is_open, serial
from p2pspite.rules.events import Note
from p2pspite.rules.public import PublicGame


class Table:
    """The public state at a head: who is in, where they sit, the game and its ciphertexts."""

    def __init__(self, opening: Opening) -> None:
        self.opening = opening
        self.members = tuple(range(len(opening.members)))
        self.gone: dict[int, str] = {}  # peers who are out: "left" or "removed"
        self.seats = opening.seats  # in seat order once the first seeds are revealed
        self.agreed = False
        self.commitments: dict[int, bytes] = {}
        self.dealer: Dealer | None = None
        self.history: list[Note] = []
        self.faces: dict[int, int] = {}  # every card opened so far, by serial
        self.game = self._new_game()
        self.is_seated = False

    @property
    def result(self) -> Result | None:
        return self.game.result if self.members else Result(None, Reason.ABANDONED)

    @property
    def points(self) -> int:
        """What each winner scores."""
        return self.game.points() if self.members else 0

    def seats_of(self, peer: int) -> list[int]:
        return [seat for seat, owner in enumerate(self.seats) if owner.peer == peer]

    def own_seat(self, peer: int) -> int:
        return own_seat(self.seats, peer)

    def start_epoch(self, keys: dict[int, Point], seeds: list[bytes]) -> None:
        self.dealer = Dealer(keys)
        if self.is_seated:
            self.game.redeal()
            return
        self.is_seated, terms = True, self.opening.terms
        lots = {owner: digest("seat", *seeds, bytes([n])) for n, owner in enumerate(self.seats)}
        self.seats = order = tuple(sorted(self.seats, key=lots.__getitem__))
        if terms.rules.partners:
            # Lots of their own, or a pair that chose each other would tend to sit earlier.
            teams = [(order[a], order[b]) for a, b in terms.lineup.teams([s.name for s in order])]
            teams.sort(key=lambda team: digest("team", lots[team[0]]))
            self.seats = tuple(team[side] for side in (0, 1) for team in teams)
        if terms.lineup.stacks:
            self.game = self._new_game()

    def _new_game(self) -> PublicGame:
        opening = self.opening
        return PublicGame(opening.terms.rules, len(self.seats), opening.stacks_at(self.seats))

    def lose(self, peers: list[int], why: str) -> None:
        self.gone |= dict.fromkeys(peers, why)
        self.members = tuple(peer for peer in self.members if peer not in peers)

    def leaving(self) -> list[int]:
        """Seats whose peer is out, but whose cards are still on the table."""
        return [seat for seat in self.game.playing if self.seats[seat].peer in self.gone]

    def due(self, dealer: Dealer) -> dict[int, int | None]:
        """The cards to open now, by serial: to one peer alone, or with None to everyone."""
        game, leaving = self.game, self.leaving()
        due: dict[int, int | None] = dict.fromkeys(game.face_up())
        for seat in game.playing:
            keeper = None if seat in leaving else self.seats[seat].peer
            for card in game.given_up(seat, leaving) if seat in leaving else game.hands[seat]:
                if not is_open(card) and dealer.owed[serial(card)] != {keeper}:
                    due[serial(card)] = keeper
        return dict(sorted(due.items()))

    def reveal(self, faces: dict[int, int]) -> None:
        self.faces |= faces
        if faces:
            self.game.reveal(faces)

    def file_notes(self) -> None:
        """Move the game's notes to the history, once the cards they speak of are open."""
        self.history += self.game.notes or []
        self.game.notes = []
