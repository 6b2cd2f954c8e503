"""The cache: folders filed by kind and key, each checked against its hash before it is used.

An entry is `entries/<kind>/<key>/entry.json`, which names the folder beside it that holds the content. Content is
made in a scratch folder and renamed into place, so a killed run leaves nothing half-written; and a replaced
entry's old content stays for as long as another run is reading it.
"""

import errno
import hashlib
import itertools
import os
import stat
import threading
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

import msgspec

from harness.store import trash
from harness.store.claims import OwnClaims, claims_of, exclusive
from harness.store.files import make_folder, remove_tree, tree_digest, tree_part, walk, write_json
from harness.store.usage import Usage

if TYPE_CHECKING:
    from harness.store.shared import SharedCache

ENTRY = "entry.json"
LOCAL = "local-"  # an entry whose key starts so is of this machine alone, and no shared cache ever has it
# Downloads and tools, which jobs read. In the other kinds, such as roots and builds, modes are a part of the content.
_PLAIN_MODES = {
    "clocks",
    "debs",
    "distfiles",
    "drivers",
    "identities",
    "lists",
    "probe",
    "python-vulkan",
    "vk-layers",
}
T = TypeVar("T")


class Entry(msgspec.Struct, frozen=True):
    folder: str
    digest: str
    # The files' sizes and change times. While they stand the content does, which spares hashing a root at each run.
    signature: str
    size: int
    format: int = 1


def default_folder() -> Path:
    if given := os.environ.get("HARNESS_CACHE"):
        return Path(given)
    import platformdirs

    return platformdirs.user_cache_path("harness", appauthor=False)


class Cache:
    def __init__(self, folder: Path) -> None:
        self.top = folder.resolve() / "v1"
        # Closed to other users: it holds private sources, and a build can leave a set-id file of this user in it.
        make_folder(self.top, 0o700)
        if self.top.stat().st_mode & 0o077:
            self.top.chmod(0o700)
        self.claims = OwnClaims(claims_of(self.top / "claims"))
        self.session = f"{os.getpid()}-{os.urandom(4).hex()}"
        self.claims.claim(self.session)
        self._numbers = itertools.count()
        self._verified: set[Path] = set()
        self._swept = threading.Event()
        self.shared: SharedCache | None = None
        self.usage = Usage(self.top)
        self.has_added = False
        self.mutable_used: set[str] = set()  # as `kind/name`

    @classmethod
    def default(cls) -> "Cache":
        return cls(default_folder())

    def find(self, kind: str, key: str, *, pull: bool = True) -> Path | None:
        """The entry's content, safe from `gc` until its claims are released. A damaged entry counts as none."""
        found = self._find_here(kind, key)
        if key.startswith(LOCAL):
            return found
        if self.shared and found:
            self.shared.offer(kind, key, found)
        elif self.shared and pull:
            with self.scratch() as folder:
                found = self._put_here(kind, key, folder) if self.shared.pull(kind, key, folder) else None
        return found

    def _find_here(self, kind: str, key: str) -> Path | None:
        home = self.top / "entries" / kind / key
        while entry := read_entry(home):
            content = home / entry.folder
            self.claims.claim(entry.folder)
            if content in self._verified or self._verify(home, entry):
                self._verified.add(content)
                return content
            self.claims.release(entry.folder)
            if read_entry(home) == entry:  # else it was replaced meanwhile
                break
        return None

    def _verify(self, home: Path, entry: Entry) -> bool:
        try:
            signature = _signature(home / entry.folder)
            if signature == entry.signature:
                os.utime(home / ENTRY)  # gc removes the longest unused first
                return True
            if tree_digest(home / entry.folder) != entry.digest:
                return False
        except (FileNotFoundError, NotADirectoryError, PermissionError):
            return False
        with self._changing(home):
            if read_entry(home) == entry:
                write_json(home / ENTRY, msgspec.structs.replace(entry, signature=signature))
        return True

    def put(self, kind: str, key: str, folder: Path, hashes: Mapping[str, str] | None = None) -> Path:
        """Move a scratch folder into the cache, in place of what the key held. `hashes` are known of its files."""
        content = self._put_here(kind, key, folder, hashes)
        if self.shared and not key.startswith(LOCAL):
            self.shared.push(kind, key, content)
        return content

    def _put_here(self, kind: str, key: str, folder: Path, hashes: Mapping[str, str] | None = None) -> Path:
        entry = Entry(self._new_name(), *_seal(folder, hashes or {}, plain=kind in _PLAIN_MODES))
        home = self.top / "entries" / kind / key
        self.claims.claim(entry.folder)
        with self._changing(home):
            home.mkdir(parents=True, exist_ok=True)
            folder.rename(home / entry.folder)
            write_json(home / ENTRY, entry)
            self.usage.added(entry.size)
        self.has_added = True
        self._verified.add(home / entry.folder)
        return home / entry.folder

    @contextmanager
    def _changing(self, home: Path) -> Iterator[None]:
        """Tidy the entry's folder after the block. If this run is killed first, a link tells the next one to."""
        marker = self.top / "scratch" / self._new_name()
        marker.parent.mkdir(exist_ok=True)
        marker.symlink_to(home.relative_to(self.top))
        with self.lock("entry", home.name):
            try:
                yield
            finally:
                entry = read_entry(home)
                for old in list(home.glob("*")):
                    if not entry or old.name not in (ENTRY, entry.folder):
                        self.discard(old, old.name, wait=False)
                with suppress(OSError):
                    home.rmdir()
                marker.unlink()

    def forget(self, kind: str, key: str) -> bool:
        """Remove this machine's entry, unless a run uses it (as this one does after `find`). True if it is gone."""
        home = self.top / "entries" / kind / key
        if not home.exists():
            return True
        with self._changing(home):
            entry = read_entry(home)
            if entry and not self.discard(home / entry.folder, entry.folder, wait=False):
                return False
            (home / ENTRY).unlink(missing_ok=True)
        return True

    def obtain(self, kind: str, key: str, make: Callable[[Path], object]) -> Path:
        """The entry, made if need be by `make`, which fills an empty folder. Of several callers one makes it."""
        if found := self.find(kind, key):
            return found
        with self.lock(kind, key), self.scratch() as folder:
            if found := self.find(kind, key, pull=False):
                return found
            make(folder)
            return self.put(kind, key, folder)

    def load(self, kind: str, key: str, type_: type[T]) -> T | None:
        if (found := self.find(kind, key)) is None:
            return None
        data = (found / "value.json").read_bytes()
        self.claims.claim(_reading(kind, key))
        self.claims.release(found.name)  # so that it can be replaced
        return msgspec.json.decode(data, type=type_)

    def peek(self, kind: str, key: str, type_: type[T]) -> T | None:
        """As `load`, but unverified, and the entry may still be removed."""
        home = self.top / "entries" / kind / key
        with suppress(OSError, ValueError):
            if entry := read_entry(home):
                return msgspec.json.decode((home / entry.folder / "value.json").read_bytes(), type=type_)
        return None

    def save(self, kind: str, key: str, value: object) -> None:
        with self.scratch() as folder:
            (folder / "value.json").write_bytes(msgspec.json.encode(value))
            self.claims.claim(_reading(kind, key))
            self.claims.release(self.put(kind, key, folder).name)

    def has_reader(self, kind: str, key: str) -> bool:
        """Whether a live run has loaded or saved the value. That keeps nobody from replacing or removing it."""
        with self.claims.if_unclaimed(_reading(kind, key)) as free:
            return not free

    def mutable(self, kind: str, name: str) -> Path:
        """A kept folder whose content a tool such as ccache manages and checks itself."""
        self.claims.claim(f"{kind}/{name}")
        self.mutable_used.add(f"{kind}/{name}")
        folder = self.top / "mutable" / kind / name
        make_folder(folder)
        os.utime(folder)
        return folder

    @contextmanager
    def scratch(self) -> Iterator[Path]:
        """An empty folder on the cache's file system, removed after the block or, after a kill, by the next run."""
        self.sweep()
        folder = self.top / "scratch" / self._new_name()
        make_folder(folder)
        try:
            yield folder
        finally:
            trash.throw_away(folder, self.top / trash.FOLDER)

    def throw_away(self, path: Path) -> None:
        """Remove a part of a scratch folder."""
        with self.scratch() as grave, suppress(FileNotFoundError):
            path.rename(grave / "it")

    @contextmanager
    def lock(self, kind: str, key: str) -> Iterator[None]:
        with exclusive(self.top / "locks" / kind / hashlib.sha256(os.fsencode(key)).hexdigest()[:4]):
            yield

    def is_alive(self, session: str) -> bool:
        with self.claims.if_unclaimed(session) as free:
            return not free

    def discard(self, path: Path, claim: str, *, wait: bool = True) -> bool:
        """Remove the path unless a run has claimed it. Without `wait`, its space may come free only later."""
        grave = self.top / "scratch" / self._new_name()
        grave.parent.mkdir(exist_ok=True)
        with self.claims.if_unclaimed(claim) as free, suppress(FileNotFoundError):
            if free:
                try:
                    path.rename(grave)
                except OSError as error:
                    if error.errno != errno.EXDEV:  # an overlay cannot rename a folder of its lower layers
                        raise
                    remove_tree(path)
        if wait:
            remove_tree(grave)
        else:
            trash.throw_away(grave, self.top / trash.FOLDER)
        return free

    def sweep(self) -> None:
        """Remove the scratch folders of runs that were killed."""
        if not self._swept.is_set():
            self._swept.set()
            trash.take_out(self.top / trash.FOLDER)
            for folder in list((self.top / "scratch").glob("*")):
                with suppress(OSError):  # a process of that run may be dying yet; a later run gets the rest
                    session = folder.name.partition(".")[0]
                    if folder.is_symlink() and not self.is_alive(session):
                        with self._changing(self.top / folder.readlink()):
                            pass
                    self.discard(folder, session)

    def _new_name(self) -> str:
        return f"{self.session}.{next(self._numbers)}"


def _reading(kind: str, key: str) -> str:
    return f"value of {kind}/{key}"


def read_entry(home: Path) -> Entry | None:
    try:
        return msgspec.json.decode((home / ENTRY).read_bytes(), type=Entry)
    except (FileNotFoundError, NotADirectoryError, ValueError):
        return None


def _fact(name: str, status: os.stat_result) -> str:
    return f"{name}\0{status.st_size}\0{status.st_ctime_ns}"


def _hash_of(facts: list[str]) -> str:
    return hashlib.sha256(os.fsencode("\0".join(facts))).hexdigest()


def _signature(folder: Path) -> str:
    return _hash_of([_fact(name, entry.stat(follow_symlinks=False)) for name, entry in walk(folder)])


def _seal(folder: Path, hashes: Mapping[str, str], *, plain: bool) -> tuple[str, str, int]:
    """An entry's digest, signature and size. The same walk gives the owner its rights, or sets plain modes."""
    folder.chmod(0o755 if plain else folder.stat().st_mode | stat.S_IRWXU)
    content, facts, size = hashlib.sha256(), [], 0
    for name, entry in walk(folder):
        status = entry.stat(follow_symlinks=False)
        is_folder, is_file = stat.S_ISDIR(status.st_mode), stat.S_ISREG(status.st_mode)
        if is_folder or (is_file and (plain or not status.st_mode & stat.S_IRUSR)):
            mode = stat.S_IMODE(status.st_mode)
            wanted = mode | (stat.S_IRWXU if is_folder else stat.S_IRUSR)
            if plain:
                wanted = 0o755 if wanted & stat.S_IXUSR else 0o644
            if wanted != mode:
                os.chmod(entry.path, wanted)
                status = os.lstat(entry.path)
        content.update(tree_part(name, entry.path, status.st_mode, hashes.get(name)))
        facts.append(_fact(name, status))
        size += status.st_blocks * 512
    return content.hexdigest(), _hash_of(facts), size
