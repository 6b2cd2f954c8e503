"""Finds the changed inputs that turn one run into another's failure."""
