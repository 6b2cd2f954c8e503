"""Baselines: the files under `baselines/` that say which results are expected."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from msgspec import Struct, structs

from harness.errors import InputError
from harness.jail.drivers import DRIVERS
from harness.store.files import inside
from harness.store.records import TestRecord
from harness.suites.session import Tries
from harness.text import read_text, suggest

EVERY_DRIVER = "all"
KINDS = ("fails", "skips", "flakes", "expected-skips")
# Pass lets one driver's file take back a line of all-fails.txt.
STATUSES = ("Fail", "Crash", "Timeout", "Missing", "Pass")
_ENTRY = re.compile(
    rf'(?P<name>"(?:[^"]|"")+"|.+?)\s*,\s*(?P<quote>"?)(?P<status>{"|".join(STATUSES)})(?P=quote)\s*(?:,(?P<message>.*))?'
)
_FILE = re.compile(rf".+-(?:{'|'.join(KINDS)})\.txt")
# What was surely meant as a baseline. Editors' and patch's copies end otherwise.
_NEAR_FILE = re.compile(r"(?!\.).*(?:fail|skip|flak)[^.]*(?:\.(?:txt|csv))*", re.IGNORECASE)


class Expectation(Struct, frozen=True):
    name: str
    status: str
    message: str
    place: str


class Rule(Struct, frozen=True):
    pattern: re.Pattern[str]
    place: str


class Baseline(Struct, frozen=True):
    """What applies on one driver. A line fits a test by its name or by `suite/name`."""

    fails: dict[str, Expectation]
    skips: tuple[Rule, ...]
    flakes: tuple[Rule, ...]
    expected_skips: tuple[Rule, ...] | None  # None without such a file: then any test may skip

    def skipped(self, suite: str, name: str) -> str | None:
        """The line that keeps this test from running."""
        return _search(self.skips, suite, name)

    def expectation(self, test: TestRecord) -> Expectation | None:
        """The driver's own line stands before one for all drivers."""
        lines = [self.fails[name] for name in (f"{test.suite}/{test.name}", test.name) if name in self.fails]
        found = min(lines, key=lambda line: line.place.startswith(f"baselines/{EVERY_DRIVER}-fails"), default=None)
        return found if found and found.status != "Pass" else None

    def wants_another_try(self, tries: Tries) -> bool:
        # NoDispatch is no matter of luck: a second chance would let a test that sometimes falls back pass.
        return len(tries) < 2 and not self.judge(tries).green and tries[0].status != "NoDispatch"

    def judge(self, tries: Tries) -> TestRecord:
        """The status of a test that ran once, or twice. A flake's second result was the expected one."""
        first, second = tries[0], tries[1] if len(tries) > 1 else None
        judged = self._compare(first)
        if judged.green or judged.status == "NoDispatch":
            return judged
        if first.status != "Skip" and _search(self.flakes, first.suite, first.name):
            return structs.replace(judged, status="KnownFlake")
        if second and second.status != "Skip" and self._compare(second).green:
            return structs.replace(
                judged, status="Flake", message=f"{judged.status} at first\n{judged.message}".strip()
            )
        return judged

    def _compare(self, test: TestRecord) -> TestRecord:
        expected = self.expectation(test)
        if test.status == "NoDispatch":
            return test
        if expected and test.green:
            return _with(
                test, "UnexpectedImprovement", f"{test.status}, where {expected.place} expects {expected.status}"
            )
        if expected and test.status != expected.status:
            return _with(test, test.status, f"{expected.place} expects {expected.status}")
        if expected and expected.message not in test.message:
            return _with(test, test.status, f'{expected.place} expects a message with "{expected.message}"')
        if expected:
            return structs.replace(test, status="ExpectedFail")
        if test.status == "Skip" and not self.may_skip(test):
            return _with(test, "Fail", "it skipped, and no expected-skips file lists it")
        return test

    def may_skip(self, test: TestRecord) -> bool:
        return self.expected_skips is None or bool(_search(self.expected_skips, test.suite, test.name))


def _with(test: TestRecord, status: str, remark: str) -> TestRecord:
    return structs.replace(test, status=status, message=f"{remark}\n{test.message}".strip())


def _search(rules: tuple[Rule, ...], suite: str, name: str) -> str | None:
    """Only a pattern with a slash sees the suite's name, or `kernel` would fit every test of the suite `kernels`."""
    for rule in rules:
        if rule.pattern.search(name) or ("/" in rule.pattern.pattern and rule.pattern.search(f"{suite}/{name}")):
            return rule.place
    return None


def baseline_file(folder: Path, owner: str, kind: str) -> Path:
    """`folder` is the recipe's, and `owner` a driver's name or `all`."""
    relative = f"baselines/{owner}-{kind}.txt"
    if inside(folder, relative) is None:
        raise InputError(f"{folder / relative}: a link leads out of the recipe's folder", "replace it by a file")
    return folder / relative


def load_baseline(folder: Path, driver: str | None) -> Baseline:
    present = os.listdir(folder / "baselines") if (folder / "baselines").is_dir() else ()
    for name in sorted(present):
        _check_name(folder / "baselines" / name)
    owners = (EVERY_DRIVER, *([driver] if driver else []))
    files = {kind: [baseline_file(folder, o, kind) for o in owners if f"{o}-{kind}.txt" in present] for kind in KINDS}
    rules = {kind: tuple(_rule(*line) for path in files[kind] for line in _lines(path)) for kind in KINDS[1:]}
    return Baseline(
        {name: line for path in files["fails"] for name, line in _read_fails(path).items()},
        rules["skips"],
        rules["flakes"],
        rules["expected-skips"] if files["expected-skips"] else None,
    )


def _check_name(path: Path) -> None:
    """A misspelt file would be passed over in silence, and with it the demand that no other test skips."""
    owner = path.name.partition("-")[0]
    known = (EVERY_DRIVER, *DRIVERS)
    wrong_case = owner not in known and owner.lower() in known
    if wrong_case or (_NEAR_FILE.fullmatch(path.name) and not _FILE.fullmatch(path.name)):
        names = (f"{owner}-{kind}.txt" for owner in known for kind in KINDS)
        raise InputError(f"{path}: no baseline has such a name", suggest(path.name, names))


def _read_fails(path: Path) -> dict[str, Expectation]:
    found: dict[str, Expectation] = {}
    for line, _, number in _lines(path):
        new = read_expectation(line, path, number)
        old = found.setdefault(new.name, new)
        if (old.status, old.message) != (new.status, new.message):
            raise InputError(f"{path}:{number}: {old.place} expects something else of {new.name}", "keep one line")
    return found


def is_entry(line: str) -> bool:
    return bool(line.strip()) and not line.lstrip().startswith("#")


def _lines(path: Path) -> Iterator[tuple[str, Path, int]]:
    for number, line in enumerate(read_text(path).split("\n"), 1):
        if is_entry(line):
            yield line.strip(), path, number


def read_expectation(line: str, path: Path, number: int) -> Expectation:
    """Names may hold commas, so a name ends where a status follows."""
    if found := _ENTRY.fullmatch(line):
        name, message = (_unquoted(text or "") for text in found.group("name", "message"))
        return Expectation(name, found["status"], message, f"baselines/{path.name}:{number}")
    word = line.rpartition(",")[2].strip()
    if word == "NoDispatch":
        raise InputError(f"{path}:{number}: NoDispatch is never expected", "list the test under its suite's `cpu:`")
    hint = suggest(word, STATUSES) if "," in line else "write name,Fail"
    raise InputError(f"{path}:{number}: not of the form name,Status", hint)


def write_expectation(name: str, status: str, message: str = "") -> str:
    """A line that `read_expectation` reads back, whatever the name holds."""
    if _ENTRY.fullmatch(name):
        name = _quoted(name)
    return f"{name},{status}" + (
        f",{message if _unquoted(message) == message else _quoted(message)}" if message else ""
    )


def _quoted(text: str) -> str:
    return '"' + text.replace('"', '""') + '"'


def _unquoted(text: str) -> str:
    """A spreadsheet puts quotes around a field that holds commas."""
    text = text.strip()
    return text[1:-1].replace('""', '"') if len(text) > 1 and text[0] == text[-1] == '"' else text


def _rule(line: str, path: Path, number: int) -> Rule:
    try:
        pattern = re.compile(line)
    except (re.error, OverflowError) as error:
        hint = "the syntax is Python's; put a backslash before ( ) [ ] + and *"
        raise InputError(f"{path}:{number}: not a regular expression: {error}", hint) from None
    if "(?" not in line and (found := pattern.search("\0")) and not found[0]:
        hint = "look for a stray | or *; write .* if every test is meant"
        raise InputError(f"{path}:{number}: this fits the empty text, and so every test", hint)
    return Rule(pattern, f"baselines/{path.name}:{number}")
