"""The report's two large tables: tests by driver, and shaders by driver. The worst rows come first."""

from collections import defaultdict
from collections.abc import Mapping

from harness.runs.wording import visible
from harness.store.records import GREEN_STATUSES, PortRecord, RunRecord, ShaderCoverage, TestRecord
from harness.suites.lines import account, work

Cell = tuple[str, str, str]  # what it says, its tone, and the text behind it
_ORDER = ("bad", "mild", "good", "soft")


def tone(status: str, port: PortRecord) -> str:
    allowed = status in GREEN_STATUSES or port.green
    return "good" if status == "Pass" else "soft" if status == "Skip" else "mild" if allowed else "bad"


def _table(cells: Mapping[str, Mapping[str, Cell]]) -> dict[str, object]:
    columns = sorted({column for row in cells.values() for column in row})
    names = sorted(cells, key=lambda name: min(_ORDER.index(cell[1]) for cell in cells[name].values()))
    return {"columns": columns, "rows": [(visible(name), list(map(cells[name].get, columns))) for name in names]}


def _proof(test: TestRecord) -> str:
    done = ", ".join(f"{number} {kind}" for kind, number in work(test).items() if number)
    return f"{done}: {', '.join(test.shaders)}" if done and test.green else ""


def tests_by_driver(record: RunRecord) -> dict[str, object]:
    cells: dict[str, dict[str, Cell]] = defaultdict(dict)
    for port in record.ports:
        # The list of findings has the source around each, so the table leaves it out.
        quoted = {(finding.file, finding.line) for test in port.tests for finding in test.findings}
        for test in port.tests:
            text = visible("\n".join(filter(None, (account(test, quoted), _proof(test), *test.artifacts))))
            cells[f"{port.name} {test.suite}/{test.name}"][test.driver or "no driver"] = (
                test.status,
                tone(test.status, port),
                text,
            )
    return _table(cells)


def _reach(shader: ShaderCoverage, driver: str) -> Cell:
    if driver in shader.dispatched:
        return "ran", "good", ""
    if driver in shader.driver_compiled:
        return "compiled by the driver", "soft" if shader.dispatched else "mild", ""
    return "valid" if shader.valid else "left out", "soft" if shader.dispatched else "mild", ""


def shaders_by_driver(record: RunRecord) -> dict[str, object]:
    return _table(
        {
            f"{port.name} {shader.source}": {driver.name: _reach(shader, driver.name) for driver in port.drivers}
            for port in record.ports
            for shader in port.coverage
            if port.drivers
        }
    )
