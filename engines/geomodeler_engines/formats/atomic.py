"""Writing that either completes or leaves the target as it was."""

import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

PARTIAL = ".partial-"


@contextmanager
def atomic_file(target: Path, *, durable: bool = True) -> Iterator[Path]:
    """A temporary path with the target's extension that takes the target's place when the block ends.

    With ``durable`` the content reaches the disk first, so a power cut cannot leave an empty file.
    """
    partial = target.with_name(f"{PARTIAL}{os.urandom(6).hex()}{target.suffix}")
    try:
        yield partial
        if durable:
            with partial.open("r+b") as stream:
                os.fsync(stream.fileno())
        partial.replace(target)
    except OSError as error:
        if error.filename not in (None, str(partial), partial):
            raise
        # NumPy reports a short write without its cause.
        reason = error.strerror or f"Not written in full ({error}). Check that the disk has room"
        raise OSError(error.errno, reason, str(target)) from error
    finally:
        if partial.exists():
            partial.unlink()


@contextmanager
def atomic_folder(target: Path) -> Iterator[Path]:
    """A temporary folder whose files move into ``target`` when the block ends. Other files there are kept."""
    nearest = next(folder for folder in target.absolute().parents if folder.exists())
    partial = Path(tempfile.mkdtemp(prefix=PARTIAL, dir=target if target.is_dir() else nearest))
    try:
        yield partial
        for file in [path for path in partial.rglob("*") if path.is_file()]:
            destination = target / file.relative_to(partial)
            destination.parent.mkdir(parents=True, exist_ok=True)
            file.replace(destination)
    finally:
        shutil.rmtree(partial)
