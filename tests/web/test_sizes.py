"""Whole games against bots in three browsers, from the smallest phone to a television."""

import json

import pytest

from harness.web import engines
from harness.web.browsing import TABLET, TELEVISION, script
from p2pspite.present.recap import MOST_LETTERS
from p2pspite.session.local import new_game

SEED = 1
RULES = (
    "stack_size = 4\nturn_limit = {turns}\nsecond_deck = {{}}\ndeck = {{ sweep = 6, steal = 6 }}"
)
LONGEST = ("Spite! greedy A steals your stored 12. " * 9)[:MOST_LETTERS]


@pytest.fixture(scope="module")
def run(request):
    with getattr(engines, request.param)() as run:
        yield run


@pytest.fixture
def play(run, site, room, monkeypatch):
    """A newcomer's first game, which is cut short after so many turns. Gives what came up in it."""

    def seeded(rules, nickname, bots, seed, *rest):
        return new_game(rules, nickname, bots, SEED, *rest)

    monkeypatch.setattr("p2pspite.present.setups.new_game", seeded)

    def play(size, rivals, turns, settings, word_seconds=0, partners=False):
        (folder := room.folder / "bob" / "rules").mkdir()
        (folder / "house-short.toml").write_text(
            RULES.format(turns=turns) + "\npartners = true" * partners
        )
        (folder.parent / "settings.toml").write_text(settings)
        choices = json.dumps({"Rules": "short", "Opponents": rivals - partners})
        game = (
            f"{script('stranger.js')}({script('flaws.js')}, {choices}, {word_seconds}, '{LONGEST}')"
        )
        report = run(site(), size, game)
        assert not report["flaws"] and report["seats"] == rivals + 1, "\n".join(report["flaws"])
        return set(report["seen"])

    return play


@pytest.mark.parametrize(
    ("size", "rivals"),
    [((320, 500), 4), ((740, 280), 4), ((390, 750), 2), (TABLET, 3), (TELEVISION, 1)],
)
@pytest.mark.parametrize("run", ["chromium", "firefox", "webkit"], indirect=True)
def test_nothing_is_clipped_covered_small_or_in_notation(play, size, rivals):
    seen = play(size, rivals, rivals + 4, "pace = 0.01\nauto_forced = false")
    assert seen >= {"tip", "account", "longest account", "picked"}


@pytest.mark.parametrize("run", ["chromium"], indirect=True)
def test_nor_with_partners_on_the_smallest_phone(play):
    assert "tip" in play((320, 500), 3, 9, "pace = 0.01\nauto_forced = false", partners=True)


@pytest.mark.parametrize("run", ["chromium", "firefox", "webkit"], indirect=True)
def test_in_a_first_game_no_message_goes_before_it_can_be_read(play):
    assert "read" in play((390, 750), 1, 6, "", word_seconds=0.25)
