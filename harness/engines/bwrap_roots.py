"""How bubblewrap is told to make a root from folders."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from harness.engines.bwrap_command import Program
from harness.store.files import make_folder

UPPER, _WORK = "upper", "work"
_OVERLAYS = (0, 11)
# The outer container covers this folder, which every Linux has and no job needs, to give the layers short names:
# the options of a mount hold one page, and no comma or colon.
_TABLE = "/sys/fs"
_MOUNT = f'mount -n -t overlay -o "$0" overlay {_TABLE}/root && exec env -i "$@"'


class Layout(NamedTuple):
    flags: Sequence[str]
    before: Sequence[str] = ()  # a command that starts bubblewrap


def plain(folder: str, *, writable: bool = False) -> Layout:
    return Layout(["--bind" if writable else "--ro-bind", folder, "/"])


def prepare_upper(folder: Path) -> Path:
    for name in (UPPER, _WORK):
        make_folder(folder / name)
    return folder


def overlay(program: Program, layers: Sequence[str], changes: Path | None = None, target: str = "/") -> Layout:
    """The layers, lowest first. It is writable if `changes`, from `prepare_upper`, is given."""
    if not program.at_least(*_OVERLAYS):
        mounted = ["--bind" if changes else "--ro-bind", f"{_TABLE}/root", target]
        return Layout(mounted, _mounting(program, layers, changes))
    sources = [word for layer in layers for word in ("--overlay-src", layer)]
    kind = ["--overlay", str(changes / UPPER), str(changes / _WORK)] if changes else ["--ro-overlay"]
    return Layout([*sources, *kind, target])


def _mounting(program: Program, layers: Sequence[str], changes: Path | None) -> list[str]:
    """An older bubblewrap is started in a user namespace that has mounted the overlay already, as Linux 5.11 allows.

    bubblewrap makes that namespace too, since it may be the one program that AppArmor lets make any.
    """
    argv = [program.path, "--unshare-user", "--uid", "0", "--gid", "0", "--cap-add", "ALL", "--die-with-parent"]
    argv += ["--dev-bind", "/", "/", "--tmpfs", _TABLE, "--dir", f"{_TABLE}/root", "--chdir", _TABLE]
    for number, layer in enumerate(layers):
        argv += ["--ro-bind", layer, f"{_TABLE}/{number}"]
    options = ["userxattr", "lowerdir=" + ":".join(map(str, reversed(range(len(layers)))))]
    if changes:
        argv += ["--bind", str(changes), f"{_TABLE}/changes"]
        options += [f"upperdir=changes/{UPPER}", f"workdir=changes/{_WORK}"]
    return [*argv, "--setenv", "PATH", "/usr/bin:/bin", "--", "/bin/sh", "-c", _MOUNT, ",".join(options)]
