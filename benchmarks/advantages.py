"""advantages() against Stable-Baselines3, TorchRL and Tianshou, and the cost of a diagnosis.

Every library gets its input prepared, in the type and layout that it uses itself.
"""

from collections.abc import Callable
from functools import partial

import numpy as np
import torch
from gymnasium.spaces import Discrete
from stable_baselines3.common.buffers import RolloutBuffer
from tianshou.algorithm.algorithm_base import Algorithm, _gae
from tianshou.data import Batch, VectorReplayBuffer
from torchrl.objectives.value import functional

from benchmarks.measure import fastest, report
from gae_core import Rollout, advantages, diagnose

GAMMA, LAM = 0.99, 0.95
# Steps and environments, and how many times as fast as SB3 advantages() should be there.
SIZES = {(1_000_000, 1): 200, (2048, 4): 50, (2048, 64): 10, (24, 4096): 1.3}
SMALLEST = (2048, 4)

# Each call returns (T, envs) advantages, as a view of the library's own result.
Call = Callable[[], np.ndarray]


def _rollout(steps: int, envs: int) -> Rollout:
    random = np.random.default_rng(0)
    states = random.normal(size=(steps + 1, envs))
    ends = random.random((steps, envs)) < 0.005
    return Rollout(random.normal(size=(steps, envs)), states[:-1], states[1:], ends)


def _sb3(rollout: Rollout) -> Call:
    steps, envs = rollout.rewards.shape
    buffer = RolloutBuffer(steps, Discrete(2), Discrete(2), "cpu", LAM, GAMMA, envs)
    buffer.rewards[:], buffer.values[:] = rollout.rewards, rollout.values
    buffer.episode_starts[1:] = rollout.terminated[:-1]
    last_values = torch.tensor(rollout.next_values[-1], dtype=torch.float32)

    def call() -> np.ndarray:
        buffer.compute_returns_and_advantage(last_values, rollout.terminated[-1])
        return buffer.advantages

    return call


def _torchrl(rollout: Rollout, function: Callable[..., tuple[torch.Tensor, ...]]) -> Call:
    numbers = rollout.values, rollout.next_values, rollout.rewards
    arrays = [*(array.astype(np.float32) for array in numbers), rollout.terminated]
    tensors = [torch.tensor(array.T.copy()[..., None]) for array in arrays]
    return lambda: function(GAMMA, LAM, *tensors)[0].numpy()[..., 0].T


def _tianshou(rollout: Rollout) -> tuple[Call, Call]:
    """Return its public function, and its bare numba kernel."""
    steps, envs = rollout.rewards.shape
    arrays = rollout.rewards, rollout.values, rollout.next_values, rollout.terminated
    rewards, values, next_values, died = (array.T.flatten() for array in arrays)
    batch = Batch(rew=rewards, terminated=died, truncated=np.zeros_like(died), done=died)
    buffer = VectorReplayBuffer(steps * envs, envs)
    # Adding a million steps one by one would take minutes.
    buffer.set_batch(batch)
    for part in buffer.buffers:
        part._size = steps
    indices = np.arange(steps * envs)
    bootstrap, cut = next_values * ~died, died | (indices % steps == steps - 1)

    def public() -> np.ndarray:
        result = Algorithm.compute_episodic_return(
            batch, buffer, indices, next_values, values, GAMMA, LAM
        )
        return result[1].reshape(envs, steps).T

    return public, lambda: _gae(values, bootstrap, rewards, cut, GAMMA, LAM).reshape(envs, steps).T


def _times_as_long(peer: Call, rollout: Rollout, rounds: int) -> float:
    ours = partial(advantages, rollout)
    np.testing.assert_allclose(peer(), ours(), atol=1e-3)
    theirs, mine = fastest(peer, ours, rounds=rounds)
    return theirs / mine


def main() -> None:
    """Print each speed ratio beside its target, having checked that the results agree."""
    torch.set_num_threads(1)
    for (steps, envs), target in SIZES.items():
        rollout, size = _rollout(steps, envs), f"{steps:,} × {envs:,}"
        rounds = 1 if steps > 10_000 else 25
        public, kernel = _tianshou(rollout)
        peers = {
            "SB3's buffer": (_sb3(rollout), target),
            "TorchRL, vectorized": (
                _torchrl(rollout, functional.vec_generalized_advantage_estimate),
                1,
            ),
            "Tianshou's compute_episodic_return": (public, 1),
        }
        # TorchRL's loop takes half a minute at a million steps.
        if steps <= 10_000:
            peers["TorchRL, loop"] = _torchrl(rollout, functional.generalized_advantage_estimate), 1
        for name, (peer, least) in peers.items():
            ratio = _times_as_long(peer, rollout, rounds if peer is not public else 10)
            report(f"{size}: times as fast as {name}", ratio, at_least=least)
        most = None if (steps, envs) == SMALLEST else 3
        ratio = 1 / _times_as_long(kernel, rollout, 25)
        report(f"{size}: times as long as Tianshou's numba kernel", ratio, at_most=most)
    rollout = _rollout(*SMALLEST)
    logged = _sb3(rollout)()
    (seconds,) = fastest(lambda: diagnose(rollout, logged).tables)
    report("2,048 × 4: milliseconds for a whole diagnosis", 1000 * seconds)


if __name__ == "__main__":
    main()
