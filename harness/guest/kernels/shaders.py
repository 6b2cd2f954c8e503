"""The module and the entry point of each stage of a step."""

import itertools
import os
from dataclasses import dataclass
from pathlib import Path

from ..module.binary import Module, read_module
from ..module.entries import entry_points
from ..module.interface import Interface
from ..module.linkage import Linkage
from ..module.reflect import reflect
from ..module.tables.grammar import ExecutionModel, StorageClass
from ..protocol.kernels import STAGE_KEYS, StepSpec
from .scope import CaseError, Scope, among

_KEYS = {stage: key for key, stage in STAGE_KEYS.items()}


@dataclass(frozen=True)
class Shader:
    name: str  # of its module, and of its entry point where there are several
    code: bytes
    module: Module
    interface: Interface

    def linkage(self) -> Linkage:
        chosen = (self.interface.stage, self.interface.entry)
        return Linkage(self.code, next(each for each in entry_points(self.code) if (each.stage, each.name) == chosen))


def load_shaders(spec: StepSpec, scope: Scope) -> dict[str, Shader]:
    """By the keys that name them."""
    shaders = {
        key: _load(key, scope.format(name, key), spec.entries.get(key), scope) for key, name in spec.modules.items()
    }
    for before, after in itertools.pairwise(shaders.values()):
        written = {at for each in before.linkage().located(StorageClass.Output) for at, _ in each.locations()}
        for each in (each for each in after.interface.inputs if each.location not in written):
            raise CaseError(
                f"{after.name} reads {each.name} (location {each.location}), which {before.name} does not put out"
            )
    return shaders


def _load(key: str, name: str, entry: str | None, scope: Scope) -> Shader:
    folder, stage = Path(os.environ["SPIRVDIR"]), STAGE_KEYS[key]
    if "/" in name or not (path := folder / f"{name}.spv").is_file():
        names = sorted(each.stem for each in folder.glob("*.spv"))
        raise CaseError(f'the SPIR-V phase made no module "{name}"; {among(name, names)}')
    declared = entry_points(code := path.read_bytes())
    fitting = [each.name for each in declared if each.stage == stage]
    if declared and not fitting:
        found = declared[0].stage
        advice = f"name it under `{_KEYS[found]}:`" if found in _KEYS else "a case cannot run that"
        raise CaseError(f"{key}: {name} is a {found} shader, not a {stage} shader; {advice}")
    if entry is not None:
        if (entry := scope.format(entry, "entry")) not in fitting:
            raise CaseError(f'{name} has no {stage} entry point "{entry}"; {among(entry, fitting)}')
    elif "main" in fitting:
        entry = "main"
    elif len(fitting) > 1:
        raise CaseError(f"{name} has the {stage} entry points {', '.join(fitting)}; choose one with `entry:`")
    interface = reflect(code, None, entry, stage)
    if interface.model in (ExecutionModel.TaskNV, ExecutionModel.MeshNV):
        raise CaseError(f"{name} is for VK_NV_mesh_shader; a case draws with VK_EXT_mesh_shader")
    return Shader(f"{name}:{interface.entry}" if len(declared) > 1 else name, code, read_module(code), interface)
