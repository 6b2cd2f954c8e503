"""Tells which shader source a module came from."""

import functools
import posixpath
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path

from harness.guest.protocol.checks import OfModule
from harness.guest.protocol.witness import Stage
from harness.store.records import Manifest

UNKNOWN = "sha256:unknown"  # a shader that came without SPIR-V


class ShaderNames:
    def __init__(self, manifest: Manifest, folder: Callable[[], Path]) -> None:
        self._manifest, self._folder = manifest, folder
        self._known: dict[str, set[str]] = defaultdict(set)
        for module in manifest.modules:
            self._known[module.sha256].add(module.source)
        for source in {module.source for module in manifest.modules} | {item.source for item in manifest.excluded}:
            self._known[source].add(source)
            self._known[posixpath.basename(source)].add(source)

    def sources(self, use: Stage | OfModule) -> list[str]:
        """Several, where sources compile to the same module."""
        if not use.sha256:
            return [UNKNOWN]
        if use.sha256 in self._known:
            return sorted(self._known[use.sha256])
        parts = use.name.replace("\\", "/").split("/")
        for name in ("/".join(parts[start:]) for start in range(len(parts))):  # the longest end of its path first
            if len(self._known.get(name, ())) == 1:
                return list(self._known[name])
        return sorted(self._by_body.get(use.body, ())) or [use.name or f"sha256:{use.sha256[:16]}"]

    @functools.cached_property
    def _by_body(self) -> dict[str, set[str]]:
        from harness.guest.module.binary import body_digest  # its tables are too slow to load for every run

        found = defaultdict(set)
        folder = self._folder() if self._manifest.modules else Path()
        for module in self._manifest.modules:
            found[body_digest((folder / f"{module.name}.spv").read_bytes())].add(module.source)
        return found
