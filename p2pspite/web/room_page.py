"""A table with no cards to show: its lobby, its shuffle, or a tournament's standings."""

from collections.abc import Iterator

from p2pspite.present import door, lobby
from p2pspite.present.fairness import FAIR_DEAL
from p2pspite.present.offers import Offers
from p2pspite.present.parts import Form, Line, actions_in
from p2pspite.present.standings import round_in_words, standings_grid
from p2pspite.present.table import TablePresenter
from p2pspite.present.terms import house_rules, terms_in_words
from p2pspite.session.states import InGame, Lobby, Standings, State
from p2pspite.web.forms import Block, Controls, Part, copyable, folded, qr_code


def room(table: TablePresenter, offers: Offers, controls: Controls) -> Iterator[Part]:
    state, (players, terms, *tournament) = table.state, offers.room
    if isinstance(state, InGame) and (steps := state.progress):
        yield {"kind": "progress", "label": "Shuffling", "done": steps[0], "total": steps[1]}
    if (cup := state.tournament) and isinstance(state, Standings):
        rulings = (Line(ruling, "warning") for ruling in cup.rulings)
        title = round_in_words(cup).capitalize()
        yield controls.section(title, [standings_grid(cup), *rulings]) | {"tone": "wide"}
        yield from tournament
        if not (cup.is_over or table.front.is_guest):
            yield controls.section("Bring people in", _ways_in(table, cup.join_command))
    elif state.seats:
        if isinstance(state, Lobby) and not table.front.is_guest:
            yield controls.section("Bring people in", _ways_in(table, state.join_command))
        yield controls.section("Players", _players(state, players, controls))
        yield Form("Score", lobby.score_grid(state))
    else:
        return
    if table.log.last_game:
        looking_back = filter(None, map(table.offered, ("review", "replay")))
        yield Form("Last game", [Line(table.log.verdict), *looking_back])
    said = house_rules(state.table.rules) if terms.items else terms_in_words(state.table)
    yield terms._replace(items=[*said, *terms.items, Line(FAIR_DEAL, "faint")])


def invitation(table: TablePresenter) -> list[Part]:
    if not (link := (way_in := table.at_the_door).link):
        return []
    notes = (Line(words, "faint") for words in door.advice(way_in))
    arrivals = Line(door.arrivals(way_in, table.state.own.guests), "strong")
    return [qr_code(link), arrivals, *notes, copyable("Link", link), *door.controls(way_in)]


def _ways_in(table: TablePresenter, command: str) -> Iterator[Part]:
    if invite := table.offered("invite"):
        yield from invitation(table) or [invite]
    yield Line(table.why_no_guests, "faint")
    if command:
        yield folded("If a laptop does not list it", copyable("Run there", command))


def _players(state: State, form: Form, controls: Controls) -> Iterator[Part]:
    """Whoever can be removed has a cross, in place of a list to choose from."""
    removal = next((each for each in actions_in(form.items) if each.word == "remove"), None)
    names = set(removal.options if removal else ())
    for seated in state.seats:
        cross = controls.preset(removal, seated.name) if removal and seated.name in names else None
        notes = lobby.seat_notes(seated, state.table)
        yield _player(lobby.on_whose_machine(seated), notes, cross)
        yield Line(seated.warning, "warning")
        names.discard(seated.name)
    yield from (_player("", why, None) for why in lobby.empty_seats(state))
    yield from lobby.company(state)
    yield from (each for each in form.items if each is not removal or names)


def _player(name: str, note: str, cross: Block | None) -> Block:
    return {"kind": "player", "name": name, "note": note, "remove": cross}
