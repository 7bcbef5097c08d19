"""A network as a list of layers, kept as JSON, so that playing needs no training library."""

import json
from pathlib import Path

import numpy as np

WEIGHTS_FILE = Path(__file__).with_name("weights.json")
VERSION = 1

Network = list[tuple[np.ndarray, np.ndarray]]  # each layer's weights and biases


def scores(network: Network, rows: np.ndarray) -> np.ndarray:
    *hidden, (weights, bias) = network
    for layer, biases in hidden:
        rows = np.maximum(rows @ layer + biases, 0)
    return (rows @ weights + bias)[:, 0]


def load_network(path: Path) -> Network:
    saved = json.loads(path.read_bytes())
    if saved["version"] != VERSION:
        raise ValueError(f"{path} is for another version of this model. Train it again.")
    return [(np.array(weights), np.array(biases)) for weights, biases in saved["layers"]]


def save_network(network: Network, path: Path) -> None:
    layers = [[part.astype(float).round(3).tolist() for part in layer] for layer in network]
    path.write_text(json.dumps({"version": VERSION, "layers": layers}) + "\n", encoding="utf-8")
