"""The checks that an earlier run was asked for."""

from harness.runs.run import PROFILE, Run
from harness.suites.checks.profiles.load import load_profile
from harness.suites.session import Selection


def checking_of(run: Run) -> Selection:
    """The run's own copy of its profile stands for the file that was given, which may lie on another machine."""
    record = run.record
    profile = str(run.file(PROFILE) or record.profile) if record.profile else None
    device = load_profile(profile) if profile else None
    return Selection(checks=record.checks, profile=profile, device=device, line_coverage=record.line_coverage)
