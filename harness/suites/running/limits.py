"""What the limits of a container mean for the tests in it."""

import dataclasses

from harness.engines.limits import overrun
from harness.engines.protocol import Exit, Limits
from harness.errors import HostError
from harness.guest.protocol.tests import FAILED, Result
from harness.guest.protocol.wire import Refusal

SETUP_SECONDS = 3600.0


def exit_code(ended: Exit) -> int | None:
    return None if ended.limit == "seconds" else ended.code


def limit_passed(ended: Exit, limits: Limits) -> str | None:
    """Any but that of time, which is a test's own result."""
    over = overrun(ended, limits) if ended.limit != "seconds" else None
    if over and over.blames_host:
        raise HostError(f"a test was {over.reason}", over.remedy)
    return f"{over.reason}; {over.remedy}" if over else None


def with_limit(results: list[Result], passed: str | None) -> list[Result]:
    """The limit is the whole container's, so each failure may be its doing. If none is, nothing explains it."""
    if passed is None:
        return results
    if not any(result.status in FAILED and result.exit_code != 0 for result in results):
        raise Refusal(f"its container: {passed}")
    return [
        dataclasses.replace(result, reason=f"{result.reason}\nits container: {passed}".strip())
        if result.status in FAILED
        else result
        for result in results
    ]
