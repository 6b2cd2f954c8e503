import numpy as np

PIXELS = 32


def rectangle(left, right, top, bottom):
    """The fragment shader's ramp between these clip coordinates, on black."""
    y, x = (np.mgrid[:PIXELS, :PIXELS] + 0.5) / PIXELS
    inside = (left < 2 * x - 1) & (2 * x - 1 < right) & (top < 2 * y - 1) & (2 * y - 1 < bottom)
    return np.stack([x * inside, y * inside, 0.25 * inside, np.ones_like(x)], axis=-1)
