"""Measures a driver."""
