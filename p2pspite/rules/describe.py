"""A rule set in plain words, worked out from its data and never from its name."""

from collections.abc import Callable, Iterable
from itertools import groupby

from p2pspite.common.text import count, listed
from p2pspite.rules.cards import WILD, Card
from p2pspite.rules.rulefile import load_rules
from p2pspite.rules.ruleset import MIN_SEATS, Rules
from p2pspite.rules.spites import SPITES


def describe(rules: Rules) -> list[str]:
    """How to play, as paragraphs that are not wrapped."""
    parts = (
        _cards,
        _deal,
        _turn,
        _partners,
        _forced,
        _wilds,
        _complete,
        _spites,
        _endings,
        _scoring,
    )
    return [paragraph for part in parts if (paragraph := part(rules))]


def differences(rules: Rules) -> list[str]:
    """One line for each way in which the rules differ from the preset that they extend."""
    preset = load_rules(rules.extends)
    return [
        f"{label}: {say(rules)} ({preset.name}: {say(preset)})"
        for label, say in _FACTS.items()
        if say(rules) != say(preset)
    ]


def summary(rules: Rules) -> str:
    """One line, for a list of rule sets."""
    extras = [
        name
        for name, present in (
            ("partners", rules.partners),
            ("forced moves", rules.forced),
            ("Spites", rules.has_spites),
            ("malice", rules.malice),
        )
        if present
    ]
    size = f"{sum(rules.totals(1))} cards{' each' if rules.deck_per_player else ''}"
    return ", ".join(
        [
            f"{_players(rules)} players",
            size,
            f"stacks of {rules.stack_for(rules.fewest_seats)}",
            *extras,
        ]
    )


def _players(rules: Rules) -> str:
    fewest, most = rules.fewest_seats, rules.most_seats
    return f"{fewest} {'or' if rules.partners else 'to'} {most}" if most > fewest else f"{fewest}"


def _names(values: Iterable[int], joiner: str = "and") -> str:
    return listed([str(value) for value in values], joiner) or "none"


def _deck(counts: tuple[int, ...]) -> str:
    parts = []
    for copies, group in groupby(range(1, WILD), key=counts.__getitem__):
        first, *rest = group
        if copies:
            parts.append(
                f"{copies} each of {first} to {rest[-1]}" if rest else f"{copies} of {first}"
            )
    parts += [f"{counts[card]} {card}" for card in Card if card.is_wild and counts[card]]
    return listed(parts) or "none"


def _by_seats(rules: Rules, size_for: Callable[[int], int]) -> str:
    sizes = groupby(range(MIN_SEATS, rules.max_players + 1), key=size_for)
    (usual, _), *others = [(size, next(seats)) for size, seats in sizes]
    return ", or ".join([str(usual), *(f"{size} from {seats} players" for size, seats in others)])


def _stacks(rules: Rules) -> str:
    return _by_seats(rules, rules.stack_for)


def _builds(rules: Rules) -> str:
    return _by_seats(rules, rules.builds_for)


def _red(rules: Rules, joiner: str = "and") -> str:
    wilds = [card for card in Card if card.is_wild]
    if set(wilds) <= set(rules.red):
        return listed([*(str(card) for card in rules.red if not card.is_wild), "any Wild"], joiner)
    return _names(rules.red, joiner)


def _cards(rules: Rules) -> str:
    text = f"For {_players(rules)} players. The deck has {_deck(rules.deck)}."
    if any(rules.second_deck):
        text += f" A second deck, shuffled apart and drawn last, has {_deck(rules.second_deck)}."
    if rules.deck_per_player:
        text += " There is one such set of cards for each player."
    return text


def _deal(rules: Rules) -> str:
    starter = "The highest UP card" if rules.starter == "highest" else "The first seat"
    return (
        f"Be the first to play your whole stack. Its size is {_stacks(rules)}, and only its top "
        "card, the UP card, is face up. "
        f"You also get a hand of {rules.opening_hand} and {count(rules.store_piles, 'store pile')}"
        f", empty at first. {starter} starts."
    )


def _turn(rules: Rules) -> str:
    red = f" You cannot store a red card: {_red(rules, 'or')}." if rules.red else ""
    start, end = f"On your turn, draw until you hold {rules.hand_size}. Then play", ""
    if rules.refill == "end":
        start, end = "On your turn, play", f" Then draw until you hold {rules.hand_size}."
    order = (
        " It goes on an empty pile, on the same value or on one that is one higher. A Wild goes "
        "anywhere, and anything goes on it."
        if rules.store_order != "any"
        else ""
    )
    builds = count(rules.build_piles, "build pile")
    if rules.builds_by_seats:
        builds = f"this many build piles: {_builds(rules)}"
    return (
        f"{start} from your hand, your UP card or the tops of your store piles onto the shared "
        f"build piles, which go up from 1. There is room for {builds}. If you empty your hand, "
        f"draw {rules.hand_size} and go on. End the turn by putting a hand card on a store pile."
        f"{order}{red} With no card to store, show your hand instead; if it has exactly "
        f"{count(rules.hand_size, 'card')}, it is discarded.{end}"
    )


def _partners(rules: Rules) -> str:
    if not rules.partners:
        return ""
    return (
        "Whoever sits opposite is your partner, and you win together once both stacks are empty. "
        "On your turn you may also play their UP card and the tops of their store piles, though "
        "those force no move. A partner is no opponent. If they leave, you get their stack."
    )


def _forced(rules: Rules) -> str:
    if not rules.forced:
        return ""
    return (
        f"A {_names(rules.forced, 'or')} in your hand or UP must be played as soon as it fits"
        f"{', the lowest first' if len(rules.forced) > 1 else ''}."
    )


def _wilds(rules: Rules) -> str:
    if not rules.faces[-1].is_wild:
        return ""
    but = f" but {_names(rules.wild_never, 'or')}" if rules.wild_never else ""
    if rules.wild_needs_cover:
        return (
            f"A Wild stands for any value{but}. It goes on a started pile, and in the same move "
            "you cover it with the natural card that comes next."
        )
    return f"A Wild stands for any value{but}, and may be left on top of a pile."


def _complete(rules: Rules) -> str:
    fate = "is shuffled into the draw pile" if rules.completed_piles == "draw" else "is discarded"
    text = f"A pile that reaches {rules.complete_at} {fate}."
    if rules.malice:
        text += (
            f" Then comes malice: name {'any' if rules.malice_on_self else 'another'} player, and "
            "the top card of the draw pile goes unseen under their stack."
        )
    if rules.empty_draw == "end":
        is_won = rules.exhausted_winner == "fewest"
        how = ", and the smallest stack wins" if is_won else " with no winner"
        return f"{text} If a card is needed from an empty draw pile, the game ends{how}."
    return f"{text} When the draw pile runs out, the discards are shuffled to replace it."


def _spites(rules: Rules) -> str:
    effects = [f"{card}: {SPITES[card].does}" for card in rules.faces if card.is_spite]
    if not effects:
        return ""
    return (
        "A Spite card is a Wild that can instead be played from the hand for its effect, on your "
        f"turn or before any move of an opponent ({'; '.join(effects)})."
    )


def _endings(rules: Rules) -> str:
    reshuffles = ""
    if rules.reshuffle_limit and rules.empty_draw == "reshuffle":
        reshuffles = f"at reshuffle {rules.reshuffle_limit} since an UP card was last played, "
    return (
        f"A turn has at most {count(rules.moves_per_turn, 'move')}. The game stops after "
        f"{count(rules.stalemate_rounds, 'round')} of only showing hands, {reshuffles}"
        f"or after turn {rules.turn_limit}. Then the smallest stack wins, and a tie has no winner."
    )


def _points(rules: Rules) -> str:
    win, per_card = rules.points
    extra = f", and {per_card} for each card left in the other stacks" if per_card else ""
    return count(win, "point") + extra


def _scoring(rules: Rules) -> str:
    match = f" The first to {rules.match_to} wins the match." if rules.match_to else ""
    return f"The winner scores {_points(rules)}.{match}" if match or rules.points != (1, 0) else ""


def _either(condition: bool, yes: str = "yes", no: str = "no") -> str:
    return yes if condition else no


_FACTS: dict[str, Callable[[Rules], object]] = {
    "Most players": lambda rules: rules.max_players,
    "Partners": lambda rules: _either(rules.partners),
    "Deck": lambda rules: _deck(rules.deck),
    "Second deck": lambda rules: _deck(rules.second_deck),
    "A set of cards for each player": lambda rules: _either(rules.deck_per_player),
    "Stack": _stacks,
    "Opening hand": lambda rules: rules.opening_hand,
    "Hand": lambda rules: rules.hand_size,
    "Store piles": lambda rules: rules.store_piles,
    "The hand is filled": lambda rules: f"at the {rules.refill} of a turn",
    "A card is stored": lambda rules: _either(
        rules.store_order == "any", "on any card", "on the same value or one higher"
    ),
    "Build piles": _builds,
    "A pile is complete at": lambda rules: rules.complete_at,
    "Who starts": lambda rules: _either(
        rules.starter == "first", "the first seat", "the highest UP card"
    ),
    "Forced cards": lambda rules: _names(rules.forced),
    "Cards that cannot be stored": _red,
    "A Wild needs a cover": lambda rules: _either(rules.wild_needs_cover),
    "A Wild cannot stand for": lambda rules: _names(rules.wild_never, "or"),
    "Malice": lambda rules: _either(rules.malice),
    "Malice on yourself": lambda rules: _either(rules.malice_on_self),
    "If the cards run out": lambda rules: _either(
        rules.exhausted_winner == "fewest", "the smallest stack wins", "nobody wins"
    ),
    "Complete piles go to": lambda rules: f"the {rules.completed_piles} pile",
    "An empty draw pile": lambda rules: _either(
        rules.empty_draw == "end", "ends the game", "is refilled"
    ),
    "Most moves in a turn": lambda rules: rules.moves_per_turn,
    "Rounds to a stalemate": lambda rules: rules.stalemate_rounds,
    "Reshuffles to a stalemate": lambda rules: rules.reshuffle_limit or "no limit",
    "Most turns": lambda rules: rules.turn_limit,
    "A win scores": _points,
    "The match goes to": lambda rules: rules.match_to or "no end",
}
