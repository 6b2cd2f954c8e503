"""An expected failure explains only the exit status that says so."""

LINES = "printf 'ok a\\nFAIL known\\n'"
REPORT = """echo '<testsuite><testcase name="a"/><testcase name="known"><failure/></testcase></testsuite>' > r.xml"""
EACH = 'for name; do echo "harness: start $name"; [ $name = a ] && word=Pass || word=Fail; echo "harness: $word $name"; done'
PARSE = "parse: {result: '^(?P<status>ok|FAIL) (?P<name>\\w+)'}"
KINDS = {
    "parse": (LINES, PARSE),
    "junit": (REPORT, "junit: r.xml"),
    "listed": (EACH, "list: echo a; echo known\n    batch: 2"),
}


def suite(name, script, keys):
    return f"  - name: {name}\n    script: |\n      {script}\n    {keys}\n"


def red_tests(tree, suites):
    tree.add("demo/a", "tests:\n" + "".join(suites), files={"baselines/all-fails.txt": "known,Fail\n"})
    tests = tree.build("demo/a", code=1).port()["tests"]
    assert len({test["suite"] for test in tests if test["status"] == "ExpectedFail"}) == len(suites)
    return {test["suite"]: test["message"] for test in tests if test["status"] not in ("Pass", "ExpectedFail")}


def test_any_other_status_is_red_and_recorded_with_the_last_output(tree):
    ends = {"1": "exit 1", "2": "echo last words; exit 2", "127": "./no-such-program"}
    suites = [
        suite(f"{kind}-{code}", f"{script}; {end}", keys)
        for kind, (script, keys) in KINDS.items()
        for code, end in ends.items()
    ]
    red = red_tests(tree, suites)
    assert set(red) == {f"{kind}-{code}" for kind in KINDS for code in (2, 127)}
    for kind in KINDS:
        assert "exit status 2" in red[f"{kind}-2"] and "last words" in red[f"{kind}-2"]
        assert "exit status 127" in red[f"{kind}-127"] and "not found" in red[f"{kind}-127"]
        assert "`failure_codes: 2`" in red[f"{kind}-2"]


def test_a_suite_can_name_the_status_by_which_its_program_reports_failures(tree):
    keys = f"{PARSE}\n    failure_codes: 42"
    assert set(red_tests(tree, [suite(f"s{code}", f"{LINES}; exit {code}", keys) for code in (42, 1)])) == {"s1"}


def test_an_expected_failure_does_not_hide_that_it_ended_the_script(tree):
    program = f"({LINES}; exit 1)"
    suites = [
        suite("stops", f"{program}; echo ok later", PARSE),
        suite("goes-on", f"{program} || [ $? = 1 ]; echo ok later", PARSE),
        suite("last", f"echo ok first; {program}", PARSE),
    ]
    red = red_tests(tree, suites)
    assert set(red) == {"stops"}
    assert "never got to: later" in red["stops"]


def test_nothing_that_speaks_of_cases_hides_a_fault_of_their_process(tree):
    short = """echo '<testsuite tests="5"><testcase name="a"/></testsuite>' > r.xml"""
    set_up = """echo '<testsuite name="group"><testcase name="a"/><error/></testsuite>' > r.xml"""
    suites = [
        suite("known", f"{LINES}; exit 2", PARSE),
        suite("slow-ones", "echo ok a; exit 2", PARSE),
        suite("short", short, "junit: r.xml"),
        suite("set-up", set_up, "junit: r.xml"),
    ]
    files = {"baselines/all-fails.txt": "known,Fail\n", "baselines/all-skips.txt": "slow\nxml\n"}
    tree.add("demo/a", "tests:\n" + "".join(suites), files=files)
    for flags in ([], ["-k", "a"]):
        statuses = tree.build("demo/a", *flags, code=1).statuses()
        red = {name for name, status in statuses.items() if status == "Fail"}
        assert red == {"known (process)", "slow-ones", "r.xml", "group"}


def test_a_second_failure_under_one_name_is_not_excused_with_the_first(tree):
    script = "echo off by one; echo FAIL twice; echo garbage; echo FAIL twice; exit 1"
    files = {"baselines/all-fails.txt": "twice,Fail,<<off by one>>\n"}
    tree.add("demo/a", "tests:\n" + suite("s", script, PARSE), files=files)
    assert tree.build("demo/a", code=1).test("twice")["message"].endswith("off by one\ngarbage")


def test_an_update_sees_what_the_failures_that_it_excuses_would_hide(tree):
    tree.add("demo/a", "tests:\n" + suite("s", f"({LINES}; exit 1); echo ok later", PARSE))
    assert "never got to: later" in tree.run("test", "demo/a", "--update-baseline").text
    assert tree.build("demo/a").statuses() == {"a": "Pass", "known": "ExpectedFail", "s": "ExpectedFail"}


def test_a_script_that_is_one_test_is_not_run_past_its_expected_failure(tree):
    files = {"baselines/all-fails.txt": "s,Fail\n"}
    tree.add("demo/a", "tests:\n" + suite("s", "false; echo harness: Pass later", ""), files=files)
    assert tree.build("demo/a").statuses() == {"s": "ExpectedFail"}
