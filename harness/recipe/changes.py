"""Which ports a change in git touches."""

import os
import subprocess
from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

from harness.errors import HostError, InputError
from harness.recipe.graph import needed_ports
from harness.recipe.port import is_port
from harness.recipe.schema import Depends
from harness.recipe.tree import is_project, load_port, origins


def _git(tree: Path, *args: str) -> str:
    try:
        done = subprocess.run(["git", "-C", str(tree), *args], capture_output=True, stdin=subprocess.DEVNULL)
    except FileNotFoundError:
        raise HostError("--changed-since needs git", "install git") from None
    if done.returncode:
        said = done.stderr.decode(errors="replace").strip() or "it has no commit in common with HEAD"
        hint = "give a ref that this clone has; a shallow clone in CI needs the history back to it"
        raise InputError(f"--changed-since: {said}", hint)
    return os.fsdecode(done.stdout)


class Touched(NamedTuple):
    origins: list[str]  # the ports that changed, and all that depend on them
    left_out: list[str]  # the changed files that belong to no port, as paths from the tree


def touched_since(tree: Path, ref: str) -> Touched:
    """What has changed since this branch left the ref, uncommitted changes included."""
    if is_project(tree):  # any file may be a source, and the cache knows best whether one has changed
        return Touched(origins(tree), [])
    base = _git(tree, "merge-base", "--end-of-options", ref, "HEAD").strip()
    top = Path(_git(tree, "rev-parse", "--show-toplevel").removesuffix("\n"))
    names = _git(top, "diff", "--name-only", "--no-renames", "--no-relative", "-z", base)
    names += _git(top, "ls-files", "--others", "--exclude-standard", "-z")
    paths = sorted({os.path.relpath(top / name, tree) for name in names.split("\0") if name})
    owners = {
        path: "/".join(path.split("/")[1:3]) if path.startswith(("recipes/", "patches/")) else ""
        for path in paths
        if not path.startswith("logs/")
    }
    touched = list(set(owners.values()))
    known, users = origins(tree), defaultdict(list)
    for origin in known:
        port = load_port(tree, origin)
        effects = [effect for option in port.recipe.options.values() for effect in (option.on, option.off)]
        optional = [name for e in effects for kind in Depends.__struct_fields__ for name in getattr(e.depends, kind)]
        for other in {*needed_ports(port), *filter(is_port, optional)}:
            users[other].append(origin)
    for origin in touched:
        touched += users.pop(origin, ())
    ports = set(touched) & set(known)
    return Touched(sorted(ports), [path for path, origin in owners.items() if origin not in ports])
