"""Builds the written port, since only that shows what its reader will see."""

from dataclasses import replace
from typing import NamedTuple

from harness.runs.shrink.benches import Bench
from harness.runs.shrink.port import Builder, Files, PortWriter
from harness.runs.shrink.search import Shown
from harness.runs.shrink.sides import FAILING
from harness.runs.shrink.tools import Tools
from harness.runs.wording import first_line
from harness.store.records import TestRecord
from harness.suites.checks.table import CHECKS

# These judge a test that passes, by running it again and again. That is too slow for each step.
SECOND_RUNS = tuple(name for name, check in CHECKS.items() if check.examine)


class Control(NamedTuple):
    problem: str  # why the case does not pass where it should
    found: dict[str, str]  # by check: its finding, or why it could not run


def _own_status(test: TestRecord) -> str:
    """Findings aside."""
    return "Pass" if (test.findings or test.unchecked) and not test.own_message.strip() else test.status


class Confirmer:
    def __init__(self, writer: PortWriter, builder: Builder, tools: Tools, bad: Bench, good: Bench | None) -> None:
        self._writer, self._builder, self._tools, self._bad, self._good = writer, builder, tools, bad, good
        self._original: Control | None = None
        self.found: dict[str, str] = {}  # by the checks of `SECOND_RUNS`, in the last case and in the original too
        self.checked = False

    def files(self, shown: Shown) -> Files:
        return self._locked(self._writer.files(shown, self._tools.assembly(shown.case.program.module)), self._bad)

    def problem(self, shown: Shown, original: Shown) -> str:
        """A clause that says why the case will not do; empty if it does."""
        driver = self._bad.side.driver
        if isinstance(test := self._builder.test(self.files(shown), driver), str):
            return f"it does not build: {first_line(test)}"
        differs = not shown.difference or f"{shown.difference.name}: " in test.own_message
        if _own_status(test) not in FAILING or not differs:
            return f"on {driver} it gives {test.status}: {first_line(test.message)}"
        control = self._control(shown)
        if control.found and shown is not original:
            self._original = self._original or self._control(original)
            for check in control.found.keys() - self._original.found.keys():
                return f"it has a finding that the original lacks: {control.found[check]}"
        self.found = control.found
        return control.problem

    def _control(self, shown: Shown) -> Control:
        """The case on the good driver. With two builds there is none, so it is run with the bad side's own output."""
        if not (bench := self._bad if shown.between_builds else self._good) or not shown.difference:
            return Control("", {})
        assembly, driver = self._tools.assembly(shown.case.program.module), bench.side.driver
        files = replace(self._writer, env=bench.env).files(shown, assembly, shown.got if shown.between_builds else None)
        self.checked = True
        if isinstance(test := self._builder.test(self._locked(files, bench), driver, SECOND_RUNS), str):
            return Control(f"it does not build for {driver}: {first_line(test)}", {})
        found = {each.check: each.sentence for each in test.unchecked}
        found |= {each.check: each.sentence for each in test.findings}
        if _own_status(test) in ("Pass", "Warn"):
            return Control("", found)
        side = "against the bad side's own output" if shown.between_builds else f"on {driver}"
        return Control(f"{side} it gives {test.status}: {first_line(test.message)}", found)

    def _locked(self, files: Files, bench: Bench) -> Files:
        return files | self._builder.lock(files, bench.side.driver, bench.pins)
