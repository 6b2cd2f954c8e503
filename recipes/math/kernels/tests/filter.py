import numpy as np


def filtered(photo, weights, pad):
    padded = np.pad(photo, [(1, 1), (1, 1), (0, 0)], pad)
    windows = np.lib.stride_tricks.sliding_window_view(padded, (3, 3), axis=(0, 1))
    return np.einsum("yxcij,ij->yxc", windows, weights)
