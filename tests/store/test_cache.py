import stat
import subprocess
import sys

from harness.store.cache import Cache


def mode(path):
    return stat.S_IMODE(path.stat().st_mode)


def test_the_cache_is_private_whatever_the_umask(tmp_path, umask):
    cache = Cache(tmp_path / "cache")
    assert (mode(cache.top.parent), mode(cache.top)) == (0o700, 0o700)


def test_a_folder_of_the_users_keeps_its_mode_and_the_cache_in_it_is_closed(tmp_path):
    (tmp_path / "cache/v1").mkdir(parents=True)
    for folder in ("cache", "cache/v1"):
        (tmp_path / folder).chmod(0o775)
    cache = Cache(tmp_path / "cache")
    assert (mode(cache.top.parent), mode(cache.top)) == (0o775, 0o700)


def test_what_jobs_read_has_the_same_modes_under_any_umask(tmp_path, umask):
    def fill(folder):
        (folder / "lib").mkdir()
        (folder / "lib/driver.json").write_text("{}")
        (folder / "program").touch(0o777)

    cache = Cache(tmp_path)
    folder = cache.obtain("drivers", "key", fill)
    assert [mode(folder / name) for name in (".", "lib", "lib/driver.json", "program")] == [0o755, 0o755, 0o644, 0o755]
    assert mode(cache.mutable("ccache", "port")) == 0o755


def test_what_a_build_made_keeps_its_modes(tmp_path):
    folder = Cache(tmp_path).obtain("payloads", "key", lambda folder: (folder / "private").touch(0o600))
    assert mode(folder / "private") == 0o600


def test_an_entry_is_forgotten_unless_a_run_uses_it(tmp_path):
    cache = Cache(tmp_path)
    cache.save("test-results", "key", 1)
    script = "import sys, pathlib, harness.store.cache as c; print(c.Cache(pathlib.Path(sys.argv[1])).find('test-results', 'key'), flush=True); sys.stdin.read()"
    with subprocess.Popen(
        [sys.executable, "-c", script, tmp_path], stdin=subprocess.PIPE, stdout=subprocess.PIPE
    ) as user:
        assert b"test-results" in user.stdout.readline()
        assert (cache.forget("test-results", "key"), cache.load("test-results", "key", int)) == (False, 1)
    assert (cache.forget("test-results", "key"), cache.load("test-results", "key", int)) == (True, None)
    assert list(cache.top.glob("entries/*/*")) == list(cache.top.glob("scratch/*")) == []
    assert cache.forget("test-results", "never stored")
