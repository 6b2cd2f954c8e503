import numpy as np

ACTIVATIONS = (
    lambda v: v,
    lambda v: np.maximum(v, 0),
    lambda v: np.where(v < 0, v / 8, v),
    lambda v: 1 / (1 + np.exp(-v)),
)


def stored(precision, pack):
    halved = precision.startswith("fp16s") or (precision.startswith("fp16p") and pack == 4)
    return np.float16 if halved else np.float32


def pads(width, taps, stride, dilation, padding):
    if padding != "same":
        return padding
    total = max((-(-width // stride) - 1) * stride + (taps - 1) * dilation + 1 - width, 0)
    return total // 2, total - total // 2


def output_width(width, taps, stride, dilation, padding):
    return (width + sum(pads(width, taps, stride, dilation, padding)) - (taps - 1) * dilation - 1) // stride + 1


def conv1d(x, weights, bias, width, taps, stride, dilation, padding, has_bias, activation):
    padded = np.pad(x.astype(float), ((0, 0), pads(width, taps, stride, dilation, padding), (0, 0)))
    windows = np.lib.stride_tricks.sliding_window_view(padded, (taps - 1) * dilation + 1, axis=1)
    sums = np.einsum("gpit,hgtoi->hpo", windows[:, ::stride, :, ::dilation], weights.astype(float))
    return ACTIVATIONS[activation](sums + bias[:, None, :] if has_bias else sums)
