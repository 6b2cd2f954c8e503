"""Verdicts and their reuse, from the command line. The suites are plain scripts, so each run is short."""

from tests.support.tree import write

SKIPS = "tests: [{name: s, script: 'echo no device; exit 77'}]"


def reused(run):
    return [bool(suite["from_run"]) for suite in run.port()["suites"]]


def stored(tree):
    return list(tree.cache.glob("entries/test-results/*"))


def test_a_suite_in_which_no_test_ran_is_red_each_time(tree):
    tree.add("demo/a", SKIPS)
    for _ in range(2):
        run = tree.build("demo/a", code=1)
        assert "no test ran" in run.port()["failure"]["message"]
        assert reused(run) == [False]


def test_a_suite_that_the_tier_empties_is_red(tree):
    tree.add("demo/a", "tests: [{name: s, script: 'true', full: '*'}]")
    assert "`full:`" in tree.build("demo/a", code=1).text
    assert tree.build("demo/a", "--full").statuses() == {"s": "Pass"}


def test_results_are_stored_only_with_the_cache(tree):
    tree.add("demo/a", "tests: [{name: s, script: 'true'}]")
    tree.build("demo/a", "--no-cache")
    assert stored(tree) == []
    assert [reused(tree.build("demo/a")) for _ in range(2)] == [[False], [True]]


def test_a_result_under_other_limits_is_not_reused(tree):
    tree.add("demo/a", "tests: [{name: s, script: 'true'}]")
    tree.build("demo/a")
    assert reused(tree.build("demo/a", "--processes", "5000")) == [False]


def test_a_baseline_behind_a_link_counts_by_its_content(tree):
    folder = tree.add("demo/a", "tests: [{name: s, script: 'false'}]", files={"known": "s,Fail\n"})
    (folder / "baselines").mkdir()
    (folder / "baselines/all-fails.txt").symlink_to("../known")
    tree.build("demo/a")
    write(folder, {"known": ""})
    assert tree.build("demo/a", code=1).statuses() == {"s": "Fail"}


def test_a_reused_result_names_no_file_of_the_earlier_run(tree):
    suite = "tests: [{name: s, script: 'touch $HARNESS_ARTIFACTS/x; false'}]"
    tree.add("demo/a", suite, files={"baselines/all-fails.txt": "s,Fail\n"})
    assert tree.build("demo/a").test("s")["artifacts"]
    again = tree.build("demo/a")
    assert (reused(again), again.test("s")["artifacts"]) == ([True], [])


def test_an_updated_baseline_excuses_that_failure_and_no_other(tree):
    folder = tree.add("demo/a", "tests: [{name: s, script: 'sh $TESTSDIR/t'}]", files={"tests/t": "echo go; ./absent"})
    assert tree.run("test", "demo/a", "--update-baseline", "--json").statuses() == {"s": "ExpectedFail"}
    assert tree.build("demo/a").statuses() == {"s": "ExpectedFail"}
    write(folder, {"tests/t": "echo go; echo wrong numbers; exit 1"})
    assert tree.build("demo/a", code=1).statuses() == {"s": "Fail"}


def test_an_update_of_some_tests_leaves_the_others_as_they_were(tree):
    suite = "tests: [{name: s, list: 'echo x; echo y', script: 'test $1 = x || exit 77'}]"
    tree.add("demo/a", suite)
    tree.run("test", "demo/a", "-k", "x", "--update-baseline")
    assert tree.build("demo/a").statuses() == {"x": "Pass", "y": "Skip"}


def test_an_update_keeps_a_line_that_another_suite_needs(tree):
    suites = "tests: [{name: one, list: echo a, script: echo why; false}, {name: two, list: echo a, script: 'true'}]"
    folder = tree.add("demo/a", suites, files={"baselines/all-fails.txt": "a,Fail,why\n"})
    tree.run("test", "demo/a", "--update-baseline")
    assert (folder / "baselines/all-fails.txt").read_text() == "a,Fail,why\ntwo/a,Pass\n"


def test_a_vulkan_suite_that_finds_no_device_is_red_and_one_for_the_cpu_is_green(tree):
    suites = """tests:
      - {name: gpu, vulkan: required, list: echo copy; echo sum, script: 'test $1 = copy || exit 77', cpu: [copy]}
      - {name: cpu, vulkan: required, list: echo copy; echo sum, script: 'test $1 = copy || exit 77', cpu: ["*"]}
    """
    tree.add("demo/a", "drivers: [lavapipe]", suites)
    for again in (False, True):
        run = tree.build("demo/a", code=1)
        assert (
            run.port()["failure"]["message"] == "suite gpu [lavapipe]: only tests under `cpu:` passed: 1 Pass, 1 Skip"
        )
        assert reused(run) == [False, again]


def test_shards_are_judged_together_and_only_if_they_listed_the_same_tests(tree):
    def merged(listing):
        tree.add("demo/a", f"tests: [{{name: s, list: '{listing}', script: exit 77}}]")
        shards = [tree.run("test", "demo/a", f"--shard={index}/2", "--json").folder for index in (1, 2)]
        return tree.run("merge", *shards, code=1).text

    assert "suite s: no test ran: 2 Skip" in merged("echo a; echo b")
    assert "only shard 2 lists made-" in merged("echo a; mktemp -u made-XXXXXXXX")
