import copy
import pickle

import pytest

from harness.rules.tables import at, play
from p2pspite import Card, Game, IllegalMove, Kind, MalformedMove, Move, Zone

EXAMPLES = """play 5 b2, play up b1, play s3 b1, play wild b1, wild stop 9 b1, wild steal up b2,
wild up s1 b3, store 9 s2, show, malice p2, spite stop, spite steal p2 s1, spite swap p2,
spite bury p2, spite sweep b1, pass"""


@pytest.mark.parametrize("text", [text.strip() for text in EXAMPLES.split(",")])
def test_a_move_reads_back_as_the_same_object(text):
    move = Move.parse(text)
    assert (str(move), move.kind) == (text, text.split()[0])
    assert Move.parse(f" {text.upper().replace(' ', '  ')}\r\n") is move
    assert pickle.loads(pickle.dumps(move)) is copy.deepcopy(move) is move


def test_a_move_has_typed_parts_that_cannot_change():
    move = Move.parse("wild stop s2 b3")
    assert (move.kind, move.source.zone, move.source.card) == (Kind.WILD, Zone.HAND, Card.STOP)
    assert (move.cover.zone, move.cover.pile) == (Zone.STORE, 1)
    assert (move.target.zone, move.target.pile) == (Zone.BUILD, 2)
    with pytest.raises(AttributeError):
        move.kind = Kind.PLAY


@pytest.mark.parametrize(
    ("text", "advice"),
    [
        ("", "A move starts with play"),
        ("dance", "A move starts with play"),
        ("play 5", "play 5 b2"),
        ("play 14 b1", "play 5 b2"),
        ("play 5 b0", "play 5 b2"),
        ("play 5 s1", "play 5 b2"),
        ("store up s1", "store 9 s2"),
        ("malice 2", "malice p2"),
        ("spite 5", "spite steal p2 s1"),
        ("spite stop p2", "spite stop"),
        ("spite steal p2 b1", "spite steal p2 s1"),
        ("show me", "`show`"),
        ("pass" + " " * 100, "A move starts with play"),
        ("\x1b[2J", "`[2J` is not a move"),
    ],
)
def test_malformed_text_gets_an_example(text, advice):
    with pytest.raises(MalformedMove) as error:
        Move.parse(text)
    assert advice in str(error.value)


@pytest.mark.parametrize(
    ("text", "move", "reason"),
    [
        ("p1 hand: 9", "play 5 b1", "There is no 5 in your hand"),
        ("p1 hand: 9", "play s2 b1", "no card on s2"),
        ("p1 hand: 9", "play 9 b9", "only 8 build piles"),
        ("p1 hand: 11; b1: 7", "play 11 b1", "That pile needs an 8, not an 11"),
        ("p1 hand: 1", "play 1 b2", "lowest free slot, which is b1"),
        ("p1 hand: 1 9", "store 9 s1", "must play your 1 first"),
        ("p1 hand: 1 2; b1: 1", "play 2 b1", "must play your 1 first"),
        ("p1 up: 2; p1 hand: swap; b1: 1", "spite swap p2", "must play your 2 first"),
        ("p1 hand: 9", "store 9 s5", "only 4 store piles"),
        ("p1 hand: 2 9", "store 2 s1", "Red cards cannot be stored, and a 2"),
        ("p1 hand: 9", "show", "only when it has no card to store"),
        ("p1 hand: 9", "pass", "cannot pass on your own turn"),
        ("p1 hand: 9", "malice p2", "only a completed pile"),
        ("phase: malice", "show", "malice comes first"),
        ("phase: malice", "malice p3", "still in the game"),
        ("p2 hand: stop 9; phase: react p2", "store 9 s1", "only play a Spite or pass"),
        ("p1 hand: stop", "spite stop", "only on an opponent's turn"),
        ("p1 hand: steal", "spite steal p2 s1", "store pile with a card"),
        ("p1 hand: swap", "spite swap p1", "needs an opponent"),
        ("p1 hand: bury; p2 stack: 5", "spite bury p2", "stack of 2 or more"),
        ("p1 hand: sweep", "spite sweep b1", "build pile with a card"),
        ("p1 hand: stop; b1: 3", "play stop b1", "never left on top"),
        ("p1 hand: 4 5; b1: 3", "wild 4 5 b1", "a 4, not a Wild"),
        ("p1 hand: stop 2", "wild stop 2 b1", "cannot start a pile"),
        ("p1 hand: stop 8; b1: 6", "wild stop 8 b1", "cannot stand for 1, 2, 7 or 13"),
        ("p1 hand: stop swap; b1: 3", "wild stop swap b1", "a natural 5 must cover it"),
        ("rules: twelves; p1 hand: wild 5; b1: 3", "wild wild 5 b1", "needs no cover"),
        ("rules: twelves; p1 hand: wild", "play wild b2", "lowest free slot"),
    ],
)
def test_a_refusal_names_its_rule(text, move, reason):
    with pytest.raises(IllegalMove, match=reason):
        at(text, move)


def test_a_finished_game_refuses_every_move():
    with pytest.raises(IllegalMove, match="game is over"):
        play(at("b1: 4; p1 stack: 5"), "play up b1", "show")


@pytest.mark.parametrize("rubbish", ["show", None, 3, [1]])
def test_only_a_move_is_a_move(rubbish):
    with pytest.raises(IllegalMove, match="must be a Move"):
        Game(seed=0).apply(rubbish)
