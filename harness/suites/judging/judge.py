"""Turns the results of one suite on one driver into records, with what its checks say of them."""

import dataclasses
from collections.abc import Mapping, Sequence

from harness.guest.protocol.checks import LINES, NotChecked, Seen
from harness.guest.protocol.tests import Result
from harness.recipe.schema import Suite
from harness.store.records import DriverRecord, TestRecord
from harness.suites.checks.protocol import Trial
from harness.suites.checks.table import CHECKS, ON_SOFTWARE_ONLY, is_software, layer_of
from harness.suites.judging.findings import with_seen
from harness.suites.judging.proof import check_proof
from harness.suites.judging.source_files import Sources
from harness.suites.running.layers import CHECKER
from harness.suites.session import Selection


@dataclasses.dataclass(frozen=True, kw_only=True)
class Judge:
    selection: Selection
    suite: Suite
    driver: DriverRecord | None
    checks: Sequence[str]  # with "lines" for line coverage
    sources: Sources
    validate: bool

    def interpret(self, results: Sequence[Result]) -> list[Result]:
        """A validation error outside any test may be a finding too, or may not count in this suite."""
        kept: list[Result] = []
        for result in results:
            if result.of_process and result.misuses_outside and kept:
                whole = dataclasses.replace(result, misuses=result.misuses_outside, seen=result.seen_outside)
                outside, last = self._interpret(whole), kept[-1]
                kept[-1] = dataclasses.replace(last, seen_outside=last.seen_outside | outside.seen)
                if not (self.validate and outside.misuses):
                    continue
            kept.append(self._interpret(result))
        return kept

    def not_examined(self, result: Result) -> Seen:
        """What the checks that need second runs have to say of a test that passes only now and then."""
        notes = (*result.seen.noted, *result.seen_outside.noted)
        reason = "the test's result varies by itself, so a second run would show nothing"
        gaps = (NotChecked(sha256=e.sha256, body=e.body, name=e.name, check=e.check, reason=reason) for e in notes)
        return Seen(not_checked=tuple(dict.fromkeys(gaps)))

    def _interpret(self, result: Result) -> Result:
        for name in self.checks:
            if name != LINES and (interpret := CHECKS[name].interpret):
                result = interpret(self.selection, result)
        return result

    def record(self, result: Result) -> TestRecord:
        test = check_proof(result, self.suite, self.driver, self.sources.shaders, validate=self.validate)
        silent = [name for name in self.checks if result.uses and layer_of(name) not in result.layers]
        unchecked = tuple(NotChecked(check=name, reason=self._why_silent(layer_of(name))) for name in silent)
        return self.add(self.add(test, result.seen), Seen(not_checked=unchecked))

    def add(self, test: TestRecord, seen: Seen) -> TestRecord:
        return with_seen(test, seen, self.sources)

    def add_outside(self, test: TestRecord, seen: Seen) -> TestRecord:
        remark = " (outside the test, in its process)"
        found = [dataclasses.replace(each, message=each.message + remark) for each in seen.found if not each.tentative]
        return self.add(test, Seen(found=tuple(found), not_checked=seen.not_checked))

    def examine(self, trial: Trial, results: Mapping[str, Result]) -> dict[str, Seen]:
        """What the checks that need second runs see of these tests."""
        found: dict[str, Seen] = {}
        for check in (CHECKS[name] for name in self.checks if name != LINES):
            watched = {name: result for name, result in results.items() if check.layer in result.layers}
            if check.examine and watched:
                for name, seen in check.examine(trial, watched).items():
                    found[name] = found.get(name, Seen()) | seen
        return found

    def _why_silent(self, layer: str) -> str:
        if layer == CHECKER and self.driver and not is_software(self.driver):
            return f'{ON_SOFTWARE_ONLY}, and the device is "{self.driver.device}"'
        return f"its device was made without the harness's {layer} layer; see that VK_INSTANCE_LAYERS reaches it"
