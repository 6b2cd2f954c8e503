"""Results as plain values, for tests of judging and merging."""

from harness.recipe.tree import load_port
from harness.store.records import Failure, Manifest, Module, PhaseRecord, PortRecord, SuiteRecord, TestRecord
from harness.suites.baselines.read import load_baseline
from tests.support.tree import write


def baseline(folder, **files):
    """What applies on lavapipe, once these files are written: `all_fails` is baselines/all-fails.txt."""
    write(folder, {f"baselines/{name.replace('_', '-')}.txt": text for name, text in files.items()})
    return load_baseline(folder, "lavapipe")


def result(name, status="Fail", message="", *, suite="kernels", driver="lavapipe", **more):
    return TestRecord(suite=suite, name=name, driver=driver, status=status, message=message, **more)


def suite_record(name="kernels", driver="lavapipe", **more):
    return SuiteRecord(name=name, runner="command", driver=driver, **{"proof": "test" if driver else "none"} | more)


def manifest(*names):
    """`a.fp16` is a variant of a.comp."""
    return Manifest(
        modules=tuple(
            Module(name=name, source=f"{name.partition('.')[0]}.comp", variant="", sha256=name, size=1)
            for name in names
        )
    )


def port_record(*tests, red=False, **more):
    """A port that was built and tested."""
    facts = {
        "origin": "demo/a",
        "version": "1.0",
        "status": "built",
        "reason": "",
        "log": "demo___a.log",
        "key": "one build",
        "tests": tests,
        "suites": tuple(suite_record(*key) for key in dict.fromkeys((test.suite, test.driver) for test in tests)),
        "phases": (PhaseRecord(name="test", status="failed" if red else "succeeded"),),
        "failure": Failure(phase="test", message="tests had an unexpected result") if red else None,
        "test_inputs": {"folder tests": "one"},
    }
    return PortRecord(**facts | more)


def port_of(tree, recipe, origin="demo/a"):
    """The port with this recipe, as a run would load it."""
    tree.add(origin, recipe)
    return load_port(tree.path, origin)
