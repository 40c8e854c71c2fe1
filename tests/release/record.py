"""Records a release from a build, or some of its samples anew. scripts/record-release runs it."""

import argparse
import fnmatch
import pathlib
import re
import shutil

import abi
import interface
import protocol
import python_names
import releases
import samples
import stored


def freeze_sources(release):
    source = pathlib.Path(releases.build_setting("CMAKE_HOME_DIRECTORY"))
    shutil.copytree(source / "graphs", release / "graphs", ignore=shutil.ignore_patterns("__*"))
    for generator in release.glob("graphs/assets/*.py"):
        generator.unlink()
    shutil.copytree(releases.BUILD / "include", release / "include")


def uncalled_functions(probes):
    """Those of this build's headers that no host or plugin calls."""
    sources = "".join(source.read_text() for source in probes.glob("*.c"))
    facts = abi.facts(releases.BUILD / "include")
    functions = {key.split()[1] for key in facts if key.startswith("function ")}
    return functions - set(re.findall(r"\w+", sources))


def unsampled_operators(graphs):
    """The operators and shipped presets that none of these graphs has as a node."""
    nodes = [node for path in graphs for node in releases.read_json(path)["nodes"].values()]
    offered = {op["name"] for op in interface.catalog()} | interface.shipped_presets().keys()
    return offered - {node.get("op", node.get("preset")) for node in nodes}


def require_full_probes(probes):
    graphs = samples.graph_paths(probes).values()
    if missed := uncalled_functions(probes) | unsampled_operators(graphs):
        raise SystemExit(f"first use these in {releases.NEXT}/probes: {', '.join(sorted(missed))}")


def record_interface(release):
    tables = {
        "operators": interface.operators(release),
        "presets": interface.presets(),
        "keyed_nodes": interface.keyed_graph(),
        "commands": interface.commands(),
        "python": python_names.facts(),
        "protocol": protocol.facts(),
        "installation": interface.installation(),
    }
    for name, table in tables.items():
        releases.write_table(release / "interface" / f"{name}.json", table)
    releases.write_table(release / releases.MACHINE / "abi.json", abi.facts(release / "include"))


def record_release():
    release = releases.HERE / releases.build_setting("CMAKE_PROJECT_VERSION")
    if (release / "host.txt").exists():
        raise SystemExit(f"{release.name} is recorded already; raise the version first")
    shutil.rmtree(release, ignore_errors=True)  # of a recording that failed
    releases.gather_probes(release / "probes")
    freeze_sources(release)
    require_full_probes(release / "probes")
    releases.compile_probes(release / "probes", release / "include", release / releases.MACHINE)
    record_interface(release)
    stored.record(release)
    samples.record(release)
    # Last, so that a recording that failed can be tried again.
    with releases.working_copy(release) as probes:
        (release / "host.txt").write_text(releases.run_hosts(probes))
    shutil.rmtree(releases.NEXT, ignore_errors=True)
    print(f"recorded {release.name}")


def record_samples(patterns):
    known = [
        f"{name}/{node}"
        for release in releases.recorded()
        for name, path in samples.graph_paths(release / "probes").items()
        for node in releases.read_json(path)["nodes"]
    ]
    chosen = set()
    for pattern in patterns:
        matches = fnmatch.filter(known, pattern)
        if not matches:
            raise SystemExit(f"no release has a GRAPH/NODE that matches {pattern}")
        chosen.update(matches)
    for release in releases.recorded():
        for name in samples.record(release, chosen):
            print(f"recorded {name} of {release.name}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser("scripts/record-release [--build FOLDER]")
    parser.add_argument("--samples", nargs="+", metavar="GRAPH/NODE", help="only these; * is any")
    patterns = parser.parse_args().samples
    if patterns:
        record_samples(patterns)
    else:
        record_release()
