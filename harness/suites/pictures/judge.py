"""Compares the pictures of one suite on one driver with their goldens, and keeps those that differ."""

import dataclasses
import hashlib
import shlex
from collections import Counter
from collections.abc import Collection
from pathlib import Path
from typing import TYPE_CHECKING

from msgspec.structs import replace

from harness.guest.protocol.pictures import MOST_PICTURES, Shown
from harness.guest.protocol.tests import Result
from harness.guest.protocol.wire import Refusal
from harness.guest.runner.excerpt import joined, some_of
from harness.recipe.schema import Suite
from harness.recipe.schema.pictures import Pictures
from harness.store.files import inside, make_readable, write_atomic
from harness.store.picture_record import Picture
from harness.store.records import TestRecord
from harness.suites.baselines.files import EVERY_DRIVER
from harness.suites.choose import matches
from harness.suites.judging.proof import PASSED, failed_by_itself
from harness.suites.pictures.blame import failed_by_pictures
from harness.suites.pictures.goldens import PICTURES, file_of, golden_file, goldens_for, key_of, path_of, safe
from harness.suites.session import Session

if TYPE_CHECKING:
    from harness.suites.pictures.pixels import Pixels

OF_PICTURES = " (pictures)"  # what follows the name of a result that speaks only of a test's pictures
NOT_MADE = "it has a golden image, and the test no longer makes it"
NO_SUCH_TEST = "it has a golden image, and the suite no longer has its test"
ACCEPT = "If that is right, accept it with:"
_MOST_NAMED = 20


def lacks_goldens(test: TestRecord) -> bool:
    """And has no other fault."""
    return failed_by_pictures(test) and all(each.matches or each.verdict == "new" for each in test.pictures)


class PictureJudge:
    """A result's `artifacts` is a path below `scratch`. `rerun` is the command that runs a test, but for its name."""

    def __init__(self, session: Session, suite: Suite, driver: str | None, scratch: Path, rerun: str) -> None:
        self._session, self._suite, self._driver, self._scratch, self._rerun = session, suite, driver, scratch, rerun
        self._asked = suite.pictures or Pictures()
        self._goldens = goldens_for(session.port, suite.name, driver)

    def judged(self, test: TestRecord, result: Result) -> TestRecord:
        """The test with its pictures. If it passed and one of them is wrong, it fails."""
        if not (self._suite.pictures or self._goldens or result.pictures) or result.of_process or test.status == "Skip":
            return test
        shown, goldens = self._shown(result), self._goldens.get(safe(result.name), {})
        pictures = [self._compare(result, each, goldens.get(file)) for file, each in shown.items()]
        pictures += [self._unmade(path, file, NOT_MADE) for file, path in goldens.items() if file not in shown]
        if failed_by_itself(test):  # it may have ended before it came to them
            pictures = [each for each in pictures if each.verdict != "missing"]
        test = replace(test, pictures=tuple(pictures))
        if test.status not in PASSED or all(each.matches for each in pictures):
            return test
        absent = [each for each in pictures if each.verdict == "missing"]
        advice = self._how_to_accept(result.name) if all(each.message == NOT_MADE for each in absent) else ""
        return _failed(test, result.output if absent else "", advice)

    def apart(self, test: TestRecord) -> TestRecord | None:
        """The wrong pictures of a test that has failed for another reason, as a result of their own."""
        counted = ("different",) if failed_by_itself(test) else ("different", "new", "missing")
        if not (wrong := tuple(each for each in test.pictures if each.verdict in counted and each.golden)):
            return None
        own = replace(test, name=test.name + OF_PICTURES, pictures=wrong, findings=(), unchecked=(), backtrace="")
        return _failed(own, "", f"A test that fails gives no golden; copy a right picture to {wrong[0].golden}")

    def demand_a_test(self, names: Collection[str]) -> None:
        """With a slip in `tests`, no picture would be compared. `names` are all of the suite's tests."""
        only_full = not self._session.selection.full and self._suite.full  # a script may name more under $HARNESS_FULL
        if not only_full and not any(matches(name, self._asked.tests) for name in names):
            patterns = ", ".join(self._asked.tests)
            raise Refusal(f"`pictures: tests` ({patterns}) fits none of its tests: {some_of(sorted(names))}")

    def without_a_test(self, names: Collection[str]) -> list[TestRecord]:
        """A result for the goldens of each test that is not among these."""
        found = []
        for folder in sorted(self._goldens.keys() - set(map(safe, names))) if self._goldens else ():
            if not self._session.selection.full and matches(folder, self._suite.full):
                continue  # a script may name it only under $HARNESS_FULL
            pictures = tuple(self._unmade(path, file, NO_SUCH_TEST) for file, path in self._goldens[folder].items())
            test = TestRecord(suite=self._suite.name, name=folder + OF_PICTURES, driver=self._driver, status="Fail")
            advice = "--full --update-baseline removes such goldens; a test that only --full has belongs under `full:`"
            found.append(replace(test, pictures=pictures, message=joined(*(p.sentence for p in pictures), advice)))
        return found

    def change(self, first: Result, second: Result) -> str:
        """How the pictures of a test's second run differ from those of its first, if they do."""
        if not first.pictures:
            return ""
        from harness.suites.pictures.measure import compare

        later = self._shown(second)
        for file, shown in self._shown(first).items():
            if isinstance(old := self._load(first, shown), str):
                continue
            if isinstance(new := self._load(second, later[file]) if file in later else "it was not made", str):
                return f"picture {shown.name}: {new}"
            if not (difference := compare(old, new, self._limit(shown))).matches:
                return f"picture {shown.name}: {difference.message}"
        return ""

    def _shown(self, result: Result) -> dict[str, Shown]:
        """By the name of its golden file, each picture that the test made or should have made."""
        owes = matches(result.name, self._asked.tests)
        presents = owes and not matches(result.name, self._suite.cpu)
        found: dict[str, Shown] = {}
        seen = Counter[str]()
        for shown in result.pictures if owes else ():
            name = shown.name
            while file_of(name) in found:
                seen[shown.name] += 1
                name = f"{shown.name}-{seen[shown.name] + 1}"
            found[file_of(name)] = dataclasses.replace(shown, name=name)
        if len(found) > MOST_PICTURES:
            first = next(iter(found.values())).name
            return {file_of(first): Shown(name=first, problem=f"the test has more than {MOST_PICTURES} pictures")}
        for frame in self._asked.frames if presents else ():
            absent = Shown(name=f"frame-{frame}", problem=f"no program of the test presented as many as {frame} frames")
            found.setdefault(file_of(absent.name), absent)
        return found

    def _limit(self, shown: Shown) -> float | None:
        return self._asked.flip if shown.flip is None else shown.flip or None

    def _load(self, result: Result, shown: Shown) -> "Pixels | str":
        """The picture, or why there is none."""
        from harness.suites.pictures import pixels

        if shown.problem:
            return shown.problem
        if (folder := inside(self._scratch, result.artifacts)) and folder.is_dir():
            make_readable(folder)
        path = inside(folder, shown.file) if folder and "\0" not in shown.file else None
        if path is None or not path.is_file():
            return "its file is gone from $HARNESS_ARTIFACTS"
        try:
            return pixels.read(path, shown.raw)
        except pixels.Unreadable as error:
            return f"it {error}"

    def _compare(self, result: Result, shown: Shown, golden: str | None) -> Picture:
        from harness.suites.pictures import measure

        key = f"{safe(result.name)}/{file_of(shown.name)}"
        place = "" if shown.expected else golden or path_of(EVERY_DRIVER, self._suite.name, key)
        picture = Picture(name=shown.name, verdict="new", golden=place, limit=self._limit(shown))
        if isinstance(got := self._load(result, shown), str):
            return replace(picture, verdict="missing", message=got)
        picture = replace(picture, width=got.shape[1], height=got.shape[0])
        expected = self._load(result, Shown(name="", file=shown.expected)) if shown.expected else self._golden(golden)
        if isinstance(expected, str):
            return replace(picture, message=expected, got=self._keep(key, "got", got))
        difference = measure.compare(expected, got, picture.limit)
        picture = replace(picture, verdict="same", differing_pixels=difference.pixels, error=difference.error)
        if not difference.pixels:
            return picture
        return replace(
            picture,
            verdict="close" if difference.matches else "different",
            message=difference.message,
            expected=self._keep(key, "expected", expected),
            got=self._keep(key, "got", got),
            difference=None if difference.image is None else self._keep(key, "difference", difference.image),
        )

    def _golden(self, path: str | None) -> "Pixels | str":
        from harness.suites.pictures import pixels

        try:
            return pixels.read(golden_file(self._session.port.folder, path)) if path else "it has no golden image yet"
        except pixels.Unreadable as error:
            return f"its golden image {path} {error}"

    def _unmade(self, golden: str, file: str, message: str) -> Picture:
        expected = self._golden(golden)
        kept = None if isinstance(expected, str) else self._keep(key_of(golden), "expected", expected)
        return Picture(name=file.removesuffix(".png"), verdict="missing", golden=golden, message=message, expected=kept)

    def _keep(self, key: str, role: str, picture: "Pixels") -> str:
        """Its path in the run's folder. Tries that give the same pixels share it, and no others do."""
        from harness.suites.pictures.pixels import as_png

        mark = hashlib.sha256(repr(picture.shape).encode() + picture.tobytes()).hexdigest()[:12]
        home = f"{PICTURES}/{self._session.port.slug}/{self._suite.name}/{self._driver or 'none'}"
        path = f"{home}/{key.removesuffix('.png')}.{role}-{mark}.png"
        if not (self._session.run_folder / path).exists():
            write_atomic(self._session.run_folder / path, as_png(picture))
        return path

    def _how_to_accept(self, name: str) -> str:
        usual = self._driver in self._session.port.recipe.drivers  # then all of them may share the golden
        rerun = self._rerun.replace(f" --driver {self._driver} ", " ") if usual else self._rerun
        test = shlex.quote(f"{self._suite.name}/{name}")
        return f"{ACCEPT} {rerun} {test} --update-baseline"


def _failed(test: TestRecord, output: str, advice: str) -> TestRecord:
    lines = [*(each.sentence for each in test.pictures if not each.matches), output]
    if test.shaders:
        more = f" and {len(test.shaders) - _MOST_NAMED} more" if len(test.shaders) > _MOST_NAMED else ""
        lines.append(f"The test ran the shaders {', '.join(test.shaders[:_MOST_NAMED])}{more}")
    return replace(test, status="Fail", message=joined(*lines, advice))
