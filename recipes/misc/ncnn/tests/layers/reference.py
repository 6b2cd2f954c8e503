"""A second opinion in NumPy and float64, for faults that ncnn's CPU and Vulkan code could share.

Each function takes the parameters, the weights and the inputs of one sample, channels first.
"""

from collections.abc import Callable
from math import prod

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from .parameters import Values
from .program import Array

SAME_UPPER, SAME_LOWER = -233, -234

_ACTIVATIONS: dict[int, Callable[..., Array]] = {
    0: lambda x: x,
    1: lambda x: np.maximum(x, 0),
    2: lambda x, slope: np.where(x > 0, x, x * slope),
    3: lambda x, low, high: np.clip(x, low, high),
    4: lambda x: 1 / (1 + np.exp(-x)),
    5: lambda x: x * np.tanh(np.log1p(np.exp(x))),
    6: lambda x, alpha, beta: x * np.clip(x * alpha + beta, 0, 1),
}


def _along(values: Array, x: Array) -> Array:
    """A value for each channel of x."""
    return values.reshape(-1, *[1] * (x.ndim - 1))


def _to_int8(x: Array, scale: Array) -> Array:
    scaled = x.astype(np.float32) * scale.astype(np.float32)
    return np.clip(np.trunc(scaled.astype(np.float64) + np.copysign(0.5, scaled)), -127, 127)


def _operands(p: Values, weights: list[Array], x: Array) -> tuple[Array, Array]:
    """The kernel and the input, as int8 inference sees them."""
    kernel = weights[0]
    if not p.get("int8_scale_term"):
        return kernel, x
    scales, scale = weights[1 + p["bias_term"] :][:2]
    scales = _along(np.repeat(scales, len(kernel) // len(scales)), kernel)
    return _to_int8(kernel, scales) / scales, _to_int8(x, scale) / scale


def _finish(p: Values, weights: list[Array], y: Array) -> Array:
    if p["bias_term"]:
        y = y + _along(weights[1], y)
    y = _ACTIVATIONS[p["activation_type"]](y, *p.get("activation_params", ()))
    return _to_int8(y, weights[-1]) if p.get("int8_scale_term", 0) > 100 else y


def _pair(p: Values, name: str) -> tuple[int, int]:
    return p.get(f"{name}_h", 1), p[f"{name}_w"]


def _pads(p: Values) -> list[tuple[int, int]]:
    return [(p.get("pad_top", 0), p.get("pad_bottom", 0)), (p["pad_left"], p["pad_right"])]


def _split(total: int, mode: int) -> tuple[int, int]:
    less = total // 2
    return (less, total - less) if mode == SAME_UPPER else (total - less, less)


def _same_pads(x: Array, extent: tuple[int, ...], stride: tuple[int, int], mode: int) -> list[tuple[int, int]]:
    sides = zip(x.shape[1:], extent, stride, strict=True)
    return [_split(max(reach + (size - 1) // step * step - size, 0), mode) for size, reach, step in sides]


def _windows(x: Array, extent: tuple[int, ...], stride: tuple[int, int]) -> Array:
    return sliding_window_view(x, extent, axis=(1, 2))[:, :: stride[0], :: stride[1]]


def _extent(p: Values) -> tuple[int, ...]:
    return tuple(gap * (size - 1) + 1 for size, gap in zip(_pair(p, "kernel"), _pair(p, "dilation"), strict=True))


def convolution(p: Values, weights: list[Array], x: Array) -> Array:
    kernel, x = _operands(p, weights, x)
    result_dims, groups = x.ndim, p.get("group", 1)
    x = x.reshape(len(x), *(1, 1, *x.shape[1:])[-2:])
    stride, (gap_h, gap_w) = _pair(p, "stride"), _pair(p, "dilation")
    pads = _same_pads(x, _extent(p), stride, p["pad_left"]) if p["pad_left"] < 0 else _pads(p)
    padded = np.pad(x, [(0, 0), *pads], constant_values=p["pad_value"])
    windows = _windows(padded, _extent(p), stride)[..., ::gap_h, ::gap_w]
    kernel = kernel.reshape(groups, len(kernel) // groups, -1, *_pair(p, "kernel"))
    y = np.einsum("gcyxij,gocij->goyx", windows.reshape(groups, -1, *windows.shape[1:]), kernel)
    return _finish(p, weights, y.reshape(p["num_output"], *y.shape[5 - result_dims :]))


def deconvolution(p: Values, weights: list[Array], x: Array) -> Array:
    groups = p.get("group", 1)
    (step_h, step_w), (gap_h, gap_w), (reach_h, reach_w) = _pair(p, "stride"), _pair(p, "dilation"), _extent(p)
    _, h, w = x.shape
    kernel = weights[0].reshape(groups, -1, *weights[0].shape[1:])
    parts = np.einsum("gcyx,gocij->ijgoyx", x.reshape(groups, -1, h, w), kernel)
    full_h = (h - 1) * step_h + reach_h + p["output_pad_bottom"]
    full_w = (w - 1) * step_w + reach_w + p["output_pad_right"]
    y = np.zeros((p["num_output"], full_h, full_w))
    for i, j in np.ndindex(*_pair(p, "kernel")):
        y[:, i * gap_h :: step_h, j * gap_w :: step_w][:, :h, :w] += parts[i, j].reshape(-1, h, w)
    cuts = _pads(p)
    if p["pad_left"] < 0:
        cuts = [_split(full_h - p["output_h"], p["pad_left"]), _split(full_w - p["output_w"], p["pad_left"])]
    (top, bottom), (left, right) = cuts
    return _finish(p, weights, y[:, top : full_h - bottom, left : full_w - right])


def inner_product(p: Values, weights: list[Array], x: Array) -> Array:
    kernel, x = _operands(p, weights, x)
    return _finish(p, weights, kernel @ x.T).T if x.ndim == 2 else _finish(p, weights, kernel @ x.ravel())


def gemm(p: Values, weights: list[Array], *inputs: Array) -> Array:
    constants, given = iter(weights), iter(inputs)
    a, b = (next(constants if p[f"constant{name}"] else given) for name in "AB")
    a, b = a.reshape(len(a), -1), b.reshape(len(b), -1)
    a, b = a.T if p["transA"] else a, b.T if p["transB"] else b
    has_constant_c = p["constantC"] and p["constant_broadcast_type_C"] != -1
    c = next(constants) if has_constant_c else next(given, np.zeros((1, 1)))
    if c.ndim == 1 and len(c) != b.shape[1]:
        c = c[:, None]
    if p["quantize_term"]:
        a = a / next(constants)[:, None] if p["constantA"] else _through_int8(a, np.abs(a).max(axis=1, keepdims=True))
        b = b / next(constants) if p["constantB"] else _through_int8(b, np.abs(b).max(keepdims=True))
    y = p["alpha"] * (a @ b + p["beta"] * c)
    y = y.T if p["output_transpose"] else y
    return y[:, None] if p["output_N1M"] else y


def _through_int8(x: Array, largest: Array) -> Array:
    scale = np.float32(127) / largest.astype(np.float32)
    return _to_int8(x, scale) / scale


def pooling(p: Values, _: list[Array], x: Array) -> Array:
    reduce = np.nanmean if p["pooling_type"] else np.nanmax
    if p["global_pooling"]:
        return reduce(x, axis=(1, 2))
    if p["adaptive_pooling"]:
        rows, columns = (
            [slice(i * size // count, -(-(i + 1) * size // count)) for i in range(count)]
            for size, count in zip(x.shape[1:], _pair(p, "out"), strict=True)
        )
        return np.array([[reduce(x[:, r, c], axis=(1, 2)) for c in columns] for r in rows]).transpose(2, 0, 1)
    kernel, stride, mode, pads = _pair(p, "kernel"), _pair(p, "stride"), p["pad_mode"], _pads(p)
    if mode == 0:  # a last window that does not fit gets more padding
        sides = zip(pads, x.shape[1:], kernel, stride, strict=True)
        pads = [(low, high + -(size + low + high - reach) % step) for (low, high), size, reach, step in sides]
    elif mode > 1:
        pads = _same_pads(x, kernel, stride, SAME_UPPER if mode == 2 else SAME_LOWER)
    # ncnn's average always counts the padding of the two SAME modes.
    counted = p["pooling_type"] and (p["avgpool_count_include_pad"] or mode > 1)
    padded = np.pad(x, [(0, 0), *pads], constant_values=0 if counted else np.nan)
    return reduce(_windows(padded, kernel, stride), axis=(3, 4))


def softmax(p: Values, _: list[Array], x: Array) -> Array:
    return np.exp(x) / np.exp(x).sum(axis=p["axis"], keepdims=True)


def _standardize(x: Array, groups: int, eps: float, center: bool = True) -> Array:
    rows = x.reshape(groups, -1)
    rows = rows - rows.mean(axis=1, keepdims=True) * center
    return (rows / np.sqrt((rows**2).mean(axis=1, keepdims=True) + eps)).reshape(x.shape)


def batch_norm(p: Values, weights: list[Array], x: Array) -> Array:
    slope, mean, variance, bias = (_along(weight, x) for weight in weights)
    return slope * (x - mean) / np.sqrt(variance + p["eps"]) + bias


def group_norm(p: Values, weights: list[Array], x: Array) -> Array:
    y = _standardize(x, p.get("group", len(x)), p["eps"])
    return y * _along(weights[0], x) + _along(weights[1], x) if weights else y


def layer_norm(p: Values, weights: list[Array], x: Array, center: bool = True) -> Array:
    y = _standardize(x, x.size // p["affine_size"], p["eps"], center).reshape(-1, p["affine_size"])
    gamma, beta = [*weights, 0][:2] if weights else (1, 0)
    return np.reshape(y * gamma + beta, x.shape)


def normalize(p: Values, weights: list[Array], x: Array) -> Array:
    axes = (0,) * p["across_channel"] + tuple(range(1, x.ndim)) * p["across_spatial"]
    squares, eps = (x**2).sum(axis=axes, keepdims=True), p["eps"]
    lengths = (np.sqrt(squares + eps), np.maximum(np.sqrt(squares), eps), np.sqrt(np.maximum(squares, eps)))
    return x / lengths[p["eps_mode"]] * _along(weights[0], x)


def lrn(p: Values, _: list[Array], x: Array) -> Array:
    axes, size = (1, 2) if p["region_type"] else (0,), p["local_size"]
    pads = [(size // 2, size - size // 2 - 1) if axis in axes else (0, 0) for axis in range(3)]
    window = [size] * len(axes)
    sums = sliding_window_view(np.pad(x**2, pads), window, axis=axes).reshape(*x.shape, -1).sum(axis=-1)
    return x * (p["bias"] + p["alpha"] / prod(window) * sums) ** -p["beta"]


REFERENCES: dict[str, Callable[..., Array]] = {
    "BatchNorm": batch_norm,
    "Convolution": convolution,
    "Convolution1D": convolution,
    "ConvolutionDepthWise": convolution,
    "Deconvolution": deconvolution,
    "DeconvolutionDepthWise": deconvolution,
    "Gemm": gemm,
    "GroupNorm": group_norm,
    "InnerProduct": inner_product,
    "InstanceNorm": group_norm,
    "LayerNorm": layer_norm,
    "LRN": lrn,
    "Normalize": normalize,
    "Pooling": pooling,
    "RMSNorm": lambda p, weights, x: layer_norm(p, weights, x, center=False),
    "Softmax": softmax,
    "SquarePlus": lambda p, _, x: (x + np.sqrt(x * x + p["curvature"])) / 2,
}
