"""Mane, a node-graph engine for hair, fur and character effects.

To use the engine, `load` a graph or make one with a `Builder`. To extend it, derive from
`Operator`, or from `Script` for a behaviour of moov_physics.
"""

from mane.builder import Builder, Link, expr, keys
from mane.call import Call
from mane.engine import Engine, Level, OperatorInfo, ParamInfo, PortInfo
from mane.errors import Cancelled, ChecksFailed, Error, EvaluationError, GraphError
from mane.graph import Graph, Node, load
from mane.live import Live
from mane.operators import Operator
from mane.params import (
    Amount,
    Bool,
    Channel,
    Enum,
    Float,
    Int,
    Json,
    Path,
    Ramp,
    RampFunction,
    Stage,
    String,
    Vec3,
)
from mane.ports import Input, InputList, OptionalInput, Output
from mane.presets import describe_preset, shipped_presets
from mane.scene import Scene
from mane.script import Script, Simulation
from mane.value import Array, Value

__all__ = [
    "Amount",
    "Array",
    "Bool",
    "Builder",
    "Call",
    "Cancelled",
    "Channel",
    "ChecksFailed",
    "Engine",
    "Enum",
    "Error",
    "EvaluationError",
    "Float",
    "Graph",
    "GraphError",
    "Input",
    "InputList",
    "Int",
    "Json",
    "Level",
    "Link",
    "Live",
    "Node",
    "Operator",
    "OperatorInfo",
    "OptionalInput",
    "Output",
    "ParamInfo",
    "Path",
    "PortInfo",
    "Ramp",
    "RampFunction",
    "Scene",
    "Script",
    "Simulation",
    "Stage",
    "String",
    "Value",
    "Vec3",
    "describe_preset",
    "expr",
    "keys",
    "load",
    "shipped_presets",
]
