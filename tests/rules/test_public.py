"""A game that knows only what has been shown agrees with the game that knows every card."""

import random

import pytest

from harness.rules.tables import random_play, seeded_game
from p2pspite.rules import Game, Kind, Phase, View
from p2pspite.rules.cards import FACE, SEEN, is_open, serial
from p2pspite.rules.events import narrate
from p2pspite.rules.public import PublicGame, with_faces


class Dealer:
    """Stands where the cryptography does: it alone knows each serial's face."""

    def __init__(self, rules, seats, seed):
        self.public, self.seed, self.faces = PublicGame(rules, seats), seed, {}
        self.settle()
        self.public.begin()
        self.settle()

    def settle(self):
        for cards, serials in self.public.shuffles:
            faces = [card & FACE or self.faces[serial(card)] for card in cards]
            random.Random(f"{self.seed}/{serials.start}").shuffle(faces)
            self.faces.update(zip(serials, faces, strict=True))
        self.public.shuffles = ()
        self.open(self.public.face_up())

    def open(self, serials):
        self.public.reveal({number: self.faces[number] for number in serials})

    def apply(self, seat, move):
        public = self.public
        assert seat in public.window()
        public.give_floor(seat)
        hand = public.hands[seat]
        if move.kind is Kind.SHOW:
            self.open(map(serial, hand))
        for face in {move.origin, move.cover_origin} - {card & FACE for card in hand}:
            self.open([serial(card) for card in hand if self.faces[serial(card)] == face][:1])
        for number, value in public.unproven(move):
            assert self.faces[number] != value
        public.apply(move)
        self.settle()

    def leave(self, seat):
        self.public.redeal()
        self.settle()
        self.open(map(serial, self.public.given_up(seat, [seat])))
        self.public.leave([seat])
        self.settle()

    def full_game(self):
        game = self.public.copy_as(Game)
        game.replace_hidden(lambda pile: with_faces(pile, self.faces))
        game.seed, game.notes = self.seed, []
        if not game.result and game.phase is not Phase.MALICE:
            game.open_window()
        return game


def assert_agree(dealer, game):
    public = dealer.public
    assert public.cards() == [card if card & SEEN else card & ~FACE for card in game.cards()]
    assert all(dealer.faces[serial(card)] == card & FACE for card in game.cards())
    for field in ("turn", "active", "result", "playing", "shows", "moves_this_turn", "ruled_out"):
        assert getattr(public, field) == getattr(game, field), field
    if not game.result:
        public.give_floor(game.to_act)
        view = View(public, game.to_act, dealer.faces)
        assert (view.to_dict(), view.legal) == (game.view().to_dict(), game.legal_moves())


@pytest.mark.parametrize("case", range(45))
def test_they_agree_at_every_move_and_tell_the_same_story(case):
    game, rng = seeded_game(case)
    dealer = Dealer(game.rules, game.seats, game.seed)
    for move in random_play(game, rng, limit=200):
        assert_agree(dealer, game)
        if move.kind is not Kind.PASS:
            dealer.apply(game.to_act, move)
    assert_agree(dealer, game)
    for seat in range(game.seats):
        assert narrate(dealer.public.notes, seat, dealer.faces) == narrate(game.notes, seat)


@pytest.mark.parametrize("case", range(3, 60))
def test_a_redeal_keeps_every_place_and_open_card_and_the_game_goes_on(case):
    game, rng = seeded_game(case)
    dealer = Dealer(game.rules, game.seats, game.seed)
    deck = sorted(card & FACE for card in game.cards())
    while True:
        for move in random_play(game, rng, limit=rng.randint(0, 70)):
            if move.kind is not Kind.PASS:
                dealer.apply(game.to_act, move)
        assert_agree(dealer, game)
        if game.result:
            return
        before = dealer.public.cards()
        dealer.public.redeal()
        dealer.settle()
        for old, new in zip(before, dealer.public.cards(), strict=True):
            assert new == old if is_open(old) else serial(new) > max(map(serial, before))
        game, seat = dealer.full_game(), rng.choice(game.playing)
        assert sorted(card & FACE for card in game.cards()) == deck
        sample = View(dealer.public, seat, dealer.faces).sample(rng)
        assert sorted(card & FACE for card in sample.cards()) == deck
        game.leave([seat])
        dealer.open(map(serial, dealer.public.given_up(seat, [seat])))
        dealer.public.leave([seat])
        dealer.settle()


def test_a_redeal_keeps_spites_out_of_the_stacks():
    for seed in range(20):
        dealer = Dealer(Game().rules, 3, seed)
        dealer.leave(1)
        assert max(card & FACE for stack in dealer.full_game().stacks for card in stack) <= 13


def test_whether_a_peer_looked_at_the_batches_does_not_change_a_redeal():
    for case in range(30):
        game, rng = seeded_game(case)
        curious, idle = (Dealer(game.rules, game.seats, game.seed) for _ in range(2))
        for move in random_play(game, rng, limit=100):
            if move.kind is not Kind.PASS:
                curious.apply(game.to_act, move)
                idle.apply(game.to_act, move)
                curious.public.count_backlog()
        curious.public.redeal()
        idle.public.redeal()
        assert curious.public.shuffles == idle.public.shuffles
        assert curious.public.cards() == idle.public.cards()


def test_every_seat_has_a_say_in_the_window_whatever_it_holds():
    public = Dealer(Game().rules, 4, seed=1).public
    assert public.window() == [(public.active + step) % 4 for step in (1, 2, 3, 4)]
    assert Dealer(Game("twelves").rules, 4, seed=1).public.window() == [0]


def test_a_move_claims_no_forced_card_once_for_each_hidden_card():
    dealer = next(
        dealer
        for seed in range(50)
        if (dealer := Dealer(Game().rules, 2, seed)).full_game().legal_moves()[0].kind is Kind.STORE
    )
    public, game = dealer.public, dealer.full_game()
    seat, move = game.active, game.legal_moves()[0]
    assert public.unproven(move) == [(serial(card), 1) for card in game.hands[seat]]
    dealer.apply(seat, move)
    public.active = public.to_act = seat
    assert public.unproven(move) == []
