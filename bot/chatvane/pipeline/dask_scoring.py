"""A Dask cluster as the workers that score an import."""

from collections.abc import Iterator
from contextlib import contextmanager

from chatvane.errors import ChatvaneError
from chatvane.pipeline.bulk_scoring import Workers

_CONNECT_SECONDS = 10


@contextmanager
def cluster(address: str) -> Iterator[Workers]:
    try:
        from distributed import Client
    except ImportError as error:
        raise ChatvaneError("--dask needs Dask. Install it with: pip install 'chatvane[dask]'") from error
    try:
        client = Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise ChatvaneError(f"No Dask scheduler answers at {address}. Check the address.") from error
    with client:
        yield Workers(client.get_executor(pure=False), lambda: max(sum(client.nthreads().values()), 1))
