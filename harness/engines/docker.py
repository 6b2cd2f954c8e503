"""Docker, through its SDK. A root is an image, and each job is a container that ends with the harness."""

import functools
import os
import socket
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import docker
import requests
from docker.errors import APIError, DockerException, NotFound

from harness.engines.docker_streams import Frames, relay
from harness.engines.identity import HOSTNAME, identity_mounts
from harness.engines.protocol import Exit, Job, Mount, Output, Root
from harness.engines.watch import watch
from harness.errors import HostError
from harness.store.cache import Cache
from harness.store.files import digest

REPOSITORY = "harness-root"
_CACHE_LABEL, _SESSION_LABEL = "harness.cache", "harness.session"

# Standard input closes when the harness dies, however it dies, and that ends the job. The exit code comes back
# on standard error, because a container that removes itself may be gone before it can be asked.
_SUPERVISOR = """umask 022; exec 3<&0 4>&2 2>/dev/null
(cat <&3 >/dev/null; kill -9 -1) &
("$@" </dev/null 2>&1 3<&- 4>&-); code=$?
kill -9 -1; echo "$code" >&4"""


@contextmanager
def _daemon(doing: str) -> Iterator[None]:
    try:
        yield
    except (DockerException, requests.RequestException, ConnectionError) as error:
        reason = error.explanation if isinstance(error, APIError) else error
        hint = "start Docker, and check DOCKER_HOST and that you may use its socket"
        raise HostError(f"Docker could not {doing}: {reason}", hint) from None


class Docker:
    name = "docker"
    guarantees_off: tuple[str, ...] = ()

    def __init__(self, cache: Cache) -> None:
        self._cache = cache
        self._labels = {
            _CACHE_LABEL: digest([socket.gethostname(), str(cache.top)])[:16],
            _SESSION_LABEL: cache.session,
        }
        with _daemon("be reached"):
            self._api: Any = docker.from_env(timeout=600, max_pool_size=64).api
            info = self._api.info()
            self._sweep()
        self.version = f"Docker {info['ServerVersion']}"
        # What a job writes must belong to the invoking user. A rootless daemon maps that user to 0.
        rootless = any("rootless" in option for option in info.get("SecurityOptions") or ())
        self._uid, self._gid = (0, 0) if rootless else (os.getuid(), os.getgid())

    def _sweep(self) -> None:
        """Remove what killed runs left: a container that had not started, or one that was to become a layer."""
        for found in self._api.containers(all=True, filters={"label": f"{_CACHE_LABEL}={self._labels[_CACHE_LABEL]}"}):
            if not self._cache.is_alive(found["Labels"][_SESSION_LABEL]):
                self._remove(found["Id"])

    @functools.cached_property
    def _identity(self) -> tuple[Mount, ...]:
        return identity_mounts(self._cache, self._uid, self._gid)

    def run(self, job: Job, output: Output) -> Exit:
        with _daemon("run a container"):
            container = self._create(job, ["sh", "-c", _SUPERVISOR, "sh"], superuser=False)
            return self._supervise(container, job, output)

    def interact(self, job: Job) -> int:
        terminal = os.isatty(0) and os.isatty(1)
        with _daemon("run a container"):
            start = ["sh", "-c", 'umask 022; exec "$@"', "sh"]
            container = self._create(job, start, superuser=False, terminal=terminal, keep=True)
            try:
                with self._attached(container) as stream:
                    if terminal:
                        size = os.get_terminal_size()
                        with suppress(APIError):  # a short command has ended already
                            self._api.resize(container, size.lines, size.columns)
                    relay(stream, terminal)
                return int(self._api.wait(container)["StatusCode"])
            finally:
                self._remove(container)

    def import_base(self, key: str, tarball: Path) -> Root:
        with _daemon("import the base system"), self._cache.lock("images", key):
            if not self._has(key):
                with tarball.open("rb") as data:
                    answer = self._api.import_image_from_data(data, repository=REPOSITORY, tag=key)
                if not self._has(key):
                    raise HostError(f"Docker could not import the base system: {answer}")
        return _root(key)

    def from_image(self, name: str) -> Root:
        """The root of an image, which is pulled if the daemon lacks it."""
        with _daemon(f"get the image {name}"):
            try:
                found = self._api.inspect_image(name)
            except NotFound:
                self._api.pull(name)
                found = self._api.inspect_image(name)
            key = digest(found["Id"])
            self._api.tag(found["Id"], REPOSITORY, key)
        return _root(key)

    def find_layer(self, parent: Root, key: str) -> Root | None:
        with _daemon("list its images"):
            return _root(key) if self._has(key) else None

    def make_layer(self, key: str, job: Job, output: Output) -> Root | None:
        with _daemon("make a layer"):
            container = self._create(job, ["sh", "-c", _SUPERVISOR, "sh"], superuser=True, keep=True)
            try:
                if not self._supervise(container, job, output).ok:
                    return None
                self._api.wait(container)
                self._api.commit(container, repository=REPOSITORY, tag=key)
            finally:
                self._remove(container)
        return _root(key)

    def remove_roots(self) -> int:
        removed = 0
        with _daemon("remove its images"):
            for tag in [tag for image in self._api.images(REPOSITORY) for tag in image["RepoTags"] or ()]:
                if tag.startswith(f"{REPOSITORY}:"):
                    with self._cache.claims.if_unclaimed(tag) as free, suppress(APIError):
                        if free:
                            self._api.remove_image(tag)
                            removed += 1
        return removed

    def _has(self, key: str) -> bool:
        self._cache.claims.claim(f"{REPOSITORY}:{key}")
        try:
            self._api.inspect_image(f"{REPOSITORY}:{key}")
        except NotFound:
            return False
        return True

    def _create(
        self, job: Job, start: list[str], *, superuser: bool, terminal: bool = False, keep: bool = False
    ) -> str:
        mounts = job.mounts if superuser else (*self._identity, *job.mounts)
        config = self._api.create_host_config(
            mounts=[docker.types.Mount(m.target, str(m.source), "bind", read_only=not m.writable) for m in mounts],
            tmpfs={"/tmp": "rw,exec,nosuid,nodev,mode=1777"},
            network_mode="host" if job.network else "none",
            read_only=not superuser,
            cap_drop=[] if superuser else ["ALL"],
            security_opt=["no-new-privileges", "label=disable"],
            auto_remove=not keep,
            log_config={"type": "none"},
            mem_limit=job.limits.memory,
            memswap_limit=job.limits.memory,
            pids_limit=job.limits.processes,
        )
        variables = [f"{name}={value}" for name, value in job.env.items()]
        created = self._api.create_container(
            job.root.layers[0],
            entrypoint=start,
            command=["env", "-i", "-C", job.cwd, *variables, *job.argv],
            user="0:0" if superuser else f"{self._uid}:{self._gid}",
            hostname=HOSTNAME,
            stdin_open=True,
            tty=terminal,
            labels=self._labels,
            host_config=config,
            use_config_proxy=False,
        )
        return str(created["Id"])

    @contextmanager
    def _attached(self, container: str) -> Iterator[socket.socket]:
        """Start the container, with its streams attached first so that nothing is lost."""
        attachment = self._api.attach_socket(container, {"stdin": 1, "stdout": 1, "stderr": 1, "stream": 1})
        stream = getattr(attachment, "_sock", attachment)
        try:
            stream.settimeout(None)
            self._api.start(container)
            yield stream
        finally:
            with suppress(OSError):
                stream.shutdown(socket.SHUT_RDWR)
            stream.close()
            attachment._response.close()

    def _supervise(self, container: str, job: Job, output: Output) -> Exit:
        # The stream is closed first: the daemon cannot remove a container whose output nobody reads.
        try:
            with self._attached(container) as stream:
                frames = Frames(stream)
                limit = watch(stream.fileno(), frames.read, output, job.limits)
        except BaseException:
            self._remove(container)
            raise
        if limit:
            self._remove(container)
            return Exit(137, limit)
        if not frames.errors.strip().isdigit():
            self._api.ping()
            if job.limits.memory:
                return Exit(137, "memory")
            raise HostError("the container was stopped from outside, or the Docker daemon died", "run again")
        code = int(frames.errors)
        return Exit(code, "memory" if code == 137 and job.limits.memory else None)

    def _remove(self, container: str) -> None:
        with suppress(DockerException, requests.RequestException):  # it removes itself, or the daemon is gone
            self._api.remove_container(container, force=True)


def _root(key: str) -> Root:
    return Root(key, (f"{REPOSITORY}:{key}",))
