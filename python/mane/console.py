"""The prompt of `mane console`, which hands over its flags as one JSON argument."""

import ast
import code
import contextlib
import json
import sys
import traceback
from typing import Any

import numpy as np

import mane


def _load(flags: dict[str, Any]) -> mane.Graph:
    def show(level: mane.Level, message: str) -> None:
        if level != mane.Level.NOTE or not flags["quiet"]:
            print(f"mane: {('note', 'warning', 'check')[level]}: {message}", file=sys.stderr)

    return mane.load(engine=mane.Engine(on_message=show, **flags["engine"]), **flags["graph"])


def _interact(graph: mane.Graph, names: dict[str, object], quiet: bool) -> None:
    with contextlib.suppress(ImportError):
        import readline
        import rlcompleter

        readline.set_completer(rlcompleter.Completer(names).complete)
        readline.parse_and_bind("tab: complete")
    banner = (
        f"Mane {graph.engine.version}. `graph` is {graph.path}, with the nodes "
        f"{', '.join(graph.nodes)}.\n"
        'Try graph.evaluate("NODE", FRAME), graph.set("NODE.PARAM", VALUE) or help(graph).'
    )
    code.interact("" if quiet else banner, local=names, exitmsg="")


def _run_piped(names: dict[str, object]) -> None:
    """Echoes expressions as the prompt does, but ends at the first exception."""
    try:
        for statement in ast.parse(sys.stdin.read(), "<stdin>").body:
            exec(compile(ast.Interactive([statement]), "<stdin>", "single"), names)
    except KeyboardInterrupt:
        sys.exit(mane.Cancelled.status)
    except Exception as error:
        frames = error.__traceback__
        traceback.print_exception(type(error), error, frames and frames.tb_next)
        sys.exit(error.status if isinstance(error, mane.Error) else 1)


def main() -> None:
    flags = json.loads(sys.argv.pop())
    try:
        graph = _load(flags)
    except mane.Error as error:
        for line in str(error).splitlines():
            print(f"mane: error: {line}", file=sys.stderr)
        sys.exit(error.status)
    sys.path.insert(0, "")
    names = {"__name__": "__main__", "graph": graph, "engine": graph.engine, "mane": mane, "np": np}
    if sys.stdin.isatty():
        _interact(graph, names, flags["quiet"])
    else:
        _run_piped(names)
