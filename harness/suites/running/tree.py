"""A suite's copy of the build tree. Each driver, and each try, starts from the tree as the suite's setup left it."""

import copy
import time
from contextlib import ExitStack
from pathlib import Path

from msgspec import structs

from harness.guest.protocol.wire import Refusal
from harness.guest.runner.ending import ending
from harness.guest.runner.excerpt import Excerpt
from harness.jail.gate import can_gate, gated
from harness.jail.guest import LineReader
from harness.pool import share
from harness.recipe.schema import Suite
from harness.store.files import copy_tree, digest, make_readable, remove_tree, walk
from harness.suites.runners.table import RUNNERS
from harness.suites.running.environment import SuiteEnvironment
from harness.suites.running.limits import SETUP_SECONDS, exit_code, limit_passed
from harness.suites.running.neighbours import among_neighbours
from harness.suites.running.once import Once
from harness.suites.running.sanitizers import refusal_of_setup


class SuiteTree:
    """Nothing is made until a driver needs it, and nothing is copied again unless a test has changed it."""

    def __init__(self, environment: SuiteEnvironment, suite: Suite, stack: ExitStack) -> None:
        self._environment, self._suite, self._stack = environment, suite, stack
        self._needed = bool(RUNNERS[suite.runner].build_tree or suite.setup or suite.workdir)
        self._clean: str | None = None
        self._own: Path | None = None
        self._once = Once()

    def another(self) -> "SuiteTree":
        """A tree for a driver that runs at the same time. The setup is still run once."""
        other = copy.copy(self)
        other._clean = other._own = None
        return other

    def set_up(self) -> Path | Refusal | None:
        """The tree as the suite's setup leaves it, or why it failed. None if there is no setup."""
        return self._once("setup", self._run_setup)

    def fresh(self) -> Path | None:
        """Always the same path. None if the suite needs no tree."""
        if not self._needed:
            return None
        if self._clean is None or self.state() != self._clean:
            if isinstance(original := self.set_up(), Refusal):
                raise original
            remove_tree(self._folder)
            if original:
                copy_tree(original, self._folder)
            else:
                self._environment.session.copy_tree(self._folder)
            self._clean = self.state()
        return self._folder

    def state(self) -> str | None:
        """It changes with any write, since no program can set a file's change time. None if it cannot be told."""
        if not self._needed:
            return ""
        try:
            found = [self._folder.stat(), *(entry.stat(follow_symlinks=False) for _, entry in walk(self._folder))]
        except OSError:
            return None
        return digest([(each.st_ino, each.st_mode, each.st_size, each.st_mtime_ns, each.st_ctime_ns) for each in found])

    @property
    def _folder(self) -> Path:
        self._own = self._own or self._new_folder()
        return self._own

    def _new_folder(self) -> Path:
        return self._stack.enter_context(self._environment.session.jail.cache.scratch()) / "tree"

    def _run_setup(self) -> Path | Refusal | None:
        suite, session = self._suite, self._environment.session
        if not suite.setup:
            return None
        folder = self._new_folder()
        session.copy_tree(folder)
        session.progress(f"{suite.name}: setup")
        job = self._environment.setup_job(suite, folder)
        seconds, output = max(SETUP_SECONDS, suite.timeout or 0), Excerpt()
        # The working folder may be one that the script itself makes.
        argv = ("sh", "-ec", '[ ! -d "$1" ] || cd "$1"; exec sh -ec "$0"', suite.setup, job.cwd)
        limits = structs.replace(session.limits, seconds=seconds)
        reader, started = LineReader(output.add), time.time()
        job = structs.replace(job, argv=argv, cwd=job.env["WRKSRC"], limits=limits)
        with ExitStack() as stack:
            stack.enter_context(among_neighbours())
            if can_gate(session.jail, job.env):
                job, _ = stack.enter_context(gated(job, session.jail))
            elif "JOBS" not in suite.env:
                job = structs.replace(job, env=job.env | {"JOBS": str(stack.enter_context(share(session.jobs)))})
            ended = session.jail.engine.run(job, reader)
        reader.close()
        if not ended.ok:
            return Refusal(
                f"its setup failed: {limit_passed(ended, limits) or ending(exit_code(ended), seconds)[1]}\n{output}"
            )
        for line in str(output).splitlines():
            session.log(f"    {line}")
        make_readable(folder)
        return refusal_of_setup(session, folder, started) or folder
