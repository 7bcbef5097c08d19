"""A run's results, as JSON and for a person."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from p2pspite.arena.elo import ratings
from p2pspite.arena.intervals import win_rate
from p2pspite.arena.match import Match
from p2pspite.arena.sprt import BOUND, Sprt
from p2pspite.arena.tally import Tally
from p2pspite.bots.faults import log_path
from p2pspite.bots.guard import TIME_LIMIT
from p2pspite.system.processes import as_typed


def results(match: Match, tally: Tally, sprt: Sprt | None) -> dict[str, Any]:
    bots = []
    for index, (entry, totals) in enumerate(zip(match.bots, tally.bots, strict=True)):
        rate = win_rate(tally.wins_of(index))
        bots.append(
            {
                "name": entry.name,
                "games": rate.games,
                "wins": rate.wins,
                "win_rate": rate.rate,
                "interval": [rate.low, rate.high],
                "faults": totals.faults,
                "seconds_per_move": totals.seconds / max(1, totals.moves),
            }
        )
    if match.round_robin:
        for bot, rating in zip(bots, ratings(len(bots), tally.pairs()), strict=True):
            bot |= {"elo": rating.elo, "elo_error": rating.error}
    found = {
        "games": tally.games,
        "draws": tally.draws,
        "decisions": tally.decisions,
        "seconds": tally.seconds,
        "seed": match.seed,
        "bots": bots,
    }
    if sprt:
        scores = tally.pairs()[0, 1]
        found["sprt"] = {
            "verdict": sprt.verdict(scores),
            "elo": [sprt.low, sprt.high],
            "llr": sprt.log_ratio(scores),
        }
    return found


def standing(match: Match, tally: Tally, sprt: Sprt | None) -> str:
    """A few words for the progress bar."""
    words = f"{match.bots[0].name} {win_rate(tally.wins_of(0)).rate:.1%}"
    if sprt:
        words += f", LLR {sprt.log_ratio(tally.pairs()[0, 1]):+.2f} (stops at ±{BOUND:.2f})"
    if faults := sum(bot.faults for bot in tally.bots):
        words += f", {faults} faults"
    return words


def summary(match: Match, tally: Tally, sprt: Sprt | None) -> str:
    found = results(match, tally, sprt)
    bots = sorted(found["bots"], key=lambda bot: -bot.get("elo", 0))
    rows = [["bot", "wins", "win rate", "95% interval", "per move", "faults"]]
    rows[0] += ["Elo"] * match.round_robin
    for bot in bots:
        low, high = bot["interval"]
        row = [bot["name"], f"{bot['wins']}/{bot['games']}", f"{bot['win_rate']:.1%}"]
        row += [f"{low:.1%} to {high:.1%}", f"{bot['seconds_per_move'] * 1000:.3f} ms"]
        row.append(str(bot["faults"]))
        if match.round_robin:
            row.append(f"{bot['elo']:+.0f} ± {bot['elo_error']:.0f}")
        rows.append(row)
    lines = [
        f"Rules {match.rules.name}, seed {match.seed}. Games: {tally.games}, draws: {tally.draws}, "
        f"decisions: {tally.decisions}, in {tally.seconds:.1f} s.",
        "",
        *_aligned(rows),
    ]
    if len(match.bots) == 2:
        first, second = (bot.name for bot in match.bots)
        elo, error = ratings(2, tally.pairs())[0]
        lines += ["", f"{first} against {second}: {2 * elo:+.0f} ± {2 * error:.0f} Elo."]
        if sprt:
            lines.append(_verdict(found["sprt"]["verdict"], first, sprt))
    return "\n".join(lines)


def fault_notes(match: Match, tally: Tally, rules: str | None, plugins: Sequence[Path]) -> str:
    return "".join(
        f"\n{entry.name} has faults. In game {totals.first_fault_game} it {totals.first_fault}\n"
        f"  Log: {log_path(entry.name)}\n"
        f"  Reproduce: {command_for(match, totals.first_fault_game, rules, plugins)}\n"
        for entry, totals in zip(match.bots, tally.bots, strict=True)
        if totals.faults
    )


def command_for(match: Match, game: int, rules: str | None, plugins: Sequence[Path]) -> str:
    """The command that plays one game of a match again, and saves it."""
    words = ["p2pspite", "arena", *(bot.name for bot in match.bots)]
    words += ["--round-robin"] * match.round_robin
    if rules:
        words += ["--rules", rules]
    if match.time_limit != TIME_LIMIT:
        words += ["--time-limit", f"{match.time_limit:g}"]
    for path in plugins:
        words += ["--plugins", str(path)]
    return as_typed([*words, "--seed", str(match.seed), "--save", str(game)])


def _verdict(verdict: str, name: str, sprt: Sprt) -> str:
    low, high = f"{sprt.low:+g}", f"{sprt.high:+g}"
    return {
        "better": f"SPRT: {name} is better: its lead is above {low} Elo.",
        "not better": f"SPRT: {name} is not better: its lead is below {high} Elo.",
        "undecided": f"SPRT: undecided between {low} and {high} Elo. Allow more --games.",
    }[verdict]


def _aligned(rows: list[list[str]]) -> list[str]:
    first, *widths = (max(map(len, column)) for column in zip(*rows, strict=True))
    return ["  ".join([name.ljust(first), *map(str.rjust, rest, widths)]) for name, *rest in rows]
