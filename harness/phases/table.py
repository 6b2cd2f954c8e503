"""The phases, in order. Each names the function that does its work, which is imported only when it runs."""

import pkgutil
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from harness.phases.context import Context
    from harness.phases.result import PhaseResult


class Phase(NamedTuple):
    name: str
    work: str  # "module:function" in this package
    changes_tree: bool = False  # so it has a key of its own, and a build can resume after it
    always: bool = False  # it checks what no key holds, so an earlier run never stands in for it

    def run(self, context: "Context") -> "PhaseResult":
        result: PhaseResult = pkgutil.resolve_name(f"harness.phases.{self.work}")(context)
        return result


PHASES = (
    Phase("setup", "prepare.setup:setup"),
    Phase("check-sanity", "prepare.setup:check_sanity"),
    Phase("pkg-depends", "prepare.depends:install"),
    Phase("fetch-depends", "prepare.depends:report"),
    Phase("fetch", "source.fetch:fetch"),
    Phase("checksum", "source.fetch:checksum"),
    Phase("extract-depends", "prepare.depends:report"),
    Phase("extract", "source.extract:extract", changes_tree=True),
    Phase("patch-depends", "prepare.depends:report"),
    Phase("patch", "source.patch:patch", changes_tree=True),
    Phase("build-depends", "prepare.depends:report"),
    Phase("lib-depends", "prepare.depends:report"),
    Phase("configure", "compile.configure:configure", changes_tree=True),
    Phase("spirv", "compile.spirv:spirv", changes_tree=True),
    Phase("build", "compile.build:build", changes_tree=True),
    Phase("run-depends", "prepare.depends:report_run", always=True),
    Phase("stage", "package.stage:stage", changes_tree=True),
    Phase("check-plist", "package.check_plist:check_plist"),
    Phase("package", "package.deb:package"),
    Phase("test-depends", "prepare.depends:report_test"),
    Phase("test", "testing:test"),
)
NAMES = tuple(phase.name for phase in PHASES)
POSITION = {name: number for number, name in enumerate(NAMES)}


def changing_phases(last: str) -> list[str]:
    """Those that change the tree, up to and with `last`."""
    return [phase.name for phase in PHASES[: POSITION[last] + 1] if phase.changes_tree]
