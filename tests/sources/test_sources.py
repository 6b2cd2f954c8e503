import gzip
import io
import subprocess
import tarfile
import time
import zipfile

import pytest

from harness.errors import PortError
from harness.sources.unpack import unpack
from tests.support.tree import STAGE_OUT, distinfo, tarball, write

DATA = tarball({"out": "upstream\n", "noise": "".join(map(str, range(9000)))})
NAME = "hello-1.0.tar.gz"


def add(tree, source, data=DATA):
    tree.add("demo/hello", f"source: [{source}]", STAGE_OUT, files={"distinfo": distinfo(NAME, data)})


def cut(handler):
    handler.answer(DATA[:500], length=len(DATA))


def rest(handler):
    assert handler.headers["Range"] == "bytes=500-"
    handler.answer(DATA[500:], 206, Content_Range=f"bytes 500-{len(DATA) - 1}/{len(DATA)}")


def stall(handler):
    cut(handler)
    time.sleep(3)


@pytest.mark.parametrize(
    "answers", [(cut, rest), (stall, rest), (429, 500, DATA)], ids=["cut", "stalled", "429 and 500"]
)
def test_a_download_is_retried_and_resumed_and_then_cached(tree, web, answers):
    add(tree, f"url: {web.add('/' + NAME, *answers)}")
    result = tree.build("demo/hello", env={"HARNESS_FETCH_TIMEOUT": "1"})
    assert result.installed("share/hello/out") == "upstream\n"
    tree.build("demo/hello", "--force", "--offline")
    assert len(web.requests) == len(answers)


@pytest.mark.parametrize(
    ("answer", "code", "words"), [(500, 3, "HTTP 500"), (404, 1, "HTTP 404"), (b"<html>Log in</html>", 3, "a web page")]
)
def test_a_failed_download_leaves_nothing_that_stops_the_next_run(tree, web, answer, code, words):
    add(tree, f"url: {web.add('/' + NAME, answer)}")
    assert words in tree.build("demo/hello", code=code).port()["failure"]["message"]
    web.add("/" + NAME, DATA)
    assert tree.build("demo/hello").port()["status"] == "built"


def test_offline_tries_a_sources_local_places_and_no_other(tree, web):
    local, remote = (tree.path / NAME).as_uri(), web.add("/" + NAME, DATA)
    add(tree, f"{{url: ['{local}', '{remote}'], mirrors: ['{web.url}/']}}")
    assert tree.build("demo/hello", "--offline", code=None).code != 0
    write(tree.path, {NAME: DATA})
    add(tree, f"{{url: '{remote}', mirrors: ['{local}']}}")
    tree.build("demo/hello", "--offline")
    assert web.requests == []


def test_mirrors_are_tried_and_their_credentials_reach_nothing(tree, web):
    secret = web.url.replace("//", "//user:hunter2@")
    web.add("/wrong/" + NAME, tarball({"out": "other"}))
    web.add("/right/" + NAME, DATA)
    add(tree, f"{{url: '{secret}/{NAME}', mirrors: ['{secret}/wrong/', '{secret}/right/']}}")
    result = tree.build("demo/hello")
    assert "Authorization" in web.requests[-1][1]
    control = subprocess.run(["dpkg-deb", "--ctrl-tarfile", result.package()], capture_output=True, check=True).stdout
    texts = [result.text.encode(), control, *(p.read_bytes() for p in result.folder.rglob("*") if p.is_file())]
    assert web.url.encode() in control
    assert not any(b"hunter2" in text for text in texts)


def test_a_wrong_checksum_stops_the_port_before_anything_is_unpacked(tree, web, engine):
    add(tree, f"url: {web.add('/' + NAME, tarball({'out': 'tampered'}))}")
    for _ in range(2):
        result = tree.build("demo/hello", code=1)
        assert (result.phases()["checksum"], result.phases()["extract"]) == ("failed", "skipped")
        assert f"=> SHA256 Checksum mismatch for {NAME}." in result.log()
    assert not [path for path in tree.cache.rglob("out") if path.is_file() and path.read_bytes() == b"tampered"]


def test_every_kind_of_source_and_makesum(tree, web, tmp_path):
    write(tmp_path / "repo", {"from-git": "git\n"})
    git = ["git", "-C", tmp_path / "repo", "-c", "user.name=t", "-c", "user.email=t@example.org"]
    for words in (["init", "-q"], ["add", "."], ["commit", "-qm", "x"], ["rev-parse", "HEAD"]):
        commit = subprocess.run([*git, *words], check=True, capture_output=True, text=True).stdout.strip()
    web.add("/simple/hello/", b'<a href="/files/hello-1.0.tar.gz">hello-1.0.tar.gz</a>')
    web.add("/files/hello-1.0.tar.gz", tarball({"from-pypi": "pypi\n"}))
    web.add("/me/sub/archive/v2.tar.gz", tarball({"from-github": "github\n"}))
    tree.env |= {"PIP_INDEX_URL": f"{web.url}/simple", "HARNESS_GITHUB_URL": web.url}
    tree.env["HARNESS_ALLOW_SOURCES"] += f" {tmp_path.as_uri()}/repo"
    folder = tree.add(
        "demo/hello",
        f"""
        source:
          - pypi: hello
          - {{github: me/sub, tag: v2, into: sub}}
          - {{git: "file://{tmp_path}/repo", commit: {commit}}}
          - {{url: "{web.add("/plain.txt", b"url")}", extract: false}}
          - {{debian: spirv-headers, version: 1.6.1+1.4.309.0, into: debian}}
          - path: local
        build:
          script: test -f debian/include/spirv/unified1/spirv.h; cat from-pypi sub/from-github from-git from-path plain.txt > out
        """,
        STAGE_OUT,
        files={"local/from-path": "path\n"},
    )
    assert "harness makesum demo/hello" in tree.run("build", "demo/hello", code=2).stderr
    tree.run("makesum", "demo/hello")
    first = (folder / "distinfo").read_text()
    assert "SHA256 (me-sub-v2_GH0.tar.gz) = " in first
    assert tree.build("demo/hello").installed("share/hello/out") == "pypi\ngithub\ngit\npath\nurl"
    assert tree.run("makesum", "demo/hello", "--json").json["ports"][0]["changed"] is False
    assert (folder / "distinfo").read_text() == first


def archive(*members):
    data = io.BytesIO()
    with tarfile.open(fileobj=data, mode="w") as tar:
        for name, kind, link in members:
            info = tarfile.TarInfo(name)
            info.type, info.linkname = kind, link
            tar.addfile(info)
    return data.getvalue()


def zipped(name):
    with zipfile.ZipFile(data := io.BytesIO(), "w") as file:
        file.writestr(name, "x")
    return data.getvalue()


def huge():
    info = tarfile.TarInfo("zeros")
    info.size = 7 << 30
    return gzip.compress(info.tobuf() + bytes(1 << 20))


@pytest.mark.parametrize(
    ("data", "words"),
    [
        (archive(("../escaped", tarfile.REGTYPE, "")), "outside the source folder"),
        (zipped("../escaped"), "outside the source folder"),
        (archive(("a", tarfile.SYMTYPE, ".."), ("a/escaped", tarfile.REGTYPE, "")), "a link or a file"),
        (archive(("a", tarfile.LNKTYPE, "../archive")), "outside the source folder"),
        (archive(("a", tarfile.CHRTYPE, "")), "a device or a pipe"),
        (huge(), "expands to more than 256 MiB"),
        (DATA[:400], "cannot unpack"),
    ],
    ids=["dots", "zip", "through a link", "hard link", "device", "bomb", "cut"],
)
def test_an_archive_cannot_reach_outside_its_folder(tmp_path, data, words):
    write(tmp_path, {"archive": data})
    (tmp_path / "out").mkdir()
    with pytest.raises(PortError, match=words):
        unpack(tmp_path / "archive", "archive", tmp_path / "out")
    assert sorted(path.name for path in tmp_path.iterdir()) == ["archive", "out"]


def test_hard_links_as_tar_makes_them(tmp_path):
    members = [("a", tarfile.REGTYPE, ""), ("a", tarfile.LNKTYPE, "a")]
    write(tmp_path, {"archive": archive(*members, ("b", tarfile.SYMTYPE, "a"), ("c", tarfile.LNKTYPE, "b"))})
    (tmp_path / "out").mkdir()
    top = unpack(tmp_path / "archive", "archive", tmp_path / "out")
    assert ((top / "a").read_bytes(), str((top / "c").readlink())) == (b"", "a")


def test_a_registrys_file_can_be_renamed(plain_tree, web):
    web.add("/simple/hello/", b'<a href="/files/hello-1.0.tar.gz">hello-1.0.tar.gz</a>')
    web.add("/files/hello-1.0.tar.gz", DATA)
    folder = plain_tree.add("demo/hello", "source: {pypi: hello, file: other.tgz}")
    plain_tree.run("makesum", "demo/hello", env={"PIP_INDEX_URL": f"{web.url}/simple"})
    assert (folder / "distinfo").read_text().splitlines()[1:] == distinfo("other.tgz", DATA).splitlines()[1:]
