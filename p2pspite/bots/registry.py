"""Which bots there are. Other people's plugins are imported only in child processes."""

import os
import re
import shutil
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from itertools import count
from pathlib import Path

from p2pspite.bots.entry import CONFINED, LOAD_LIMIT, MAX_SOURCE, BotEntry, Confinement
from p2pspite.bots.faults import Fault, FaultKind, log_path, write_log
from p2pspite.bots.loading import builtin_classes, described
from p2pspite.bots.plugins import BUILTIN, PROGRAM, Plugin, installed_plugins, plugins_at
from p2pspite.bots.spec import BOT_NAME, MAX_LABEL, Spec, read_spec
from p2pspite.common.errors import UsageError
from p2pspite.common.levels import bot_for
from p2pspite.common.text import clean, did_you_mean, listed
from p2pspite.storage.home import home

# A plugin may have had one of these names before it was built in, and keeps it.
LATER_NAMES = ("casual", "steady")

# Each bot, with the settings that it takes. None stands for any.
_Offers = dict[BotEntry, dict[str, bool] | None]


@dataclass
class Registry:
    """The bots that can be played, by name.

    `get` takes only a name, and loads nothing. A spec must come from this machine's user.
    """

    load_limit: float = LOAD_LIMIT
    confinement: Confinement = CONFINED
    entries: dict[str, BotEntry] = field(default_factory=dict)
    warnings: list[str] = field(default_factory=list)
    _settings: _Offers = field(default_factory=dict)

    def get(self, name: str) -> BotEntry:
        if entry := self.find(name):
            return entry
        shown = clean(name, 60)
        problem = f"There is no bot called `{shown}`. {did_you_mean(shown.lower(), self.entries)}"
        if os.path.isdir(name):  # noqa: PTH112 - these never raise
            problem += f" For that folder, write `./{shown}`."
        elif os.path.isfile(name):  # noqa: PTH113
            problem += f" For a program, write its command, as in `cmd:node {shown}`."
        problem = " ".join(problem.split())
        raise UsageError(
            f"{problem} Choose from {', '.join(self.entries)}, "
            "name a file such as ./rook.py, or load yours with --plugins PATH."
        )

    def find(self, name: str) -> BotEntry | None:
        wanted = name.strip().casefold()
        found = (bot for bot in self.entries.values() if bot.name.casefold() == wanted)
        return self.entries.get(name) or next(found, None)

    def resolve(self, text: str) -> BotEntry:
        """The bot that a spec names, under its label or else the spec itself."""
        spec = read_spec(text)
        named = Registry(entries={name: bot for name, bot in self.entries.items() if not bot.spec})
        if spec.command:
            base = self._program(spec)
        elif found := named.find(spec.target) or named.find(bot_for(spec.target)):
            if spec.text == spec.target:
                return found
            base = found
        else:
            base = self._only_bot_at(spec.target) if spec.is_path else named.get(spec.target)
        self._check_options(base, spec)
        name = spec.label or clean(spec.text, MAX_SOURCE)
        return replace(base, name=name, spec=spec.text, folder=str(Path.cwd()))

    def fractional_settings(self, bot: BotEntry) -> set[str]:
        """Those that its `__init__` shows to be floats."""
        offered = replace(bot, name=bot.offered, spec="", folder=None)
        return {name for name, is_float in (self._settings.get(offered) or {}).items() if is_float}

    def admit(self, text: str, *, is_public: bool = True) -> str:
        """Gives a name under which `get` finds the bot from now on.

        A public name is one that other players see, so it shows no path or command.
        """
        known = (bot for bot in self.entries.values() if bot.spec and bot.spec == text.strip())
        if entry := next((b for b in known if not is_public or _is_showable(b.name)), None):
            return entry.name
        is_name = BOT_NAME.fullmatch(text.strip())
        if entry := self.entries.get(text) or (is_name and self.find(bot_for(text))):
            return entry.name
        entry = self.resolve(text)
        wanted = entry.name if not is_public or _is_showable(entry.name) else entry.offered
        names = (f"{wanted}.{number}" if number > 1 else wanted for number in count(1))
        name = next(name for name in names if not self.find(name))
        self.entries[name] = replace(entry, name=name)
        return name

    def restore(self, stored: Iterable[object]) -> None:
        """Add a resumed game's bots. A plain name gives way to a plugin that has it now."""
        for entry in map(BotEntry.from_stored, stored):
            holder = self.find(entry.name)
            if entry.spec or not holder:
                self.entries.pop(holder.name if holder else "", None)
                limit = max(entry.load_limit, self.load_limit)
                entry = replace(entry, load_limit=limit, confinement=self.confinement)
                self.entries[entry.name] = entry

    def add_plugins(self, paths: Sequence[Path]) -> None:
        """Those of the paths, the data folder and installed packages."""
        warnings = self.warnings
        plugins: list[Plugin] = []
        for path in paths:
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
                answers = list(pool.map(self._offers_of, plugins))
            for plugin, offers in zip(plugins, answers, strict=True):
                if isinstance(offers, str):
                    warnings.append(f"Plugin {plugin.source} is skipped: {offers}")
                else:
                    self._add(offers)
        self.warnings = [clean(warning, MAX_SOURCE) for warning in warnings]

    def _add(self, offers: _Offers) -> None:
        self._settings |= offers
        for entry in offers:
            holder = self.find(entry.name)
            if holder and holder.builtin and holder.name in LATER_NAMES:
                del self.entries[holder.name]
                self.entries[entry.name] = entry
            elif holder:
                self.warnings.append(
                    f"Bot `{entry.name}` of plugin {entry.plugin.source} is skipped: "
                    f"the name is taken ({holder.source}). Give it another, or name it by its path."
                )
            else:
                self.entries[entry.name] = entry

    def _only_bot_at(self, path: str) -> BotEntry:
        problems: list[str] = []
        found: _Offers = {}
        for plugin in plugins_at(Path(path), problems):
            if isinstance(offers := self._offers_of(plugin), str):
                problems.append(f"Plugin {plugin.source} cannot be used: {offers}")
            else:
                found |= offers
        if problems:
            raise UsageError(clean(problems[0], MAX_SOURCE))
        if len(found) != 1:
            names = f" ({listed([bot.name for bot in found])})" if found else ""
            raise UsageError(
                f"{clean(path)} has {len(found)} bots{names}, and a path stands for exactly one. "
                "To choose among several, load them with --plugins and give a name."
            )
        self._settings |= found
        return next(iter(found))

    def _program(self, spec: Spec) -> BotEntry:
        if not shutil.which(spec.command[0]):
            raise UsageError(
                f"Cannot run `{clean(spec.command[0])}`: no such program, or it may not be run. "
                "Install it, or give its path, as in `cmd:./bot` or `cmd:node bot.js`."
            )
        files = [word for word in spec.command if os.path.isfile(word)]  # noqa: PTH113 - as above
        name = re.sub(r"[^\w.+-]", "", Path((files or spec.command[:1])[-1]).stem)[:MAX_LABEL]
        code = tuple(str(Path(file).absolute()) for file in files)
        name = name or "program"
        return replace(self._blank(PROGRAM), name=name, listens=True, offered=name, code=code)

    def _blank(self, plugin: Plugin) -> BotEntry:
        blank = BotEntry("plugins", plugin, False, "", load_limit=self.load_limit)
        return replace(blank, confinement=self.confinement)

    def _offers_of(self, plugin: Plugin) -> _Offers | str:
        return offers_in(self._blank(plugin))

    def _check_options(self, entry: BotEntry, spec: Spec) -> None:
        taken = self._settings.get(entry)
        for key, value in spec.options.items():
            if isinstance(value, str) and re.fullmatch(r"True|False|None|-?\.\d+", value):
                self.warnings.append(
                    f"`{key}={value}` gives the bot text. JSON has true, false, null and 0.5."
                )
            if taken is not None and key not in taken:
                advice = f"It takes {listed([*taken])}." if taken else "It takes none."
                raise UsageError(
                    f"`{entry.name}` has no setting `{clean(key, 40)}`. {clean(advice)} "
                    "A bot's settings are the keywords of its `__init__`."
                )


def builtin_bots(load_limit: float = LOAD_LIMIT, confinement: Confinement = CONFINED) -> Registry:
    registry = Registry(load_limit, confinement)
    offers = described(builtin_classes()).items()
    registry._add(
        {
            BotEntry(name, BUILTIN, hears, name, confinement=confinement): taken
            for name, (hears, taken) in offers
        }
    )
    return registry


def load_bots(
    plugin_paths: Sequence[Path] = (),
    load_limit: float = LOAD_LIMIT,
    confinement: Confinement = CONFINED,
) -> Registry:
    """The built-in bots, and then those of plugins."""
    registry = builtin_bots(load_limit, confinement)
    registry.add_plugins(plugin_paths)
    return registry


def _is_showable(name: str) -> bool:
    return len(name) <= MAX_LABEL and not re.search(r"(?i)^cmd:|^[.~]|[/\\]", name)


def offers_in(blank: BotEntry) -> _Offers | str:
    """The bots of that entry's plugin, with its limits. Or else why it has none."""
    import msgspec

    from p2pspite.bots.confinement import own_among
    from p2pspite.bots.process import offers_of

    try:
        answer = offers_of(blank)
        bots = msgspec.convert(answer["bots"], dict[str, tuple[bool, dict[str, bool] | None]])
        code = msgspec.convert(answer["code"], tuple[str, ...])
    except Fault as fault:
        if fault.kind is FaultKind.ILLEGAL:
            return fault.summary
        write_log(blank.name, f"{blank.plugin.source} {fault.summary}\n{fault.detail}\n")
        return f"while loading, it {fault.summary}. See {log_path(blank.name)}"
    except (msgspec.ValidationError, KeyError, TypeError):
        return "it did not list its bots."
    if not all(map(BOT_NAME.fullmatch, bots)):
        return "it did not list its bots."
    if blank.plugin.root and not blank.confinement.trust:
        code = tuple(own_among(code, blank))
    return {
        replace(blank, name=name, listens=listens, offered=name, code=code): taken
        for name, (listens, taken) in bots.items()
    }
