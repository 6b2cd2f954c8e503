"""Who is credited with a catch in a suite that runs all of its tests in one process. No driver is needed for that."""

from types import SimpleNamespace

import pytest

from harness.guest.protocol.tests import Batch, Result
from harness.store.cache import Cache
from harness.suites.mutation import survey
from harness.suites.mutation.trials import Trials


class OneProcess:
    """Only its test `slow` notices the fault."""

    key, label, listed, suite = "key", "s", None, SimpleNamespace(name="s", timeout=None)

    def batches(self, names):
        return [Batch()]

    def with_faults(self, batches, folder, timeout):
        (folder / "0/used").touch()
        for number, batch in enumerate(batches):
            for name in ("quick", "slow"):
                test = SimpleNamespace(name=name, red=bool(batch.env) and name == "slow")
                yield test, Result(name=name, status="Pass", batch=number)

    def is_red(self, test):
        return test.red


@pytest.fixture
def catcher_among(tmp_path, monkeypatch):
    """Each call is a run of `mutate` with those tests chosen, and all have one cache."""
    jail = SimpleNamespace(cache=Cache(tmp_path / "cache"))
    session = SimpleNamespace(jail=jail, jobs=1, store=True, progress=lambda text: None)
    monkeypatch.setattr(survey, "instrumented_folder", lambda session: tmp_path)
    seen = dict.fromkeys(("quick", "slow"), survey.Sighting(outcome="passed"))
    monkeypatch.setattr(survey, "_sightings", lambda *_: seen)

    def run(*chosen):
        testers = survey.survey(session, OneProcess(), lambda names: list(chosen), afresh=False)
        field = SimpleNamespace(testers=testers, differs_for={0: testers}, name_of=str, plant=lambda *_: None)
        verdict = Trials(session, field, lambda tester: tester.name == "slow", afresh=False).run([0], 600)[0]
        return verdict.catcher.name if verdict.catcher else verdict.fate

    return run


def test_a_test_that_is_not_chosen_catches_nothing(catcher_among):
    assert [catcher_among("quick"), catcher_among("quick", "slow")] == ["unnoticed", "slow"]


def test_a_kept_catch_does_not_count_for_a_test_that_only_ran_along(catcher_among):
    assert [catcher_among("quick", "slow"), catcher_among("quick")] == ["slow", "unnoticed"]


def test_a_failure_of_the_process_is_among_the_red_tests_of_each_survey(tmp_path, monkeypatch):
    jail = SimpleNamespace(cache=Cache(tmp_path / "cache"))
    session = SimpleNamespace(jail=jail, jobs=1, store=True, progress=lambda text: None)
    monkeypatch.setattr(survey, "instrumented_folder", lambda session: tmp_path)
    seen = {"quick": survey.Sighting(outcome="passed"), "quick (process)": survey.Sighting(outcome="red")}
    monkeypatch.setattr(survey, "_sightings", lambda *_: seen)
    (bench := OneProcess()).listed = SimpleNamespace(names=["quick"])
    for _ in range(2):
        assert {each.name: each.sighting for each in survey.survey(session, bench, list, afresh=False)} == seen
