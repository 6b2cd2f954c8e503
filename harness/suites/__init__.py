"""Test runners, statuses and baselines."""
