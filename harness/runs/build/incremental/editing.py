"""Takes an edited port through configure, spirv and build: in the kept tree if that is surely right, else afresh."""

import dataclasses
import functools
import os
import stat
from pathlib import Path

from harness.errors import HarnessError
from harness.inputs.changes import changes
from harness.phases.compile.build import run_build_step
from harness.phases.compile.spirv import collect_modules
from harness.phases.context import WORK, Context
from harness.phases.result import PhaseResult
from harness.phases.table import Phase
from harness.phases.tracing import LOG, Trace, tracer_library
from harness.recipe import places
from harness.runs.build.incremental.graph import Graph, after_build, stale_after
from harness.runs.build.incremental.kept import Listing, Making, find_kept, keep, listing_of
from harness.runs.build.incremental.notes import Afresh, Notes, read_notes, shown
from harness.runs.build.incremental.update import changed_since, stamps_of, update
from harness.store.files import copy_tree, file_digest, make_folder, remove_tree, tree_digest
from harness.store.inputs import Input
from harness.text import some

_TOOLS = {"make", "ninja-build"}
_PHASES = ("setup", "extract", "configure", "spirv", "build")


class Editing:
    """`afresh` is the reason, where an attempt in the kept tree has been given up."""

    def __init__(self, afresh: str = "") -> None:
        self.afresh = afresh
        self.edited: list[str] = []  # since the kept tree was built
        self.kept: Making | None = None  # if that tree is the one in use
        self._library: Path | None = None  # the tracer, if this build is followed
        self._source: Listing = {}
        self._modules: Listing = {}
        self._times: dict[str, int] = {}  # those that the edited files have in a fresh tree

    @property
    def remark(self) -> str:
        """For the record, after the reason for the build."""
        if self.kept:
            return f"incremental, for {some(list(map(shown, self.edited)), 4)}" if self.edited else "incremental"
        return f"built afresh, since {self.afresh}" if self.afresh else ""

    def run(self, phase: Phase, context: Context) -> PhaseResult:
        """Raises Afresh if the kept tree turns out not to serve."""
        if phase.name == "configure":
            self._begin(context)
            if self.kept:
                context.log.line(f"===>  The tree of run {self.kept.run} is configured, and is brought up to date")
                return PhaseResult(incremental=True)
            if self.afresh:
                context.log.line(f"===>  Building afresh, since {self.afresh}")
        if self._library is None or phase.name not in ("configure", "spirv", "build"):
            return phase.run(context)
        if phase.name != "build":
            result = phase.run(self._traced(context, "configure"))
            self._modules = listing_of(context.modules)
            return result
        if self.kept:
            self._update(context, self.kept)
        else:
            self._build(context)
        return collect_modules(context)

    def _begin(self, context: Context) -> None:
        root, cache, settings = context.resolution.root, context.jail.cache, context.settings
        if not _TOOLS & {package.name for package in root.everything}:
            self.afresh = "the build uses neither make nor ninja"
            return
        try:
            self._library = tracer_library(context.jail, root, context.log.line)
        except HarnessError as error:  # as without a network: the build itself can do without
            self.afresh = error.message
            return
        self._source = listing_of(context.state / WORK)
        if self.afresh or settings.force or not settings.ccache or not (found := find_kept(cache, context.port)):
            return
        kept, folder = found
        try:
            self._adopt(context, kept, folder / WORK)
        except Afresh as reason:
            self.afresh = str(reason)
        finally:
            cache.claims.release(folder.name)

    def _adopt(self, context: Context, kept: Making, tree: Path) -> None:
        """Put a copy of the kept tree, with the edited files, in the place of the fresh one."""
        if different := changes(kept.inputs, _lasting_inputs(context)):
            raise Afresh(f"more than the source differs from the kept tree's ({different[0]})")
        if kept.unfit:
            raise Afresh(kept.unfit)
        edited = _edited(kept.source, self._source)
        if wraps := [name for name in edited if name.endswith(".wrap") or "subprojects/packagefiles/" in name]:
            raise Afresh(f"configuring depends on {shown(wraps[0])}")
        stale_after(kept.graph, set(edited))
        present = stamps_of(tree)
        for name in edited:
            if name not in present or file_digest(tree / name) != kept.source[name][1]:
                raise Afresh(f"the build changes or removes {shown(name)}")
        fresh, copy = context.state / WORK, context.scratch / "kept"
        copy_tree(tree, copy)
        for name in edited:
            self._times[name] = (fresh / name).stat().st_mtime_ns
            (copy / name).parent.chmod((copy / name).parent.stat().st_mode | stat.S_IRWXU)
            os.replace(fresh / name, copy / name)
            os.utime(copy / name)  # for what make and ninja know and the tracer could not see
        remove_tree(fresh)
        copy.rename(fresh)
        self.kept, self.edited = kept, edited

    def _traced(self, context: Context, name: str) -> Context:
        assert self._library
        make_folder(notes := context.scratch / f"trace-{name}")
        if not os.path.lexists(notes / LOG):
            (notes / LOG).touch()
        return dataclasses.replace(context, trace=Trace(self._library, notes), configured=self.kept is not None)

    def _notes(self, context: Context, name: str) -> Notes:
        return read_notes(context.scratch / f"trace-{name}" / LOG, places.work_dir(context.port))

    def _build(self, context: Context) -> None:
        before = stamps_of(work := context.state / WORK)
        run_build_step(self._traced(context, "build"))
        try:
            configuring = self._notes(context, "configure").everything
            graph = Graph(configured=frozenset[str]().union(*configuring).intersection(self._source))
            notes, changed = self._notes(context, "build"), changed_since(before, stamps_of(work))
            self._keep(context, after_build(graph, notes, before.keys(), changed, updating=False))
        except Afresh as reason:
            context.log.line(f"=> The next build starts afresh too, since {reason}")
            self._keep(context, Graph(), unfit=str(reason))

    def _update(self, context: Context, kept: Making) -> None:
        work, modules = context.state / WORK, _edited(kept.modules, self._modules)
        for name in self._modules.keys() - modules:  # they are written anew each time, and make must not mind
            os.utime(context.modules / name, (context.port.epoch, context.port.epoch), follow_symlinks=False)
        notes = functools.cache(lambda: self._notes(context, "build"))

        def build() -> None:
            notes.cache_clear()
            remove_tree(context.scratch / "trace-build")
            run_build_step(self._traced(context, "build"))

        edited = {*self.edited, *(f"{places.MODULES}/{name}" for name in modules)}
        graph = update(work, kept.graph, edited, build, notes)
        for name in self._times.keys() & stamps_of(work).keys():
            os.utime(work / name, ns=(self._times[name], self._times[name]))
        self._keep(context, graph)

    def _keep(self, context: Context, graph: Graph, unfit: str = "") -> None:
        making = Making(context.plan.run_id, _lasting_inputs(context), self._source, self._modules, graph, unfit)
        keep(context.jail.cache, context.port, making, context.state / WORK)


def _lasting_inputs(context: Context) -> tuple[Input, ...]:
    """All that can change the build, but for what shows in the files of the patched source."""
    inputs = (item for phase in _PHASES for item in context.resolution.inputs.by_phase[phase])
    files = Input("file", "files/", tree_digest(context.files.folder / "files"))
    return (*(item for item in inputs if item.kind not in ("source", "file")), files)


def _edited(old: Listing, new: Listing) -> list[str]:
    """The files with other content. What a build makes of a file's presence, as through a glob, cannot be seen."""
    edited = sorted(name for name in old.keys() | new.keys() if old.get(name) != new.get(name))
    for name in edited:
        if name not in old or name not in new:
            raise Afresh(f"{shown(name)} is {'new' if name in new else 'gone'}")
        if old[name][0] != new[name][0] or not stat.S_ISREG(new[name][0]):
            raise Afresh(f"{shown(name)} has another mode, or is another link")
    return edited
