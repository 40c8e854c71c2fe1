#!/usr/bin/python3 -B
"""Sweeps moov_physics over seeded scenes, and counts the promises that it keeps.

  sweep.py                          every family, 18 seeds each
  sweep.py --quick                  the slice for CI
  sweep.py bar plate --seeds 4      some families
  sweep.py bar:7 -v                 one case, with all its values and messages
  sweep.py bar:7 --write bar.json   its graph, whose node is `sim`
  sweep.py floor --only solver=direct --with points=128 --param substep_count=20

MANE names the `mane` command of the build to measure; by default build/bin/mane.
The exit code is 1 if a promise is broken.
"""

import argparse
import concurrent.futures
import dataclasses
import functools
import json
import os
import pathlib
import sys

COMMAND = os.environ.get("MANE", pathlib.Path(__file__).resolve().parents[2] / "build/bin/mane")
sys.path.insert(0, str(pathlib.Path(COMMAND).resolve().parents[1] / "lib/mane/python"))
os.environ["OPENBLAS_NUM_THREADS"] = "1"

import cases  # noqa: E402
import measures  # noqa: E402
import scenes  # noqa: E402
import trial  # noqa: E402

SEEDS = len(cases.SOLVERS) * len(cases.CHOICES["points"])
QUICK_SEEDS = 2


def trait(text):
    key, _, value = text.partition("=")
    types = {field.name: field.type for field in dataclasses.fields(cases.Case)}
    if key not in types:
        raise argparse.ArgumentTypeError(f"{key} is none of {', '.join(types)}")
    return key, types[key](value)


def parameter(text):
    key, _, value = text.partition("=")
    return key, json.loads(value)


def parse_arguments():
    parser = argparse.ArgumentParser(
        description=__doc__,
        epilog="families: " + " ".join(scenes.FAMILIES),
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    add = parser.add_argument
    many = {"action": "append", "default": [], "metavar": "KEY=VALUE"}
    add("names", nargs="*", metavar="FAMILY[:SEED]", default=list(scenes.FAMILIES))
    add("--seeds", type=int, default=SEEDS, help="how many for each family")
    add("--quick", dest="seeds", action="store_const", const=QUICK_SEEDS, help="one a solver")
    add("--only", type=trait, help="keeps the cases that drew this", **many)
    add("--with", dest="traits", type=trait, help="replaces what was drawn", **many)
    add("--param", type=parameter, help="sets a parameter of moov_physics, as JSON", **many)
    add("--excuse", nargs="+", default=[], help="promises or cases that the exit code leaves out")
    add("--write", type=pathlib.Path, metavar="FILE", help="writes one case's graph instead")
    add("--jobs", type=int, default=1, help="cases to run at once")
    add("-v", "--verbose", action="store_true", help="prints every value and message")
    add("-q", "--quiet", action="store_true", help="prints the summary alone")
    arguments = parser.parse_args()
    for name in arguments.names:
        family, _, seed = name.partition(":")
        if family not in scenes.FAMILIES or not (seed or "0").isdecimal():
            parser.error(f"there is no case {name}; --help lists the families")
    return arguments


def chosen_cases(arguments):
    for name in arguments.names:
        family, _, seed = name.partition(":")
        for number in [int(seed)] if seed else range(arguments.seeds):
            case = cases.draw(family, number)
            if all(getattr(case, key) == value for key, value in arguments.only):
                yield dataclasses.replace(case, **dict(arguments.traits))


def main():
    arguments = parse_arguments()
    chosen, params = list(chosen_cases(arguments)), dict(arguments.param)
    if not chosen or (arguments.write and len(chosen) > 1):
        sys.exit(f"{len(chosen)} cases match")
    if arguments.write:
        trial.write_graph(chosen[0], arguments.write, params)
        return 0
    if scenes.MISSING:
        print(f"SKIPPED: {', '.join(scenes.MISSING)}; set MANE_TEST_DATA to the data's folder")
    results = []
    with concurrent.futures.ProcessPoolExecutor(arguments.jobs) as pool:
        for result in pool.map(functools.partial(trial.run, params=params), chosen):
            results.append(result)
            broken = measures.broken(result.values)
            shown = result.values if arguments.verbose else broken
            if shown and not arguments.quiet:
                messages = result.messages if arguments.verbose or "runs" in broken else []
                print(result.line(shown), *messages, sep="\n    ", flush=True)
    trial.print_summary(results)
    judged = [result for result in results if result.case.name not in arguments.excuse]
    broken = {promise for result in judged for promise in measures.broken(result.values)}
    return int(bool(broken - set(arguments.excuse)))


if __name__ == "__main__":
    sys.exit(main())
