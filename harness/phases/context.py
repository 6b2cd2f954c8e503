"""One port's build in progress: what the phases share, and how they run recipe code."""

import functools
import re
import time
from collections.abc import Sequence
from pathlib import Path

from msgspec.structs import replace

from harness.engines.protocol import Exit, Job, Limits, Mount
from harness.errors import PortError
from harness.inputs.build import Inputs, gather
from harness.inputs.snapshot import freeze
from harness.jail import clock
from harness.jail.ccache import with_ccache
from harness.jail.jail import Jail
from harness.phases.plan import Observer, Plan
from harness.recipe import places
from harness.recipe.build_systems import BUILD_SYSTEMS
from harness.recipe.port import PREFIX, Port
from harness.recipe.schema import Spirv, Step
from harness.runs.build import stored
from harness.runs.build.log import PortLog
from harness.store.files import make_readable
from harness.suites.session import Results

_PROGRESS = re.compile(rb"^\[ *(\d{1,9})(?:/(\d{1,9})|%)\]", re.MULTILINE)


class ScriptFailed(PortError):
    """Recipe code ended badly. The reason is in the log, not in this message."""


class Build:
    def __init__(
        self, plan: Plan, jail: Jail, scratch: Path, run_folder: Path, log: PortLog, observer: Observer
    ) -> None:
        self.plan, self.port, self.settings, self.recipe = plan, plan.port, plan.settings, plan.port.recipe
        self.jail, self.cache, self.log, self.observer = jail, jail.cache, log, observer
        self.scratch, self.run_folder = scratch, run_folder
        self.state = scratch / "state"  # what snapshots copy
        self.phase, self.jobs = "setup", 1
        self.deadline_used = 0.0  # seconds that the phase's earlier jobs took
        self.distfiles: dict[str, Path] = {}
        self.libraries: dict[str, str] = {}  # a package or port that provides a needed library -> its least version
        self.engine_name = ""
        self.packaged: stored.Packaged | None = None
        self.built: Path | None = None  # the cache's entry of the finished build
        self.results = Results()

    @functools.cached_property
    def inputs(self) -> Inputs:
        return gather(self.plan, self.jail)

    @functools.cached_property
    def frozen(self) -> Port:
        return freeze(self.port, self.scratch / "tree")

    @property
    def modules(self) -> Path:
        return self.state / stored.MODULES

    def folder(self, name: str) -> Path:
        """`src`, `build` or `stage` on the host. Recipe code may have put anything in its place."""
        path = self.state / stored.WORK / name
        if path.is_symlink() or not path.is_dir():
            raise PortError(f"{places.work_dir(self.port)}/{name} is no longer a folder", "do not remove or replace it")
        return path

    def announce(self, doing: str) -> None:
        self.log.line(f"===>  {doing} for {self.port.pkgname}")

    def progress(self, text: str, share: float | None = None) -> None:
        self.observer.progress(self.port.origin, text, share)

    def job(self, step: Step | Spirv | None = None) -> Job:
        """The place in which the phase's scripts run; the caller gives it a command."""
        port, settings = self.port, self.settings
        mounts = [
            Mount(self.state / stored.WORK, places.work_dir(port), writable=True),
            Mount(self.modules, places.MODULES),
        ]
        if (self.frozen.folder / "files").is_dir():
            mounts.append(Mount(self.frozen.folder / "files", places.FILES))
        if payloads := {origin: self.plan.needs[origin].payload for origin in self.inputs.ports}:
            mounts.append(Mount(stored.installed(self.cache, payloads), PREFIX))
        limits = Limits(
            seconds=max(0.001, self._timeout(step) - self.deadline_used),
            silence=(step and step.silence) or settings.silence,
            output=settings.max_output,
            memory=settings.memory,
            processes=settings.processes,
        )
        job = Job(
            root=self.jail.root(self.inputs.root, self.log.line),
            argv=(),
            cwd=places.source_dir(port),
            env=places.environment(port, self.jobs) | (step.env if isinstance(step, Step) else {}),
            mounts=tuple(mounts),
            limits=limits,
        )
        if settings.ccache and settings.cache and self.phase in ("configure", "build", "stage"):
            identity = [self.inputs.root.key, payloads]
            job = with_ccache(job, self.cache, port.slug, identity, self.folder("src"))
        return clock.with_clock(job, self.jail, settings.clock_days, self.log.line) if settings.clock_days else job

    def _timeout(self, step: Step | Spirv | None) -> float:
        return (step and step.timeout) or self.settings.timeout

    def script(self, text: str | None, step: Step | Spirv, args: Sequence[str] = ()) -> None:
        if text:
            self.check(self.run(replace(self.job(step), argv=("sh", "-ec", text, self.phase, *args))), step)

    def main_script(self, step: Step) -> str | None:
        if step.script is not None or not self.recipe.uses:
            return step.script
        return BUILD_SYSTEMS[self.recipe.uses].scripts.get(self.phase)

    def scripts(self, step: Step) -> None:
        self.script(step.pre, step)
        self.script(self.main_script(step), step, step.args)
        self.script(step.post, step)

    def run(self, job: Job, heard: bytearray | None = None) -> Exit:
        """Run a job with its output in the log, and the start of that in `heard`."""

        def output(piece: bytes) -> None:
            self.log.write(piece)
            if heard is not None and len(heard) < 1 << 20:
                heard.extend(piece)
            if marks := _PROGRESS.findall(piece[-2000:]):
                done, total = marks[-1]
                text = f"{int(done)}/{int(total)}" if total else f"{int(done)}%"
                self.progress(text, int(done) / max(1, int(total or 100)))

        started = time.monotonic()
        try:
            return self.jail.engine.run(job, output)
        finally:
            self.deadline_used += time.monotonic() - started
            make_readable(self.state)

    def check(self, ended: Exit, step: Step | Spirv | None) -> None:
        """Raise what a job's end means, unless it is success."""
        settings = self.settings
        silence = (step and step.silence) or settings.silence
        reasons = {
            "seconds": (f"Killing timed out build after {self._timeout(step):g} seconds", "`timeout:` or --timeout"),
            "silence": (f"Killing runaway build after {silence:g} seconds with no output", "`silence:` or --silence"),
            "output": (f"Killing runaway build after {settings.max_output:,} bytes of output", "--max-output"),
            "memory": (f"Killed: out of memory at the limit of {settings.memory or 0:,} bytes", "--memory"),
        }
        if ended.limit:
            reason, remedy = reasons[ended.limit]
            self.log.line(f"=>> {reason}")
            raise PortError(reason, f"if the phase needs more, raise {remedy}")
        if ended.code:
            raise ScriptFailed(f"the {self.phase} script ended with exit status {ended.code}")
