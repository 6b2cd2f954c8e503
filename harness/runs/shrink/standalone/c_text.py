"""Writes C. Text from shaders and tests gets into the program only through the first three functions."""

import re
from collections import Counter
from dataclasses import dataclass, field

from harness.runs.shrink.standalone.fault import CannotWrite

WIDTH = 120
_STRING = r'"(?:\\.|[^"\\\n])*"'
_NOT_CODE = re.compile(rf"//.*|{_STRING}")
_ARGUMENT = re.compile(rf"(?:{_STRING}|[^,])+,?")
# A function with the comments and the macros right above it. It is on one line, or ends with a brace in column 1.
_FUNCTION = re.compile(r"(?m)^(?:(?://|#define).*\n)*static [^=;(\n]*?(\w+)\((?:.*\}\n|(?:.*\n)+?\}\n)\n*")


def comment(text: str) -> str:
    """One line in ASCII. A backslash at its end, also as a trigraph, would take in the next line."""
    plain = re.sub(r"[^ -~]", lambda found: found[0].encode("unicode_escape").decode(), text.expandtabs(4))
    plain = re.sub(r"\?(?=\?)", "? ", plain).rstrip()
    return f"// {plain}{' .' * plain.endswith(chr(92))}".rstrip()


def string(text: str) -> str:
    data = text.encode(errors="replace")
    return '"' + "".join(chr(b) if 32 <= b < 127 and chr(b) not in '"\\?' else f"\\{b:03o}" for b in data) + '"'


def enumerant(kind: str, name: str) -> str:
    if not re.fullmatch(r"[A-Z0-9_x]+", name):
        raise CannotWrite(f"{name!r} is no VK_{kind} of Vulkan")
    return f"VK_{kind}_{name}"


def braces(*values: object) -> str:
    return "{" + ", ".join(map(str, values)) + "}"


def structure(type: str, **members: object) -> str:
    """A compound literal. Members that are 0 or empty need no mention."""
    return f"({type})" + braces(*(f".{name} = {value}" for name, value in members.items() if value))


def wrapped(statement: str) -> list[str]:
    """Its lines inside a function."""
    if not statement or statement.startswith("//"):
        return [f"    {statement}".rstrip()]
    lines = ["    "]
    for part in _ARGUMENT.findall(statement):
        if lines[-1].strip() and len(lines[-1] + part) > WIDTH:
            lines.append(" " * 7)
        lines[-1] += part
    return lines


def without_unused(library: str, user: str) -> str:
    """Leaves out each function of the library that the user's code does not reach."""
    functions = {found[1]: found[0] for found in _FUNCTION.finditer(library)}
    callers = {name: name for name in functions}
    callers |= {macro: name for name, text in functions.items() for macro in re.findall(r"#define (\w+)", text)}
    used, pending = set[str](), [user]
    while pending:
        found = {callers[word] for word in re.findall(r"\w+", _NOT_CODE.sub("", pending.pop())) if word in callers}
        pending += (functions[name] for name in found - used)
        used |= found
    return _FUNCTION.sub(lambda found: found[0] * (found[1] in used), library)


@dataclass
class Names:
    """Each variable is `<role>_<stem>`. No name in `c/` begins with one of the roles."""

    _taken: Counter[str] = field(default_factory=Counter)

    def stem(self, text: str) -> str:
        plain = "_".join(re.findall(r"[A-Za-z0-9]+", text))[:40].strip("_") or "unnamed"
        self._taken[plain] += 1
        return plain if self._taken[plain] == 1 else f"{plain}__{self._taken[plain]}"
