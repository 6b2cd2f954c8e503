"""A port's patches, in FreeBSD's naming."""

from pathlib import Path

from harness.errors import InputError
from harness.recipe.port import Port
from harness.store.files import inside
from harness.text import decode

UNAPPLIED_ENDINGS = (".orig", ".rej", "~")


def patch_files(port: Port) -> list[Path]:
    """In the order in which they are applied."""
    found = sorted(path for path in port.patch_folder.glob("patch-*") if not path.name.endswith(UNAPPLIED_ENDINGS))
    for path in found:
        if inside(port.patch_folder, path.name) is None or not path.is_file():
            raise InputError(f"{path}: is not a file in the port's folder of patches", "put the patch itself there")
    return found


def read_patch(path: Path) -> bytes:
    """The patch as diff wrote it. One saved with CRLF throughout is mended; one for a CRLF file is left alone."""
    try:
        data = decode(path.read_bytes(), "surrogateescape").encode(errors="surrogateescape")
    except UnicodeError as error:
        raise InputError(f"{path}: is damaged: {error}", "save the file as UTF-8") from None
    if data.count(b"\n") == data.count(b"\r\n"):
        data = data.replace(b"\r\n", b"\n")
    return data if data.endswith(b"\n") else data + b"\n"


def patch_name(path: str) -> str:
    """The name of the patch for a source file."""
    return "patch-" + path.replace("_", "__").replace("/", "_")
