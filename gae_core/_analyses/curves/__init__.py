"""The reward-curve report. report.py assembles it; tasks.py and groups.py hold its numbers."""
