"""A shell in the environment of a phase."""

import os
from collections.abc import Callable

from msgspec.structs import replace

from harness.engines.protocol import Job, Limits
from harness.jail.jail import Jail
from harness.maintain.states import State
from harness.maintain.workspace import open_workspace, workspaces
from harness.phases.context import Build
from harness.phases.log import PortLog
from harness.phases.plan import Observer
from harness.phases.table import POSITION
from harness.phases.testing import session_of
from harness.recipe.schema import Spirv, Step
from harness.suites.run import shell_job


def open_shell(
    state: State,
    jail: Jail,
    observer: Observer,
    *,
    driver: str | None,
    fresh: bool,
    notify: Callable[[str], None],
    enter: Callable[[Job], int],
) -> int:
    """`enter` gets the phase's job, without a command, and runs what it likes in it."""
    plan, port = state.plan, state.plan.port
    workspace = open_workspace(jail.cache, state, fresh=fresh)
    notify(f"On the host, its source folder is {workspace.source}")
    for other in workspaces(jail.cache, port):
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
            job = shell_job(session_of(build), driver, workspace.source.parent)
        else:
            step = getattr(port.recipe, state.phase, None)
            job = build.job(step if isinstance(step, Step | Spirv) else None)
        env = job.env | {"CCACHE_READONLY": "1"}  # what is compiled here reaches no later build
        if os.isatty(0):
            env |= {"TERM": os.environ.get("TERM", "dumb"), "PS1": rf"[{port.origin} {state.phase}] \w $ "}
        return enter(replace(job, env=env, limits=Limits(memory=job.limits.memory, processes=job.limits.processes)))
