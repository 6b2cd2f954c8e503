"""What this machine remembers of one suite on one driver: its last full run, and how its tests fared of late."""

from collections.abc import Collection, Mapping, Sequence

from msgspec import Struct, field
from msgspec.structs import replace

from harness.jail.drivers import Driver
from harness.recipe.schema import Suite
from harness.store.cache import LOCAL
from harness.store.files import digest
from harness.store.records import DriverRecord, Record, SuiteRecord, TestRecord
from harness.suites.affected.ground import Ground, ground_of
from harness.suites.choose import matches
from harness.suites.judging.shader_names import UNKNOWN
from harness.suites.reuse.outcomes import Outcome
from harness.suites.running.attempts import of_test
from harness.suites.running.environment import SuiteEnvironment
from harness.suites.session import Session

_KIND, _FORMAT = "test-memory", 1


class Past(Struct, frozen=True, array_like=True, gc=False):
    """A test in a full run."""

    shaders: tuple[str, ...]  # with UNKNOWN, if it may depend on any
    red: bool
    evidence: bool  # it alone shows that the suite works


class FullRun(Record, frozen=True, kw_only=True):
    run: str
    ground: Ground
    suite: SuiteRecord
    driver: DriverRecord | None
    tests: dict[str, Past]


class Recent(Record, frozen=True, kw_only=True):
    """From runs with any flags."""

    build: str = ""  # the last that was tested
    full_key: str = ""  # that of the results of the last full run
    failed: dict[str, str] = field(default_factory=dict)  # each with the build in which it did
    broken: bool = False  # the suite failed in a way that is no one test's
    keeps_order: bool = False
    seconds: dict[str, float] = field(default_factory=dict)


class Memory:
    def __init__(self, environment: SuiteEnvironment, suite: Suite, driver: Driver | None) -> None:
        self._environment, self._suite, self._driver = environment, suite, driver
        self._session, self._cache = environment.session, environment.session.jail.cache
        port, selection = self._session.port, self._session.selection
        whose = [_FORMAT, ascii((port.slug, port.home, port.checkout)), suite.name, driver and driver.name]
        # All flags count, also those to come, but for the ones that only choose among the tests of a tier.
        flags = replace(selection.as_for_results, keywords=(), shard=None)
        self._recent_key, self._full_key = LOCAL + digest(whose), LOCAL + digest([whose, flags])
        self._lacks_full = False

    def recent(self) -> Recent:
        return self._cache.load(_KIND, self._recent_key, Recent) or Recent()

    def full_run(self) -> FullRun | None:
        """The last one with these flags."""
        found = self._cache.load(_KIND, self._full_key, FullRun)
        self._lacks_full = found is None
        return found

    def ground(self) -> Ground:
        return ground_of(self._environment, self._suite, self._driver)

    def note_run(self, key: str, outcome: Outcome, listed: Collection[str], *, order_matters: bool) -> None:
        """`listed` is empty for a suite that cannot list its tests."""
        build, names = self._session.build_id, set(listed)
        red = {of_test(test.name, names) for test in outcome.tests if not test.green}
        broken = outcome.suite.error is not None or bool(names and red - names)
        whole = is_whole(self._session, outcome.suite)
        if whole and not broken:
            self._note_full(outcome)
        ran = {test.name: test.seconds for test in outcome.tests}
        with self._cache.lock(_KIND, self._recent_key):
            old = self.recent()
            still = (names or ran.keys()) if whole and not broken else {*old.failed, *old.seconds}
            failed = {name: was for name, was in old.failed.items() if name in still and name not in ran}
            new = Recent(
                build=build,
                full_key=key if whole and not broken else old.full_key,
                failed=failed | dict.fromkeys(sorted(red), build),
                broken=broken or (old.broken and not whole),
                keeps_order=old.keeps_order or order_matters,
                seconds={name: was for name, was in old.seconds.items() if name in still} | ran,
            )
            self._cache.save(_KIND, self._recent_key, new)

    def note_reuse(self, key: str, outcome: Outcome) -> None:
        """Earlier results clear only the failures of other builds."""
        if not is_whole(self._session, outcome.suite):
            return
        build = self._session.build_id

        def after(old: Recent) -> Recent:
            return replace(
                old,
                build=build,
                full_key=key,
                failed={name: was for name, was in old.failed.items() if was == build},
                broken=old.broken and old.build == build,
                seconds=old.seconds or {test.name: test.seconds for test in outcome.tests},
            )

        if after(old := self.recent()) == old and not self._lacks_full:  # a run with nothing to do takes no lock
            return
        with self._cache.lock(_KIND, self._recent_key):
            old = self.recent()
            if old.full_key != key or self._lacks_full:
                self._note_full(outcome)
            if (new := after(old)) != old:
                self._cache.save(_KIND, self._recent_key, new)

    def _note_full(self, outcome: Outcome) -> None:
        tests = _past_of(self._suite, outcome.suite, outcome.tests, outcome.also_ran)
        full = FullRun(run=outcome.run, ground=self.ground(), suite=outcome.suite, driver=outcome.driver, tests=tests)
        self._cache.save(_KIND, self._full_key, full)


def is_whole(session: Session, record: SuiteRecord) -> bool:
    return not (session.selection.keywords or session.selection.shard or record.unaffected)


def _past_of(
    suite: Suite, record: SuiteRecord, tests: Sequence[TestRecord], also_ran: Mapping[str, Sequence[str]]
) -> dict[str, Past]:
    """A result that only adds to a test's own, such as a misuse of Vulkan, counts for that test."""
    names, found = {test.name for test in tests}, dict[str, Past]()
    for test in sorted(tests, key=lambda test: len(test.name)):
        shaders = (*test.shaders, *also_ran.get(test.name, ()), *[UNKNOWN] * _is_unwatched(suite, record, test))
        counts = test.passed and (record.cpu_only or not matches(test.name, suite.cpu)) if record.driver else test.ran
        name = own if (own := of_test(test.name)) in names else test.name
        was = found.get(name, Past((), False, False))
        found[name] = Past(tuple(sorted({*was.shaders, *shaders})), was.red or not test.green, was.evidence or counts)
    return found


def _is_unwatched(suite: Suite, record: SuiteRecord, test: TestRecord) -> bool:
    """Whether it may depend on a shader that it was not seen to run."""
    if record.proof == "compile":
        return False
    if not test.ran:  # a kernel case skips where the driver lacks what its module needs
        return suite.runner == "kernels"
    if {"Crash", "Timeout"} & {test.status, *test.tries}:  # perhaps while the driver was compiling one
        return True
    return not test.shaders and not (record.driver and matches(test.name, suite.cpu))
