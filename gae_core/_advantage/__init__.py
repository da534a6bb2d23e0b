"""The numerics of advantage estimation."""
