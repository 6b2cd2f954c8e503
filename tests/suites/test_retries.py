"""A second try meets what the first did: the same tree, and the same neighbours."""

import pytest

# The driver's shader cache is the one thing that outlasts a container, so a test can count its tries there.
COUNT = "echo >> $MESA_SHADER_CACHE_DIR/$(cat $TESTSDIR/id)-$1; try=$(wc -l < $MESA_SHADER_CACHE_DIR/$(cat $TESTSDIR/id)-$1)"
EACH = """
for name; do
  echo "harness: start $name"
  case $name in
    spoils) touch spoilt ;;
    victim) [ ! -e spoilt ] || { echo "harness: Fail $name"; continue; } ;;
    wrong*) echo $name > "$HARNESS_ARTIFACTS/out"; echo "harness: Fail $name"; continue ;;
  esac
  echo "harness: Pass $name"
done
"""


def found(result):
    return {f"{test['suite']}/{test['name']}": test for test in result.port()["tests"]}


def listed(name, names, batch, script='sh $TESTSDIR/each "$@"'):
    return f"  - {{name: {name}, list: 'printf \"%s\\n\" {names}', batch: {batch}, script: '{script}'}}\n"


def test_a_retry_and_each_driver_start_from_the_tree_after_setup(tree):
    suites = """tests:
      - {name: snapshot, script: 'test -e out.ref || { echo wrong > out.ref; exit 1; }'}
      - {name: set-up, setup: echo 1 > n, script: 'n=$(cat n); echo 2 > n; test $n = 2'}
      - {name: listing, list: 'echo a | tee names', script: 'rm names; echo "it was there"; exit 1'}
      - {name: drivers, vulkan: required, cpu: drivers, setup: touch once, script: rm once}
    """
    tree.add("demo/a", suites, files={"src/file": ""})
    result = tree.build("demo/a", code=1)
    assert [test["status"] for test in result.port()["tests"]] == ["Fail", "Fail", "Fail", "Pass", "Pass"]


@pytest.mark.parametrize("jobs", ["-j1", "-j2"])
def test_a_failure_that_takes_other_tests_is_a_failure_that_names_them(tree, jobs):
    suites = [
        listed("announced", "a b", 2, 'echo "harness: start $1"; [ $# = 1 ] || kill -SEGV $$; echo "harness: Pass $1"'),
        listed("silent", "a b", 2, '[ $# = 1 ] || kill -SEGV $$; echo "harness: Pass $1"'),
        listed("state", "first spoils victim", 3),
    ]
    tree.add("demo/a", "tests:\n" + "".join(suites), files={"tests/each": EACH})
    tests = found(tree.build("demo/a", jobs, code=1))
    red = {name: (t["status"], t["message"].splitlines()[-1]) for name, t in tests.items() if t["status"] != "Pass"}
    assert red == {
        "announced/a": (
            "Crash",
            "It passes alone (harness test demo/a -k announced/a), and fails in one process with b",
        ),
        "silent/b": ("Crash", "It passes alone (harness test demo/a -k silent/b), and fails after a"),
        "state/victim": (
            "Fail",
            "It passes alone (harness test demo/a -k state/victim), and fails after first, spoils",
        ),
    }


def test_a_failure_that_takes_an_earlier_batch_is_no_flake(tree):
    tree.add("demo/a", "tests:\n" + listed("s", "spoils victim", 1), files={"tests/each": EACH})
    victim = tree.build("demo/a", "-j1", code=1).test("victim")
    assert victim["status"] == "Fail" and victim["message"].endswith("and fails after spoils")
    tree.run("test", "demo/a", "-j1", "--update-baseline")
    assert tree.build("demo/a", "-j1").statuses() == {"spoils": "Pass", "victim": "ExpectedFail"}


def test_failures_of_one_batch_keep_their_own_files(tree):
    tree.add("demo/a", "tests:\n" + listed("s", "wrong1 wrong2", 2), files={"tests/each": EACH})
    result = tree.build("demo/a", code=1)
    for name in ("wrong1", "wrong2"):
        assert {(result.folder / path).read_text() for path in result.test(name)["artifacts"]} == {f"{name}\n"}


def test_each_try_that_does_not_pass_keeps_its_files(tree):
    suites = f"""tests:
      - name: s
        vulkan: required
        cpu: "*"
        list: printf '%s\\n' 1 2 3
        script: {COUNT}; echo $try > $HARNESS_ARTIFACTS/try; [ $try -gt $1 ]
      - name: further
        vulkan: required
        cpu: "*"
        script: {COUNT}; echo crash=; [ $try -gt 1 ] || kill -SEGV $$; echo crash=ok; echo late=bad
        parse: {{start: '^(?P<name>\\w+)=$', result: '^(?P<name>\\w+)=(?P<status>\\w+)'}}
    """
    files = {"tests/id": tree.cache.parent.name, "baselines/all-flakes.txt": "^3$\n"}
    tree.add("demo/a", suites, files=files)
    result = tree.build("demo/a", "--driver=swiftshader", code=1)
    for counter in tree.cache.glob(f"mutable/mesa/*/{tree.cache.parent.name}-*"):
        counter.unlink()
    kept = {
        name: [(result.folder / path).read_text().strip() for path in result.test(name)["artifacts"]] for name in "123"
    }
    assert kept["1"] == ["1"] and kept["2"] == ["1", "2"] and kept["3"] == ["1", "2", "3"]
    statuses = result.statuses()
    assert [statuses[name] for name in ("1", "2", "3", "crash", "late")] == [
        "Flake",
        "Fail",
        "KnownFlake",
        "Flake",
        "Fail",
    ]
