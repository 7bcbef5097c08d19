"""Ridge regression from features to a value."""

import numpy as np
from self_play import BLANK

from p2pspite.bots.builtin.board import Pause
from p2pspite.bots.builtin.features import GROUPS

SIZE = BLANK + 1  # the last input is a constant 1
RIDGE = 80
SMOOTHING = 250  # draws the weights of neighbouring answers together
SHARING = 2  # how much harder each Pause is drawn to the fit for all than that is drawn to zero


def dense(features):
    inputs = np.zeros((len(features), SIZE), np.float32)
    rows = np.arange(len(features))
    for column in features.T:
        inputs[rows, column] += 1
    inputs[:, BLANK] = 1
    return inputs


def in_parts(indexes, size=2048):
    return np.array_split(indexes, len(indexes) // size + 1)


def penalty():
    matrix = RIDGE * np.eye(SIZE)
    for rows, columns in GROUPS.values():
        beside = [(row, row + 1) for row in rows if (row + 1 - rows.start) % columns]
        for pair in beside + [(row, row + columns) for row in rows[:-columns]]:
            matrix[np.ix_(pair, pair)] += SMOOTHING * np.array([[1, -1], [-1, 1]])
    return matrix


class Regression:
    """Fits any targets to one set of positions."""

    def __init__(self, features, pauses):
        self.by_pause = [features[pauses == pause] for pause in Pause]
        self.pauses = pauses
        grams = np.zeros((len(Pause), SIZE, SIZE))
        for gram, chosen in zip(grams, self.by_pause, strict=True):
            for part in in_parts(chosen):
                inputs = dense(part)
                gram += inputs.T @ inputs
        base = penalty()
        self.pull = SHARING * base
        self.inverses = np.linalg.inv(grams + self.pull)
        # The shared weights, with each Pause's own solved for and put back in.
        coupling = sum(self.pull - self.pull @ inverse @ self.pull for inverse in self.inverses)
        self.shared_inverse = np.linalg.inv(base + coupling)

    def fit(self, targets):
        """A row of weights for each feature and one for the constant; a column for each Pause."""
        moments = np.zeros((len(Pause), SIZE))
        for pause, chosen in zip(Pause, self.by_pause, strict=True):
            wanted = targets[self.pauses == pause].astype(float)
            for column in chosen.T:
                moments[pause] += np.bincount(column, wanted, SIZE)
            moments[pause, BLANK] = wanted.sum()
        pairs = list(zip(self.inverses, moments, strict=True))
        shared = self.shared_inverse @ self.pull @ sum(inverse @ m for inverse, m in pairs)
        return np.array([inverse @ (m + self.pull @ shared) for inverse, m in pairs]).T


def linear_values(weights, features, pauses):
    table = np.vstack([weights[:-1], np.zeros(len(Pause))]).astype(np.float32)
    return weights[-1, pauses] + sum(table[column, pauses] for column in features.T)
