"""Builds the `mane` wheel: the package, with an installation of Mane inside it, and its command.

It needs only Python's own library, so pip can install Mane where it reaches no index. Settings,
given as `pip install --config-settings NAME=VALUE`:

    cmake-args  further arguments for CMake
    prebuilt    a build folder or an installed prefix to take that installation from instead
"""

import base64
import hashlib
import io
import os
import pathlib
import re
import shlex
import shutil
import stat
import subprocess
import sys
import sysconfig
import tarfile
import tempfile
import tomllib
import zipfile

ROOT = pathlib.Path(__file__).resolve().parents[1]
PACKAGES = "cmake gcc pkg-config libuv1-dev libcjson-dev libxxhash-dev libpng-dev python3-dev"

# What goes to `mane/_prefix`. The program may embed another Python, so it gets its own package.
REQUIRED = ("bin/mane", "lib/libmane.so.1")
OTHERS = (
    "lib/libmane_*.so",
    "lib/mane/*.so",
    "lib/mane/presets/*.json",
    "lib/mane/python/console",
    "lib/mane/python/mane/*.py",
    "lib/cmake/Mane/*",
    "include/mane/*.h",
    "share/mane/plugins/template/*",
    "share/mane/viewer/index.html",
)

Settings = dict[str, str] | None


def build_wheel(
    wheel_directory: str, config_settings: Settings = None, metadata_directory: str | None = None
) -> str:
    settings = config_settings or {}
    package = ROOT / "python" / "mane"
    files = {f"mane/{path.name}": path for path in (*package.glob("*.py"), package / "py.typed")}
    files[f"mane-{_version()}.data/scripts/mane"] = ROOT / "python" / "command.py"
    with tempfile.TemporaryDirectory() as scratch:
        prefix = settings.get("prebuilt") or _compile(scratch, settings.get("cmake-args", ""))
        files |= _installation(pathlib.Path(prefix))
        contents = {name: path.read_bytes() for name, path in sorted(files.items())}

    # The package reaches the engine through ctypes, so one wheel suits every version of Python.
    tag = "py3-none-" + re.sub("[-.]", "_", sysconfig.get_platform())
    wheel = f"Wheel-Version: 1.0\nGenerator: mane\nRoot-Is-Purelib: false\nTag: {tag}\n"
    info = f"mane-{_version()}.dist-info"
    contents[f"{info}/WHEEL"] = wheel.encode()
    contents[f"{info}/METADATA"] = _metadata()
    contents[f"{info}/LICENSE"] = (ROOT / "LICENSE").read_bytes()
    record = [f"{name},sha256={_checksum(data)},{len(data)}\n" for name, data in contents.items()]
    contents[f"{info}/RECORD"] = "".join([*record, f"{info}/RECORD,,\n"]).encode()

    file_name = f"mane-{_version()}-{tag}.whl"
    with zipfile.ZipFile(pathlib.Path(wheel_directory, file_name), "w") as archive:
        for name, data in contents.items():
            entry = zipfile.ZipInfo(name)
            is_program = name.endswith(("/mane", "/console"))
            entry.external_attr = (stat.S_IFREG | (0o755 if is_program else 0o644)) << 16
            archive.writestr(entry, data, zipfile.ZIP_DEFLATED)
    return file_name


def prepare_metadata_for_build_wheel(
    metadata_directory: str, config_settings: Settings = None
) -> str:
    """Lets pip find a missing dependency before anything is compiled."""
    info = pathlib.Path(metadata_directory, f"mane-{_version()}.dist-info")
    info.mkdir()
    (info / "METADATA").write_bytes(_metadata())
    return info.name


def build_sdist(sdist_directory: str, config_settings: Settings = None) -> str:
    """The files that git tracks."""
    top = f"mane-{_version()}"
    tracked = subprocess.check_output(["git", "ls-files", "-z"], cwd=ROOT, text=True)
    with tarfile.open(pathlib.Path(sdist_directory, f"{top}.tar.gz"), "w:gz") as archive:
        for name in tracked.split("\0")[:-1]:
            archive.add(ROOT / name, f"{top}/{name}")
        entry = tarfile.TarInfo(f"{top}/PKG-INFO")
        entry.size = len(_metadata())
        archive.addfile(entry, io.BytesIO(_metadata()))
    return f"{top}.tar.gz"


def _installation(prefix: pathlib.Path) -> dict[str, pathlib.Path]:
    paths = [prefix / name for name in REQUIRED]
    paths += [path for pattern in OTHERS for path in prefix.glob(pattern)]
    return {f"mane/_prefix/{path.relative_to(prefix)}": path for path in paths}


def _compile(folder: str, arguments: str) -> str:
    """The build tree has the layout of an installation."""
    configure = ["cmake", "-S", str(ROOT), "-B", folder, "-DCMAKE_BUILD_RPATH_USE_ORIGIN=ON"]
    configure += shlex.split(arguments)
    if not shutil.which("cmake") or subprocess.call(configure) != 0:
        sys.exit(f"mane: CMake cannot configure the engine; on Debian, install {PACKAGES}")
    jobs = os.environ.get("CMAKE_BUILD_PARALLEL_LEVEL") or str(len(os.sched_getaffinity(0)))
    targets = ["--target", "mane", "operators"]
    subprocess.check_call(["cmake", "--build", folder, "--parallel", jobs, *targets])
    return folder


def _version() -> str:
    return str(re.findall(r"project\(Mane VERSION (\S+)", (ROOT / "CMakeLists.txt").read_text())[0])


def _metadata() -> bytes:
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    fields = [
        ("Metadata-Version", "2.1"),
        ("Name", project["name"]),
        ("Version", _version()),
        ("Summary", project["description"]),
        ("License", "MIT"),
        ("Requires-Python", project["requires-python"]),
        *(("Requires-Dist", dependency) for dependency in project["dependencies"]),
    ]
    return "".join(f"{name}: {text}\n" for name, text in fields).encode()


def _checksum(data: bytes) -> str:
    return base64.urlsafe_b64encode(hashlib.sha256(data).digest()).rstrip(b"=").decode()
