"""Breaks the arithmetic of 20 shaders of different layers by patch. The default tier must catch and name each."""

import shlex
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from benchmarks.measure import NCNN, Figure, copy_port, edit_in_shell, harness

FOLDER = "src/layer/vulkan/shader"
# By layer: the shader that its default case dispatches.
SHADERS = {
    "AbsVal": "absval.comp",
    "BatchNorm": "batchnorm_pack4.comp",
    "BinaryOp": "binaryop_broadcast_pack4.comp",
    "Convolution": "convolution_packed.comp",
    "Convolution1D": "convolution1d_packed.comp",
    "ConvolutionDepthWise": "convolutiondepthwise_pack4.comp",
    "Deconvolution": "deconvolution_packed.comp",
    "Eltwise": "eltwise.comp",
    "Gemm": "gemm_sg.comp",
    "HardSwish": "hardswish.comp",
    "InnerProduct": "innerproduct_pack4.comp",
    "Interp": "interp_pack4.comp",
    "LRN": "lrn_norm_across_channel_pack4.comp",
    "Mish": "mish.comp",
    "Pooling": "pooling_pack4.comp",
    "PReLU": "prelu_pack4.comp",
    "Sigmoid": "sigmoid.comp",
    "TanH": "tanh.comp",
    "Swish": "swish.comp",
    "Scale": "scale_pack4.comp",
}
# Whatever the shader stores is made one part in a thousand too large, which only fp32's tolerance can see.
BREAK = r"s/(buffer_st[14]\([a-z_0-9]+, [^;,]*, )([a-z_][a-z_0-9.]*|afpvec4\([^()]*\))\);/\1BROKEN(\2));/"
DEFINE = r"1,/^#version/s/^#version.*/&\n#if NCNN_fp16_arithmetic\n#define BROKEN(v) v\n#else\n#define BROKEN(v) (v * 1.001)\n#endif/"


def break_shaders(tree: Path) -> None:
    before = len(list(tree.glob("patches/*/*/*")))
    edit_in_shell(
        tree,
        f"cd {FOLDER}; sed -Ei -e {shlex.quote(BREAK)} -e {shlex.quote(DEFINE)} {' '.join(SHADERS.values())}",
    )
    assert len(list(tree.glob("patches/*/*/*"))) == before + len(SHADERS)


def failed_tests(tree: Path, layers: Iterable[str]) -> list[dict[str, Any]]:
    words = [f"-klayers/{layer}.*" for layer in layers]
    (port,) = harness(tree, "build", NCNN, "--driver=lavapipe", *words, codes=(0, 1))["ports"]
    assert port["package"], port["failure"]
    return [test for test in port["tests"] if test["status"] == "Fail"]


def is_caught(layer: str, failed: Iterable[dict[str, Any]]) -> bool:
    return any(test["name"].startswith(f"{layer}.") and f"/{SHADERS[layer]}" in test["message"] for test in failed)


def run(folder: Path) -> Iterator[Figure]:
    break_shaders(tree := copy_port(NCNN, folder))
    failed = failed_tests(tree, SHADERS)
    caught = {layer for layer in SHADERS if is_caught(layer, failed)}
    missed = ", ".join(SHADERS.keys() - caught) or "none"
    yield Figure("broken shaders caught and named", len(caught), 20, False, f"missed: {missed}")
