"""Which bots there are. Other people's plugins are imported only in child processes."""

import os
from collections.abc import Iterable, Sequence
from dataclasses import astuple, dataclass, field
from pathlib import Path
from typing import Any

from p2pspite.bots.faults import Fault, FaultKind, log_path, write_log
from p2pspite.bots.hook import BOT_NAME, listeners
from p2pspite.bots.plugins import BUILTIN, Plugin, installed_plugins, plugins_at
from p2pspite.common.errors import SpiteError, UsageError
from p2pspite.common.text import clean, did_you_mean
from p2pspite.storage.home import home

_MAX_WARNING = 1000


@dataclass(frozen=True)
class BotEntry:
    name: str
    plugin: Plugin
    listens: bool  # whether it defines `observe`

    @property
    def source(self) -> str:
        return clean(self.plugin.source, _MAX_WARNING)

    @property
    def builtin(self) -> bool:
        return self.plugin == BUILTIN

    def stored(self) -> list[Any]:
        """Plain data from which a resumed game can seat this bot again."""
        source, target, root = astuple(self.plugin)
        return [self.name, self.listens, source, target, root and str(root)]

    @staticmethod
    def from_stored(data: object) -> "BotEntry":
        match data:
            case [str(name), bool(listens), str(source), str(target), str() | None as root]:
                return BotEntry(name, Plugin(source, target, Path(root) if root else None), listens)
        raise SpiteError("The saved game is damaged. Start afresh with `p2pspite play --new`.")


@dataclass
class Registry:
    entries: dict[str, BotEntry] = field(default_factory=dict)
    warnings: list[str] = field(default_factory=list)

    def get(self, name: str) -> BotEntry:
        if entry := self.find(name):
            return entry
        shown = clean(name, 60)
        problem = f"There is no bot called `{shown}`. {did_you_mean(shown.lower(), self.entries)}"
        raise UsageError(
            f"{problem.rstrip()} Choose from {', '.join(self.entries)}, "
            "or load yours with --plugins PATH."
        )

    def find(self, name: str) -> BotEntry | None:
        wanted = name.strip().casefold()
        return next((bot for bot in self.entries.values() if bot.name.casefold() == wanted), None)

    def with_fallbacks(self, bots: Iterable[BotEntry]) -> "Registry":
        """These bots too, unless their names are taken."""
        missing = {bot.name: bot for bot in bots if not self.find(bot.name)}
        return Registry(self.entries | missing, self.warnings)

    def _add(self, plugin: Plugin, offers: dict[str, bool]) -> None:
        for name, listens in offers.items():
            if holder := self.find(name):
                self.warnings.append(
                    f"Bot `{name}` of plugin {plugin.source} is skipped: "
                    f"the name is taken ({holder.source}). Give it another."
                )
            else:
                self.entries[name] = BotEntry(name, plugin, listens)


def load_bots(plugin_paths: Sequence[Path] = ()) -> Registry:
    """Built-in bots, then those of the paths, the data folder and installed packages."""
    registry = Registry()
    registry._add(BUILTIN, listeners(BUILTIN))
    warnings = registry.warnings
    plugins: list[Plugin] = []
    for path in plugin_paths:
        plugins += (found := plugins_at(path, warnings))
        if not found:
            warnings.append(f"There is no plugin in {path}.")
    if os.path.isdir(dropped := home() / "plugins"):  # noqa: PTH112 - this one never raises
        try:
            plugins += plugins_at(dropped, warnings)
        except UsageError as error:
            warnings.append(str(error))
    if plugins := list(dict.fromkeys(plugins + installed_plugins(warnings))):
        from concurrent.futures import ThreadPoolExecutor

        with ThreadPoolExecutor() as pool:
            for plugin, offers in zip(plugins, pool.map(_offers, plugins), strict=True):
                if isinstance(offers, str):
                    warnings.append(f"Plugin {plugin.source} is skipped: {offers}")
                else:
                    registry._add(plugin, offers)
    registry.warnings = [clean(warning, _MAX_WARNING) for warning in warnings]
    return registry


def _offers(plugin: Plugin) -> dict[str, bool] | str:
    """The plugin's bots and whether each listens, or else why it has none."""
    from p2pspite.bots.process import ask_once

    try:
        offers = ask_once(plugin, "offers")
    except Fault as fault:
        if fault.kind is FaultKind.ILLEGAL:
            return fault.summary
        write_log("plugins", f"{plugin.source} {fault.summary}\n{fault.detail}\n")
        return f"while loading, it {fault.summary}. See {log_path('plugins')}"
    if type(offers) is not dict or not all(map(BOT_NAME.fullmatch, offers)):
        return "it did not list its bots."
    return {name: bool(listens) for name, listens in offers.items()}
