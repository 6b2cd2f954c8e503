import compileall
import py_compile
import shutil
import sys
from pathlib import Path

from ..protocol.install import CONDA_PREFIX, FOLDER, INSTALLED_FIRST, PKG_CONFIG_PATH, PYPI_PREFIX, Install
from ..protocol.wire import Refusal, serve

PYTHON = "/usr/bin/python3"
SERIES = f"python{sys.version_info.major}.{sys.version_info.minor}"
SITE, CONDA_SITE = (Path(prefix, "lib", SERIES, "site-packages") for prefix in (PYPI_PREFIX, CONDA_PREFIX))


def install_wheel(path: str) -> None:
    from installer import install
    from installer.destinations import SchemeDictionaryDestination
    from installer.sources import WheelFile

    with WheelFile.open(Path(path)) as wheel:
        scheme = {
            "purelib": str(SITE),
            "platlib": str(SITE),
            "headers": f"{PYPI_PREFIX}/include/{SERIES}/{wheel.distribution}",
            "scripts": f"{PYPI_PREFIX}/bin",
            "data": PYPI_PREFIX,
        }
        # As under pip: the parts of a namespace package may each bring the same file.
        destination = SchemeDictionaryDestination(scheme, PYTHON, "posix", overwrite_existing=True)
        install(wheel, destination, {"INSTALLER": b"harness\n"})


def install_conda(paths: tuple[str, ...]) -> None:
    import asyncio

    from rattler import Config, RepoDataRecord, install

    unpacked = Path(FOLDER, "unpacked")  # beside the prefix, so that files are linked and not copied

    async def link() -> None:
        records = [await RepoDataRecord.from_package_archive(Path(path)) for path in paths]
        # The job has no network, and the root no certificates, without which rattler would not start.
        config = Config.from_toml("tls-no-verify = true")
        await install(records, CONDA_PREFIX, unpacked, execute_link_scripts=False, show_progress=False, config=config)

    asyncio.run(link())
    shutil.rmtree(unpacked)
    shutil.rmtree(Path(CONDA_PREFIX, "conda-meta"))  # it holds the time
    if CONDA_SITE.is_dir():
        (SITE / "conda.pth").write_text(f"import site; site.addsitedir({str(CONDA_SITE)!r})\n")
    # There is one Python, the root's, for which the packages were chosen.
    for program in (Path(CONDA_PREFIX, "bin", name) for name in ("python", "python3", SERIES)):
        if program.is_symlink() or program.exists():
            program.unlink()
            program.symlink_to(PYTHON)


def answer(request: Install) -> None:
    SITE.mkdir(parents=True)
    doing = "the packages of conda-forge"
    try:
        if request.conda:
            install_conda(request.conda)
        for wheel in request.wheels:
            doing = Path(wheel).name
            install_wheel(wheel)
    except ImportError:
        raise
    except Exception as error:  # each library has many errors of its own for a damaged package
        if isinstance(error, OSError) and error.errno:
            raise
        raise Refusal(f"{doing}: {type(error).__name__}: {error}") from None
    shutil.copyfile(Path(__file__).with_name("installed_first.py"), SITE / "_harness_installed_first.py")
    start = f"import os; os.environ.get({INSTALLED_FIRST!r}) == '1' and __import__('_harness_installed_first')\n"
    (SITE / "harness.pth").write_text(start)
    for site in filter(Path.is_dir, (SITE, CONDA_SITE)):  # jobs cannot write there, and would compile at each import
        compileall.compile_dir(site, quiet=2, invalidation_mode=py_compile.PycInvalidationMode.UNCHECKED_HASH)
    found = (path.parent for prefix in (PYPI_PREFIX, CONDA_PREFIX) for path in sorted(Path(prefix).rglob("*.pc")))
    Path(FOLDER, PKG_CONFIG_PATH).write_text("".join(f"{folder}\n" for folder in dict.fromkeys(found)))


serve(Install, answer)
