"""Train the runs that the reward-curve page shows on first load.

Needs stable-baselines3, and about twenty minutes on one core:

    python scripts/train_example.py
"""

from itertools import product
from pathlib import Path

import pandas as pd
import torch
from stable_baselines3 import PPO
from stable_baselines3.common.callbacks import BaseCallback
from stable_baselines3.common.env_util import make_vec_env

OUTPUT = Path(__file__).parents[1] / "gae_core" / "_examples" / "ppo_lambda.csv.gz"
TASKS = ("CartPole-v1", "Acrobot-v1")
LAMBDAS = (0.0, 0.95, 1.0)
SEEDS = range(5)
STEPS = 100_000
ENVS = 8


class Episodes(BaseCallback):
    """Collects the total steps taken and the reward at the end of every episode."""

    def __init__(self) -> None:
        super().__init__()
        self.rows: list[tuple[int, float]] = []

    def _on_step(self) -> bool:
        # The environments step in turn, so each has a step count of its own.
        for step, info in enumerate(self.locals["infos"], self.num_timesteps - ENVS + 1):
            if "episode" in info:
                self.rows.append((step, info["episode"]["r"]))
        return True


def train(task: str, lam: float, seed: int) -> pd.DataFrame:
    """Return one run's episodes. Settings not named here are SB3's defaults."""
    episodes = Episodes()
    # Environment i gets seed + i, so seeds lie ENVS apart to keep the runs independent.
    envs = make_vec_env(task, n_envs=ENVS, seed=seed * ENVS)
    model = PPO("MlpPolicy", envs, n_steps=128, batch_size=256, gae_lambda=lam, seed=seed * ENVS)
    model.learn(STEPS, callback=episodes)
    table = pd.DataFrame(episodes.rows, columns=["step", "reward"])
    print(task, lam, seed, table.reward.tail(20).mean(), flush=True)
    return table.assign(task=task, group=f"lambda {lam:g}", seed=seed)


if __name__ == "__main__":
    torch.set_num_threads(1)
    runs = pd.concat(train(*case) for case in product(TASKS, LAMBDAS, SEEDS))
    runs[["task", "group", "seed", "step", "reward"]].to_csv(
        OUTPUT, index=False, float_format="%g", compression={"method": "gzip", "mtime": 0}
    )
