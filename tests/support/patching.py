"""GNU patch and diff3 on the host, for tests that need no container around them."""

import os
import subprocess

from harness.maintain.debugging.patch_tools import PatchTools


def host_tools(scratch):
    def run(argv, folder):
        env = {"PATH": os.environ["PATH"]}
        return subprocess.run(argv, cwd=folder, env=env, stdin=subprocess.DEVNULL, capture_output=True).returncode

    return PatchTools(run, scratch)
