"""Samples of what each node of a release's graphs gives, and how far a later build may be off.

A sample of an array is its shape, the mean and deviation of each component, and a few of its
elements. Rounding is amplified by simulations and by choices such as the nearest guide, so each
tolerance is measured: a multiple of what changes when every node's points are off by one unit in
the last place.
"""

import json
import re
import zlib

import mane
import numpy as np
from releases import HERE, read_json, working_copy, write_table

DENSITY = 0.02  # of the examples' dense hair; their guides are locked
FRAMES_AFTER_FIRST = (0, 2.5, 8)
ELEMENTS = 16
STRAYS = 2  # elements that may be anywhere, as when a strand on a border joins the other clump
NUDGED_RUNS = 6
MARGIN = 10  # times the largest change in those runs
LEAST_TOLERANCE = 1e-4  # of the array's spread
DIGITS = 7
PAIRS = ("bonds", "contacts")  # outputs whose members come and go with rounding
FEW_PAIRS = 100


def graph_paths(probes):
    paths = [*probes.parent.glob("graphs/*.json"), *probes.glob("graphs/*.json")]
    return {path.stem: path for path in sorted(paths)}


def open_engine(probes):
    plugins = [probes / "plugins", probes / "python", HERE / "nudge.py"]
    return mane.Engine(plugins=plugins, on_message=lambda level, text: None)


def links(node):
    for given in node.get("inputs", {}).values():
        yield from [given] if isinstance(given, str) else given


def nudge(nodes, seed):
    """The same graph with a `nudge` in each link. NODE becomes NODE_exact."""
    nudged = {}

    def reroute(link):
        exact = re.sub(r"^[^./]+", r"\g<0>_exact", link)
        name = re.sub(r"\W", "_", link) + "_nudged"
        params = {"seed": zlib.crc32(f"{seed} {link}".encode()) >> 1}
        nudged[name] = {"op": "nudge", "inputs": {"value": exact}, "params": params}
        return name

    for name, node in nodes.items():
        inputs = {
            port: reroute(given) if isinstance(given, str) else [reroute(each) for each in given]
            for port, given in node.get("inputs", {}).items()
        }
        nudged[f"{name}_exact"] = {**node, "inputs": inputs}
    return nudged


class Shot:
    """A graph, ready to be sampled. With a seed, its points are nudged."""

    def __init__(self, engine, path, seed=None):
        text = read_json(path)
        self.nodes = text["nodes"]
        loaded = mane.load(path, engine=engine).nodes
        self.ports = {name: loaded[name].operator.outputs for name in self.nodes}
        self.suffix = "" if seed is None else "_exact"
        if seed is not None:
            path = path.with_suffix(".nudged")
            path.write_text(json.dumps({**text, "nodes": nudge(self.nodes, seed)}))
        is_example = path.parents[1].name != "probes"
        overrides = {"scene.density": DENSITY} if is_example else {}
        self.graph = mane.load(path, engine=engine, overrides=overrides, out=path.parent)
        first, last = text.get("scene", {}).get("frames", (1, 1))
        self.frames = [first + after for after in FRAMES_AFTER_FIRST if first + after <= last]
        if not is_example and not all(self.ports.values()):
            # Its other nodes read what its sinks write.
            self.frames = [int(frame) for frame in self.frames]
            self.graph.run(frames=self.frames)

    def arrays(self, output, frame):
        value = self.graph.evaluate(output, frame)
        if "P" not in value.point:
            return {}  # a force's arrays are its own affair; what it does shows in the simulation
        return {
            f"{domain or 'whole'}.{name}": array.reshape(len(array), int(np.prod(array.shape[1:])))
            for domain, arrays in value.domains.items()
            for name, array in arrays.items()
        }

    def find(self, key):
        """The array that a sample's key names, or None."""
        output, frame, name = key.split(" ")
        node, port = output.split(".")
        return self.arrays(f"{node}{self.suffix}.{port}", float(frame)).get(name)

    def keys(self, node):
        """Of the arrays that the node makes: not those handed on, nor the same at a later frame."""
        for port in self.ports[node]:
            earlier = []
            for frame in self.frames:
                inputs = [self.arrays(link, frame) for link in links(self.nodes[node])]
                made = self.arrays(f"{node}.{port}", frame)
                for name, array in made.items():
                    if not any(np.array_equal(array, old.get(name)) for old in inputs + earlier):
                        yield f"{node}.{port} {frame:g} {name}"
                earlier.append(made)


def measure(array):
    if not len(array):
        return {"count": list(array.shape), "moments": [], "elements": []}
    numbers = array.astype(float)
    # Steps of the golden ratio spread over the array without falling in with the strands' length.
    chosen = np.unique((np.arange(1, ELEMENTS + 1) * 0.6180339887 % 1 * len(array)).astype(int))
    return {
        "count": list(array.shape),
        "moments": [numbers.mean(0).tolist(), numbers.std(0).tolist()],
        "elements": numbers[chosen].tolist(),
    }


def distances(sample, array):
    """How far the array is from the sample in each measure that the sample has."""
    found = measure(array)
    result = {}
    for name in found.keys() & sample.keys():
        old, new = np.array(sample[name], float), np.array(found[name], float)
        if old.shape != new.shape:
            result[name] = np.inf
        elif name == "elements" and len(old) == ELEMENTS:
            result[name] = np.sort(np.abs(old - new).max(1))[-1 - STRAYS]
        else:
            result[name] = np.abs(old - new).max(initial=0)
    return result


def shorten(numbers, digits=DIGITS):
    if isinstance(numbers, list):
        return [shorten(each, digits) for each in numbers]
    short = float(f"{numbers:.{digits}g}")
    return int(short) if short.is_integer() else short


def least_tolerances(key, array):
    """For each measure that suits the array."""
    spread = np.ptp(array.astype(float), axis=0).max() if len(array) else 0
    rounding = 4 * 10.0 ** (1 - DIGITS) * np.abs(array.astype(float)).max(initial=0)
    if key.split(" ")[0].split(".")[1] in PAIRS:
        count = {"count": 8 + 0.1 * len(array)}
        return count if len(array) < FEW_PAIRS else {**count, "moments": 0.05 * spread + rounding}
    least = max(LEAST_TOLERANCE * spread, rounding)
    if key.endswith(".strain"):
        least = max(least, LEAST_TOLERANCE)  # a taut strand's strain is nothing but rounding
    one_stray = spread / max(len(array), 1)
    return {"count": 0, "moments": max(least, one_stray), "elements": least}


def take_sample(key, shot, nudged_shots):
    array = shot.find(key)
    exact = measure(array)
    noises = [distances(exact, other.find(key)) for other in nudged_shots]
    sample, within = {}, {}
    for name, least in least_tolerances(key, array).items():
        tolerance = max(least, *(MARGIN * noise[name] for noise in noises))
        if np.isfinite(tolerance):
            sample[name], within[name] = shorten(exact[name]), shorten(tolerance, 2)
    return {**sample, "within": within}


def node_of(key):
    return key.split(".")[0]


def record(release, chosen=None):
    """Records the chosen GRAPH/NODEs, by default all, and returns those that the release has."""
    done = []
    with working_copy(release) as probes:
        engine = open_engine(probes)
        for name, path in graph_paths(probes).items():
            nodes = [n for n in read_json(path)["nodes"] if not chosen or f"{name}/{n}" in chosen]
            if not nodes:
                continue
            file = release / "samples" / path.name
            old = read_json(file) if file.exists() else {}
            table = {key: sample for key, sample in old.items() if node_of(key) not in nodes}
            nudged = [Shot(engine, path, seed) for seed in range(NUDGED_RUNS)]
            shot = Shot(engine, path)
            for node in nodes:
                table.update({key: take_sample(key, shot, nudged) for key in shot.keys(node)})
                done.append(f"{name}/{node}")
            write_table(file, table)
    return done


def differences(shot, table):
    """Yields the node and a description for each sample that the shot is too far from."""
    for key, sample in table.items():
        array = shot.find(key)
        if array is None:
            yield node_of(key), f"{key} is gone"
            continue
        wrong = [
            f"{name} off by {off:.3g} (limit {sample['within'][name]})"
            for name, off in sorted(distances(sample, array).items())
            if not off <= sample["within"][name]
        ]
        if wrong:
            yield node_of(key), f"{key}: {', '.join(wrong)}"
