"""The facts of the Python package: its public names, and how they are called."""

import ast
import enum
import inspect
import typing

import mane

SPECIAL = {"__init__", "__call__", "__enter__", "__exit__", "__getitem__", "__iter__", "__len__"}


def signature_facts(name, function):
    """A parameter that can be given by position has to keep it; `required` may only shrink."""
    required = []
    for position, each in enumerate(inspect.signature(function).parameters.values()):
        if each.name in ("self", "cls"):
            continue
        by_name = each.kind in (each.POSITIONAL_OR_KEYWORD, each.KEYWORD_ONLY)
        key = f"{name} parameter {each.name if by_name else each.kind.description}"
        if each.kind == each.POSITIONAL_ONLY:
            key += f" {position}"
        if each.default is each.empty:
            if each.kind not in (each.VAR_POSITIONAL, each.VAR_KEYWORD):
                required.append(each.name if by_name else position)
        else:
            yield f"{key} default", getattr(each.default, "__name__", None) or repr(each.default)
        if each.kind == each.POSITIONAL_OR_KEYWORD:
            yield f"{key} position", position
        else:
            yield key, True
    yield f"{name} (required)", required


def instance_attributes(owner):
    """Those that the class annotates or its methods assign."""
    yield from inspect.get_annotations(owner)
    for each in ast.walk(ast.parse(inspect.getsource(owner))):
        assigned = isinstance(each, ast.Attribute) and isinstance(each.ctx, ast.Store)
        if assigned and ast.unparse(each.value) == "self":
            yield each.attr


def class_facts(name, kind):
    owners = [each for each in kind.__mro__ if each.__module__.startswith("mane")]
    for base in kind.__mro__[1:]:
        if base in (getattr(mane, each) for each in mane.__all__) or base is Exception:
            yield f"{name} base {base.__name__}", True
    members = {each for owner in owners for each in [*vars(owner), *instance_attributes(owner)]}
    for member in members:
        if member.startswith("_") and member not in SPECIAL:
            continue
        found = getattr(kind, member, None)
        yield f"{name}.{member}", found.value if isinstance(found, enum.Enum) else True
        if inspect.isfunction(found) or inspect.ismethod(found):
            yield from signature_facts(f"{name}.{member}", found)


def is_class(thing):
    return inspect.isclass(thing) and not typing.get_origin(thing)


def facts():
    found = {}
    for exported in mane.__all__:
        name, each = f"mane.{exported}", getattr(mane, exported)
        found[name] = True
        if is_class(each):
            found.update(class_facts(name, each))
        elif inspect.isfunction(each):
            found.update(signature_facts(name, each))
    return found
