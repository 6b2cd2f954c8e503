"""The logs written here are synthetic."""

import pytest

from harness.logs.diff import diff_logs
from tests.support.tree import write

GOOD = """-- Phase: build
Installing /packages/All/cmake-3.1.txz
checking for zlib.h... yes
cc -O2 -pipe -Wall -c first.c -o first.o
cc -O2 -pipe -Wall -c second.c -o second.o
Generating the table of contents for the manual
first.c:4:9: warning: unused variable 'old' [-Wunused-variable]
SPIR-V module add.fp32.spv 100 bytes sha256:aaaa
Staged: bin/hello
=> Package port-hello_1_all.deb sha256:bbbb
=> Driver lavapipe: Mesa 25.0.7
Pass: layers/add [lavapipe] (0.12 s, 3 dispatches)
SUCCEEDED 00:00:10
TOTAL TIME 00:00:10
"""
BAD = (
    GOOD[: GOOD.index("Generating")]
    + "second.c:9:1: error: expected ';'\n    9 | }\nmake: *** [all] Error 1\nFAILED 00:00:02\n"
)
CHANGES = [
    ("Pass: layers", "Skip: layers", "test", "regression", "1 test on lavapipe Pass -> Skip"),
    (
        "Pass: layers/add [lavapipe] (0.12 s, 3 dispatches)\n",
        "",
        "test",
        "regression",
        "1 test on lavapipe vanished, Pass before",
    ),
    ("Staged:", "b.c:1:1: warning: odd [-Wodd]\nStaged:", "warning", "change", "1 warning new"),
    (
        "first.c:4:9: warning: unused variable 'old' [-Wunused-variable]\n",
        "",
        "warning",
        "improvement",
        "1 warning fixed",
    ),
    ("... yes", "... no", "check", "change", "1 configure check flipped"),
    ("cmake-3.1", "cmake-3.2", "dependency", "change", "1 package changed"),
    ("Mesa 25", "Mesa 26", "driver", "change", "1 driver changed"),
    ("sha256:aaaa", "sha256:cccc", "spirv", "change", "1 SPIR-V module changed"),
    ("Staged: bin/hello", "Staged: bin/hello\nStaged: bin/more", "staged", "change", "1 file newly staged"),
    ("sha256:bbbb", "sha256:dddd", "package", "change", "the package's hash changed: bbbb -> dddd"),
    ("00:00:10", "00:09:10", "slow", "change", "build took 550 s, 10 s before"),
    ("Generating the", "Skipping the", "lines", "change", "1 other new line"),
    (" for the manual", "", "lines", "change", "1 other new line"),
    (" -pipe", "", "lines", "change", "in 2 lines, -pipe went"),
]


def diff(folder, new):
    write(folder, {"old": GOOD, "new": new})
    return diff_logs(folder / "old", folder / "new")


@pytest.mark.parametrize(("old", "new", "kind", "severity", "summary"), CHANGES)
def test_each_change_is_shown_alone(tmp_path, old, new, kind, severity, summary):
    assert [(f.kind, f.severity, f.summary) for f in diff(tmp_path, GOOD.replace(old, new))] == [
        (kind, severity, summary)
    ]


def test_torn_lines_and_a_warning_that_moved_are_no_change(tmp_path):
    torn = GOOD.replace(
        "-c second.c -o second.o\nGenerating the table of contents for the manual",
        "-c secGenerating the table of contents for the manual\nond.c -o second.o",
    )
    assert diff(tmp_path, torn.replace("first.c:4", "first.c:8")) == []
    assert diff_logs(tmp_path / "new", tmp_path / "old") == []


def test_a_failure_comes_with_its_cause_and_without_what_it_never_reached(tmp_path):
    (finding,) = diff(tmp_path, BAD)
    assert finding.summary == "pass -> fail, in build: compiler-error: second.c:9:1: error: expected ';'"
    assert (finding.severity, finding.new_lines) == ("regression", (6, 7))


def test_the_line_that_is_shown_is_that_of_the_cause(plain_tree):
    write(plain_tree.path, {"old": GOOD, "bad": BAD.replace("second.c:9", "fatal: no tags here\nsecond.c:9")})
    assert "expected ';' (line 7)" in plain_tree.run("diff", "old", "bad", code=1).stdout


def test_what_counts_and_what_is_ignored(plain_tree):
    write(
        plain_tree.path, {"old": GOOD, "bad": BAD, "new": GOOD.replace("Staged:", "b.c:1:1: warning: <b>@odd\nStaged:")}
    )
    plain_tree.run("diff", "old", "bad", code=1)
    plain_tree.run("diff", "bad", "old")
    plain_tree.run("diff", "old", "new")
    assert "&lt;b&gt;@odd" in plain_tree.run("diff", "old", "new", "--fail-on=warning", "--format=html", code=1).stdout
    assert "  ```text\n  b.c:1: <b>@odd\n  ```" in plain_tree.run("diff", "old", "new", "--format=markdown").stdout
    write(plain_tree.path, {"diff-ignore.txt": "# known\n@odd\n"})
    assert plain_tree.run("diff", "old", "new", "--json").json == {"regressed": False, "findings": []}


def test_ports_that_fail_for_one_cause_are_one_group(plain_tree):
    write(plain_tree.path / "old", {f"logs/{name}-1.0.log": GOOD for name in "abc"})
    write(
        plain_tree.path / "new",
        {"logs/a-1.1.log": BAD, "logs/b-1.0.log": BAD.replace("second.c:9", "b.c:2"), "logs/c-1.0.log": GOOD},
    )
    (finding,) = plain_tree.run("diff", "old", "new", "--json", code=1).json["findings"]
    assert finding["origins"] == ["a", "b"]


def test_a_port_fails_even_if_its_old_log_is_empty(plain_tree):
    write(plain_tree.path, {"old/a-1.0.log": "", "new/a-1.0.log": BAD})
    findings = plain_tree.run("diff", "old", "new", "--json", code=1).json["findings"]
    assert [(finding["kind"], finding["origin"]) for finding in findings] == [("outcome", "a"), ("lines", "a")]


def test_what_stands_below_a_green_result_is_no_news_of_its_own(tmp_path):
    skipped = "Skip: layers/sub [lavapipe] (0.00 s)\n    the driver lacks fp16\nSUCCEEDED"
    assert [finding.kind for finding in diff(tmp_path, GOOD.replace("SUCCEEDED", skipped))] == ["test"]


@pytest.mark.parametrize(("end", "kinds"), [("\n", ["test"]), ("\r", ["test", "staged"])])
def test_an_ignored_line_hides_its_own_fact_and_no_other(tmp_path, end, kinds):
    new = GOOD.replace("Staged:", "Staged: share/stamp\nStaged:").replace("Pass:", "Skip:")
    write(tmp_path, {"old": GOOD.replace("\n", end).encode(), "new": new.replace("\n", end).encode()})
    assert [finding.kind for finding in diff_logs(tmp_path / "old", tmp_path / "new", ignore=["stamp"])] == kinds


@pytest.mark.parametrize("line", ["PASS: tests/parse", "first.c:4:9: warning: unused variable 'old' [-Wunused]"])
def test_a_fact_on_a_torn_line_has_not_changed(tmp_path, line):
    whole, torn = f"Generating the manual pages\n{line}\n", f"Generating the man{line}\nual pages\n"
    write(tmp_path, {"whole": whole + GOOD, "torn": torn + GOOD})
    assert diff_logs(tmp_path / "whole", tmp_path / "torn") == []
    assert not any(finding.severity == "regression" for finding in diff_logs(tmp_path / "torn", tmp_path / "whole"))


def test_apt_names_a_new_dependency_many_times_and_the_diff_once(tmp_path):
    apt = (
        "Selecting previously unselected package libz1:amd64.\nPreparing to unpack .../libz1_1.3-1_amd64.deb ...\n"
        "Unpacking libz1:amd64 (1.3-1) ...\nSetting up libz1:amd64 (1.3-1) ...\n libz1 (= 1.3-1),\n"
        "I: NOTICE: Log filtering will replace 'build/hello-xYzAbC' with '<<BUILDDIR>>'\n"
    )
    assert [(finding.kind, finding.details) for finding in diff(tmp_path, apt + GOOD)] == [
        ("dependency", ("libz1 1.3-1",))
    ]
