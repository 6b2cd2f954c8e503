"""Which tests of a suite the change since its last full run can reach."""

import posixpath
from collections.abc import Iterable
from typing import NamedTuple

from harness.inputs.changes import changes
from harness.recipe.schema import Suite
from harness.store.inputs import Input
from harness.suites.affected.ground import ROOT, Ground, cases_of
from harness.suites.affected.includes import is_header, is_shader
from harness.suites.affected.listings import differing
from harness.suites.affected.memory import FullRun
from harness.suites.affected.shaders import Source, Unknown
from harness.suites.runners.table import RUNNERS
from harness.suites.session import Session
from harness.text import some


class Change(NamedTuple):
    files: tuple[str, ...]  # for people
    reached: frozenset[str]  # the tests
    may_add_tests: bool


def change_since(full: FullRun, now: Ground, session: Session, suite: Suite) -> Change:
    """Raises Unknown unless every difference is understood."""
    then, runner = full.ground, RUNNERS[suite.runner]
    for old, new in ((then.of_build, now.of_build), (_but_tests(then.of_tests), _but_tests(now.of_tests))):
        if found := changes(old, new):
            named = [each for each in found if each.name != ROOT] or found  # it changes with each of its packages
            raise Unknown(some([str(each) for each in named]))
    case_files = _changed_tests(then, now, session, suite)
    sources = _changed_sources(then, now, session)
    modules = differing(then.modules, now.modules)
    if not sources and (modules or then.installed != now.installed):
        raise Unknown("the build gave other files, although no shader's source changed")
    reached = _running(sources, modules, full, now, session) if sources else set()
    reached = set(modules) if runner.compiles else reached | set(differing(then.cases, now.cases))
    runs_shaders = any(past.shaders for past in full.tests.values())
    may_add = bool(reached) if runner.program else bool(sources) and runs_shaders
    return Change((*sources, *(f"tests/{name}" for name in case_files)), frozenset(reached), may_add)


def _but_tests(inputs: Iterable[Input]) -> list[Input]:
    return [each for each in inputs if (each.kind, each.name) != ("tests", "tests")]


def _changed_tests(then: Ground, now: Ground, session: Session, suite: Suite) -> list[str]:
    """Any script may read any file of the tests' folder. Only of the harness's own programs is more known."""
    names, runner = differing(then.tests_folder, now.tests_folder), RUNNERS[suite.runner]
    if not names and set(then.of_tests) != set(now.of_tests):
        raise Unknown("a file changed to which the tests' folder has a link")
    is_plain = runner.program and not (suite.setup or suite.workdir or suite.env)
    if is_plain and runner.compiles:
        return []
    if unknown := [name for name in names if not is_plain or name not in cases_of(session).files]:
        raise Unknown(f"{some([f'tests/{name}' for name in unknown])} changed, which any of its tests may read")
    return names


def _changed_sources(then: Ground, now: Ground, session: Session) -> list[str]:
    if then.source_key == now.source_key:
        return []
    if then.source is None or now.source is None:
        which = "this build" if now.source is None else "the last full run"
        raise Unknown(f"the source changed, and the cache has no list of the files of {which}")
    declared, cases = {module.source for module in session.manifest.modules}, _cases_in_source(session)
    found = []
    for path in (path for path in differing(then.source, now.source) if path not in cases):
        name = path.removeprefix("src/")
        if path not in then.source or path not in now.source:
            raise Unknown(f"{name} is {'new' if path in now.source else 'gone'}")
        if name == path or not (is_shader(name) or is_header(name) or name in declared):
            raise Unknown(f"{name} changed, which is no shader")
        found.append(name)
    return found


def _cases_in_source(session: Session) -> set[str]:
    """A project's tests are a part of its checkout."""
    port = session.port
    names = (port.name_at_home(port.tests_folder / name) for name in cases_of(session).files if port.is_project)
    return {posixpath.normpath(f"src/{port.checkout_into}/{name}") for name in names}


def _running(files: list[str], modules: list[str], full: FullRun, now: Ground, session: Session) -> set[str]:
    """The tests that run a shader which is made of one of the files, or one of which that is not known."""
    source = session.guides.once("source", lambda: Source(session, now.source or {}))
    seen = {shader for past in full.tests.values() for shader in past.shaders}
    found = source.reached_by(files, seen)
    source_of = {module.name: module.source for module in session.manifest.modules}
    for name in modules:
        if name not in source_of:
            raise Unknown(f"the module {name} is gone")
        if source_of[name] not in found and not source.is_collected(source_of[name]):
            raise Unknown(f"the module {name} changed, although its source includes no changed file")
    found |= {source_of[name] for name in modules}
    changed = {shader for shader in seen if not source.is_known(shader) or source.is_among(shader, found)}
    return {name for name, past in full.tests.items() if not changed.isdisjoint(past.shaders)}
