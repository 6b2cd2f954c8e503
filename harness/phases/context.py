"""What a phase is given."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Protocol

from harness.errors import HarnessError, PortError
from harness.jail.jail import Jail
from harness.phases.plan import Plan, Settings
from harness.phases.progress import Observer
from harness.phases.resolution import Resolution
from harness.phases.result import NOTHING, PhaseResult
from harness.recipe import places
from harness.recipe.port import Port
from harness.recipe.schema import Recipe
from harness.store.products import Products

if TYPE_CHECKING:
    from harness.phases.tracing import Trace

WORK, MODULES = "work", "modules"  # the two folders of a build's state


class Log(Protocol):
    def write(self, data: bytes) -> None: ...

    def line(self, text: str) -> None: ...


@dataclass(frozen=True, kw_only=True)
class Context:
    plan: Plan
    resolved: Resolution | HarnessError  # the first phase that needs the dependencies fails with the error
    files: Port  # the part of the port's snapshot that a build sees
    jail: Jail
    products: Products
    state: Path  # all that the phases change, and so what a build resumes from
    scratch: Path
    run_folder: Path
    log: Log
    observer: Observer
    phase: str = "setup"
    jobs: int = 1
    gated: bool = False  # it holds just one of those, and each compiler call waits for a job of the pool
    earlier: PhaseResult = NOTHING  # of all the phases before
    trace: "Trace | None" = None  # where its scripts note the files that they read and write
    configured: bool = False  # the tree is an earlier build's, in which the scripts before `build` have run

    @property
    def port(self) -> Port:
        return self.plan.port

    @property
    def recipe(self) -> Recipe:
        return self.plan.port.recipe

    @property
    def settings(self) -> Settings:
        return self.plan.settings

    @property
    def resolution(self) -> Resolution:
        if isinstance(self.resolved, HarnessError):
            raise self.resolved
        return self.resolved

    @property
    def modules(self) -> Path:
        return self.state / MODULES

    def folder(self, name: str) -> Path:
        """`src`, `build` or `stage` on the host. Recipe code may have put anything in its place."""
        path = self.state / WORK / name
        if path.is_symlink() or not path.is_dir():
            raise PortError(f"{places.work_dir(self.port)}/{name} is no longer a folder", "do not remove or replace it")
        return path

    def announce(self, doing: str) -> None:
        self.log.line(f"===>  {doing} for {self.port.pkgname}")

    def progress(self, text: str, share: float | None = None) -> None:
        self.observer.progress(self.port.origin, text, share)
