import numpy as np

red, green = [1, 0, 0, 1], [0, 1, 0, 1]


def quad(left, top, right, bottom, z=0.0):
    return np.array([[x, y, z, 1] for y in (top, bottom) for x in (left, right)])


def quarters(*values):
    """A picture of 8 by 8, from its quarters in the order of reading."""
    return np.array([values[:2], values[2:]], float).repeat(4, 0).repeat(4, 1)
