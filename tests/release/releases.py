"""The recorded releases, and the build that is recorded or tested: the one that MANE names."""

import contextlib
import json
import os
import pathlib
import platform
import re
import shutil
import subprocess
import tempfile

MANE = pathlib.Path(os.environ["MANE"])
BUILD = MANE.parents[1]
HERE = pathlib.Path(__file__).resolve().parent
MACHINE = platform.machine()
NEXT = HERE / "next"  # what the next release adds to the last one's probes

# Only what loads a sanitized library without being sanitized itself needs the sanitizer preloaded.
PRELOAD = {"LD_PRELOAD": os.environ.pop("LD_PRELOAD", "")}
os.environ.pop("ASAN_OPTIONS", None)
os.environ.pop("MANE_PLUGIN_PATH", None)


def recorded():
    """The releases' folders, oldest first."""
    folders = HERE.glob("[0-9]*.*.*")
    return sorted(folders, key=lambda folder: [int(part) for part in folder.name.split(".")])


def build_setting(name):
    found = re.search(rf"^{name}:\w+=(.*)$", (BUILD / "CMakeCache.txt").read_text(), re.MULTILINE)
    return found[1] if found else ""


def run(*command, cwd=None, status=0, **variables):
    done = subprocess.run(
        [str(part) for part in command],
        cwd=cwd,
        env={**os.environ, **variables},
        capture_output=True,
        text=True,
        check=False,
    )
    if done.returncode != status:
        raise AssertionError(f"{' '.join(done.args)} ended with {done.returncode}:\n{done.stderr}")
    return done


def read_json(path):
    return json.loads(path.read_text())


def write_table(path, table):
    """JSON with a line for each member, so that a diff shows what was recorded anew."""
    lines = [
        f"{json.dumps(key)}: {json.dumps(table[key], separators=(',', ':'))}"
        for key in sorted(table)
    ]
    path.parent.mkdir(exist_ok=True)
    path.write_text("{\n" + ",\n".join(lines) + "\n}\n")


def gather_probes(probes):
    """Those of the next release."""
    for source in recorded()[-1], NEXT:
        if (source / "probes").exists():
            shutil.copytree(source / "probes", probes, dirs_exist_ok=True)


def compile_probes(probes, headers, folder):
    """Makes a library of each plugin*.c, and a program of each host*.c, in `folder`."""
    folder.mkdir(exist_ok=True)
    compiler = ["cc", "-std=c11", "-Os", "-s", "-Wl,-z,noseparate-code", f"-I{headers}"]
    for source in probes.glob("plugin*.c"):
        run(*compiler, "-shared", "-fPIC", source, "-o", folder / f"{source.stem}.so")
    library = [f"-L{BUILD}/lib", "-lmane", "-Wl,--allow-shlib-undefined"]
    for source in probes.glob("host*.c"):
        run(*compiler, source, "-o", folder / source.stem, *library)


@contextlib.contextmanager
def working_copy(release, headers=None):
    """Yields the probes' folder in a copy of the release, with the hosts and the plugins in place.

    They are the recorded binaries, unless `headers` is given or this machine has none.
    """
    with tempfile.TemporaryDirectory() as temporary:
        copy = shutil.copytree(release, pathlib.Path(temporary, release.name))
        probes, binaries = copy / "probes", copy / MACHINE
        if headers or not binaries.exists():
            compile_probes(probes, headers or copy / "include", binaries)
        for plugin in binaries.glob("plugin*.so"):
            shutil.copy(plugin, probes / "plugins")
        for host in binaries.glob("host*"):
            shutil.copy(host, probes)
        yield probes


def run_mane(probes, *arguments):
    """Python is slow to start, so only a graph named python.json gets the operators in Python."""
    plugins = "python" if "bakes/python.json" in arguments else "plugins"
    return run(MANE, *arguments, "--plugins", plugins, cwd=probes)


def run_host(probes, *arguments, name="host"):
    variables = {"LD_LIBRARY_PATH": str(BUILD / "lib"), "PROBE_FAREWELL": "1", **PRELOAD}
    return run(probes / name, *arguments, cwd=probes, **variables).stdout


def run_hosts(probes):
    return "".join(run_host(probes, name=each.stem) for each in sorted(probes.glob("host*.c")))
