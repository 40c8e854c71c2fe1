"""The exceptions that stand for the engine's statuses."""


class Error(Exception):
    """The message has a line for each problem. `status` is the `mane` command's exit code."""

    status = 1


class EvaluationError(Error):
    """A node failed."""


class GraphError(Error):
    """A bad graph, parameter or call."""

    status = 2


class ChecksFailed(Error):
    """The run ended, but a node such as check_shot found fault with the result."""

    status = 3


class Cancelled(Error):
    """`Engine.cancel` stopped the evaluation."""

    status = 130


def error_for(status: int, message: str) -> Error:
    kinds = {kind.status: kind for kind in (GraphError, ChecksFailed, Cancelled)}
    return kinds.get(status, EvaluationError)(message)
