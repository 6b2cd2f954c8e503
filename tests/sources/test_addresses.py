"""The rule as a function of addresses. Nothing here is looked up or contacted."""

from ipaddress import ip_address

import pytest

from harness.errors import InputError
from harness.sources.access.addresses import parse_address
from harness.sources.access.network import NotPublic, is_public, public_addresses
from harness.sources.access.reach import Reach

PRIVATE = """0.0.0.0 127.0.0.1 10.0.0.1 172.16.0.1 192.168.0.1 169.254.0.1 100.64.0.1 192.0.0.100 198.18.0.1 224.0.0.1
    255.255.255.255 :: ::1 fe80::1 fc00::1 fec0::1 ff0e::1 ::ffff:10.0.0.1 ::10.0.0.1 64:ff9b::10.0.0.1 2002:a00:1:: 2001::1"""


def test_only_the_public_network_is_public():
    assert [text for text in PRIVATE.split() if is_public(ip_address(text))] == []
    assert all(is_public(ip_address(text)) for text in ("1.2.3.4", "2a00::1", "64:ff9b::1.2.3.4"))


def test_a_name_is_public_if_all_its_addresses_are(names):
    names |= {"good.test": ["1.2.3.4 2a00::1"], "mixed.test": ["1.2.3.4 10.0.0.1"]}
    assert public_addresses("good.test") == ["1.2.3.4", "2a00::1"]
    for host in ("mixed.test", "[::ffff:a00:1]", "010.0.0.1", "0x1.2.3.4", "16909060", "1.2.3.4."):
        with pytest.raises(NotPublic):
            public_addresses(host)


@pytest.mark.parametrize(
    ("prefix", "covered", "others"),
    [
        (
            "https://a.test/b",
            "https://a.test/b https://A.test:443/b/c?d https://me:x@a.test/%62/c",
            "http://a.test/b https://a.test/bc https://a.test:444/b https://a.test.c.test/b https://a.test@c.test/b "
            r"https://a.test/b/../c https://a.test/b/%2E./c https://a.test/b/..\c https://a.test/c?/b",
        ),
        ("http://a.test", "http://a.test/b http://a.test:81/../b", "http://a.test2/ http://a.test:x@c.test/"),
        ("http://a.test/", "http://a.test:80/b", "http://a.test:81/b"),
        ("http://a.test:81", "http://a.test:81/b", "http://a.test:818/b http://a.test/b"),
        (
            "git@a.test:team/",
            "git@a.test:team/b.git ssh://git@a.test/team/b",
            "root@a.test:team/b git@a.test:team2/b git@a.test:team/../b git@c.test:team/b",
        ),
    ],
)
def test_a_prefix_is_matched_in_whole_components(prefix, covered, others):
    found = [text for text in (covered + " " + others).split() if parse_address(prefix).covers(parse_address(text))]
    assert found == covered.split()


@pytest.mark.parametrize(
    "text",
    [
        r"http://a.test\@c.test/",
        "http://a%2etest/",
        "http://a.test:99999/",
        "http://a\u2100.test/",
        "ssh://c.test%2f@a.test/b",
        "ssh://-oProxyCommand=b/c",
        "ssh://a.test/b@[c.test]/d",
        "git://a.test/b%40%5Bc.test%5D/d",
        "a.test:b@[c.test]:d",
        "ext::sh -c b",
        "https::http://a.test/",
        "ftp://a.test/b",
        "file:///a%00b",
    ],
)
def test_an_address_that_programs_might_read_differently_is_not_understood(text):
    assert parse_address(text) is None


@pytest.mark.parametrize("word", ["*", "http://", "a.test"])
def test_a_prefix_that_is_none_is_an_error(tmp_path, monkeypatch, word):
    monkeypatch.setenv("HARNESS_ALLOW_SOURCES", f"https://a.test/ {word}")
    with pytest.raises(InputError, match="is not the start of an address"):
        Reach(tmp_path).allows(parse_address("https://a.test/b"))
