"""How a phase runs recipe code: its root, mounts and variables, within the phase's limits."""

import re
import time
from collections.abc import Sequence
from contextlib import nullcontext

from msgspec.structs import replace

from harness.engines.limits import overrun
from harness.engines.protocol import Exit, Job, Limits, Mount
from harness.errors import HostError, PortError
from harness.jail.ccache import with_ccache
from harness.jail.clock import with_clock
from harness.jail.flavors import with_flavor
from harness.jail.foreign.install import with_foreign
from harness.phases.context import WORK, Context
from harness.phases.tracing import with_trace
from harness.recipe import places
from harness.recipe.build_systems import BUILD_SYSTEMS
from harness.recipe.port import PREFIX
from harness.recipe.schema import Spirv, Step
from harness.store.files import make_readable
from harness.store.tracer import perhaps_installing

_PROGRESS = re.compile(rb"^\[ *(\d{1,9})(?:/(\d{1,9})|%)\]", re.MULTILINE)


class ScriptFailed(PortError):
    """Recipe code ended badly. The reason is in the log, not in this message."""


class Scripts:
    """The jobs of one section of the recipe. They share its time limit."""

    def __init__(self, context: Context, section: Step | Spirv | None = None) -> None:
        self._context, self._section = context, section
        settings = context.settings
        self._limits = Limits(
            seconds=(section and section.timeout) or settings.timeout,
            silence=(section and section.silence) or settings.silence,
            output=settings.max_output,
            memory=settings.memory,
            processes=settings.processes,
        )
        self._spent = 0.0

    def job(self) -> Job:
        """The place in which the scripts run; the caller gives it a command."""
        context, section = self._context, self._section
        port, settings, resolution = context.port, context.settings, context.resolution
        mounts = [Mount(context.state / WORK, places.work_dir(port), True), Mount(context.modules, places.MODULES)]
        if (context.files.folder / "files").is_dir():
            mounts.append(Mount(context.files.folder / "files", places.FILES))
        if resolution.payloads:
            mounts.append(Mount(context.products.installed(resolution.payloads, PREFIX), PREFIX))
        job = Job(
            root=context.jail.root(resolution.root, context.log.line),
            argv=(),
            cwd=places.source_dir(port),
            env=places.environment(port, context.jobs) | (section.env if isinstance(section, Step) else {}),
            mounts=tuple(mounts),
            limits=replace(self._limits, seconds=max(0.001, (self._limits.seconds or 0) - self._spent)),
        )
        with perhaps_installing("packages of PyPI and conda-forge"):
            job = with_foreign(job, context.jail, resolution.foreign, context.log.line)
        job = with_flavor(job, context.jail.cache, port.configuration)
        if settings.ccache and settings.cache and context.phase in ("configure", "build", "stage"):
            identity = [resolution.root.key, resolution.payloads]
            job = with_ccache(job, context.jail.cache, port.slug, identity, context.folder("src"))
        if context.trace:
            job = with_trace(job, context.trace)
        return with_clock(job, context.jail, settings.clock_days, context.log.line) if settings.clock_days else job

    def script(self, text: str | None, args: Sequence[str] = (), mounts: Sequence[Mount] = ()) -> None:
        if text:
            self.command(("sh", "-ec", text, self._context.phase, *args), mounts)

    def whole_step(self, step: Step) -> None:
        """`pre`, then `script` or else the build system's own, then `post`."""
        uses = self._context.recipe.uses
        usual = BUILD_SYSTEMS[uses].scripts.get(self._context.phase) if uses else None
        self.script(step.pre)
        self.script(usual if step.script is None else step.script, step.args)
        self.script(step.post)

    def command(self, argv: Sequence[str], mounts: Sequence[Mount] = ()) -> None:
        job = self.job()
        self.run(replace(job, argv=tuple(argv), mounts=(*job.mounts, *mounts)))

    def run(self, job: Job) -> None:
        """With its output in the log."""
        from harness.jail.gate import gated
        from harness.phases.compile.ninja_log import NinjaLog

        context = self._context

        def output(piece: bytes) -> None:
            context.log.write(piece)
            if marks := _PROGRESS.findall(piece[-2000:]):
                done, total = marks[-1]
                text = f"{int(done)}/{int(total)}" if total else f"{int(done)}%"
                context.progress(text, int(done) / max(1, int(total or 100)))

        started, ninja = time.monotonic(), NinjaLog(context.state / WORK) if context.phase == "build" else None
        try:
            with gated(job, context.jail) if context.gated else nullcontext((job, set[str]())) as (job, compiled):
                ended = context.jail.engine.run(job, output)
            if ninja:
                ninja.note_steps(compiled)
        finally:
            self._spent += time.monotonic() - started
            make_readable(context.state)
        self.check(ended)

    def ask(self, script: str, args: Sequence[str]) -> list[str]:
        """The lines that a script of the harness's own prints in the build root."""
        job, said = replace(self.job(), argv=("sh", "-c", script, "sh", *args)), bytearray()
        self.check(self._context.jail.engine.run(job, said.extend))
        return said.decode(errors="replace").split("\n")[:-1]

    def check(self, ended: Exit) -> None:
        """Raise what a job's end means, unless it is success."""
        if stopped := overrun(ended, self._limits):
            message = _killed(ended, self._limits) or f"Killed: {stopped.reason}"
            self._context.log.line(f"=>> {message}")
            raise (HostError if stopped.blames_host else PortError)(message, stopped.remedy)
        if ended.code:
            raise ScriptFailed(f"the {self._context.phase} script ended with exit status {ended.code}")


def _killed(ended: Exit, limits: Limits) -> str | None:
    """In poudriere's words, by which the tools that read its logs know such a build."""
    if ended.limit == "seconds":
        return f"Killing timed out build after {limits.seconds:g} seconds"
    if ended.limit == "silence":
        return f"Killing runaway build after {limits.silence:g} seconds with no output"
    return f"Killing runaway build after {limits.output:,} bytes of output" if ended.limit == "output" else None
