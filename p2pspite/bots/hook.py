"""Calling a plugin's hook, and checking what it offers."""

import inspect

import pluggy

from p2pspite.bots.api import Bot
from p2pspite.bots.plugins import GROUP, BadPlugin
from p2pspite.bots.spec import BOT_NAME, MAX_LABEL

MAX_BOTS = 200


class _Specification:
    @pluggy.HookspecMarker(GROUP)
    def p2pspite_bots(self) -> None:
        """Give a dict of Bot classes, by the names that people type."""


def bot_classes(module: object, name: str) -> dict[str, type[Bot]]:
    manager = pluggy.PluginManager(GROUP)
    manager.add_hookspecs(_Specification)
    try:
        manager.register(module, name=name)
        manager.check_pending()
    except pluggy.PluginValidationError as error:
        reason = str(error).splitlines()[0].partition(" in plugin <")[0]
        raise BadPlugin(f"{reason}. The hook is `def p2pspite_bots():`.") from None
    if not manager.hook.p2pspite_bots.get_hookimpls():
        raise BadPlugin(
            "it has no `p2pspite_bots` function marked with `@hookimpl`. "
            "If it is only a helper, start its name with an underscore."
        )
    offers = manager.hook.p2pspite_bots()
    if len(offers) != 1 or not isinstance(offers[0], dict) or len(offers[0]) > MAX_BOTS:
        raise BadPlugin(
            f"`p2pspite_bots` must return a dict of at most {MAX_BOTS} bots, "
            'such as {"first": First}.'
        )
    for offered_as, offered in offers[0].items():
        check_offer(offered_as, offered)
    return dict(offers[0])


def check_offer(name: object, offered: object) -> None:
    if not isinstance(name, str) or not BOT_NAME.fullmatch(name):
        raise BadPlugin(
            f"{name!r} cannot be a bot's name. "
            f"Use up to {MAX_LABEL} letters, digits, dashes and underscores."
        )
    if not (isinstance(offered, type) and issubclass(offered, Bot)):
        raise BadPlugin(f"`{name}` must be a subclass of Bot: the class itself, with no brackets.")
    if inspect.isabstract(offered):
        missing = ", ".join(sorted(offered.__abstractmethods__))
        raise BadPlugin(f"`{name}` needs a method called `{missing}`.")


def listens(bot: type[Bot]) -> bool:
    return bot.observe is not Bot.observe


def settings_of(bot: type[Bot]) -> dict[str, bool] | None:
    """Its `__init__`'s keywords after `rng`, and whether each is a float. None if it takes any."""
    try:
        parameters = list(inspect.signature(bot.__init__).parameters.values())
    except (TypeError, ValueError):
        return None
    if any(each.kind is each.VAR_KEYWORD for each in parameters):
        return None
    return {
        each.name: isinstance(each.default, float) or each.annotation in (float, "float")
        for each in parameters[2:]
        if each.kind is not each.VAR_POSITIONAL
    }
