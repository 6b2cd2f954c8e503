"""Check recipes, distinfo, plists, patches, locks and baselines without building. An error exits 2.

examples:
  harness lint
  harness lint graphics/glslang --strict
  harness lint --schema > recipe.schema.json
"""

import argparse

from harness.cli import output
from harness.maintain.drafting.lint import lint, strays
from harness.recipe.json_schema import recipe_schema
from harness.recipe.tree import as_origin, find_tree, origins


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("origins", nargs="*", type=as_origin, metavar="ORIGIN", help="default: all")
    parser.add_argument("--all", action="store_true", help="every port of the tree")
    parser.add_argument("--strict", action="store_true", help="a warning exits 2 too")
    parser.add_argument("--schema", action="store_true", help="print the recipe's JSON Schema, for editors")


def run(args: argparse.Namespace) -> int:
    if args.schema:
        output.print_json(recipe_schema())
        return 0
    tree = find_tree(args.tree)
    whole = args.all or not args.origins
    wanted = origins(tree) if whole else args.origins
    remarks = [*lint(tree, wanted), *(strays(tree) if whole else ())]
    for remark in remarks:
        warning = f"{remark.origin}: warning: {remark.message}".removeprefix(": ")
        text = remark.message if remark.severity == "error" else warning
        output.progress(text + (f"\n  hint: {remark.hint}" if remark.hint else ""))
    errors = sum(remark.severity == "error" for remark in remarks)
    output.tell(args, f"{len(wanted)} ports checked: {errors} errors, {len(remarks) - errors} warnings")
    return output.conclude(args, {"remarks": remarks}, 2 if errors or (args.strict and remarks) else 0)
