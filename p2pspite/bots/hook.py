"""Importing a plugin and calling its hook. This runs the plugin's code."""

import inspect
import pkgutil
import re
import sys
from functools import cache
from importlib import machinery, util

import pluggy

from p2pspite.bots.api import Bot
from p2pspite.bots.plugins import GROUP, BadPlugin, Plugin
from p2pspite.common.text import MAX_NAME

MAX_BOTS = 200
BOT_NAME = re.compile(rf"\w[\w.+-]{{0,{2 * MAX_NAME - 1}}}")


class _Specification:
    @pluggy.HookspecMarker(GROUP)
    def p2pspite_bots(self) -> None:
        """Give a dict of Bot classes, by the names that people type."""


@cache
def bot_classes(plugin: Plugin) -> dict[str, type[Bot]]:
    manager = pluggy.PluginManager(GROUP)
    manager.add_hookspecs(_Specification)
    try:
        manager.register(import_plugin(plugin), name=plugin.target)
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
    for name, offered in offers[0].items():
        _check(name, offered)
    return dict(offers[0])


def listeners(plugin: Plugin) -> dict[str, bool]:
    """For each of the plugin's bots, whether it wants events."""
    return {name: bot.observe is not Bot.observe for name, bot in bot_classes(plugin).items()}


@cache
def import_plugin(plugin: Plugin) -> object:
    if plugin.root is None:
        return pkgutil.resolve_name(plugin.target)
    if not plugin.is_file:
        sys.path.insert(0, str(plugin.root))
        return pkgutil.resolve_name(plugin.target)
    # Last on the path and under another name, so that a file called random.py hides nothing.
    sys.path.append(str(plugin.root))
    name = f"p2pspite_plugin_{plugin.target[:-3].replace('.', '_')}"
    loader = machinery.SourceFileLoader(name, str(plugin.root / plugin.target))
    spec = util.spec_from_loader(name, loader)
    assert spec
    sys.modules[name] = module = util.module_from_spec(spec)
    loader.exec_module(module)
    return module


def _check(name: object, offered: object) -> None:
    if not isinstance(name, str) or not BOT_NAME.fullmatch(name):
        raise BadPlugin(
            f"{name!r} cannot be a bot's name. "
            f"Use up to {2 * MAX_NAME} letters, digits, dashes and underscores."
        )
    if not (isinstance(offered, type) and issubclass(offered, Bot)):
        raise BadPlugin(f"`{name}` must be a subclass of Bot: the class itself, with no brackets.")
    if inspect.isabstract(offered):
        missing = ", ".join(sorted(offered.__abstractmethods__))
        raise BadPlugin(f"`{name}` needs a method called `{missing}`.")
