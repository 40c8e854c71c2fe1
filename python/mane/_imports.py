"""Lists what a Python file imports, by parsing it."""

import ast
import contextlib
import functools
import importlib.util
from collections.abc import Iterator


def _nodes_in(text: bytes) -> Iterator[ast.AST]:
    with contextlib.suppress(SyntaxError, ValueError):  # running it will say why
        yield from ast.walk(ast.parse(text))


def _names_in_statement(node: ast.AST) -> list[str]:
    if isinstance(node, ast.Import):
        return [alias.name for alias in node.names]
    if isinstance(node, ast.ImportFrom):
        start = "." * node.level + (f"{node.module}." if node.module else "")
        return [start + alias.name for alias in node.names]
    return []


def _names_in_call(node: ast.AST) -> list[str]:
    """A name that is computed is taken for any module of the file's own package."""
    match node:
        case ast.Call(ast.Name(function) | ast.Attribute(_, function), [argument, *_]) if (
            function in ("import_module", "__import__")
        ):
            return [str(argument.value) if isinstance(argument, ast.Constant) else ".*"]
    return []


@functools.lru_cache(maxsize=256)
def top_level_imports_of(text: bytes) -> frozenset[str]:
    """The top-level names in its absolute import statements, including those inside functions."""
    names = (name for node in _nodes_in(text) for name in _names_in_statement(node))
    return frozenset(name.partition(".")[0] for name in names) - {""}


@functools.lru_cache(maxsize=4096)
def imports_of(text: bytes, package: str = "") -> frozenset[str]:
    """The dotted names in its import statements and calls: `from a import b, c` gives a.b and a.c,
    whether or not they are modules, and `from a import *` gives a.*."""
    names = set()
    for node in _nodes_in(text):
        for name in _names_in_statement(node) + _names_in_call(node):
            with contextlib.suppress(ImportError):  # a relative import outside a package
                names.add(importlib.util.resolve_name(name, package))
    return frozenset(names)
