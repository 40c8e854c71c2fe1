"""Records a release from a build, or some of its samples anew. scripts/record-release runs it."""

import argparse
import fnmatch
import pathlib
import shutil

import releases
import samples
import stored


def freeze_sources(release):
    source = pathlib.Path(releases.build_setting("CMAKE_HOME_DIRECTORY"))
    if not (release / "probes").exists():
        shutil.copytree(releases.recorded()[-1] / "probes", release / "probes")
    shutil.copytree(source / "graphs", release / "graphs", ignore=shutil.ignore_patterns("__*"))
    for generator in release.glob("graphs/assets/*.py"):
        generator.unlink()
    shutil.copytree(releases.BUILD / "include", release / "include")


def record_release():
    release = releases.HERE / releases.build_setting("CMAKE_PROJECT_VERSION")
    if (release / "include").exists():
        raise SystemExit(f"{release.name} is recorded already; raise the version first")
    freeze_sources(release)
    releases.compile_probes(release / "probes", release / "include", release / releases.MACHINE)
    with releases.working_copy(release) as probes:
        (release / "host.txt").write_text(releases.run_host(probes))
    stored.record(release)
    samples.record(release)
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
