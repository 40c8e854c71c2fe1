"""The facts of the C interface, as the compiler and its debugging information give them."""

import pathlib
import re
import tempfile

from releases import run

QUALIFIERS = {"const_type": "const", "volatile_type": "volatile", "pointer_type": "*"}


def read_dwarf(path):
    """The entries by offset. Each has its attributes, its `tag` and its `children`."""
    entries, parents = {}, {}
    for line in run("readelf", "--debug-dump=info", path).stdout.splitlines():
        if start := re.match(r" <(\d+)><(\w+)>: Abbrev Number: \d+ \(DW_TAG_(\w+)\)", line):
            depth = int(start[1])
            entry = entries[f"<0x{start[2]}>"] = parents[depth] = {"tag": start[3], "children": []}
            if depth:
                parents[depth - 1]["children"].append(entry)
        elif attribute := re.match(r" +<\w+> +DW_AT_(\w+) *: (?:\(.*\): )?(.*)", line):
            entry[attribute[1]] = attribute[2].strip()
    return entries


def spell(entries, user):
    """The type of an entry, with qualifiers after what they qualify: `char const *`."""
    entry = entries.get(user.get("type"))
    if not entry:
        return "void" if user["tag"] != "unspecified_parameters" else "..."
    if "name" in entry:
        return entry["name"]
    inner = spell(entries, entry)
    if entry["tag"] == "subroutine_type":
        return f"{inner} ({', '.join(spell(entries, each) for each in entry['children'])})"
    if entry["tag"] == "array_type":
        return inner + "".join(f"[{int(each['upper_bound']) + 1}]" for each in entry["children"])
    return f"{inner} {QUALIFIERS[entry['tag']]}"


def type_facts(entries):
    for entry in entries.values():
        name, tag = entry.get("name", ""), entry["tag"]
        if not name.lower().startswith("mane_"):
            continue
        if tag == "enumerator":
            yield f"enum {name}", int(entry["const_value"], 0)
        elif tag == "typedef":
            yield f"typedef {name}", spell(entries, entry)
        elif tag == "variable" and name.endswith("_pointer"):
            yield f"function {name.removesuffix('_pointer')}", spell(entries, entry)[: -len(" *")]
        elif tag in ("structure_type", "union_type") and "byte_size" in entry:
            yield f"struct {name} (size)", int(entry["byte_size"], 0)
            for field in entry["children"]:
                offset = int(field.get("data_member_location", "0"), 0)
                yield f"struct {name} field {field['name']}", [offset, spell(entries, field)]


def macro_facts(definitions):
    """Of a macro that stands for code rather than a value, only that it exists."""
    pattern = r"^#define (MANE_\w+)(\(.*?\))? (.*)$"
    for name, parameters, body in re.findall(pattern, definitions, re.MULTILINE):
        if parameters:
            yield f"macro {name} arguments", parameters.count(",") + 1
        elif name.endswith(("_REVISION", "_ABI_VERSION")):
            yield f"macro {name} (revision)", int(body)
        elif body and name != "MANE_VERSION":
            yield f"macro {name}", "code" if body.startswith((".", "__")) else body


def facts(headers):
    includes = "".join(f"#include <mane/{each.name}>\n" for each in sorted(headers.glob("mane/*")))
    with tempfile.TemporaryDirectory() as folder:
        source, declared, compiled = (pathlib.Path(folder, n) for n in ("all.c", "aux", "all.o"))
        compiler = ["gcc", "-std=c11", f"-I{headers}", source]
        source.write_text(includes)
        macros = run(*compiler, "-E", "-dM").stdout
        run(*compiler, "-fsyntax-only", "-aux-info", declared)
        # Debugging information has a function's type only if something is of that type.
        functions = set(re.findall(r"\b(mane_\w+) \((?!\*)", declared.read_text()))
        pointers = [f"__typeof__({name}) *{name}_pointer;\n" for name in functions]
        source.write_text(includes + "".join(pointers))
        run(*compiler, "-c", "-g", "-fno-eliminate-unused-debug-types", "-o", compiled)
        return dict([*type_facts(read_dwarf(compiled)), *macro_facts(macros)])


def fields_in_padding(old, new):
    """A field that is added anywhere but past the old end is hidden from `struct_size`."""
    for key in new.keys() - old.keys():
        struct, is_field, _ = key.partition(" field ")
        if is_field and new[key][0] < old.get(f"{struct} (size)", 0):
            yield f"{key} is added inside the struct, at offset {new[key][0]}"
