"""Run as a CI job: restore the cache, run a command, say which failures are new, and gather the results.

The command is build, test, run, nightly or merge, with its own flags. By default it builds the project, or every port
of a tree. The exit status is the command's, or 1 if that passed without running any test.

Have your CI service keep cache.tar.zst and last-run/ in the job's folder between jobs, and publish results/.

examples:
  harness ci
  harness ci --against origin/main build --check all
  harness ci run -- python script.py
"""

import argparse
import os
import re
from collections.abc import Sequence
from pathlib import Path

from harness.api.comparing import Comparison
from harness.api.workspace import Workspace
from harness.cli import output, values
from harness.errors import HarnessError, InputError, as_harness_error
from harness.maintain.ci.cache_file import restore_cache, save_cache
from harness.maintain.ci.job import JobFolder, Ran, command_line, run_command
from harness.maintain.ci.other_commit import check_out
from harness.recipe.tree import optional_tree
from harness.report import github
from harness.report.markdown.summary import summary_markdown
from harness.report.problems import Standings, standings_of
from harness.runs.catalog import kept_runs
from harness.runs.run import Run
from harness.store.files import remove_tree

_MOST_LINES = 30


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--folder",
        type=Path,
        default=Path("harness-ci"),
        metavar="DIR",
        help="the folder for the saved cache, the last run and the results (default: harness-ci)",
    )
    parser.add_argument(
        "--against",
        metavar="REF",
        help="also run the command on this commit, and compare with that in place of last-run/",
    )
    parser.add_argument(
        "--branch", metavar="NAME", help="the name that the summary gives to what it compares with, such as main"
    )
    parser.add_argument(
        "--cache-size",
        type=values.size,
        default="2G",
        metavar="SIZE",
        help="the largest cache to save (default: 2G); with 0, or with HARNESS_CACHE set, this machine's is used",
    )
    parser.add_argument(
        "words",
        nargs=argparse.REMAINDER,
        metavar="COMMAND",
        help="the harness command to run, with its flags (default: build)",
    )


def run(args: argparse.Namespace) -> int:
    job, folder = JobFolder(args.folder.absolute()), (args.tree or Path.cwd()).absolute()
    if not folder.is_dir():
        raise InputError(f"{args.tree}: no such folder", "give --tree the folder that holds harness.yaml or recipes/")
    words = command_line(args.words, folder)
    if args.against and words[0] in ("nightly", "merge"):
        raise InputError(
            f"--against does not work with {words[0]}", "leave it out, and the job compares with last-run/"
        )
    job.prepare()
    cache = job.work / "cache" if args.cache_size and not os.environ.get("HARNESS_CACHE") else None
    if cache:
        output.progress(restore_cache(job.cache_file, cache))
    env = {"HARNESS_CACHE": str(cache)} if cache else {}
    history = ["--previous", str(job.last_run)] if words[0] == "nightly" and job.last_run.is_dir() else []
    ran = run_command([words[0], *history, *words[1:]], folder, job.work / "logs", env)
    try:
        document = _publish(args, job, ran, *_previous(args, job, words, folder, env))
    finally:
        if cache:
            _save(cache, job, args.cache_size)
    remove_tree(job.work / "checkout")
    return output.conclude(args, document, ran.exit_code)


def _previous(
    args: argparse.Namespace, job: JobFolder, words: Sequence[str], folder: Path, env: dict[str, str]
) -> tuple[Run | None, list[str]]:
    """The run to compare with, or else a note that says why there is none."""
    if not args.against:
        notes: list[str] = []
        found = next((each for each in kept_runs(job.last_run, damaged=notes) if each.complete), None)
        if not found and args.branch:
            notes.append(f"No run of {args.branch} is kept for this job. The next push to that branch leaves one.")
        return found, notes
    output.progress(f"Running the same command on {args.against}, to compare with it")
    try:
        other = check_out(folder, args.against, job.work / "checkout")
        found = run_command(words, other, job.work / "other-logs", env, quiet=True).run
    except (HarnessError, OSError) as error:
        return None, [f"{args.against} could not be run: {as_harness_error(error).message}"]
    if found.record.partial:
        return None, [f"{args.against} is not compared with, since --affected left some of its tests out."]
    if found.complete:
        return found, []
    failures = filter(None, (found.record.failure, *(port.failure for port in found.record.ports)))
    return None, [f"{args.against} gave no verdict: {next((each.message for each in failures), 'it was interrupted')}"]


def _publish(
    args: argparse.Namespace, job: JobFolder, ran: Ran, previous: Run | None, notes: list[str]
) -> dict[str, object]:
    shown, tree = ran.run, optional_tree(args.tree)
    previous = previous if ran.started else None
    other = args.branch or re.sub(r"^[0-9a-f]{40,}$", "the target", args.against or "the last run")
    standings = standings_of(shown, previous, other) if previous else None
    summary = shown.folder / "summary.md"
    if not summary.exists():  # a night writes its own, with its history
        diff = Comparison.of(tree, (), ()).runs(previous, shown) if previous else None
        summary.write_text(summary_markdown(shown, previous, diff, notes, standings), encoding="utf-8")
        Workspace(tree).report(shown.folder, previous=previous.folder if previous else None)
    lines = [*notes, *(_standing_lines(standings) if standings else ["There is no run to compare with."])]
    if (failure := shown.record.failure) and ran.started:
        lines.append(f"FAIL: {HarnessError(failure.message, failure.hint)}")
    lines.append(f"The summary, the report and the run are in {job.results}")
    output.tell(args, *(github.quoted(lines) if github.active() else lines))
    if github.active():
        if failure and ran.started:
            output.tell(args, github.annotation(str(HarnessError(failure.message, failure.hint)), "harness"))
        output.tell(args, *github.annotations(shown, tree, standings))
        if not previous and ran.started:
            text = "\n".join(["There is no run to compare with, so no failure is known to be new.", *notes])
            output.tell(args, github.annotation(text, "harness", level="notice"))
        github.append_summary(summary.read_text(encoding="utf-8"))
    job.publish(shown)
    if not args.against:
        job.remember(shown)
    found = standings.problems if standings else {}
    return {
        "outcome": "fail" if ran.exit_code else "pass",
        "results": job.results,
        "previous": previous.id if previous else None,
        "failures": {kind: [f"{each.port.name}: {each.title}" for each in found[kind]] for kind in found},
    }


def _standing_lines(standings: Standings) -> list[str]:
    lines = [f"Compared with {standings.other}: {standings.tally}"]
    for kind, problems in standings.problems.items():
        lines += [f"  {standings.words(kind)}: {each.title}: {each.lines[0][:200]}" for each in problems[:_MOST_LINES]]
        lines += [f"  ... and {len(problems) - _MOST_LINES:,} more"] * (len(problems) > _MOST_LINES)
    return lines


def _save(cache: Path, job: JobFolder, limit: int) -> None:
    try:
        output.progress(save_cache(cache, job.cache_file, limit))
    except OSError as error:  # the verdict stands without it
        output.progress(f"The cache was not saved: {as_harness_error(error).message}")
