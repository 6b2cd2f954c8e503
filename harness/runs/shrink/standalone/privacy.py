"""The program and the report are meant for strangers, so their words hold no password and no folder of this machine."""

import re

from harness.credentials import without_credentials

_FOLDERS = re.compile(r"""(?<![\w.:/)\]*-])(?:file://|~)?/(?:[^/\s'"`,;:()*][^/\n'"`,;:()*]*(?<! )/)+(?=\S)""")
_DEBUG = re.compile(r"\s*(?:%\S+ = )?Op(?:String|Source\w*|ModuleProcessed|Line|NoLine)\b")
_INSTRUCTION = re.compile(r'(?:"(?:\\.|[^"\\])*"|[^\n])+', re.DOTALL)  # a string may run over many lines


def shareable(text: str) -> str:
    """Of an absolute path, only the last name stays."""
    return _FOLDERS.sub("", without_credentials(text))


def shareable_source(text: str) -> list[str]:
    """Only in comments and strings, where a slash does not divide."""
    return re.sub(r'(?<=//).*|"[^"\n]*"', lambda found: shareable(found[0]), text).strip("\n").splitlines()


def shareable_disassembly(text: str) -> list[str]:
    """Without the debug information, which has paths, and often the whole source."""
    return [line for line in _INSTRUCTION.findall(text) if not _DEBUG.match(line)]
