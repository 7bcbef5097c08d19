"""Games of a scout against itself, noting the position at the end of every plan."""

import random
from typing import NamedTuple

import numpy as np

from p2pspite.bots.builtin.board import Pause
from p2pspite.bots.builtin.features import STUDY_SIZE
from p2pspite.bots.builtin.greedy import Greedy
from p2pspite.bots.builtin.lines import Effort
from p2pspite.bots.builtin.playouts import Scout
from p2pspite.bots.builtin.standing import final_score, standing_for
from p2pspite.rules import Game

WIDTH = 84  # room for the features of one position
BLANK = STUDY_SIZE  # fills the rest of that room


class Notes(NamedTuple):
    """Each seat's notes in the order made. The second axis is the line tried, then the best."""

    features: np.ndarray
    pauses: np.ndarray
    standings: np.ndarray
    finals: np.ndarray  # at a seat's last note in a game, its final score; elsewhere NaN


class Learner(Scout):
    """Sometimes tries a line that looks worse, so that such lines get a value too."""

    effort = Effort(positions=28, finalists=2)

    def __init__(self, rng, weights):
        super().__init__(rng)
        self.fitted = weights
        self.notes = []

    def weights_for(self, view):
        return self.fitted

    def reader_for(self, view):
        self.last_reader = super().reader_for(view)
        return self.last_reader

    def best_line(self, view):
        lines = self.lines(view)
        best = max(lines, key=lambda line: line.value)
        blur = 0.5 if self.rng.random() < 0.15 else 0.02
        tried = max(lines, key=lambda line: line.value + self.rng.gauss(0, blur))
        self.take_notes(view, lines, tried, best)
        return tried

    def take_notes(self, view, lines, tried, best):
        if best.end.me.stack and (len(lines) > 1 or best.pause is not Pause.THEIR_MOVE):
            self.notes.append([self.note(view, line) for line in (tried, best)])

    def note(self, view, line):
        features = self.last_reader.read(line.end)
        padding = (BLANK,) * (WIDTH - len(features))
        return features + padding, line.pause, standing_for(view)(line.end)


def play(learner, tables, weights, seed):
    """A finished game, and its learners with their seats."""
    game = Game(*tables[seed % len(tables)], seed)
    bots = [learner(random.Random(f"{seed}/{seat}"), weights) for seat in game.playing]
    learners = list(enumerate(bots))
    if game.seats > 2:
        # A crowd of learners alone falls into hoarding cards, which brisk players punish.
        for seat in random.Random(seed).sample(game.playing, game.seats // 2):
            bots[seat] = Greedy(random.Random(seed))
    while not game.result:
        game.apply(bots[game.to_act].choose(game.view()))
    return game, learners


def self_play(tables, weights, seeds):
    notes, finals = [], []
    for seed in seeds:
        game, learners = play(Learner, tables, weights, seed)
        for seat, bot in learners:
            if bot.notes:
                notes += bot.notes
                finals += [np.nan] * (len(bot.notes) - 1) + [final_score(game, seat)]
    columns = (
        np.array([[line[column] for line in note] for note in notes], kind)
        for column, kind in enumerate((np.int16, np.int8, np.float32))
    )
    return Notes(*columns, np.array(finals, np.float32))


def joined(batches):
    return Notes(*map(np.concatenate, zip(*batches, strict=True)))


def targets(notes, values, trace):
    """TD(lambda): the change in standing after each line tried, had the best lines followed."""
    tried = values(notes.features[:, 0], notes.pauses[:, 0]) + notes.standings[:, 0]
    best = tried.copy()
    other = (notes.features[:, 0] != notes.features[:, 1]).any(1)
    best[other] = values(notes.features[other, 1], notes.pauses[other, 1])
    best[other] += notes.standings[other, 1]
    tried, best, returns = tried.tolist(), best.tolist(), notes.finals.tolist()
    for at in np.flatnonzero(np.isnan(notes.finals))[::-1].tolist():
        returns[at] = best[at + 1] + trace * (returns[at + 1] - tried[at + 1])
    return np.array(returns, np.float32) - notes.standings[:, 0]
