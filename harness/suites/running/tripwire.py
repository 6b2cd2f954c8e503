"""Notices a program that tries Vulkan in a suite whose recipe does not say whether it should.

It needs no compiler, Python or Vulkan in the root. A shell script lays out files that only a search for Vulkan reads,
runs the command, and looks at their access times. They lie in /dev/shm, since a disk may keep no such times.
"""

import shlex

from harness.guest.protocol.wire import line_of
from harness.guest.protocol.witness import VulkanSought
from harness.recipe.schema import Suite

NO_DRIVER = "/nonexistent"
SOUGHT = (
    "a test tried to use Vulkan, and the suite has no `vulkan:` key, so it got no driver. Add `vulkan: required` to "
    "run it on the drivers, or `vulkan: none` if it is meant to find none"
)

# The loader reads the manifest, which is of no driver and no layer. Where the loader is not installed, the dynamic
# linker reads the start of a library of that name, finds it to be of another architecture, and searches on.
# A copy where the linker does not search, such as a browser's own, is no installed loader.
_SCRIPT = f"""
bait=$(command -p mktemp -d /dev/shm/vulkan.XXXXXX) || exit
echo {{}} > "$bait/manifest.json"
echo > "$bait/control"
for name in libvulkan.so libvulkan.so.1; do
    for file in /usr/lib/$name /usr/lib/*-linux-*/$name; do [ ! -e "$file" ] || continue 2; done
    printf '\\177ELF\\001%064d' 0 > "$bait/$name"
done
command -p touch -a -d @0 "$bait"/*
read -r _ < "$bait/control"
[ "$VK_DRIVER_FILES" != {NO_DRIVER} ] || VK_DRIVER_FILES=$bait/manifest.json
export VK_ADD_IMPLICIT_LAYER_PATH="$bait/manifest.json" LD_LIBRARY_PATH="${{LD_LIBRARY_PATH:+$LD_LIBRARY_PATH:}}$bait"
trap : HUP INT QUIT TERM USR1 USR2  # a script may signal its whole process group, as with `kill 0`
{{ (exec "$@" 2>&9 9>&-); code=$?; }} 9>&2 2>/dev/null  # this shell's own word on a crash is no output of the test
case $(command -p find "$bait" -type f -atime -1 -printf %f) in
    control) ;;
    "") echo 'harness: /dev/shm does not show whether Vulkan was tried; give the suite a `vulkan:` key' >&2; code=126 ;;
    *) printf %s {shlex.quote(line_of(VulkanSought()))} ;;
esac
command -p rm -rf "$bait"
exit $code
"""


def wrapper(suite: Suite) -> tuple[str, ...]:
    """The words to put before each command of the suite."""
    return ("/bin/sh", "-c", _SCRIPT, "sh") if suite.vulkan is None and not suite.needs_vulkan else ()
