"""A bot that never plays its UP card, so that the turn limit sets a game's length."""

from p2pspite import Bot, Kind, Move, View, Zone, hookimpl


class Dawdler(Bot):
    def choose(self, view: View) -> Move:
        return max(view.legal, key=lambda move: self.rank(view, move))

    def rank(self, view: View, move: Move) -> tuple[int, float]:
        """Store piles are played off first and kept even, so that the cards keep going round."""
        if move.kind is Kind.PLAY:
            return {Zone.STORE: 3, Zone.HAND: 2, Zone.UP: -1}[move.source.zone], self.rng.random()
        return 0, self.rng.random() - len(view.stores[move.pile])


@hookimpl
def p2pspite_bots() -> dict[str, type[Bot]]:
    return {"dawdler": Dawdler}
