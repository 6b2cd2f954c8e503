"""Has a suite's processes save their stacks when they crash or hang, and gives failed results their backtraces."""

import dataclasses
import functools
from contextlib import suppress
from pathlib import Path

from msgspec import structs

from harness.engines.protocol import Job, Mount
from harness.errors import HarnessError
from harness.guest.protocol.stacks import FOLDER, PROGRAM
from harness.guest.protocol.tests import FAILED, Result
from harness.guest.runner.excerpt import joined
from harness.guest.runner.stacks import MOST_CRASHES
from harness.recipe.schema import Suite
from harness.store.files import make_folder, make_readable, remove_tree
from harness.suites.running.backtraces.snapshots import read_snapshot
from harness.suites.running.backtraces.symbols import STACKS, unwind
from harness.suites.running.backtraces.tools import CATCHER, Tools
from harness.suites.running.backtraces.wording import backtrace
from harness.suites.session import Session

_ENDED = ("Crash", "Timeout")
NOT_CAUGHT = (
    "the process saved no stacks. That happens after SIGKILL, in a static program, in one that was started without the "
    "test's variables, and in a thread that blocks the signal or has overflowed its stack"
)
_MOST_SNAPSHOTS = 500  # of one container


def catching(env: dict[str, str], catcher: str, stacks: str) -> dict[str, str]:
    """The variables to add to these, given the folders of the compiled catcher and of its snapshots."""
    return {
        PROGRAM: f"{catcher}/snapshot",
        FOLDER: stacks,
        "LD_PRELOAD": f"{env.get('LD_PRELOAD', '')} {catcher}/libcatcher.so".strip(),
        # The library gives this as a default too, but a program may have defaults of its own.
        "ASAN_OPTIONS": f"verify_asan_link_order=0:{env.get('ASAN_OPTIONS', '')}".rstrip(":"),
    }


class Catcher:
    """It serves one container after another: `armed` comes before each, and the rest is of the latest."""

    def __init__(self, session: Session, suite: Suite) -> None:
        self._session, self._suite = session, suite
        self._tools = Tools(session.jail, session.log)
        self._wanted = suite.needs_vulkan  # its layers take a compiler anyway
        self._folder: Path | None = None
        self._why_not = "nothing had been compiled yet to save the stacks; from the next try on they are saved"

    def armed(self, job: Job, folder: Path) -> Job:
        self._folder = None
        if job.env.get("LD_PRELOAD") == "":
            self._why_not = "the suite sets LD_PRELOAD to nothing"
            return job
        if not (mount := self._mount):
            return job
        make_folder(folder)
        self._folder = folder
        env = catching(job.env, CATCHER, STACKS)
        return structs.replace(
            job, env=job.env | env, mounts=(*job.mounts, mount, Mount(folder, STACKS, writable=True))
        )

    def time_keeper(self, seconds: float) -> tuple[str, ...]:
        """Words to put before a command that no runner follows, so that a hang is looked at before it is ended."""
        return (f"{CATCHER}/snapshot", "limit", STACKS, f"{seconds:f}") if self._folder else ()

    def was_late(self) -> bool:
        return bool(self._folder and (self._folder / "late").is_file())

    def with_all_snapshots(self, results: list[Result]) -> list[Result]:
        """For such a command, which is one test."""
        names = sorted(path.stem for path in self._folder.glob("*.txt")) if self._folder else []
        last = tuple(names[-(MOST_CRASHES + (12 if self.was_late() else 0)) :])
        return [dataclasses.replace(each, snapshots=last) if each.status in FAILED else each for each in results]

    def with_backtraces(self, results: list[Result], job: Job) -> list[Result]:
        texts, why_not = dict[tuple[str, ...], str](), NOT_CAUGHT if self._folder else self._why_not
        if self._folder and any(result.snapshots for result in results):
            try:
                texts = self._texts(self._folder, results, job)
                why_not = f"the container's first {_MOST_SNAPSHOTS} crashes and hangs have one"
            except HarnessError as error:
                why_not = _said(error)
        if self._folder:
            remove_tree(self._folder)
        elif not self._wanted and any(result.status in _ENDED for result in results):
            self._wanted = True
            with suppress(AttributeError):
                del self._mount

        def text(result: Result) -> str:
            lack = f"No backtrace: {why_not if result.snapshots or not texts else NOT_CAUGHT}."
            found = joined(result.backtrace, texts.get(result.snapshots, ""))
            return found or (lack if result.status in _ENDED else "")

        return [dataclasses.replace(result, backtrace=text(result), snapshots=()) for result in results]

    def _texts(self, folder: Path, results: list[Result], job: Job) -> dict[tuple[str, ...], str]:
        make_readable(folder)
        names = list(dict.fromkeys(name for result in results for name in result.snapshots))[:_MOST_SNAPSHOTS]
        found = {name: snapshot for name in names if (snapshot := read_snapshot(folder, name))}
        threads = unwind(self._session, job, self._tools.unwinder(), list(found.values()))
        return {
            result.snapshots: backtrace([(found[name], threads[name]) for name in result.snapshots if name in found])
            for result in results
        }

    @functools.cached_property
    def _mount(self) -> Mount | None:
        try:
            return self._tools.catcher() if self._wanted else self._tools.catcher_at_hand(self._session.build_packages)
        except HarnessError as error:
            self._why_not = _said(error)
            return None


def _said(error: HarnessError) -> str:
    return f"{error.message} ({error.hint})" if error.hint else error.message
