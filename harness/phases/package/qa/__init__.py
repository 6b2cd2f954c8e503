"""Checks of the staged files, a module for each."""
