import pytest

from harness.store.records import BAD_INPUT, Failure, RunRecord


@pytest.mark.parametrize(("facts", "code"), [({"host_fault": True}, 3), ({"kind": BAD_INPUT}, 2), ({}, 1)])
def test_a_run_that_could_not_start_exits_by_its_cause(facts, code):
    assert RunRecord(outcome="fail", failure=Failure(phase="start", message="no", **facts)).exit_code == code
