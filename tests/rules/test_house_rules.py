import codecs
import random
from dataclasses import fields, replace
from pathlib import Path

import pytest

from harness.rules.tables import at, house_rules, legal, random_play
from p2pspite.cli import main
from p2pspite.common.packing import pack, unpack
from p2pspite.rules import BadRules, Card, Game, Rules, load_rules
from p2pspite.rules.describe import describe, differences
from p2pspite.rules.rulefile import extend
from p2pspite.rules.schema import CHECKS, PRESETS, RANGES, rules_from_dict
from p2pspite.rules.template import to_toml

ROOT = Path(__file__).parents[2]
SAMPLE = ROOT / "tests" / "samples" / "house-rules-v1.toml"
TEXT = SAMPLE.read_text(encoding="utf-8")


@pytest.fixture
def load(tmp_path):
    def load(content):
        path = tmp_path / "ours.toml"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return load_rules(path)

    return load


def test_the_version_1_sample_opens():
    rules = load_rules(SAMPLE)
    assert (rules.name, rules.stack_size, rules.forced) == ("Sunday Café", (5, 5, 3, 3, 3), (1,))
    assert (rules.red, rules.malice, rules.hand_size) == ((Card.TWO, Card.STOP), False, 5)
    assert rules.second_deck[Card.THIRTEEN : Card.SWEEP + 1] == (4, 0, 4, 1, 1, 1, 0)


@pytest.mark.parametrize("name", PRESETS)
def test_a_preset_that_is_sent_or_stored_names_only_cards_that_it_has(name):
    """So a release with one more Spite can still share a table and its records with this one."""
    rules = load_rules(name)
    data = rules.to_dict()
    named = {*data["deck"], *data["second_deck"], *data["red"]} - {"wilds"}
    assert named == set(map(str, rules.faces))


@pytest.mark.parametrize(
    "content",
    [
        *(TEXT.encode(name) for name in ("utf-8-sig", "utf-16", "utf-16-le", "utf-32", "cp1252")),
        codecs.BOM_UTF16_BE + TEXT.encode("utf-16-be"),
        TEXT.replace("\n", "\r\n"),
        TEXT.replace("\n", "\r"),
        TEXT.replace("\n", " \t\n\n  "),
        TEXT.replace(" = ", "\xa0= "),
        TEXT.replace('"first"', "\u201cfirst\u201d"),
        TEXT.upper().replace("SUNDAY CAFÉ", "Sunday Café"),
        TEXT.replace("malice", '"Malice"').replace("sweep", "'SWEEP'"),
    ],
    ids=lambda content: "",
)
def test_a_file_saved_another_way_reads_the_same(load, content):
    assert load(content) == load_rules(SAMPLE)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("stak_size = 5", "`stak_size`. Did you mean `stack_size`"),
        ("zzz = 5", "Choose from name, deck"),
        ('stack_size = "5"', "`stack_size` must be a whole number from 1 to 100, not '5'"),
        ("stack_size = { 3 = 5 }", "sizes by number of players"),
        ("hand_size = true", "`hand_size` must be a whole number from 1 to 10, not true"),
        ("hand_size = 5.0", "`hand_size` must be a whole number"),
        ("hand_size = 0x" + "f" * 400, "`hand_size` must be a whole number"),
        ('malice = "no"', "`malice` must be true or false"),
        ('extends = "uno"', '`extends` must be "boxed", "classic" or "twelves"'),
        ("forced = 1", "`forced` must be a short list"),
        ("forced = [14]", "`forced` must be a whole number from 1 to 13"),
        ('red = ["stoop"]', "Did you mean `stop`"),
        ("deck = 4", "`deck` must be a table"),
        ("deck.king = 4", "Unknown card in `deck`: `king`"),
        ("deck.stop = -1", "`deck.stop` must be a whole number"),
        ("[deck]\nmalice = false", "`malice` is inside the `deck` table"),
        ("deck = {}", "`deck` has no cards"),
        ("deck.numbers = 40", "Cut `deck` to 400"),
        ("stack_size = 30", "Lower `stack_size`"),
        ('extends = "twelves"\ndeck.1 = 0', "no 1s.*Set `deck.1`"),
        ('extends = "twelves"\ndeck.13 = 1', "13s, which can never be played"),
        ("version = 2\nnew_key = 1", "Upgrade p2pspite"),
        ("version = true", "`version` must be 1"),
        ("malice = false\nstarter = first", "Not valid TOML.*line 2.*`starter = first`"),
        ("malice = false\nMALICE = true", "Not valid TOML.*`MALICE = true`"),
        ('malice = false\n"MALICE" = true', "set twice"),
        ("forced = [1,", "Not valid TOML"),
        ("# nothing\n", "sets nothing"),
        ("forced = " + "[\n" * 2000, "nested more than 8"),
        ("name." + "a." * 200 + "a = 1", "`name` must be a word"),
        ("a." * 5000 + "a = 1", "Line 1 is longer than 500"),
        ("# padding\n" * 7000, "at most 64 KiB"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", "not a text file"),
        (random.Random(0).randbytes(999), "not a text file"),
        ('"\\u001b[2J" = 1', r"`\[2j`"),
    ],
    ids=lambda value: repr(value[:24]),
)
def test_a_bad_file_names_itself_the_cause_and_the_fix(load, content, message):
    with pytest.raises(BadRules, match=f"ours.toml: .*{message}"):
        load(content)


def test_a_path_that_is_no_file(tmp_path):
    with pytest.raises(BadRules, match="not a file"):
        load_rules(tmp_path)
    with pytest.raises(BadRules, match="Did you mean `twelves`"):
        load_rules("Twelve")
    for path in ("a\0b", "a" * 5000):
        with pytest.raises(BadRules, match=r"No such file|Cannot read"):
            load_rules(path)


@pytest.mark.parametrize("key", RANGES)
def test_each_limit_holds_and_is_in_the_manual(key):
    low, high = RANGES[key]
    for value in (low, high):
        extend({key: value, "stack_size": 2})
    for value in (low - 1, high + 1):
        with pytest.raises(BadRules, match=f"`{key}` must be a whole number from {low} to {high}"):
            extend({key: value})
    assert f"| `{key}` | {low} to {high} |" in (ROOT / "docs/reference/rules.md").read_text("utf-8")


def test_a_set_seats_only_as_many_as_its_cards_allow():
    rules = extend({"stack_size": 15})
    assert rules.most_seats == 3
    with pytest.raises(BadRules, match=r"cannot seat 4.*Lower `stack_size`"):
        Game(rules, 4)


def test_a_stored_card_of_a_forced_value_may_answer_it_or_go_ahead_of_a_higher_one():
    game = at("b1: 1; b2: 4; p1 hand: 2; p1 s1: 2; p1 s2: 1; p1 s3: 5", red=[])
    assert legal(game) == ["play 2 b1", "play s1 b1", "play s2 b3"]


def test_a_file_is_named_after_itself_and_never_passes_for_a_preset(load):
    assert load("stack_size = 3").name == "ours"
    assert load('name = "boxed"\nstack_size = 3').name == "house boxed"


def test_any_set_survives_a_file_and_the_wire(load):
    rng = random.Random(0)
    odd_name = replace(load_rules(SAMPLE), name='"#\\ \U0001f0cf É')
    for rules in [*map(load_rules, PRESETS), odd_name, *(house_rules(rng) for _ in range(60))]:
        assert to_toml(rules).isascii()
        assert load(to_toml(rules)) == rules
        assert rules_from_dict(unpack(pack(rules.to_dict()))) == rules
        assert all(paragraph.endswith(".") for paragraph in describe(rules))


def junk(rng, depth=0):
    plain = [None, True, -1, 0, 1, 2, 7, 13, 400, 2**64 - 1, 1.0, float("nan"), b"stop", "", "\x1b"]
    words = ["stop", "wilds", "numbers", "1", "2", "13", "first", "draw", "end", "classic"]
    shape = rng.randrange(4 if depth < 3 else 2)
    if shape < 2:
        return rng.choice((plain, words)[shape])
    items = [junk(rng, depth + 1) for _ in range(rng.randrange(4))]
    return items if shape == 2 else {rng.choice([*words, b"2"]): item for item in items}


def test_whatever_a_host_sends_is_refused_or_playable():
    rng, played = random.Random(0), 0
    for _ in range(4000):
        data = load_rules(rng.choice(PRESETS)).to_dict()
        data[rng.choice([*CHECKS, "extra", b"deck"])] = junk(rng)
        if rng.random() < 0.05:
            del data[rng.choice(list(CHECKS))]
        try:
            rules = rules_from_dict(unpack(pack(data if rng.random() < 0.98 else junk(rng))))
        except BadRules as error:
            assert str(error).isprintable()
            continue
        assert rules.name.isprintable()
        assert describe(rules) + differences(rules)
        list(random_play(Game(rules, rules.most_seats, seed=0), rng, limit=40))
        played += 1
    assert played > 100


def test_every_change_from_the_preset_is_told_whatever_the_name():
    boxed = load_rules("boxed")
    assert differences(boxed) == []
    assert differences(replace(boxed, hand_size=7)) == ["Hand: 7 (boxed: 5)"]
    rng = random.Random(0)
    for other in [house_rules(rng) for _ in range(40)]:
        for field in [field for field in fields(Rules)[2:] if field.init]:
            changed = replace(boxed, **{field.name: getattr(other, field.name)})
            assert bool(differences(changed)) == (changed != boxed), field.name


def test_the_command_lists_explains_and_prints(capsys, load):
    def output(*arguments):
        assert main(["rules", *arguments]) == 0
        return capsys.readouterr().out

    assert [line.split()[0] for line in output().splitlines()[:3]] == list(PRESETS)
    assert "stands for any value but 1, 2, 7 or 13" in " ".join(output("BOXED").split())
    assert "Spite" not in output("twelves")
    assert "- Malice: no (boxed: yes)" in output(str(SAMPLE))
    assert load(output("classic", "--toml")) == load_rules("classic")
    assert main(["rules", "nonesuch"]) == 2
    assert "boxed, classic, twelves" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("line", "fix"),
    [
        ("extends = classic", '`extends = "classic"`'),
        ("malice = no  # please", "true or false"),
        ("stack size = 4", "Did you mean `stack_size`"),
        ("stack_size: 4", "`stack_size = 4`"),
        ('stack_size = "4"', "Take the quotes off"),
        ("stack_size = { 3 = 5 }", "size for 2 must be there"),
    ],
)
def test_the_likeliest_slips_get_their_own_advice(tmp_path, line, fix):
    (path := tmp_path / "family.toml").write_text(f"{line}\n")
    with pytest.raises(BadRules) as refusal:
        load_rules(path)
    assert fix in str(refusal.value)


@pytest.mark.parametrize("saved_as", ["family.toml", "family.txt", "family.toml.txt"])
def test_a_file_with_a_hidden_ending_is_pointed_out(tmp_path, saved_as):
    (tmp_path / saved_as).write_text("stack_size = 4\n")
    with pytest.raises(BadRules, match=f"Did you mean .*{saved_as}`"):
        load_rules(tmp_path / "family")


def test_points_are_read_in_either_form_of_table_and_checked(load):
    for text in ("points = { WIN = 25, per_card = 5 }", "[points]\nwin = 25\nper_card = 5"):
        assert load(text).points_for(3) == 40
    assert load("points = { per_card = 2 }").points_for(3) == 7
    for text, advice in [
        ("points = 25", "must be a table"),
        ("points = { wins = 2 }", "Did you mean `win`"),
        ("points = { win = 0 }", "nobody could score"),
        ("[points]\nwin = 2\nmatch_to = 9", "Move it above"),
    ]:
        with pytest.raises(BadRules, match=advice):
            load(text)
