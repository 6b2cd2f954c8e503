"""A cache that machines share, in a folder or on HTTP or S3, through fsspec.

`v1/<kind>/<key>.json` names a file below `v1/blobs/` by its hash. The blob is written first, so a reader never finds
a half. The shared cache only saves work: where it fails, a run says so and goes on without it.
"""

import hashlib
import secrets
import shutil
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import msgspec

from harness.credentials import without_credentials
from harness.errors import HostError, InputError
from harness.store import bundle
from harness.store.files import file_digest

KINDS = ("distfiles", "builds", "payloads", "trees", "modules", "test-results")
_EXTRA = "pip install 'ports-harness[shared]'"


class Pointer(msgspec.Struct, frozen=True):
    sha256: str
    format: int = 1


class SharedCache:
    def __init__(self, url: str, *, read_only: bool, notify: Callable[[str], None]) -> None:
        self.writable = not read_only and not url.startswith(("http://", "https://"))
        self._name, self._notify, self._broken = without_credentials(url), notify, False
        self._known: set[tuple[str, str]] = set()
        try:
            import fsspec

            self._files: Any
            self._files, top = fsspec.core.url_to_fs(url.rstrip("/") or "/", use_listings_cache=False)
        except ImportError as error:
            raise HostError(f"the shared cache {self._name} needs a package: {error}", _EXTRA) from None
        except ValueError as error:
            raise InputError(
                f"the shared cache {self._name}: {error}", "give a folder, or an http(s) or s3 URL"
            ) from None
        self._top = f"{top}/v1"

    @contextmanager
    def _optional(self, doing: str) -> Iterator[None]:
        try:
            yield
        except Exception as error:  # each of fsspec's back ends has errors of its own
            self._broken |= doing == "read"
            self.writable = False
            reason = without_credentials(f"{type(error).__name__}: {error}")
            self._notify(f"The shared cache {self._name} cannot be {doing} ({reason}); going on without that")

    def pull(self, kind: str, key: str, folder: Path) -> bool:
        """Fill the empty folder, if the cache has the entry and its hash is right."""
        if self._broken or kind not in KINDS:
            return False
        with self._optional("read"), tempfile.TemporaryFile(dir=folder.parent) as blob:
            try:
                text = self._files.cat_file(f"{self._top}/{kind}/{key}.json")
            except FileNotFoundError:
                return False
            try:
                pointer = msgspec.json.decode(text, type=Pointer)
                if pointer.format != 1 or not pointer.sha256.isalnum():
                    raise ValueError("its format is not known")
                with self._files.open(f"{self._top}/blobs/{pointer.sha256}", "rb", block_size=self._block) as file:
                    shutil.copyfileobj(file, blob, 1 << 22)
                blob.seek(0)
                if hashlib.file_digest(blob, "sha256").hexdigest() != pointer.sha256:
                    raise ValueError("its hash is wrong")
                blob.seek(0)
                bundle.unpack(blob, folder)
                if kind == "distfiles" and ((path := folder / "distfile").is_symlink() or file_digest(path) != key):
                    raise ValueError("it is another file")
            except (ValueError, FileNotFoundError, msgspec.DecodeError) as error:
                self._notify(f"The shared cache's {kind}/{key[:12]} is damaged ({error}), so it is made again")
                return False
            self._known.add((kind, key))
            return True
        return False

    @property
    def _block(self) -> int | None:
        return 0 if self._top.startswith("http") else None  # as a stream: not every server answers ranges

    def offer(self, kind: str, key: str, folder: Path) -> None:
        """Push an entry that was made before, unless the cache has it."""
        if self.writable and kind in KINDS and (kind, key) not in self._known:
            with self._optional("written"):
                if not self._files.exists(f"{self._top}/{kind}/{key}.json"):
                    self.push(kind, key, folder)
                self._known.add((kind, key))

    def push(self, kind: str, key: str, folder: Path) -> None:
        if not self.writable or kind not in KINDS:
            return
        with self._optional("written"), tempfile.TemporaryDirectory() as scratch:
            blob, pointer = Path(scratch, "blob"), Path(scratch, "pointer")
            with blob.open("wb") as file:
                bundle.pack(folder, file)
            sha256 = file_digest(blob)
            pointer.write_bytes(msgspec.json.encode(Pointer(sha256)))
            self._write(blob, f"{self._top}/blobs/{sha256}")
            self._write(pointer, f"{self._top}/{kind}/{key}.json")
            self._known.add((kind, key))

    def _write(self, source: Path, target: str) -> None:
        if "local" not in self._files.protocol:  # an object appears whole, or not at all
            self._files.put_file(str(source), target)
            return
        partial = Path(f"{target}.{secrets.token_hex(8)}.partial")
        partial.parent.mkdir(parents=True, exist_ok=True)
        try:
            shutil.copyfile(source, partial)
            partial.replace(target)
        finally:
            partial.unlink(missing_ok=True)
