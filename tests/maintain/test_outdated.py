import subprocess

from tests.support.tree import tarball, write


def listing(*names):
    return "".join(f'<a href="{name}"></a>' for name in names).encode()


def found(tree, **more):
    ports = tree.run("outdated", "--json", **more).json["ports"]
    return {port["origin"]: port["latest"] or port["problem"] for port in ports}


def test_a_listing_gives_releases_only_and_silence_is_not_good_news(plain_tree, web, tmp_path):
    web.add("/v1.05/", listing("a-1.0.zip", "a-1.1.zip", "a-1.1-win64.zip", "a-1.2-docs.zip", "b-1.0b-1.0b.zip"))
    urls = {
        "a": f"{web.url}/v1.05/a-${{version}}.zip",
        "absent": f"{tmp_path.as_uri()}/absent/a-${{version}}.zip",
        "twice": f"{web.url}/v1.05/b-${{version}}-${{version}}.zip",
        "unlisted": f"{web.url}/v1.05/c-${{version}}.zip",
        "closed": f"{web.url}/closed/a-${{version}}.zip",
    }
    for name, url in urls.items():
        plain_tree.add(f"demo/{name}", f"source: {{url: '{url}'}}")
    assert found(plain_tree) == {
        "demo/a": "1.1",
        "demo/absent": f"{tmp_path.as_uri()}/absent/ has no listing",
        "demo/twice": "1.0b",
        "demo/unlisted": 'upstream lists nothing like "c-1.0.zip"',
        "demo/closed": f"{web.url}/closed/ has no listing",
    }


def test_a_forges_urls_are_answered_from_its_tags(plain_tree, web, tmp_path):
    git = ["git", "-C", tmp_path, "-c", "user.name=t", "-c", "user.email=t@example.org"]
    for words in ("init -q", "commit -qm x --allow-empty", "tag v1.0", "tag v1.10", "tag v2.0-rc1", "tag other-3"):
        subprocess.run([*git, *words.split()], check=True)
    refs = subprocess.run([*git, "show-ref", "--tags"], capture_output=True, check=True).stdout.replace(b" ", b"\t")
    web.add("/me/a/info/refs?service=git-upload-pack", refs)
    web.add("/me/a/HEAD", b"ref: refs/heads/main\n")
    paths = ("archive/refs/tags/v%.tar.gz", "archive/v%/a-%.zip", "releases/download/v%/a-%.tgz", "-/archive/v%/a.zip")
    for number, path in enumerate(paths):
        plain_tree.add(f"demo/a{number}", f"source: {{url: '{web.url}/me/a/{path.replace('%', '${version}')}'}}")
    plain_tree.add("demo/b", "source: [{github: me/pinned, tag: abc123}, {github: me/a, tag: 'v${version}'}]")
    assert list(found(plain_tree, env={"HARNESS_GITHUB_URL": web.url}).values()) == ["1.10"] * 5


def test_a_port_with_a_pinned_second_source_is_updated(tree, web):
    web.add("/me/a/archive/2.0.tar.gz", tarball({"a": ""}))
    web.add("/me/sub/archive/abc.tar.gz", tarball({"b": ""}))
    folder = tree.add("demo/a", "source: [{github: me/a}, {github: me/sub, tag: abc, into: sub}]")
    tree.env["HARNESS_GITHUB_URL"] = web.url
    assert "not valid for --to" in tree.run("outdated", "demo/a", "--update", r"--to=\x", code=2).stderr
    write(folder, {"pkg-plist": "%%UNKNOWN%%\n"})
    (port,) = tree.run("outdated", "demo/a", "--update", "--to=2.0", "--json", code=2).json["ports"]
    assert port["updated"]
    assert "%%UNKNOWN%%" in port["problem"]
    assert "me-a-2.0_GH0.tar.gz" in (folder / "distinfo").read_text()
