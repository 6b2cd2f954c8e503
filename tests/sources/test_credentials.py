import pytest
from hypothesis import given
from hypothesis import strategies as st

from harness.credentials import without_credentials

COMMIT = "0123456789abcdef0123456789abcdef01234567"


@pytest.mark.parametrize(
    ("text", "clean"),
    [
        ("https://me:hunter2@a/b", "https://a/b"),
        ("https://hunter2@a/b@c", "https://a/b@c"),
        ("https://me@example.org:hun@ter2@a:80/b", "https://a:80/b"),
        ("https://me:hun/ter?2#@a/b", "https://a/b"),
        (f"https://me:{'x' * 3000}@a/b", "https://a/b"),
        ("https://git:hunter2@a/b", "https://a/b"),
        ("ssh://git:hunter2@a/b", "ssh://git@a/b"),
        ("https://a/b?private_token=hunter2", "https://a/b"),
        ("https://a/b?ref=main&Job_Token=hunter2&inline=false", "https://a/b?ref=main&inline=false"),
        ("https://a/b?private%5Ftoken=x&%74oken=x&apiKey=x&pass=x", "https://a/b"),
        ("https://a/b?X-Amz-Credential=x&X-Amz-Signature=x&sv=1&sig=x", "https://a/b?sv=1"),
        ("https://a/?p=a.git;token=hunter2;sf=tgz", "https://a/?p=a.git;sf=tgz"),
        ("https://a/b?a=1&amp;token=hunter2&amp;b=2", "https://a/b?a=1&amp;b=2"),
        (f"https://a/b?t={COMMIT}", "https://a/b"),
        ("https://a/b?t=eyJhbGciOi.eyJzdWIi.c2ln", "https://a/b"),
        ("https://a/b#access_token=hunter2", "https://a/b"),
        ("https://a/b?next=https%3A%2F%2Fme%3Ahunter2%40c%2F&d=1", "https://a/b?d=1"),
        ("https://a/web/https://me:hunter2@b/c", "https://a/web/https://b/c"),
        ("see https://a/b?token=hunter2: gone (https://me:x@c/?key=x).", "see https://a/b: gone (https://c/)."),
        ("Max retries exceeded with url: /a?token=hunter2 (Caused", "Max retries exceeded with url: /a (Caused"),
    ],
    ids=lambda text: text[:50],
)
def test_logins_and_secret_parameters_go(text, clean):
    assert without_credentials(text) == clean


@pytest.mark.parametrize(
    "text",
    [
        "git@a:me/b.git",
        "ssh://git@a/b git+ssh://me@a/b SSH://me@a/b https://git@a/b",
        "https://a/@scope/b@1.0.tgz http://a:80/b@c http://[::1]:80/a:b/c@d",
        "https://a?mail=me@example.org",
        '["https://a","me@example.org"]',
        "http://a:${PORT}/b@c",
        f"https://a/b?ref={COMMIT}#sha256={COMMIT}",
        f"https://a/?p=a.git;a=snapshot;h={COMMIT};sf=tgz",
        "https://a/b?author=me&keyword=c&monkey=1&path=d",
        "https://a/b? https://a/b?&& https://a/b# https://a/b#tokens",
        "token=1 a?token=1",
    ],
)
def test_all_else_stays(text):
    assert without_credentials(text) == text


@given(st.text("abc019%!$&'()*+,;=:@~._-", max_size=12), st.text("abc019%/+=~_-", max_size=12))
def test_no_spelling_of_a_secret_survives(password, token):
    text = f"https://me:{password}@a/b?c=1&token={token}&d=2"
    assert without_credentials(text) == "https://a/b?c=1&d=2"
