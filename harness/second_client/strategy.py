"""Legal moves, chosen at random so that every kind of move gets sent."""

import random

from harness.second_client.cards import WILDS
from harness.second_client.rules import RED


def choose(table, seat):
    """A move, or None for a pass."""
    if seat != table.active:
        return random.choice([None, *_spites(table, seat)])
    if table.malice_due:
        return f"malice p{random.choice((1, 2))}"
    me = table.seats[seat]
    held = [(card.name, card.name) for card in me.hand] + [("up", me.stack[0].name)]
    stored = [(f"s{n}", pile[-1].name) for n, pile in enumerate(me.stores, 1) if pile]
    for value in sorted(table.rules["forced"]):
        if forced := _plays(table, [(source, name) for source, name in held if name == str(value)]):
            return random.choice(forced)
    moves = _plays(table, held + stored) + _wilds(table, held, stored) + _spites(table, seat)
    stores = range(1, len(me.stores) + 1)
    endings = [f"store {c.name} s{n}" for c in me.hand if c.name not in RED for n in stores]
    return random.choice(moves or endings or ["show"])


def _plays(table, sources):
    return [
        f"play {source} {pile}"
        for source, name in sources
        if name not in WILDS and (pile := table.pile_for(int(name)))
    ]


def _wilds(table, held, stored):
    return [
        f"wild {wild} {cover} {pile}"
        for wild, wild_name in held
        if wild_name in WILDS
        for cover, name in held + stored
        if name not in WILDS
        and int(name) - 1 not in table.rules["wild_never"]
        and (pile := table.pile_for(int(name) - 1))
    ]


def _spites(table, seat):
    them, victim = table.seats[1 - seat], f"p{2 - seat}"
    effects = {
        "stop": ["stop"] if seat != table.active else [],
        "steal": [f"steal {victim} s{n}" for n, pile in enumerate(them.stores, 1) if pile],
        "swap": [f"swap {victim}"],
        "bury": [f"bury {victim}"] if len(them.stack) > 1 else [],
        "sweep": [f"sweep b{n}" for n, pile in enumerate(table.builds, 1) if pile],
    }
    return [f"spite {e}" for card in table.seats[seat].hand for e in effects.get(card.name, [])]
