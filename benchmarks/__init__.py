"""Speed, memory and coverage, each beside a peer in the same run."""
