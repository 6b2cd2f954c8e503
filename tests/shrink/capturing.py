"""A port whose program submits dispatches in many ways, and captures of its tests."""

import array
import tempfile
from pathlib import Path

import yaml

from harness.phases.progress import Unobserved
from harness.runs.environment import Environment
from harness.runs.jails import open_jail
from harness.runs.run import Run
from harness.runs.shrink.capture import capture_test
from tests.support.tree import TOOLS, TOP

FILES = {f"src/{path.name}": path.read_text() for path in (Path(__file__).parent / "submitting_port/src").iterdir()}
FILES["src/gpu.h"] = (TOP / "corpus/recipes/bugs/support/src/gpu.h").read_text()
BUILD = """
spirv: {shaders: [{sources: "*.comp"}]}
build: {script: cc -Wall -Werror -o submits submits.c -lvulkan}
stage: {script: 'install -D submits "$DESTDIR$PREFIX/bin/submits"'}
"""
EVERYWHERE = ["plain", "sets", "indirect", "repeated", "images", "compressed", "addresses"]
ON_LAVAPIPE = [*EVERYWHERE, "pushed", "object", "descriptor_buffer"]


def build_submits(tree, suites, *flags, files=(), code=0):
    suites = [{"name": name, "vulkan": "required", **suite} for name, suite in suites.items()]
    tree.add("demo/a", TOOLS, BUILD, yaml.safe_dump({"tests": suites}), files=FILES | dict(files))
    return tree.build("demo/a", "--driver=lavapipe", *flags, code=code)


def capture(tree, result, name, driver="lavapipe", **more):
    """`name` is as in suite/name. The run need not have had that test."""
    run = Run.read(result.folder)
    port = run.record.ports[-1]
    suite, _, case = name.partition("/")
    known = next((test for test in port.tests if (test.suite, test.name) == (suite, case)), None)
    test = known or type(port.tests[0])(suite=suite, name=case, driver="lavapipe", status="Fail")
    environment = Environment(engine=tree.env["HARNESS_ENGINE"], cache=Path(tree.env["HARNESS_CACHE"]))
    folder = more.pop("folder", None) or Path(tempfile.mkdtemp(dir=tree.path)) / "capture"
    return capture_test(run, port, test, driver, open_jail(environment, print), folder, Unobserved(), **more)


def words(captured, blob):
    return array.array("I", captured.read(blob)).tolist()


def change(captured, part):
    """The words of a buffer range or an image view, before and after its dispatch."""
    return words(captured, part.before), part.after and words(captured, part.after)
