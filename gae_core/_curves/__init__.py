"""The numerics of reward curves."""
