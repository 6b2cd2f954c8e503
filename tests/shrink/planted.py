"""Small `kernels` ports with a planted fault, and reading what `harness shrink` makes of them."""

import yaml

from harness.jail.headers import compiler_of
from tests.support.standalone import STRICT
from tests.support.tree import Tree

ORIGIN, CASE = "demo/planted", "recipes/shrunk/case"
HEAD = """#version 450
layout(local_size_x = 16) in;
layout(binding = 0) readonly buffer X { float x[]; };
layout(binding = 1) writeonly buffer Y { float y[]; };
"""


def each(expression, head=HEAD):
    """A shader that stores this for each of its invocations."""
    return f"{head}void main()\n{{\n    uint i = gl_GlobalInvocationID.x;\n    y[i] = {expression};\n}}\n"


def plant(tree, shaders, case, drivers="[lavapipe]", suite="", others=()):
    recipe = f"""
        spirv: {{shaders: [{{sources: "*.comp", target: vulkan1.2}}]}}
        drivers: {drivers}
        tests: [{{name: gpu, runner: kernels, checks: [], {suite}}}]
    """
    files = {f"src/{name}.comp": text for name, text in shaders.items()}
    tree.add(
        ORIGIN, recipe, files=files | {"tests/cases.yaml": yaml.safe_dump({"cases": [{"name": "it", **case}, *others]})}
    )


def chain(*modules, expect, x=None, **more):
    """A case in which each module's y is the next one's x."""
    names = ["a", *(f"t{number}" for number in range(len(modules) - 1)), "z"]
    steps = [
        {"module": module, "threads": 64, "bind": {"x": names[at], "y": names[at + 1]}}
        for at, module in enumerate(modules)
    ]
    buffers = {name: {"shape": 64, "scratch": True} for name in names[1:-1]}
    buffers |= {"a": x or {"shape": 64, "random": [0.5, 2]}, "z": {"expect": expect}}
    return {"steps": steps, "buffers": buffers, "tolerance": {"relative": 1e-5}, **more}


def break_build(tree, name, old, new):
    """A good run, and then a bad one."""
    tree.build(ORIGIN)
    tree.edit(f"recipes/{ORIGIN}/{name}", old, new)
    tree.build(ORIGIN, code=1)


def shrink(tree, *words, code=0):
    """The answer, and the tree that was written."""
    out = tree.path.parent / "the case"
    answer = tree.run("shrink", "latest", "-k", "gpu/it", "-o", out, "--json", *words, code=code).json
    return answer, Tree(out, tree.env) if out.exists() else None


def case_of(written):
    return yaml.safe_load((written.path / CASE / "tests/cases.yaml").read_text())["cases"][0]


def assembly_of(written):
    (source,) = (written.path / CASE / "src").iterdir()
    return source.read_text()


def program_of(lab, written):
    """The folder in which the written program was compiled."""
    text = (written.path / "repro.c").read_text()
    return lab.made(compiler_of(lab.jail), "repro.c", text, f"gcc {STRICT} repro.c -lvulkan -lm")
