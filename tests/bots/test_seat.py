import asyncio
import io
import json
import os
import pickle
import random
from contextlib import closing
from pathlib import Path

import pytest

from harness.bots.workshop import home, plugin, wait_for  # noqa: F401
from p2pspite.bots import faults
from p2pspite.bots.entry import TRUSTED
from p2pspite.bots.faults import log_path, write_log
from p2pspite.bots.registry import load_bots
from p2pspite.bots.seat import LIVES, SeatedBot
from p2pspite.bots.wire import encode
from p2pspite.rules import Event, EventKind, Game, Kind
from p2pspite.rules.cards import FACE, SEEN
from p2pspite.rules.position import position

VIEW = next(v for v in (Game(seed=seed).view() for seed in range(99)) if len(v.legal) > 5)
FALLBACK, LAST = VIEW.legal[0], VIEW.legal[-1]
TURN = Event(EventKind.TURN, 0)


def seated(name, *code, time_limit=60, **parts):
    """Trusted, as these tell the test what they did through files."""
    entry = load_bots([plugin(name, *code, **parts)], confinement=TRUSTED).get(name)
    return closing(SeatedBot(entry, 7, time_limit))


def ask(bot):
    return asyncio.run(bot.choose(VIEW))


def test_a_built_in_bot_gets_its_seed():
    with closing(SeatedBot(load_bots().get("random"), 7)) as bot:
        with closing(SeatedBot(load_bots().get("random"), 7)) as twin:
            moves = [ask(bot) for _ in range(10)]
            assert moves == [ask(twin) for _ in range(10)]
        assert len(set(moves)) > 1 and bot.faults == 0


def test_a_plugin_plays_in_another_process_and_hears_events_in_order():
    choose = """
        told = [os.getpid(), self.rng.random(), view.to_dict(), HEARD]
        pathlib.Path("told").write_text(json.dumps(told))
        view.sample(self.rng)
        return view.legal[-1]
    """
    observe = "def observe(self, event): HEARD.append(event.seat)"
    with seated("spy", choose, top="import json; HEARD = []", methods=observe) as bot:
        bot.observe([TURN, Event(EventKind.TURN, 1)])
        assert ask(bot) is LAST
    pid, *told = json.loads(Path("told").read_text())
    assert pid != os.getpid()
    assert told == [random.Random(7).random(), VIEW.to_dict(), [0, 1]]


@pytest.mark.parametrize("rules", ["boxed", "classic", "twelves"])
def test_what_is_sent_does_not_change_when_only_hidden_cards_do(rules):
    game, rng = Game(rules, seats=3, seed=5), random.Random(1)
    for _ in range(60):
        game.apply(rng.choice(game.legal_moves()))
    hand, other = game.hands[game.to_act], game.copy()
    other.seed = 6
    other.replace_hidden(
        lambda pile: tuple(c if c & SEEN or c in hand else c & ~FACE | 9 for c in pile)
    )
    assert other.to_dict() != game.to_dict()
    assert as_received(other.view()) == as_received(game.view())


def as_received(view):
    """Every value that the child gets, whichever of them happen to share an object."""
    pickler = pickle.Pickler(data := io.BytesIO())
    pickler.fast = True
    pickler.dump(pickle.loads(encode(view)))
    return data.getvalue()


@pytest.mark.parametrize(
    ("misdeed", "warning", "logged"),
    [
        ("raise KeyError('\\x1b[2Jboo')", "raised KeyError", "raise KeyError"),
        ("sys.exit(2)", "raised SystemExit", "sys.exit(2)"),
        ("os._exit(9)", "status 9", "status 9"),
        ("return 'play 1 b1'", "returned 'play 1 b1'", "view.legal: "),
        ("return Move.parse('malice p2')", "returned `malice p2`", "view.legal: "),
        ("view.legal = ()", "raised AttributeError", "cannot be changed"),
        ("vars(view)['legal'] = (show := Move.parse('show'),); return show", "`show`", "legal: "),
    ],
)
def test_a_fault_gets_a_fallback_and_the_bot_goes_on(misdeed, warning, logged):
    choose = f"""
        if not os.path.exists("done"):
            open("done", "w").close()
            {misdeed}
        return view.legal[-1]
    """
    with seated("bad", choose) as bot:
        assert (ask(bot), ask(bot), bot.faults) == (FALLBACK, LAST, 1)
        (line,) = bot.take_warnings()
        assert warning in line and "\x1b" not in line and bot.take_warnings() == []
    assert logged in log_path("bad").read_text()


def test_a_bot_that_hangs_is_shown_where_and_then_sits_out():
    with seated("stuck", "while True: pass", time_limit=1) as bot:
        assert {ask(bot) for _ in range(LIVES + 2)} == {FALLBACK}
        warnings = bot.take_warnings()
    assert bot.faults == LIVES + 2 and len(warnings) == LIVES
    assert "took more than 1 s" in warnings[0] and "from now on" in warnings[-1]
    assert "stuck.py" in log_path("stuck").read_text()


def test_a_bot_that_turns_its_own_timer_off_is_still_stopped():
    choose = """
        import faulthandler, signal
        faulthandler.cancel_dump_traceback_later()
        signal.signal(getattr(signal, "SIGUSR2", signal.SIGTERM), signal.SIG_IGN)
        time.sleep(1000)
    """
    with seated("sly", choose, time_limit=1) as bot:
        assert ask(bot) is FALLBACK
        assert "took more than" in bot.take_warnings()[0]


def test_a_restarted_bot_hears_the_game_from_the_start():
    choose = """
        if len(HEARD) == 1:
            os._exit(1)
        return view.legal[len(HEARD)]
    """
    observe = "def observe(self, event): HEARD.append(event)"
    with seated("frail", choose, top="HEARD = []", methods=observe) as bot:
        bot.observe([TURN])
        assert ask(bot) is FALLBACK
        bot.observe([TURN])
        assert ask(bot) is VIEW.legal[2]


def test_faults_in_making_and_in_listening_are_counted():
    with seated("unborn", methods="def __init__(self): ...") as bot:
        assert ask(bot) is FALLBACK and "TypeError" in bot.take_warnings()[0]
    with seated("deaf", "return view.legal[-1]", methods="def observe(self, e): 1 / 0") as bot:
        bot.observe([TURN])
        assert (ask(bot), bot.faults) == (LAST, 1)


def test_printing_goes_to_the_log(capfd):
    with seated("loud", "print('hello'); os.write(2, b'there'); return view.legal[-1]") as bot:
        assert (ask(bot), bot.faults) == (LAST, 0)
    wait_for(lambda: log_path("loud").exists() and "there" in log_path("loud").read_text())
    assert "hello" in log_path("loud").read_text() and capfd.readouterr() == ("", "")


def test_a_log_is_bounded(monkeypatch):
    monkeypatch.setattr(faults, "MAX_LOG_SIZE", 100)
    for _ in range(100):
        write_log("../chatty", "x" * 10)
    assert 100 < sum(file.stat().st_size for file in log_path("a").parent.iterdir()) <= 220


def test_a_thinking_bot_leaves_the_loop_free_and_can_be_cancelled():
    choose = """
        open("thinking", "w").close()
        while not os.path.exists("go"):
            time.sleep(0.01)
        return view.legal[-1]
    """
    later = Game(seed=99).view()

    async def cancel_and_ask(bot):
        first = asyncio.create_task(bot.choose(VIEW))
        while not Path("thinking").exists():
            await asyncio.sleep(0.01)
        first.cancel()
        second = asyncio.create_task(bot.choose(later))
        Path("go").touch()
        return await second

    with seated("slow", choose) as bot:
        assert asyncio.run(cancel_and_ask(bot)) is later.legal[-1] is not LAST
        assert bot.faults == 0


def test_closing_ends_the_process():
    top = "import atexit; atexit.register(pathlib.Path('ended').touch)"
    with seated("tidy", top=top) as bot:
        ask(bot)
        Path("ended").unlink(missing_ok=True)
    wait_for(Path("ended").exists)
    assert ask(bot) is FALLBACK


def test_the_fallback_is_never_a_spite():
    view = position("p1 hand: swap 9; p1 up: 12").view()
    assert view.legal[0].kind is Kind.SPITE
    with seated("broken", "raise KeyError") as bot:
        assert str(asyncio.run(bot.choose(view))) == "store 9 s1"


@pytest.mark.parametrize(("top", "help_"), [("import no_such", "--with PACKAGE"), ("if", "(line ")])
def test_a_plugin_that_cannot_be_imported_gets_help(top, help_):
    (warning,) = load_bots([plugin("broken", top=top)]).warnings
    assert help_ in warning
