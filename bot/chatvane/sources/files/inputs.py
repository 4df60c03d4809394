"""The files under a path: in folders, in zips, and compressed."""

import bz2
import gzip
import hashlib
import io
import lzma
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO, Any, TextIO, cast

import zstandard

from chatvane.sources.files import limits
from chatvane.sources.files.reading import BadFile

Location = Path | zipfile.Path

# Reddit's dumps are packed with a window of 2 GiB, which the library refuses unless told.
_UNPACKERS: dict[bytes, Callable[[IO[bytes]], Any]] = {
    b"\x1f\x8b": gzip.open,
    b"BZh9": bz2.open,
    b"\xfd7zXZ": lzma.open,
    b"\x28\xb5\x2f\xfd": lambda raw: zstandard.ZstdDecompressor(max_window_size=2**31).stream_reader(
        raw, read_across_frames=True
    ),
}
_PACKED = (".gz", ".bz2", ".xz", ".zst")
_DATA = (".json", ".jsonl", ".ndjson", ".csv", ".tsv", ".xlsx", ".xls", ".ods", ".zip", *_PACKED)
_DAMAGE = (EOFError, zlib.error, lzma.LZMAError, zstandard.ZstdError, zipfile.BadZipFile, NotImplementedError)
_WORKBOOK_PARTS = ("xl/workbook.xml", "xl/workbook.bin", "content.xml")


@dataclass
class Input:
    """One file, which its reader may open several times."""

    path: Location
    size: int
    encoding: str
    named: bool = False
    """The operator named this very file, not a folder or zip that holds it."""
    shared: dict[str, Any] = field(default_factory=dict)
    """For what the files of one export have in common, so that it is read once."""
    _handles: list[IO[bytes]] = field(default_factory=list)

    @property
    def stem(self) -> str:
        name = Path(self.path.name)
        return Path(name.stem).stem if name.suffix.lower() in _PACKED else name.stem

    @property
    def folder(self) -> Location:
        return above(self.path.resolve() if isinstance(self.path, Path) else self.path)

    @property
    def named_like_data(self) -> bool:
        return self.path.name.lower().endswith(_DATA)

    @property
    def position(self) -> int:
        return self._handles[0].tell() if self._handles else self.size

    def digest(self) -> str | None:
        """Of the content. None if that can't be read, which reading its messages reports."""
        with suppress(BadFile), self.binary() as file:
            return hashlib.file_digest(cast(io.BufferedReader, file), "sha256").hexdigest()
        return None

    @contextmanager
    def binary(self) -> Iterator[IO[bytes]]:
        try:
            with self.path.open("rb") as raw, ExitStack() as stack:
                self._handles.append(raw)
                stack.callback(self._handles.remove, raw)
                start = raw.read(8)
                raw.seek(0)
                unpack = next((_UNPACKERS[magic] for magic in _UNPACKERS if start.startswith(magic)), None)
                yield io.BufferedReader(_Unpacked(raw, unpack(raw)), 1 << 16) if unpack else raw
        except OSError as error:
            raise BadFile(f"it can't be read ({error.strerror or error})") from error
        except _DAMAGE as error:
            raise BadFile(f"it is damaged or cut off ({error})") from error

    @contextmanager
    def text(self) -> Iterator[TextIO]:
        try:
            with self.binary() as file:
                yield io.TextIOWrapper(file, self.encoding, newline="")
        except UnicodeError as error:
            raise not_text(self.encoding) from error


def above(path: Location) -> Location:
    return cast(Location, path.parent)


def not_text(encoding: str) -> BadFile:
    return BadFile(
        f"it is not {encoding.removesuffix('-sig').upper()} text. Import it on its own with --encoding, "
        "such as cp1252 or utf-16 for a file from Windows"
    )


def lines(text: TextIO) -> Iterator[str]:
    number = 0
    while line := text.readline(limits.RECORD_CHARACTERS + 1):
        number += 1
        if len(line) > limits.RECORD_CHARACTERS:
            raise BadFile(f"line {number:,} is longer than {limits.RECORD_CHARACTERS:,} characters")
        yield line


class _Unpacked(io.RawIOBase):
    def __init__(self, packed: IO[bytes], unpacked: io.BufferedIOBase) -> None:
        self._packed, self._unpacked, self._count = packed, unpacked, 0

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        count = self._unpacked.readinto(buffer)
        self._count += count
        _check_ratio(self._count, self._packed.tell())
        return count


def _check_ratio(unpacked: int, packed: int) -> None:
    if unpacked > max(limits.UNPACKED_FREE_BYTES, packed * limits.UNPACKED_RATIO):
        raise BadFile(
            f"it unpacks to more than {limits.UNPACKED_RATIO} times its size. Unpack it yourself first"
        )


def is_workbook(archive: zipfile.ZipFile) -> bool:
    return not set(archive.namelist()).isdisjoint(_WORKBOOK_PARTS)


@contextmanager
def found(path: Path, encoding: str) -> Iterator[list[Input]]:
    """The file itself, or those in the folder or zip."""
    with ExitStack() as archives:
        try:
            if not path.is_dir() and not path.is_file():
                raise BadFile("it is not a file or folder" if path.exists() else "there is no such file")
            shared: dict[str, Any] = {}
            files = [
                Input(file, size, encoding, file is path, shared) for file, size in _walk(path, archives)
            ]
        except OSError as error:
            raise BadFile(f"{error.filename} can't be read ({error.strerror})") from error
        yield files


def _walk(path: Path, archives: ExitStack) -> Iterator[tuple[Location, int]]:
    if path.is_dir():
        for child in sorted(path.iterdir()):
            if not _beside_the_point(child) and not (child.is_symlink() and child.is_dir()):
                yield from _walk(child, archives)
    elif archive := _archive(path, archives):
        for member in sorted(archive.infolist(), key=lambda member: member.filename):
            parts = member.filename.split("/")
            steps = (zipfile.Path(archive, "/".join(parts[:end]) + "/") for end in range(1, len(parts)))
            file = zipfile.Path(archive, member.filename)
            if not member.is_dir() and not any(map(_beside_the_point, (*steps, file))):
                yield file, member.file_size
    elif path.is_file():
        yield path, path.stat().st_size


def _archive(path: Path, archives: ExitStack) -> zipfile.ZipFile | None:
    """The zip, if it is one whose members can be read. Reading any other as a file says what is wrong."""
    if not path.is_file():
        return None
    try:
        # Slack writes names in UTF-8 without saying so.
        archive = archives.enter_context(zipfile.ZipFile(path, metadata_encoding="utf-8"))
        check_archive(archive, path.stat().st_size)
    except (BadFile, OSError, UnicodeError, *_DAMAGE):
        return None
    return None if is_workbook(archive) else archive


def check_archive(archive: zipfile.ZipFile, size: int) -> None:
    _check_ratio(sum(member.file_size for member in archive.infolist()), size)
    if any(member.flag_bits & 1 for member in archive.infolist()):
        raise BadFile("it is protected by a password. Unpack it first")


def _beside_the_point(path: Location) -> bool:
    """Whether it is the system's clutter, or an export's attachments and indexes, which may pass for chat."""
    if path.name.startswith((".", "~$", "__MACOSX", "__uploads")) or path.name.endswith("_Files"):
        return True
    if path.name in ("files", "chats") and (above(path) / "result.json").exists():
        return True
    slack_root = all((above(path) / index).exists() for index in ("channels.json", "users.json"))
    return slack_root and path.name.endswith(".json")
