"""patch. It is strict: no fuzz, and a patch that is already in the source is an error."""

import re

from msgspec.structs import replace

from harness.engines.protocol import Mount
from harness.errors import PortError
from harness.phases.context import Build
from harness.recipe import places
from harness.recipe.patches import patch_files

# Patched files get the port's own time, as the others have the archive's: the day of the build reaches none.
_APPLY = f"""
touch -d '1 second ago' /tmp/start; failed=0
for name; do
  echo "===>  Applying patch $name"
  patch -p0 --batch --forward --fuzz=0 --binary --no-backup-if-mismatch -r - -i "{places.PATCHES}/$name" || failed=1
done
find . -type f -newer /tmp/start -exec touch -d "@$SOURCE_DATE_EPOCH" {{}} +
exit $failed
"""
_APPLYING = "===>  Applying patch "


def patch(build: Build) -> None:
    step = build.recipe.patch
    build.announce("Patching")
    build.script(step.pre, step)
    names = [path.name for path in patch_files(build.frozen)]
    if names or step.script:
        job, heard = build.job(step), bytearray()
        job = replace(job, mounts=(*job.mounts, Mount(build.frozen.patch_folder, places.PATCHES)))
        argv = ("sh", "-ec", _APPLY, "patch", *names)
        if step.script is not None:
            argv = ("sh", "-ec", step.script, "patch", *step.args)
        ended = build.run(replace(job, argv=argv), heard)
        if ended.code and not ended.limit and (found := faults(heard.decode(errors="replace"))):
            hint = f"mend the source in `harness shell {build.port.origin}`, then run `harness makepatch`"
            raise PortError("\n".join(found), hint + "; remove a patch that upstream has taken")
        build.check(ended, step)
    build.script(step.post, step)


def faults(output: str) -> list[str]:
    """What GNU patch complained of, a line for each, with the patch, the file and the hunk."""
    found, name, file = [], "", ""
    for line in output.split("\n"):
        if line.startswith(_APPLYING):
            name = line.removeprefix(_APPLYING)
        elif match := re.match(r"patching file (.+)|\|\+\+\+ ([^\t]+)", line):
            file = match[1] or match[2]
        elif match := re.match(r"Hunk #(\d+) FAILED at (\d+)(.*)\.", line):
            found.append(f"{name}: hunk #{match[1]} of {file} does not apply without fuzz at line {match[2]}{match[3]}")
        elif line.startswith("Reversed (or previously applied)"):
            found.append(f"{name}: hunk #1 of {file} is already applied")
        elif match := re.match(r"The next patch would (?:create|delete) the file (.+),", line):
            found.append(f"{name}: hunk #1 of {match[1]} is already applied")
        elif line.startswith("No file to patch"):
            found.append(f"{name}: hunk #1 is for {file}, which is not in the source (patches are applied with -p0)")
        elif line.startswith(("patch: ****", "Invalid file name", "Not deleting file")) or "refusing to patch" in line:
            found.append(f"{name}: {line.removeprefix('patch: **** ')}")
    return found if name else []
