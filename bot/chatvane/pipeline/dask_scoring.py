"""A Dask cluster as the workers that score an import."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from chatvane.errors import ChatvaneError
from chatvane.pipeline.bulk_scoring import Workers

_CONNECT_SECONDS = 10
_WORKER_SECONDS = 30


@contextmanager
def cluster(address: str) -> Iterator[Workers]:
    try:
        from distributed import Client
    except ImportError as error:
        raise ChatvaneError("--dask needs Dask. Install it with: pip install 'chatvane[dask]'") from error
    try:
        client: Any = Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)  # type: ignore[no-untyped-call]
    except (OSError, ValueError) as error:
        raise ChatvaneError(f"No Dask scheduler answers at {address}. Check the address.") from error
    with client:
        try:
            client.wait_for_workers(1, timeout=_WORKER_SECONDS)
        except TimeoutError as error:
            raise ChatvaneError(f"The Dask cluster at {address} has no workers. Start one.") from error
        threads = sum(client.nthreads().values())
        yield Workers(client.get_executor(pure=False), threads)
