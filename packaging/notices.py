"""The licences of everything in the bundle."""

import re
import subprocess
import sys
from collections.abc import Iterator
from importlib.metadata import distributions
from pathlib import Path

INTRODUCTION = """\
Geomodeler's bundle holds the software listed here, each under its own licence. The libraries under the GNU LGPL are
separate files in _internal, which you may replace with other builds.
"""
_LICENCE_FILE = re.compile(r"licen[cs]e|copying|notice", re.IGNORECASE)
_COMMON_LICENCES = ("LGPL-2.1", "LGPL-3", "GPL-2", "GPL-3", "Apache-2.0")


def write_notices(target: Path, bundled_files: list[str]) -> None:
    bundled = {Path(name) for name in bundled_files if name}
    python = Path(re.__file__).parents[1] / "LICENSE.txt"
    sections = [
        (f"Python {sys.version.split()[0]}", [python]),
        *sorted(_python_packages(bundled)),
        *sorted(_system_packages(bundled)),
        *((name, [Path("/usr/share/common-licenses", name)]) for name in _COMMON_LICENCES),
    ]
    with target.open("w", encoding="utf-8") as notices:
        notices.write(INTRODUCTION)
        for title, files in sections:
            notices.write(f"\n{'=' * 100}\n{title}\n{'=' * 100}\n")
            notices.writelines(file.read_text("utf-8", "replace") for file in files if file.is_file())


def _python_packages(bundled: set[Path]) -> Iterator[tuple[str, list[Path]]]:
    for package in distributions():
        files = [Path(str(file.locate())) for file in package.files or ()]
        if bundled.intersection(files):
            licence = (
                package.metadata.get("License-Expression") or package.metadata.get("License") or "see below"
            ).partition("\n")[0]
            texts = [file for file in files if _LICENCE_FILE.search(file.name) and file.suffix not in (".py", ".pyc")]
            yield f"{package.name} {package.version} ({licence})", texts


def _system_packages(bundled: set[Path]) -> Iterator[tuple[str, list[Path]]]:
    """Debian's libraries that were copied in."""
    libraries = [f"*/{path.resolve().name}" for path in bundled if path.resolve().is_relative_to("/usr/lib")]
    owners = subprocess.run(["dpkg-query", "--search", *libraries], capture_output=True, text=True, check=False).stdout
    for name in {line.partition(":")[0] for line in owners.splitlines()}:
        yield name, [Path("/usr/share/doc", name, "copyright")]
