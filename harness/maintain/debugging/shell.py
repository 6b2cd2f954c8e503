"""A shell in the environment of a phase."""

import os
from collections.abc import Callable
from typing import NamedTuple

from msgspec.structs import replace

from harness.engines.protocol import Job, Limits
from harness.jail.drivers import DRIVERS, choose_drivers
from harness.jail.jail import Jail
from harness.maintain.debugging.edited_tree import EditedTree, edited_trees, open_edited_tree
from harness.maintain.debugging.states import State
from harness.phases.context import Build
from harness.phases.plan import Observer
from harness.phases.table import POSITION
from harness.phases.testing import session_of
from harness.recipe.port import Port
from harness.recipe.schema import Spirv, Step, Suite
from harness.runs.build.log import PortLog
from harness.store.records import PortRecord
from harness.suites.run import shell_job
from harness.suites.running.environment import SuiteEnvironment, runnable

# A suite's folder may be one that its setup makes.
_IN_FOLDER = '[ ! -d "$1" ] || cd "$1"; shift; exec "$@"'


class Seat(NamedTuple):
    """Which of the test phase's environments."""

    suite: str | None = None
    driver: str | None = None


def failed_seat(record: PortRecord | None) -> Seat:
    """That of the first test or suite that failed."""
    seats = [Seat(test.suite, test.driver) for test in record.tests if not test.green] if record else []
    seats += [Seat(suite.name, suite.driver) for suite in record.suites if suite.error] if record else []
    return next((seat for seat in seats if seat.driver in (None, *DRIVERS)), Seat())


def _test_job(build: Build, seat: Seat, workspace: EditedTree) -> Job:
    session, tree = session_of(build), workspace.source.parent
    suite: Suite | None = next((suite for suite in build.recipe.tests if suite.name == seat.suite), None)
    if suite is None:
        return shell_job(session, seat.driver, tree)
    job = SuiteEnvironment(session).job(
        runnable(suite), choose_drivers([seat.driver])[0] if seat.driver else None, tree
    )
    return replace(job, cwd=job.env["WRKSRC"], argv=("sh", "-c", _IN_FOLDER, "sh", job.cwd))


def open_shell(
    state: State,
    jail: Jail,
    observer: Observer,
    *,
    owner: Port,
    seat: Seat,
    fresh: bool,
    notify: Callable[[str], None],
    enter: Callable[[Job], int],
) -> int:
    """`enter` gets the phase's job, and adds its command to the job's words."""
    plan, port = state.plan, state.plan.port
    workspace = open_edited_tree(jail.cache, state, owner, fresh=fresh)
    notify(f"On the host, its source folder is {workspace.source}")
    for other in edited_trees(jail.cache, owner):
        if edits := other.edits():
            where = "This tree has" if other == workspace else f"The shell of the phase {other.facts.phase} left"
            notify(f"{where} {len(edits)} edited files: `harness makepatch` saves them, and --fresh drops them")
    with jail.cache.scratch() as scratch, (scratch / "log").open("wb") as file:
        build = Build(plan, jail.for_port(plan.pins), scratch, scratch, PortLog(file, port, "dsynth"), observer)
        build.state, build.phase, build.jobs, build.built = (
            workspace.state,
            state.phase,
            plan.settings.jobs,
            state.built,
        )
        if POSITION[state.phase] > POSITION["package"]:
            job = _test_job(build, seat, workspace)
        else:
            step = getattr(port.recipe, state.phase, None)
            job = build.job(step if isinstance(step, Step | Spirv) else None)
        env = job.env | {"CCACHE_READONLY": "1"}  # what is compiled here reaches no later build
        if os.isatty(0):
            env |= {"TERM": os.environ.get("TERM", "dumb"), "PS1": rf"[{port.origin} {state.phase}] \w $ "}
        return enter(replace(job, env=env, limits=Limits(memory=job.limits.memory, processes=job.limits.processes)))
