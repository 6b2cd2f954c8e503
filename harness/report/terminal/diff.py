"""A diff for the terminal: the worst first, and short enough that the first screen tells the story."""

from collections.abc import Iterator, Sequence
from itertools import groupby

from harness.logs.findings import KINDS, Diff, Finding
from harness.runs.wording import commit_lists, headline, shorten, subject, visible

_MARKS = {"regression": ("!", "1;31"), "change": ("*", "33"), "improvement": ("+", "32")}
_DETAILS, _MORE_DETAILS = 4, 10  # the latter for regressions, inputs and commits
_FINDINGS = 12
_WIDTH = 240


def render_terminal(diff: Diff, old: str, new: str, *, colour: bool = False, everything: bool = False) -> str:
    def paint(text: str, code: str) -> str:
        text = visible(text).replace("\n", "\\n")
        text = text if everything else shorten(text, _WIDTH)
        return f"\x1b[{code}m{text}\x1b[0m" if colour and code else text

    def listed(prefix: str, items: Sequence[str], code: str, most: int = _MORE_DETAILS) -> Iterator[str]:
        shown = items if everything or len(items) <= most + 1 else items[:most]
        yield from (paint(f"      {prefix}{item}", code) for item in shown)
        if len(shown) < len(items):
            yield paint(f"      ... {len(items) - len(shown):,} more (--all shows them)", "2")

    def entry(finding: Finding) -> Iterator[str]:
        mark, code = _MARKS[finding.severity]
        port = paint(f"{subject(finding)}: ", "1") if subject(finding) else ""
        place = paint(f" (line {finding.line})", "2") if finding.line else ""
        yield f"  {paint(mark, code)} {port}{paint(finding.summary, '')}{place}"
        yield from listed("input: ", finding.inputs, "36")  # first, or a long excerpt would push them out of sight
        matters = finding.severity == "regression" or finding.kind == "input"
        yield from listed("", finding.details, "", _MORE_DETAILS if matters else _DETAILS)

    def commits() -> Iterator[str]:
        yield from ["", paint("Commits", "1")] if diff.commits else []
        for sentence, items in commit_lists(diff.commits):
            yield f"  {paint(*_MARKS['change'])} {paint(sentence, '')}"
            yield from listed("", items, "")

    def kinds(part: Sequence[Finding]) -> Iterator[str]:
        for kind, group in groupby(part, key=lambda finding: finding.kind):
            findings = list(group)
            shown = [f for n, f in enumerate(findings) if everything or n < _FINDINGS or f.severity == "regression"]
            yield from ["", paint(KINDS[kind].title, "1"), *(line for finding in shown for line in entry(finding))]
            if len(shown) < len(findings):
                yield paint(f"  ... {len(findings) - len(shown):,} more (--all shows them)", "2")

    title = paint(headline(diff), "1;31" if diff.regressed else "1;32") + paint(f"  ({old} -> {new})", "2")
    return "\n".join([title, *kinds(diff.regressions), *commits(), *kinds(diff.others)]) + "\n"
