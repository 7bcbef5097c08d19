"""Two phones and a console at one table, in Chromium and a pseudo-terminal."""

import random
from collections import Counter

import pytest

from harness.console.terminal import ESCAPE, Terminal
from harness.players import ON_LOOPBACK
from harness.web.tapping import latest, pages, tap_a_move
from p2pspite import Kind, read_record
from p2pspite.review.replay import replay_of

# Spites are plenty, and no turn is long enough to win before everyone has had a few.
RULES = """
complete_at = 6
wild_never = [1, 2, 6]
stack_size = 9
moves_per_turn = 3
turn_limit = 12
deck = { numbers = 7, swap = 30 }
second_deck = {}
"""


def invitation(console):
    console.type("invite")
    console.wait_for("█▀")
    link = console.match(r"http://\S+")[0]
    console.press(ESCAPE)
    console.wait_for("A laptop lists")
    return link


def check_that_nothing_was_hidden_from(phone, name, record):
    """A page's only faces are public ones, and one hand: one that this seat really had."""
    replay = replay_of(record)
    seat = replay.names.index(name)
    views = [frame.game.view(seat) for frame in replay.frames]

    def faces(hand):
        return tuple(sorted(str(card) for card in hand if card))

    really = {tuple(faces(player.hand) for player in view.players) for view in views}
    tables = [page["table"] for page in pages(phone) if "table" in page]
    assert len(tables) > 10
    for table in tables:
        seats = sorted(table["seats"], key=lambda each: each["place"])
        assert (
            tuple(faces(card and card["face"] for card in each["hand"]) for each in seats) in really
        )
        assert {type(table["draw"]), *(type(each["stack"]) for each in seats)} == {int}
        assert not [
            flight for flight in table["flights"] if flight["from"] == "draw" and flight["card"]
        ]
        assert all(
            place.startswith(f"p{seat + 1}.") for move in table["moves"] for place in move["from"]
        )
        assert set(table) <= {"hasHand", "seats", "builds", "draw", "discard", "moves", "extras",
                              "flights", "lit", "piles", "timer", "result", "changed", "said",
                              "tip", "ok", "armed", "wordSeconds"}  # fmt: skip
    lines = {
        line["n"]: line["text"]
        for page in pages(phone)
        for line in page.get("side", {}).get("log", [])
    }
    drawn = Counter(
        word.strip(",.")
        for text in lines.values()
        if text.startswith("You draw")
        for word in text.split()[2:]
    )
    own = Counter(
        str(c)
        for frame in replay.frames
        for e in frame.events
        if (e.kind, e.seat) == ("draw", seat)
        for c in e.cards
    )
    assert drawn and set(drawn - own) <= {"a", "an", "and"}


@pytest.mark.timeout(480)
def test_two_phones_and_a_console_finish_a_game(room, visit):
    room.rules_file.write_text(RULES)
    flags = [
        "--rules",
        room.rules_file,
        "--pace",
        0.05,
        "--no-announce",
        "--seats",
        3,
        *ON_LOOPBACK,
    ]
    with Terminal(room.home, "host", "--name", "Bob", *flags) as console:
        console.wait_for("A laptop lists")
        ann = visit(link := invitation(console))
        ann.wait_for("could see your cards")
        ann.sit("Ann")
        console.wait_for("Ann, on Bob's machine")
        cy = visit(link).sit("<i>Cy</i>")
        console.wait_for("Build piles")
        phones, rng = (ann, cy), random.Random(0)
        console.type("autoplay easy")
        ann.until(lambda: "table" in latest(ann) and "table" in latest(cy))
        assert ann.page.locator("i:not(.confetti i)").count() == 0 and "<i>Cy</i>" in ann.text

        def is_on_turn(phone):
            return latest(phone)["table"]["seats"][-1]["active"]

        def has_spited():
            return any("Your swap came first" in str(latest(phone)["side"]) for phone in phones)

        def step(waits_for_a_spite):
            """A phone on turn waits for the other to have a Spite ready, if it holds one."""
            console.read(0)
            for phone, other in (phones, phones[::-1]):
                holds = any(
                    card["face"] == "swap" for card in latest(other)["table"]["seats"][-1]["hand"]
                )
                if (
                    is_on_turn(phone)
                    and waits_for_a_spite
                    and holds
                    and "Malice!" not in phone.text
                    and "is ready" not in other.text
                ):
                    tap_a_move(other, rng, ["spite"])
                elif is_on_turn(phone):
                    tap_a_move(phone, rng)
            return all("result" in latest(phone)["table"] for phone in phones)

        ann.until(lambda: step(True) or has_spited())
        ann.page.reload()
        ann.page.locator(".own .who", has_text="Ann").wait_for()
        ann.until(lambda: step(False))
        console.wait_for("Press ! for the review")
        (record,) = (room.home / "records").iterdir()
        game = read_record(record)
        spiters = {
            game.names[v.seat]
            for v, move in game.decisions()
            if move.kind is Kind.SPITE and v.active != v.seat
        }
        assert spiters and "Bob" not in spiters
        for phone, name in zip(phones, ("Ann", "<i>Cy</i>"), strict=True):
            check_that_nothing_was_hidden_from(phone, name, record)
        assert not ann.serious_faults()
        if "sheet" in latest(ann):  # a tap that came as the game ended has fanned the piles out
            ann.press("Close")
        ann.press("Review")
        ann.wait_for("Ann's chance of winning")
        assert "Whose play" not in ann.text
