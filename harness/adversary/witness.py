"""What really happened in each game, noted as it happens. It is never told of a misdeed."""

from dataclasses import dataclass, field

from p2pspite.common import clock
from p2pspite.common.versions import NEWEST
from p2pspite.lan.game.lan_game import LanGame
from p2pspite.lan.lobby.offers import TIME_TO_READ
from p2pspite.session.states import Stage


@dataclass
class Game:
    players: list  # by peer
    seen_by: dict = field(default_factory=dict)  # each honest player's last snapshot
    winners: set = field(default_factory=set)  # by honest players' own games; None for a draw
    winners_to_liars: set = field(default_factory=set)
    winners_among_all: set = field(default_factory=set)  # by anyone's game that put nobody out


class Witness:
    def __init__(self, scene):
        self.games = {}
        self.broken = []  # promises, in words
        self.moved_at = clock.now()  # when any honest player's game last did
        self.has_chosen_the_terms = None
        self._scene = scene
        scene.hook(LanGame, "_on_snapshot", self._hear)
        scene.hook(LanGame, "_open", self._sign)

    def _sign(self, real, game, may_announce):
        person, opening = self._scene.here(), game.opening
        if person.is_honest and opening.version != NEWEST:
            self.broken.append(f"{person.name} signs an opening of version {opening.version}")
        if person.is_honest and not person.is_script and person is not self.has_chosen_the_terms:
            stage = Stage.STANDINGS if person.state.tournament else Stage.LOBBY
            had = clock.now() - person.saw.get((stage, opening.terms.rules), clock.now())
            if had < TIME_TO_READ - 0.05:
                self.broken.append(
                    f"{person.name} signs terms that she has had {had:.2f} s to read"
                )
        real(game, may_announce)

    def _hear(self, real, lan_game, now):
        person, opening = self._scene.here(), lan_game.opening
        if opening.game_id not in self.games:
            players = [self._scene.people[member.nickname] for member in opening.members]
            self.games[opening.game_id] = Game(players)
        game = self.games[opening.game_id]
        if now.result and now.me in now.members:
            seat = now.result.winner
            winner = None if seat is None else game.players[now.seats[seat].peer]
            (game.winners if person.is_honest else game.winners_to_liars).add(winner)
            if len(now.members) == len(game.players):
                game.winners_among_all.add(winner)
        if person.is_honest:
            before, game.seen_by[person] = game.seen_by.get(person), now
            if not before or before.position != now.position:
                self.moved_at = clock.now()
            for cheat in (game.players[peer] for peer in now.cheats):
                if cheat.is_honest:
                    self.broken.append(f"{cheat.name} is called a cheat")
        real(lan_game, now)

    def look(self):
        assert not self.broken, self.broken[0]
        self._scene.check_jobs()
