"""The `boxed` rules, sentence by sentence."""

from collections import Counter

import pytest

from harness.rules.tables import at, faces, legal, play
from p2pspite.rules import BadRules, Game, Phase

NUMBERS = Counter({str(value): 4 for value in range(1, 14)})
SPITES = Counter(stop=2, steal=1, swap=1, bury=1, sweep=1)


class TestDeal:
    @pytest.mark.parametrize("seats", [1, 6])
    def test_it_is_for_two_to_five(self, seats):
        with pytest.raises(BadRules, match="2 to 5 players"):
            Game(seats=seats)

    @pytest.mark.parametrize("seats", [2, 3, 4, 5])
    def test_stacks_then_hands_come_from_the_bordered_deck_which_lies_on_the_plain(self, seats):
        game = Game(seats=seats, seed=seats)
        dealt = sum(game.stacks, ()) + sum((hand[:4] for hand in game.hands), ())
        cards = faces(dealt + game.hands[game.active][4:] + game.draw).split()
        assert Counter(cards[:52]) == NUMBERS
        assert Counter(cards[52:]) == NUMBERS + SPITES
        assert [len(stack) for stack in game.stacks] == [8] * seats
        assert sorted(map(len, game.hands)) == [4] * (seats - 1) + [5]

    def test_only_up_cards_and_your_own_hand_are_visible(self):
        game = Game(seed=1)
        view = game.view(0)
        for player in view.players:
            assert player.up is not None
            assert player.stack[1:] == (None,) * 7
        assert None not in view.hand
        assert set(view.players[1].hand) == set(view.to_dict()["draw"]) == {None}

    def test_the_table_starts_with_four_stores_each_and_eight_slots(self):
        view = Game(seed=1).view()
        assert [player.stores for player in view.players] == [((),) * 4] * 2
        assert (view.builds, view.discard) == (((),) * 8, ())

    def test_stores_and_discards_are_public(self):
        view = at("p1 s2: 9 4 7; discard: 3 stop").view(1)
        assert view.players[0].stores[1] == (9, 4, 7)
        assert faces(view.discard) == "3 stop"

    def test_the_highest_up_card_starts_and_the_lowest_seat_on_a_tie(self):
        ties = 0
        for seed in range(40):
            game = Game(seats=4, seed=seed)
            ups = [player.up for player in game.view().players]
            assert game.active == ups.index(max(ups))
            ties += ups.count(max(ups)) > 1
        assert ties

    def test_turns_go_up_the_seats_and_wrap(self):
        game = at("turn: p2; p2 hand: 9; p3 hand: 9", "store 9 s1")
        assert (game.active, game.turn) == (2, 2)
        assert play(game, "store 9 s1").active == 0

    def test_a_seed_always_gives_the_same_deal(self):
        assert faces(Game(seed=7).stacks[0]) == "2 1 9 4 6 2 5 6"
        assert Game(seed=7).cards() != Game(seed=8).cards()
        assert Game().cards() != Game().cards()


class TestTurn:
    def test_it_starts_by_drawing_up_to_five(self):
        game = at("p1 hand: 9; p2 hand: 8 8; draw: 3 4 5 6", "store 9 s1")
        assert faces(game.hands[1]) == "8 8 3 4 5"

    def test_cards_come_from_the_hand_up_or_a_store_top(self):
        game = at("b1: 4; b2: 6; p1 hand: 5 5 9; p1 up: 7; p1 s1: 7 3; p1 s3: 9 5; p2 s1: 5")
        assert legal(game, "play") == ["play 5 b1", "play up b2", "play s3 b1"]

    def test_any_number_of_moves_may_be_made(self):
        game = at("b1: 2; p1 hand: 3 5 9; p1 s1: 4", "play 3 b1", "play s1 b1", "play 5 b1")
        assert (faces(game.builds[0]), game.active) == ("1 2 3 4 5", 0)

    def test_each_fitting_pile_is_its_own_move(self):
        assert legal(at("b2: 4; b5: 4; p1 hand: 5"), "play") == ["play 5 b2", "play 5 b5"]

    def test_a_one_starts_a_pile_in_the_lowest_free_slot(self):
        assert legal(at("b1: 3; b3: 3; p1 hand: 1")) == ["play 1 b2"]

    def test_storing_goes_on_any_pile_in_any_order_and_ends_the_turn(self):
        game = at("p1 hand: 9 2 stop; p1 s2: 3")
        assert legal(game, "store") == [f"store 9 s{pile}" for pile in (1, 2, 3, 4)]
        play(game, "store 9 s2")
        assert (faces(game.stores[0][1]), game.active) == ("3 9", 1)

    def test_show_needs_a_hand_with_nothing_to_store(self):
        assert "show" not in legal(at("p1 hand: 2 9"))
        assert legal(at("p1 hand: 2 2")) == ["show"]
        assert legal(at("p1 hand:")) == ["show"]

    def test_show_is_legal_even_when_a_wild_or_spite_could_be_played(self):
        game = at("p1 hand: swap; b1: 3; p1 s1: 5")
        assert legal(game) == ["wild swap s1 b1", "spite swap p2", "show"]

    def test_five_shown_cards_are_discarded(self):
        game = at("p1 hand: 2 2 2 2 2", "show")
        assert (faces(game.discard), game.hands[0], game.active) == ("2 2 2 2 2", (), 1)

    @pytest.mark.parametrize("count", [4, 6])
    def test_any_other_shown_hand_is_kept_and_known_to_all(self, count):
        game = at(f"p1 hand: {'2 ' * count}", "show")
        assert game.view(1).players[0].hand == (2,) * count
        assert (game.discard, game.active) == ((), 1)


class TestWilds:
    def test_a_wild_and_its_cover_are_one_move(self):
        game = at("b1: 3; p1 hand: stop 5 9", "wild stop 5 b1")
        assert (faces(game.builds[0]), faces(game.hands[0])) == ("1 2 3 stop 5", "9")

    def test_the_cover_comes_from_hand_up_or_store(self):
        game = at("b1: 3; p1 hand: stop 5; p1 up: 5; p1 s2: 5")
        assert legal(game, "wild") == ["wild stop 5 b1", "wild stop up b1", "wild stop s2 b1"]

    def test_a_wild_is_never_left_on_top_or_put_on_a_wild(self):
        assert legal(at("b1: 3; p1 hand: stop stop")) == ["show"]

    @pytest.mark.parametrize("value", range(1, 14))
    def test_it_cannot_stand_for_1_2_7_or_13(self, value):
        pile = f"b1: {value - 1}" if value > 1 else "b1:"
        game = at(f"{pile}; p1 hand: stop; p1 up: 1; p1 s1: {value % 13 + 1}", forced=[])
        assert legal(game, "wild") == ([] if value in (1, 2, 7, 13) else ["wild stop s1 b1"])

    def test_a_wild_up_card_is_a_wild_but_no_spite(self):
        game = at("b1: 3; p1 stack: swap 9; p1 hand: 5 8")
        assert (legal(game, "wild"), legal(game, "spite")) == (["wild up 5 b1"], [])
        assert play(game, "wild up 5 b1").view().up == 9

    def test_the_card_under_a_wild_up_card_cannot_cover_it(self):
        assert legal(at("b1: 3; p1 stack: swap 5; p1 hand: 9"), "wild") == []


class TestForcedMoves:
    def test_a_one_in_hand_or_up_comes_before_all_else(self):
        game = at("b1: 1; p1 hand: 1 2 swap 9; p1 up: 1")
        assert legal(game) == ["play 1 b2", "play up b2"]

    def test_then_a_two_that_fits_with_a_choice_of_card_and_pile(self):
        game = at("b1: 1; b2: 1; b3: 4; p1 hand: 2 5 swap; p1 up: 2")
        assert legal(game) == ["play 2 b1", "play 2 b2", "play up b1", "play up b2"]

    def test_a_two_that_does_not_fit_forces_nothing(self):
        assert "store 9 s1" in legal(at("b1: 2; p1 hand: 2 9"))

    def test_the_last_one_always_has_a_slot(self):
        piles = "; ".join(f"b{slot}: 1" for slot in range(1, 8))
        assert legal(at(f"{piles}; p1 hand: 1")) == ["play 1 b8"]

    def test_a_one_turned_up_out_of_turn_waits_for_its_owner(self):
        game = at("p1 hand: bury 9; p2 stack: 5 1; p2 hand: 8 8 8 8 8", "spite bury p2")
        assert (game.to_act, game.builds[0]) == (0, ())
        assert legal(play(game, "store 9 s1")) == ["play up b1"]


class TestAfterAMove:
    def test_the_next_up_card_is_turned(self):
        assert at("b1: 4; p1 stack: 5 9 3", "play up b1").view(1).players[0].stack == (9, None)

    def test_an_empty_stack_wins_at_once_before_any_malice(self):
        game = at("b1: 12; p1 stack: 13", "play up b1")
        assert (game.result, game.legal_moves()) == ((0, "stack"), ())

    def test_the_last_stack_card_can_win_as_a_cover(self):
        assert at("b1: 3; p1 stack: 5; p1 hand: stop", "wild stop up b1").result == (0, "stack")

    def test_a_13_discards_the_pile_and_brings_malice_on_anyone(self):
        game = at("seats: 3; b1: 12; p1 hand: 13 9", "play 13 b1")
        assert (len(game.discard), game.builds[0], game.phase) == (13, (), Phase.MALICE)
        assert legal(game) == ["malice p1", "malice p2", "malice p3"]

    def test_malice_puts_the_top_draw_card_unseen_under_the_stack(self):
        game = at("b1: 12; p1 hand: 13 9; p2 stack: 7; draw: stop", "play 13 b1", "malice p2")
        assert faces(game.stacks[1]) == "7 stop"
        assert game.view(0).players[1].stack == game.view(1).players[1].stack == (7, None)
        assert (game.to_act, game.phase) == (0, Phase.PLAY)

    def test_an_empty_hand_draws_five_after_the_malice(self):
        game = at("b1: 12; p1 hand: 13; draw: 3 4 5 6 7 8", "play 13 b1")
        assert game.hands[0] == ()
        assert faces(play(game, "malice p2").hands[0]) == "4 5 6 7 8"

    def test_the_200th_move_ends_the_turn(self):
        game = at("p1 hand: swap; p2 hand: 9; discard: rest", reshuffle_limit=0)
        game.discard = ()
        play(game, *["spite swap p2"] * 199)
        assert (game.turn, faces(game.hands[0])) == (1, "swap")
        play(game, "spite swap p2")
        assert (game.turn, game.active, game.hands[0]) == (2, 1, ())

    def test_malice_comes_before_the_move_limit(self):
        game = at("b1: 12; p1 hand: 13 9", "play 13 b1", moves_per_turn=1)
        assert game.phase is Phase.MALICE
        assert play(game, "malice p2").active == 1

    def test_a_spite_out_of_turn_is_not_counted_and_draws_nothing(self):
        game = at("p1 hand:; p2 hand: swap; phase: react p2", "spite swap p1", moves_per_turn=1)
        assert (game.turn, game.hands) == (1, [(), ()])


class TestDrawing:
    def test_the_discards_are_shuffled_only_when_a_card_is_needed(self):
        game = at("p1 hand: 9; p2 hand: 8 8 8 8; draw: 7; discard: rest", "store 9 s1")
        discards = sorted(faces(game.discard).split())
        assert (game.draw, len(discards)) == ((), 88)
        play(game, "store 7 s1")
        assert game.discard == ()
        assert sorted(faces(game.hands[0] + game.draw).split()) == discards

    def test_a_draw_runs_on_across_the_shuffle(self):
        game = at("p1 hand: 9; p2 hand:; draw: 7 6; discard: rest", "store 9 s1")
        assert faces(game.hands[1][:2]) == "7 6"
        assert len(game.hands[1]) == 5

    def test_with_nothing_to_draw_the_player_goes_on(self):
        game = at("p1 hand: 9; p2 hand: 8; discard: rest")
        game.discard = ()
        assert legal(play(game, "store 9 s1"))[0] == "store 8 s1"


class TestSpites:
    def test_stop_is_for_an_opponents_turn_and_ends_it_with_nothing_stored(self):
        assert legal(at("p1 hand: stop 9"), "spite") == []
        game = at("seats: 3; p1 hand: 9; p3 hand: stop; phase: react p3", "spite stop")
        assert (game.active, faces(game.hands[0]), faces(game.discard)) == (1, "9", "stop")

    def test_steal_takes_an_opponents_store_top(self):
        game = at("p1 hand: steal 9; p1 s1: 4; p2 s3: 7 6")
        assert legal(game, "spite") == ["spite steal p2 s3"]
        play(game, "spite steal p2 s3")
        assert (faces(game.hands[0]), faces(game.stores[1][2])) == ("9 6", "7")
        assert game.view(1).players[0].hand == (None, 6)

    def test_a_hand_of_more_than_five_draws_nothing(self):
        game = at("p1 hand: 9; p2 hand: 8 8 8 8 8 8", "store 9 s1")
        assert len(game.hands[1]) == 6

    def test_swap_exchanges_up_cards_only(self):
        game = at("p1 hand: swap 9; p1 stack: 5 6; p2 stack: 7 8 9", "spite swap p2")
        assert [*map(faces, game.stacks)] == ["7 6", "5 8 9"]

    def test_bury_needs_two_cards_and_turns_up_the_next(self):
        game = at("p1 hand: bury 9; p2 stack: 7 8 9; p3 stack: 4")
        assert legal(game, "spite") == ["spite bury p2"]
        assert play(game, "spite bury p2").view().players[1].stack == (8, None, 7)

    def test_sweep_discards_a_started_pile_after_itself_with_no_malice(self):
        game = at("p1 hand: sweep 9; b2: 3")
        assert legal(game, "spite") == ["spite sweep b2"]
        play(game, "spite sweep b2")
        assert (faces(game.discard), game.builds[1], game.phase) == ("sweep 1 2 3", (), Phase.PLAY)


class TestWindow:
    def test_it_opens_after_the_draw_and_before_forced_moves(self):
        game = at("p1 hand: 9 stop; p2 hand: 1", "store 9 s1")
        assert (len(game.hands[1]), game.active, game.to_act) == (5, 1, 0)
        assert legal(game) == ["pass", "spite stop"]

    def test_it_goes_round_from_the_left_before_each_move(self):
        game = at("turn: p2; b1: 2; p1 hand: stop; p2 hand: 3 4 9; p3 hand: stop; p4 hand: 8")
        asked = []
        for move in ("play 3 b1", "pass", "pass", "play 4 b1", "pass", "pass"):
            asked.append(play(game, move).to_act)
        assert asked == [2, 0, 1, 2, 0, 1]

    def test_it_opens_again_from_its_start_after_a_spite_which_is_not_countered(self):
        game = at("p2 hand: stop; p3 hand: sweep; b1: 3; phase: react p2", "pass", "spite sweep b1")
        assert (game.to_act, game.builds[0]) == (1, ())

    def test_it_opens_after_the_active_players_own_spite(self):
        assert at("p1 hand: swap 9; p2 hand: stop", "spite swap p2").phase is Phase.REACT

    def test_a_spite_with_no_target_gives_no_decision(self):
        assert at("b1: 2; p1 hand: 3 9; p2 hand: steal", "play 3 b1").phase is Phase.PLAY

    def test_there_is_none_between_a_13_and_its_malice(self):
        game = at("b1: 12; p1 hand: 13 9; p2 hand: stop", "play 13 b1")
        assert (game.to_act, game.phase) == (0, Phase.MALICE)
        assert play(game, "malice p1").to_act == 1

    def test_a_hand_emptied_out_of_turn_waits_for_its_turn(self):
        game = at("p1 hand: 9; p2 hand: swap; phase: react p2", "spite swap p1")
        assert game.hands[1] == ()
        assert len(play(game, "store 9 s1").hands[1]) == 5


def stuck(text, **changes):
    game = at(f"{text}; discard: rest", **changes)
    game.discard = ()
    return game


class TestEndings:
    @pytest.mark.parametrize(("stack", "winner"), [("9", 1), ("9 9", None), ("9 9 9", 0)])
    def test_three_rounds_of_shows_are_a_stalemate_won_by_the_fewest_cards(self, stack, winner):
        game = play(
            stuck(f"p1 hand: 2; p2 hand: 2; p1 stack: 8 8; p2 stack: {stack}"), *["show"] * 5
        )
        assert (game.result, game.view().stalemate_count) == (None, 5)
        assert play(game, "show").result == (winner, "stalemate")

    @pytest.mark.parametrize(
        ("move", "count"),
        [("play 4 b1", 0), ("wild swap 5 b1", 0), ("store 5 s1", 0), ("spite swap p2", 1)],
    )
    def test_plays_wilds_and_stores_restart_the_count_and_spites_do_not(self, move, count):
        game = play(stuck("b1: 3; p1 hand: 2; p2 hand: 4 5 swap 9"), "show")
        assert play(game, move.replace("p2", "p1")).view().stalemate_count == count

    @pytest.mark.parametrize(("before", "result"), [(28, None), (29, (1, "stalemate"))])
    def test_the_30th_reshuffle_since_an_up_card_was_played_is_a_stalemate(self, before, result):
        game = at("p1 hand: 9; p2 stack: 5; p1 stack: 8 8; p2 hand: 9; discard: rest")
        game.reshuffles, discard = before, game.discard
        assert play(game, "store 9 s1").result == result
        assert game.discard == (discard if result else ())

    @pytest.mark.parametrize(
        ("move", "result"),
        [("play up b1", None), ("wild swap up b2", None), ("play 4 b1", (1, "stalemate"))],
    )
    def test_only_an_up_card_starts_the_count_of_reshuffles_again(self, move, result):
        game = at("b1: 3; b2: 2; p1 hand: 4 9 swap; p1 stack: 4 8 8; p2 hand: 9; discard: rest")
        game.stacks[1] = game.stacks[1][:1]
        game.reshuffles = 29
        assert play(game, move, "store 9 s1").result == result

    def test_the_game_stops_when_turn_1000_ends(self):
        game = at("p1 hand: 9; p2 hand: 9; p2 stack: 5")
        game.turn = 999
        assert play(game, "store 9 s1").result is None
        assert (play(game, "store 9 s1").result, game.turn) == ((1, "turn-limit"), 1000)

    def test_stalemate_is_checked_first(self):
        game = play(stuck("p1 hand: 2; p2 hand: 2", turn_limit=6), *["show"] * 6)
        assert game.result == (None, "stalemate")


class TestLeaving:
    def test_their_cards_are_discarded_and_their_seat_skipped(self):
        game = at("seats: 3; p1 hand: 9 swap; p2 stack: 3 4; p2 hand: 5; p2 s2: 6")
        game.leave([1])
        assert (faces(game.discard), game.given_up(1, [1]), game.turn) == ("3 4 5 6", (), 1)
        assert legal(game, "spite") == ["spite swap p3"]
        assert play(game, "store 9 s1").active == 2

    @pytest.mark.parametrize("phase", ["play", "malice"])
    def test_if_it_was_their_turn_the_next_starts(self, phase):
        game = at(f"seats: 3; phase: {phase}")
        game.leave([0])
        assert (game.active, game.turn, game.phase) == (1, 2, Phase.PLAY)

    def test_malice_still_follows_but_not_on_them(self):
        game = at("seats: 3; phase: malice")
        game.leave([1])
        assert legal(game) == ["malice p1", "malice p3"]

    def test_a_stalemate_counts_the_players_still_in(self):
        game = at("seats: 3; p1 hand: 2; p2 hand: 2; discard: rest")
        game.leave([2])
        game.discard = ()
        assert play(game, *["show"] * 6).result == (None, "stalemate")

    @pytest.mark.parametrize(
        ("leaving", "winner"), [([0, 2], 1), ([0, 0, 1], 2), ([0, 1, 2], None)]
    )
    def test_the_last_player_left_wins_by_forfeit(self, leaving, winner):
        game = at("seats: 3")
        game.leave(leaving)
        assert game.result == (winner, "forfeit")

    def test_leaving_a_finished_game_changes_nothing(self):
        game = at("b1: 4; p1 stack: 5", "play up b1")
        game.leave([0])
        assert game.result == (0, "stack")
