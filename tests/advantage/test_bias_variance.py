from typing import get_args, get_type_hints

import numpy as np
import pytest

from gae_core._advantage import mdp
from gae_core._advantage.bias_variance import bias_and_variance, error_pattern
from gae_core._settings.gae import LambdaSettings

GAMMA, ERROR, NOISE = 0.95, 2.0, 0.5


def simulate(task, episodes, random):
    """Return, for each time step, which episodes still run and their sampled outcomes."""
    first = np.searchsorted(task.state, np.arange(task.states))
    edges = np.cumsum(task.chance)
    running, state, history = np.arange(episodes), np.zeros(episodes, dtype=int), []
    while len(running):
        outcome = np.searchsorted(
            edges, (edges - task.chance)[first[state]] + random.random(len(state))
        )
        history.append((running, outcome))
        goes_on = task.successor[outcome] < task.states
        running, state = running[goes_on], task.successor[outcome][goes_on]
    return history


@pytest.mark.parametrize("name", mdp.SCENARIOS)
def test_exact_figures_agree_with_simulation(name):
    task, random, episodes = mdp.build(name), np.random.default_rng(0), 30_000
    np.testing.assert_allclose(np.bincount(task.state, task.chance), 1)
    values = np.zeros(task.states + 1)
    for _ in range(500):
        backup = task.reward + GAMMA * values[task.successor]
        values[:-1] = np.bincount(task.state, task.chance * backup)
    q = np.bincount(task.pair, task.chance * backup) / np.bincount(task.pair, task.chance)
    critic, history = values + ERROR * error_pattern(task), simulate(task, episodes, random)
    for lam in 0, 0.6, 1:
        later, pairs, returns = np.zeros(episodes), [], []
        for running, outcome in reversed(history):
            reward = task.reward[outcome] + random.normal(0, NOISE, len(outcome))
            blend = (1 - lam) * critic[task.successor[outcome]] + lam * later[running]
            later[running] = reward + GAMMA * blend
            pairs.append(task.pair[outcome])
            returns.append(later[running])
        pair, sampled = np.concatenate(pairs), np.concatenate(returns)
        means = (np.bincount(pair, sampled) / np.maximum(np.bincount(pair), 1))[pair]
        (bias,), (variance,) = bias_and_variance(
            task, np.array([lam]), gamma=GAMMA, critic_error=ERROR, reward_noise=NOISE
        )
        assert np.mean((means - q[pair]) ** 2) == pytest.approx(bias, rel=0.03, abs=0.01)
        assert np.mean((sampled - means) ** 2) == pytest.approx(variance, rel=0.03)


def test_the_settings_offer_every_scenario():
    assert get_args(get_type_hints(LambdaSettings)["scenario"]) == tuple(mdp.SCENARIOS)
