"""What a program wanted of a network that was not there, from its own complaint."""

import re
from typing import Literal, NamedTuple

from harness.credentials import without_credentials

Tool = Literal["cmake", "git", "pip", "conda", "cargo", "npm", "file"]


class Attempt(NamedTuple):
    tool: Tool
    address: str  # a URL, only a host, or nothing
    name: str  # of the package, the content or the folder
    lines_below: int  # how far the complaint is from the end


URL = re.compile(r"""\b(?:https?|ftp|git)://[^\s"'`<>()\[\]\\]*[^\s"'`<>()\[\]\\.,:;]""")
_UNREACHED = re.compile(
    r"ould(?: not|n't) resolve|failure in name resolution|Name or service not known|Network is unreachable"
    r"|Connection refused|ould(?: not|n't) connect to server|Failed to connect to|EAI_AGAIN|ENOTFOUND|ECONNREFUSED"
    r"|could not find git for clone|CondaHTTPError"
)
# The first that fits decides, so a tool stands before those that it runs.
_COMPLAINTS: tuple[tuple[Tool, str], ...] = (
    ("cmake", r"could not find git for clone of (?P<name>\S+?)(?:-populate)?$"),
    ("cmake", r"Failed to clone repository:\s+'(?P<address>[^'\s]+)'"),
    ("cmake", r"error: downloading '(?P<address>[^'\s]+)' failed"),
    ("pip", r"No matching distribution found for (?P<name>\S+)"),
    ("conda", r"Download error \(\d+\) [^\[\n]*\[(?P<address>[^\]\s]+)\]"),
    ("conda", r"CondaHTTPError: .{0,80}<(?P<address>[^>\s]+)>"),
    ("cargo", r"failed to get `(?P<name>[\w-]+)` as a dep(?s:.{0,1000}?)`(?P<address>https?://[^`\s]+)`"),
    ("cargo", r"failed to download from `(?P<address>[^`\s]+)`"),
    ("npm", r"npm (?:error|ERR!) .{0,40}request to (?P<address>\S+/(?P<name>[^/\s]+)) failed"),
    ("git", r"fatal: clone of '(?P<address>[^'\s]+)' into submodule path '(?P<name>[^'\n]+)'"),
    ("git", r"(?:Cloning into '(?P<name>[^'\n]+)'\.\.\.\s+)?fatal: unable to access '(?P<address>[^'\s]+?)/?'"),
    ("git", r"fatal: unable to (?:look up|connect to) (?P<address>[\w.-]+)"),
    ("git", r"ssh: Could not resolve hostname (?P<address>[\w.-]+)"),
    ("file", r"--\d{4}-\d\d-\d\d [\d:]{8}--  (?P<address>\S+)"),
    (
        "file",
        r"(?P<scheme>HTTPS?)\w+Pool\(host='(?P<host>[^'\s]+)', port=(?P<port>\d+)\).{0,40}url: (?P<path>\S+)",
    ),
    ("file", r"curl: \([67]\) (?:Could not resolve host:|Failed to connect to) (?P<address>[\w.-]+)"),
    ("file", r"unable to resolve host address .(?P<address>[\w.-]+)"),
    ("file", r"urlopen error|socket\.gaierror|file DOWNLOAD|Could(?: not|n't) resolve host ?name"),
)
_PIP_INDEX = re.compile(
    r"Looking in indexes: ([^\s,]+)|ConnectionPool\(host='([^'\s]+)'|HTTPS?Connection\(host='([^']+)'"
)


def attempt_in(text: str) -> Attempt | None:
    if not _UNREACHED.search(text):
        return None
    for tool, pattern in _COMPLAINTS:
        if matches := list(re.finditer(pattern, text, re.MULTILINE)):
            found = {key: value for key, value in matches[-1].groupdict().items() if value}
            address = _joined(found) if "host" in found else found.get("address", "")
            if tool == "pip" and (index := _PIP_INDEX.search(text)):
                address = next(filter(None, index.groups()))
            below = text.count("\n", matches[-1].end())
            return Attempt(tool, without_credentials(address), without_credentials(found.get("name", "")), below)
    return None


def _joined(parts: dict[str, str]) -> str:
    port = "" if (parts["scheme"], parts["port"]) in (("HTTP", "80"), ("HTTPS", "443")) else f":{parts['port']}"
    return f"{parts['scheme'].lower()}://{parts['host']}{port}{parts['path']}"
