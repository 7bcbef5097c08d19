"""The bots that come with the game, offered through the same hook as any plugin."""

from p2pspite.bots.api import Bot, hookimpl


@hookimpl
def p2pspite_bots() -> dict[str, type[Bot]]:
    from p2pspite.bots.builtin.greedy import Greedy
    from p2pspite.bots.builtin.learners import Casual, Steady
    from p2pspite.bots.builtin.planner import Planner
    from p2pspite.bots.builtin.search import Search
    from p2pspite.bots.builtin.uniform import Uniform

    return {
        "random": Uniform,
        "greedy": Greedy,
        "casual": Casual,
        "steady": Steady,
        "planner": Planner,
        "search": Search,
    }
