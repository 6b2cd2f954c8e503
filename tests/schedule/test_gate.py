"""The gate's script, run in this system's shell with ordinary programs for compilers."""

import os
import signal
import subprocess
from contextlib import suppress
from types import SimpleNamespace

import pytest

from harness.engines.protocol import Job, Root
from harness.jail.gate import gated
from harness.pool import Pool
from harness.store.cache import Cache

PATIENCE = 60


@pytest.mark.parametrize("name", ["-", "/dev/stdin"])
def test_one_job_is_enough_for_a_compiler_that_reads_what_another_writes(tmp_path, name):
    job, jail = Job(root=Root("base", ()), argv=(), env={}), SimpleNamespace(cache=Cache(tmp_path / "cache"))
    with Pool(1).hold(), gated(job, jail) as (job, _):
        (mount,) = job.mounts
        (turn := mount.source / "turn").write_text(turn.read_text().replace(mount.target, str(mount.source)))
        script = '"$0" head -c 2000000 /dev/zero | "$0" wc -c "$1"'  # more than a pipe holds
        with subprocess.Popen(["sh", "-c", script, turn, name], stdout=subprocess.PIPE, process_group=0) as shell:
            try:
                assert shell.communicate(timeout=PATIENCE)[0].split()[0] == b"2000000"
            finally:
                with suppress(ProcessLookupError):
                    os.killpg(shell.pid, signal.SIGKILL)
