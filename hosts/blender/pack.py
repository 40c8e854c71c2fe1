"""Usage: pack.py BUILD_FOLDER

Writes the add-on's zip there, and prints its path. The zip has the Python package's wheel, with the
engine, the `mane` program for the viewer, and every library that they need but the C library.
"""

import pathlib
import platform
import re
import shutil
import subprocess
import sys
import tempfile

import build_backend

ROOT = pathlib.Path(__file__).resolve().parents[2]
SYSTEM_LIBRARY = re.compile(r"lib(c|m|dl|rt|pthread|gcc_s|stdc\+\+|mane)\.so|ld-linux")
BINARIES = ("bin/mane", "lib/libmane.so.1", "lib/libmane_transport.so", "lib/libmane_fbx.so")
PLATFORMS = {"x86_64": "linux-x64", "aarch64": "linux-arm64"}

MANIFEST = """\
schema_version = "1.0.0"
id = "mane_hair"
type = "add-on"
name = "Mane"
version = "{version}"
tagline = "Hair and fur from Mane's presets and graphs"
maintainer = "The Mane project"
license = ["SPDX:MIT"]
blender_version_min = "4.5.0"
platforms = ["{platform}"]
wheels = ["./wheels/{wheel}"]

[permissions]
files = "Reads graphs and writes bakes"
network = "Serves the viewer to this machine only"
"""


def run(*command: object) -> str:
    return subprocess.check_output([str(word) for word in command], text=True)


def copy(source: pathlib.Path, target: pathlib.Path) -> pathlib.Path:
    target.parent.mkdir(parents=True, exist_ok=True)
    shutil.copy(source, target)
    return target


def own_name(library: str) -> str:
    """Blender has loaded libraries of some of these names, in versions of its own."""
    return f"libmane_{library.removeprefix('lib').split('.so')[0]}.so"


def dependencies(binaries: list[pathlib.Path]) -> dict[str, pathlib.Path]:
    found = re.findall(r"^\s*(\S+) => (/\S+)", run("ldd", *binaries), re.MULTILINE)
    return {name: pathlib.Path(path) for name, path in found if not SYSTEM_LIBRARY.match(name)}


def relink(binary: pathlib.Path, carried: dict[str, pathlib.Path]) -> None:
    renames = [word for name in carried for word in ("--replace-needed", name, own_name(name))]
    run("patchelf", *renames, binary)
    run("patchelf", "--set-rpath", "$ORIGIN/../lib:$ORIGIN/..", binary)


def copy_licence(library: pathlib.Path, folder: pathlib.Path) -> None:
    package = run("dpkg-query", "--search", f"*/{library.resolve().name}").split(":")[0]
    copy(pathlib.Path("/usr/share/doc", package, "copyright"), folder / f"{package}.txt")


def stage(build: pathlib.Path, engine: pathlib.Path, addon: pathlib.Path) -> None:
    # OpenUSD is left out: it is large, and Blender has another version of it loaded.
    operators = [each for each in build.glob("lib/mane/*.so") if each.name != "usd.so"]
    own = [*operators, *(build / name for name in BINARIES)]
    carried = dependencies(own)
    binaries = [copy(each, engine / each.relative_to(build)) for each in own]
    for name, library in carried.items():
        binaries.append(copy(library, engine / "lib" / own_name(name)))
        run("patchelf", "--set-soname", own_name(name), binaries[-1])
        copy_licence(library, addon / "licenses")
    for binary in binaries:
        relink(binary, carried)
    for folder in ("lib/mane/presets", "lib/mane/python", "share/mane/viewer"):
        shutil.copytree(build / folder, engine / folder)


def pack(build: pathlib.Path, scratch: pathlib.Path) -> str:
    engine, addon = scratch / "engine", scratch / "addon"
    for source in (ROOT / "LICENSE", *ROOT.glob("hosts/blender/mane_hair/*.py")):
        copy(source, addon / source.name)
    stage(build, engine, addon)
    (addon / "wheels").mkdir()
    wheel = build_backend.build_wheel(str(addon / "wheels"), {"prebuilt": str(engine)})
    version, system = wheel.split("-")[1], PLATFORMS[platform.machine()]
    manifest = MANIFEST.format(version=version, platform=system, wheel=wheel)
    (addon / "blender_manifest.toml").write_text(manifest)
    return shutil.make_archive(str(build / f"mane-blender-{version}-{system}"), "zip", addon)


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    with tempfile.TemporaryDirectory() as folder:
        print(pack(pathlib.Path(sys.argv[1]).resolve(), pathlib.Path(folder)))
