"""All that the results of one suite on one driver rest on, in a form that shows which part of it has changed."""

import dataclasses
import posixpath
import re
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from harness.inputs.build import package_inputs
from harness.jail.drivers import Driver
from harness.recipe.canonical import recipe_digest
from harness.recipe.schema import Suite
from harness.store.files import digest
from harness.store.inputs import Input
from harness.store.records import Record
from harness.suites.affected.listings import Listing, listing_of, noted_source, short
from harness.suites.reuse.keys import port_inputs
from harness.suites.runners.kernel_cases import load_cases
from harness.suites.running.environment import SuiteEnvironment
from harness.suites.session import Session

ROOT = "of the tests"  # the name of the input that stands for their system as a whole


class Ground(Record, frozen=True, kw_only=True):
    of_build: tuple[Input, ...]  # but for those that show in `source`
    of_tests: tuple[Input, ...]
    installed: str  # the hash of the port's own installed files
    source_key: str
    source: Listing | None
    modules: dict[str, str]  # each one's hash, by name
    tests_folder: Listing
    cases: dict[str, str]  # of a `kernels` suite: the hash of each test


class Cases(NamedTuple):
    """Those of all `kernels` suites of a port."""

    hashes: dict[str, dict[str, str]]  # by suite and test
    files: frozenset[str]  # of the tests' folder: a change to one of them shows in the hashes of the tests it concerns


def ground_of(environment: SuiteEnvironment, suite: Suite, driver: Driver | None) -> Ground:
    session = environment.session
    shared = session.guides.once("ground", lambda: _shared(environment))
    own = [Input("suite", suite.name, recipe_digest(suite))]
    if driver:
        plan = environment.plan(driver)
        own.append(Input("driver", driver.name, plan.key, plan.version))
    return replace(shared, of_tests=(*shared.of_tests, *own), cases=cases_of(session).hashes.get(suite.name, {}))


def _shared(environment: SuiteEnvironment) -> Ground:
    session = environment.session
    origin, making = session.port.origin, session.making
    of_tests = (
        *(each for each in port_inputs(environment) if each.kind != "port"),
        *package_inputs("package", environment.foreign.packages if environment.foreign else ()),
        *(Input("port", name, payload) for name, payload in making.payloads.items() if name != origin),
        Input("system", ROOT, digest([environment.shared.content, session.jail.identity])),
    )
    return Ground(
        of_build=tuple(each for each in making.inputs if not _shows_in_source(each)),
        of_tests=of_tests,
        installed=making.payloads[origin],
        source_key=making.source_key,
        source=noted_source(session.jail.cache, making.source_key),
        modules={module.name: short(module.sha256) for module in session.manifest.modules},
        tests_folder=_tests_folder(session),
        cases={},
    )


def _shows_in_source(item: Input) -> bool:
    """Every script can read `files/`, and only the source is made of the other files."""
    return item.kind in ("source", "patch") or (item.kind == "file" and item.name.partition("/")[0] != "files")


def _tests_folder(session: Session) -> Listing:
    return session.guides.once("tests", lambda: listing_of(session.port.tests_folder))


def cases_of(session: Session) -> Cases:
    return session.guides.once("cases", lambda: _cases(session))


def _cases(session: Session) -> Cases:
    port, listing = session.port, _tests_folder(session)
    hashes, places, scripts = {}, set[str](), set[str]()
    for suite in (suite for suite in port.recipe.tests if suite.runner == "kernels"):
        cases = load_cases(port, suite)
        places |= {case.where.rpartition(":")[0] for case in cases.values()}
        scripts |= {posixpath.normpath(case.python) for case in cases.values() if case.python}
        own = {
            name: (repr(dataclasses.replace(case, where="")), listing.get(posixpath.normpath(case.python or ".")))
            for name, case in cases.items()
        }
        hashes[suite.name] = {name: short(digest([own[name], own.get(cases[name].beside or "")])) for name in cases}
    if not hashes:
        return Cases({}, frozenset())
    plain = [name for name, value in listing.items() if not value.startswith("->")]
    if len(plain) < len(listing):  # a file may have a second name
        return Cases(hashes, frozenset())
    texts = {name: _text(port.tests_folder / name) for name in plain if name.endswith(".py")}

    def is_named(name: str, word: str) -> bool:
        """Whether another script may import or read it."""
        return any(re.search(rf"\b{re.escape(word)}\b", text) for other, text in texts.items() if other != name)

    where = {
        name: port.name_at_home(port.tests_folder / name) if port.is_project else f"tests/{name}" for name in plain
    }
    files = {name for name in plain if where[name] in places and not is_named(name, posixpath.basename(name))}
    files |= {name for name in scripts.intersection(plain) if not is_named(name, Path(name).stem)}
    return Cases(hashes, frozenset(files))


def _text(path: Path) -> str:
    return path.read_text(errors="replace") if path.is_file() else ""
