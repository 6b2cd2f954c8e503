"""Makes Python take a package from the prefix, though its source lies earlier on the path.

pytest, `python3 -m` and `python3 -c` all put the source folder there. A test would then miss what the wheel lacks.
"""

import os
import sys
from importlib.machinery import ModuleSpec, PathFinder

_SITE = f"{os.environ.get('PREFIX')}/lib/python{sys.version_info.major}.{sys.version_info.minor}/dist-packages"
_NO_PRODUCT = ("test", "tests", "conftest")  # some wheels hold these by mistake


class InstalledFirst:
    @staticmethod
    def find_spec(name: str, path: object = None, target: object = None) -> ModuleSpec | None:
        if path is not None or name in _NO_PRODUCT or name in sys.stdlib_module_names:
            return None
        spec = PathFinder.find_spec(name, [_SITE])
        if spec and spec.submodule_search_locations and not spec.origin:
            # A namespace package, of which dependencies may hold other parts.
            sites = [_SITE, *(folder for folder in sys.path if folder.endswith("-packages") and folder != _SITE)]
            parts = (os.path.join(folder, name) for folder in sites)
            spec.submodule_search_locations = list(filter(os.path.isdir, parts))
        return spec


sys.meta_path.insert(0, InstalledFirst)
