"""A port's pictures, line coverage and costs, each in a line."""

from collections import Counter

from harness.runs.wording import count
from harness.store.picture_record import Picture
from harness.store.records import PortRecord, RunRecord, TestRecord
from harness.suites.verdict.coverage import describe_lines
from harness.text import some

VERDICTS = ("different", "missing", "new", "close", "same")  # of pictures, the worst first


def pictures_of(port: PortRecord) -> list[tuple[TestRecord, Picture]]:
    """Each once. That of a test which failed for another reason too is also in a later result of its own."""
    found = {(test.suite, test.driver, each): (test, each) for test in port.tests for each in test.pictures}
    return list(found.values())


def picture_figure(port: PortRecord) -> str:
    """Empty if no test has one."""
    verdicts = Counter[str](picture.verdict for _, picture in pictures_of(port))
    return ", ".join(f"{verdicts[verdict]:,} {verdict}" for verdict in VERDICTS if verdicts[verdict])


def measured(record: RunRecord, port: PortRecord) -> bool:
    """Whether the port has a line coverage, even if that is of no line."""
    return bool(port.lines) or (record.line_coverage and any(test.driver for test in port.tests))


def line_figure(port: PortRecord) -> str:
    """With what it leaves out: the harness knows the lines of a shader that never ran only if it compiled that."""
    if not port.lines:
        return describe_lines(port.lines)
    text = f"{describe_lines(port.lines)} in {count(len(port.lines), 'file')}"
    if not port.coverage:
        return f"{text}; a shader that no test used is not counted, since the recipe's `spirv:` lists none"
    ran = {each.file: bool(each.hit) for each in port.lines}
    if absent := [shader.source for shader in port.coverage if shader.source not in ran]:
        text += f"; no lines are known of {some(absent)}"
    if blind := [shader.source for shader in port.coverage if shader.dispatched and ran.get(shader.source) is False]:
        text += f"; all lines of {some(blind)} count as missed, since the modules that ran have none of them"
    return text


def cost_figure(port: PortRecord) -> str:
    spilling = [cost.module for cost in sorted(port.costs, key=lambda cost: -cost.spills) if cost.spills]
    text = f"{count(len(port.costs), 'module')} measured"
    text += (
        f", {len(spilling):,} with spills ({some(spilling)})" if spilling else ", none with spills" * bool(port.costs)
    )
    return text + f", {len(port.unmeasured):,} not measured" * bool(port.unmeasured)
