"""What build tools say of their own success: it clears earlier errors, and gives a plain log its outcome."""

from re import Match

from harness.logs.model import Outcome
from harness.logs.reading import Reading, Rules
from harness.logs.scan import Line

rules = Rules()
_LAST_WORDS = 12  # lines: room for a stack trace
_JENKINS: dict[str, Outcome] = {"SUCCESS": "pass", "FAILURE": "fail", "UNSTABLE": "fail", "ABORTED": "incomplete"}


@rules.on(("\n-- Configuring done", "\nconfig.status: creating", "\n[INFO] --- ", "\n===> Fetching all distfiles"))
@rules.on(("\n[INFO] Scanning for projects", "\nBuild targets in project: ", " newly installed, "))
def _moved_on(log: Reading, line: Line, _: Match[str]) -> None:
    if not log.suspects.gave_up:
        log.forget(line)


@rules.on('" failed. Retrying, ', r", [23] of 3")
def _tried_again(log: Reading, line: Line, _: Match[str]) -> None:
    log.forget(line)


@rules.on("  Start ", r"^ +Start +\d+: ")
def _next_test(log: Reading, line: Line, _: Match[str]) -> None:
    log.suspects.next_test()


@rules.on("\n===>  Running suite ")
def _next_suite(log: Reading, line: Line, _: Match[str]) -> None:
    log.suspects.output_ends()


@rules.on(("\n   dh_", "\n debian/rules ", "\n fakeroot debian/rules "))
def _next_debhelper_step(log: Reading, line: Line, _: Match[str]) -> None:
    log.forget(line)


@rules.on("\nFAILED: ")
def _ninja_failed(log: Reading, line: Line, _: Match[str]) -> None:
    """ninja prints a failed command's output below this line, so all that stands above it succeeded."""
    if log.suspects.gave_up_at == line.position and "".join(line.before(1)).startswith("["):
        log.forget(line)
        log.suspects.close(line)


@rules.on("(ignored)", r"Error (?:code )?\d+ \(ignored\)")
def _ignored(log: Reading, line: Line, _: Match[str]) -> None:
    closed = log.suspects.closed_at
    if closed is None or line.position - closed <= 12:
        log.forget(line)


@rules.on(("BUILD SUCCESS", "\n100% tests passed", "\n[  PASSED  ]", "\n[100%] Built target", "\nAll tests successful"))
@rules.on(("\n-- Build files have been written", "\ntest result: ok."))
@rules.on(" passed", r"^=* ?\d+ passed(?!.*(?:failed|error)).* in \d")
@rules.on("] Linking ", r"^\[(\d+)/\1\] ")
def _succeeded(log: Reading, line: Line, _: Match[str]) -> None:
    log.succeeded_at = line.position
    if "BUILD SUCCESS" in line.text:
        log.forget(line)


@rules.on("\nRan ", r"^Ran \d+ tests? in ")
def _unittest_ended(log: Reading, line: Line, _: Match[str]) -> None:
    if any(text.startswith("OK") for text in line.after(2)):
        log.succeeded_at = line.position


@rules.on("marked build as failure")
def _jenkins_step_failed(log: Reading, line: Line, _: Match[str]) -> None:
    log.fail(line)


@rules.on("\nFinished: ", rf"^Finished: ({'|'.join(_JENKINS)})$")
def _jenkins_finished(log: Reading, line: Line, match: Match[str]) -> None:
    if log.dialect is None or log.dialect.name == "plain":
        log.verdict = _JENKINS[match[1]]


def conclude(log: Reading, last: Line) -> Outcome:
    """The outcome of a log that has been read to its end."""
    if log.dialect and log.dialect.finish:
        log.dialect.finish(log, last)
    if log.verdict is None:
        # `convincing` comes first: it finds out that the build went on after a compiler gave up.
        failed = log.suspects.convincing(last.position) or log.suspects.closed_at is not None
        if log.failure or failed or (log.dialect is None and _ends_in_error(log, last)):
            log.verdict = "fail"
        elif log.step:
            log.verdict = "incomplete"
        else:
            log.verdict = "pass" if log.succeeded_at is not None and _near_end(log.succeeded_at, last) else "unknown"
    if log.verdict == "fail" and log.failure is None:
        log.fail(last)
    return log.verdict


def _ends_in_error(log: Reading, last: Line) -> bool:
    """Whether a script's last words are an error of a known kind, such as an exception that nothing caught."""
    suspect = log.suspects.likely(last.position, gap=_LAST_WORDS)
    return suspect is not None and suspect.kind != "error" and (log.succeeded_at or 0) <= suspect.position


def _near_end(position: int, last: Line) -> bool:
    """Whether only a tool's closing statistics or the list of installed files follow."""
    return last.position - position <= 12 or last.text.startswith(("-- Installing", "-- Up-to-date"))
