"""Follows values that a shader must not use, from where they arise to where they are used."""
