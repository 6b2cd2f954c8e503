"""Runs single dispatches for `harness shrink`, one after another in a long-lived container."""
