"""VkFFT against NumPy in double precision. Sizes are written as in NumPy: the last axis is the contiguous one."""

import os
import subprocess

import numpy as np
import pytest

FORWARD, INVERSE, SKIP = -1, 1, 77
# Each takes another path through the generator of shaders.
SHAPES = {
    "radix2": (256,),
    "radix3and5": (225,),
    "radix7and11and13": (1001,),
    "rader": (97,),
    "bluestein": (167,),
    "two_passes": (16384,),
    "plane": (24, 32),
    "volume": (5, 6, 8),
}
precisions = pytest.mark.parametrize("real", [np.float32, np.float64], ids=["fp32", "fp64"])


@pytest.fixture
def transform(tmp_path):
    def run(data, direction, shape, **settings):
        file = tmp_path / "data"
        data.tofile(file)
        settings = {"double": int(data.real.dtype == np.float64), "tables": 1} | settings
        words = [file, direction, *reversed(shape), *(f"{name}={value}" for name, value in settings.items())]
        program = os.path.join(os.environ["WRKSRC"], "transform")
        done = subprocess.run([program, *map(str, words)], capture_output=True, text=True)
        if done.returncode == SKIP:
            pytest.skip(done.stderr.strip())
        if done.returncode:
            pytest.fail(f"{done.stdout}{done.stderr}the program ended with {done.returncode}", pytrace=False)
        return np.fromfile(file, data.dtype).reshape(data.shape)

    return run


def noise(shape, real):
    return np.random.default_rng(1).uniform(-0.5, 0.5, shape).astype(real)


def complex_noise(shape, real):
    return noise((*shape, 2), real).view(np.result_type(real, np.complex64))[..., 0]


def check(got, expected):
    """The error is the largest difference over the largest value. Its limit follows that of pyvkfft's own tests."""
    digits = np.log10(expected.size)
    limit = 2e-6 + 5e-7 * digits if got.real.dtype == np.float32 else 5e-15 + 5e-16 * digits
    error = np.abs(got - expected).max() / np.abs(expected).max()
    if not error <= limit:
        pytest.fail(f"the error is {error:.1e}, and the limit {limit:.1e}", pytrace=False)


@precisions
@pytest.mark.parametrize("name", SHAPES)
def test_forward(transform, name, real):
    data = complex_noise(SHAPES[name], real)
    check(transform(data, FORWARD, data.shape), np.fft.fftn(data.astype(complex)))


@precisions
@pytest.mark.parametrize("name", ["radix2", "bluestein", "plane"])
def test_inverse(transform, name, real):
    data = complex_noise(SHAPES[name], real)
    check(transform(data, INVERSE, data.shape, normalize=1), np.fft.ifftn(data.astype(complex)))


def test_batches(transform):
    data = complex_noise((7, 60), np.float32)
    check(transform(data, FORWARD, (60,), batches=7), np.fft.fft(data.astype(complex)))


def test_without_tables(transform):
    """The shader then computes its own sines and cosines, as it does by default on most GPUs."""
    data = complex_noise((256,), np.float32)
    check(transform(data, FORWARD, data.shape, tables=-1), np.fft.fft(data.astype(complex)))


@pytest.mark.parametrize("shape", [(128,), (6, 30)], ids=["line", "plane"])
def test_real_to_complex_and_back(transform, shape):
    padded = noise((*shape[:-1], shape[-1] + 2), np.float32)
    spectrum = transform(padded, FORWARD, shape, real=1)
    check(spectrum.view(np.complex64), np.fft.rfftn(padded[..., :-2].astype(float)))
    check(transform(spectrum, INVERSE, shape, real=1, normalize=1)[..., :-2], padded[..., :-2])


@pytest.mark.parametrize("kind", [1, 2, 3, 4])
@pytest.mark.parametrize("family", ["dct", "dst"])
def test_cosine_and_sine(transform, family, kind):
    size = 48
    data = noise((size,), np.float32)
    check(transform(data, FORWARD, data.shape, **{family: kind}), definition(family, kind, size) @ data)


def definition(family, kind, size):
    """The matrix of a discrete cosine or sine transform, scaled as in FFTW."""
    sine = family == "dst"
    k = np.arange(size)[:, None] + (0.5 if kind in (3, 4) else sine)
    n = np.arange(size)[None, :] + (0.5 if kind in (2, 4) else sine)
    period = size + (0 if kind > 1 else 1 if sine else -1)
    matrix = 2 * (np.sin if sine else np.cos)(np.pi * k * n / period)
    matrix[:, {("dct", 1): [0, -1], ("dct", 3): [0], ("dst", 3): [-1]}.get((family, kind), [])] /= 2
    return matrix
