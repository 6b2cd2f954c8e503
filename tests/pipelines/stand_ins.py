"""Stand-ins for GitHub's checkout, cache and artifact actions. They store in $SERVICE, and keep the real ones' rules.

A key or an artifact's name is written once. A job writes caches only for its own ref, and reads those of that ref,
of a pull request's target and of the default branch. A cache is found only under the path that it was saved from, and
its modes pass through the umask. An artifact loses hidden files and modes, and refuses some names.
"""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

INPUTS = {
    "checkout": ("submodules", "persist-credentials"),
    "cache/restore": ("path", "key", "restore-keys"),
    "cache/save": ("path", "key"),
    "upload-artifact": ("name", "path"),
    "download-artifact": ("pattern", "path"),
}


def write_actions(folder):
    for name, inputs in INPUTS.items():
        (home := folder / name).mkdir(parents=True)
        runs = {"using": "node20", "main": "main.js"}
        described = {each: {"description": each} for each in inputs}
        (home / "action.yml").write_text(json.dumps({"name": name, "description": name, "inputs": described, "runs": runs}))  # fmt: skip
        argv = ", ".join(map(json.dumps, (sys.executable, ["-I", __file__, name], {"stdio": "inherit"})))
        (home / "main.js").write_text(f"process.exit(require('child_process').spawnSync({argv}).status ?? 1)\n")


def caches(service):
    """Oldest first."""
    index = service / "caches.jsonl"
    return [json.loads(line) for line in index.read_text().splitlines()] if index.exists() else []


def given(name):
    return os.environ.get(f"INPUT_{name.upper()}", "")


def run(*argv, **more):
    subprocess.run(list(map(str, argv)), check=True, **more)


def checkout(service):
    run("git", "init", "-q")
    run("git", "remote", "add", "origin", service / "repository")
    run("git", "fetch", "-q", "--depth=1", "origin", os.environ["GITHUB_SHA"])
    run("git", "checkout", "-q", "--detach", "FETCH_HEAD")
    if given("submodules"):
        run("git", "-c", "protocol.file.allow=always", "submodule", "update", "-q", "--init", "--recursive")


def cache_version():
    """A hosted runner's temporary folder is always the same, and act's is not."""
    return given("path").replace(os.environ["RUNNER_TEMP"], "")


def restore(service):
    scopes = [os.environ["GITHUB_REF"], f"refs/heads/{os.environ.get('GITHUB_BASE_REF') or 'main'}", "refs/heads/main"]
    for scope in scopes:
        for prefix in (given("key"), *given("restore-keys").split()):
            for cache in reversed(caches(service)):
                if (cache["scope"], cache["version"]) == (scope, cache_version()) and cache["key"].startswith(prefix):
                    (parent := Path(given("path")).parent).mkdir(parents=True, exist_ok=True)
                    run("tar", "-xf", service / cache["file"], "-C", parent, "--no-same-permissions", umask=0o022)
                    print(f"Cache restored from key: {cache['key']}")
                    return


def save(service):
    key, scope, path = given("key"), os.environ["GITHUB_REF"], Path(given("path"))
    assert len(key) <= 512 and "," not in key
    assert not any((cache["key"], cache["scope"]) == (key, scope) for cache in caches(service)), f"{key} exists"
    entry = {"key": key, "scope": scope, "version": cache_version(), "file": f"cache-{os.urandom(8).hex()}.tar"}
    run("tar", "--posix", "-cf", service / entry["file"], "-C", path.parent, path.name)
    with (service / "caches.jsonl").open("a") as index:
        index.write(json.dumps(entry) + "\n")


def upload(service):
    (home := service / "artifacts" / os.environ["GITHUB_RUN_ID"] / given("name")).mkdir(parents=True)
    for file in filter(Path.is_file, Path(given("path")).rglob("*")):
        name = str(file.relative_to(given("path")))
        assert not re.search(r'[":<>|*?\r\n]', name + given("name")), name
        if "/." not in f"/{name}":
            (home / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(file, home / name)


def download(service):
    found = list((service / "artifacts" / os.environ["GITHUB_RUN_ID"]).glob(given("pattern")))
    for home in found:
        shutil.copytree(home, Path(given("path"), home.name if len(found) > 1 else ""))


if __name__ == "__main__":
    os.chdir(os.environ["GITHUB_WORKSPACE"])
    dict(zip(INPUTS, (checkout, restore, save, upload, download), strict=True))[sys.argv[1]](Path(os.environ["SERVICE"]))  # fmt: skip
