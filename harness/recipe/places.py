"""The fixed paths and variables that recipe code sees."""

from harness.recipe.port import PREFIX, Port

FILES = "/port/files"
TESTS = "/port/tests"
PATCHES = "/port/patches"
MODULES = "/port/spirv"
CCACHE = "/port/ccache"

BASE_ENV = {
    "PATH": f"/usr/lib/ccache:{PREFIX}/sbin:{PREFIX}/bin:/usr/sbin:/usr/bin:/sbin:/bin",
    "HOME": "/tmp",
    "USER": "builder",
    "LOGNAME": "builder",
    "LANG": "C.UTF-8",
    "LC_ALL": "C.UTF-8",
    "TZ": "UTC",
    "TERM": "dumb",
    "TAR_OPTIONS": "--no-same-owner",  # Docker runs a job with the invoking uid, which can be 0 with no right to chown
    "CCACHE_DISABLE": "1",
    "PYTHONDONTWRITEBYTECODE": "1",
    "PYTHONHASHSEED": "0",
}


def work_dir(port: Port) -> str:
    """The build tree: `src`, `build` and `stage` lie below it."""
    return f"/construction/{port.origin}"


def source_dir(port: Port) -> str:
    return f"{work_dir(port)}/src"


def environment(port: Port, jobs: int) -> dict[str, str]:
    """The variables of every script of the port, in phases and in tests."""
    work = work_dir(port)
    serves_cmake = any((source.serves or "").startswith("cmake:") for source in port.recipe.source)
    return {
        **BASE_ENV,
        "PORTNAME": port.recipe.name,
        "PORTVERSION": port.recipe.version,
        "PREFIX": PREFIX,
        "WRKDIR": work,
        "WRKSRC": source_dir(port),
        "BUILDDIR": f"{work}/build",
        "DESTDIR": f"{work}/stage",
        "FILESDIR": FILES,
        "SPIRVDIR": MODULES,
        "JOBS": str(jobs),
        "SOURCE_DATE_EPOCH": str(port.epoch),
        # The root is read-only, so the linker's cache cannot learn of the ports' libraries.
        "LD_LIBRARY_PATH": f"{PREFIX}/lib",
        **{f"OPTION_{name}": "ON" if value else "OFF" for name, value in port.options.items()},
        **({"CMAKE_TOOLCHAIN_FILE": f"{work}/downloads/serve.cmake"} if serves_cmake else {}),
        **port.recipe.env,
    }
