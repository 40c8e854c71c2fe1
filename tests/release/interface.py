"""What a build offers to graphs, programs and people, as tables of facts.

A later build may add facts. It has to keep each one as it is, unless the fact's name ends in
one of the RULES.
"""

import json
import operator
import pathlib
import re
import tempfile

import abi
from releases import BUILD, MANE, read_json, run, run_host, working_copy

RULES = {
    "(min)": operator.le,
    "(max)": operator.ge,
    "(size)": operator.ge,
    "(revision)": operator.ge,
    "(required)": lambda new, old: set(new) <= set(old),
    "(accepts)": lambda new, old: set(new) >= set(old) or "*" in new,
}
# Their users allocate them or step through arrays of them, and they do not hold their own size.
FIXED_STRUCTS = ("mane_error", "mane_digest", "mane_ramp", "mane_interface")
# What `mane ops --json` does not show of a parameter's flags.
HIDDEN_FLAGS = ("MANE_PARAM_OUTPUT", "MANE_PARAM_UNIFORM", "MANE_PARAM_SCRIPT")
# Documents and examples are rewritten, the package's modules are reached by `import`, and a
# library is loaded by its soname.
FREE_TO_MOVE = r"share/doc/|share/mane/(graphs|plugins/\w+)/|lib/mane/python/.*\.py$|.*\.so\.\d+\."


def breaks(old, new):
    """Yields a sentence for each fact of `old` that `new` does not keep."""
    for key, was in old.items():
        words = key.split(" ")
        is_fixed = words[0] == "struct" and words[1] in FIXED_STRUCTS
        keeps = operator.eq if is_fixed else RULES.get(words[-1], operator.eq)
        if key not in new:
            yield f"{key} is gone"
        elif not keeps(new[key], was):
            yield f"{key} was {json.dumps(was)}, and is now {json.dumps(new[key])}"


def range_facts(key, param):
    """A bound is a number and whether it is excluded, which orders it as the rules need."""
    yield f"{key} (min)", [param.get("min", -1e308), param.get("above_min", False)]
    yield f"{key} (max)", param.get("max", 1e308)


def param_facts(key, param):
    yield key, {n: param[n] for n in ("type", "default", "cm_power", "y_up") if n in param}
    if param["type"] in ("int", "float", "vec3", "ramp"):
        yield from range_facts(key, param)
    for form in "mapped", "ramped":
        if param.get(form):
            yield f"{key} is {form}", True
    # Recipes hold a choice by its position.
    for position, choice in enumerate(param.get("choices", [])):
        yield f"{key} choice {choice} position", position


def operator_facts(op):
    name = f"{op['name']} v{op['version']}"
    needed = [f"input {port['name']}" for port in op["inputs"] if not port["optional"]]
    needed += [f"param {param['name']}" for param in op["params"] if param["required"]]
    yield f"{name} (required)", needed
    yield f"{name} first output", op["outputs"][0]["name"] if op["outputs"] else None
    for port in op["inputs"]:
        yield f"{name} input {port['name']} (accepts)", port["type"].split("|")
        if port["list"]:
            yield f"{name} input {port['name']} takes a list", True
    for port in op["outputs"]:
        yield f"{name} output {port['name']} type", port["type"]
        if "passes" in port:
            yield f"{name} output {port['name']} passes", port["passes"]
    for param in op["params"]:
        yield from param_facts(f"{name} param {param['name']}", param)


def catalog():
    return json.loads(run(MANE, "ops", "--json").stdout)


def operators(release):
    found = dict(fact for op in catalog() for fact in operator_facts(op))
    bits = abi.facts(release / "include")
    with working_copy(release) as probes:
        for line in run_host(probes, "flags").splitlines():
            name, version, param, flags = line.split()
            for flag in HIDDEN_FLAGS:
                if int(flags) & bits[f"enum {flag}"]:
                    found[f"{name} v{version} param {param} has {flag}"] = True
    return found


def shipped_presets():
    return {path.stem: read_json(path) for path in (BUILD / "lib/mane/presets").glob("*.json")}


def preset_facts(name, offered):
    inputs, settings = offered["inputs"], offered["params"]
    needed = [f"input {port}" for port in inputs if not inputs[port].get("optional")]
    needed += [f"param {each}" for each in settings if settings[each].get("required")]
    yield f"{name} (required)", needed
    yield f"{name} first output", next(iter(offered["outputs"]))
    for port in offered["outputs"]:
        yield f"{name} output {port}", True
    for port, described in inputs.items():
        yield f"{name} input {port} (accepts)", described["type"].split("|")
        if described.get("list"):
            yield f"{name} input {port} takes a list", True
    for each, setting in settings.items():
        yield from param_facts(f"{name} param {each}", setting)
        yield f"{name} param {each} unit", setting.get("unit")


def presets():
    return dict(
        fact
        for name, preset in shipped_presets().items()
        for fact in preset_facts(name, preset["interface"])
    )


def keyed_graph():
    """A graph with keys on every parameter that takes them."""
    sources = {"mesh": "primitive", "roots": "scatter", "curves": "grow", "force": "wind"}
    nodes = {}
    for op in catalog():
        wired = [port for port in op["inputs"] if not port["optional"]] or op["inputs"][:1]
        inputs = {port["name"]: sources.get(port["type"].split("|")[0], "grow") for port in wired}
        params = {}
        for each in op["params"]:
            if each["keyable"]:
                value = each.get("min", 0) + 1 if each["default"] is None else each["default"]
                is_vector = each["type"] == "vec3" and not isinstance(value, list)
                value = [value] * 3 if is_vector else value
                params[each["name"]] = {"keys": [[1, value], [2, value]]}
            elif each["required"]:
                file = "file.png" if op["name"] == "preview" else "file.json"
                params[each["name"]] = "1" if each.get("expression") else file
        name = op["name"] + (str(op["version"]) if op["version"] > 1 else "")
        nodes[name] = {"op": op["name"], "version": op["version"], "inputs": inputs}
        nodes[name]["params"] = params
    return nodes


def commands():
    found = {}
    for command in re.findall(r"^  mane (\w+)", run(MANE, "--help").stdout, re.MULTILINE):
        usage, *lines = run(MANE, command, "--help").stdout.splitlines()
        operands = usage.removeprefix(f"mane {command}")
        found[f"mane {command} (required)"] = list(range(count_needed(operands)))
        for word in re.findall(r"\b[a-z]+\b", operands):
            found[f"mane {command} {word}"] = True
        for flag, value in re.findall(r"^  (--[\w-]+) ([A-Z]?)", "\n".join(lines), re.MULTILINE):
            found[f"mane {command} {flag}"] = "takes a value" if value else "is a switch"
    return found


def count_needed(operands):
    """Of the first form of a command, such as `new NAME | test FILE`."""
    return len([word for word in operands.split(" | ")[0].split() if not word.startswith("[")])


def installation():
    with tempfile.TemporaryDirectory() as folder:
        run("cmake", "--install", BUILD, "--prefix", folder)
        prefix = pathlib.Path(folder)
        files = [str(path.relative_to(prefix)) for path in prefix.rglob("*")]
        found = {f"file {name}": True for name in files if not re.match(FREE_TO_MOVE, name)}
        library = prefix / "lib/libmane.so"
        found["soname"] = re.findall(r"soname: \[(.*)\]", run("readelf", "-d", library).stdout)
        for line in run("nm", "-D", "--defined-only", library).stdout.splitlines():
            found[f"symbol {line.split()[-1]}"] = True
        return found
