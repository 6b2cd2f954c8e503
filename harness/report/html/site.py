"""A run as a static site that opens from disk, and a diff as one page."""

import time
from collections import Counter, defaultdict
from collections.abc import Iterable
from pathlib import Path

from harness.jail.configuration import COMPILERS, SANITIZERS
from harness.logs.findings import Diff
from harness.report.critical_path import critical_path_of
from harness.report.figures import measured
from harness.report.history import flaky_tests
from harness.report.html import changes
from harness.report.html.folder import Folder
from harness.report.html.links import Links, port_page
from harness.report.html.log_text import read_log
from harness.report.html.pages import render
from harness.report.html.pictures import gallery
from harness.report.html.results import Results, table_of_tests
from harness.report.html.shaders import table_of_shaders
from harness.report.html.shown import Shown
from harness.report.html.trends import charts
from harness.report.html.verdict import reason
from harness.report.verdict import RUNNING, verdict_of
from harness.runs.bisect.kept import read_bisection
from harness.runs.history.entering import ledger_name
from harness.runs.run import Run
from harness.runs.wording import visible
from harness.store.measure_record import LineCoverage
from harness.store.records import Manifest, PortRecord


def render_diff(diff: Diff, old: str, new: str) -> str:
    return render("diff", diff=diff, old=old, new=new, top="", links=None, link_text=lambda text, _: [visible(text)])


def write_site(shown: Shown, folder: Path) -> Path:
    """Gives the first page."""
    _Site(shown, folder).write()
    return folder / "index.html"


def _base(port: PortRecord) -> str:
    """Each has its own versions of the drivers."""
    first = port.configuration.partition("+")[0]
    return "" if first in (*COMPILERS, *SANITIZERS) else first


def _most_missed(port: PortRecord) -> list[LineCoverage]:
    return sorted(port.lines, key=lambda source: -len(source.missed))


def _module_sources(run: Run, port: PortRecord) -> dict[str, str]:
    return {module.name: module.source for module in (run.manifest(port) or Manifest()).modules}


class _Site:
    def __init__(self, shown: Shown, path: Path) -> None:
        self._shown, self._folder, self._links = shown, Folder(path, shown.run), Links(shown, path)
        ports, record = shown.ports, shown.run.record
        self._logs = {port.name: read_log(log) for port in ports if (log := shown.log(port))}
        self._results = {
            port.name: Results(shown, port, self._links, self._folder, log.results if log else {})
            for port, log in ((port, self._logs.get(port.name)) for port in ports)
        }
        self._pictures = gallery(shown, self._links, self._folder)
        self._shaders = table_of_shaders(shown, self._links)
        self._measured = [port for port in ports if measured(record, port)]
        self._costly = [port for port in ports if port.costs or port.unmeasured]
        groups = [group for own in shown.groups.values() for _, group in own]
        # Each page with its title, whether the run has it, and how many red things it holds.
        tabs = (
            ("index", "Overview", True, 0),
            ("tests", "Tests", any(port.tests for port in ports), sum(len(port.unexpected) for port in ports)),
            ("findings", "Findings", groups, sum(not group.excused_by for group in groups)),
            ("pictures", "Pictures", self._pictures, sum(each["tone"] == "bad" for each in self._pictures)),
            ("shaders", "Shaders", self._shaders, 0),
            ("lines", "Line coverage", self._measured, 0),
            ("costs", "Costs", self._costly, 0),
            ("history", "History", True, 0),
        )
        self._tabs = {name: (title, red) for name, title, present, red in tabs if present}
        self._common = {
            "shown": shown,
            "run": shown.run,
            "record": record,
            "ports": ports,
            "links": self._links,
            "link_text": self._links.text,
            "verdict": RUNNING if shown.running else verdict_of(record),
            "reason": reason(shown),
            "tabs": self._tabs,
            "results": self._results,
            "logs": self._logs,
            "changes": changes,
            "tallies": {port.name: Counter(test.status for test in port.tests).most_common() for port in ports},
            "written": time.strftime("%Y-%m-%d %H:%M:%S UTC", time.gmtime()),
        }

    def _add(self, name: str, template: str, styles: Iterable[str], scripts: Iterable[str], **values: object) -> None:
        top = "../" * name.count("/")
        self._folder.add_page(name, render(template, styles=styles, scripts=scripts, top=top, **self._common, **values))

    def _tab(self, name: str, styles: Iterable[str] = (), scripts: Iterable[str] = (), **values: object) -> None:
        if name in self._tabs:
            self._add(f"{name}.html", name, styles, scripts, tab=name, **values)

    def write(self) -> None:
        shown, links, folder = self._shown, self._links, self._folder
        drivers = list(dict.fromkeys((_base(port), driver) for port in shown.ports for driver in port.drivers))
        tests = table_of_tests(list(self._results.values()), links)
        self._tab("tests", scripts=("listing", "tests"), data=tests, drivers=drivers)
        self._tab("findings")
        self._tab("pictures", ("pictures",), ("listing", "pictures"), data=self._pictures)
        self._tab("shaders", scripts=("listing", "shaders"), data=self._shaders)
        self._tab("lines", measured=self._measured, most_missed=_most_missed)
        self._tab("costs", costly=self._costly, module_sources=_module_sources)
        names = {ledger_name(port): port.name for port in shown.ports}
        longest = max([0.001, *(sum(phase.seconds for phase in port.phases) for port in shown.ports)])
        flaky = flaky_tests(shown.past, shown.run)
        self._tab(
            "history",
            ("history",),
            charts=charts(links.runs),
            flaky=flaky,
            names=names,
            longest=longest,
            critical_path=critical_path_of(shown.run),
        )
        for port in shown.ports:
            raw = folder.copy_of(log, log.name, is_text=True) if (log := shown.log(port)) else None
            self._add(port_page(port.name), "log", ("log",), ("log",) if raw else (), tab=None, port=port, raw=raw)
        self._tab(
            "index",
            ("overview",),
            bisection=read_bisection(shown.run),
            saved=folder.saved,
            inputs={port.name: changes.inputs_changed(shown, port) for port in shown.ports},
            pictures=self._pictures,
        )
        # These come last, since a file gets its page when another links to it.
        for port in shown.ports:
            self._add_sources(port)
        folder.write()

    def _add_sources(self, port: PortRecord) -> None:
        sources, findings = self._links.sources[port.name], defaultdict(list)
        for anchor, group in self._shown.groups[port.name]:
            if (found := group.finding) and found.file and found.line:
                findings[sources.address(found.file, found.line)].append((anchor, group))
        shaders = {sources.address(name): name for name in {name for test in port.tests for name in test.shaders}}
        for page, source in sources.pages.items():
            own = {"source": source, "page": page, "findings": findings, "shader": shaders.get(page)}
            self._add(page, "source", (), (), tab=None, port=port, **own)
