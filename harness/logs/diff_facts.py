"""What changed among the facts of two logs."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from typing import TypeVar

from harness.logs.findings import Finding, Severity
from harness.logs.masks import masked
from harness.logs.model import Dependency, Explanation, TestResult, WarningGroup
from harness.logs.results import FAILING

# Wide enough for half the cores on a busy machine.
SLOWER_BY_FACTOR, SLOWER_BY_SECONDS = 3, 60

T = TypeVar("T")
Item = tuple[str, int | None, int | None]  # what to say, and its line in the old log and in the new


def is_much_slower(before: float, after: float) -> bool:
    return after >= max(before * SLOWER_BY_FACTOR, before + SLOWER_BY_SECONDS)


def _finding(kind: str, noun: str, verb: str, items: Iterable[Item], severity: Severity = "change") -> list[Finding]:
    if not (found := list(items)):
        return []
    return [
        Finding(
            kind,
            severity,
            f"{len(found):,} {noun}{'' if len(found) == 1 else 's'} {verb}",
            old_lines=tuple(sorted({line for _, line, _ in found if line})),
            new_lines=tuple(sorted({line for _, _, line in found if line})),
            details=tuple(text for text, _, _ in found),
        )
    ]


def _grouped(items: Iterable[T], key: Callable[[T], object]) -> dict[object, list[T]]:
    groups = defaultdict(list)
    for item in items:
        groups[key(item)].append(item)
    return groups


def compare_tests(old: Explanation, new: Explanation, *, complete: bool) -> Iterator[Finding]:
    """A test is matched by its name, or else by its name with the numbers masked."""

    def rank(test: TestResult | None) -> int:
        return -1 if test is None else 2 if test.status in FAILING else int(test.status in ("Skip", "ExpectedFail"))

    before, after = ({(test.name, test.driver): test for test in log.tests} for log in (old, new))
    gone, came = ([one[key] for key in one if key not in other] for one, other in ((before, after), (after, before)))
    renamed = set(masked([test.name for test in gone])) & set(masked([test.name for test in came]))
    pairs: list[tuple[TestResult | None, TestResult | None]] = [
        (before[key], test) for key, test in after.items() if key in before and before[key].status != test.status
    ]
    for test, key in zip(came, masked([test.name for test in came]), strict=True):
        pairs += [(None, test)] if key not in renamed or test.status in FAILING else []
    for test, key in zip(gone, masked([test.name for test in gone]), strict=True):
        pairs += [(test, None)] if complete and key not in renamed else []
    for group in _grouped(pairs, lambda pair: tuple(t and (t.status, t.driver) for t in pair)).values():
        was, now = group[0]
        either = now or was
        assert either
        where = f"on {either.driver} " if either.driver else ""
        severity: Severity = "change"
        if was and now:
            verb = f"{where}{was.status} -> {now.status}"
            severity = (
                "regression" if rank(now) > rank(was) else "improvement" if rank(now) == 0 < rank(was) else "change"
            )
        elif was:
            verb, severity = f"{where}vanished, {was.status} before", "change" if was.status == "Skip" else "regression"
        else:
            verb, severity = f"{where}new: {either.status}", "regression" if rank(now) == 2 else "change"
        items = [((b or a or either).name, a.line if a else None, b.line if b else None) for a, b in group]
        yield from _finding("test", "test", verb, items, severity)


def compare_work(old: Explanation, new: Explanation) -> Iterator[Finding]:
    """A test that still passes, but without a kind of work that it used to submit, shows less than it did."""
    before = {(test.name, test.driver): test for test in old.tests if test.status in ("Pass", "Warn")}
    lost: dict[str, list[Item]] = defaultdict(list)
    for test in new.tests:
        was = before.get((test.name, test.driver))
        if was and was.work and test.work is not None and test.status in ("Pass", "Warn"):
            for kind in (kind for kind in was.work if kind not in test.work):
                lost[f"on {test.driver} submitted {kind} before, and now none"].append((test.name, was.line, test.line))
    for verb, items in lost.items():
        yield from _finding("test", "test", verb, items, "regression")


def compare_warnings(
    old: Explanation, new: Explanation, fresh: Collection[int], *, complete: bool
) -> Iterator[Finding]:
    """A warning that only moved to another line is the same warning."""

    def by_place(log: Explanation) -> dict[object, list[WarningGroup]]:
        keys = dict(zip(log.warnings, masked([warning.message for warning in log.warnings]), strict=True))
        return _grouped(log.warnings, lambda w: ((w.file or "").rpartition("/")[2], w.flag, keys[w]))

    def words(warning: WarningGroup) -> str:
        place = ":".join(str(part) for part in (warning.file, warning.source_line) if part)
        return (f"{place}: " if place else "") + warning.message + (f" [{warning.flag}]" if warning.flag else "")

    def surplus(
        one: Mapping[object, list[WarningGroup]], other: Mapping[object, list[WarningGroup]]
    ) -> Iterator[WarningGroup]:
        for key, group in one.items():
            rows = {warning.source_line for warning in other.get(key, ())}
            yield from sorted(group, key=lambda w: w.source_line not in rows)[len(other.get(key, ())) :]

    before, after = by_place(old), by_place(new)
    came = [warning for warning in surplus(after, before) if warning.line in fresh or warning.source_line]
    came, went = _less_torn(came, list(surplus(before, after)))
    yield from _finding("warning", "warning", "new", ((words(w), None, w.line) for w in came))
    if complete:
        fixed = ((words(w), w.line, None) for w in went)
        yield from _finding("warning", "warning", "fixed", fixed, "improvement")


def _less_torn(came: list[WarningGroup], went: list[WarningGroup]) -> tuple[list[WarningGroup], list[WarningGroup]]:
    """Another job's output may run into the name of a warning's file, which leaves the warning what it was."""
    earlier = _grouped(went, lambda warning: (warning.source_line, warning.message))
    same = [
        (one, other)
        for one in came
        for other in earlier.get((one.source_line, one.message), [])[:20]
        if one.file and other.file and (one.file.endswith(other.file) or other.file.endswith(one.file))
    ]
    new, old = {one for one, _ in same}, {other for _, other in same}
    return [warning for warning in came if warning not in new], [warning for warning in went if warning not in old]


def compare_checks(old: Explanation, new: Explanation) -> Iterator[Finding]:
    before = _grouped(old.checks, lambda check: check.name)
    flipped: list[Item] = []
    for name, checks in _grouped(new.checks, lambda check: check.name).items():
        earlier = list(before.get(name, ()))
        unmatched = []
        for check in checks:
            if same := next((other for other in earlier if _same_answer(other.result, check.result)), None):
                earlier.remove(same)
            else:
                unmatched.append(check)
        flipped += [
            (f"{name}: {a.result} -> {b.result}", a.line, b.line) for a, b in zip(earlier, unmatched, strict=False)
        ]
    yield from _finding("check", "configure check", "flipped", flipped)


def _same_answer(one: str, other: str) -> bool:
    return one == other or ("/" in one and len(set(masked([one, other]))) == 1)


def compare_versions(
    kind: str, old: Iterable[Dependency], new: Iterable[Dependency], *, complete: bool
) -> Iterator[Finding]:
    before, after = ({item.name: item for item in items} for items in (old, new))
    changed = [
        (f"{name} {before[name].version} -> {item.version}", before[name].line, item.line)
        for name, item in after.items()
        if name in before and before[name].version != item.version
    ]
    noun = "package" if kind == "dependency" else kind
    yield from _finding(kind, noun, "changed", changed)
    yield from _finding(
        kind, noun, "came", ((f"{n} {i.version}", None, i.line) for n, i in after.items() if n not in before)
    )
    if complete:
        yield from _finding(
            kind, noun, "went", ((f"{n} {i.version}", i.line, None) for n, i in before.items() if n not in after)
        )


def compare_modules(old: Explanation, new: Explanation, *, complete: bool) -> Iterator[Finding]:
    """Builds join a shader's name and its variant with a dot or an underscore, and often leave fp32 unnamed."""
    before, after = (
        {module.name.replace(".", "_").removesuffix("_fp32"): module for module in log.spirv_modules}
        for log in (old, new)
    )
    changed = [
        (f"{now.name}: {was.size:,} -> {now.size:,} bytes", was.line, now.line)
        for name, now in after.items()
        if (was := before.get(name)) and was.sha256 and now.sha256 and was.sha256 != now.sha256
    ]
    yield from _finding("spirv", "SPIR-V module", "changed", changed)
    yield from _finding(
        "spirv", "SPIR-V module", "came", ((m.name, None, m.line) for n, m in after.items() if n not in before)
    )
    if complete:
        yield from _finding(
            "spirv", "SPIR-V module", "went", ((m.name, m.line, None) for n, m in before.items() if n not in after)
        )


def compare_files(old: Mapping[str, int], new: Mapping[str, int]) -> Iterator[Finding]:
    yield from _finding(
        "staged", "file", "newly staged", ((path, None, at) for path, at in new.items() if path not in old)
    )
    yield from _finding(
        "staged", "file", "no longer staged", ((path, at, None) for path, at in old.items() if path not in new)
    )


def compare_times(old: Explanation, new: Explanation) -> Iterator[Finding]:
    before = {phase.name: phase.seconds for phase in old.phases if phase.status == "succeeded"}
    for phase in new.phases:
        was = before.get(phase.name)
        if was is not None and phase.seconds is not None and is_much_slower(was, phase.seconds):
            yield Finding("slow", "change", f"{phase.name} took {phase.seconds:,} s, {was:,} s before")
