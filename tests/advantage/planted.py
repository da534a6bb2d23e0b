"""Rollouts, and bugs planted in them by plain loops. Nothing here comes from the product."""

import numpy as np

PLAIN = [
    "truncation_as_terminal",
    "truncation_ignored",
    "timeout_uses_own_value",
    "reset_state_bootstrap",
    "terminal_bootstrapped",
    "trace_crosses_truncation",
    "trace_unmasked",
    "no_masks",
    "done_one_early",
    "done_one_late",
    "last_value_zero",
    "last_value_stale",
    "reward_lags",
    "forward_loop",
    "returns_as_advantages",
    "extra_td_step",
]
MANY_ENVS = ["envs_interleaved", "envs_concatenated", "normalized_per_axis"]
TOKENS = ["padding_value_leaks", "decay_across_masked"]


def episodes(random, steps, envs, *, ends=0.03, scale=1.0, offset=0.0, dtype=np.float64):
    """Return the arrays of a rollout with terminals and time limits."""
    states = (offset + scale * random.normal(size=(steps + 1, envs))).astype(dtype)
    terminated = random.random((steps, envs)) < ends
    truncated = (random.random((steps, envs)) < ends) & ~terminated
    finals = (offset + scale * random.normal(size=(steps, envs))).astype(dtype)
    return {
        "rewards": random.normal(size=(steps, envs)).astype(dtype),
        "values": states[:-1],
        "next_values": np.where(terminated | truncated, finals, states[1:]),
        "terminated": terminated,
        "truncated": truncated,
    }


def responses(random, tokens, batch, *, gaps=True, dtype=np.float64):
    """Return verl's (batch, token) arrays, with padding and, in between, a tool's output."""
    mask = np.zeros((batch, tokens), dtype=int)
    rewards = 0.05 * random.normal(size=(batch, tokens))
    for row in range(batch):
        length = random.integers(tokens // 2, tokens + 1)
        mask[row, :length] = 1
        if gaps:
            start = random.integers(1, length - 3)
            mask[row, start : start + random.integers(1, 4)] = 0
        rewards[row, length - 1] += random.choice([-1, 1])
    return {
        "token_level_rewards": (rewards * mask).astype(dtype),
        "values": random.normal(size=(batch, tokens)).astype(dtype),
        "response_mask": mask,
    }


def plant(bug, arrays, gamma, lam):
    """Return (T, envs) advantages, computed in the arrays' own precision."""
    names = "rewards", "values", "next_values", "terminated", "truncated"
    columns = [arrays[name] for name in names]
    if bug in ("envs_interleaved", "envs_concatenated"):
        order = "C" if bug == "envs_interleaved" else "F"
        flat = one_environment("none", *(c.ravel(order) for c in columns), gamma, lam)
        return flat.reshape(columns[0].shape, order=order)
    result = np.zeros_like(columns[0])
    for env in range(result.shape[1]):
        live = arrays["mask"][:, env] if "mask" in arrays else slice(None)
        result[live, env] = one_environment(bug, *(c[live, env] for c in columns), gamma, lam)
    if bug == "normalized_per_axis":
        return (result - result.mean(axis=0)) / (result.std(axis=0, ddof=1) + 1e-8)
    return result


def one_environment(bug, rewards, values, next_values, terminated, truncated, gamma, lam):
    size = len(rewards)
    done = [bool(a or b) for a, b in zip(terminated, truncated, strict=True)]
    result, running = np.zeros_like(rewards), 0
    for t in range(size) if bug == "forward_loop" else reversed(range(size)):
        reward, after = rewards[t], next_values[t]
        stored = values[t + 1] if t + 1 < size else next_values[t]
        b, m = int(not terminated[t]), int(not done[t])
        if bug == "truncation_as_terminal":
            b = m
        elif bug == "truncation_ignored":
            m, after = b, stored
        elif bug == "timeout_uses_own_value" and truncated[t]:
            after = values[t]
        elif bug == "reset_state_bootstrap" and truncated[t]:
            after = stored
        elif bug == "terminal_bootstrapped":
            b = 1
        elif bug == "trace_crosses_truncation":
            m = b
        elif bug == "trace_unmasked":
            m = 1
        elif bug == "no_masks":
            b, m, after = 1, 1, stored
        elif bug == "done_one_early":
            b = m = int(not (t + 1 < size and done[t + 1]))
            after = stored
        elif bug == "done_one_late":
            b = m = int(not (t > 0 and done[t - 1]))
            after = stored
        elif bug == "last_value_zero" and t == size - 1:
            after = 0
        elif bug == "last_value_stale" and t == size - 1:
            after = values[t]
        elif bug == "reward_lags":
            reward = rewards[t - 1] if t else 0
        delta = reward + gamma * b * after - values[t]
        if bug == "extra_td_step" and truncated[t]:
            delta = 0
        previous, running = running, delta + gamma * lam * m * running
        result[t] = delta + gamma * m * previous if bug == "extra_td_step" else running
    return result + values if bug == "returns_as_advantages" else result


def plant_in_tokens(bug, rewards, values, mask, gamma, lam):
    """Return (batch, token) advantages, with 0 at masked tokens."""
    result = np.zeros_like(rewards)
    for row in range(len(rewards)):
        after = running = 0
        for t in reversed(range(rewards.shape[1])):
            if mask[row, t]:
                running = rewards[row, t] + gamma * after - values[row, t] + gamma * lam * running
                result[row, t], after = running, values[row, t]
            elif bug == "padding_value_leaks":
                after = values[row, t]
            elif bug == "decay_across_masked":
                running = gamma * lam * running
    return result


def standardize(advantages, mask=True):
    live = advantages[np.broadcast_to(mask, advantages.shape).astype(bool)]
    return (advantages - live.mean()) / (live.std(ddof=1) + 1e-8)
