"""The phases, in order. Each names the function that does its work, which is imported only when it runs."""

import importlib
from collections.abc import Callable
from typing import Any, NamedTuple, cast


class Phase(NamedTuple):
    name: str
    work: str  # "module.function" in this package; it takes the Build
    changes_tree: bool = False  # so a snapshot is taken before it, to resume from
    network: bool = False  # the harness may download in it; recipe code never can

    def function(self) -> Callable[[Any], None]:
        module, _, name = self.work.rpartition(".")
        return cast(Callable[[Any], None], getattr(importlib.import_module(f"harness.phases.{module}"), name))


PHASES = (
    Phase("setup", "prepare.setup.setup", network=True),
    Phase("check-sanity", "prepare.setup.check_sanity"),
    Phase("pkg-depends", "prepare.depends.install", network=True),
    Phase("fetch-depends", "prepare.depends.report"),
    Phase("fetch", "source.fetch.fetch", network=True),
    Phase("checksum", "source.fetch.checksum"),
    Phase("extract-depends", "prepare.depends.report"),
    Phase("extract", "source.extract.extract", changes_tree=True),
    Phase("patch-depends", "prepare.depends.report"),
    Phase("patch", "source.patch.patch", changes_tree=True),
    Phase("build-depends", "prepare.depends.report"),
    Phase("lib-depends", "prepare.depends.report"),
    Phase("configure", "compile.configure.configure", changes_tree=True),
    Phase("spirv", "compile.spirv.spirv", changes_tree=True, network=True),
    Phase("build", "compile.build.compile_port", changes_tree=True),
    Phase("run-depends", "prepare.depends.report_run", network=True),
    Phase("stage", "package.stage.stage", changes_tree=True),
    Phase("check-plist", "package.check_plist.check_plist"),
    Phase("package", "package.deb.package"),
    Phase("test-depends", "prepare.depends.report_test", network=True),
    Phase("test", "testing.test", network=True),
)
NAMES = tuple(phase.name for phase in PHASES)
POSITION = {name: number for number, name in enumerate(NAMES)}


def between(first: str, last: str) -> tuple[Phase, ...]:
    return PHASES[POSITION[first] : POSITION[last] + 1]
