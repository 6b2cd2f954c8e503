"""Say what works on this host, and how to get the rest. Exit 3 means that it cannot build.

example:
  harness doctor
"""

import argparse

from harness.cli import output
from harness.maintain.doctor import examine
from harness.store.cache import Cache


def configure(parser: argparse.ArgumentParser) -> None:
    pass


def run(args: argparse.Namespace) -> int:
    checks, engine = examine(Cache.default())
    for check in checks:
        output.tell(args, f"{'ok' if check.ok else 'no'}  {check.name:<11} {check.detail}")
        output.tell(args, *([f"    {'':<11} hint: {check.hint}"] if check.hint else []))
    output.tell(args, f"Builds will use {engine}." if engine else "This host cannot build yet; logs can still be read.")
    return output.conclude(args, {"engine": engine, "checks": checks}, 0 if engine else 3)
