"""Reads and writes pictures. In memory, each is rows of RGBA in 8 or 16 bits. This module is slow to import."""

import io
import warnings
import zlib
from itertools import islice
from pathlib import Path

import numpy as np
import png
from numpy.typing import NDArray
from PIL import Image, ImageFile, UnidentifiedImageError

from harness.guest.protocol.pictures import MOST_PIXELS, Raw

Pixels = NDArray[np.uint8] | NDArray[np.uint16]

_FORMATS = ("PNG", "JPEG", "BMP", "GIF", "PPM", "QOI", "TGA", "TIFF", "WEBP")
_BITS_PER_SAMPLE = 258  # a tag of TIFF's
# By VkFormat: the channels as they lie in memory, and their type.
_PLAIN = {
    **dict.fromkeys((23, 29), ("RGB", "u1")),
    **dict.fromkeys((30, 36), ("BGR", "u1")),
    **dict.fromkeys((37, 43, 51, 57), ("RGBA", "u1")),
    **dict.fromkeys((44, 50), ("BGRA", "u1")),
    91: ("RGBA", "<u2"),
    97: ("RGBA", "<f2"),
}
# The channels from the highest bits of a word to the lowest, and their widths.
_PACKED = {
    2: ("RGBA", (4, 4, 4, 4)),
    3: ("BGRA", (4, 4, 4, 4)),
    4: ("RGB", (5, 6, 5)),
    5: ("BGR", (5, 6, 5)),
    6: ("RGBA", (5, 5, 5, 1)),
    7: ("BGRA", (5, 5, 5, 1)),
    8: ("ARGB", (1, 5, 5, 5)),
    58: ("ARGB", (2, 10, 10, 10)),
    64: ("ABGR", (2, 10, 10, 10)),
}


class Unreadable(Exception):
    """Its text continues a sentence whose subject is the file."""


def read(path: Path, raw: Raw | None = None) -> Pixels:
    try:
        if raw:
            return _as_rgba(_texels(path, raw))
        return _as_rgba(_array(path) if path.suffix == ".npy" else _decoded(path))
    except UnidentifiedImageError:
        raise Unreadable(f"is not an image in one of the formats {', '.join(_FORMATS)}") from None
    except Image.DecompressionBombError:
        raise Unreadable(f"has more than {MOST_PIXELS:,} pixels") from None
    except (OSError, ValueError, EOFError, SyntaxError, IndexError, TypeError, zlib.error, png.Error) as error:
        raise Unreadable(f"is damaged: {getattr(error, 'strerror', None) or error}") from None


def _check_size(width: int, height: int) -> None:
    if not 0 < width * height <= MOST_PIXELS:
        raise Unreadable(f"has {width} x {height} pixels, and a picture must have from 1 to {MOST_PIXELS:,}")


def _check_type(kind: np.dtype[np.generic]) -> None:
    if kind.kind != "f" and (kind.kind != "u" or kind.itemsize > 2):
        raise Unreadable(f"holds {kind}, and not uint8, uint16 or floats")


def _texels(path: Path, raw: Raw) -> NDArray[np.generic]:
    _check_size(raw.width, raw.height)
    count = raw.width * raw.height
    if raw.format in _PLAIN:
        order, kind = _PLAIN[raw.format]
        values = np.fromfile(path, kind, count * len(order))
    elif raw.format in _PACKED:
        order, widths = _PACKED[raw.format]
        words = np.fromfile(path, f"<u{sum(widths) // 8}", count)
        fields = [(words >> sum(widths[at + 1 :]) & (2**bits - 1)) / (2**bits - 1) for at, bits in enumerate(widths)]
        values = np.stack(fields, -1)
    else:
        raise Unreadable(f"has the VkFormat {raw.format}, which the harness cannot read")
    wanted = [order.index(channel) for channel in ("RGB" if raw.opaque else "RGBA") if channel in order]
    return values.reshape(raw.height, raw.width, len(order))[..., wanted]


def _array(path: Path) -> NDArray[np.generic]:
    values: NDArray[np.generic] = np.lib.format.open_memmap(path, "r")
    if values.ndim not in (2, 3) or (values.ndim == 3 and not 1 <= values.shape[2] <= 4):
        raise Unreadable(f"has the shape {values.shape}, and not (height, width) or (height, width, 1 to 4)")
    _check_size(values.shape[1], values.shape[0])
    _check_type(values.dtype)  # before it is copied, since one element of another type can have any size
    return np.array(values)


def _decoded(path: Path) -> NDArray[np.generic]:
    with warnings.catch_warnings(action="ignore"), Image.open(path, formats=_FORMATS) as image:
        _check_size(*image.size)
        if getattr(image, "n_frames", 1) > 1:
            raise Unreadable("holds several frames; write each to a file of its own")
        if image.mode == "F":
            return np.asarray(image)
        if image.mode.startswith("I;16") or (image.mode == "I" and image.format == "PPM"):
            return np.asarray(image).astype(np.uint16)
        if not _is_deep(image, path):
            return np.asarray(image.convert("RGBA"))
        if image.format != "PNG":
            raise Unreadable(f"is a {image.format} file of more than 8 bits a channel; write a PNG, which may have 16")
    width, height, rows, _ = png.Reader(bytes=path.read_bytes()).asDirect()  # Pillow would keep only 8 bits
    return np.array([np.asarray(row, np.uint16) for row in islice(rows, height)]).reshape(height, width, -1)


def _is_deep(image: ImageFile.ImageFile, path: Path) -> bool:
    """Whether the file has more than 8 bits a channel."""
    if image.format == "PNG":
        with path.open("rb") as file:
            return file.read(25)[24] > 8
    if image.format == "TIFF":
        return bool(np.max(image.getexif().get(_BITS_PER_SAMPLE, 1)) > 8)
    settings = image.tile[0].args if image.format == "PPM" else None  # they end with the largest value
    return isinstance(settings, tuple) and isinstance(settings[-1], int) and settings[-1] > 255


def _as_rgba(values: NDArray[np.generic]) -> Pixels:
    if values.dtype.kind == "f":
        numbers = values.astype(np.float32)
        if outside := np.count_nonzero(~((numbers >= 0) & (numbers <= 1))):
            raise Unreadable(f"has values that do not lie from 0 to 1 ({outside:,} of them), which no PNG can hold")
        values = np.rint(numbers * 65535).astype(np.uint16)
    channels = np.atleast_3d(values)
    kind = np.uint8 if values.dtype.itemsize == 1 else np.uint16
    rgba = np.full((*channels.shape[:2], 4), np.iinfo(kind).max, kind)
    count = channels.shape[2]
    rgba[..., :3] = channels[..., :3] if count > 2 else channels[..., :1]
    if count in (2, 4):
        rgba[..., 3] = channels[..., -1]
    return rgba


def top(pixels: Pixels) -> int:
    return 255 if pixels.dtype == np.uint8 else 65535


def as_png(pixels: Pixels) -> bytes:
    """With no alpha channel if all is opaque."""
    kept = np.ascontiguousarray(pixels[..., :3] if (pixels[..., 3] == top(pixels)).all() else pixels)
    height, width, channels = kept.shape
    file = io.BytesIO()
    if pixels.dtype == np.uint8:
        Image.fromarray(kept).save(file, "PNG")
    else:
        writer = png.Writer(width, height, greyscale=False, alpha=channels == 4, bitdepth=16)
        writer.write_packed(file, (row.astype(">u2").tobytes() for row in kept))
    return file.getvalue()
