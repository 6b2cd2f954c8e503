"""The layers, variables and mounts that a suite's checks need."""

import functools
from collections.abc import Sequence
from pathlib import Path

from harness.engines.protocol import Mount
from harness.guest.protocol import checks as variables
from harness.jail.guest import GUEST_MOUNT
from harness.store.cache import Cache
from harness.store.files import digest, file_digest, make_folder
from harness.suites.checks.protocol import Ground, Setup
from harness.suites.checks.table import CHECKS, layer_of
from harness.suites.running.layers import CHECKER, MUTATOR
from harness.suites.session import Session

_INSTRUMENTED = "/mnt/instrumented"
_DEBUG_MODULES = "/mnt/debug-modules"
_INSTRUMENTER_CODE = (
    "instrument/**/*.py",
    "faults/*.py",
    "module/**/*.py",
    "protocol/checks.py",
    "protocol/precision.py",
    "protocol/subgroups.py",
    "protocol/wire.py",
)


def setup_for(session: Session, names: Sequence[str]) -> Setup:
    ground = Ground(
        selection=session.selection,
        cache=session.jail.cache,
        owner=session.port.slug,
        instrumented=lambda: instrumented_folder(session),
        debug_modules=session.debug_modules,
    )
    return setup_on(ground, names)


def setup_on(ground: Ground, names: Sequence[str]) -> Setup:
    """`names` are those of checks, and "lines"."""
    parts = [setup(ground) for name in names if name in CHECKS and (setup := CHECKS[name].setup)]
    parts.append(Setup(layers=tuple(map(layer_of, names))))
    mutates = ground.selection.mutate is not None
    surveys = mutates and ground.selection.line_coverage
    if mutates and not surveys:
        parts.append(Setup(layers=(MUTATOR,)))
    if CHECKER in map(layer_of, names):
        kept = Mount(ground.instrumented(), _INSTRUMENTED, writable=True)
        env = {
            variables.CHECKS: ",".join([*names, *[variables.FAULTS] * surveys]),
            variables.INSTRUMENTED: ground.path(kept),
            variables.INSTRUMENTER: ground.helper("instrument", f"{_INSTRUMENTED}/python"),
        }
        parts.append(Setup(env=env, mounts=(kept,)))
    if names or mutates:
        parts.append(Setup(env={variables.DEBUG_INFO: "1"}))
    if names and (twins := ground.debug_modules()):
        parts.append(Setup(env={variables.DEBUG_MODULES: _DEBUG_MODULES}, mounts=(Mount(twins, _DEBUG_MODULES),)))
    return Setup(
        env={name: value for part in parts for name, value in part.env.items()},
        mounts=tuple(mount for part in parts for mount in part.mounts),
        layers=tuple({layer: None for part in parts for layer in part.layers}),
    )


def instrumented_folder(session: Session) -> Path:
    """Tests can write to it, so ports share none."""
    if not session.store:
        make_folder(folder := session.scratch / "instrumented")
        return folder
    return kept_instrumented(session.jail.cache, session.port.slug)


def kept_instrumented(cache: Cache, owner: str) -> Path:
    return cache.mutable("instrumented", f"{owner}-{_instrumenter_digest()[:16]}")


@functools.cache
def _instrumenter_digest() -> str:
    code = sorted(path for pattern in _INSTRUMENTER_CODE for path in GUEST_MOUNT.source.glob(pattern))
    return digest([file_digest(path) for path in code])
