"""A case's inputs and weights, which depend on nothing but its name and on whether the variant stores fp16."""

import zlib
from collections.abc import Callable
from math import prod

import numpy as np

from .parameters import Values, with_defaults
from .program import Array, Blob
from .tables import Case, Input

# Inputs of int8 layers lie within a quarter step of a multiple of 1 / INT8_SCALE. Rounding is then never
# in doubt, and int8 cases need no looser tolerance than the others.
INT8_SCALE = 64.0


def is_int8(case: Case) -> bool:
    return bool(case.parameters.get("int8_scale_term") or case.parameters.get("quantize_term"))


class Data:
    """`given` is what ncnn is told, with the sizes that follow from the shapes; `p` also has the defaults."""

    def __init__(self, case: Case, half: bool) -> None:
        self._case = case
        self._half = half
        self._random = np.random.default_rng(zlib.crc32(case.name.encode()))
        self.given = dict(case.parameters)
        self.p: Values = with_defaults(case.layer, self.given)
        self.shape = case.inputs[0].shape if case.inputs else ()
        self.inputs = [self._input(spec) for spec in case.inputs]
        self.weights = WEIGHTS[case.layer](self) if case.layer in WEIGHTS else []

    def derive(self, name: str, value: int) -> int:
        self.given[name] = self.p[name] = value
        return value

    def uniform(self, *shape: int, low: float = -1.0, high: float = 1.0) -> Array:
        """Values that the variant stores without loss, so that any error is the shader's."""
        values = self._random.uniform(low, high, shape)
        values[np.abs(values) < np.finfo(np.float16).tiny] = 0  # ncnn flushes subnormal fp16 to zero
        return values.astype(np.float16 if self._half else np.float32).astype(np.float32)

    def positive(self, *shape: int) -> Array:
        return self.uniform(*shape, low=0.5, high=1.5)

    def kernel(self, *shape: int) -> Array:
        """Scaled by the length of the sum, so that outputs stay where the activations bend."""
        limit = prod(shape[1:]) ** -0.5 * 2
        return self.uniform(*shape, low=-limit, high=limit)

    def blobs(self, on_device: bool) -> list[Blob]:
        stored = np.float16 if self._half else np.float32
        floats = {"": stored, "f16": stored} if on_device else {"f16": np.float16}
        return [
            Blob(values.astype(floats.get(spec.type, values.dtype)), spec.pack)
            for spec, values in zip(self._case.inputs, self.inputs, strict=True)
        ]

    def _input(self, spec: Input) -> Array:
        shape = (spec.batch, *spec.shape) if spec.shape else (0,)
        if spec.type == "i8":
            return self._random.integers(-127, 128, shape, np.int8)
        if spec.type == "i32":
            return self._random.integers(-2000, 2001, shape, np.int32)
        values = self.uniform(*shape, low=spec.low, high=spec.high)
        if self._case.parameters.get("int8_scale_term"):
            steps = np.rint(values * INT8_SCALE) + self._random.choice([-0.25, 0, 0.25], shape)
            return (steps / INT8_SCALE).astype(np.float32)
        return values.astype(np.float16).astype(np.float32) if spec.type == "f16" else values


def _int8_scales(rows: Array) -> Array:
    return (127 / np.abs(rows).max(axis=1)).astype(np.float32)


def _filter(data: Data, inputs: int, scales: int | None = None) -> list[Array]:
    """The weights of the convolutions and of InnerProduct."""
    p = data.p
    size = [p[name] for name in ("kernel_h", "kernel_w") if name in p]
    kernel = data.kernel(p["num_output"], inputs // p.get("group", 1), *size)
    data.derive("weight_data_size", kernel.size)
    weights = [kernel] + [data.uniform(p["num_output"])] * p["bias_term"]
    if term := p.get("int8_scale_term"):
        weights += [_int8_scales(kernel.reshape(scales or p["num_output"], -1)), np.full(1, INT8_SCALE, np.float32)]
        weights += [np.full(1, 30, np.float32)] * (term > 100)
    return weights


def _grouped_filter(data: Data) -> list[Array]:
    return _filter(data, data.shape[0], 1 if data.p.get("int8_scale_term", 0) % 100 == 2 else data.p["group"])


def _inner_product(data: Data) -> list[Array]:
    # A matrix is a batch of rows; anything else is flattened.
    return _filter(data, data.shape[1] if len(data.shape) == 2 else prod(data.shape))


def _gemm(data: Data) -> list[Array]:
    p = data.p
    m, n, k = p["constantM"], p["constantN"], p["constantK"]
    weights, scales = [], []
    for name, length, transposed in (("A", m, p["transA"]), ("B", n, not p["transB"])):
        if not p[f"constant{name}"]:
            continue
        matrix = data.kernel(length, k)
        if p["quantize_term"]:
            scales.append(_int8_scales(matrix if name == "A" else matrix.reshape(1, -1)))
            matrix = np.rint(matrix * scales[-1][:, None]).astype(np.int8)
        weights.append(matrix.T if transposed else matrix)
    if p["constantC"] and p["constant_broadcast_type_C"] != -1:
        weights.append(data.uniform(*((1, 1), (m, 1), (m, 1), (m, n), (1, n))[p["constant_broadcast_type_C"]]))
    return weights + scales


def _attention(data: Data) -> list[Array]:
    p, width = data.p, data.shape[-1]
    embed = p["embed_dim"]
    data.derive("weight_data_size", embed * width)
    sizes = [(embed, width), (embed, p["kdim"]), (embed, p["vdim"]), (width, embed)]
    weights = [array for size in sizes for array in (data.kernel(*size), data.uniform(size[0]))]
    if p["quantize_term"]:
        weights += [_int8_scales(matrix) for matrix in (*weights[0:6:2], weights[6].reshape(1, -1))]
        weights[0:8:2] = [
            np.rint(matrix * scale[:, None]).astype(np.int8)
            for matrix, scale in zip(weights[0:8:2], weights[8:], strict=True)
        ]
    return weights


def _affine(data: Data, size: int, count: int = 2) -> list[Array]:
    return [data.positive(size), data.uniform(size)][: count * data.p["affine"]]


def _batch_norm(data: Data) -> list[Array]:
    size = data.derive("channels", data.shape[0])
    return [data.uniform(size), data.uniform(size), data.positive(size), data.uniform(size)]


def _scale(data: Data) -> list[Array]:
    if data.p["scale_data_size"] == -233:  # the second input is the scale
        return []
    size = data.derive("scale_data_size", data.shape[0])
    return [data.uniform(size)] + [data.uniform(size)] * data.p["bias_term"]


def _normalize(data: Data) -> list[Array]:
    return [data.positive(data.derive("scale_data_size", 1 if data.p["channel_shared"] else data.shape[0]))]


def _sized(*weights: tuple[str, float, float]) -> Callable[[Data], list[Array]]:
    """Weights whose sizes are parameters, each with its range. One of size 0 is not loaded."""
    return lambda data: [data.uniform(data.p[size], low=low, high=high) for size, low, high in weights if data.p[size]]


WEIGHTS: dict[str, Callable[[Data], list[Array]]] = {
    "BatchNorm": _batch_norm,
    "Convolution": lambda data: _filter(data, data.shape[0]),
    "Convolution1D": lambda data: _filter(data, data.shape[0]),
    "ConvolutionDepthWise": _grouped_filter,
    "Deconvolution": lambda data: _filter(data, data.shape[0]),
    "DeconvolutionDepthWise": _grouped_filter,
    "Dequantize": _sized(("scale_data_size", 5e-4, 2e-3), ("bias_data_size", -1, 1)),
    "Gemm": _gemm,
    "GroupNorm": lambda data: _affine(data, data.derive("channels", data.shape[0])),
    "InnerProduct": _inner_product,
    "InstanceNorm": lambda data: _affine(data, data.derive("channels", data.shape[0])),
    "LayerNorm": lambda data: _affine(data, data.p["affine_size"]),
    "MemoryData": lambda data: [data.uniform(prod(data.p[axis] or 1 for axis in "whdc"))],
    "MultiHeadAttention": _attention,
    "Normalize": _normalize,
    "Padding": _sized(("per_channel_pad_data_size", -1, 1)),
    "PReLU": _sized(("num_slope", -1, 1)),
    "Quantize": _sized(("scale_data_size", 40, 100)),
    "Requantize": _sized(
        ("scale_in_data_size", 5e-4, 2e-3), ("scale_out_data_size", 30, 60), ("bias_data_size", -1, 1)
    ),
    "RMSNorm": lambda data: _affine(data, data.p["affine_size"], count=1),
    "Scale": _scale,
}
