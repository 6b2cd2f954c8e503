"""Packages of PyPI and conda-forge: chosen for a root, pinned by hash, and installed into a folder that jobs mount."""
