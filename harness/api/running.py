"""Runs a program of the host on each driver, with no recipe."""

import os
import shlex
import shutil
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Literal, TypedDict, cast

import msgspec
from msgspec.structs import replace

from harness.api.arguments import checked
from harness.api.building import Interrupted, write_exports
from harness.api.options import Options, Seconds, settings_of
from harness.errors import HarnessError, InputError, as_harness_error
from harness.jail.drivers import HOST
from harness.jail.portable.kit import Kit
from harness.recipe.schema import CheckName
from harness.runs.cache_limit import limit_cache
from harness.runs.catalog import open_run
from harness.runs.environment import Environment
from harness.runs.hosted import COMMAND, begun, finished, logs_for, port_name, top_of
from harness.store.cache import Cache, default_folder
from harness.store.meters import LoadMeter, ShaderCacheMeter
from harness.store.records import Pace, RunRecord, SuiteRecord
from harness.suites.hosted.asked import Asked
from harness.suites.hosted.bench import Bench, notes_on
from harness.suites.hosted.drivers import chosen_drivers, shader_cache, why_left_out
from harness.suites.hosted.of_ctest import CTest
from harness.suites.hosted.of_pytest import PyTest, arguments_start
from harness.suites.hosted.program import Program
from harness.suites.hosted.verdict import Outcome, Verdicts
from harness.suites.hosted.wrappers import program_at
from harness.text import suggest

Notify = Callable[[str], None]


class RunOptions(TypedDict, total=False):
    """Each does what the flag of its name does; `validation=False` is --no-validation."""

    drivers: Sequence[str]
    driver_files: Sequence[str]
    checks: Sequence[CheckName]
    profile: str
    line_coverage: bool
    reach: Literal["shader", "queue", "device"]
    device_type: Literal["discrete", "integrated"]
    validation: bool
    cpu: Sequence[str]
    timeout: Seconds
    output: Literal["shown", "stderr", "hidden"]  # what becomes of the program's; by default it is shown


def asked_in(top: Path, given: RunOptions) -> Asked:
    kinds = RunOptions.__annotations__
    for name in given.keys() - kinds.keys():
        raise InputError(f'unknown argument "{name}"', suggest(name, kinds))
    values = {name: checked(name, value, kinds[name]) for name, value in given.items()}
    shared = cast(Options, {name: value for name, value in values.items() if name in Options.__annotations__})
    return msgspec.convert(values | {"top": top, "selection": settings_of(shared, retest=True).selection}, Asked)


def open_kit(environment: Environment, notify: Notify) -> Kit:
    return Kit(Cache(environment.cache or default_folder()), offline=environment.offline, notify=notify)


@contextmanager
def kit_of_run(environment: Environment, notify: Notify) -> Iterator[Kit]:
    """After the block, the cache is within its limit."""
    kit = open_kit(environment, notify)
    try:
        limit_cache(kit.cache, notify, always_works=True)
        yield kit
    finally:
        kit.cache.claims.release_all()


def prepare(given: RunOptions, environment: Environment, notify: Notify) -> None:
    """Download and compile what a run with these options needs."""
    kit, asked = open_kit(environment, notify), asked_in(Path.cwd(), given)
    for driver in chosen_drivers(asked.selection):
        if reason := why_left_out(driver, asked.selection, kit):
            notify(f"{driver.name} is left out: {reason}")
            continue
        with kit.cache.scratch() as scratch:
            Bench(kit, asked, driver, scratch).new_place()
    for name in ("loader", "unwinder"):
        kit.files(name)


def run_command(
    command: Sequence[str | Path],
    given: RunOptions,
    tree: Path | None,
    logs: Path | None,
    environment: Environment,
    notify: Notify,
) -> RunRecord:
    if isinstance(command, str | Path) or not command:
        raise InputError("the command is a list of words", 'as in ["python", "script.py"]')
    argv, top = list(map(str, command)), top_of(Path.cwd())
    if not shutil.which(argv[0]):
        hint = f"write ./{argv[0]} for a program of this folder" if shutil.which(f"./{argv[0]}") else None
        hint = hint or ("make it executable, or put its interpreter first" if os.path.isfile(argv[0]) else None)
        raise InputError(f"{shlex.quote(argv[0])} is not a program that can be started", hint)
    asked = asked_in(top, given)
    drivers = chosen_drivers(asked.selection)
    kind = PyTest if arguments_start(argv) else Program if program_at(argv, "ctest") is None else CTest
    shown = {"shown": (1, 2), "stderr": (2, 2), "hidden": None}[given.get("output", "shown")]
    outcomes: list[Outcome] = []
    since, rewind, ended_by = time.time(), _rewinder(), cast(HarnessError | KeyboardInterrupt | None, None)
    with kit_of_run(environment, notify) as kit, open_run(logs or logs_for(top, tree), COMMAND) as opened:
        run = begun(opened, asked, argv)
        try:
            for driver in drivers:
                if reason := why_left_out(driver, asked.selection, kit):
                    suite = SuiteRecord(name=kind.suite, runner=kind.runner, driver=driver.name, skipped=reason)
                    outcomes.append(Outcome(suite=suite))
                    continue
                with kit.cache.scratch() as scratch:
                    program = kind(Bench(kit, asked, driver, scratch), argv, shown)
                    verdicts, started = Verdicts(program), time.monotonic()
                    notify(f"Running on {driver.name}")
                    rewind()
                    shaders = ShaderCacheMeter(None if driver.name == HOST else shader_cache(driver, kit))
                    with LoadMeter() as meter:
                        results = program.first()
                    pace = Pace(load=meter.load, cache=shaders.state())
                    outcome = verdicts.outcome(results, verdicts.examine(results), time.monotonic() - started)
                    outcomes.append(replace(outcome, suite=replace(outcome.suite, pace=pace)))
        except KeyboardInterrupt as interrupt:
            ended_by = interrupt
        except (HarnessError, OSError) as error:
            ended_by = as_harness_error(error)
        name = port_name(argv) if kind is Program else kind.suite
        notes = notes_on(os.environ, host_only=all(driver.name == HOST for driver in drivers))
        write_exports(run := finished(run, top, name, outcomes, since=since, notes=notes, ended_by=ended_by))
    if run.record.outcome == "interrupted":
        raise Interrupted(run.record)
    return run.record


def _rewinder() -> Callable[[], object]:
    """Where standard input is a file, each driver's run reads the same."""
    with suppress(OSError):
        if not os.isatty(0):
            start = os.lseek(0, 0, os.SEEK_CUR)
            return lambda: os.lseek(0, start, os.SEEK_SET)
    return lambda: None
