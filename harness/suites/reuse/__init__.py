"""Keeps results, and says when they may stand for a new run."""
