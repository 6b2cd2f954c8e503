"""Why a phase failed, from the error and from the log, as `harness explain` reads it."""

import errno
from itertools import takewhile
from pathlib import Path

from harness.credentials import without_credentials
from harness.errors import HarnessError, HostError, InputError
from harness.phases.context import ScriptFailed
from harness.store.records import BAD_INPUT, Failure


def as_harness_error(error: HarnessError | OSError) -> HarnessError:
    if isinstance(error, HarnessError):
        return error
    full = error.errno in (errno.ENOSPC, errno.EDQUOT)
    return HostError(str(error), "free some space; `harness gc` shrinks the cache" if full else None)


def describe(phase: str, error: HarnessError, log: Path) -> Failure:
    from harness.logs.explain import explain

    try:
        cause = explain(log).cause
    except HarnessError:  # on a full disk the log may be empty
        cause = None
    from_log = isinstance(error, ScriptFailed) or (phase in ("spirv", "build") and "SPIR-V modules" in error.message)
    message = cause.text.strip()[:1000] if cause and from_log else error.message
    return Failure(
        phase=phase,
        message=without_credentials(message).encode(errors="backslashreplace").decode(),
        hint=error.hint or (cause.hint if cause and from_log else None),
        kind=BAD_INPUT if isinstance(error, InputError) else cause.kind if cause else None,
        line=cause.line if cause else None,
        lines=_deciding(cause.context) if cause and from_log else (),
        host_fault=isinstance(error, HostError) or bool(cause and cause.kind == "disk-full" and phase != "test"),
    )


def _deciding(context: tuple[str, ...]) -> tuple[str, ...]:
    """Without the harness's own closing lines, and the banner of a phase that had only just begun."""
    lines = takewhile(lambda line: not line.startswith("===>  Error: "), context)
    return tuple(line for line in lines if not line.startswith(("-" * 79, "-- Phase: ", "SUCCEEDED ")))
