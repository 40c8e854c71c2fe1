"""What the tests of the package, of Python operators and of scripts share."""

import json
import textwrap

import mane
import numpy as np
from command import CommandTest


class PythonTest(CommandTest):
    def setUp(self):
        super().setUp()
        for name in ("PYTHONPATH", "MANE_PLUGIN_PATH", "ASAN_OPTIONS"):
            self.environment.pop(name, None)
        self.messages = []

    def write(self, name, code):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text("import numpy as np\nimport mane\n" + textwrap.dedent(code))
        return path

    def engine(self, **options):
        return mane.Engine(on_message=lambda _, text: self.messages.append(text), **options)

    def strands(self, builder, *strands, name="hair"):
        """Adds a node that reads them."""
        offsets = np.cumsum([0, *map(len, strands)]).tolist()
        P = [np.asarray(point, float).tolist() for strand in strands for point in strand]
        path = self.folder / ("strands.json" if name == "hair" else f"{name}.json")
        path.write_text(json.dumps({"type": "curves", "offsets": offsets, "point": {"P": P}}))
        return builder.add(name, "read_curves", path=path)


def groom(builder, count=20):
    """Adds the nodes `head`, `roots` and `hair`."""
    head = builder.add("head", "primitive", size=10, segments=8)
    roots = builder.add("roots", "scatter", mesh=head, count=count)
    return builder.add("hair", "grow", roots=roots, length=8, point_count=6)
