"""Typing, keys and clicks, from written positions."""

import pytest

from harness.console.staged import staged
from p2pspite.console.input.matching import meaning
from p2pspite.protocol.wire.table_settings import TableSettings
from p2pspite.rules import Game

TABLE = "p1 hand: 5 7 9 12 steal; p1 up: 8; p1 s1: 11 10; p2 s2: 3; b1: 3; b2: 4; b3: 7; b4: 9"
QUIET = "p1 hand: 5 6 9 11 12; p1 up: 13; p1 s1: 10; b1: 4; b2: 4; p2 up: 12"


@pytest.mark.parametrize(
    ("typed", "move"),
    [
        ("play 5 b2", "play 5 b2"),
        ("5", "play 5 b2"),
        ("  Play   5  B2 ", "play 5 b2"),
        ("play 5 on b 2", "play 5 b2"),
        ("5b2", "play 5 b2"),
        ("play 5 2", "play 5 b2"),
        ("UP", "play up b3"),
        ("8", "play up b3"),
        ("play 8 b3", "play up b3"),
        ("s1", "play s1 b4"),
        ("10", "play s1 b4"),
        ("b4", "play s1 b4"),
        ("wild steal 5 b1", "wild steal 5 b1"),
        ("steal 9", "wild steal 9 b3"),
        ("steal greedy", "spite steal p2 s2"),
        ("spite ste", "spite steal p2 s2"),
        ("/up", "play up b3"),
    ],
)
async def test_typing_is_forgiving_where_one_move_fits(typed, move):
    async with staged(TABLE) as stage:
        stage.type(typed)
        assert stage.moves == [move]


@pytest.mark.parametrize("rules", ["boxed", "classic", "twelves"])
def test_every_legal_move_means_itself(rules):
    game = Game(rules, 3, seed=4)
    for step in range(300):
        view = game.view()
        for move in view.legal:
            assert meaning(str(move).upper(), view, ["a", "b", "c"]) == ([move], True)
        if not game.result:
            game.apply(view.legal[step * step % len(view.legal)])


async def test_several_moves_are_listed_and_a_digit_picks_one():
    async with staged(TABLE) as stage:
        stage.type("steal")
        assert stage.moves == []
        assert "1: spend the steal as a 4, then the 5" in stage.text
        assert "steal greedy's stored 3" in stage.text
        stage.press("1")
        assert stage.moves == ["wild steal 5 b1"]


@pytest.mark.parametrize("typed", ["9", "12", "12 2", "s1", "play 2"])
async def test_a_vague_word_never_ends_the_turn_or_spends_a_wild(typed):
    async with staged("p1 hand: 9 12 steal; p1 up: 4; p1 s1: 5; b1: 7") as stage:
        stage.type(typed)
        assert stage.moves == []


@pytest.mark.parametrize(
    ("table", "typed", "rule"),
    [
        (TABLE, "play 7 b1", "That pile needs a 4, not a 7"),
        (TABLE, "7 b1", "That pile needs a 4, not a 7"),
        (TABLE, "6", "There is no 6 in your hand"),
        (TABLE, "store steal", "Red cards cannot be stored"),
        (TABLE, "store up", "Only a card from your hand"),
        (TABLE, "show", "only when it has no card to store"),
        (TABLE, "pass", "cannot pass on your own turn"),
        (TABLE, "play 5 b2 b3 b4", "is not a move. Write it like"),
        (TABLE, "hlep", "Did you mean `help`?"),
        (TABLE, "\N{SUPERSCRIPT TWO}", "is not a move"),
        (QUIET, "up", "No build pile takes 13: they need 1 or 5"),
        ("p1 hand: 1 5; p1 up: 1; b1: 4", "5", "You must play your 1 first"),
        ("p1 hand: 5 stop; p1 up: 9", "stop", "A Wild needs the next card to cover it"),
        ("turn: p2; p1 hand: 5; b1: 4", "5", "It is greedy's turn"),
        ("turn: p2; p1 hand: sweep", "sweep b1", "needs a build pile with a card"),
    ],
)
async def test_a_refusal_names_the_rule(table, typed, rule):
    async with staged(table) as stage:
        stage.type(typed)
        assert rule in stage.prose
        assert stage.moves == []


async def test_two_keys_play_and_two_keys_store():
    async with staged(QUIET) as stage:
        stage.press("c", "enter")
        stage.press("d", "enter")
        stage.press("e", "enter")
        assert stage.moves == ["play 5 b1", "play 6 b1"]
        stage.press("escape", "e", "1")
        assert stage.moves[-1] == "store 9 s1"


async def test_a_move_by_letter_and_digit_picks_up_no_other_card():
    async with staged("p1 hand: 9 steal sweep; p1 up: 13; p2 s1: 12; p2 s2: 11") as stage:
        stage.press("d", "2")
        assert stage.moves == ["spite steal p2 s2"]
        assert stage.screen.view.offer is None


async def test_moves_typed_while_the_table_catches_up_are_made_in_order():
    # A bot with a Spite is asked before each move, so no move is made at once.
    async with staged(f"{QUIET}; p2 hand: stop") as stage:
        stage.type("5")
        stage.press("d", "enter", "e", "2")
        assert stage.moves == []
        await stage.wait_for("You store a 9")
        assert stage.moves == ["play 5 b1", "play 6 b1", "store 9 s2"]


async def test_a_command_that_starts_with_a_cards_letter_can_be_typed():
    async with staged(TABLE) as stage:
        stage.type("undo")
        assert "Moves can be taken back only" in stage.prose
        assert stage.moves == []


async def test_the_cursor_starts_on_the_up_card_when_it_fits():
    async with staged(TABLE) as stage:
        stage.press("enter", "enter")
        assert stage.moves == ["play up b3"]


async def test_arrows_choose_the_card_and_then_its_place():
    async with staged(QUIET) as stage:
        stage.press("right", "right", "enter", "right", "enter")
        assert stage.moves == ["store 9 s2"]


async def test_a_click_can_choose_either_of_two_equal_piles():
    async with staged(QUIET) as stage:
        stage.click("║  5")
        stage.click("b2─")
        assert stage.moves == ["play 5 b2"]


async def test_a_click_on_the_wrong_pile_names_the_rule():
    async with staged(QUIET) as stage:
        stage.click("║  5")
        stage.click("b3─")
        assert "That pile needs a 1, not a 5" in stage.prose


async def test_storing_asks_first_while_the_up_card_fits():
    async with staged(TABLE) as stage:
        stage.type("store 12 s2")
        assert "The 8 on your stack can be played" in stage.prose
        stage.press("enter")
        stage.type("store 12 s2")
        stage.press("n")
        stage.type("store 12 s2")
        stage.press(*"play", "escape")
        assert stage.moves == []
        stage.type("store 12 s2")
        stage.press("y")
        assert stage.moves == ["store 12 s2"]


async def test_forced_moves_play_themselves_visibly():
    async with staged("p1 hand: 1 2 9 9 9; p1 up: 12", pace=0) as stage:
        assert "Forced: the 1 plays itself" in stage.text
        await stage.wait_for("Forced: You play a 1. Forced: You play a 2.")


async def test_a_forced_move_with_a_real_choice_waits():
    async with staged("p1 hand: 2 9; p1 up: 2; b1: 1", pace=0) as stage:
        assert "you must play a 2" in stage.text
        assert stage.table.assistant.plays_itself(stage.session.state.view) is None


async def test_forced_moves_can_be_left_to_the_player():
    async with staged("p1 hand: 1 9; p1 up: 12", pace=0, auto_forced=False) as stage:
        assert "you must play a 1" in stage.text


@pytest.mark.parametrize("keys", [["3"], ["enter"], [*"malice p3", "enter"]])
async def test_malice_is_one_key_and_suggests_the_leader(keys):
    async with staged("phase: malice; p1 hand: 9; p3 stack: 9 9") as stage:
        stage.press(*keys)
        assert stage.moves == ["malice p3"]
        assert "Malice! You put a card under greedy B's stack." in stage.text


async def test_a_hint_gives_a_move_that_can_be_typed():
    async with staged(TABLE) as stage:
        stage.press("!")
        await stage.wait_for("Hint: ")
        assert stage.prose.split("`")[1] in map(str, stage.session.state.view.legal)


async def test_a_table_can_turn_hints_off():
    async with staged(TABLE) as stage:
        stage.show(table=stage.session.state.table._replace(settings=TableSettings(hints=False)))
        stage.type("hint")
        assert "A host can turn them off" in stage.text


async def test_completion_offers_legal_moves_and_commands():
    async with staged(TABLE) as stage:
        assert stage.screen.completions("PLAY  u") == ["play up b3"]
        assert stage.screen.completions("arm ") == ["arm steal"]
        assert stage.screen.completions("8") == ["play up b3"]
