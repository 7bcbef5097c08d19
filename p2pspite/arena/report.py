"""A run's results, as JSON and for a person."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from p2pspite.arena.elo import lead_in_words, ratings
from p2pspite.arena.intervals import margin, win_rate
from p2pspite.arena.intervals import totals as totals_of
from p2pspite.arena.match import Match
from p2pspite.arena.sprt import BOUND, Sprt
from p2pspite.arena.tally import Loss, Tally
from p2pspite.bots.api import TIME_LIMIT
from p2pspite.bots.confinement import TRUSTED_IN_WORDS, gaps_in_words
from p2pspite.bots.entry import LOAD_LIMIT, MEMORY
from p2pspite.bots.faults import log_path
from p2pspite.common.text import clean, count
from p2pspite.system.processes import as_typed

_WIDEST = 60
_GUESSABLE = 2**32


def results(match: Match, tally: Tally, sprt: Sprt | None) -> dict[str, Any]:
    bots = []
    for index, (entry, totals) in enumerate(zip(match.bots, tally.bots, strict=True)):
        rate = win_rate(scores := tally.wins_of(index))
        stack = match.rules.stack_for(match.seats) * (1 + match.rules.partners)
        lead = margin(totals, scores, match.rivals, stack)
        bots.append(
            {
                "name": entry.name,
                "games": rate.games,
                "wins": rate.wins,
                "win_rate": rate.rate,
                "interval": [rate.low, rate.high],
                "margin": lead.mean,
                "margin_interval": [lead.low, lead.high],
                "faults": totals.faults,
                "seconds_per_move": totals.seconds / max(1, totals.moves),
                "worst_losses": [
                    {"game": loss.game, "margin": loss.lead / match.rivals}
                    for loss in tally.losses_of(index)
                ],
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
        "endings": dict(sorted(tally.endings.items())),
        "worst_losses": bots[0]["worst_losses"],
        "confined": not (match.is_trusting or tally.gaps),
    }
    if match.is_in_pairs:
        found["even"] = not unevenness(match, tally)
        found["cross_table"] = cross_table(len(bots), tally)
    if sprt:
        scores = tally.pairs()[0, 1]
        found["sprt"] = {
            "verdict": sprt.verdict(scores),
            "elo": [sprt.low, sprt.high],
            "llr": sprt.log_ratio(scores),
        }
    return found


def ranking(match: Match, tally: Tally) -> list[dict[str, Any]]:
    """Each bot's results with its `index` and its `rank`, best first. Equals share a rank."""
    bots = results(match, tally, None)["bots"]
    scores = [round(bot.get("elo", bot["win_rate"]), 6) for bot in bots]
    ranks = [1 + sum(other > score for other in scores) for score in scores]
    order = sorted(range(len(bots)), key=ranks.__getitem__)
    return [{"name": "", "rank": ranks[n], **bots[n], "index": n} for n in order]


def cross_table(bots: int, tally: Tally) -> list[list[float | None]]:
    """The share of the points that each row's bot took from each column's."""
    table: list[list[float | None]] = [[None] * bots for _ in range(bots)]
    for (first, second), scores in tally.pairs().items():
        points, games = totals_of(scores)
        table[first][second], table[second][first] = points / games, 1 - points / games
    return table


def unevenness(match: Match, tally: Tally) -> str:
    """Why the pairs cannot be compared as equals, if they cannot."""
    if match.pairs:
        words = "Each pair's last deal was played from one seat only: use an even number of games."
        return words if match.games_per_pair % 2 else ""
    if not (match.is_in_pairs and tally.games % (cycle := match.games_in_a_cycle)):
        return ""
    unmet, enough = cycle // 2 - len(tally.pairs()), tally.games - tally.games % cycle + cycle
    how = f"{count(unmet, 'pair')} never met" if unmet else "the pairs did not all play as much"
    return f"The schedule is uneven: {how}. For a fair ranking, use --games {enough}."


def cautions(match: Match, tally: Tally) -> list[str]:
    """What a reader must know before believing the results."""
    lines = [unevenness(match, tally)]
    if match.is_trusting:
        lines.append(TRUSTED_IN_WORDS)
    elif tally.gaps:
        lines.append(gaps_in_words(tally.gaps))
    is_plugin = not all(bot.builtin for bot in match.bots)
    if match.pairs and is_plugin and abs(match.seed) < _GUESSABLE:
        lines.append("A bot could guess so small a seed, and know the deals. Leave out --seed.")
    return [*filter(None, lines)]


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
    order = sorted(range(len(match.bots)), key=lambda bot: -found["bots"][bot].get("elo", 0))
    rows = [["bot", "wins", "win rate", "95% interval", "margin", "ms a move", "faults"]]
    for bot in (found["bots"][index] for index in order):
        low, high = bot["interval"]
        reach = bot["margin_interval"][1] - bot["margin"]
        row = [clean(bot["name"], _WIDEST), f"{bot['wins']}/{bot['games']}"]
        row += [f"{bot['win_rate']:.1%}", f"{low:.1%} to {high:.1%}"]
        row += [f"{bot['margin']:+.2f} ±{reach:.2f}", f"{bot['seconds_per_move'] * 1000:.3f}"]
        rows.append([*row, str(bot["faults"])])
    endings = ", ".join(f"{reason} {games}" for reason, games in found["endings"].items())
    lines = [
        f"Rules {match.rules.name}, seed {match.seed}. Games: {tally.games}, draws: {tally.draws}, "
        f"decisions: {tally.decisions}, in {tally.seconds:.1f} s.",
        "",
        *aligned(rows),
        "",
        f"The margin is the mean lead in stack cards. Endings: {endings}.",
    ]
    for entry, totals in zip(match.bots, tally.bots, strict=True):
        if totals.faults:
            lines.append(
                f"{entry.name} had {count(totals.faults, 'fault')}. A fault loses the game."
            )
    if match.rules.partners:
        names = [clean(bot.name, _WIDEST) for bot in match.bots]
        teams = (" with ".join(names[n :: match.seats // 2]) for n in range(match.seats // 2))
        lines.append(f"Partners win together: {', '.join(teams)}.")
    lines += cautions(match, tally)
    if match.is_in_pairs and len(match.bots) > 2:
        lines += ["", *aligned(_cross_rows(found, order))]
    if len(match.bots) == 2:
        first, second = (bot.name for bot in match.bots)
        lines.append(f"{first} against {second}: {lead_in_words(tally.pairs()[0, 1])}.")
        if sprt:
            lines.append(_verdict(found["sprt"]["verdict"], first, sprt))
    return "\n".join(lines)


def _cross_rows(found: dict[str, Any], order: list[int]) -> list[list[str]]:
    table, has_elo = found["cross_table"], "elo" in found["bots"][0]
    columns = order if has_elo else order[:1]
    rows = [["points against", *(str(n + 1) for n in range(len(columns)))]]
    if has_elo:
        rows[0].append("Elo")
    for place, index in enumerate(order, 1):
        bot, shares = found["bots"][index], [table[index][other] for other in columns]
        row = [f"{place} {clean(bot['name'], _WIDEST)}"]
        row += ["-" if share is None else f"{share:.1%}" for share in shares]
        if has_elo:
            # A sweep limits a rating on one side only, which an error bar cannot show.
            met = {share for share in shares if share is not None}
            sweep = " (won all)" if met == {1} else " (lost all)" if met == {0} else ""
            elo = f"{bot['elo']:+.0f} ± {bot['elo_error']:.0f}{sweep}"
            row.append(elo if bot["games"] else "-")
        rows.append(row)
    return rows


def loss_notes(match: Match, paths: Mapping[Loss, Path]) -> str:
    lines = []
    for bot, entry in enumerate(match.bots):
        if losses := [loss for loss in paths if loss.bot == bot]:
            lines.append(f"\nThe worst {'losses' if losses[1:] else 'loss'} of {entry.name}:")
        for loss in losses:
            seat = match.seating(loss.game).index(bot) + 1
            command = as_typed(["p2pspite", "review", str(paths[loss]), "--seat", str(seat)])
            lines.append(f"  Game {loss.game}, by {cards_behind(match, loss)}: {command}")
    return "\n".join(lines)


def cards_behind(match: Match, loss: Loss) -> str:
    return count(round(-loss.lead / match.rivals), "card")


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
    words = ["p2pspite", "arena", *(bot.spec or bot.name for bot in match.bots)]
    if match.round_robin:
        words.append("--round-robin")
    if match.gauntlet:
        words.append("--gauntlet")
    if rules:
        words += ["--rules", rules]
    if match.rules.partners:
        words.append("--partners")
    if match.time_limit != TIME_LIMIT:
        words += ["--time-limit", f"{match.time_limit:g}"]
    if (load_limit := max(bot.load_limit for bot in match.bots)) > LOAD_LIMIT:
        words += ["--load-limit", f"{load_limit:g}"]
    limits = match.bots[0].confinement
    words += ["--trust"] if limits.trust else []
    words += ["--memory", str(limits.memory)] if limits.memory != MEMORY else []
    words += [word for path in limits.allow for word in ("--allow", path)]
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


def aligned(rows: list[list[str]]) -> list[str]:
    first, *widths = (max(map(len, column)) for column in zip(*rows, strict=True))
    return ["  ".join([name.ljust(first), *map(str.rjust, rest, widths)]) for name, *rest in rows]
