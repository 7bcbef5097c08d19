"""A searching bot: it guesses the hidden cards, and tries each move on every guess."""

from p2pspite import Bot, Game, Kind, Move, View, Zone, hookimpl

GUESSES = 3


class Lookahead(Bot):
    def choose(self, view: View) -> Move:
        if len(view.legal) == 1:
            return view.legal[0]
        guesses = [view.sample(self.rng) for _ in range(GUESSES)]
        return max(view.legal, key=lambda move: sum(self.worth(g, move) for g in guesses))

    def worth(self, guess: Game, move: Move) -> float:
        """Make the move, play on to the end of the next turn, and compare the stacks."""
        game, me = guess.copy(), guess.to_act
        game.apply(move)
        while not game.result and game.turn <= guess.turn + 1:
            game.apply(max(game.legal_moves(), key=eagerness))
        view = game.view(me)
        lead = min(len(other.stack) for other in view.opponents) - view.stack_size
        # Between equal leads, prefer room to draw, and few covered cards.
        return lead - len(view.hand) / 20 - sum(len(pile) ** 2 for pile in view.stores) / 500


def eagerness(move: Move) -> tuple[bool, bool]:
    """The UP card first, then any other card that builds."""
    from_stack = any(place and place.zone is Zone.UP for place in (move.source, move.cover))
    return from_stack, move.kind is Kind.PLAY


@hookimpl
def p2pspite_bots() -> dict[str, type[Bot]]:
    return {"lookahead": Lookahead}
