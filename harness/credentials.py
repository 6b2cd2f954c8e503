"""Takes the secrets out of URLs, and changes nothing else."""

import re

_URL = re.compile(r"""(?<=://)([^/\s]{1,2000}@)?([^\s?#"'<>]*)(?:\?([^\s#"'<>]*))?""")
_SSH = ("ssh://", "ssh+git://")
_SECRET_NAME = re.compile(
    r"token|secret|passw|pwd|credential|auth|signature|session|jwt|key|^x-(amz|goog)-|^sig$|^pat$"
)
# Where such a parameter holds a long value, that is a commit or a file, and the address is of no use without it.
_LOCATING_NAME = re.compile(r"ref|sha\d*|h|hb|id|at|commit|rev|revision|tag|branch|version|file|filename|name|path")
_OPAQUE = re.compile(r"(?=.*\d)(?=.*[A-Za-z])[\w%+/=~-]{16,}")
_CLOSING = ":;,.)]"  # in a sentence, these follow a URL


def without_credentials(text: str) -> str:
    """The text without the logins of its URLs, and without those parameters of a query that hold a secret."""
    return _URL.sub(_cleaned, text) if "://" in text else text


def _cleaned(url: re.Match[str]) -> str:
    login, place, query = url.groups()
    # An SSH address names the account, as in git@, and holds no secret unless a password follows.
    over_ssh = login and url.string.endswith(_SSH, 0, url.start())
    start = f"{login[:-1].partition(':')[0]}@{place}" if over_ssh else place
    if query is None:
        return start
    parameters = query.rstrip(_CLOSING)
    kept = [parameter for parameter in parameters.split("&") if not _is_secret(parameter)]
    return start + ("?" if kept else "") + "&".join(kept) + query[len(parameters) :]


def _is_secret(parameter: str) -> bool:
    name, equals, value = parameter.lower().partition("=")
    if not equals:
        return bool(_OPAQUE.fullmatch(name))
    return bool(_SECRET_NAME.search(name) or (_OPAQUE.fullmatch(value) and not _LOCATING_NAME.fullmatch(name)))
