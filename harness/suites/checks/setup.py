"""The layers, variables and mounts that a suite's checks need."""

import shlex
from collections.abc import Sequence

from harness.engines.protocol import Mount
from harness.guest.protocol import checks as variables
from harness.jail.guest import GUEST_MOUNT, guest_argv
from harness.store.files import digest, file_digest
from harness.suites.checks.protocol import Setup
from harness.suites.checks.table import CHECKS
from harness.suites.running.layers import CHECKER
from harness.suites.session import Session

_INSTRUMENTED = "/mnt/instrumented"
_INSTRUMENTER_CODE = ("instrument/**/*.py", "module/**/*.py", "protocol/checks.py")


def setup_for(session: Session, names: Sequence[str], *, lines: bool) -> Setup:
    parts = [check.setup(session) for name in names if (check := CHECKS[name]).setup]
    parts.append(Setup(layers=tuple(CHECKS[name].layer for name in names)))
    if lines or any(CHECKS[name].layer == CHECKER for name in names):
        env = {variables.CHECKS: ",".join([*names, *[variables.LINES] * lines]), variables.INSTRUMENTED: _INSTRUMENTED}
        python, *arguments = guest_argv("instrument")
        options = ("-I", "-S", "-X", f"pycache_prefix={_INSTRUMENTED}/python")
        env[variables.INSTRUMENTER] = shlex.join((python, *options, *arguments))
        parts.append(Setup(env=env, mounts=(instrumented_mount(session),), layers=(CHECKER,)))
    return Setup(
        env={name: value for part in parts for name, value in part.env.items()},
        mounts=tuple(mount for part in parts for mount in part.mounts),
        layers=tuple({layer: None for part in parts for layer in part.layers}),
    )


def instrumented_mount(session: Session) -> Mount:
    """Tests can write to it, so ports share none."""
    code = sorted(path for pattern in _INSTRUMENTER_CODE for path in GUEST_MOUNT.source.glob(pattern))
    name = f"{session.port.slug}-{digest([file_digest(path) for path in code])[:16]}"
    return Mount(session.jail.cache.mutable("instrumented", name), _INSTRUMENTED, writable=True)
