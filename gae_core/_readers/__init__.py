"""Files and pasted text in; runs and rollouts out."""
