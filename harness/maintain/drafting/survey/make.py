"""A project that is built with make, with or without autotools."""

import re

from harness.maintain.drafting.survey.model import SourceTree, Survey, Wanted, makes_modules

_ASKS = re.compile(r"pkg-?conf(?:ig)?\)?((?: +[\w+.-]+)+)|PKG_CHECK_MODULES\(\s*\[?\w+\]?\s*,\s*\[?([^\]),]+)")


def survey_make(tree: SourceTree, uses: str) -> Survey:
    text = re.sub(r"#[^\n]*", "", tree.texts(r"configure\.ac|(?:.*/)?(?:GNUmakefile|[Mm]akefile(?:\.am)?)"))
    survey = Survey(uses=uses, compiles_shaders=makes_modules(text))
    survey.packages = ["g++"] if tree.own(r".*\.(?:cpp|cc|cxx)") else ["gcc", "libc6-dev"]
    words = (word for found in _ASKS.findall(text) for word in "".join(found).split())
    survey.wanted = [Wanted("pkg-config", word) for word in words if re.fullmatch(r"[A-Za-z][\w+.-]*", word)]
    survey.wanted += [Wanted("program", tool) for tool in re.findall(r"\b(glslc|glslangValidator|spirv-opt)\b", text)]
    survey.wanted += [Wanted("cmake", "Vulkan")] * ("-lvulkan" in text)
    survey.runner = "make" if re.search(r"^(?:check|test)\s*:|^TESTS\s*\+?=", text, re.MULTILINE) else None
    return survey
