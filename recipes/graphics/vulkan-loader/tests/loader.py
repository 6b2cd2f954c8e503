from pathlib import Path


def squares(x):
    """The test root has Debian's loader too, so the case first checks which one this process has mapped."""
    loaders = {line.split()[-1] for line in Path("/proc/self/maps").read_text().splitlines() if "/libvulkan.so" in line}
    assert loaders and all(path.startswith("/usr/local/lib/") for path in loaders), f"the loader is {loaders}"
    return x * x
