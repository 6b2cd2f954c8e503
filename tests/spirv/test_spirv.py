import json
import os
import subprocess
import sys
from pathlib import Path

from harness.jail.guest import MAX_LINE
from harness.spirv.compiler import compiler_files
from tests.support.tree import STAGE_OUT, TOP, write

SHADER = '// a comment\n#version 450\n#include "{include}"\nlayout(binding = 0) buffer B {{ T v[]; }};\nvoid main() {{ v[0] = T(SIZE + ONE); }}\n'
RECIPE = """
spirv:
  pre: cp "$FILESDIR/preamble" .
  install: share/a
  shaders:
    - sources: "*.comp"
      include: inc
      preamble: preamble
      variants: {single: {}, half: {HALF: 1}}
      matrix: {SIZE: [1, 2]}
      files:
        - {match: b.comp, variants: half, when: {SIZE: 2}, exclude: too large}
tests: [{name: shaders, runner: shaders}]
"""
FILES = {
    "files/preamble": "#if HALF\n#extension GL_EXT_shader_explicit_arithmetic_types : require\n#define T float16_t\n#else\n#define T float\n#endif\n",
    "src/a.comp": SHADER.format(include="a.h"),
    "src/b.comp": SHADER.format(include="b.h"),
    "src/inc/a.h": "#define ONE 1\n",
    "src/inc/b.h": "#define ONE 1\n",
}


def test_modules_are_listed_cached_by_content_and_compiled_by_each_driver(tree, engine):
    folder = tree.add("demo/a", RECIPE, files=FILES)
    result = tree.build("demo/a", "--driver=swiftshader")
    manifest = json.loads((result.folder / result.port()["spirv"]["manifest"]).read_text())
    assert result.port()["spirv"]["modules"] == len(result.port()["package"]["files"]) == 7
    assert manifest["excluded"] == [{"source": "b.comp", "variant": "half,SIZE=2", "reason": "too large"}]
    assert (
        "StorageBuffer16BitAccess"
        in next(m for m in manifest["modules"] if m["name"] == "a.half,SIZE=1")["capabilities"]
    )
    assert result.test("a.single,SIZE=2")["status"] == "Pass"
    assert "the driver lacks" in result.test("a.half,SIZE=1")["message"]
    write(folder, {"src/inc/b.h": "#define ONE 3\n"})
    assert "3 modules compiled, 4 from the cache" in tree.build("demo/a", "--no-test").log()


def test_an_error_names_the_original_line_and_the_variant(tree):
    broken = FILES["src/a.comp"] + "#if HALF\nint x = absent;\n#endif\n"
    tree.add("demo/a", RECIPE, files=FILES | {"src/a.comp": broken})
    failure = tree.build("demo/a", code=1).port()["failure"]
    assert (failure["phase"], failure["kind"]) == ("spirv", "glsl-error")
    assert failure["message"] == "a.comp:7: error: 'absent' : undeclared identifier [variant half,SIZE=1]"


def test_a_demanded_error_must_happen(tree):
    tree.add("demo/a", RECIPE.replace("exclude: too large", "error: unsupported"), files=FILES)
    assert "must not compile" in tree.build("demo/a", code=1).port()["failure"]["message"]


def test_collected_modules_are_validated(tree):
    recipe = """
    spirv: {shaders: [{sources: a.comp}], collect: "made/*.spv"}
    build: {script: 'mkdir made; cat $SPIRVDIR/a.spv > made/b.spv'}
    """
    tree.add("demo/a", recipe, files={"src/a.comp": "#version 450\nvoid main() {}\n"})
    assert tree.build("demo/a").port()["spirv"]["modules"] == 2
    tree.edit("recipes/demo/a/recipe.yaml", "cat ", "head -c -4 ")
    assert "made/b.spv: error: invalid SPIR-V" in tree.build("demo/a", code=1).port()["failure"]["message"]
    tree.edit("recipes/demo/a/recipe.yaml", "collect:", "collect_exclude: {b.spv: it is cut}, collect:")
    assert "Left out: made/b.spv : it is cut" in tree.build("demo/a").log()


def test_the_order_of_a_matrix_is_an_input_and_survives_in_the_package(tree):
    tree.add("demo/a", RECIPE.replace("{SIZE: [1, 2]}", "{A: [0], SIZE: [1, 2]}"), files=FILES)
    tree.build("demo/a", "--no-test")
    tree.edit("recipes/demo/a/recipe.yaml", "{A: [0], SIZE: [1, 2]}", "{SIZE: [1, 2], A: [0]}")
    swapped = tree.build("demo/a", "--no-test")
    assert swapped.port()["reason"] == "recipe spirv changed"
    assert any("a.half,SIZE=1,A=0" in str(file) for file in swapped.port()["package"]["files"])
    assert tree.run("reproduce", swapped.package(), "--json").json["ports"][0]["result"] == "identical"


def test_a_result_that_never_arrives_fails_the_phase(tree):
    """So many warnings make the result longer than any line that the host reads."""
    noise = f"#extension GL_{'x' * 900} : warn\n" * (MAX_LINE // 900)
    shaders = {"src/a.comp": "#version 450\nvoid main() {}\n", "src/b.comp": f"#version 450\n{noise}no shader\n"}
    tree.add("demo/a", "spirv: {shaders: [{sources: '*.comp'}]}", files=shaders)
    result = tree.build("demo/a", code=1)
    assert result.port()["failure"]["phase"] == "spirv"
    assert "b.comp: error: no result arrived from the shader compiler" in result.log()


def test_the_modules_have_the_same_modes_under_any_umask(tree):
    recipe = """
    spirv: {shaders: [{sources: a.comp}]}
    build: {script: 'stat -c %a $SPIRVDIR/* > out'}
    """
    tree.add("demo/a", recipe, STAGE_OUT, files={"src/a.comp": "#version 450\nvoid main() {}\n"})
    assert tree.build("demo/a", umask=0o077).installed("share/a/out").split() == ["644", "644"]


def test_the_key_of_cached_modules_covers_all_code_that_the_compiler_runs():
    script = """
import ctypes, pkgutil, sys
from unittest.mock import Mock
ctypes.CDLL, ctypes.CFUNCTYPE = Mock(), Mock()  # this machine need not have the compilers' libraries
import guest.spirv
for found in pkgutil.walk_packages(guest.spirv.__path__, "guest.spirv."):
    __import__(found.name)
print(*(module.__file__ for name, module in sys.modules.items() if name.startswith("guest.")), sep="\\n")
"""
    variables = os.environ | {"PYTHONPATH": str(TOP / "harness")}
    said = subprocess.run([sys.executable, "-P", "-c", script], env=variables, capture_output=True, check=True).stdout
    run = {path for path in map(Path, said.decode().splitlines()) if path.name != "__init__.py"}
    assert {"glsl.py", "binary.py", "wire.py"} <= {path.name for path in run}
    assert run <= set(compiler_files())
