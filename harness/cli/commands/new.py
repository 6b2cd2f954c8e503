"""Start a recipe from a tarball's URL, a name on PyPI, or one compute shader.

The source is downloaded to write distinfo and to find the build system. The origin is by default misc/<name>.

examples:
  harness new https://example.org/releases/hello-1.10.tar.gz
  harness new devel/pybind11 pypi:pybind11
  harness new math/scale --shader scale.comp
"""

import argparse
import re
from pathlib import Path

from harness.cli import output
from harness.cli.context import add_engine_flags, fetcher_of, open_jail
from harness.errors import InputError
from harness.maintain.drafting import new
from harness.maintain.drafting.new_shader import write_shader_port
from harness.maintain.drafting.placing import new_port
from harness.maintain.updating.makesum import make_sums
from harness.recipe.tree import RECIPE, find_tree
from harness.sources.names import ARCHIVE_ENDING
from harness.sources.stored import find_distfile
from harness.sources.unpack import unpack


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("words", nargs="*", metavar="[ORIGIN] URL|PYPI-NAME")
    parser.add_argument("--origin", metavar="ORIGIN", help="category/name")
    parser.add_argument("--url", help="the source's URL")
    parser.add_argument("--pypi", metavar="NAME", help="the source's name on PyPI")
    parser.add_argument("--shader", type=Path, metavar="FILE", help="make a port that tests this compute shader")
    parser.add_argument("--version", help="where the URL does not show it, or PyPI's newest is not wanted")
    add_engine_flags(parser)


def _from_source(args: argparse.Namespace, tree: Path, origin: str | None, word: str) -> str:
    upstream = new.identify(word, args.version)
    if not origin and not upstream.name:
        raise InputError("the URL shows no name", "give an origin before it, as category/name")
    origin = origin or f"misc/{upstream.name}"
    with new_port(tree, origin) as draft, open_jail(args) as jail, jail.cache.scratch() as scratch:
        port = new.draft(draft, origin, upstream)
        with fetcher_of(port, jail) as fetcher:
            (file,) = make_sums(fetcher, jail.cache)[0].files
        distfile = find_distfile(jail.cache, file)
        assert distfile
        (port.folder / RECIPE).write_text(new.recipe_text(port, unpack(distfile, file.name, scratch)), encoding="utf-8")
    return origin


def run(args: argparse.Namespace) -> int:
    tree = find_tree(args.tree)
    for word in (word for word in args.words if "://" not in word and re.search(f"{ARCHIVE_ENDING}$", word)):
        raise InputError(f'"{word}" is not a URL', f"for a local tarball, give {Path(word).absolute().as_uri()}")
    origins = [word for word in args.words if "/" in word and "://" not in word] + [args.origin] * bool(args.origin)
    sources = [word for word in (*args.words, args.url, args.pypi) if word and word not in origins]
    if len(origins) > 1 or len(sources) + bool(args.shader) != 1:
        raise InputError("give one URL, PyPI name or --shader, and at most one origin", "see `harness new --help`")
    origin = origins[0] if origins else None
    if args.shader:
        origin = origin or f"misc/{new.port_name(args.shader.name.partition('.')[0])}"
        with new_port(tree, origin) as draft:
            write_shader_port(args.shader, new.port_name(origin.partition("/")[2]), draft / "recipes" / origin)
        step = f"say in recipes/{origin}/tests/cases.py what it computes, then "
    else:
        origin, step = _from_source(args, tree, origin, sources[0]), ""
    output.tell(args, f"Wrote recipes/{origin}/{RECIPE}. Next: {step}harness build {origin}")
    return output.conclude(args, {"origin": origin, "recipe": f"recipes/{origin}/{RECIPE}"})
