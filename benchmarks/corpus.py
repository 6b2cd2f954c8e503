"""Scores the checks on the planted bugs of corpus/, and prints a table of the result."""

import json
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

from benchmarks.measure import TOP, Figure, harness
from harness.suites.checks.table import CHECKS

CORPUS = TOP / "corpus"
MARK = "// BUG"
Record = dict[str, Any]


class Outcome(NamedTuple):
    """One test of the corpus on one driver."""

    check: str
    name: str
    driver: str
    status: str
    message: str
    caught: bool  # by the port's own check, at a marked line
    flagged: bool  # by any check, or left unchecked by one

    @property
    def is_bug(self) -> bool:
        return self.name.endswith("-bug")

    def __str__(self) -> str:
        return f"{self.check}/{self.name} [{self.driver}]"


def origins(checks: Iterable[str] = CHECKS) -> list[str]:
    return [f"bugs/{check}" for check in checks]


def is_marked(source: Path, test: str, finding: Record) -> bool:
    """A finding without a line is right only for a bug that has no line in a shader."""
    if finding["line"] is None:
        return not any(MARK in path.read_text() for path in source.rglob(f"{test.removesuffix('-bug')}[.-]*"))
    return (source / finding["file"]).read_text().splitlines()[finding["line"] - 1].endswith(MARK)


def outcomes(record: Record) -> Iterator[Outcome]:
    for port in record["ports"]:
        check, source = port["origin"].removeprefix("bugs/"), CORPUS / "recipes" / port["origin"] / "src"
        assert port["tests"] or check not in CHECKS, f"{port['origin']} ran no test: {json.dumps(port['failure'])}"
        for test in port["tests"]:
            own = [finding for finding in test["findings"] if finding["check"] == check]
            caught = test["status"] == "Fail" and any(is_marked(source, test["name"], finding) for finding in own)
            flagged = bool(test["findings"] or test["unchecked"])
            yield Outcome(check, test["name"], test["driver"], test["status"], test["message"], caught, flagged)


def _table(plain: list[Outcome], checked: list[Outcome]) -> str:
    rows = ["| Check | Bugs | Green without it | Caught at the right line | Twins flagged |", "|---|---|---|---|---|"]
    for check in (*CHECKS, "all"):
        before, after = ([each for each in run if check in (each.check, "all")] for run in (plain, checked))
        bugs = [each for each in after if each.is_bug and each.driver == "lavapipe"]
        green = sum(each.is_bug and each.status == "Pass" for each in before)
        flagged = len({(each.check, each.name) for each in after if each.flagged and not each.is_bug})
        rows.append(f"| `{check}` | {len(bugs)} | {green} | {sum(each.caught for each in bugs)} | {flagged} |")
    return "\n".join(rows)


def run(folder: Path) -> Iterator[Figure]:
    """Bugs are judged on lavapipe, and twins on SwiftShader too."""
    words = ("test", *origins(), "--logs", folder)
    plain = list(outcomes(harness(CORPUS, *words, "--driver=lavapipe", codes=(0, 1))))
    checked = list(outcomes(harness(CORPUS, *words, "--check=all", codes=(0, 1))))
    print(_table(plain, checked))
    red = [str(each) for each in plain if each.status != "Pass"]
    yield Figure("bugs and twins that are red without a check", len(red), 0, True, ", ".join(red) or "none")
    bugs = [each for each in checked if each.is_bug and each.driver == "lavapipe"]
    missed = [str(each) for each in bugs if not each.caught]
    detail = f"{len(bugs) - len(missed)} of {len(bugs)}; missed: {', '.join(missed) or 'none'}"
    yield Figure("bugs caught at the right line, percent", 100 - 100 * len(missed) / len(bugs), 95, False, detail)
    flagged = [str(each) for each in checked if each.flagged and not each.is_bug]
    yield Figure("twins flagged", len(flagged), 0, True, ", ".join(flagged) or "none")
