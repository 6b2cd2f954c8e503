"""A Dask cluster on loopback, with TLS."""

import contextlib
import os
import subprocess
import sys

from harness.runs.schedule.tls import security_for
from tests.support.servers import free_port, running
from tests.support.tree import TOP


@contextlib.contextmanager
def cluster(keys, caches, folder):
    """Gives its address, and a worker's process for each cache. HARNESS_KEYS must name `keys`."""
    from distributed import Client

    secured = os.environ | {"DASK_CONFIG": str(keys / "dask.yaml"), "PYTHONPATH": str(TOP)}
    address, dask = f"tls://127.0.0.1:{free_port()}", [sys.executable, "-m", "dask"]
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL, "cwd": folder}
    # With no tls:// in its address: the configuration alone must turn TLS on.
    scheduler = [
        "scheduler",
        "--host",
        address.removeprefix("tls://"),
        "--no-dashboard",
        "--dashboard-address=127.0.0.1:0",
    ]
    worker = ["worker", address, "--nthreads=1", "--no-nanny", "--no-dashboard", "--host=127.0.0.1"]
    with contextlib.ExitStack() as stack:
        stack.enter_context(running(*dask, *scheduler, env=secured, **quiet))
        workers = [
            stack.enter_context(running(*dask, *worker, env=secured | {"HARNESS_CACHE": cache}, **quiet))
            for cache in caches
        ]
        with Client(address, security=security_for(address), timeout=120) as client:
            client.wait_for_workers(len(caches), timeout=120)
            assert [each.partition(":")[0] for each in client.nthreads()] == ["tls"] * len(caches)
        yield address, workers
