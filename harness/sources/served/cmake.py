"""Lays out the folder from which serve.cmake answers FetchContent and ExternalProject."""

import hashlib
import os
import re
from collections.abc import Iterable
from pathlib import Path
from urllib.parse import urlsplit

from harness.recipe.schema import Source
from harness.sources.served.wish import Wish, comparable
from harness.store.files import copy_file, digest, make_folder, remove_tree, set_plain_modes, walk

FOLDER = "downloads"  # in the build tree, where CMAKE_TOOLCHAIN_FILE expects it
CPM = re.compile(r"/v(\d[\w.-]*)/CPM\.cmake$")
_UNSERVED = re.compile(r"^No source of the recipe serves (cmake:\S+) from (\S+) ?(?:at (\S+)|sha256=(\w{64}))?", re.M)
# The toolchain file reaches any CMake that a build starts. These reach a project that has a toolchain file of its own,
# or that downloads before its `project()`.
PRESET = f"""[ -e "$BUILDDIR/CMakeCache.txt" ] || cat > "$BUILDDIR/CMakeCache.txt" <<END
CMAKE_PROJECT_INCLUDE_BEFORE:FILEPATH=$WRKDIR/{FOLDER}/serve.cmake
CMAKE_MODULE_PATH:PATH=$WRKDIR/{FOLDER}
END"""
_SCRIPTS = {
    "FetchContent.cmake": 'include("${CMAKE_CURRENT_LIST_DIR}/serve.cmake")\n'
    'include("${CMAKE_ROOT}/Modules/FetchContent.cmake" NO_POLICY_SCOPE)\n',
    "refuse.sh": 'cat "$1" >&2\nexit 1\n',
    # For a PATCH_COMMAND such as `git am`, or `git reset --hard && git apply`.
    "as-clone.sh": "[ -e .git ] && exit\nset -e\ngit init -q\ngit config user.name builder\n"
    "git config user.email builder@localhost\ngit add -f .\n"
    'export GIT_AUTHOR_DATE="@$SOURCE_DATE_EPOCH +0000" GIT_COMMITTER_DATE="@$SOURCE_DATE_EPOCH +0000"\n'
    "git commit -qm source\n",
}


def lay_out(folder: Path, served: Iterable[tuple[Source, Path]], epoch: int) -> None:
    """All has the same time whenever it is laid out, so that a kept build finds nothing new."""
    remove_tree(folder)
    texts = {"serve.cmake": Path(__file__).with_name("serve.cmake").read_text(), **_SCRIPTS}
    make_folder(folder)
    for source, distfile in served:
        facts = {  # `address` lacks the parameters that look like secrets, and `whole` is a hash of it with them
            "address": comparable(source.git or source.url[0]),
            "whole": hashlib.sha256(re.sub(r"://[^/]*@", "://", "".join(source.url[:1])).encode()).hexdigest(),
            "tag": source.tag,
            "commit": source.commit,
            "sha256": (source.sha256 or "").lower(),
            "file": _file_name(source),
        }
        entry = f"entry-{digest([facts, source.submodules])[:16]}"
        make_folder(folder / entry / "content")
        copy_file(distfile, folder / entry / "content" / _file_name(source))
        texts |= {f"{entry}/{name}": value for name, value in facts.items() if value}
    for name, text in texts.items():
        (folder / name).write_text(text, encoding="utf-8")
    set_plain_modes(folder)
    for _, made in walk(folder):
        os.utime(made, (epoch, epoch))


def _file_name(source: Source) -> str:
    """CMake goes by the ending only to see that it is an archive."""
    path = urlsplit(source.url[0]).path if source.url else ""
    if version := CPM.search(path):
        return f"CPM_{version[1]}.cmake"
    return "source.zip" if path.endswith(".zip") else "source.tar"


def unserved_in(log: str) -> list[Wish]:
    """What serve.cmake has refused."""
    found = (Wish(match[1], match[2], match[3], match[4]) for match in _UNSERVED.finditer(log))
    return list(dict.fromkeys(found))
