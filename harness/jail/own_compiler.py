"""The root in which the harness compiles its own layers and libraries.

No recipe code runs there, so its packages are only unpacked, and only those parts that compiling C reads. That takes a
third of the time and half of the space of installing them.
"""

import re

from harness.engines.protocol import Root
from harness.errors import HostError
from harness.jail.headers import compiler_of
from harness.jail.jail import Jail
from harness.jail.jobs import Log, with_lines
from harness.store.files import digest
from harness.store.tracer import installing

# Vulkan's headers depend on Python for their registry's scripts, and gcc on the libraries of all its options.
UNUSED_PACKAGES = re.compile(r"(lib)?python3.*|lib((a|hwa|l|t|ub)san|gomp|gprofng|itm|quadmath)\d+|tzdata")
_UNUSED_FILES = ("./usr/share/*", "*.hpp", "*.cppm", "*san.a", "*/lto1", "*-lto-dump*")


def compiler_root(jail: Jail, log: Log) -> Root:
    resolved, base = jail.resolve(compiler_of(jail)), jail.base.record
    present = {package.name for package in base.packages}
    # Only dpkg can replace a package of the base system, and an image may be laid out in any way.
    if base.image or not all(each.path and each.name not in present for each in resolved.packages):
        return jail.root(resolved, log)
    packages = [each for each in resolved.packages if not UNUSED_PACKAGES.fullmatch(each.name)]
    key, parent = digest(["unpacked", base.key, packages, _UNUSED_FILES]), jail.base.root
    with jail.cache.lock("layers", key):
        if found := jail.engine.find_layer(parent, key):
            return found
        jail.base.notify("Downloading a C compiler for the harness's own Vulkan layers; later runs reuse it")
        with installing("a C compiler"), jail.cache.scratch() as folder:
            job = jail.base.provider().unpacking(parent, jail.download(packages, log), folder, _UNUSED_FILES)
            root, lines = with_lines(lambda output: jail.engine.make_layer(key, job, output))
    if root is None:
        raise HostError("\n".join(("the compiler's packages could not be unpacked:", *lines[-10:])))
    return root
