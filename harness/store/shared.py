"""A cache that machines share, in a folder or on HTTP or S3, through fsspec.

`v1/<kind>/<key>.json` names a file below `v1/blobs/` by its hash, and is signed. Neither the store nor the way to it
is trusted: a blob is fetched only for a trusted signature, and unpacked only once its hash is right. The blob is
written first, so a reader never finds a half. The shared cache only saves work: where it fails, a run says so and
goes on without it.
"""

import hashlib
import secrets
import shutil
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from http import HTTPStatus
from pathlib import Path
from typing import IO, Any

import msgspec

from harness.credentials import without_credentials
from harness.errors import HostError, InputError
from harness.store import bundle
from harness.store.files import file_digest
from harness.store.keys import keys_folder, load_keyring

KINDS = ("distfiles", "builds", "payloads", "trees", "modules", "test-results")
POINTER_FORMAT = 2
SILENCE_SECONDS = 60
_EXTRA = "pip install 'ports-harness[shared]'"


class Pointer(msgspec.Struct, frozen=True):
    format: int
    sha256: str
    size: int
    signature: bytes = b""

    def statement(self, kind: str, key: str) -> bytes:
        """What is signed. It has the entry's place, so that one entry cannot be passed off as another."""
        return msgspec.json.encode(["harness shared cache", self.format, kind, key, self.sha256, self.size])


class SharedCache:
    def __init__(self, url: str, *, read_only: bool, notify: Callable[[str], None]) -> None:
        self._name, self._notify, self._broken = without_credentials(url), notify, False
        self._over_http = url.startswith(("http://", "https://"))
        self._known: set[tuple[str, str]] = set()
        self._said: set[str] = set()
        self._keys = load_keyring()
        if not self._keys.trusted:
            raise InputError(
                f"the shared cache {self._name} needs a key, and {keys_folder()} has none",
                "run `harness keys`; or, to read what others signed, put their public key in HARNESS_TRUSTED_KEYS",
            )
        try:
            import fsspec

            options = _http_options() if self._over_http else {}
            self._files: Any
            self._files, top = fsspec.core.url_to_fs(
                url.rstrip("/") or "/", use_listings_cache=False, skip_instance_cache=True, **options
            )
        except ImportError as error:
            raise HostError(f"the shared cache {self._name} needs a package: {error}", _EXTRA) from None
        except ValueError as error:
            raise InputError(
                f"the shared cache {self._name}: {error}", "give a folder, or an http(s) or s3 URL"
            ) from None
        self._top = f"{top}/v1"
        self.writable = not read_only and not self._over_http
        if self.writable and not self._keys.secret:
            self.writable = False
            self._say_once("is only read, since this machine has no signing key")

    def _say_once(self, text: str) -> None:
        if text not in self._said:
            self._said.add(text)
            self._notify(f"The shared cache {self._name} {text}")

    @contextmanager
    def _optional(self, doing: str) -> Iterator[None]:
        try:
            yield
        except Exception as error:  # each of fsspec's back ends has errors of its own
            self._broken |= doing == "read"
            self.writable = False
            reason = without_credentials(f"{type(error).__name__}: {error}")
            self._notify(f"The shared cache {self._name} cannot be {doing} ({reason}); going on without that")

    def _signed_pointer(self, kind: str, key: str) -> Pointer | None:
        try:
            text = self._files.cat_file(f"{self._top}/{kind}/{key}.json")
        except FileNotFoundError:
            return None
        except Exception as error:
            if not _is_forbidden(error):
                raise
            self._say_once("denies access to an entry, as S3 does for one that it lacks; such entries are made here")
            return None
        with suppress(ValueError, msgspec.DecodeError):
            pointer = msgspec.json.decode(text, type=Pointer)
            signed = self._keys.vouches_for(pointer.statement(kind, key), pointer.signature)
            if signed and pointer.format == POINTER_FORMAT:
                return pointer
        self._say_once("has entries that no trusted key signed, which are not used (see HARNESS_TRUSTED_KEYS)")
        return None

    def pull(self, kind: str, key: str, folder: Path) -> bool:
        """Fill the empty folder, if the cache has the entry as a trusted key signed it."""
        if self._broken or kind not in KINDS:
            return False
        with self._optional("read"), tempfile.TemporaryFile(dir=folder.parent) as blob:
            if (pointer := self._signed_pointer(kind, key)) is None:
                return False
            try:
                self._fetch(pointer, blob)
                bundle.unpack(blob, folder)
                if kind == "distfiles" and not _is_distfile(folder / "distfile", key):
                    raise ValueError("it is another file")
            except Exception as error:
                if not isinstance(error, ValueError | FileNotFoundError) and not _is_forbidden(error):
                    raise
                reason = without_credentials(str(error))
                self._notify(f"The shared cache's {kind}/{key[:12]} is damaged ({reason}), so it is made again")
                return False
            self._known.add((kind, key))
            return True
        return False

    def _fetch(self, pointer: Pointer, blob: IO[bytes]) -> None:
        block = 0 if self._over_http else None  # as a stream: not every server answers ranges
        with self._files.open(f"{self._top}/blobs/{pointer.sha256}", "rb", block_size=block) as file:
            total = hashlib.sha256()
            while blob.tell() <= pointer.size and (piece := file.read(1 << 22)):  # it may be endless
                total.update(piece)
                blob.write(piece)
        if total.hexdigest() != pointer.sha256:
            raise ValueError("its hash is wrong")
        blob.seek(0)

    def offer(self, kind: str, key: str, folder: Path) -> None:
        """Push an entry that was made before, unless the cache has it with a trusted signature."""
        if self.writable and kind in KINDS and (kind, key) not in self._known:
            with self._optional("written"):
                if not self._signed_pointer(kind, key):
                    self.push(kind, key, folder)
                self._known.add((kind, key))

    def push(self, kind: str, key: str, folder: Path) -> None:
        if not self.writable or not self._keys.secret or kind not in KINDS:
            return
        with self._optional("written"), tempfile.TemporaryDirectory() as scratch:
            blob, signed = Path(scratch, "blob"), Path(scratch, "pointer")
            with blob.open("wb") as file:
                bundle.pack(folder, file)
            pointer = Pointer(POINTER_FORMAT, file_digest(blob), blob.stat().st_size)
            signature = self._keys.secret.sign(pointer.statement(kind, key))
            signed.write_bytes(msgspec.json.encode(msgspec.structs.replace(pointer, signature=signature)))
            self._write(blob, f"{self._top}/blobs/{pointer.sha256}")
            self._write(signed, f"{self._top}/{kind}/{key}.json")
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


def _is_distfile(path: Path, key: str) -> bool:
    """A key with a dash may be a commit's, for whose archive only the signature vouches."""
    return path.is_file() and not path.is_symlink() and ("-" in key or file_digest(path) == key)


def _is_forbidden(error: Exception) -> bool:
    """To those who may not list a bucket, S3 answers 403 for a missing object, also through HTTP."""
    return isinstance(error, PermissionError) or getattr(error, "status", None) == HTTPStatus.FORBIDDEN


def _http_options() -> dict[str, object]:
    """By itself aiohttp ignores the proxy variables, and ends a download after five minutes however well it goes."""
    import aiohttp

    timeout = aiohttp.ClientTimeout(total=None, sock_connect=SILENCE_SECONDS, sock_read=SILENCE_SECONDS)
    return {"client_kwargs": {"trust_env": True, "timeout": timeout}}
