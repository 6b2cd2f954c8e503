"""Checks a test's own result against what the witness and the validation layer saw."""

from collections.abc import Iterable
from dataclasses import replace

from harness.guest.protocol.tests import FAILED, Result
from harness.guest.protocol.witness import Stage
from harness.guest.runner.tracker import MISUSE_LABEL, SHOWN_MISUSES, describe
from harness.recipe.schema import Suite
from harness.store.records import DriverRecord, TestRecord, TestStatus
from harness.suites.judging.lack import lack_of_proof, verb_for
from harness.suites.judging.shader_names import UNKNOWN, ShaderNames
from harness.suites.runners.table import RUNNERS

PASSED = ("Pass", "Warn")
_MOST_NAMED = 20


def check_proof(
    result: Result, suite: Suite, driver: DriverRecord | None, names: ShaderNames, *, validate: bool
) -> TestRecord:
    if RUNNERS[suite.runner].compiles:  # its work only makes the driver compile, and runs nothing
        result = replace(result, uses=(), last=())
    uses = [use for use in result.uses if driver and use.device == driver.device and use.kind != "generated"]
    shaders = sorted({source for use in uses for source in _sources(use.stages, names) or [UNKNOWN]})
    status: TestStatus = result.status
    lines = [result.reason, result.output]
    errors = validation_errors(result) if driver and validate else []
    if status in FAILED:
        lines += errors
    elif errors:
        status, lines = "Fail", errors
    elif status == "Skip":
        lines = [result.reason or result.output]
    elif driver and status in PASSED and (lack := lack_of_proof(result, suite, driver, shaders)):
        status, lines = "NoDispatch", [lack, result.output]
    if status in FAILED and shaders:
        more = f" and {len(shaders) - _MOST_NAMED} more" if len(shaders) > _MOST_NAMED else ""
        who = "It" if result.marked else "Its process"
        lines.append(f"{who} {verb_for(uses)} {', '.join(shaders[:_MOST_NAMED])}{more}")

    def count(kind: str) -> int | None:
        return sum(use.count for use in uses if use.kind == kind) if result.marked or not driver else None

    return TestRecord(
        suite=suite.name,
        name=result.name,
        driver=driver.name if driver else None,
        status=status,
        seconds=round(result.seconds, 3),
        dispatches=count("dispatch"),
        draws=count("draw"),
        traces=count("trace"),
        message="\n".join(filter(None, lines)),
        device=_device(result, suite),
        shaders=tuple(shaders),
        backtrace=result.backtrace,
        last_shaders=tuple(_sources(result.last, names)) if status in ("Crash", "Timeout") else (),
    )


def failed_by_itself(test: TestRecord) -> bool:
    """And not only by the validation layer's word."""
    return test.status in FAILED and not test.message.startswith(MISUSE_LABEL)


def validation_errors(result: Result) -> list[str]:
    if result.loaded and not result.validated:
        return ["the validation layer did not load"]
    return [describe(misuse) for misuse in result.misuses[:SHOWN_MISUSES]]


def _sources(stages: Iterable[Stage], names: ShaderNames) -> list[str]:
    return list(dict.fromkeys(source for stage in stages for source in names.sources(stage)))


def _device(result: Result, suite: Suite) -> str | None:
    """The one on which it got as far as its suite asks."""
    weaker = {"queue": result.reach.queues, "device": result.reach.devices}.get(suite.vulkan or "", ())
    return next(iter((*(use.device for use in result.uses), *weaker)), None)
