"""Decides what a test's result is worth."""
