from contextlib import closing

from harness import Workspace
from harness.engines.protocol import Job
from harness.jail.headers import compiler_of
from harness.jail.jobs import ENV, run_for_lines
from harness.jail.locks import request_of
from harness.jail.own_compiler import compiler_root

SCRIPT = """cd /tmp; printf '#include <vulkan/vulkan.h>\\n#include <math.h>\\nint main(int n, char **v) { return sqrt(n) > 1; }' > a.c
gcc -O2 a.c -lm; ./a.out; command -v python3 || echo lean"""


def test_the_unpacked_compiler_works_and_is_locked_as_the_installed_one(tree):
    with closing(Workspace(tree.path, cache_folder=tree.cache.parent, engine="bwrap").open_jail()) as jail:
        ended, lines = run_for_lines(
            jail.engine, Job(root=compiler_root(jail, print), argv=("sh", "-ec", SCRIPT), env=ENV)
        )
        assert (ended.ok, lines) == (True, ["lean"])
        assert list(jail.used) == [request_of(compiler_of(jail))]
