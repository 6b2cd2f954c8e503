import re
from pathlib import Path

import pytest

from harness.logs.explain import explain
from tests.logs.frames import FRAMES

_TEXT = Path(__file__).with_name("failures.txt").read_text(encoding="utf-8")
CASES = dict(case.split("\n", 1) for case in re.split("(?m)^#### ", _TEXT)[1:])


@pytest.mark.parametrize("title", CASES)
def test_the_cause_is_the_same_whoever_ran_the_build(tmp_path, title):
    (marked,) = (line.removeprefix(">>>") for line in CASES[title].split("\n") if line.startswith(">>>"))
    found = {}
    for name, frame in FRAMES.items():
        (tmp_path / name).write_text(frame(CASES[title].replace(">>>", "")))
        cause = explain(tmp_path / name).cause
        found[name] = cause and (cause.kind, cause.text)
    assert found == dict.fromkeys(FRAMES, (title.partition(":")[0], marked))
