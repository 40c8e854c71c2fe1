"""Builds the `mane` wheel: the package, with libmane and the operators inside it.

It needs only Python's own library, so pip can install Mane where it reaches no index. Settings,
given as `pip install --config-settings NAME=VALUE`:

    cmake-args  further arguments for CMake
    prebuilt    a build folder or an installed prefix to take the libraries from instead
"""

import base64
import hashlib
import io
import os
import pathlib
import re
import shlex
import shutil
import subprocess
import sys
import sysconfig
import tarfile
import tempfile
import tomllib
import zipfile

ROOT = pathlib.Path(__file__).resolve().parents[1]
PACKAGES = "cmake gcc pkg-config libuv1-dev libcjson-dev libxxhash-dev libpng-dev python3-dev"

Settings = dict[str, str] | None


def build_wheel(
    wheel_directory: str, config_settings: Settings = None, metadata_directory: str | None = None
) -> str:
    settings = config_settings or {}
    package = ROOT / "python" / "mane"
    files = {f"mane/{path.name}": path for path in (*package.glob("*.py"), package / "py.typed")}
    with tempfile.TemporaryDirectory() as scratch:
        prefix = settings.get("prebuilt") or _compile(scratch, settings.get("cmake-args", ""))
        lib = pathlib.Path(prefix, "lib")
        patterns = ("libmane_*.so", "mane/*.so", "mane/presets/*.json")
        for path in (lib / "libmane.so.1", *(each for glob in patterns for each in lib.glob(glob))):
            files[f"mane/_lib/{path.relative_to(lib)}"] = path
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
            archive.writestr(zipfile.ZipInfo(name), data, zipfile.ZIP_DEFLATED)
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


def _compile(folder: str, arguments: str) -> str:
    """The build tree has the layout of an installation."""
    configure = ["cmake", "-S", str(ROOT), "-B", folder, *shlex.split(arguments)]
    if not shutil.which("cmake") or subprocess.call(configure) != 0:
        sys.exit(f"mane: CMake cannot configure the engine; on Debian, install {PACKAGES}")
    jobs = os.environ.get("CMAKE_BUILD_PARALLEL_LEVEL") or str(len(os.sched_getaffinity(0)))
    targets = ["--target", "mane_library", "operators"]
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
