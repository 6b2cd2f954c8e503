"""Which shaders a changed file is a part of, and when that cannot be known."""

from types import SimpleNamespace

import pytest

from harness.store.records import Exclusion, Manifest, Module
from harness.suites.affected.listings import listing_of
from harness.suites.affected.shaders import Source, Unknown
from tests.support.results import port_of
from tests.support.tree import write

RECIPE = 'spirv: {shaders: [{sources: "*.comp"}]}'
FILES = {"a.comp": '#include "lib/x.glsl"', "b.comp": "", "lib/x.glsl": "", "main.c": 'load("a.comp");'}


@pytest.fixture
def source(plain_tree, tmp_path):
    def make(more=(), recipe=RECIPE, modules=("a.comp", "b.comp"), excluded=(), built=(), own=(), links=()):
        port, tree = port_of(plain_tree, recipe), tmp_path / "work"
        write(port.folder, dict(own))
        write(tree / "src", FILES | dict(more))
        for name, target in dict(links).items():
            (tree / "src" / name).symlink_to(target)
        listing = listing_of(tree)
        write(tree / "src", dict(built))
        manifest = Manifest(
            modules=tuple(Module(name=name, source=name, variant="", sha256="", size=1) for name in modules),
            excluded=tuple(Exclusion(source=name, variant="", reason="") for name in excluded),
        )
        return Source(SimpleNamespace(port=port, manifest=manifest, tree=lambda: tree), listing)

    return make


@pytest.mark.parametrize(
    ("text", "changed"),
    [
        ('#ifdef NEVER\n#include "../lib/x.glsl"\n#endif', "lib/x.glsl"),
        ("#  include <X.GLSL>", "lib/x.glsl"),
        ('#include "lib\\x.glsl"', "lib/x.glsl"),
        ('#include "y.h"', "lib/x.glsl"),
        ("#include CHOSEN", "lib/x.glsl"),
        ('#include "a.comp"', "a.comp"),
        ("import lib.my_math;", "lib/my-math.slang"),
        ('#include "lib/x.glsl"'.encode("utf-16"), "lib/x.glsl"),
    ],
)
def test_a_shader_changes_with_whatever_its_text_includes(source, text, changed):
    more = {"b.comp": text, "lib/my-math.slang": ""} | ({"y.h": '#include "x.glsl"'} if "y.h" in str(text) else {})
    assert "b.comp" in source(more).reached_by([changed], ())


def test_other_shaders_are_not_reached(source):
    found = source()
    assert found.reached_by(["lib/x.glsl"], ()) == {"lib/x.glsl", "a.comp"}
    assert found.reached_by(["b.comp"], ()) == {"b.comp"}


def test_a_link_is_the_file_that_it_leads_to(source):
    found = source(modules=("a.comp", "b.comp", "c.comp"), links={"c.comp": "b.comp"})
    assert found.reached_by(["b.comp"], ()) == {"b.comp", "c.comp"}


def test_a_preamble_is_a_part_of_every_shader(source):
    recipe = 'spirv: {pre: make first.txt, shaders: [{sources: "*.comp", preamble: first.txt}]}'
    found = source({"y.glsl": ""}, recipe, built={"first.txt": '#include "y.glsl"'})
    assert {"a.comp", "b.comp"} <= found.reached_by(["y.glsl"], ())


def test_a_generated_shader_may_be_made_of_any(source):
    found = source(modules=("a.comp", "b.comp", "made.comp"), built={"made.comp": ""})
    assert found.reached_by(["b.comp"], ()) == {"b.comp", "made.comp"}


def test_modules_of_the_projects_own_build_are_found_by_their_names(source):
    found = source(modules=("spv/a.comp.spv", "a_fp16.spv", "ab.spv", "b.spv"))
    assert found.reached_by(["lib/x.glsl"], ()) == {"lib/x.glsl", "a.comp", "spv/a.comp.spv", "a_fp16.spv"}


def test_a_shader_that_no_recipe_lists_is_known_by_its_debug_information(source):
    found, seen = source(recipe="", modules=()), ["/construction/demo/a/src/a.comp", "b.comp"]
    reached = found.reached_by(["lib/x.glsl"], seen)
    assert [found.is_among(name, reached) for name in seen] == [True, False]
    assert [found.is_known(name) for name in (*seen, "sha256:12", "other.comp", "main.c")] == [True] * 2 + [False] * 3


@pytest.mark.parametrize(
    ("changed", "setting", "why"),
    [
        ("lib/x.glsl", {"more": {"main.c": '#include "x.glsl"'}}, "main.c includes it, which is no shader"),
        ("lib/x.glsl", {"more": {"main.c": '"#include \\"x.glsl\\""'}}, "main.c includes it"),
        ("lib/x.glsl", {"own": {"tests/t.cpp": '#include "x.glsl"'}}, "/port/tests/t.cpp includes it"),
        ("lib/x.glsl", {"more": {"host.h": '#include "x.glsl"'}}, "it is not known what uses host.h"),
        ("lib/x.glsl", {"more": {"piece.glsl": '#include "x.glsl"'}}, "it is not known what uses piece.glsl"),
        ("y.h", {"more": {"y.h": "", "b.comp": '#include "y.h"', "Makefile": "cc -include y.h"}}, "Makefile names"),
        ("y.h", {"more": {"y.h": ""}}, "y.h changed, which no known shader is made of"),
        ("piece.comp", {"more": {"piece.comp": ""}, "excluded": ["piece.comp"]}, "no known shader is made of"),
        ("piece.glsl", {"more": {"piece.glsl": "", "b.comp": "#include ANY"}}, "no known shader is made of"),
        ("b.comp", {"recipe": 'spirv: {pre: cat b.comp > c.glsl, shaders: [{sources: "*"}]}'}, "`spirv.pre` may"),
        ("b.comp", {"built": {"a.comp": "with its includes put in"}}, "the build changes or removes a.comp"),
    ],
)
def test_a_file_that_may_have_another_use_is_not_understood(source, changed, setting, why):
    with pytest.raises(Unknown, match=why):
        source(**setting).reached_by([changed], ())
