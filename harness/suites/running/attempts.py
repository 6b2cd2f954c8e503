"""One suite on one driver: list, choose, run, and try again what the baseline does not expect."""

import dataclasses
import re
import shlex
from collections.abc import Callable, Container, Iterable, Mapping, Sequence
from typing import NamedTuple, cast

from msgspec import structs

from harness.guest.protocol.checks import Covered, Seen
from harness.guest.protocol.tests import FAILED, Batch, Result, Status
from harness.guest.protocol.wire import Refusal
from harness.guest.runner.excerpt import joined, some_of
from harness.recipe.schema import Suite
from harness.store.records import TestRecord
from harness.suites.baselines.read import Baseline
from harness.suites.choose import by_keywords, keywords_for, matches
from harness.suites.judging.judge import Judge
from harness.suites.judging.shader_names import UNKNOWN
from harness.suites.lines import label
from harness.suites.pictures.asked import batched
from harness.suites.pictures.blame import failed_by_pictures
from harness.suites.pictures.judge import OF_PICTURES, PictureJudge, lacks_goldens
from harness.suites.redundant import redundant_among
from harness.suites.runners.table import RUNNERS, is_listed, is_single
from harness.suites.running.artifacts import keep_artifacts
from harness.suites.running.batches import in_batches, of_shard
from harness.suites.running.execute import Runs
from harness.suites.running.trial import SecondRuns
from harness.suites.running.tries import Try, has_fault, with_findings_of, worse_of
from harness.suites.session import Session, Tries

_SEVERAL_COMMANDS = re.compile(r"[\n;&|]")
_OF_VALIDATION, _OF_PROCESS = " (validation)", " (process)"  # what follows the name of a result that is no test


def wanted(session: Session, suite: Suite, names: list[str], *, with_redundant: bool = False) -> list[str]:
    """The names that the tier and -k select."""
    selection = session.selection
    tier = [name for name in names if selection.full or not matches(name, suite.full)]
    spare = () if with_redundant else redundant_among(session, suite, tier)
    tier = [name for name in tier if name not in spare]
    return by_keywords(suite.name, tier, keywords_for(suite, session.port.recipe.tests, selection.keywords))


def of_test(name: str, tests: Container[str] = ()) -> str:
    """The test to whose result this one adds. `tests` are names that stand for themselves."""
    return name if name in tests else name.removesuffix(_OF_VALIDATION).removesuffix(OF_PICTURES)


class Attempted(NamedTuple):
    """What one suite gave on one driver."""

    tries: dict[str, Tries]  # by name, in order; none for a test that a baseline keeps from running
    listed: tuple[str, ...]  # all that the suite listed, chosen or not; empty where it cannot list
    covered: tuple[Covered, ...] = ()  # by the tests that passed
    covered_by_others: tuple[Covered, ...] = ()
    unaffected: tuple[str, ...] = ()  # those that --affected left out
    redundant: int = 0
    also_ran: Mapping[str, tuple[str, ...]] = {}  # by test: shaders that it may depend on, and that are no proof
    order_matters: bool = False  # a test failed only after earlier batches


class SuiteAttempts:
    def __init__(
        self,
        session: Session,
        suite: Suite,
        executor: Runs,
        judge: Judge,
        pictures: PictureJudge,
        baseline: Baseline,
    ) -> None:
        self._session, self._suite, self._executor = session, suite, executor
        self._judge, self._pictures, self._baseline = judge, pictures, baseline
        self._cases: set[str] = set()
        self._batches: list[Batch] = []
        self._tries: dict[str, list[Try]] = {}
        self._seen: set[str] = set()  # the names of all results so far, chosen or not
        self._stopped = False  # whether the latest try ended with a status that its failed cases explain
        self._driver = judge.driver.name if judge.driver else None
        self._label, self._guide = label(suite.name, self._driver), session.guides.of(suite.name, self._driver)
        self._unaffected: tuple[str, ...] = ()
        self._order_matters = self._told_failure = False

    def run(self) -> Attempted:
        with self._session.foresight.using(self._label, self._foresee):
            return self._run()

    def _run(self) -> Attempted:
        if is_listed(self._suite):
            self._run_listed()
        else:
            self._run_unlisted()
        if self._session.selection.capture:
            return Attempted({name: self._tests(name) for name in self._tries}, tuple(sorted(self._cases)))
        first = [name for name, tries in self._tries.items() if tries]
        self._tell_failure(self._tests(name) for name in first if not self._may_pass_yet(name))
        while again := [name for name in first if self._baseline.wants_another_try(self._tests(name))]:
            self._retry(again)
        with self._session.foresight.using(self._label, lambda name, status: None):  # these runs are no tries
            if not is_listed(self._suite):
                self._look_past_failures()
            self._add_seen_outside()
            self._compare_with_alone()
            self._examine()
        tries = {name: self._with_artifacts(name) for name in self._tries}
        if not self._session.selection.keywords and (self._cases or self._went_through()):
            self._pictures.demand_a_test(self._cases | self._seen)
            tries |= {test.name: (test,) for test in self._pictures.without_a_test(self._cases | self._seen)}
        self._tell_failure(filter(None, tries.values()))
        in_tier = [name for name in self._cases or self._seen if not matches(name, self._suite.full)]
        return Attempted(
            tries,
            tuple(sorted(self._cases)),
            *self._covered(),
            unaffected=self._unaffected,
            redundant=0 if is_single(self._suite) else len(redundant_among(self._session, self._suite, in_tier)),
            also_ran={name: shaders for name in self._tries if (shaders := self._also_ran(name))},
            order_matters=self._order_matters,
        )

    def _foresee(self, name: str, status: str) -> str | None:
        """A failure that will not make the run red must not be told as one."""
        if status not in FAILED:
            return status
        if not is_listed(self._suite) and not wanted(self._session, self._suite, [name]):
            return None
        if self._skipped(name):
            return "Skip"
        test = TestRecord(suite=self._suite.name, name=name, driver=self._driver, status=cast(Status, status))
        foreseen = "ExpectedFail" if self._session.selection.update_baseline else self._baseline.foreseen(test)
        self._told_failure |= foreseen == status
        return foreseen

    def _may_pass_yet(self, name: str) -> bool:
        return self._baseline.foreseen(self._tests(name)[0]) == "KnownFlake"

    def _tell_failure(self, tests: Iterable[Tries]) -> None:
        """One that no test has reported itself, such as a misuse of Vulkan, a finding or a wrong picture."""
        if self._told_failure or self._session.selection.update_baseline:
            return
        if red := next((test for test in map(self._baseline.verdict, tests) if not test.green), None):
            self._told_failure = True
            with self._session.foresight.using(self._label, None):
                self._session.ended(self._label, red.name, red.status)

    def _also_ran(self, name: str) -> tuple[str, ...]:
        """Its record has the shaders of one try, and none that a fixture or device-generated commands ran."""
        tries = self._tries[name]
        found = {shader for each in tries for shader in each.test.shaders} if len(tries) > 1 else set()
        found |= {UNKNOWN for each in tries for use in each.result.uses if use.kind == "generated"}
        outside = {stage for each in tries for stage in each.result.ran_outside}
        return tuple(sorted(found.union(*map(self._judge.sources.shaders.sources, outside))))

    def once(self, keeps_files: Callable[[str], bool]) -> Attempted:
        """With no second try."""
        (self._run_listed if is_listed(self._suite) else self._run_unlisted)()
        self._add_seen_outside()
        self._examine()
        tries = {name: self._with_artifacts(name) if keeps_files(name) else self._tests(name) for name in self._tries}
        return Attempted(tries, tuple(self._cases))

    def _went_through(self) -> bool:
        """Whether a suite that cannot list its tests has shown them all."""
        ended_well = all(each.result.exit_code == 0 for tries in self._tries.values() for each in tries)
        return bool(self._seen) and ended_well

    def _add_seen_outside(self) -> None:
        """What a process did outside its tests goes to the last of them, and to one that passed if there is one."""
        bearers: dict[str, tuple[str, int]] = {}
        seen: dict[str, Seen] = {}
        for name, tries in self._tries.items():
            for number, (test, _, result) in enumerate(tries):
                if (outside := result.seen_outside).found or outside.not_checked:
                    seen[result.artifacts] = seen.get(result.artifacts, Seen()) | outside
                    if test.passed or result.artifacts not in bearers:
                        bearers[result.artifacts] = name, number
        for process, (name, number) in bearers.items():
            each = self._tries[name][number]
            self._tries[name][number] = each._replace(test=self._judge.add_outside(each.test, seen[process]))

    def _examine(self) -> None:
        """Once, after all tries. A second run tells nothing of a test whose result varies by itself."""
        steady = {
            name: tries[0].result
            for name, tries in self._tries.items()
            if len({each.test.status for each in tries}) == 1 and not tries[0].result.of_process
            if tries[0].result.name == name
        }
        for name in self._tries.keys() - steady.keys():
            self._tries[name] = [
                each._replace(test=self._judge.add(each.test, self._judge.not_examined(each.result)))
                if each.test.passed
                else each
                for each in self._tries[name]
            ]
        if driver := self._judge.driver:
            trial = SecondRuns(driver, self._executor, self._batches, self._pictures, steady)
            for name, seen in self._judge.examine(trial, steady).items():
                first = self._tries[name][0]
                self._tries[name][0] = first._replace(test=self._judge.add(first.test, seen))

    def _covered(self) -> tuple[tuple[Covered, ...], tuple[Covered, ...]]:
        """Where the evidence is a whole process's, a line may have been executed by the failing test alone."""
        tries = [each for own in self._tries.values() for each in own if each.result.seen.covered]
        failed = [each for each in tries if not each.test.passed or self._baseline.unexcused((each.test,))]
        doubtful = {each.result.artifacts for each in failed if each.test.status != "Skip"}
        names = {(each.test.name, each.result.artifacts) for each in failed}
        passed, others = dict[Covered, None](), dict[Covered, None]()
        for test, _, result in tries:
            counts = (test.name, result.artifacts) not in names and (result.marked or result.artifacts not in doubtful)
            (passed if counts else others).update(dict.fromkeys(result.seen.covered))
        return tuple(passed), tuple(others)

    def _run_listed(self) -> None:
        suite, listed = self._suite, self._executor.cases()
        if not listed.names:
            raise Refusal("it found no test")
        self._cases, linked = set(listed.names), set(listed.linked)
        chosen = wanted(self._session, suite, list(dict.fromkeys(listed.names)))
        chosen = of_shard(suite, chosen, linked, self._session.selection.shard)
        batches = self._guide.narrowed(in_batches(batched(suite), [n for n in chosen if not self._skipped(n)], linked))
        running = {name for batch in batches for name in batch.names}
        self._tries = {name: [] for name in chosen if name in running or not self._guide.leaves_out(name)}
        self._unaffected = tuple(name for name in chosen if name not in self._tries)
        self._batches = self._guide.in_order(batches, self._session.jobs)
        self._add_new(self._try(self._batches))

    def _run_unlisted(self) -> None:
        if is_single(self._suite) and self._skipped(self._suite.name):
            self._tries[self._suite.name] = []
            return
        self._batches = [Batch()]
        found = self._try(self._batches)
        if not found:
            raise Refusal("it found no test")
        self._add_new(found)

    def _look_past_failures(self) -> None:
        """An expected failure explains the exit status, but `sh -e` may have left the rest of the script out."""
        if not self._stopped or not _SEVERAL_COMMANDS.search((self._suite.script or "").strip()):
            return
        if is_single(self._suite) and self._suite.name in self._tries:  # the whole script is the test that failed
            return
        if not all(self._excused(self._tests(name)) for name, tries in self._tries.items() if tries):
            return
        further = self._executor.run(self._batches, past_failures=True)
        new = [result for result in further if result.of_process or result.name not in self._seen]
        if unreached := [f"a command with {each.reason}" if each.of_process else each.name for each in new]:
            reason = (
                f"a failing command ended the script, so that it never got to: {some_of(unreached)}\n"
                "to go on after a command whose failure is expected, write `COMMAND || [ $? = 1 ]`"
            )
            own = self._suite.name + (_OF_PROCESS if self._suite.name in self._seen else "")
            self._tries[own] = [self._absent(own, Batch(), "Missing", reason)]

    def _retry(self, names: list[str]) -> None:
        """In the same batches, since a test may fail only after those before it."""
        theirs = {self._tries[name][0].batch for name in names}
        found = self._try([batch for batch in self._batches if batch in theirs])
        for name in names:
            if name not in found:
                first = self._tries[name][0]
                ended_well = first.result.of_process
                found[name] = self._absent(name, first.batch, "Pass", "") if ended_well else first
        found |= self._after_earlier_batches([name for name in names if self._looks_flaky(name, found[name])])
        for name, new in found.items():
            if name in names:
                self._tries[name].append(new)
            elif self._tries.get(name) and not self._expected(new.test) and self._expected(self._tests(name)[-1]):
                self._tries[name].append(new)  # it ran again only for its neighbour's sake, and is no steadier
            elif self._tries.get(name) and (new.test.findings or new.test.unchecked):
                self._tries[name][0] = with_findings_of(self._tries[name][0], new)
        self._add_new(found)

    def _looks_flaky(self, name: str, new: Try) -> bool:
        return self._expected(new.test) and not self._baseline.judge((*self._tests(name), new.test)).green

    def _after_earlier_batches(self, names: list[str]) -> dict[str, Try]:
        """Batches share a tree and /tmp. These passed in their own; return those that fail again after the earlier."""
        places = {name: self._batches.index(self._tries[name][0].batch) for name in names}
        if RUNNERS[self._suite.runner].program or not any(places.values()):
            return {}
        found = self._try(self._batches[: max(places.values()) + 1])
        failed = {name: found[name] for name in names if name in found and not self._expected(found[name].test)}
        self._order_matters |= bool(failed)
        for name in failed:
            earlier = [test for batch in self._batches[: places[name]] for test in batch.names]
            self._blame_others(name, f"after {some_of(earlier)}")
        return failed

    def _compare_with_alone(self) -> None:
        """For a steady failure in a shared process, find out whether it takes the others, and which files are its."""
        steady = {
            name: tries[0].batch
            for name, tries in self._tries.items()
            if tries and len(tries[0].batch.names) > 1 and name in tries[0].batch.names
            if all(each.test.status in FAILED and not self._expected(each.test) for each in tries)
            if not lacks_goldens(tries[0].test)
        }
        alone = self._try([Batch((name,), batch.linked) for name, batch in steady.items()])
        for name, batch in steady.items():
            if alone[name].test.green and (before := list(batch.names[: batch.names.index(name)])):
                self._blame_others(name, f"after {some_of(before)}")
            elif alone[name].test.green:
                self._blame_others(name, f"in one process with {some_of(list(batch.names[1:]))}")
            elif len(self._tries[name]) > 1 and all(alone[name].test.message == t.message for t in self._tests(name)):
                own = alone[name].result
                self._tries[name] = [each._replace(result=own) for each in self._tries[name]]

    def _blame_others(self, name: str, when: str) -> None:
        """A baseline's gist leaves this line out, since a failure that is expected does not get it."""
        command = f"{self._executor.rerun} {shlex.quote(f'{self._suite.name}/{name}')}"
        remark = f"It passes alone ({command}), and fails {when}"
        first = self._tries[name][0]
        test = structs.replace(first.test, message=joined(first.test.message, remark))
        self._tries[name][0] = first._replace(test=test)

    def _try(self, batches: Sequence[Batch]) -> dict[str, Try]:
        found: dict[str, Try] = {}
        results = self._judge.interpret(self._executor.run(batches)) if batches else []
        self._seen.update(result.name for result in results)
        self._stopped = any(each.exit_code for each in results) and not any(each.of_process for each in results)
        failed = {result.name for result in results if result.status in FAILED and not result.of_process}
        for result in results:
            batch = batches[result.batch]
            if result.of_process and result.name in failed:  # or that test's line in a baseline would excuse both
                result = dataclasses.replace(result, name=result.name + _OF_PROCESS)
            elif result.name in self._cases and result.name not in batch.names and not has_fault(result):
                continue  # the runner added it, as ctest does a fixture
            for new in self._checked(result, batch):
                found[new.test.name] = worse_of(found.get(new.test.name, new), new)
        for batch in batches:
            found |= {n: self._absent(n, batch, "Missing", "no result") for n in batch.names if n not in found}
        return found

    def _checked(self, result: Result, batch: Batch) -> Iterable[Try]:
        test = self._pictures.judged(self._judge.record(result), result)
        yield Try(test, batch, result)
        if test.pictures and not failed_by_pictures(test) and test.status in FAILED and self._excused((test,)):
            yield from (Try(own, batch, result) for own in filter(None, [self._pictures.apart(test)]))
        if result.status in FAILED and result.misuses and self._excused((test,)):
            # A baseline's line excuses one fault, and this test has two.
            misuse = self._judge.record(dataclasses.replace(result, name=result.name + _OF_VALIDATION, status="Skip"))
            if not misuse.green:
                yield Try(structs.replace(misuse, findings=(), unchecked=()), batch, result)

    def _add_new(self, found: dict[str, Try]) -> None:
        """The first result of each test that counts. A process may report tests that no listing named."""
        names = list(found)
        # A fault of the process concerns whichever tests were asked for, so nothing that chooses tests leaves it out.
        faults = {name for name in names if found[name].result.of_process}
        if not is_listed(self._suite) and not is_single(self._suite):
            chosen = {*faults, *wanted(self._session, self._suite, names)}
            names = [name for name in names if name in chosen or of_test(name) in chosen]
        for name in sorted(names) if is_listed(self._suite) else names:
            if not self._tries.setdefault(name, []) and (name in faults or not self._skipped(name)):
                self._tries[name].append(found[name])

    def _with_artifacts(self, name: str) -> Tries:
        tests = []
        for number, (test, _, result) in enumerate(self._tries[name], 1):
            if not test.green or self._baseline.unexcused((test,)):
                kept = keep_artifacts(self._session, test, self._executor.scratch, result.artifacts, number)
                test = structs.replace(test, artifacts=kept)
            tests.append(test)
        return tuple(tests)

    def _tests(self, name: str) -> Tries:
        return tuple(each.test for each in self._tries[name])

    def _expected(self, test: TestRecord) -> bool:
        return self._baseline.judge((test,)).green

    def _excused(self, tries: Tries) -> bool:
        """Whether the baseline allows this, or is about to."""
        return self._session.selection.update_baseline or self._baseline.judge(tries).green

    def _skipped(self, name: str) -> str | None:
        return self._baseline.skipped(self._suite.name, name)

    def _absent(self, name: str, batch: Batch, status: Status, reason: str) -> Try:
        result = Result(name=name, status=status, reason=reason)
        return Try(structs.replace(self._judge.record(result), status=status, message=reason), batch, result)
