"""The one place where bytes become text."""

from pathlib import Path

from charset_normalizer import from_bytes

from ..core import InputError

MAX_TEXT_BYTES = 2_000_000_000
_ENCODINGS = ["ascii", "utf_8", "utf_16", "utf_16_le", "utf_32", "cp1252"]


def decode(content: bytes, name: str) -> str:
    """Text from UTF-8, UTF-16 or the Western Windows code page."""
    match = from_bytes(content, cp_isolation=_ENCODINGS, threshold=1.0).best()
    if match is None:
        raise InputError(f"{name} is not a text file that can be read. Save it as UTF-8 text.")
    return str(match)


def read_text(path: Path) -> str:
    """A file's text, with every kind of line end as ``\\n``."""
    if path.stat().st_size > MAX_TEXT_BYTES:
        raise InputError(f"{path.name} is larger than {MAX_TEXT_BYTES / 1e9:g} GB. Split it, or use a binary format.")
    return decode(path.read_bytes(), path.name).replace("\r\n", "\n").replace("\r", "\n")
