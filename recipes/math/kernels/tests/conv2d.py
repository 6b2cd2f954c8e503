from types import SimpleNamespace

import numpy as np


def conv2d(images, filters, stride, padding):
    padded = np.pad(images.astype(float), ((0, 0), (0, 0), (padding, padding), (padding, padding)))
    windows = np.lib.stride_tricks.sliding_window_view(padded, filters.shape[2:], axis=(2, 3))
    return np.einsum("nchwyx,kcyx->nkhw", windows[:, :, ::stride, ::stride], filters.astype(float), optimize=True)


def conv3x3(x, weights, bias, STRIDE, BIAS, RELU6):
    sums = conv2d(x[None], weights, STRIDE, 1)[0] + BIAS * bias[:, None, None]
    return np.clip(sums, 0, 6) if RELU6 else sums


def pruned_filter(rng, kernels, channels, side, density, empty):
    shape = (kernels, channels, side, side)
    filters = (rng.uniform(-1, 1, shape) * (rng.random(shape) < density)).astype(np.float32)
    filters[empty] = 0
    return filters


def csr(filters):
    matrix = filters.reshape(len(filters), -1)
    rows, columns = np.nonzero(matrix)
    starts = np.searchsorted(rows, np.arange(len(matrix) + 1))
    return SimpleNamespace(pattern=np.concatenate([starts, columns]), values=matrix[rows, columns])
