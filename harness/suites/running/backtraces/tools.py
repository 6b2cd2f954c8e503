"""The programs that save stacks and those that read them. Each set is made once, and mounted into test roots."""

from collections.abc import Callable
from pathlib import Path

from harness.engines.protocol import Job, Limits, Mount, Root
from harness.errors import HostError
from harness.jail.guest import GUEST_MOUNT
from harness.jail.jail import Jail
from harness.jail.jobs import Log, run_for_lines
from harness.jail.own_compiler import compiler_root
from harness.recipe.places import BASE_ENV
from harness.store.files import digest, tree_digest

CATCHER, UNWINDER = "/opt/stacks/catcher", "/opt/stacks/unwinder"
_KIND = "vk-layers"
_GCC = "gcc -O2 -D_GNU_SOURCE -Wall -Wextra -Werror"
COMPILE_INTO = f"""{_GCC} -shared -fPIC -fvisibility=hidden -o {{0}}/libcatcher.so catcher.c exits.c
{_GCC} -o {{0}}/snapshot snapshot/*.c"""
_COMPILE = COMPILE_INTO.format(CATCHER)
# With its libraries, but for the C library, which every root has from the base system.
_COPY = f"""program=$(command -v eu-stack)
cp "$program" $(ldd "$program" | grep -o '=> /[^ ]*' | cut -c4- | grep -v '/lib[cm][.]so') {UNWINDER}"""


class Tools:
    def __init__(self, jail: Jail, log: Log) -> None:
        # What they need is no input of the port, so it stays out of the port's lock and record.
        self._jail, self._log = jail.for_port(jail.pins), log

    def catcher_at_hand(self, build_packages: tuple[str, ...]) -> Mount | None:
        """Only if that takes no new root: it is there already, or the port's own build root can compile it."""
        jail = self._jail
        if found := jail.cache.find(_KIND, self._key(_COMPILE)):
            return Mount(found, CATCHER)
        resolved = jail.resolve(build_packages)
        if not {"gcc", "libc6-dev"} <= {package.name for package in resolved.everything}:
            return None
        if resolved.parent and resolved.packages and not jail.engine.find_layer(jail.base.root, resolved.key):
            return None
        return self._made(_COMPILE, CATCHER, lambda: jail.root(resolved, self._log))

    def catcher(self) -> Mount:
        return self._made(_COMPILE, CATCHER, lambda: compiler_root(self._jail, self._log))

    def unwinder(self) -> Mount:
        return self._made(_COPY, UNWINDER, lambda: self._jail.root(self._jail.resolve(["elfutils"]), self._log))

    def _key(self, script: str) -> str:
        """They need only the base system's C library, whichever root has made them."""
        sources = tree_digest(GUEST_MOUNT.source / "stacks") if script == _COMPILE else ""
        return digest([self._jail.base.record.key, self._jail.identity, self._jail.architecture, script, sources])

    def _made(self, script: str, target: str, root: Callable[[], Root]) -> Mount:
        jail = self._jail

        def make(folder: Path) -> None:
            job = Job(
                root=root(),
                argv=("sh", "-ec", script),
                cwd=f"{GUEST_MOUNT.target}/stacks",
                env=BASE_ENV,
                mounts=(GUEST_MOUNT, Mount(folder, target, writable=True)),
                limits=Limits(seconds=600),
            )
            ended, lines = run_for_lines(jail.engine, job)
            if not ended.ok:
                raise HostError("\n".join(("the programs for backtraces could not be made:", *lines[-10:])))

        return Mount(jail.cache.obtain(_KIND, self._key(script), make), target)
