"""Starts a port from one compute shader. Its declarations are read as text, so this is a draft."""

import keyword
import re
import shutil
from pathlib import Path

from harness.errors import InputError
from harness.maintain.drafting.new import scalar
from harness.store.files import inside
from harness.text import read_text

_COMMENTS = re.compile(r"//[^\n]*|/\*.*?\*/", re.DOTALL)
_BLOCK = re.compile(
    r"(?:\w+\s+)*layout\s*\(([^()]*)\)[\w\s]*?\b(?:buffer|uniform)\s+(?:\w+\s+)*?(\w+)\s*\{([^{}]*)\}\s*(\w*)"
)
_STRUCT = re.compile(r"\bstruct\s+(\w+)\s*\{([^{}]*)\}")
_DECLARATOR = r"(\w+)\s*(?:\[([^\]]*)\])?"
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


def _members(text: str) -> list[tuple[str, str, str | None]]:
    """The type and name of each, and what stands in an array's brackets."""
    found = []
    for declaration in re.sub(r"layout\s*\([^()]*\)", "", text).split(";"):
        if parts := re.search(rf"(\w+)\s+((?:{_DECLARATOR}\s*,\s*)*{_DECLARATOR})\s*$", declaration):
            found += [(parts[1], each[1], each[2]) for each in re.finditer(_DECLARATOR, parts[2])]
    return found


def _values(members: str, size: str, structs: dict[str, str]) -> str:
    """A first value for each member of a block: the number of elements for an integer, else 1."""

    def repeated(value: str, count: str | None) -> str:
        return value if count is None else f"[{', '.join([value] * (int(count) if count.isdecimal() else 1))}]"

    pairs = []
    for kind, name, count in _members(members):
        value = size if kind in ("int", "uint") else "1"
        if kind in structs:
            value = _values(structs[kind], size, {other: text for other, text in structs.items() if other != kind})
        elif lanes := re.search(r"vec(\d)$", kind):
            value = repeated(value, lanes[1])
        elif matrix := re.search(r"mat(\d)(?:x(\d))?$", kind):
            value = repeated(repeated(value, matrix[2] or matrix[1]), matrix[1])
        pairs.append(f"{name}: {repeated(value, count)}")
    return "{" + ", ".join(pairs) + "}"


def _content(members: str, size: str, structs: dict[str, str]) -> tuple[str, bool]:
    """How a buffer is filled, and whether a shader that writes it can reach every element."""
    found = _members(members)
    if len(found) != 1 or found[0][2] is None:
        return f"members: {_values(members, size, structs)}", False
    kind, _, count = found[0]
    kinds = [each[0] for each in _members(structs[kind])] if kind in structs else [kind]
    lanes = [int(vector[1]) if (vector := re.search(r"vec(\d)$", each)) else 1 for each in kinds]
    padded = -(-sum(lanes) // 4) * 4 if max(lanes, default=1) > 2 else sum(lanes)
    length = count if count and count.isdecimal() else size
    return f"shape: {f'[{length}, {padded}]' if padded > 1 else length}", padded == sum(lanes)


def _case(module: str, text: str) -> tuple[str, str]:
    """The file of cases, and the Python beside it."""
    structs, blocks = dict(_STRUCT.findall(text)), list(_BLOCK.finditer(text))
    words = set(re.findall(r"\w+", " ".join(block[0] for block in blocks if "push_constant" not in block[1])))
    size = next(name for name in ("n", "size", f"n{len(text)}") if name not in words)
    keys = {"let": f"{{{size}: 256}}", "threads": size}
    buffers, renamed = {}, []
    for block in blocks:
        layout, block_name, members, instance = block.groups()
        if "push_constant" in layout:
            keys["push"] = _values(members, size, structs)
            continue
        name = instance or (found[0][1] if len(found := _members(members)) == 1 else block_name)
        if keyword.iskeyword(name) or name in ("np", "rng"):
            renamed.append(f"{name}: {name}_")
            name += "_"
        content, whole = _content(members, size, structs)
        read_only = re.search(r"\b(?:readonly|uniform)\b", block[0])
        buffers[name] = content, "in" if read_only else "out" if "writeonly" in block[0] and whole else "both"
    if renamed:
        keys["bind"] = "{" + ", ".join(renamed) + "}"
    if sized := re.search(r"local_size_x_id\s*=\s*(\d+)", text):
        keys["spec"] = f"{{{sized[1]}: 64}}"
    if not (writable := [name for name, (_, use) in buffers.items() if use != "in"]):
        raise InputError("the shader declares no buffer that it can write", "a kernel's test checks a storage buffer")
    arrays = [name for name in writable if buffers[name][0].startswith("shape")]
    outputs = [name for name in writable if buffers[name][1] == "out"] or (arrays or writable)[-1:]
    lines = ["cases:", f"  - name: {_identifier(module)}", f"    module: {scalar(module)}"]
    lines += [*(f"    {key}: {value}" for key, value in keys.items()), "    buffers:"]
    for name, (content, use) in buffers.items():
        filled = ", random: true" if use == "both" and name in arrays else ""
        lines.append(f"      {name}: {{{content}{f'{filled}, expect: expected_{name}' if name in outputs else ''}}}")
    lines.append("    tolerance: {relative: 1e-5, of_largest: 1e-6}\n")
    inputs = ", ".join(name for name, (_, use) in buffers.items() if use != "out")
    references = "".join(_REFERENCE.format(name=name, inputs=inputs) for name in outputs)
    return "\n".join(lines), f"import numpy as np\n{references}"


def write_shader_port(shader: Path, name: str, folder: Path) -> None:
    """The files that it includes are copied too, if they lie in or below its folder."""
    if shader.suffix == ".spv":
        raise InputError(f"{shader}: is a compiled module", "give the shader's GLSL source")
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
