import shutil
import struct
import subprocess

import pytest

from harness.jail.portable.kit import Kit
from harness.runs.run import Run
from harness.store.cache import Cache
from tests.conftest import HOME
from tests.support.modules import encode
from tests.support.tree import TOP, Tree, write

CACHE = HOME / "portable"
SHADER = "shared uint last;\nvoid main() {\n    last = gl_LocalInvocationIndex;\n}\n"
LOCAL_INDEX, SUBGROUP_SIZE = 29, 36


def module(size, built_in=LOCAL_INDEX):
    """`SHADER`, with its lines, for a workgroup of this size. With more than one invocation it has a race."""
    main, file, void, signature, uint, of_input, of_shared, given, last, label, value = range(1, 12)
    instructions = [
        (17, 1),
        *([(17, 61)] if built_in == SUBGROUP_SIZE else []),
        (14, 0, 1),
        (15, 5, main, "main", given),
        (16, main, 17, size, 1, 1),
        (7, file, "../shaders/last.comp"),
        (3, 2, 450, file),
        (5, last, "last"),
        (71, given, 11, built_in),
        *[(19, void), (33, signature, void), (21, uint, 32, 0), (32, of_input, 1, uint), (32, of_shared, 4, uint)],
        *[(59, of_input, given, 1), (59, of_shared, last, 4)],
        *[(54, void, main, 0, signature), (248, label), (8, file, 3, 0), (61, uint, value, given), (62, last, value)],
        *[(253,), (56,)],
    ]
    words = [0x07230203, 0x10300, 0, 12, 0, *(word for each in instructions for word in encode(*each))]
    return struct.pack(f"<{len(words)}I", *words)


@pytest.fixture(scope="session")
def kit():
    return Kit(Cache(CACHE), offline=False, notify=print)


@pytest.fixture(scope="session")
def programs(kit):
    """tests/suites/dispatch.c, as a program and as a library."""
    loader, source = kit.files("loader"), TOP / "tests/suites/dispatch.c"
    flags = f"-g -w '{source}' -L'{loader}' -lvulkan -Wl,--allow-shlib-undefined"
    script = f'gcc -o "$OUT/dispatch" {flags}\ngcc -shared -fPIC -o "$OUT/libdispatch.so" {flags}'
    return kit.compiled("the tests' programs", script, [], {"dispatch.c": source.read_text()})


class Project(Tree):
    def __post_init__(self):
        self.path.mkdir()

    def latest(self):
        return Run.read(self.path / ".harness/logs/latest")

    def statuses(self):
        return {test.name.rpartition("::")[2]: test.status for test in self.latest().record.ports[0].tests}

    def other(self, *argv, **more):
        """Another program than the harness."""
        return Project.run(Tree(self.path / "build", self.env, list(argv)), cwd=self.path, **more)

    def git(self, *words):
        return subprocess.run(["git", *words], cwd=self.path, check=True, capture_output=True, text=True).stdout


@pytest.fixture
def project(tmp_path, programs):
    """A repository whose name has a space and an accent, with a program that dispatches a module twice."""
    env = {"HARNESS_CACHE": str(CACHE), "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
    made = Project(tmp_path / "my äpp", env)
    modules = {
        "good.spv": module(1),
        "race.spv": module(8),
        "wide.spv": module(512),
        "sized.spv": module(1, SUBGROUP_SIZE),
    }
    write(made.path, {**modules, "shaders/last.comp": SHADER, ".gitignore": "build\n"})
    for name in ("dispatch", "libdispatch.so"):
        shutil.copy(programs / name, made.path)
    (made.path / "dispatch").chmod(0o755)
    made.git("init", "-q")
    made.git("add", ".")
    return made
