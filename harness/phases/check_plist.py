"""check-plist."""

from harness.errors import PortError
from harness.phases.context import Build
from harness.phases.qa.staged import survey


def check_plist(build: Build) -> None:
    plist, staged = build.inputs.plist, survey(build)
    if plist is None:
        build.log.line("===>  The port has no pkg-plist, so all that is staged is packaged")
        return
    build.log.line("====> Checking for pkg-plist issues (check-plist)")
    faults = [f"Orphaned: {name}" for name in sorted(set(staged.files) - set(plist.files))]
    faults += [f"Missing: {name}" for name in sorted(set(plist.files) - set(staged.files))]
    faults += [f"Missing: @dir {name}" for name in sorted(set(plist.folders) - set(staged.folders))]
    for fault in faults:
        build.log.line(f"Error: {fault}")
    if faults:
        more = f" (and {len(faults) - 1} more)" if len(faults) > 1 else ""
        hint = f"if the staged files are right, run `harness makeplist {build.port.origin}`"
        raise PortError(f"pkg-plist does not match what is staged: {faults[0]}{more}", hint)
    build.log.line("===>  No pkg-plist issues found (check-plist)")
