"""Files of cases for the `kernels` runner: their format, and the expansion of a matrix into tests.

Values that are text are Python expressions. They are recipe code, so only the runner in the container evaluates them.
"""

import dataclasses
import itertools
import math
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any

import msgspec
from msgspec import Meta, field

from harness.errors import InputError
from harness.guest.protocol import kernels
from harness.recipe.port import Port
from harness.recipe.schema import Section, Suite
from harness.recipe.schema.values import Name, Relative, Variable
from harness.recipe.yaml_loader import Document, shown
from harness.store.files import inside
from harness.text import suggest

MAX_TESTS = 20_000

Place = tuple[str | int, ...]


class _Part(Section, frozen=True, omit_defaults=True):
    """The runner in the container gets only the keys that were set."""


class Tolerance(_Part, frozen=True, kw_only=True):
    """An element passes if its error is at most the sum of these."""

    absolute: Any = 0
    relative: Any = 0
    ulp: Any = 0
    of_largest: Any = 0  # a share of the largest expected value


class Buffer(_Part, frozen=True, kw_only=True):
    type: str | None = None
    shape: Any = None
    random: Any = None  # [low, high]
    values: Any = None
    file: Relative | None = None
    make: str | None = None
    members: Any = None  # a block's members by name, laid out as the module declares them
    scratch: bool = False  # the shader may leave anything in it
    expect: Any = None
    expect_file: Relative | None = None
    tolerance: Tolerance | None = None
    trivial: str | None = None  # why it is meant that zeros, NaN or the untouched buffer pass

    def __post_init__(self) -> None:
        sources = [key for key in ("random", "values", "file", "make", "members") if getattr(self, key) is not None]
        checks = [key for key in ("expect", "expect_file") if getattr(self, key) is not None]
        for keys in (sources, checks + ["scratch"] * self.scratch):
            if len(keys) > 1:
                raise ValueError(f'a buffer cannot have both "{keys[0]}" and "{keys[1]}"')
        if self.trivial is not None and not self.trivial.strip():
            raise ValueError('"trivial" needs a reason')


class Dispatch(_Part, frozen=True, kw_only=True):
    module: str | None = None  # {expression} in it is replaced
    bind: dict[str, Variable] = field(default_factory=dict)  # the module's name or number for a binding -> a buffer
    push: Any = None
    spec: Any = None
    threads: Any = None
    groups: Any = None


class Case(Dispatch, frozen=True, kw_only=True):
    name: Name
    buffers: dict[Variable, Buffer]
    steps: tuple[Dispatch, ...] = ()
    # An axis is a list of values, or labels with the variables that each stands for.
    matrix: dict[Variable, tuple[Any, ...] | dict[Name, dict[Variable, Any]]] = field(default_factory=dict)
    exclude: tuple[dict[Variable, tuple[Any, ...]], ...] = ()
    let: dict[Variable, Any] = field(default_factory=dict)
    seed: Annotated[int, Meta(ge=0)] = 0
    tolerance: Tolerance = field(default_factory=Tolerance)
    drivers: dict[Name, str] = field(default_factory=dict)  # drivers left out, each with its reason
    time: bool = False
    beside: Name | None = None  # a case whose time is shown next to this one's


class CaseFile(Section, frozen=True, kw_only=True):
    """The format of a file of cases."""

    cases: tuple[Case, ...]
    python: Relative | None = None  # by default the file of the same name that ends in .py, if there is one
    format: Annotated[int, Meta(ge=1, le=1)] = 1


def load_cases(port: Port, suite: Suite) -> dict[str, kernels.Case]:
    """The suite's tests by name."""
    folder = port.folder / "tests"
    tests: dict[str, kernels.Case] = {}
    for path in _files(folder, suite):
        document = Document(path)
        content = document.read(CaseFile)
        python = content.python or str(path.relative_to(folder).with_suffix(".py"))
        found = (script := inside(folder, python)) is not None and script.is_file()
        if content.python and not found:
            raise document.error_at(("python",), f"there is no file tests/{python}", "its path starts at tests/")
        if not content.cases:
            raise document.error_at(("cases",), "the file has no case", "add one, or remove the file")
        _check_blanks(document, content)
        own: dict[str, tuple[Place, kernels.Case]] = {}
        for index, case in enumerate(content.cases):
            place = ("cases", index)
            _check(document, place, case)
            where = f"{path.relative_to(port.folder)}:{document.line_at(place)}"
            common = _for_guest(case, where, python if found else None)
            for suffix, variables in _points(document, place, case):
                if (name := case.name + suffix) in own or name in tests:
                    raise document.error_at(place, f'two tests are named "{name}"', "rename a case, or drop a value")
                beside = case.beside and case.beside + suffix
                own[name] = place, dataclasses.replace(common, variables=variables, beside=beside)
            if len(tests) + len(own) > MAX_TESTS:
                raise document.error_at(place, f"the suite has more than {MAX_TESTS} tests", "split it")
        for name, (at, test) in own.items():
            if test.beside and test.beside not in own:
                raise document.error_at((*at, "beside"), f'there is no test "{test.beside}"', suggest(test.beside, own))
            tests[name] = test
    return tests


def _for_guest(case: Case, where: str, python: str | None) -> kernels.Case:
    """What all points of the case's matrix share."""
    steps = case.steps or (Dispatch(**{key: getattr(case, key) for key in Dispatch.__struct_fields__}),)
    return kernels.Case(
        where=where,
        python=python,
        beside=None,
        variables={},
        let=case.let,
        buffers={name: kernels.BufferSpec(**msgspec.to_builtins(buffer)) for name, buffer in case.buffers.items()},
        steps=tuple(kernels.StepSpec(**msgspec.to_builtins(step)) for step in steps),
        seed=case.seed,
        tolerance=msgspec.to_builtins(case.tolerance),
        drivers=case.drivers,
        time=case.time,
    )


def _files(folder: Path, suite: Suite) -> Iterator[Path]:
    seen: set[Path] = set()
    for patterns in [[pattern] for pattern in suite.cases] or [["*.yaml", "*.yml"]]:
        found = {path for pattern in patterns for path in folder.glob(pattern)}
        paths = sorted(path for path in found if path.is_file() and not path.name.startswith("."))
        if not paths:
            hint = "a `kernels` suite reads the files named in `cases:`, or else tests/*.yaml"
            raise InputError(f'{shown(folder)}: no file matches "{patterns[0]}" for the suite "{suite.name}"', hint)
        for path in (path for path in paths if path not in seen):
            seen.add(path)
            if inside(folder.parent, str(path.relative_to(folder.parent))) is None:
                raise InputError(f"{shown(path)}: is a link that leads out of the recipe's folder", "copy the file in")
            yield path


def _check_blanks(document: Document, content: CaseFile) -> None:
    """A blank key reads as a missing one, so an output whose `expect:` is not filled in would count as an input."""
    written = Document(document.path).read(dict[str, Any])["cases"]
    for index, case in enumerate(content.cases):
        buffers = (written[index] if isinstance(written, list) else written)["buffers"]
        for name, buffer in case.buffers.items():
            if buffer.expect is None and not (buffer.expect_file or buffer.scratch or buffer.trivial):
                for key in (key for key in buffers[name] or () if key in ("expect", "expect_file")):
                    hint = "say what it must hold; or remove the key, if the buffer is an input"
                    place = ("cases", index, "buffers", name, key)
                    raise document.error_at(place, f'"{key}" of the buffer "{name}" is blank', hint)


def _check(document: Document, place: Place, case: Case) -> None:
    if case.steps and (both := [key for key in Dispatch.__struct_fields__ if getattr(case, key)]):
        raise document.error_at((*place, both[0]), f'a case with "steps" has no "{both[0]}"', "move it into each step")
    steps = {(*place, "steps", index): step for index, step in enumerate(case.steps)} or {place: case}
    for at, step in steps.items():
        if not step.module:
            raise document.error_at(at, 'a dispatch lacks the key "module"', "name a module of the SPIR-V phase")
        if (step.threads is None) == (step.groups is None):
            hint = "`threads` is rounded up to whole workgroups; `groups` is passed as it is"
            raise document.error_at(at, 'a dispatch needs either "threads" or "groups"', hint)
        for key, name in step.bind.items():
            if name not in case.buffers:
                raise document.error_at((*at, "bind", key), f'there is no buffer "{name}"', suggest(name, case.buffers))
    if all(buffer.expect is None and buffer.expect_file is None for buffer in case.buffers.values()):
        hint = "give an output buffer `expect:` or `expect_file:`"
        raise document.error_at((*place, "buffers"), f'the case "{case.name}" checks nothing', hint)
    for driver, reason in case.drivers.items():
        if not reason.strip():
            hint = f"write `{driver}: why`"
            raise document.error_at((*place, "drivers", driver), f"leaving {driver} out needs a reason", hint)


def _points(document: Document, place: Place, case: Case) -> list[tuple[str, dict[str, Any]]]:
    """For each point of the matrix, the end of its test's name and its variables."""
    axes = [
        [(f"{axis}={label}", {axis: label, **variables}) for label, variables in values.items()]
        if isinstance(values, dict)
        else [(f"{axis}={_label(value)}", {axis: value}) for value in values]
        for axis, values in case.matrix.items()
    ]
    if not 0 < (count := math.prod(map(len, axes))) <= MAX_TESTS:
        raise document.error_at((*place, "matrix"), f"the matrix has {count} points", f"it needs 1 to {MAX_TESTS}")
    known = dict.fromkeys(case.let, "`let`")
    for axis, values in zip(case.matrix, axes, strict=True):
        for name in dict.fromkeys(name for _, variables in values for name in variables):
            if name in known:  # one would hide the other, and tests with different names would be the same
                problem = f'"{name}" is set by the axis "{axis}" and by {known[name]}'
                raise document.error_at((*place, "matrix", axis), problem, "keep one of the two")
            known[name] = f'the axis "{axis}"'
    for name in case.buffers.keys() & known.keys():
        raise document.error_at((*place, "buffers", name), f'"{name}" is both a buffer and a variable', "rename one")
    varied = known.keys() - case.let.keys()
    for key in (key for rule in case.exclude for key in rule if key not in varied):
        raise document.error_at((*place, "exclude"), f'the matrix has no "{key}"', suggest(key, varied))
    kept, unused = [], set(range(len(case.exclude)))
    for point in itertools.product(*axes):
        variables = {name: value for _, part in point for name, value in part.items()}
        if rules := {index for index, rule in enumerate(case.exclude) if _excludes(rule, variables)}:
            unused -= rules
        else:
            kept.append(("/" * bool(point) + ",".join(label for label, _ in point), variables))
    if unused:
        raise document.error_at(
            (*place, "exclude", min(unused)), "no point of the matrix fits this", "check its values"
        )
    if not kept:
        raise document.error_at((*place, "exclude"), f'no test of "{case.name}" is left', "exclude less")
    return kept


def _excludes(rule: dict[str, tuple[Any, ...]], variables: dict[str, Any]) -> bool:
    """A label is text, though it may look like a number."""
    return all(
        key in variables and (variables[key] in values or variables[key] in map(str, values))
        for key, values in rule.items()
    )


def _label(value: object) -> str:
    return "x".join(map(_label, value)) if isinstance(value, list) else re.sub(r"[^\w.+-]+", "_", str(value))
