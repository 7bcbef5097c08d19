"""The `random` bot."""

from p2pspite.bots.api import Bot
from p2pspite.rules import Move, View


class Uniform(Bot):
    """Picks any legal move, each as likely as the next."""

    def choose(self, view: View) -> Move:
        return self.rng.choice(view.legal)
