"""A game on this machine: a person in the first seat, against bots."""

import asyncio
import random
import secrets
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from p2pspite.bots.registry import Registry
from p2pspite.bots.seat import SeatedBot
from p2pspite.common.clock import Clock, now
from p2pspite.common.errors import UsageError
from p2pspite.common.tasks import next_change
from p2pspite.common.text import MAX_NAME, clean, listed
from p2pspite.protocol.wire.lineup import NO_LINEUP, Lineup
from p2pspite.protocol.wire.table_settings import TableSettings
from p2pspite.protocol.wire.timing import HOLDS_PER_TURN
from p2pspite.rules import Event, EventKind, Game, IllegalMove, Kind, Move, Phase, Rules, View, Zone
from p2pspite.rules.events import Note, narrate
from p2pspite.rules.legal import spite_moves
from p2pspite.rules.moves import PASS
from p2pspite.session import commands
from p2pspite.session.base import Session
from p2pspite.session.decisions import only_move, piles_for_an_up_card, why_not
from p2pspite.session.news import News, Notice, Topic
from p2pspite.session.saver import Saver
from p2pspite.session.states import READING_PACE, Dealing, Ended, Playing, State
from p2pspite.session.table import Ending, Own, ScoreRow, SeatState, Setup, Table
from p2pspite.session.window import SpiteWindow, check_hold
from p2pspite.session.words import Narrator, reading_time
from p2pspite.storage.local_record import LocalRecord
from p2pspite.storage.saved_game import SavedGame, new_file_name

ME = 0

# The time before a bot's move, in paces.
_ROUTINE = 0.25
_WITH_A_SPITE = 0.35  # the person holds one, and nothing is at stake
_NOTABLE = 0.8  # after a move that is worth reading
_TENSE = 2.0  # the person's Spite could stop an UP card, for the first time in this turn


def seat_names(people: Sequence[str], bots: Sequence[str]) -> list[str]:
    names = list(people)
    for bot in bots:
        # Letters, since a number beside a name would read as a card.
        lettered = (f"{bot} {letter}" for letter in "ABCDEFG")
        free = (name for name in lettered if name.casefold() not in map(str.casefold, names))
        is_alone = [name.casefold() for name in (*people, *bots)].count(bot.casefold()) == 1
        names.append(bot if is_alone else next(free))
    return names


def new_game(
    rules: Rules,
    nickname: str,
    bots: Sequence[str],
    seed: int | None,
    others: Sequence[str] = (),
    lineup: Lineup = NO_LINEUP,
) -> SavedGame:
    """`others` share the screen. All sit as they are named, unless some have chosen partners."""
    people = [clean(name, MAX_NAME) for name in (nickname, *others)]
    if len({name.casefold() for name in people if name}) < len(people):
        raise UsageError("Give each person at this screen a name of their own.")
    rules.check_seats(len(people) + len(bots), [1] * (len(people) + len(bots)))
    names, specs = seat_names(people, bots), [*[None] * len(people), *bots]
    lineup = lineup.fitted_to(dict(zip(names, specs, strict=True)))
    for name in lineup.names:
        if name not in names:
            raise UsageError(f"Nobody here is called {name}. Name {listed(names, 'or')}.")
    if rules.partners and lineup.pairs:
        order = [team[side] for side in (0, 1) for team in lineup.teams(names)]
        names, specs = [names[n] for n in order], [specs[n] for n in order]
    rules.check_seats(len(names), stacks := lineup.sizes(rules, names))
    seed = random.SystemRandom().getrandbits(63) if seed is None else seed
    record = LocalRecord(rules, tuple(names), seed, (), tuple(specs), stacks=stacks)
    return SavedGame(record, tuple(filter(None, specs)), (0,) * len(names), new_file_name())


class LocalSession(Session):
    """A game against bots. As a LAN table would, it never shows who is asked for a Spite."""

    _setup, _title = Setup.BOTS, ""
    _listener: int | None = ME  # whose drawn cards the news may name

    def __init__(
        self, saved: SavedGame, registry: Registry, pace: float, clock: Clock = now
    ) -> None:
        registry.restore(saved.plugins)
        self._registry = registry
        self._people = people = saved.record.people or [ME]
        seats, named = range(len(saved.record.names)), iter(saved.bots)
        bots = tuple(None if seat in people else next(named) for seat in seats)
        self._entries = {seat: registry.get(bot) for seat, bot in enumerate(bots) if bot}
        plugins = tuple(b.stored() for b in self._entries.values() if b.spec or not b.builtin)
        record = replace(saved.record, bots=bots, id=saved.record.id or _new_id())
        self._saved = replace(saved, record=record, plugins=plugins)
        self._autoplayed = Counter(record.autoplayed)
        self._bots: dict[int, SeatedBot] = {}
        self._moves = list(saved.record.moves)
        self._undo_points: list[int] = []
        self._chosen: dict[int, Move] = {}
        self._pace = pace
        self._autoplay: dict[int, str] = {}
        self._window = SpiteWindow(clock)
        self._holds = HOLDS_PER_TURN
        self._was_notable = self._is_skipping = self._is_paused = False
        self._told = ""  # the last move, as the person reads it
        self._tense_at = (0, 0)  # a turn, and the moves made in it
        self._woken = asyncio.Event()
        self._saver = Saver(saved, self._refresh)
        self._closed = asyncio.Event()
        self._turns: asyncio.Task[None] | None = None
        self._tasks = asyncio.TaskGroup()
        self._game, self._notes = self._rebuild()
        super().__init__()

    async def run(self) -> None:
        try:
            async with self._tasks:
                self._start(*self._greeting())
                await self._closed.wait()
                self._stop()
        except ExceptionGroup as faults:
            raise faults.exceptions[0] from None
        finally:
            self._stop()
            await self._saver.finish()

    def close(self) -> None:
        self._stop()
        self._closed.set()

    def do(self, command: commands.Command, seat: int = ME) -> None:
        match command:
            case commands.Choose(move):
                self._choose(move, seat)
            case commands.Cancel() if seat in self._chosen:
                del self._chosen[seat]
            case commands.Skip() if self._can_skip:
                self._is_skipping = True
                self._window.open(0)
            case commands.Pause(is_paused):
                self._is_paused = is_paused
                self._window.open(self._window_length())
            case commands.Hold():
                check_hold(self._has_window, self._holds)
                self._holds -= 1
                self._window.hold()
            case commands.Undo() if self._undo_points:
                self._undo()
            case commands.Autoplay(bot):
                self._hand_over(bot, seat)
            case commands.Configure("pace", pace):
                self._pace, self._saved = pace, replace(self._saved, pace=pace)
                self._save()
                self._window.length = self._window_length()
            case commands.Rematch() if self._champion:
                raise commands.match_is_won(self._champion)
            case commands.Rematch() if self._game.result:
                self._deal_again(self._saved.wins)
            case commands.NewMatch() if self._game.result:
                self._deal_again((0,) * self._game.seats)
            case commands.UseLineup(lineup) if self._game.result:
                record = self._saved.record
                stacks = lineup.sizes(record.rules, record.names)
                record.rules.check_seats(len(record.names), stacks)
                self._saved = replace(self._saved, record=replace(record, stacks=stacks))
                self._deal_again((0,) * self._game.seats if self._champion else self._saved.wins)
            case commands.Leave():
                self._save(has_left=True)
                self.close()
                return
            case commands.Attend():
                return
            case _:
                command.refuse()
        self._woken.set()
        self._refresh()

    def _choose(self, move: Move, seat: int) -> None:
        if self._closed.is_set():
            raise IllegalMove("The game is closed.")
        if not self._turns or move not in self._offered(seat).legal:
            raise IllegalMove(why_not(self._offered(seat), move))
        if self._game.to_act == seat == self._game.active:
            self._apply(move)
            self._restart_turns()
        else:
            self._chosen[seat] = move  # those who are ahead in the window have their say first

    def _hand_over(self, bot: str | None, seat: int) -> None:
        name = bot and self._registry.admit(bot, is_public=False)
        if mine := self._bots.pop(seat, None):
            mine.close()
        self._autoplay.pop(seat, None)
        self._autoplay |= {seat: name} if name else {}
        self._seat_bots()
        self._chosen.clear()
        self._window.length = self._window_length()
        self._undo_points.clear()
        self._restart_turns()

    def _undo(self) -> None:
        point = self._undo_points.pop()
        taken_back = self._moves[point]
        del self._moves[point:]
        self._game, self._notes = self._rebuild()
        self._start(Topic.UNDONE.of(taken_back))

    def _deal_again(self, wins: tuple[int, ...]) -> None:
        record = self._saved.record
        record = replace(record, seed=random.Random(record.seed).getrandbits(63), id=_new_id())
        self._saved = replace(self._saved, record=record, wins=wins, file_name=new_file_name())
        self._moves, self._autoplayed = [], Counter()
        self._autoplay = {}
        self._game, self._notes = self._rebuild()
        self._start(Topic.NEW_DEAL.of(), *narrate(self._notes, self._listener))

    @property
    def _champion(self) -> str:
        scores = zip(self._saved.record.names, self._saved.wins, strict=True)
        return self._game.rules.champion(list(scores))

    def _first_position(self) -> Game:
        return self._saved.record.deal()

    def _rebuild(self) -> tuple[Game, list[Note]]:
        game = self._first_position()
        notes = game.notes = [Note(EventKind.TURN, game.active)]
        for move in self._moves:
            game.apply(move)
        return game, notes

    def _greeting(self) -> list[News]:
        warnings = [Notice(warning) for warning in self._registry.warnings]
        if self._moves:
            return [*warnings, Topic.RESUMED.of()]
        return [*warnings, *narrate(self._notes, self._listener)]

    def _start(self, *news: News) -> None:
        """Play on from `_game` with fresh bots, who hear only what led to it."""
        self._stop()
        self._seat_bots()
        self._chosen.clear()
        self._window.open(self._window_length())
        self._save()
        self._restart_turns()
        self._refresh(*news)

    def _stop(self) -> None:
        if self._turns:
            self._turns.cancel()
        while self._bots:
            self._bots.popitem()[1].close()

    def _seat_bots(self) -> None:
        stand_ins = {seat: self._registry.get(bot) for seat, bot in self._autoplay.items()}
        for seat, entry in (stand_ins | self._entries).items():
            if seat not in self._bots:
                seed = random.Random(f"bot {self._saved.record.seed}/{seat}").getrandbits(63)
                self._bots[seat] = SeatedBot(entry, seed)
                self._bots[seat].observe(narrate(self._notes, seat))

    def _restart_turns(self) -> None:
        if self._turns:
            self._turns.cancel()
        if not self._closed.is_set():
            self._turns = self._tasks.create_task(self._play_on())

    async def _play_on(self) -> None:
        """Make every move up to a person's next one on their own turn."""
        game = self._game
        while not game.result:
            if game.to_act in self._bots:
                move = await self._ask_bot(game.to_act)
                if move is not PASS:
                    await self._wait_for_window()
            elif game.to_act != game.active:
                await self._wait_for_a_spite()
                move = self._chosen.get(game.to_act, PASS)
            elif game.to_act in self._chosen:
                move = self._chosen[game.to_act]
            else:
                return
            self._apply(move)
            await asyncio.sleep(0)

    async def _ask_bot(self, seat: int) -> Move:
        bot = self._bots[seat]
        move = await bot.choose(self._game.view(seat))
        if warnings := bot.take_warnings():
            self._refresh(*map(Notice, warnings))
        return move

    async def _wait_for_a_spite(self) -> None:
        await self._wait_for_window()

    async def _wait_for_window(self) -> None:
        """Wait for the table's pace. Nobody else is watching, so a choice cuts it short."""
        while not self._chosen and ((left := self._window.left) or self._stands_still):
            await next_change(self._woken, None if self._stands_still else left)

    @property
    def _stands_still(self) -> bool:
        return self._is_paused

    def _window_length(self) -> float:
        length = self._paced()
        is_read = length and self._pace >= READING_PACE
        return max(length, reading_time(self._told)) if is_read else length

    def _paced(self) -> float:
        view, can_spite = self._game.view(ME), self._may_cut_in
        if can_spite and piles_for_an_up_card(view):
            self._is_skipping = False
            if self._tense_at[0] != view.turn:
                self._tense_at = view.turn, self._game.moves_this_turn
            is_first = self._tense_at == (view.turn, self._game.moves_this_turn)
            return self._pace * (_TENSE if is_first else _NOTABLE)
        if self._is_skipping:
            return 0.0
        return self._pace * (
            _NOTABLE if self._was_notable else _WITH_A_SPITE if can_spite else _ROUTINE
        )

    @property
    def _may_cut_in(self) -> bool:
        return self._game.active != ME and bool(self._offered(ME).legal)

    @property
    def _can_skip(self) -> bool:
        return self._game.active not in self._people and not self._game.result

    @property
    def _has_window(self) -> bool:
        """There is nobody to bluff, so it is shown only to a person who could use it."""
        game = self._game
        return self._can_skip and game.phase is not Phase.MALICE and bool(spite_moves(game, ME))

    def _apply(self, move: Move) -> None:
        game, seat, heard = self._game, self._game.to_act, len(self._notes)
        active, is_alone = game.active, not self._people[1:]
        decided = seat == active and seat in self._people and not only_move(game.view(seat))
        game.apply(move)
        self._moves.append(move)
        if move is PASS:
            return
        if seat in self._autoplay:
            self._autoplayed[self._autoplay[seat]] += 1
        notes = self._notes[heard:]
        for other, bot in self._bots.items():
            bot.observe(narrate(notes, other))
        events, me = narrate(notes, self._listener), ME if is_alone else active
        is_final = game.result or me in self._bots or not (is_alone or game.active == me)
        if is_final or any(_reveals(event, me) for event in events):
            self._undo_points.clear()
        elif decided:
            self._undo_points.append(len(self._moves) - 1)
        if any(event.kind is EventKind.TURN for event in events):
            self._holds = HOLDS_PER_TURN
        if result := game.result:
            score = (
                n + game.points() * (s in result.winners) for s, n in enumerate(self._saved.wins)
            )
            self._saved = replace(self._saved, wins=tuple(score))
        self._chosen.clear()
        self._told = Narrator(self._saved.record.names, ME).story(events, active)[0][1]
        self._was_notable = any(map(_is_notable, events))
        self._is_skipping &= self._can_skip
        self._window.open(self._window_length())
        self._save()
        self._refresh(*events)

    def _offered(self, seat: int) -> View:
        """The position as if that person were first in the Spite window."""
        game = self._game.copy()
        if game.phase is not Phase.MALICE and not game.result:
            reacts = game.active != seat and bool(spite_moves(game, seat))
            game.give_floor(seat if reacts else game.active)
        view = game.view(seat)
        return view.without_moves if seat in self._chosen or seat in self._autoplay else view

    def _derive(self) -> State:
        return self.state_of(ME)

    def state_of(self, me: int | None) -> State:
        """With None, what anyone may see."""
        game, saved = self._game, self._saver.as_saved(self._saved)
        names, stacks = saved.record.names, saved.record.stacks
        autoplay = None if me is None else self._autoplay.get(me)
        own = Own(self._setup, autoplay, is_shared=len(self._people) > 1)
        table = Table(self._title, game.rules, TableSettings(pace=self._pace))
        if not self._turns:
            return Dealing(own=own, table=table)
        seats = tuple(
            SeatState(name, bot=seat in self._entries, you=seat == me, points=saved.wins[seat])
            for seat, name in enumerate(names)
        )
        rows = (ScoreRow(each.name, each.points, you=each.you) for each in seats)
        score = tuple(sorted(rows, key=lambda row: -row.points))
        lineup = Lineup(tuple(zip(names, stacks or (), strict=False)))
        table = table._replace(seats=seats, score=score, champion=self._champion, lineup=lineup)
        view = View.public(game) if me is None else self._offered(me)
        if game.result:
            is_kept = self._setup is Setup.BOTS and not self._saver.is_busy
            ending = Ending.of(game.result, record=saved.path if is_kept else None)
            return Ended(own=own, table=table, view=view, ending=ending)
        return self._in_play(own, table, view, me)

    def _in_play(self, own: Own, table: Table, view: View, me: int | None) -> State:
        return Playing(
            own=own,
            table=table,
            view=view,
            chosen=self._chosen.get(ME) if view.active != ME else None,
            window_left=self._window.left if self._has_window and not self._is_paused else None,
            holds_left=self._holds,
            can_undo=bool(self._undo_points),
            can_skip=self._can_skip,
        )

    def _save(self, has_left: bool = False) -> None:
        is_over, moves = bool(self._game.result), tuple(self._moves)
        record = replace(self._saved.record, moves=moves, autoplayed=dict(self._autoplayed))
        record = replace(record, has_left=has_left and not is_over)
        has_a_next = bool(record.rules.match_to) and not (self._champion or has_left)
        saved = replace(self._saved, record=record, has_a_next=has_a_next)
        self._saver.save(saved, has_left or is_over)


def _new_id() -> str:
    return secrets.token_hex(8)


def _is_notable(event: Event) -> bool:
    """Whether it changes who is ahead, and is a bot's doing."""
    is_hostile = event.move is not None and event.move.kind in (Kind.SPITE, Kind.MALICE)
    return event.seat != ME and (is_hostile or event.kind is EventKind.UP)


def _reveals(event: Event, me: int) -> bool:
    """Whether the person learns a card from it."""
    if event.kind is EventKind.MOVE and event.move and event.seat != me:
        sources = (event.move.source, event.move.cover or event.move.source)
        return not all(source and source.zone is Zone.STORE for source in sources)
    return event.kind is EventKind.UP or (event.kind is EventKind.DRAW and event.seat == me)
