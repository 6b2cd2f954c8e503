"""Reading pictures without loss, and measuring how two differ."""

import numpy as np
import png
import pytest
from PIL import Image

from harness.guest.protocol.pictures import Raw
from harness.suites.pictures.goldens import file_of, safe
from harness.suites.pictures.measure import compare
from harness.suites.pictures.pixels import Unreadable, as_png, read

NOISE = np.random.default_rng(1).integers(0, 65536, (5, 7, 4), np.uint16)
BYTES = (NOISE >> 8).astype(np.uint8)


@pytest.mark.parametrize("suffix", ["png", "tga", "tiff", "webp", "qoi", "bmp", "ppm"])
def test_the_usual_formats_are_read_exactly(tmp_path, suffix):
    channels = 3 if suffix in ("bmp", "ppm") else 4
    Image.fromarray(BYTES[..., :channels]).save(tmp_path / f"a.{suffix}", lossless=True, exact=True)
    assert np.array_equal(
        read((tmp_path / f"a.{suffix}").rename(tmp_path / "a"))[..., :channels], BYTES[..., :channels]
    )


@pytest.mark.parametrize(("mode", "order"), [("L", [0]), ("LA", [0, 3]), ("RGB", [0, 1, 2]), ("RGBA", [0, 1, 2, 3])])
def test_sixteen_bits_survive_reading_and_writing(tmp_path, mode, order):
    png.from_array(NOISE[..., order].reshape(5, -1).tolist(), f"{mode};16").save(tmp_path / "a.png")
    (tmp_path / "b.png").write_bytes(as_png(read(tmp_path / "a.png")))
    assert np.array_equal(read(tmp_path / "b.png")[..., order], NOISE[..., order])


@pytest.mark.parametrize(
    ("content", "said"),
    [
        (b"", "is not an image"),
        (b"P6 1 1 65535 abcdef", "more than 8 bits"),
        (b"P3 1 1 1023 1 2 3", "more than 8 bits"),
        (b"P6 5000 5000 255 ", "5000 x 5000 pixels"),
        (b"P6 90000 90000 255 ", "more than 16,777,216 pixels"),
        (as_png(BYTES)[:80], "is damaged"),
        (as_png(NOISE)[:80], "is damaged"),
    ],
    ids=range(7),
)
def test_what_cannot_be_read_whole_is_refused(tmp_path, content, said):
    (tmp_path / "a").write_bytes(content)
    with pytest.raises(Unreadable, match=said):
        read(tmp_path / "a")


@pytest.mark.parametrize("value", [1.5, -0.5, np.nan])
def test_floats_are_never_clamped(tmp_path, value):
    np.array([value, 0, 0, 1], "<f2").tofile(tmp_path / "a")
    with pytest.raises(Unreadable, match="do not lie from 0 to 1"):
        read(tmp_path / "a", Raw(97, 1, 1, opaque=True))


def test_a_small_wrong_region_does_not_hide_in_a_large_picture():
    expected = np.full((1000, 1000, 4), (100, 100, 100, 255), np.uint8)
    stray, region, faint = expected.copy(), expected.copy(), expected.copy()
    stray[10, 10, :3], region[500:506, 700:706, :3], faint[500:506, 700:706, 3] = 160, 160, 100
    assert compare(expected, stray, 0.1).matches
    assert not compare(expected, stray, None).matches
    assert not (wrong := compare(expected, region, 0.1)).matches
    assert "36 of 1,000,000 pixels differ" in wrong.message
    assert "around x 703, y 503" in wrong.message
    assert not (wrong := compare(expected, faint, 0.1)).matches
    assert "in alpha" in wrong.message


def test_the_lowest_of_sixteen_bits_counts():
    deep = BYTES.astype(np.uint16) * 257
    assert compare(BYTES, deep, None).matches
    deep[0, 0, 0] ^= 1
    assert not compare(BYTES, deep, None).matches


def test_every_name_gets_a_safe_file_of_its_own():
    names = ["a b", "a_b", "a/b", "..", ".", "", "-rf", "x" * 300, "x" * 301, "ü", "\udc80", "a\0", "Suite.Case"]
    files = [safe(name) for name in names]
    assert len(set(files)) == len(names)
    assert all(file.isascii() and file[0] not in ".-" and "/" not in file and len(file) < 100 for file in files)
    assert (files[1], files[-1]) == ("a_b", "Suite.Case")
    assert ".." not in file_of("../../a")
