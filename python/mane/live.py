"""Simulations that run on from their present state while their graph is edited."""

import ctypes
import weakref
from typing import NoReturn

from mane import _library
from mane._library import checked, library
from mane.engine import Handle
from mane.graph import Graph
from mane.value import Value


class Live:
    """Keeps the state of each of the graph's simulations. Its results enter no cache."""

    def __init__(self, graph: Graph) -> None:
        self.graph = graph
        self._address: int = library().mane_live_create(graph.engine.handle.address)
        weakref.finalize(self, _destroy, self._address, graph.engine.handle).atexit = False

    def step(self, frame: float, *outputs: str) -> list[Value]:
        """Steps one frame on, with the inputs and parameters at `frame`, and gives the outputs.

        The first call takes no step: it gives what `Graph.evaluate` gives at that frame.
        """
        engine = self.graph.engine
        addresses = (ctypes.c_void_p * len(outputs))()
        arguments = (self.graph.address, frame, _library.strings(outputs), len(outputs), addresses)

        def work() -> list[Value]:
            checked(library().mane_live_step, self._address, *arguments)
            try:
                return [engine.handle.read(address) for address in addresses if address]
            finally:
                for address in addresses:
                    library().mane_value_release(address)

        return engine.wait_for(work)

    def __reduce__(self) -> NoReturn:
        raise TypeError("a mane.Live cannot be copied or pickled")


def _destroy(address: int, _engine: Handle) -> None:
    """The engine argument keeps the engine alive until the states are freed."""
    library().mane_live_destroy(address)
