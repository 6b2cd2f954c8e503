"""Fills the templates. Each page holds its own style and script, and may run no other script."""

import base64
import functools
import hashlib
import re
from collections.abc import Iterable
from pathlib import Path

import jinja2
import msgspec
from markupsafe import Markup

from harness.logs.findings import KINDS
from harness.report import affected, figures, findings, publication
from harness.report.html.links import Piece, port_anchor, port_page, run_anchor, view
from harness.report.html.results import tone
from harness.report.html.standing import STANDINGS
from harness.report.verdict import verdict_of
from harness.runs import disagreement, wording
from harness.runs.bisect import wording as causes
from harness.runs.history.ledger import EXPECTED_FAIL, FLAKE, PASS, RED
from harness.suites import lines
from harness.suites.verdict import coverage
from harness.text import some

_HOME = Path(__file__).parent
# The words and the tone of each mark of a test's history.
MARKS = {PASS: ("passed", "good"), EXPECTED_FAIL: ("failed as expected", "soft"), FLAKE: ("flaked", "mild")}
MARKS |= {mark: (status, "bad") for mark, status in RED.items()}
_HELPERS = (
    *(wording.commit_lists, wording.count, wording.duration, wording.headline, wording.status_of, wording.subject),
    *(wording.trouble, figures.cost_figure, figures.line_figure, figures.picture_figure, findings.checks_sentence),
    *(disagreement.advice, disagreement.between_configurations, disagreement.disagreements),
    *(coverage.branch_share, coverage.describe_lines, coverage.line_share, lines.conditions, lines.finding_place),
    *(affected.affected_lines, affected.redundant_line),
    *(publication.fault_lines, port_anchor, port_page, run_anchor, some, tone, verdict_of, view),
)


def _shown(value: object) -> object:
    return wording.visible(value) if isinstance(value, str) and not isinstance(value, Markup) else value


def _data(value: object) -> Markup:
    return Markup(msgspec.json.encode(value).decode().replace("<", "\\u003c"))


@jinja2.pass_context
def _href(context: jinja2.runtime.Context, address: str) -> str:
    return address if address.startswith("https://") else context["top"] + address


@jinja2.pass_context
def _linked(context: jinja2.runtime.Context, pieces: Iterable[Piece]) -> Markup:
    link = Markup('<a href="{}">{}</a>')
    return Markup().join(p if isinstance(p, str) else link.format(_href(context, p[1]), p[0]) for p in pieces)


def _day(run: str) -> str:
    """The start of a run, from its id."""
    return re.sub(r"^(\d{4}-\d\d-\d\d)_(\d\d)h(\d\d)m\d\d\.\d{3}s$", r"\1 \2:\3", run)


@functools.cache
def _templates() -> jinja2.Environment:
    templates = jinja2.Environment(
        loader=jinja2.FileSystemLoader(_HOME / "templates"),
        autoescape=True,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=_shown,
        undefined=jinja2.StrictUndefined,
    )
    templates.globals |= {helper.__name__: helper for helper in _HELPERS}
    templates.globals |= {"kinds": KINDS, "causes": causes, "mark_words": MARKS, "standings": STANDINGS}
    templates.filters |= {"data": _data, "href": _href, "linked": _linked, "day": _day, "number": "{:,}".format}
    return templates


@functools.cache
def _joined(folder: str, ending: str, names: tuple[str, ...]) -> Markup:
    return Markup("".join((_HOME / folder / f"{name}{ending}").read_text(encoding="utf-8") for name in names))


def render(template: str, *, styles: Iterable[str] = (), scripts: Iterable[str] = (), **values: object) -> str:
    script = _joined("scripts", ".js", ("common", *scripts))
    allowed = Markup(base64.b64encode(hashlib.sha256(script.encode()).digest()).decode())
    style = _joined("styles", ".css", ("base", "parts", *styles))
    return _templates().get_template(f"{template}.html").render(values, style=style, script=script, allowed=allowed)
