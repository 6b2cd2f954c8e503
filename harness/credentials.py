"""Takes the secrets out of URLs, and changes nothing else."""

import re
from urllib.parse import unquote

_USER = r"""[^\s/?#"'<>\[\]:]*"""
_PASSWORD = r"""[^\s/?#"<>]*"""
# What follows a colon and is no port is a password, even if its / ? or # was not escaped.
_UNESCAPED_PASSWORD = r"""(?!\d*[/?#"']|[$%{])[^\s"<>@]{1,200}"""
_LOGIN = re.compile(rf"(?<=://)({_USER})(?::{_PASSWORD}|:{_UNESCAPED_PASSWORD})?@")
_SSH = ("ssh://", "ssh+git://")
# urllib3's errors quote a path after "url: ".
_PARAMETERS = re.compile(r"""(://|\burl: /)([^\s?#"'<>]*+)(?:\?([^\s#"'<>]*))?(?:#([^\s"'<>]*))?""")
_SEPARATOR = re.compile(r"(&amp;|[&;])")
_SECRET_NAME = re.compile(
    r"token|secret|passw|passphrase|pwd|credential|auth(?!ors?\b)|signature|session|jwt|hmac|(?<!mon)key(?!word)"
    r"|^x-(amz|goog)-|^(sig|pat|pass|pw|ticket)$"
)
# Where such a parameter holds a long value, that is a commit or a file, and the address is of no use without it.
_LOCATING_NAME = re.compile(r"ref|sha\d*|h|hb|id|at|commit|rev|revision|tag|branch|version|file|filename|name|path")
_OPAQUE = re.compile(r"(?=.*\d)(?=.*[A-Za-z])[\w%+/=~-]{16,}|eyJ[\w-]+\.[\w.-]+")  # the second is a JSON web token
_CLOSING = ":;,.)]"  # in a sentence, these follow a URL


def without_credentials(text: str) -> str:
    """The text without the logins of its URLs, and without those of their parameters that hold a secret."""
    if "://" not in text and "url: /" not in text:
        return text
    return _PARAMETERS.sub(_harmless_parameters, _LOGIN.sub(_harmless_login, text))


def _harmless_login(login: re.Match[str]) -> str:
    """An SSH address names an account, and git@ is everyone's. Any other user's name may be a token."""
    over_ssh = login.string[max(0, login.start() - 10) : login.start()].lower().endswith(_SSH)
    return f"{login[1]}@" if over_ssh or login[0] == "git@" else ""


def _harmless_parameters(url: re.Match[str]) -> str:
    start, place, query, fragment = url.groups()
    return start + place + _filtered("?", query) + _filtered("#", fragment)


def _filtered(mark: str, text: str | None) -> str:
    if text is None:
        return ""
    parameters = text.rstrip(_CLOSING)
    pieces = ["", *_SEPARATOR.split(parameters)]
    kept = [pair for pair in zip(pieces[::2], pieces[1::2], strict=True) if not _is_secret(pair[1], mark)]
    joined = "".join(piece for pair in kept for piece in pair)
    return (mark + joined.removeprefix(kept[0][0]) if kept else "") + text[len(parameters) :]


def _is_secret(parameter: str, mark: str) -> bool:
    name, equals, value = parameter.partition("=")
    if equals and _SECRET_NAME.search(unquote(name).lower()):
        return True
    if mark == "#":  # what else looks like a token there is a hash or a heading
        return False
    inner = unquote(value)  # it may be another URL
    if _LOGIN.search(inner) or any(map(_SECRET_NAME.search, re.findall(r"[?&]([\w-]+)=", inner.lower()))):
        return True
    return bool(_OPAQUE.fullmatch(value if equals else name)) and not _LOCATING_NAME.fullmatch(name.lower())
