"""Importing a plugin into this process, and making its bots. This runs the plugin's code."""

import importlib
import pkgutil
import random
import sys
from collections.abc import Callable
from functools import cache, wraps
from importlib import machinery, util
from typing import Any

from p2pspite.bots import builtin
from p2pspite.bots.api import Bot
from p2pspite.bots.entry import BotEntry
from p2pspite.bots.file_use import FileUse, Stamps
from p2pspite.bots.hook import bot_classes, listens, settings_of
from p2pspite.bots.module_space import ModuleSpace, place_of
from p2pspite.bots.plugins import BUILTIN, Plugin


class LoadedPlugin:
    """A fresh copy of a plugin. Its code must run inside `with`, as that of `kept_apart` does."""

    def __init__(self, plugin: Plugin, *, is_alone: bool = False) -> None:
        """One that is alone in its process stays inside for good."""
        self._plugin = plugin
        self._space = plugin.root and ModuleSpace(
            plugin.root, None if plugin.is_file else plugin.top
        )
        self._use = FileUse()
        self._depth = 0
        self._noted: set[str] = set()
        importlib.invalidate_caches()
        if is_alone:
            self.__enter__()
        with self:
            self.classes = bot_classes(_import(plugin), plugin.target)

    def __enter__(self) -> None:
        self._depth += 1
        if self._depth == 1:
            if self._space:
                self._space.__enter__()
            self._use.__enter__()

    def __exit__(self, *_: object) -> None:
        self._depth -= 1
        if not self._depth:
            self._use.__exit__()
            if self._space:
                self._space.__exit__()

    def files_read(self) -> Stamps:
        """Those that are new, or have changed, since the last call."""
        if self._space:
            if self._depth:
                self._space.take_stock()
            for name in self._space.modules.keys() - self._noted:
                self._noted.add(name)
                self._use.note(getattr(self._space.modules[name], "__file__", None) or "")
        return self._use.take_news()

    def code(self) -> list[str]:
        """The plugin's own file or package, then whatever it has imported from beside that."""
        if not self._space:
            return [str(place_of(sys.modules[self._plugin.top]))]
        places = (place_of(module) for _, module in sorted(self._space.modules.items()))
        return [str(place) for place in places if place.parent == self._plugin.root]

    def kept_apart(self, name: str) -> type[Bot]:
        """The bot's class, made to call its code inside `with`."""
        plain = self.classes[name]

        def inside(method: Callable[..., Any]) -> Callable[..., Any]:
            @wraps(method)
            def call(*arguments: Any, **keywords: Any) -> Any:
                with self:
                    return method(*arguments, **keywords)

            return call

        methods = ("__init__", "choose", "observe") if listens(plain) else ("__init__", "choose")
        members = {name: inside(getattr(plain, name)) for name in methods}
        return type(plain.__name__, (plain,), {"__module__": plain.__module__, **members})


@cache
def builtin_classes() -> dict[str, type[Bot]]:
    return bot_classes(builtin, BUILTIN.target)


def described(classes: dict[str, type[Bot]]) -> dict[str, tuple[bool, dict[str, bool] | None]]:
    """For each bot, whether it wants events, and its settings."""
    return {name: (listens(bot), settings_of(bot)) for name, bot in classes.items()}


def maker_of(bot: type[Bot], entry: BotEntry, time_limit: float) -> Callable[[random.Random], Bot]:
    # A bot may have used the name `time_limit` for something of its own.
    takes_limit = next(kind for kind in bot.__mro__ if "time_limit" in vars(kind)) is Bot

    def make(rng: random.Random) -> Bot:
        options = entry.options  # afresh, in case the bot changes a list among them
        new: Any = bot.__new__
        made: Bot = new(bot, rng, **options)
        if takes_limit:
            vars(made)["time_limit"] = time_limit
        bot.__init__(made, rng, **options)
        return made

    return make


def _import(plugin: Plugin) -> object:
    if not plugin.is_file and plugin.target == plugin.top:
        return importlib.import_module(plugin.target)  # a folder's name may be no identifier
    if plugin.root is None or not plugin.is_file:
        return pkgutil.resolve_name(plugin.target)
    name = f"p2pspite_plugin_{plugin.target[:-3].replace('.', '_')}"
    loader = machinery.SourceFileLoader(name, str(plugin.root / plugin.target))
    spec = util.spec_from_loader(name, loader)
    assert spec
    sys.modules[name] = module = util.module_from_spec(spec)
    loader.exec_module(module)
    return module
