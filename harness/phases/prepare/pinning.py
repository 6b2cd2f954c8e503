"""What happens when a run that uses a lock needs something that the lock does not pin."""

from collections.abc import Iterable

from harness.errors import InputError
from harness.jail.foreign.choose import Foreign, choose_foreign, questions
from harness.jail.foreign.target import target_of
from harness.jail.jail import Jail, Resolved
from harness.phases.plan import Plan, lock_command
from harness.suites.roots import Wanted


def check_pinned(plan: Plan, jail: Jail, wanted: Iterable[Wanted], *, of_build: bool = False) -> None:
    """Under --locked it is an error. Else the run takes today's packages, and says so."""
    uses_lock = plan.locking == "loose" or (plan.locking != "off" and plan.pins)
    for purpose, request in wanted if uses_lock else ():
        if request in plan.pins:
            continue
        if plan.locking == "all" or (plan.locking == "build" and of_build):
            what = "the dependencies as they are now" if of_build else f"what the run needs for {purpose}"
            message = f"{plan.port.at_home.lock_file}: does not pin {what} ({request or 'none'})"
            flags = "options" if of_build else "--option, --driver and --costs"
            raise InputError(message, f"run `{lock_command(plan.port)}`, with the same {flags}")
        jail.unpinned.append(purpose if jail.takes_pins or ":" in request else "Debian's packages (engine none)")


def pinned_foreign(plan: Plan, jail: Jail, names: tuple[str, ...], root: Resolved, purpose: str) -> Foreign:
    """`purpose` is "build", "run" or "test"."""
    asked = questions(names, target_of(root, jail.architecture))
    wanted = (Wanted(f"the {purpose} dependencies from {each.registry}", each.request) for each in asked)
    check_pinned(plan, jail, wanted, of_build=purpose != "test")
    return choose_foreign(jail, names, root)
