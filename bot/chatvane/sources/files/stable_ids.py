"""Ids for rows that have none: the same on every run, yet different for two identical rows."""

from collections import defaultdict
from hashlib import blake2b

# Up to this many repeats of a row are counted by searching for them.
_FEW = 8


class StableIds:
    """Keeps 8 bytes a row, where a dictionary would take 100, so that a huge table fits in memory."""

    def __init__(self) -> None:
        self._buckets: defaultdict[bytes, bytearray] = defaultdict(bytearray)
        self._many: dict[bytes, int] = {}

    def next(self, *content: object) -> str:
        digest = blake2b(repr(content).encode(), digest_size=8).digest()
        bucket = self._buckets[digest[:2]]
        repeat = self._many.get(digest, bucket.count(digest)) + 1
        if repeat < _FEW:
            bucket += digest
        else:
            self._many[digest] = repeat
        return f"{digest.hex()}-{repeat}"
