"""Starts a suite's tests in containers, and gathers their results."""
