"""Why a LAN table's deal can be trusted: one line, and the detail for whoever asks."""

from p2pspite.present.parts import Grid, Line
from p2pspite.session.states import State

FAIR_DEAL = "Every machine shuffles, so nobody can steer the deal."
_HOW = (
    "Each machine shuffles the cards face down, and proves that it did nothing else. The others "
    "check that proof, and every move. A cheat is named, and the game's record holds the proof.",
    "No other machine can see your hidden cards, not even the host's.",
)
_LENT = (
    "A seat in a browser is less private: the machine that lends it could see its cards, and so "
    "could someone who can rewrite the page on its way."
)
_KEYS = "To be sure of who is here, have each player read out their machine's key."


def fairness(state: State) -> list[Grid | Line]:
    keyed = [each for each in state.seats if each.fingerprint and not (each.lender or each.bot)]
    lines: list[Grid | Line] = [Line(FAIR_DEAL, "strong"), *map(Line, _HOW)]
    if any(each.lender for each in state.seats):
        lines.append(Line(_LENT))
    if keyed:
        lines += [Line(_KEYS), Grid(("Player", "Key"), [[s.name, s.fingerprint] for s in keyed])]
    return lines
