"""Each load here ends by itself and is small, so a limit that fails to hold harms nothing."""

import os
import subprocess
import tempfile

import docker
import pytest

from harness.engines.choose import open_engine
from harness.engines.limits import allowance, overrun
from harness.engines.protocol import Exit, Job, Limit, Limits
from harness.errors import HostError
from harness.store.cache import Cache
from tests.shipping.test_image import newest_base
from tests.support.hosts import AS_A_USER, WITH_A_ROOT, slow

pytestmark = pytest.mark.xdist_group("image")
MIB = 1 << 20
HOG = "perl -e '$held .= q(x) x 1e6 for 1..300; sleep 20'"
SMALL_MACHINE = """
from harness.engines import limits
limits._default_allowance = lambda: limits.Allowance(memory=64 << 20, processes=30)
"""


def test_a_runaway_is_killed_at_the_default_memory_and_the_rest_of_its_job_goes_on(place):
    ended = place.run(f"{HOG} 2>/dev/null; echo ended with $?", first=SMALL_MACHINE)
    assert (ended.limit, ended.code) == ("memory", 0)
    assert ended.output.endswith("ended with 137\n")


def test_memory_is_counted_across_processes_and_where_it_is_shared_once(place):
    hold = "$held .= q(x) x 1e6 for 1..40"
    assert place.run(f"perl -e 'fork; fork; {hold}; sleep 3; wait'", memory=100 * MIB).limit == "memory"
    shared = place.run(f"perl -e '{hold}; fork; fork; sleep 1; wait; wait'", memory=100 * MIB)
    assert (shared.limit, shared.code) == (None, 0)


def test_too_many_processes_are_named_as_the_reason(place):
    crowd = "for n in $(seq 60); do sleep 20 & done; wait"
    assert place.run(crowd, first=SMALL_MACHINE).limit == "processes"
    assert place.run("for n in $(seq 60); do /bin/true; done", processes=30).limit is None


@pytest.mark.parametrize("place", WITH_A_ROOT, indirect=True)
def test_temporary_files_count_as_memory(place):
    """The engine none keeps those of root's jobs on disk."""
    script = "head -c 45M /dev/zero > /tmp/large; perl -e '$held .= q(x) x 1e6 for 1..70; sleep 20'"
    assert place.run(script, memory=100 * MIB).limit == "memory"


@pytest.mark.parametrize("folder", ["/tmp", "/dev/shm"])
def test_temporary_files_are_limited(place, folder):
    ended = place.run(f"sleep 1; head -c 100M /dev/zero > {folder}/large && sleep 20", first=SMALL_MACHINE)
    assert ended.limit == "temporary"


@pytest.mark.parametrize(
    "place", ["bwrap", "none as root", "none as a user", *slow("bwrap 0.8", "bwrap 0.8 as a user")], indirect=True
)
def test_no_folder_without_a_limit_takes_files(place):
    """Docker gives its /dev a small size of its own."""
    assert place.run("for top in / /dev /var/tmp /run; do touch $top/x 2>/dev/null && echo $top; done").output == ""


def test_a_job_that_kills_its_own_process_has_not_run_out_of_memory(place):
    ended = place.run("kill -9 $$", memory=100 * MIB)
    assert (ended.code, ended.limit) == (137, None)


def test_the_kernel_gives_up_a_job_before_anything_else(place):
    waits = "for n in $(seq 100); do grep -q 1000 /proc/$$/oom_score_adj && exit; sleep 0.1; done; exit 1"
    assert place.run(waits).code == 0


@pytest.mark.parametrize("place", ["none as root", "none as a user", *AS_A_USER], indirect=True)
def test_the_kernel_bounds_the_processes_of_an_ordinary_user_as_well(place):
    assert 30 < int(place.run("ulimit -p", first=SMALL_MACHINE).output) < 1000


@pytest.mark.parametrize("place", WITH_A_ROOT, indirect=True)
def test_a_job_is_stopped_before_the_disk_is_full(place):
    """The disk is /dev/shm, where little else is written, and all but 20 MiB of it must stay free."""
    first = "from harness.engines import limits; limits.disk_reserve = lambda free: free - (20 << 20)"
    with tempfile.TemporaryDirectory(dir="/dev/shm") as work:
        os.chmod(work, 0o777)
        assert place.run("head -c 40M /dev/zero > large; sleep 20", first=first, work=work).limit == "disk"


def test_the_default_leaves_part_of_the_harnesss_own_container(new_system):
    first = "from harness.engines import limits; assert limits.allowance(Limits()) == limits.Allowance(300 << 20, 150)"
    assert new_system("--memory=400m", "--pids-limit=200").run("true", first=first).code == 0


def test_the_default_memory_is_less_than_the_machines():
    assert 0 < allowance(Limits()).memory < os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")


@pytest.mark.parametrize("limit", Limit.__args__)
def test_each_limit_has_a_reason_and_a_remedy(limit):
    found = overrun(Exit(137, limit), Limits(seconds=1, silence=1, output=1))
    assert found.reason
    assert "--" in found.remedy or "harness gc" in found.remedy
    assert found.blames_host == (limit == "disk")


@pytest.fixture
def without_control_groups(docker_client, todays_jail, new_cache, monkeypatch, tmp_path):
    """Such a daemon makes the container without its limits, and only warns."""
    create = docker.APIClient.create_container

    def discard(self, *args, host_config, **more):
        kept = {name: value for name, value in host_config.items() if name not in ("Memory", "MemorySwap", "PidsLimit")}
        return create(self, *args, host_config=kept, **more) | {"Warnings": ["Limitation discarded."]}

    monkeypatch.setattr(docker.APIClient, "create_container", discard)
    engine, tarball = open_engine("docker", Cache(tmp_path)), newest_base(todays_jail)
    root = engine.import_base(tarball.parent.parent.name, tarball)
    return lambda script, limits: engine.run(Job(root=root, argv=("sh", "-c", script), limits=limits), lambda _: None)


@pytest.mark.parametrize(("limits", "flag"), [(Limits(memory=64 * MIB), "--memory"), (Limits(processes=9), "--proc")])
def test_a_limit_that_docker_discards_is_an_error_of_the_host(without_control_groups, limits, flag):
    with pytest.raises(HostError, match=flag):
        without_control_groups("true", limits)


def test_the_default_limits_hold_where_docker_discards_them(without_control_groups, monkeypatch):
    from harness.engines import limits

    monkeypatch.setattr(limits, "_default_allowance", lambda: limits.Allowance(64 * MIB, 30))
    assert without_control_groups("true", Limits()).ok
    assert without_control_groups(HOG, Limits()).limit == "memory"


@pytest.mark.parametrize("place", WITH_A_ROOT, indirect=True)
def test_a_shell_names_the_memory_limit_that_it_met(place):
    command = place.command(HOG, interact=True, memory=64 * MIB)
    assert b"raise --memory" in subprocess.run(command, env=place.env, input=b"", capture_output=True).stderr
