#!python
"""The `mane` command of a wheel. It becomes the program, which lies inside the package."""

import importlib.util
import os
import pathlib
import signal
import sys


def _is_embedded_python(prefix: pathlib.Path) -> bool:
    """Whether this is the Python that the program runs plugins in, or an environment of it."""
    console = prefix / "lib/mane/python/console"
    if not console.exists():
        return False
    embedded = console.read_text().splitlines()[0].removeprefix("#!").removesuffix(" -B")
    return os.path.realpath(embedded) == os.path.realpath(sys.executable)


def main() -> None:
    package = importlib.util.find_spec("mane")  # Importing it would load NumPy, which is slow.
    if not package or not package.origin:
        sys.exit(f"mane: {sys.executable} does not find the package `mane`; set PYTHONPATH")
    prefix = pathlib.Path(package.origin).parent / "_prefix"
    # A program that was taken from a build folder would look for its library there.
    folders = (str(prefix / "lib"), os.environ.get("LD_LIBRARY_PATH"))
    os.environ["LD_LIBRARY_PATH"] = os.pathsep.join(filter(None, folders))
    if _is_embedded_python(prefix):
        os.environ["PYTHONEXECUTABLE"] = sys.executable  # so plugins get this one's packages
    for ignored_by_python in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(ignored_by_python, signal.SIG_DFL)
    os.execv(prefix / "bin/mane", ["mane", *sys.argv[1:]])


if __name__ == "__main__":
    main()
