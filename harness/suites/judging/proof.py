"""Checks a test's own result against what the witness and the validation layer saw."""

import posixpath

from harness.guest.protocol.tests import FAILED, Result
from harness.guest.runner.tracker import MISUSE_LABEL, SHOWN_MISUSES, describe
from harness.recipe.schema import Suite
from harness.store.records import DriverRecord, TestRecord, TestStatus
from harness.suites.choose import matches
from harness.suites.judging.shader_names import UNKNOWN, ShaderNames
from harness.suites.runners.table import RUNNERS

PASSED = ("Pass", "Warn")
_MOST_NAMED = 20
_NOT_TOLD_APART = (
    "passed, but its process ran several cases, and nothing tells which of them dispatched. Add `list:`, so that each "
    "can run alone, or `proof: process`, so that one dispatch counts for all"
)
_NONE_IN_TURN = (
    "passed, but submitted no dispatch since the result before it. If the program prints its results late, add "
    "`list:`, so that each case can run alone, or `proof: process`, so that one dispatch counts for all"
)


def check_proof(
    result: Result, suite: Suite, driver: DriverRecord | None, names: ShaderNames, *, validate: bool
) -> TestRecord:
    uses = [use for use in result.uses if driver and use.device == driver.device and use.kind == "dispatch"]
    shaders = sorted({source for use in uses for source in names.sources(use)})
    status: TestStatus = result.status
    lines = [result.reason, result.output]
    errors = validation_errors(result) if driver and validate else []
    if status in FAILED:
        lines += errors
    elif errors:
        status, lines = "Fail", errors
    elif status == "Skip":
        lines = [result.reason or result.output]
    elif driver and status in PASSED and (lack := _lack_of_proof(result, suite, driver, shaders)):
        status, lines = "NoDispatch", [lack, result.output]
    if status in FAILED and shaders:
        more = f" and {len(shaders) - _MOST_NAMED} more" if len(shaders) > _MOST_NAMED else ""
        lines.append(f"{'It' if result.marked else 'Its process'} dispatched {', '.join(shaders[:_MOST_NAMED])}{more}")
    return TestRecord(
        suite=suite.name,
        name=result.name,
        driver=driver.name if driver else None,
        status=status,
        seconds=round(result.seconds, 3),
        dispatches=sum(use.count for use in uses) if result.marked or not driver else None,
        message="\n".join(filter(None, lines)),
        device=result.uses[0].device if result.uses else None,
        shaders=tuple(shaders),
        backtrace=result.backtrace,
    )


def failed_by_itself(test: TestRecord) -> bool:
    """And not only by the validation layer's word."""
    return test.status in FAILED and not test.message.startswith(MISUSE_LABEL)


def validation_errors(result: Result) -> list[str]:
    if result.loaded and not result.validated:
        return ["the validation layer did not load"]
    return [describe(misuse) for misuse in result.misuses[:SHOWN_MISUSES]]


def _lack_of_proof(result: Result, suite: Suite, driver: DriverRecord, shaders: list[str]) -> str | None:
    if RUNNERS[suite.runner].compiles or matches(result.name, suite.cpu):
        return None
    if any(_is_proof(shader, result.name, suite) for shader in shaders):
        return None if result.marked or suite.proof == "process" else _NOT_TOLD_APART
    if UNKNOWN in shaders:
        return "passed, but dispatched a shader that came without SPIR-V, which may be one of the suite's helpers"
    if any(use.kind == "generated" and use.device == driver.device for use in result.uses):
        return "passed, but its work is in device-generated commands, which the witness cannot follow"
    if shaders:
        return f"passed, but dispatched only helpers: {', '.join(shaders)}"
    if result.uses:
        return f'passed, but dispatched on "{result.uses[0].device}" and not on "{driver.device}"'
    if result.loaded and result.marked and suite.parse and not suite.parse.start and suite.list is None:
        return _NONE_IN_TURN
    if result.loaded:
        return "passed, but submitted no dispatch to the driver"
    return "passed, but never made a Vulkan instance through the loader"


def _is_proof(shader: str, test: str, suite: Suite) -> bool:
    if shader == UNKNOWN:
        return all(matches(test, tests) for tests in suite.helpers.values())
    owners = [
        tests
        for glob, tests in suite.helpers.items()
        if matches(shader, [glob]) or matches(posixpath.basename(shader), [glob])
    ]
    return not owners or any(matches(test, tests) for tests in owners)
