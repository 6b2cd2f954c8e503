"""Runs trials, here or on a cluster, and keeps their results so that an interrupted search can go on."""

import threading
import time
from collections.abc import Callable, Sequence
from concurrent.futures import FIRST_EXCEPTION, ThreadPoolExecutor, wait
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

import msgspec
from msgspec.structs import replace

from harness.credentials import without_credentials
from harness.errors import HostError, InputError
from harness.interrupt import STOP
from harness.jail.jail import NOT_INSTALLABLE, Jail
from harness.jail.locks import read_lock
from harness.phases.plan import Plan, Settings
from harness.phases.progress import Observer
from harness.pool import Pool
from harness.runs.bisect.change import NOTHING, Choice, Key, name_of
from harness.runs.bisect.mixture import Mixture
from harness.runs.bisect.symptoms import Case, End, Seen
from harness.runs.build.port import Workplace, build_port
from harness.runs.execute import PortBuilder, run_ports
from harness.runs.folder import PACKAGES, TREE
from harness.runs.request import Request
from harness.runs.run import Run, blocker
from harness.runs.wording import first_line
from harness.store.files import remove_tree, write_json
from harness.store.records import PortRecord, Record


class OutOfTime(Exception):
    """The search's time limit has passed."""


class Trial(NamedTuple):
    choice: Choice
    number: int  # so many of the same choice came before it
    final: bool = False  # it confirms the cause, and tries it on the port's other failed tests


class Result(Record, frozen=True, kw_only=True):
    format: int = 1
    seen: Seen
    reason: str
    log: str | None = None
    explains: tuple[str, ...] = ()
    borrowed: tuple[Key, ...] = ()  # changes to patches that had to follow the source
    seconds: float = 0.0


@dataclass(frozen=True, kw_only=True)
class Bench:
    """What all trials share."""

    jail: Jail
    settings: Settings  # the jobs and the limits
    tree: Path | None  # the user's own, if there is one
    observer: Observer
    notify: Callable[[str], None]
    builder: PortBuilder = build_port
    width: int = 1  # how many trials can run at once
    deadline: float | None = None  # by the monotonic clock

    @property
    def seconds_left(self) -> float | None:
        return None if self.deadline is None else max(0, self.deadline - time.monotonic())


@dataclass(frozen=True)
class Trials:
    case: Case
    mixture: Mixture
    bench: Bench
    folder: Path  # it keeps the results and the logs
    _stop: threading.Event = field(default_factory=threading.Event)

    def run(self, trials: Sequence[Trial]) -> list[tuple[Result, bool]]:
        """Each result, and whether it was kept from before."""
        with ThreadPoolExecutor(self.bench.width) as pool:
            try:
                futures = [pool.submit(self._obtain, trial) for trial in trials]
                done, running = wait(futures, self.bench.seconds_left, FIRST_EXCEPTION)
                if running and not any(future.exception() for future in done):
                    raise OutOfTime
                return [future.result() for future in futures if future in done]
            except BaseException:
                self._stop.set()
                raise

    def _obtain(self, trial: Trial) -> tuple[Result, bool]:
        file = self.folder / f"{name_of(trial.choice)}-{trial.number}.json"
        with suppress(FileNotFoundError, msgspec.DecodeError):
            return msgspec.json.decode(file.read_bytes(), type=Result), True
        started = time.monotonic()
        try:
            result = self._try(trial, NOTHING, plist=True)
        except (InputError, FileExistsError, NotADirectoryError) as error:  # the mixed recipe or files make no port
            result = Result(seen="untestable", reason=first_line(str(error)).split(f"{TREE}/recipes/")[-1])
        write_json(file, result := replace(result, seconds=round(time.monotonic() - started, 3)))
        return result, False

    def _rebuilds(self, trial: Trial) -> bool:
        """A cached build shows nothing new of whether building varies, and the bad run's may be bad by chance."""
        if not self.case.is_tested:
            return trial.number > 0
        building = {change for change in self.mixture.changes if change.builds}
        return trial.final and bool(building) and building <= trial.choice

    def _try(self, trial: Trial, borrowed: Choice, *, plist: bool) -> Result:
        bench, case, choice = self.bench, self.case, trial.choice | borrowed
        with bench.jail.cache.scratch() as scratch:
            request = self.mixture.request(choice, scratch / TREE, with_others=trial.final, plist=plist)
            settings = replace(request.settings, retest=True, remembered=False, force=self._rebuilds(trial))
            request = replace(request, settings=settings, logs=self.folder / "runs")
            run = run_ports(request, bench.jail, bench.observer, builder=self._build)
        try:
            if run.record.outcome == "interrupted":
                raise KeyboardInterrupt
            port = blocker(run.record.ports[-1], run.record)
            failure = run.record.failure or port.failure
            if failure and failure.host_fault and not (choice and NOT_INSTALLABLE in failure.message):
                raise HostError(failure.message, failure.hint)
            if failure and failure.phase == "check-plist" != case.phase and plist and choice:
                return self._try(trial, borrowed, plist=False)
            if failure and (more := self.mixture.patches_to_follow(choice, port.origin, failure.patches)):
                return self._try(trial, borrowed | more, plist=plist)
            end = End(run, run.record.ports[-1], self.mixture.driver(choice))
            seen, reason = case.judge(end)
            if failure and (failure.host_fault or failure is run.record.failure):
                seen, reason = "untestable", first_line(failure.message).rstrip(":")
            elif stray := self._stray(request, run):
                seen, reason = "untestable", f"it needs a root that neither run had, and so got today's {stray}"
            return Result(
                seen=seen,
                reason=without_credentials(reason),
                log=str(run.folder / port.log) if port.log else None,
                explains=case.explained(end) if trial.final else (),
                borrowed=tuple(sorted(change.key for change in borrowed)),
            )
        finally:
            for name in (TREE, PACKAGES):
                remove_tree(run.folder / name)

    def _build(self, plan: Plan, place: Workplace, pool: Pool) -> PortRecord:
        STOP.set(self._stop)
        if self._stop.is_set():
            raise KeyboardInterrupt
        return self.bench.builder(plan, place, pool)

    def _stray(self, request: Request, run: Run) -> str | None:
        """A changed package that the trial had in a version which it was not given."""
        changed = self.mixture.packages.names if self.bench.jail.takes_pins else set()
        for port in (port for port in run.record.ports if port.key and request.pins[port.origin]):
            given = {package for root in request.pins[port.origin].values() for package in root}
            lock = replace(
                request.ports[port.origin], tree=run.folder / TREE, configuration=port.configuration
            ).lock_file
            for root in (
                root for name, root in read_lock(lock).pins().items() if name not in request.pins[port.origin]
            ):
                if stray := next((each for each in root if each.name in changed and each not in given), None):
                    return f"{stray.name} {stray.version}"
        return None
