"""A meson project."""

import re

from harness.maintain.drafting.survey.model import SourceTree, Survey, Wanted, makes_modules

_COMMENTS = re.compile(r"('(?:\\.|[^'\\\n])*+')|#[^\n]*")
_LOOKS_FOR = re.compile(r"\b(dependency|find_program)\s*\(\s*\[?\s*'([\w+.-]+)'((?:[^()]|\([^()]{0,200}\)){0,400})")
_SWITCH = re.compile(
    r"^\s*option\s*\(\s*'((?:build|enable|with)?[-_]?(tests?|vulkan))'(?:'[^']*'|[^)'])*?value\s*:\s*(false|'disabled')",
    re.MULTILINE,
)


def survey_meson(tree: SourceTree) -> Survey:
    def code(text: str) -> str:
        return _COMMENTS.sub(lambda found: found[1] or "", text)

    text = code(tree.texts(r"(?:.*/)?meson\.build"))
    survey = Survey(uses="meson", compiles_shaders=makes_modules(text))
    if project := re.search(r"\bproject\s*\(\s*'([^']+)'([^()]*)", code(tree.text("meson.build"))):
        version = re.search(r"(?<!_)version\s*:\s*'([^']+)'", project[2])
        survey.name, survey.version = project[1], version[1] if version else ""
    survey.packages = ["g++"] if "'cpp'" in text else ["gcc", "libc6-dev"]
    for function, name, rest in _LOOKS_FOR.findall(text):
        has_own_copy = "fallback" in rest or f"subprojects/{name}.wrap" in tree.names
        if not has_own_copy and not (function == "find_program" and tree.own(rf"(?:.*/)?{re.escape(name)}")):
            required = not re.search(r"required\s*:(?!\s*true)", rest)
            survey.wanted.append(Wanted("pkg-config" if function == "dependency" else "program", name, required))
    survey.runner = "meson" if re.search(r"^\s*test\s*\(", text, re.MULTILINE) else None
    for name, what, off in _SWITCH.findall(code(tree.texts(r"meson(?:\.options|_options\.txt)"))):
        reason = "Vulkan is off by default" if what == "vulkan" else "the tests are off by default"
        if what == "vulkan" or survey.runner:
            survey.args[f"-D{name}={'true' if off == 'false' else 'enabled'}"] = reason
    return survey
