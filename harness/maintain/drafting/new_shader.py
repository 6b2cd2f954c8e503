"""Writes the files of a port that tests one shader."""

import re
import shutil
from pathlib import Path

from harness.errors import InputError, PortError
from harness.maintain.drafting.sections import scalar
from harness.maintain.drafting.shader_case import CaseDraft, covering_vertex_shader
from harness.spirv.languages import language_of, stage_of
from harness.store.files import inside
from harness.text import read_text

_COMMENTS = re.compile(r"//[^\n]*|/\*.*?\*/", re.DOTALL)
_INCLUDE = re.compile(r'^\s*#\s*include\s*"([^"\n]+)"', re.MULTILINE)
_IMPORT = re.compile(r"^\s*import\s+([\w.]+)\s*;", re.MULTILINE)
_OF_VULKAN_1_0 = ("vertex", "tess_control", "tess_evaluation", "geometry", "fragment", "compute")
_RECIPE = """name: {name}
version: 1.0
source:
  - path: src
spirv:
  install: share/{name}
  shaders:
{sets}tests:
  - name: shaders
    runner: shaders
"""
_KERNELS = """  - name: kernels
    runner: kernels
"""


def write_shader_port(shader: Path, name: str, folder: Path) -> bool:
    """Whether it got a case, as a compute or a fragment shader in GLSL does."""
    if shader.suffix == ".spv":
        raise InputError(f"{shader}: is a compiled module", "give the shader's source")
    texts, file = _with_includes(shader.resolve()), re.sub(r"[^\w.+-]", "_", shader.name)
    try:
        language = language_of(file)
    except PortError:
        hint = "rename it to end in .comp, .frag or another stage of GLSL, or in .hlsl, .slang, .wgsl or .spvasm"
        raise InputError(f"{shader}: its name does not tell its language", hint) from None
    text, stage, sets = "\n".join(texts.values()), stage_of(file, language), f"    - sources: {scalar(file)}\n"
    if language == "glsl" and not stage:
        if "local_size_" not in text:
            raise InputError(f"{shader}: its name does not tell its stage", "rename it to end in .frag, for example")
        stage, sets = "compute", sets + "      stage: compute\n"
    files, module = {}, Path(file).stem
    if has_case := language == "glsl" and stage in ("compute", "fragment"):
        cover = None if stage == "compute" else "cover" if module != "cover" else "triangle"
        draft = CaseDraft(module, text, cover)
        files = {"tests/cases.yaml": draft.cases(), "tests/cases.py": draft.references()}
        if cover:
            files[f"src/{cover}.vert"], sets = covering_vertex_shader(text), sets + f"    - sources: {cover}.vert\n"
    if stage and stage not in _OF_VULKAN_1_0:
        sets += "      target: vulkan1.2\n"
    files["recipe.yaml"] = _RECIPE.format(name=name, sets=sets) + _KERNELS * has_case
    first = next(iter(texts))
    for path in texts:
        target = folder / "src" / (file if path == first else path.relative_to(first.parent))
        target.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(path, target)
    for place, content in files.items():
        (folder / place).parent.mkdir(exist_ok=True)
        (folder / place).write_text(content, encoding="utf-8")
    return has_case


def _with_includes(shader: Path) -> dict[Path, str]:
    """Its text, and that of the files that it includes, if they lie in or below its folder."""
    pending, texts = [shader], {}
    for path in pending:
        if path not in texts:
            texts[path] = _COMMENTS.sub("", read_text(path))
            imported = [name.replace(".", "/") + ".slang" for name in _IMPORT.findall(texts[path])]
            names = [*_INCLUDE.findall(texts[path]), *imported, *(name.replace("_", "-") for name in imported)]
            named = (str((path.parent / name).relative_to(shader.parent)) for name in names if name[0] != "/")
            pending += [found for name in named if (found := inside(shader.parent, name)) and found.is_file()]
    return texts
