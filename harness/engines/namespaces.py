"""Why user namespaces are forbidden on a host, and the one command that allows them."""

import os
import pwd
import re
import shlex
from contextlib import suppress
from pathlib import Path

from harness.errors import HostError

CONTAINER_FLAGS = (
    "--cap-add=SYS_ADMIN",
    *(f"--security-opt={name}=unconfined" for name in ("seccomp", "apparmor", "systempaths")),
)
_SYSTEM = Path("/")
_REFUSAL = re.compile("namespace|not permitted|permission denied|re-?exec", re.I)


class NamespacesForbidden(HostError):
    """Its hint ends with the command."""


def why_forbidden(program: str, said: str) -> NamespacesForbidden | None:
    """For a program that could not start a container, and said so. None if no known setting is in its way."""

    def because(cause: str, command: str, verb: str = "allow them with") -> NamespacesForbidden:
        return NamespacesForbidden(f"user namespaces are forbidden, since {cause} ({said})", f"{verb}: {command}")

    if not _REFUSAL.search(said):
        return None
    contained = any((_SYSTEM / mark).exists() for mark in (".dockerenv", "run/.containerenv"))
    if off := switched_off():  # no flag of a container helps against these
        return because(*off, "allow them, outside this container, with" if contained else "allow them with")
    if contained:
        return because("this is a container", " ".join(("docker run", *CONTAINER_FLAGS, "IMAGE")), "start it with")
    if os.getuid() and _setting("kernel.apparmor_restrict_unprivileged_userns") == "1":
        return because("AppArmor allows them only to programs that have a profile", _profile_for(program))
    return None


def switched_off() -> tuple[str, str] | None:
    """The cause and the command, if the kernel refuses user namespaces to every program of this user."""
    switches = {"user.max_user_namespaces": 65536} | ({"kernel.unprivileged_userns_clone": 1} if os.getuid() else {})
    if not (off := {name: value for name, value in switches.items() if _setting(name) == "0"}):
        return None
    lines = " ".join(f"{name}={value}" for name, value in off.items())
    command = _installing(f"printf '%s\\n' {lines}", "/etc/sysctl.d/99-user-namespaces.conf", "sysctl -p")
    return " and ".join(f"{name} is 0" for name in off), command


def command_for_subordinate_ids() -> str | None:
    """mmdebstrap and Podman need them for an ordinary user. None if this user has some, or needs none."""
    name = str(os.getuid())
    with suppress(KeyError):
        name = pwd.getpwuid(os.getuid()).pw_name
    tables = [re.findall(r"^([^:\n]+):(\d+):(\d+)", _text(f"etc/sub{kind}id") or "", re.M) for kind in "ug"]
    if not os.getuid() or all(any(owner in (name, str(os.getuid())) for owner, _, _ in table) for table in tables):
        return None
    first = max([100_000, *(int(start) + int(count) for table in tables for _, start, count in table)])
    return f"sudo usermod --add-subuids {first}-{first + 65535} --add-subgids {first}-{first + 65535} {name}"


def _profile_for(program: str) -> str:
    """It leaves the restriction on for other programs. Ubuntu ships one like it for mmdebstrap."""
    path = Path(program).resolve()
    name = path.name if path.parent == Path("/usr/bin") else f"harness-{path.name}"
    profile = f'abi <abi/4.0>, profile {name} "{path}" flags=(unconfined) {{ userns, }}'
    return _installing(f"echo {shlex.quote(profile)}", f"/etc/apparmor.d/{name}", "apparmor_parser -r")


def _installing(printer: str, file: str, loader: str) -> str:
    """The file makes it last past a restart."""
    sudo = "sudo " if os.getuid() else ""
    return f"{printer} | {sudo}tee {file} && {sudo}{loader} {file}"


def _setting(name: str) -> str | None:
    return _text("proc/sys/" + name.replace(".", "/"))


def _text(path: str) -> str | None:
    with suppress(OSError):
        return (_SYSTEM / path).read_text(errors="replace").strip()
    return None
