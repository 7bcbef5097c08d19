"""Fitting the network's weights to samples, with Adam."""

import json

import numpy as np
from scipy import sparse

from p2pspite.engine.features import GROUPS, SIZE
from p2pspite.engine.value_network import ONE, UNITS, ValueNetwork

BATCH = 1024
RIDGE = 1e-5
MOST_WEIGHT = 1.5  # so that no unit's sum can outgrow its 16 bits
# These stay fixed, and small. Larger ones fit noise, which the search then plays for.
OUTPUTS = np.array([1, *np.resize([-1 / 8, 1 / 8], UNITS - 1)], np.float32)


class Model:
    def __init__(self, path=None):
        self.rng = np.random.default_rng(0)
        self.rows = self.rng.normal(0, 0.02, (SIZE, UNITS)).astype(np.float32)
        if path:
            saved = json.loads(path.read_bytes())
            self.rows[:] = np.array([row for group in GROUPS for row in saved[group]]) / ONE
        self._mean, self._square, self._steps = 0 * self.rows, 0 * self.rows, 0

    def whole_numbers(self):
        return [np.rint(part * ONE).astype(int).tolist() for part in (self.rows, OUTPUTS)]

    def network(self):
        return ValueNetwork(*self.whole_numbers())

    def save(self, path):
        rows, outputs = self.whole_numbers()
        data = {name: rows[span.start : span.stop] for name, span in GROUPS.items()}
        lines = (
            f"{json.dumps(name)}:{json.dumps(value, separators=(',', ':'))}"
            for name, value in (data | {"outputs": outputs}).items()
        )
        path.write_text("{\n" + ",\n".join(lines) + "\n}\n")

    def fit(self, samples, rate):
        """One pass, at a rate that falls to nothing. Gives the mean squared error on the way."""
        features, sizes, guesses, worths, targets = map(np.concatenate, zip(*samples, strict=True))
        starts = np.concatenate([[0], np.cumsum(sizes, dtype=np.int64)])
        ones = np.ones(len(features), np.float32)
        matrix = sparse.csr_matrix((ones, features, starts), (len(sizes), SIZE))
        batches = np.array_split(self.rng.permutation(len(sizes)), max(1, len(sizes) // BATCH))
        squared = 0.0
        for number, batch in enumerate(batches):
            units = (inputs := matrix[batch]) @ self.rows
            is_on = units > 0
            is_on[:, 0] = True
            odds = guesses[batch] + worths[batch] * (units * is_on @ OUTPUTS)
            errors = 1 / (1 + np.exp(-odds)) - targets[batch]
            squared += float(errors @ errors)
            slopes = errors * worths[batch] / len(batch)
            gradient = inputs.T @ (slopes[:, None] * OUTPUTS * is_on) + RIDGE * self.rows
            self._step(gradient, rate * (1 - number / len(batches)))
        return squared / len(sizes)

    def _step(self, gradient, rate):
        self._steps += 1
        self._mean += 0.1 * (gradient - self._mean)
        self._square += 0.002 * (gradient * gradient - self._square)
        self.rows -= rate * self._mean / (np.sqrt(self._square / (1 - 0.998**self._steps)) + 2e-5)
        np.clip(self.rows, -MOST_WEIGHT, MOST_WEIGHT, out=self.rows)
