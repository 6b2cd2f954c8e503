"""Puts the program together."""

from harness.runs.shrink.standalone.fault import Fault

PROGRAM = "repro.c"


class CannotWrite(Exception):
    """The dispatch uses something that the program cannot set up. The message is a clause that says what."""


def program_text(fault: Fault, title: str = "") -> str:
    """The C source. It exits with 1 if the fault shows, 0 if not, and 2 if it cannot run on the device.

    `title` is a line for its first comment, such as `bug_report.title` gives.
    """
    raise CannotWrite("writing the program is not built yet")
