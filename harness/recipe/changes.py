"""Which ports a change in git touches."""

import os
import subprocess
from collections import defaultdict
from pathlib import Path

from harness.errors import HostError, InputError
from harness.recipe.graph import needed_ports
from harness.recipe.port import is_port
from harness.recipe.schema import Depends
from harness.recipe.tree import load_port, origins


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


def touched_since(tree: Path, ref: str) -> list[str]:
    """Those changed since this branch left the ref, uncommitted changes included, and all that depend on them."""
    base = _git(tree, "merge-base", "--end-of-options", ref, "HEAD").strip()
    paths = _git(tree, "diff", "--name-only", "--no-renames", "--relative", "-z", base, "--", "recipes", "patches")
    paths += _git(tree, "ls-files", "--others", "--exclude-standard", "-z", "--", "recipes", "patches")
    touched = list({"/".join(path.split("/")[1:3]) for path in paths.split("\0")})
    known, users = origins(tree), defaultdict(list)
    for origin in known:
        port = load_port(tree, origin)
        effects = [effect for option in port.recipe.options.values() for effect in (option.on, option.off)]
        optional = [name for e in effects for kind in Depends.__struct_fields__ for name in getattr(e.depends, kind)]
        for other in {*needed_ports(port), *filter(is_port, optional)}:
            users[other].append(origin)
    for origin in touched:
        touched += users.pop(origin, ())
    return sorted(set(touched) & set(known))
