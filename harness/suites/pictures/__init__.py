"""Compares the pictures that tests make with golden images, and writes those."""
