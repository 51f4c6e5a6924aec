"""Reading users' text, and writing files whole or not at all."""

import json
import os
import secrets
import zipfile
import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from tokenize import TokenError
from typing import IO, TYPE_CHECKING, Any

from .errors import EarmarkError, GrammarError, GraphError

if TYPE_CHECKING:
    from numpy.typing import NDArray

MAX_TEXT_BYTES = 256 * 2**20
MAX_ARCHIVE_BYTES = 2 * 2**30


def read_text(
    path: Path, error: type[EarmarkError] = GrammarError, limit: int = MAX_TEXT_BYTES
) -> str:
    """Return a UTF-8 file's text, without a byte-order mark and with plain newlines."""
    try:
        if path.stat().st_size > limit:
            raise error(f"{path}: larger than the limit of {limit // 2**20} MB")
        return path.read_text(encoding="utf-8-sig")
    except OSError as cause:
        raise error(f"{path}: {cause.strerror}") from None
    except UnicodeDecodeError as cause:
        line = cause.object.count(b"\n", 0, cause.start) + 1
        raise error(f"{path}:{line}: not UTF-8 text; save the file as UTF-8") from None


@contextmanager
def replacing(path: Path) -> Iterator[IO[bytes]]:
    """Yield a binary file that takes the place of `path` only if the block succeeds."""
    # Renaming would put a file in the place of a device or a pipe.
    if path.exists() and not path.is_file():
        raise EarmarkError(f"{path}: cannot write: not a plain file")
    target = path.resolve()  # Or the rename would replace a symbolic link
    scratch = target.with_name(f".{target.name}.{secrets.token_hex(4)}.part")
    try:
        with scratch.open("xb") as file:
            with suppress(OSError):  # The file is new, or its file system has no modes
                scratch.chmod(target.stat().st_mode & 0o777)
            yield file
            file.flush()
            os.fsync(file.fileno())
        scratch.replace(target)
    except OSError as cause:
        raise EarmarkError(f"{path}: cannot write: {cause.strerror}") from None
    finally:
        if scratch.exists():
            scratch.unlink()


def save_archive(
    path: Path,
    kind: str,
    version: int,
    header: Mapping[str, Any],
    arrays: Mapping[str, NDArray[Any]],
    *,
    compress: bool = False,
) -> None:
    """Write a JSON header and plain arrays as one `.npz` archive."""
    import numpy as np

    text = json.dumps({"kind": kind, "version": version, **header})
    members: dict[str, Any] = {"header": np.frombuffer(text.encode(), np.uint8), **arrays}
    with replacing(path) as file:
        (np.savez_compressed if compress else np.savez)(file, allow_pickle=False, **members)


def load_archive(
    path: Path, kind: str, version: int, error: type[EarmarkError] = GraphError
) -> tuple[dict[str, Any], dict[str, NDArray[Any]]]:
    """Read what `save_archive` wrote, refusing other kinds and newer versions."""
    import numpy as np

    try:
        with zipfile.ZipFile(path) as archive:
            if sum(member.file_size for member in archive.infolist()) > MAX_ARCHIVE_BYTES:
                raise error(f"{path}: larger than the limit of {MAX_ARCHIVE_BYTES // 2**30} GB")
            arrays = {
                name.removesuffix(".npy"): np.lib.format.read_array(archive.open(name))
                for name in archive.namelist()
            }
        header = json.loads(arrays.pop("header").tobytes())
        if header["kind"] != kind:
            raise error(f"{path}: holds a {header['kind']}, not a {kind}")
        if header["version"] > version:
            raise error(f"{path}: {kind} format {header['version']} needs a newer Earmark")
    except (FileNotFoundError, PermissionError, IsADirectoryError) as cause:
        raise error(f"{path}: {cause.strerror}") from None
    except (
        zipfile.BadZipFile, zlib.error, OSError, EOFError, KeyError, MemoryError, RuntimeError,
        SyntaxError, TokenError, TypeError, ValueError,
    ) as cause:  # fmt: skip
        raise error(f"{path}: damaged, or not a {kind} ({cause})") from None
    return header, arrays
