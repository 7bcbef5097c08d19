"""Fitting `planner` to rank the lines of each decision as the fuller weights of `search` do.

Fitted to results instead, its few features would take the credit for whatever tends to come with
them, such as a rival's poor store piles, and it would play for things that it cannot change.
"""

import numpy as np
from self_play import Learner, play

from p2pspite.bots.builtin.board import Pause
from p2pspite.bots.builtin.features import GLANCE_SIZE, Glance
from p2pspite.bots.builtin.planner import WON
from p2pspite.bots.builtin.standing import standing_for

SIZE = GLANCE_SIZE + 1  # the last input is a constant 1
PLAUSIBLE = 2.5  # lines further behind the best than this are left out
RIDGE = 2


class Teacher(Learner):
    """Notes each line's inputs and value, less their means over the decision."""

    def take_notes(self, view, lines, tried, best):
        lines = [line for line in lines if line.value > max(best.value - PLAUSIBLE, -WON)]
        if len(lines) < 2 or best.value == WON:
            return
        lines = self.rng.sample(lines, min(len(lines), 10))
        read, standing = Glance(view, ()).read, standing_for(view)
        # One set of inputs is shared, and one more is for the line's own Pause.
        inputs = np.zeros((len(lines), 1 + len(Pause), SIZE), np.float32)
        for row, line in zip(inputs, lines, strict=True):
            row[[0, 1 + line.pause]] = np.bincount((*read(line.end), GLANCE_SIZE))
        inputs = inputs.reshape(len(lines), -1)
        values = np.array([line.value - standing(line.end) for line in lines], np.float32)
        self.notes.append((inputs - inputs.mean(0), values - values.mean()))


def imitate(tables, weights, seeds):
    """A row of weights for each feature and one for the constant; a column for each Pause."""
    width = (1 + len(Pause)) * SIZE
    gram, moments = RIDGE * np.eye(width), np.zeros(width)
    for seed in seeds:
        _, teachers = play(Teacher, tables, weights, seed)
        for _, teacher in teachers:
            if teacher.notes:
                inputs, values = map(np.concatenate, zip(*teacher.notes, strict=True))
                gram += inputs.T @ inputs
                moments += inputs.T @ values
    shared, *by_pause = np.linalg.solve(gram, moments).reshape(-1, SIZE)
    return (shared + np.array(by_pause)).T
