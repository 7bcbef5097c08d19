"""Every action that a table can offer: its word, its label and its place, which never change."""

from collections.abc import Callable
from typing import Any, NamedTuple

from p2pspite.present.parts import Action
from p2pspite.protocol.wire.table_settings import SETTINGS
from p2pspite.rules.ruleset import MAX_SEATS
from p2pspite.session import commands
from p2pspite.session.commands import Command
from p2pspite.session.standings import TOO_FEW_ENTRANTS
from p2pspite.session.states import Covered, InGame, Playing, Rejoining, State
from p2pspite.session.window import NO_HOLDS_LEFT

_HOST, _ORGANISER = commands.HostCommand.refusal, commands.OrganiserCommand.refusal
_NO_CODE = "No code is on show. Invite a guest first."
_NOBODY_ASKS = "No browser with that number asks for a seat."
_COVERED = "That is for a shared screen, while it is covered."
_NO_RECORD = "That is for the last game, from its end until another is shown."


class Verb(NamedTuple):
    """What is fixed about an action."""

    label: str
    about: str  # for a list of what can be typed
    why_not: str = ""  # to one who types it when it is not on offer
    slot: int = 0  # if it is on the bar. No two that are on offer at once may have the same.


IN_PLAY = {
    "hint": Verb("Hint", "suggest a move", "There is no hint now. A host can turn them off."),
    "take": Verb("Take the hint", "make the move that was suggested", "No hint is showing."),
    "cancel": Verb("Take it back", "take back a move that waits", commands.Cancel.refusal),
    "back": Verb("Take over", "take your seat back from a bot", "No bot is playing for you."),
    "undo": Verb("Undo", "take a move back against bots", commands.Undo.refusal, 1),
    "hold": Verb("Hold", "keep the Spite window open, twice a turn", commands.Hold.refusal, 2),
    "again": Verb("Show again", "see the others' last turns", "No move is there to show.", 2),
    "ok": Verb("Got it", "put a tip away", "No tip is showing."),
    "skip": Verb("Skip", "hurry the bots, to your next decision", commands.Skip.refusal, 3),
    "arm": Verb("Arm", "play a Spite the moment that it hurts", "No such Spite is unarmed."),
    "disarm": Verb("Disarm", "keep it in hand after all", "No such Spite is armed."),
    "autoplay": Verb("Let a bot play", "hand your seat to a bot", commands.Autoplay.refusal),
}
VERBS = IN_PLAY | {
    "reveal": Verb("Show my hand", "take your turn at a shared screen", _COVERED),
    "cut": Verb("Cut in", "look at your hand out of turn, to play a Spite", _COVERED, 1),
    "cover": Verb("Hide my hand", "so that others can look, or cut in", "No hand is on show.", 3),
    "hand": Verb("Hand a seat over", "give it to a waiting guest", commands.HandOver.refusal),
    "vote": Verb(
        "Go on without", "go on without a missing or idle player", commands.Vote.refusal, 1
    ),
    "unvote": Verb("Wait after all", "withdraw your vote", "You have cast no vote.", 3),
    "say": Verb("Chat", "chat; alone, it shows what was said", commands.SendChat.refusal),
    "rules": Verb("How to play", "the rules in play", _HOST),
    "save": Verb("Save", "", "A game saves itself. That is for house rules."),
    "pause": Verb("Pause", "", "Bots wait on your turn. Or quit, and resume later."),
    "piles": Verb("Every pile", "every card of every pile", "The cards are not dealt yet."),
    "who": Verb("Who is here", "the score, and who watches or waits"),
    "fair": Verb("Is it fair?", "why nobody can cheat, and the keys", "That is for a LAN table."),
    "rematch": Verb("Rematch", "play again", commands.Rematch.refusal),
    "new": Verb("New match", "play on with the score cleared", "There is no score to clear."),
    "wait": Verb("Wait for a seat", "get in line for a seat", "That is for a watcher, once."),
    "review": Verb("Review", "what you could have done better", _NO_RECORD, 1),
    "replay": Verb("Replay", "the last game, move by move", _NO_RECORD, 2),
    "name": Verb("Your name", "change yours", commands.Rename.refusal),
    "partner": Verb("Your partner", "pick yours", commands.PickPartner.refusal),
    "pair": Verb("Make a pair", "as in `pair ann with bob`", _HOST),
    "stack": Verb("Stack", "the size of that player's", _HOST),
    "even": Verb("Even it out", "stacks for a closer game", "That follows a one-sided match."),
    "six": Verb("Make room for six", "change the rules just so far", _HOST, 1),
    "deal": Verb("Deal", "start the game", _HOST),
    "add": Verb("Add a bot", "seat a bot", _HOST),
    "remove": Verb("Remove", "send a bot or a guest away, or a player for good", _HOST),
    "invite": Verb("Invite a guest", "the QR code, for seats in browsers"),
    "lock": Verb("Lock the code", "let no new guest in", _NO_CODE),
    "unlock": Verb("Unlock the code", "let new guests in again", "The code is not locked."),
    "readmit": Verb("Let back in", "a guest whom you removed", "You have removed no guest."),
    "allow": Verb("Allow", "give a seat to the browser that shows this number", _NOBODY_ASKS),
    "refuse": Verb("Refuse", "keep it from that browser", _NOBODY_ASKS),
    "uninvite": Verb("Change the code", "and send away browsers with no seat", _NO_CODE),
    "watch": Verb("Watch table", "follow that game", "There is no such game for you to watch."),
    "rule": Verb("Rule on table", "settle that game", _ORGANISER),
    "drop": Verb("Drop a player", "rule a player out for good", _ORGANISER),
    "finish": Verb("Finish now", "end the tournament now", _ORGANISER),
    "leave": Verb("Leave", "go for good", "The tournament needs you. Quit, or finish it.", 3),
    "quit": Verb("Quit for now", "stop, and resume later"),
}
_TERMS = ("house", "load", "partners", *(each.word or name for name, each in SETTINGS.items()))


def act(word: str, command: Command | Callable[[str], Command], **more: Any) -> Action:
    """A verb's action. Its word may go on, as in `watch 2`, and then so does its label."""
    first, _, rest = word.partition(" ")
    label, about, _, slot = VERBS[first]
    fixed: dict[str, Any] = {"label": f"{label} {rest}".strip(), "about": about, "slot": slot}
    return Action(word, command=command, **fixed | more)


def why_not(state: State, word: str) -> str:
    """Why a typed word's action is not on offer. Empty if it is no action's word."""
    usual, held = VERBS[word].why_not if word in VERBS else "", state.holdup
    if (cup := state.tournament) and (word == "deal" or usual == _ORGANISER):
        if not cup.is_organiser:
            return _ORGANISER
        if cup.is_over:
            return "The tournament is over."
        if word == "deal" and cup.is_short_of_players and not cup.round:
            return TOO_FEW_ENTRANTS
        return "There is no use for that just now."
    if cup and (word in (*_TERMS, "name") or usual == _HOST):
        return "A tournament's rules, pace, bots and names are fixed."
    if word in ("remove", "six") and state.is_host and state.ending:
        return "Open the next game first."
    if word == "remove" and state.is_host:
        return "Nobody else is here."
    if word == "pair" and state.is_host:
        return "That needs rules with partners."
    if word == "six" and state.is_host:
        most = state.table.rules.most_seats
        return f"These rules seat {most}." + (" Or set six seats." if most < MAX_SEATS else "")
    if word in _TERMS or usual == _HOST:
        return _HOST if state.is_on_lan else "Against bots, that is chosen as a new game starts."
    if word in IN_PLAY.keys() - {"back"} and not (
        isinstance(state, Playing) and not state.own.autoplay
    ):
        return why_no_move(state)
    if word == "hold" and isinstance(state, Playing) and not state.holds_left:
        return NO_HOLDS_LEFT
    if word == "rematch" and state.table.champion:
        return str(commands.match_is_won(state.table.champion))
    if word == "vote" and isinstance(state, InGame) and state.is_on_lan and not state.tournament:
        if not held.allows_votes:
            return "This game was dealt by p2pspite 1.0, and needs all its players."
        if not held.awaited:
            return "A table goes on only without one who is missing, or idle for a minute."
        if not held.voters:
            return "Those who stay must be more than half of the players. Wait, or leave."
    return usual


def why_no_move(state: State) -> str:
    if isinstance(state, Covered):
        return "Every hand is covered. Show yours first."
    if state.is_onlooker and state.is_on_lan:
        return "You are watching, and have no seat."
    if state.ending:
        return "The game is over."
    if state.own.autoplay:
        return f"{state.own.autoplay} is playing for you. Take your seat back first."
    if isinstance(state, Rejoining):
        return "You can move once another player is back."
    if isinstance(state, Playing):
        return "There is nothing for you to decide just now."
    return "The cards are not dealt yet."
