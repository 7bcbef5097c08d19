"""A searching bot: it guesses the hidden cards, and tries each move on every guess."""

from p2pspite import Bot, Game, Kind, Move, View, hookimpl

GUESSES = 3


class Lookahead(Bot):
    def choose(self, view: View) -> Move:
        if len(view.legal) == 1:
            return view.legal[0]
        guesses = [view.sample(self.rng) for _ in range(GUESSES)]
        return max(view.legal, key=lambda move: sum(self.worth(g, move) for g in guesses))

    def worth(self, guess: Game, move: Move) -> float:
        """Make the move, play the turn out, and see how the stacks stand."""
        game, me = guess.copy(), guess.to_act
        game.apply(move)
        while not game.result and game.turn == guess.turn:
            plays = [m for m in game.legal_moves() if m.kind is Kind.PLAY]
            game.apply(self.rng.choice(plays) if plays else game.legal_moves()[0])
        view = game.view(me)
        lead = min(len(other.stack) for other in view.opponents) - view.stack_size
        # Between equal leads, keep few cards stored: a covered card is out of reach.
        return lead - sum(len(pile) ** 2 for pile in view.stores) / 1000


@hookimpl
def p2pspite_bots() -> dict[str, type[Bot]]:
    return {"lookahead": Lookahead}
