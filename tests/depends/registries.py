"""An index of wheels and a conda channel, on a test's own server."""

import hashlib
import io
import json
import os
import platform
import tarfile
import zipfile

MACHINE = platform.machine()
PLATFORM = {"x86_64": "linux-64", "aarch64": "linux-aarch64"}[MACHINE]
PLACEHOLDER = "/build/placeholder" + "_placehold" * 20


def wheel(name, version, *requires, tag="py3-none-any", files=(), more=""):
    info, data = f"{name}-{version}.dist-info", io.BytesIO()
    fields = f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}\n{more}"
    content = {
        f"{name}/__init__.py": f"VERSION = {version!r}\ndef main():\n    print('{name}', VERSION)\n",
        f"{info}/METADATA": fields + "".join(f"Requires-Dist: {line}\n" for line in requires),
        f"{info}/WHEEL": f"Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: {tag}\n",
        f"{info}/entry_points.txt": f"[console_scripts]\n{name} = {name}:main\n",
        **dict(files),
    }
    content[f"{info}/RECORD"] = "".join(f"{path},,\n" for path in (*content, f"{info}/RECORD"))
    with zipfile.ZipFile(data, "w") as archive:
        for path, text in content.items():
            archive.writestr(zipfile.ZipInfo(path), text)
    return f"{name}-{version}-{tag}.whl", data.getvalue()


class Registries:
    def __init__(self, web):
        self.web, self._links, self._records = web, {}, {PLATFORM: {}, "noarch": {}}
        self.env = {
            "PIP_CONFIG_FILE": os.devnull,
            "PIP_INDEX_URL": f"{web.url}/simple",
            "PIP_FIND_LINKS": "",
            "CONDA_CHANNEL_ALIAS": web.url,
        }

    def publish(self, file, data, attributes="", hashed=True):
        project = file.partition("-")[0].replace("_", "-")
        url = self.web.add(f"/files/{file}", data) + f"#sha256={hashlib.sha256(data).hexdigest()}" * hashed
        self._links.setdefault(project, []).append(f'<a href="{url}" {attributes}>{file}</a>')
        self.web.add(f"/simple/{project}/", f"<html>{''.join(self._links[project])}</html>".encode())

    def wheel(self, *words, **more):
        self.publish(*wheel(*words, **more))

    def conda(self, name, version, *depends, files=(), noarch=False):
        subdir, file, data = "noarch" if noarch else PLATFORM, f"{name}-{version}-0.tar.bz2", io.BytesIO()
        index = {"name": name, "version": version, "build": "0", "build_number": 0, "subdir": subdir}
        index |= {"depends": list(depends), **({"noarch": "python"} if noarch else {})}
        content = {path: text if isinstance(text, bytes) else text.encode() for path, text in dict(files).items()}
        paths = [
            {
                "_path": path,
                "path_type": "hardlink",
                "sha256": hashlib.sha256(text).hexdigest(),
                "size_in_bytes": len(text),
            }
            | ({"prefix_placeholder": PLACEHOLDER, "file_mode": "text"} if PLACEHOLDER.encode() in text else {})
            for path, text in content.items()
        ]
        content["info/index.json"] = json.dumps(index).encode()
        content["info/paths.json"] = json.dumps({"paths": paths, "paths_version": 1}).encode()
        with tarfile.open(fileobj=data, mode="w:bz2") as archive:
            for path, text in content.items():
                member = tarfile.TarInfo(path)
                member.size, member.mode = len(text), 0o755
                archive.addfile(member, io.BytesIO(text))
        self.web.add(f"/conda-forge/{subdir}/{file}", packed := data.getvalue())
        self._records[subdir][file] = index | {"sha256": hashlib.sha256(packed).hexdigest(), "size": len(packed)}
        for folder, records in self._records.items():
            listing = {"info": {"subdir": folder}, "packages": records, "packages.conda": {}}
            self.web.add(f"/conda-forge/{folder}/repodata.json", json.dumps(listing).encode())
