# PyInstaller recipe for a standalone folder, dist/geomodeler. Build it with: python3 packaging/bootstrap.py bundle
import shutil
import sys
from pathlib import Path

from PyInstaller.utils.hooks import collect_data_files, collect_submodules, copy_metadata

here = Path(SPECPATH)
root = here.parent
sys.path.insert(0, str(here))

from notices import write_notices

own = ["geomodeler_app", "geomodeler_engines", "geomodeler_resources"]
analysis = Analysis(
    [str(here / "start.py")],
    pathex=[str(root), str(root / "engines"), str(root / "resources")],
    hiddenimports=[module for package in own for module in collect_submodules(package)],
    datas=[
        *collect_data_files("geomodeler_resources"),
        *collect_data_files("geomodeler_app"),
        *collect_data_files("distributed"),
        *copy_metadata("geomodeler", recursive=True),
        (str(root / "docs"), "geomodeler_resources/docs"),
    ],
    excludes=["tkinter", "triton", "xtgeo", "pytest", "hypothesis", "mypy", "h5py", "skimage", "IPython"],
    # numba caches a kernel only if it can see the kernel's source file.
    module_collection_mode={"geomodeler_engines": "py"},
)
program = EXE(PYZ(analysis.pure), analysis.scripts, exclude_binaries=True, name="geomodeler")
COLLECT(program, analysis.binaries, analysis.datas, name="geomodeler")

bundle = Path(DISTPATH, "geomodeler")
for extra in (here / "geomodeler.desktop", here / "install.sh", root / "resources/geomodeler_resources/icons/geomodeler.svg"):
    shutil.copy(extra, bundle)
write_notices(bundle / "THIRD-PARTY-NOTICES.txt", [source for _, source, _ in analysis.pure + analysis.binaries])
