"""Backtraces of crashes and hangs: stacks are saved as a test ends, and get their symbols only if it failed."""
