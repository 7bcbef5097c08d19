"""What outside programs may rely on. These lists may grow, and never shrink."""

import re
from pathlib import Path

import pytest

import p2pspite
from harness.manual import ROOT, sections
from p2pspite import Card, Event, EventKind, Game, Kind, Move, Phase, Zone, load_rules, position
from p2pspite.cli import COMMANDS, main

REFERENCE = sections(ROOT / "docs/reference/bot-api.md")
EXPORTS = """Bot Card Event EventKind Game IllegalMove Kind MalformedMove Move Phase Player View
    Zone hookimpl load_bot load_rules position read_record run_arena"""
GAME, MOVE = Game(seed=0), Move.parse("play 5 b2")
MEMBERS = {
    "game": (GAME, "legal_moves apply to_act active turn phase result copy view to_dict"),
    "view": (
        GAME.view(),
        """legal seat active turn phase hand up stack_size stores builds discard draw_size players
        opponents rules stalemate_count result card sample to_dict distinct plans chance""",
    ),
    "bot": (p2pspite.Bot, "choose observe time_limit"),
    "record": (
        p2pspite.read_record(Path(__file__).parent / "samples" / "local-record-v1.spite"),
        "rules names result decisions",
    ),
    "player": (GAME.view().players[0], "seat playing up stack hand stores"),
    "move": (MOVE, "kind source cover target pile seat parse"),
    "place": (MOVE.source, "zone card pile seat"),
    "event": (Event(EventKind.TURN), "kind seat move cards"),
    "rules": (
        load_rules(),
        """name hand_size store_piles build_piles complete_at forced red wild_needs_cover
        wild_never malice to_dict""",
    ),
    "card": (Card.ONE, "is_wild is_spite"),
    "cards": (Card, "WILD STOP STEAL SWAP BURY SWEEP"),
    "kinds": (Kind, "PLAY WILD STORE SHOW MALICE SPITE PASS"),
    "zones": (Zone, "HAND UP STORE BUILD SEAT"),
    "phases": (Phase, "PLAY REACT MALICE"),
    "events": (EventKind, "TURN DRAW MOVE UP COMPLETE SHUFFLE REDEAL LEAVE END"),
}
# The reference's section for each, where that does not have the same name.
SECTIONS = dict.fromkeys(("player", "rules", "card", "cards", "phases"), "view")
SECTIONS |= dict.fromkeys(("place", "kinds", "zones"), "move")
SECTIONS |= {"events": "event", "record": "loading-measuring-and-reading"}
SEAT = "interface port autoplay record json plain plugins load-limit trust allow memory"
FLAGS = {
    "lobby": "plain interface plugins",
    "play": "bot rules seed new pace plain plugins",
    "tutorial": "plain",
    "web": "port lan no-open json interface no-announce plugins",
    "host": f"seats bot table rules pace patience no-hints no-announce name code {SEAT} "
    "clock no-watchers winner-stays no-lending",
    "join": f"wait name code {SEAT}",
    "watch": "name code interface record json plain",
    "stats": "json",
    "tournament host": "players rounds table-size title rules pace patience clock bot no-play new "
    "no-play-off "
    f"no-hints no-watchers no-lending no-announce name code {SEAT}",
    "tournament join": f"name code {SEAT}",
    "tournament standings": "code interface json plain",
    "resume": f"list game forget no-announce {SEAT}",
    "tables": "all wait interface json",
    "doctor": "wait interface",
    "rules": "toml",
    "verify": "json",
    "replay": "plain",
    "review": "player move jobs seat bot seed json plain plugins",
    "bots": "plugins json",
    "bots tune": "param against games seed jobs scheduler fresh json",
    "arena": """games seed rules plugins round-robin sprt elo jobs scheduler time-limit in-process
        fresh trace save record json gauntlet records load-limit out trust allow memory""",
    "contest": """games-per-pair against out json rules seed time-limit load-limit memory jobs
        scheduler trust fresh""",
}


def test_the_exports_are_the_promised_ones():
    assert sorted(p2pspite.__all__) == sorted(EXPORTS.split())
    assert {command.split()[0] for command in FLAGS} == {"lobby", *COMMANDS}


@pytest.mark.parametrize("what", MEMBERS)
def test_each_promised_member_is_there_and_in_its_own_section_of_the_manual(what):
    thing, names = MEMBERS[what]
    for name in names.split():
        assert hasattr(thing, name), name
        assert re.search(rf"[`.]{name}[`(]", REFERENCE[SECTIONS.get(what, what)]), name


@pytest.mark.parametrize("command", FLAGS)
def test_each_promised_flag_is_there(command, capsys):
    with pytest.raises(SystemExit, match="0"):
        main([*command.removeprefix("lobby").split(), "--help"])
    assert set(FLAGS[command].split()) <= set(re.findall(r"--([a-z-]+)", capsys.readouterr().out))


@pytest.mark.parametrize("read", [load_rules, position, Move.parse])
def test_text_that_cannot_be_read_is_a_value_error(read):
    with pytest.raises(ValueError, match="nonsense"):
        read("nonsense")
