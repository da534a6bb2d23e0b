"""Each known mistake in plain words, with the line that mends it."""

from typing import NamedTuple


class Words(NamedTuple):
    """A sentence that names a mistake, one on what it does, and the corrected code."""

    headline: str
    effect: str
    fix: str


_DELTA = "delta = rewards[t] + gamma * (1 - terminated[t]) * next_values[t] - values[t]"
_TRACE = "adv[t] = delta + gamma * lam * (1 - (terminated[t] | truncated[t])) * adv[t + 1]"
_FINAL = "next_values[t] = critic(final_observation)  # where truncated[t], before the reset"
_LAST = "next_values[T - 1] = critic(observation_after_the_last_step)"
_PER_ENV = (
    "for t in reversed(range(T)):  # arrays stay (T, envs); flatten afterwards\n"
    "    adv[t] = delta[t] + gamma * lam * (1 - ended[t]) * adv[t + 1]"
)
_FLAGS = (
    "ended = terminated[t] | truncated[t]  # as returned by step t; or episode_starts[t + 1]\n"
    f"{_DELTA}\nadv[t] = delta + gamma * lam * (1 - ended) * adv[t + 1]"
)

MISTAKES = {
    "truncation_as_terminal": Words(
        "Time limits are treated as terminal states",
        "The value of the next state is dropped where the episode was only cut off.",
        f"{_FINAL}\n{_DELTA}",
    ),
    "truncation_ignored": Words(
        "Time limits are ignored",
        "At a cutoff the next episode's value and advantage flow into the one that ended.",
        f"{_FINAL}\n{_TRACE}",
    ),
    "timeout_uses_own_value": Words(
        "Time limits bootstrap from the step's own value",
        "V(s) stands in for the value of the final observation. rsl_rl does this on purpose; it "
        "is close wherever values change slowly.",
        _FINAL,
    ),
    "reset_state_bootstrap": Words(
        "Time limits bootstrap from the state after the reset",
        "The value of the next episode's first state is used for the episode that ended.",
        _FINAL,
    ),
    "terminal_bootstrapped": Words(
        "Terminal states are bootstrapped",
        "A next value is added where the episode is over and nothing more can be earned.",
        _DELTA,
    ),
    "trace_crosses_truncation": Words(
        "The trace runs on across time limits",
        "The TD errors are right, but the next episode's advantage flows back over a cutoff.",
        _TRACE,
    ),
    "trace_unmasked": Words(
        "The trace is never cut",
        "The TD errors are right, but each episode is credited with the next one's advantage.",
        _TRACE,
    ),
    "no_masks": Words(
        "Episode ends are ignored",
        "Neither the next value nor the trace is masked, so the episodes run into one another.",
        f"{_DELTA}\n{_TRACE}",
    ),
    "done_one_early": Words(
        "The done flags are read one step early",
        "Step t uses the flag of step t + 1, so episodes are cut a step before they end.",
        _FLAGS,
    ),
    "done_one_late": Words(
        "The done flags are read one step late",
        "Step t uses the flag of step t − 1, so episodes are cut a step into the next one.",
        _FLAGS,
    ),
    "last_value_zero": Words(
        "The rollout's last step bootstraps from 0",
        "An episode that is still running is treated as if it had ended with the buffer.",
        _LAST,
    ),
    "last_value_stale": Words(
        "The rollout's last step bootstraps from its own value",
        "The value of the last stored state is reused for the state after it.",
        _LAST,
    ),
    "reward_lags": Words(
        "The rewards lag by one step",
        "Step t is credited with the reward of step t − 1.",
        "next_obs, reward, *_ = env.step(action)\nrewards[t] = reward  # store it after the step",
    ),
    "envs_interleaved": Words(
        "The environments are interleaved in one scan",
        "The batch was flattened step by step first, so credit passes between environments.",
        _PER_ENV,
    ),
    "envs_concatenated": Words(
        "The environments are joined end to end in one scan",
        "Each environment's last step takes credit from the next environment's first.",
        _PER_ENV,
    ),
    "forward_loop": Words(
        "The loop runs forwards",
        "Each step collects the TD errors before it, not those after it.",
        f"for t in reversed(range(T)):\n    {_TRACE}",
    ),
    "returns_as_advantages": Words(
        "These are return targets, not advantages",
        "They equal the advantage plus the state's value, so the baseline is lost.",
        "advantages = returns - values",
    ),
    "extra_td_step": Words(
        "An extra TD step is taken on top of GAE",
        "The result is δ + γ·A[t + 1], which leaves lambda out of the first step. Brax does "
        "this, and also sets δ to 0 at a time limit.",
        "advantages = value_targets - values",
    ),
    "padding_value_leaks": Words(
        "Values of masked tokens leak in",
        "A token before padding or a tool's output bootstraps from that masked token's value.",
        "next_value = where(mask[t], values[t], next_value)  # after step t; it starts at 0",
    ),
    "decay_across_masked": Words(
        "The trace decays across masked tokens",
        "Each masked token shrinks the credit that passes over it, though the policy did not "
        "choose it.",
        "running = where(mask[t], delta + gamma * lam * running, running)",
    ),
    "wrong_gamma": Words(
        "This is GAE with another gamma than you meant",
        "Check which value reaches the function, and the order of its arguments.",
        _DELTA,
    ),
    "wrong_lambda": Words(
        "This is GAE with another lambda than you meant",
        "Check which value reaches the function, and that the trace is multiplied by both "
        "gamma and lambda.",
        _TRACE,
    ),
    "normalized_per_axis": Words(
        "The advantages are normalized along one axis only",
        "Each environment, or each step, has its own mean and spread, which erases the "
        "differences between them.",
        "advantages = (advantages - advantages.mean()) / (advantages.std() + 1e-8)",
    ),
}
