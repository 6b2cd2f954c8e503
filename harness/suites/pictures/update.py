"""--update-baseline: the golden images that make a run's pictures the expected ones. Nothing is written here."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from harness.recipe.schema import Suite
from harness.store.picture_record import Picture
from harness.store.records import BaselineEdit, TestRecord, configured
from harness.suites.baselines.files import EVERY_DRIVER, FOLDER, owners
from harness.suites.baselines.read import load_baseline
from harness.suites.baselines.update import Observed
from harness.suites.judging.proof import PASSED
from harness.suites.pictures.blame import failed_by_pictures
from harness.suites.pictures.goldens import golden_file, key_of, path_of, safe
from harness.suites.pictures.judge import ACCEPT, NO_SUCH_TEST, NOT_MADE, OF_PICTURES
from harness.suites.session import Session, Tries

# What one driver made of one golden's picture; None if its test passed without making it.
_Made = Mapping[str | None, Picture | None]
_NEEDED_BY_OTHERS = "a driver or a configuration that did not run may need them"


class GoldenUpdate(NamedTuple):
    edits: tuple[BaselineEdit, ...]
    observed: list[Observed]  # as they would be with the new goldens


def plan_goldens(session: Session, observed: Sequence[Observed]) -> GoldenUpdate:
    planner = _Planner(session)
    for suite in session.port.recipe.tests:
        planner.plan(suite, [each for each in observed if each.suite == suite.name])
    return GoldenUpdate(tuple(planner.edits), list(map(planner.with_new_goldens, observed)))


class _Planner:
    def __init__(self, session: Session) -> None:
        self._session, self._port = session, session.port
        self.edits: list[BaselineEdit] = []
        self._doubts: dict[tuple[str, str | None, str], str | None] = {}  # by suite, driver and test
        self._settled: dict[tuple[str, str | None, str], str | None] = {}  # by suite, driver and key: the new golden

    def plan(self, suite: Suite, observed: Sequence[Observed]) -> None:
        if not any(test.pictures for each in observed for tries in each.tries.values() for test in tries):
            return
        sound = {each.driver: dict(self._sound(each)) for each in observed}
        pictures = [picture for tests in sound.values() for own in tests.values() for picture in own or ()]
        readers = {*sound, *(self._port.recipe.drivers if suite.needs_vulkan else ())} - {*suite.drivers}
        for key in sorted({key_of(picture.golden) for picture in pictures if not picture.matches}):
            test = key.partition("/")[0]
            made = {
                driver: next((each for each in own if key_of(each.golden) == key and each.verdict != "missing"), None)
                for driver, tests in sound.items()
                if (own := tests.get(test)) is not None
            }
            self._settle(suite.name, key, made, whole=all(test in sound.get(driver, ()) for driver in readers))

    def _sound(self, observed: Observed) -> Iterator[tuple[str, tuple[Picture, ...] | None]]:
        """The folder of each test whose pictures can be trusted, with them. One that skipped has no say."""
        baseline = load_baseline(self._port.folder, observed.driver, self._port.configuration)
        for name, tries in observed.tries.items():
            if all(test.status == "Skip" for test in tries):
                yield safe(name), None
                continue
            reason = self._doubt(tries)
            if baseline.unexcused(tries):
                reason = "a check has a finding in it"
            elif (line := baseline.expectation(tries[0])) and baseline.judge(tries).green:
                continue  # its picture is known to be wrong
            elif line and any(map(failed_by_pictures, tries)) and "picture " in line.message:
                reason = f"{line.place} says that its picture is wrong"
            self._doubts[observed.suite, observed.driver, name] = reason
            if not reason:
                own = tuple(picture for picture in tries[0].pictures if picture.golden)
                yield key_of(own[0].golden).partition("/")[0] if own else safe(name), own

    def _doubt(self, tries: Tries) -> str | None:
        first = tries[0]
        missing = [each for test in tries for each in test.pictures if each.verdict == "missing"]
        if missing and all(each.message == NO_SUCH_TEST for each in missing):
            return None if self._session.selection.full else "only a run with --full shows that the test is gone"
        failed = any(test.status not in PASSED and not failed_by_pictures(test) for test in tries)
        if failed or first.name.endswith(OF_PICTURES):
            return "the test does not pass"
        if any(not each.golden and not each.matches for each in first.pictures):
            return "a picture differs from the test's own reference"
        if unmade := [each for each in missing if each.message != NOT_MADE]:
            return f"the picture {unmade[0].name} is missing"
        for test in tries[1:]:
            if [(each.name, each.matches) for each in test.pictures] != [(p.name, p.matches) for p in first.pictures]:
                return "its pictures vary from one try to the next"
            for old, new in zip(first.pictures, test.pictures, strict=True):
                if old.got and new.got and not old.matches and not self._fits(new, self._source(old)):
                    return f"the picture {old.name} varies from one try to the next"
        return None

    def _source(self, picture: Picture) -> Path:
        if picture.got:
            return self._session.run_folder / picture.got
        return golden_file(self._port.folder, picture.golden)

    def _fits(self, picture: Picture | None, golden: Path | None) -> bool:
        from harness.suites.pictures import measure, pixels

        if picture is None or golden is None:
            return picture is None and golden is None
        try:
            return measure.compare(pixels.read(golden), pixels.read(self._source(picture)), picture.limit).matches
        except pixels.Unreadable:
            return False

    def _existing(self, owner: str, suite: str, key: str) -> Path | None:
        file = golden_file(self._port.folder, path_of(owner, suite, key))
        return file if file.is_file() else None

    def _settle(self, suite: str, key: str, made: _Made, *, whole: bool) -> None:
        """Only a run that is `whole`, and so has heard every driver, may change the golden that they share."""
        configuration = self._port.configuration
        changes: dict[str, Picture | None] = {}  # by owner

        def golden_of(owner: str) -> Path | None:
            if owner not in changes:
                return self._existing(owner, suite, key)
            return self._source(picture) if (picture := changes[owner]) else None

        def applying(names: Sequence[str]) -> str | None:
            return next((owner for owner in reversed(names) if golden_of(owner)), None)

        def fits(driver: str | None, names: Sequence[str]) -> bool:
            return self._fits(made[driver], golden_of(owner) if (owner := applying(names)) else None)

        shared = configured(EVERY_DRIVER, configuration)
        if whole:
            old = golden_of(shared)
            agreed = (p for p in made.values() if p and all(self._fits(q, self._source(p)) for q in made.values()))
            if not old or not all(self._fits(picture, old) for picture in made.values()):
                if common := next(agreed, None):
                    changes[shared] = common
                elif None in made.values() or not any(self._fits(picture, old) for picture in made.values()):
                    changes[shared] = None
        for driver, picture in made.items():
            names = owners(driver, configuration)
            if names[-1] == shared:
                continue
            if fits(driver, names[:-1]):
                changes[names[-1]] = None
            elif not fits(driver, names):
                changes[names[-1]] = picture
        for owner, picture in changes.items():
            if picture or self._existing(owner, suite, key):
                file = path_of(owner, suite, key).removeprefix(f"{FOLDER}/")
                self.edits.append(BaselineEdit(file=file, golden=self._in_run_folder(picture) if picture else ""))
        for driver in made:
            if fits(driver, names := owners(driver, configuration)):
                now = applying(names)
                self._settled[suite, driver, key] = now and path_of(now, suite, key)

    def _in_run_folder(self, picture: Picture) -> str:
        if picture.got:
            return picture.got
        path = f"pictures/{self._port.slug}/{picture.golden}"  # it is the same as a golden, which is to be moved
        (copy := self._session.run_folder / path).parent.mkdir(parents=True, exist_ok=True)
        copy.write_bytes(self._source(picture).read_bytes())
        return path

    def with_new_goldens(self, observed: Observed) -> Observed:
        tries, where = dict(observed.tries), (observed.suite, observed.driver)
        for name, own in observed.tries.items():
            if (*where, name) not in self._doubts or not failed_by_pictures(first := own[0]):
                continue
            doubt = self._doubts[*where, name]
            if doubt or any((*where, key_of(p.golden)) not in self._settled for p in first.pictures if not p.matches):
                lines = [line for line in first.message.split("\n") if not line.startswith(ACCEPT)]
                lines.append(f"--update-baseline leaves its goldens: {doubt or _NEEDED_BY_OTHERS}")
                tries[name] = (replace(first, message="\n".join(lines)), *own[1:])
            elif name.endswith(OF_PICTURES):
                del tries[name]
            else:
                tries[name] = (self._passed(first),)
        return observed._replace(tries=tries)

    def _passed(self, test: TestRecord) -> TestRecord:
        pictures = []
        for picture in test.pictures:
            if picture.matches:
                pictures.append(picture)
            elif golden := self._settled[test.suite, test.driver, key_of(picture.golden)]:
                same = Picture(name=picture.name, verdict="same", golden=golden, limit=picture.limit, got=picture.got)
                pictures.append(replace(same, width=picture.width, height=picture.height, message="it was accepted"))
        return replace(test, status="Pass", message="", artifacts=(), pictures=tuple(pictures))
