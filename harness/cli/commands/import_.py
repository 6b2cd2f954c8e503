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
from harness.maintain.freebsd import Translation
from harness.maintain.makefile import Makefile
from harness.maintain.placing import new_port
from harness.phases.sanity import check_port
from harness.recipe.distinfo import read_distinfo
from harness.recipe.tree import RECIPE, find_tree, load_port, origins
from harness.text import read_text


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", type=Path, metavar="DIR", help="the folder that holds the port's Makefile")
    parser.add_argument("named", nargs="?", metavar="ORIGIN", help="default: its first category and its name")
    parser.add_argument("--origin", metavar="ORIGIN", help="the same, as a flag")


class _PlainDumper(yaml.SafeDumper):
    """A recipe's scalars keep their spelling, so 1.10 and `on` need no quotes."""

    yaml_implicit_resolvers = {}  # noqa: RUF012


def _copy_files(source: Path, draft: Path, origin: str, makefile: Makefile) -> None:
    folder = draft / "recipes" / origin
    if (source / "distinfo").is_file():
        (folder / "distinfo").write_text(read_text(source / "distinfo"), encoding="utf-8")
    plist = read_text(source / "pkg-plist").splitlines() if (source / "pkg-plist").is_file() else []
    if plist := [*makefile.words("PLIST_FILES"), *plist]:
        (folder / "pkg-plist").write_text("".join(f"{line}\n" for line in plist), encoding="utf-8")
    for path in (path for path in source.glob("files/*") if path.is_file() and not path.is_symlink()):
        home = draft / "patches" / origin if path.name.startswith("patch-") else folder / "files"
        home.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(path, home / path.name)


def run(args: argparse.Namespace) -> int:
    tree, source = find_tree(args.tree), args.folder
    makefile = Makefile(read_text(source / "Makefile"))
    translation = Translation(makefile, origins(tree), [file.name for file in read_distinfo(source / "distinfo").files])
    origin = args.named or args.origin or translation.origin
    text = yaml.dump(translation.recipe(), Dumper=_PlainDumper, sort_keys=False, width=120, allow_unicode=True)
    notes = translation.notes
    with new_port(tree, origin) as draft:
        path = draft / "recipes" / origin / RECIPE
        path.write_text(text, encoding="utf-8")
        _copy_files(source, draft, origin, makefile)
        port = load_port(draft, origin)
        try:
            check_port(port)
        except InputError as error:
            notes.append(error.message.replace(f"{draft}/", ""))
        comments = "".join(f"#   {re.sub(r'[^ -~]', '?', note)}\n" for note in notes)
        path.write_text(text + (f"\n# Not translated:\n{comments}" if notes else ""), encoding="utf-8")
    output.tell(args, f"Wrote recipes/{origin}/{RECIPE}", *(f"  not translated: {note}" for note in notes))
    return output.conclude(args, {"origin": origin, "recipe": f"recipes/{origin}/{RECIPE}", "untranslated": notes})
