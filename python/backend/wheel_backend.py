"""The build backend: scikit-build-core's, whose wheel auditwheel then makes fit for other machines.

auditwheel copies in the libraries that manylinux does not promise, and finds the oldest tag that
the binaries allow.
"""

import shutil
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path

from scikit_build_core import build
from scikit_build_core.build import (
    build_editable,
    build_sdist,
    get_requires_for_build_editable,
    get_requires_for_build_sdist,
    get_requires_for_build_wheel,
)

__all__ = [
    "build_editable",
    "build_sdist",
    "build_wheel",
    "get_requires_for_build_editable",
    "get_requires_for_build_sdist",
    "get_requires_for_build_wheel",
]


def has_licences(wheel: Path) -> bool:
    with zipfile.ZipFile(wheel) as archive:
        return any(".dist-info/licenses/bundled/" in name for name in archive.namelist())


def build_wheel(
    wheel_directory: str,
    config_settings: dict[str, list[str] | str] | None = None,
    metadata_directory: str | None = None,
) -> str:
    with tempfile.TemporaryDirectory() as scratch:
        wheel = Path(scratch, build.build_wheel(scratch, config_settings, metadata_directory))
        # Without their licences the libraries may not be passed on, so the wheel stays a local one.
        if has_licences(wheel):
            repaired = Path(scratch, "repaired")
            repair = [sys.executable, "-m", "auditwheel", "repair", "--wheel-dir", str(repaired)]
            subprocess.run([*repair, wheel], check=True)
            (wheel,) = repaired.iterdir()
        Path(wheel_directory).mkdir(parents=True, exist_ok=True)
        shutil.move(wheel, Path(wheel_directory, wheel.name))
        return wheel.name
