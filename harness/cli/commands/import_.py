"""Turn a FreeBSD port's folder into a recipe, with its distinfo, plist and patches.

What cannot be translated is listed, here and in comments at the recipe's end.

example:
  harness import /usr/ports/graphics/glslang
"""

import argparse
import re
import shutil
from pathlib import Path

import yaml

from harness.cli import output
from harness.errors import InputError
from harness.maintain.drafting.freebsd import Translation
from harness.maintain.drafting.makefile import Makefile
from harness.maintain.drafting.placing import new_port
from harness.phases.prepare.sanity import check_port
from harness.recipe.distinfo import read_distinfo
from harness.recipe.plist import read_line, substitutions
from harness.recipe.port import Port
from harness.recipe.tree import RECIPE, find_tree, load_port, origins
from harness.store.files import inside, walk
from harness.text import read_text


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", type=Path, metavar="DIR", help="the folder that holds the port's Makefile")
    parser.add_argument("named", nargs="?", metavar="ORIGIN", help="default: its first category and its name")
    parser.add_argument("--origin", metavar="ORIGIN", help="the same, as a flag")


class _PlainDumper(yaml.SafeDumper):
    """A recipe's scalars keep their spelling, so 1.10 and `on` need no quotes."""

    yaml_implicit_resolvers = {}  # noqa: RUF012


def _copy_files(source: Path, port: Port) -> None:
    if (source / "distinfo").is_file():
        (port.folder / "distinfo").write_text(read_text(source / "distinfo"), encoding="utf-8")
    for name, entry in walk(source / "files") if (source / "files").is_dir() else ():
        if entry.is_file(follow_symlinks=False):
            target = (port.patch_folder if re.fullmatch("patch-[^/]*", name) else port.folder / "files") / name
            target.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(entry, target)


def _write_plist(lines: list[str], port: Port) -> list[str]:
    """A line that cannot be used becomes a comment. Gives the reasons."""
    known, notes = substitutions(port, "amd64"), []
    # With every option's lines in force, so that none hides a fault.
    known |= {key: "" for name in port.options for key in (name, f"NO_{name}")}
    for number, line in enumerate(lines):
        try:
            read_line(line, known)
        except InputError as error:
            lines[number] = f"@comment {line}"
            notes.append(f"pkg-plist: {error.message}; such lines are now comments")
    if lines:
        (port.folder / "pkg-plist").write_text("".join(f"{line}\n" for line in lines), encoding="utf-8")
    return list(dict.fromkeys(notes))


def run(args: argparse.Namespace) -> int:
    tree, source = find_tree(args.tree), args.folder
    for name in (name for name in ("Makefile", "distinfo", "pkg-plist", "files") if not inside(source, name)):
        raise InputError(f"{source / name}: is a link that leaves the port's folder", "put the file itself there")
    if not (source / "Makefile").is_file():
        raise InputError(f"{source}: holds no Makefile", "give a FreeBSD port's folder")
    makefile = Makefile(read_text(source / "Makefile"))
    distfiles = [file.name for file in read_distinfo(source / "distinfo").files]
    translation = Translation(makefile, origins(tree), distfiles, args.named or args.origin)
    origin = translation.origin
    plist = translation.plist(read_text(source / "pkg-plist").splitlines() if (source / "pkg-plist").is_file() else [])
    text = yaml.dump(translation.recipe(), Dumper=_PlainDumper, sort_keys=False, width=120, allow_unicode=True)
    notes = translation.notes
    with new_port(tree, origin) as draft:
        path = draft / "recipes" / origin / RECIPE
        path.write_text(text, encoding="utf-8")
        port = load_port(draft, origin)
        _copy_files(source, port)
        notes += _write_plist(plist, port)
        try:
            check_port(load_port(draft, origin))
        except InputError as error:
            notes.append(error.message.rpartition(f"{draft.name}/")[2])
        comments = "".join(f"#   {re.sub(r'[^ -~]', '?', note.expandtabs(1))}\n" for note in notes)
        path.write_text(text + (f"\n# Not translated:\n{comments}" if notes else ""), encoding="utf-8")
    output.tell(args, f"Wrote recipes/{origin}/{RECIPE}", *(f"  not translated: {note}" for note in notes))
    return output.conclude(args, {"origin": origin, "recipe": f"recipes/{origin}/{RECIPE}", "untranslated": notes})
