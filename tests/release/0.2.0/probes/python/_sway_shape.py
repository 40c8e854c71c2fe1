"""A module beside an operator, whose source is in that operator's key."""

import mane


def bend(u: mane.Array) -> mane.Array:
    return u**2
