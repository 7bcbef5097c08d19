"""A game in progress: what its people can do, and what each of them sees."""

from dataclasses import replace

from p2pspite.common import clock
from p2pspite.common.errors import SpiteError
from p2pspite.common.packing import kind_of
from p2pspite.lan.game.at_game import AtGame
from p2pspite.lan.game.endings import is_alone
from p2pspite.lan.lending.guests import NOBODY, Taken
from p2pspite.lan.viewer import Viewer, holdup_of
from p2pspite.protocol.commands import Leave, Tick, VoteAgainst
from p2pspite.protocol.node import WAIT_TO_LEAVE
from p2pspite.protocol.snapshot import Status
from p2pspite.session import commands, states
from p2pspite.session.news import Topic
from p2pspite.session.states import NO_HOLDUP, Stage
from p2pspite.session.table import Table
from p2pspite.session.window import check_hold

_MOVING = commands.Choose, commands.Cancel


class InPlay(AtGame):
    """The activity from the signed opening, or a `resume`, to the ending."""

    @property
    def stage(self) -> Stage:
        if self.game.is_rejoining:
            return Stage.REJOINING
        return Stage.PLAYING if (now := self.game.driver.now) and now.views else Stage.DEALING

    @property
    def misses_someone(self) -> bool:
        return bool((now := self.game.driver.now) and now.lost - now.leaving)

    def state(self, viewer: Viewer) -> states.State:
        game, now, turns = self.game, self.game.driver.now, self.game.turns
        seat, own, table = game.seat_for(viewer.guest), viewer.own, self._table(viewer, game.offer)
        table = self._with_takers(table, viewer.guest) if game.guests.taken else table
        view, is_playing = self._view(seat), self.stage is Stage.PLAYING
        holdup = holdup_of(now, seat) if now else NO_HOLDUP
        holdup = holdup if game.opening.version > 1 else holdup._replace(allows_votes=False)
        trouble = viewer.problem if viewer.problem and self._is_cut_off else ""
        if seat is None:
            return states.Watching(
                own=own,
                table=table,
                trouble=trouble,
                view=view,
                ending=None,
                holdup=holdup._replace(overdue=False),
                clock_left=turns.clock.left if is_playing else None,
                is_out_of_sight=not table.settings.watchers,
            )
        in_game = states.InGame(
            own=own,
            table=table,
            trouble=trouble,
            holdup=holdup,
            progress=game.shuffle_progress,
            is_alone=self._is_alone,
            resume_command=viewer.command("resume", with_code=False),
        ).fields()
        if game.is_rejoining:
            return states.Rejoining(**in_game, view=view)
        if not (now and view and is_playing):
            return states.Dealing(**in_game)
        return states.Playing(
            **in_game,
            view=now.views[seat] if turns.may_choose(seat) and not own.autoplay else view,
            chosen=turns.chosen.get(seat),
            window_left=(turns.window.left or None) if len(now.window) > 1 else None,
            holds_left=turns.holds_left(seat),
            handovers=self._handovers(viewer.guest),
            clock_left=turns.clock.left,
        )

    def do(self, command: commands.Command, guest: str | None) -> None:
        """A choice reports nothing: a fresh page for the others here would tell them of a Spite."""
        game, turns = self.game, self.game.turns
        seat = game.seat_for(guest)
        if seat is None and not isinstance(command, commands.SendChat):
            raise SpiteError("You are watching, and have no seat.")
        if (taker := game.guests.playing_for(guest)) and isinstance(command, _MOVING):
            raise SpiteError(f"{taker} is playing for you. Take your seat back first.")
        match command:
            case commands.Choose(move) if seat is not None:
                turns.choose(seat, move)
            case commands.Cancel() if seat is not None:
                turns.cancel(seat)
            case commands.Hold() if seat is not None and (now := game.driver.now):
                check_hold(
                    now.status is Status.PLAYING and len(now.window) > 1, turns.holds_left(seat)
                )
                turns.hold(seat)
                self._report(Topic.HELD.of(game.seats[seat].name, is_shared=True))
            case commands.SendChat(text):
                game.say(text, guest)
            case commands.HandOver(given, to) if (given, to) in self._handovers(guest):
                owner = game.seats[given]
                game.guests.taken[to] = Taken(given, NOBODY if owner.bot else owner.guest)
                game.guests.has_seen[to] = given
                game.guests.tell(to, [Topic.HANDED_A_SEAT.of(owner.name)])
                game.say(f"{to} now plays {owner.name}'s seat.", guest)  # so that all are told
            case commands.Vote(seats):
                self._vote(seats)
            case _:
                command.refuse()

    def hand_over(self, bot: str | None) -> None:
        self.game.hand_over(bot)

    def leave(self) -> bool:
        game = self.game
        if game.end.ending:
            return False
        if self._is_alone and (now := game.driver.now):
            game.end.give_up(now)
            game.driver.submit(Tick())
        else:
            game.driver.submit(Leave())
        return True

    def _with_takers(self, table: Table, viewer: str | None) -> Table:
        """A seat that has been handed over is shown as that of the guest who plays it."""
        taken = self.game.guests.taken
        seats = [replace(each, you=each.you and viewer not in taken) for each in table.seats]
        for name, (n, _) in taken.items():
            shown, guest = f"{name} (for {seats[n].name})", "" if viewer is not None else name
            is_you = seats[n].you or name == viewer
            seats[n] = replace(seats[n], name=shown, you=is_you, bot=False, guest=guest)
        queue = tuple(name for name in table.queue if name not in taken)
        return table._replace(seats=tuple(seats), queue=queue)

    def _handovers(self, by: str | None) -> tuple[tuple[int, str], ...]:
        """A person's own seat. A lender's bots' too, and those of guests who are not there.

        No guest is offered a second hand under one name.
        """
        game, guests, terms = self.game, self.game.guests, self.game.opening.terms
        if terms.tournament or not terms.lending:
            return ()
        present = set(guests.names) - guests.away
        taken = {each.seat for each in guests.taken.values()}
        return tuple(
            (n, name)
            for n, seat in enumerate(game.seats)
            if seat.peer == game.me and n not in taken
            if seat.guest == by or (by is None and seat.guest not in present)
            for name in guests.names
            if game.seat_for(name) is None and guests.has_seen.get(name, n) == n
        )

    def _hear_of_a_lobby(self, peer: int, data: bytes) -> None:
        if kind_of(data) == "offer" and self.members[self.game.me].nonce not in data:
            self.game.attendance.note_elsewhere(peer)

    def _vote(self, seats: tuple[int, ...]) -> None:
        now, opening = self.game.driver.now, self.game.opening
        peers = frozenset(now.seats[seat].peer for seat in seats) if now else frozenset()
        if opening.terms.tournament:
            raise SpiteError("In a tournament the organiser rules on whoever holds a table up.")
        if not now or not peers <= now.awaited:
            raise SpiteError("You can vote only against a player whom the table is waiting for.")
        if peers and opening.version == 1:
            raise SpiteError("This game was dealt by p2pspite 1.0, and needs all its players.")
        if peers and not now.can_go_on_without(peers):
            raise SpiteError(
                "Those who stay must be more than half of the players, not counting bots. "
                "Wait for the others, or leave the game."
            )
        self.game.driver.submit(VoteAgainst(peers))

    @property
    def _is_cut_off(self) -> bool:
        now = self.game.driver.now
        return bool(now and now.lost - now.leaving and (now.awaited or self.game.is_rejoining))

    @property
    def _is_alone(self) -> bool:
        """Just after `resume` the others may be there, and only not yet found."""
        game, now = self.game, self.game.driver.now
        is_calling = game.is_rejoining and clock.now() - game.began < WAIT_TO_LEAVE
        return bool(now and is_alone(now, game.me) and not (now.result or is_calling))
