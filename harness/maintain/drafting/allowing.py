"""What a recipe needs in HARNESS_ALLOW_SOURCES to reach an address that the user could reach by typing it."""

from requests.utils import get_netrc_auth

from harness import web
from harness.credentials import without_credentials
from harness.errors import HarnessError
from harness.sources.access.network import NotPublic, check_for_proxy
from harness.sources.access.reach import Reach, Refused, understood


def prefixes_to_allow(reach: Reach, url: str) -> list[str]:
    if url.startswith("file:"):
        try:
            reach.file(url)
        except Refused:
            return [understood(url).as_prefix()]
        return []
    # A login in .netrc is offered only to an address that is allowed, also on the public network.
    needs_login = without_credentials(url) != url or get_netrc_auth(url)
    addresses = [understood(each) for each in _with_redirects(url)]
    prefixes = (
        address.as_prefix(folder=True)
        for address in addresses
        if not reach.allows(address) and ((needs_login and address is addresses[0]) or not _is_public(address.host))
    )
    return list(dict.fromkeys(prefixes))


def _with_redirects(url: str) -> list[str]:
    try:
        with web.new_session() as session, web.get(session, url) as response:
            return [each.url for each in (*response.history, response)]
    except (HarnessError, *web.NETWORK_ERRORS):  # the file has been had, and a build names what else it needs
        return [url]


def _is_public(host: str) -> bool:
    try:
        check_for_proxy(host)
    except NotPublic:
        return False
    return True
