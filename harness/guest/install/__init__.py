"""Installs wheels and conda packages for the Python of the root. None of their code runs."""
