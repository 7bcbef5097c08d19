import re
from pathlib import Path

import numpy as np
import pytest

from harness.rules.tables import at, random_play, seeded_game
from p2pspite import Card, Game, IllegalMove, Move, load_rules
from p2pspite.encoding import Encoding
from p2pspite.rules.rulefile import extend


@pytest.mark.parametrize("case", range(40))
def test_every_legal_move_has_one_action(case):
    game, rng = seeded_game(case)
    encoding = Encoding(game.rules, game.seats)
    assert len(set(encoding.moves)) == len(encoding.moves)
    for _ in random_play(game, rng, limit=150):
        view = game.view()
        moves = [encoding.move(action, view.seat) for action in encoding.mask(view).nonzero()[0]]
        assert sorted(map(str, moves)) == sorted(map(str, view.legal))


def test_the_numbering_that_trained_policies_depend_on():
    sizes = {}
    for name in ("boxed", "classic", "twelves"):
        encoding = Encoding(load_rules(name), 2)
        sizes[name] = (len(encoding.moves), encoding.size)
    assert sizes == {"boxed": (977, 901), "classic": (108, 828), "twelves": (126, 841)}


def test_seats_are_counted_from_the_viewer():
    game = at("turn: p2; p2 hand: 5 5 stop; p3 stack: 7 ?; p3 s2: 9 4; b2: 3; discard: 2")
    encoding = Encoding(game.rules, 3)
    parts = encoding.split(encoding.observe(game.view()))
    assert parts["hands"][0, [0, 5, Card.STOP]].tolist() == [0, 2, 1]
    assert parts["hands"][1].tolist() == [5] + [0] * 19
    assert parts["up"].argmax(axis=1).tolist() == [12, 7, 12]
    assert parts["stacks"].sum(axis=1).tolist() == [8, 2, 8]
    assert parts["store_tops"][1, 1].argmax(axis=1).tolist() == [4, 9, 0]
    assert parts["builds"].argmax(axis=1).tolist() == [0, 3, 0, 0, 0, 0, 0, 0]
    assert (parts["active"].tolist(), parts["discard"][2]) == ([1, 0, 0], 1)
    assert sum(parts[name].sum() for name in ("hands", "stacks", "stores", "draw")) == 106
    assert str(encoding.moves[encoding.action(Move.parse("malice p3"), 1)]) == "malice p2"


@pytest.mark.parametrize("action", [-1, 977, None, 1.0, np.float32(1)])
def test_an_action_out_of_range_is_refused(action):
    with pytest.raises(IllegalMove, match="from 0 to 976"):
        Encoding(load_rules(), 2).move(action, 0)


def test_the_manuals_examples_run(capsys):
    pytest.importorskip("pyspiel", reason="OpenSpiel has no wheel for this Python")
    manual = (Path(__file__).parents[2] / "docs/reference/research.md").read_text(encoding="utf-8")
    for example in re.findall(r"```python\n(.*?)```", manual, re.DOTALL):
        exec(example, {})
    *endings, move = capsys.readouterr().out.splitlines()
    assert [line.split()[1] in ("stack", "stalemate", "turn-limit") for line in endings] == [
        True
    ] * 2
    assert Move.parse(move)


def test_a_count_over_255_is_whole():
    rules = extend({})
    game, encoding = Game(rules, seed=0), Encoding(rules, 2)
    game.discard = (14 | 32,) * 300
    big = game.view()
    assert encoding.split(encoding.observe(big))["discard"][14] == 300
