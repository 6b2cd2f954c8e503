"""A container's limits, which the kernel keeps: how they are asked for, and how it is learnt that one was met."""

from collections.abc import Mapping
from typing import Any

from harness.engines.limits import allowance
from harness.engines.protocol import Exit, Limit, Limits
from harness.errors import HostError

# Standard input closes when the harness dies, however it dies, and that ends the job. How the job ended comes back on
# standard error, because a container that removes itself may be gone before it can be asked. Nothing is forked for
# that, since the job may have used up the processes.
SUPERVISOR = """umask 022; exec 3<&0 4>&2 2>/dev/null
(cat <&3 >/dev/null; kill -9 -1) &
("$@" </dev/null 2>&1 3<&- 4>&-); code=$?
kill -9 -1; exec >&4; echo "exit $code"
for file in memory.events memory/memory.oom_control pids.events pids/pids.events; do
  while read -r name count; do echo "${file%%[./]*}.$name $count"; done < /sys/fs/cgroup/$file
done
exec stat -f -c '%n %a' /tmp /dev/shm"""


def kernel_limits(limits: Limits) -> dict[str, Any]:
    """Those that need a control group."""
    allowed = allowance(limits)
    return {"mem_limit": allowed.memory, "memswap_limit": allowed.memory, "pids_limit": allowed.processes}


def temporary_limits(limits: Limits) -> dict[str, Any]:
    size = allowance(limits).temporary
    return {"tmpfs": {"/tmp": f"rw,exec,nosuid,nodev,mode=1777,size={size}"}, "shm_size": size, "oom_score_adj": 1000}


def discarded_limits(limits: Limits, daemon: Mapping[str, Any], kept: Mapping[str, Any]) -> bool:
    """A daemon that lacks a control group makes the container without that limit, and only warns.

    `kept` is the container's HostConfig. It is an error if the limit was asked for by name.
    """
    lost = [
        (flag, asked)
        for flag, asked, ability, setting in (
            ("--memory", limits.memory, "MemoryLimit", "Memory"),
            ("--processes", limits.processes, "PidsLimit", "PidsLimit"),
        )
        if not daemon.get(ability, True) or (kept.get(setting) or 0) <= 0
    ]
    if flags := " and ".join(flag for flag, asked in lost if asked):
        hint = "give the daemon the memory and pids control groups, or use --engine bwrap"
        raise HostError(f"this Docker daemon cannot enforce {flags}", hint)
    return bool(lost)


def read_ending(report: bytes, *, own_group: bool) -> Exit | None:
    """What the supervisor said, or None if it was killed. Without `own_group` its counts may be the machine's."""
    lines = (line.partition(" ") for line in report.decode(errors="replace").splitlines())
    figures = {name: int(value) for name, _, value in lines if value.isdecimal()}
    if "exit" not in figures:
        return None
    met: dict[Limit, object] = {
        "temporary": 0 in (figures.get("/tmp"), figures.get("/dev/shm")),
        "memory": own_group and figures.get("memory.oom_kill"),
        "processes": own_group and figures.get("pids.max"),
    }
    return Exit(figures["exit"], next((limit for limit, passed in met.items() if passed), None))
