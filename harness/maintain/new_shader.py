"""Starts a port from one compute shader. Its declarations are read as text, so this is a draft."""

import re
import shutil
from pathlib import Path

from harness.errors import InputError
from harness.maintain.new import scalar
from harness.store.files import inside
from harness.text import read_text

_COMMENTS = re.compile(r"//[^\n]*|/\*.*?\*/", re.DOTALL)
_BLOCK = re.compile(r"layout\s*\(([^()]*)\)([\w\s]*?)\b(?:buffer|uniform)\s+(?:\w+\s+)*?(\w+)\s*\{([^{}]*)\}\s*(\w*)")
_INCLUDE = re.compile(r'^\s*#\s*include\s*"([^"\n]+)"', re.MULTILINE)
_RECIPE = """name: {name}
version: 1.0
source:
  - path: src
spirv:
  install: share/{name}
  shaders:
    - sources: {file}
tests:
  - name: shaders
    runner: shaders
  - name: kernels
    runner: kernels
"""
_REFERENCE = '''

def expected_{name}({inputs}):
    """What the shader must leave in {name}, as a NumPy array."""
    raise NotImplementedError("say in this function what {name} must hold")
'''


def _identifier(text: str) -> str:
    return re.sub(r"\W", "_", text, flags=re.ASCII)


def _values(members: str) -> str:
    """A first value for each member of a block: the number of elements for an integer, else 1."""
    pairs = []
    for kind, names in re.findall(r"(\w+)\s+(\w+(?:\s*,\s*\w+)*)\s*;", members):
        one = "n" if kind in ("int", "uint") else "1"
        value = f"[{', '.join([one] * int(kind[-1]))}]" if re.search(r"vec\d$", kind) else one
        pairs += [f"{name.strip()}: {value}" for name in names.split(",")]
    return "{" + ", ".join(pairs) + "}"


def _case(module: str, text: str) -> tuple[str, str]:
    """The file of cases, and the Python beside it."""
    push, buffers = "", {}
    for block in _BLOCK.finditer(text):
        layout, qualifiers, block_name, members, instance = block.groups()
        names = re.findall(r"(\w+)\s*(?:\[[^\]]*\])?\s*[;,]", members)
        if "push_constant" in layout:
            push = f"    push: {_values(members)}\n"
            continue
        name = instance or (names[0] if len(names) == 1 else block_name)
        lanes = re.search(r"vec(\d)\s", members)
        content = f"shape: {f'[n, {lanes[1]}]' if lanes else 'n'}" if "[" in members else f"members: {_values(members)}"
        read_only = "readonly" in block[0] or re.search(r"\buniform\b", block[0])
        buffers[name] = content, "in" if read_only else "out" if "writeonly" in qualifiers + block[0] else "both"
    if not (writable := [name for name, (_, use) in buffers.items() if use != "in"]):
        raise InputError("the shader declares no buffer that it can write", "a kernel's test checks a storage buffer")
    outputs = [name for name in writable if buffers[name][1] == "out"] or writable[-1:]
    lines = []
    for name, (content, use) in buffers.items():
        filled = ", random: true" if use == "both" and content.startswith("shape") else ""
        lines.append(f"      {name}: {{{content}{f'{filled}, expect: expected_{name}' if name in outputs else ''}}}\n")
    inputs = ", ".join(name for name, (_, use) in buffers.items() if use != "out")
    case = (
        f"cases:\n  - name: {_identifier(module)}\n    module: {scalar(module)}\n    let: {{n: 256}}\n    threads: n\n"
    )
    case += f"{push}    buffers:\n{''.join(lines)}    tolerance: {{absolute: 1e-6, relative: 1e-5}}\n"
    return case, "import numpy as np\n" + "".join(_REFERENCE.format(name=name, inputs=inputs) for name in outputs)


def write_shader_port(shader: Path, name: str, folder: Path) -> None:
    """The files that it includes are copied too, if they lie in or below its folder."""
    pending, texts = [shader.resolve()], {}
    for path in pending:
        if path not in texts:
            texts[path] = _COMMENTS.sub("", read_text(path))
            named = (
                str((path.parent / name).relative_to(pending[0].parent))
                for name in _INCLUDE.findall(texts[path])
                if name[0] != "/"
            )
            pending += [found for name in named if (found := inside(pending[0].parent, name)) and found.is_file()]
    file = re.sub(r"[^\w.+-]", "_", shader.name)
    case, reference = _case(Path(file).stem, "\n".join(texts.values()))
    for path in texts:
        target = folder / "src" / (file if path == pending[0] else path.relative_to(pending[0].parent))
        target.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(path, target)
    (folder / "tests").mkdir()
    (folder / "tests/cases.yaml").write_text(case, encoding="utf-8")
    (folder / "tests/cases.py").write_text(reference, encoding="utf-8")
    (folder / "recipe.yaml").write_text(_RECIPE.format(name=name, file=scalar(file)), encoding="utf-8")
