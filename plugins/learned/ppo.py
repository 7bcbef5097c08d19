"""Train the network against `greedy` with MaskablePPO, from sb3-contrib.

From the `plugins` folder: `python -m learned.ppo`.
"""

import argparse
from pathlib import Path

import gymnasium
import numpy as np
import torch
from sb3_contrib import MaskablePPO
from sb3_contrib.common.maskable.policies import MaskableActorCriticPolicy
from stable_baselines3.common.env_util import make_vec_env
from torch import nn

import p2pspite.gymnasium  # noqa: F401 - it registers the environment

from .features import SIZE, move_features
from .network import WEIGHTS_FILE, save_network

HIDDEN = 48


class MoveRows(gymnasium.ObservationWrapper):
    """Observes a row of features for each action, all zero where the action is not legal."""

    def __init__(self, env: gymnasium.Env) -> None:
        super().__init__(env)
        self.observation_space = gymnasium.spaces.Box(0, 1, (env.action_space.n, SIZE), np.int8)

    def observation(self, _: np.ndarray) -> np.ndarray:
        table, rows = self.unwrapped, np.zeros(self.observation_space.shape, np.int8)
        if table.legal:
            rows[list(table.legal)] = move_features(table.view, table.legal.values())
        return rows


class Scorer(nn.Module):
    """The same layers score every move. A position's value comes from the best of each feature."""

    def __init__(self, actions: int) -> None:
        super().__init__()
        self.latent_dim_pi, self.latent_dim_vf = actions, HIDDEN
        self.actor = nn.Sequential(nn.Linear(SIZE, HIDDEN), nn.ReLU(), nn.Linear(HIDDEN, 1))
        self.critic = nn.Sequential(nn.Linear(SIZE, HIDDEN), nn.ReLU())

    def forward(self, flat: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        return self.forward_actor(flat), self.forward_critic(flat)

    def forward_actor(self, flat: torch.Tensor) -> torch.Tensor:
        rows = flat.view(len(flat), -1, SIZE)
        legal = rows.sum(dim=2) > 0
        return torch.zeros(legal.shape).masked_scatter(legal, self.actor(rows[legal]))

    def forward_critic(self, flat: torch.Tensor) -> torch.Tensor:
        return self.critic(flat.view(len(flat), -1, SIZE).amax(dim=1))


class ScoringPolicy(MaskableActorCriticPolicy):
    def _build_mlp_extractor(self) -> None:
        self.mlp_extractor = Scorer(int(self.action_space.n))

    def _build(self, schedule) -> None:
        super()._build(schedule)
        self.action_net = nn.Identity()  # the scores are the logits already


def table() -> gymnasium.Env:
    return MoveRows(gymnasium.make("p2pspite/Spite-v0", reward="stack", actions="compact"))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--steps", type=int, default=300_000)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--output", type=Path, default=WEIGHTS_FILE)
    args = parser.parse_args()
    torch.set_num_threads(1)
    model = MaskablePPO(
        ScoringPolicy,
        make_vec_env(table, n_envs=32, seed=args.seed),
        learning_rate=lambda left: 3e-3 * left,
        n_steps=128,
        batch_size=256,
        n_epochs=3,
        gamma=0.98,
        gae_lambda=0.85,
        seed=args.seed,
        device="cpu",
        verbose=1,
    ).learn(args.steps, log_interval=10)
    layers = model.policy.mlp_extractor.actor[::2]
    network = [(layer.weight.detach().numpy().T, layer.bias.detach().numpy()) for layer in layers]
    save_network(network, args.output)


if __name__ == "__main__":
    main()
