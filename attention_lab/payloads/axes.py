"""The rows or the columns of a picture, and which text they stand for."""

from typing import Literal

from typing_extensions import TypedDict

from attention_lab.analysis.words import Group, pieces_of
from attention_lab.runs.run import SIDES, Attention

Side = Literal["source", "target", "output"]


class AxisSides(TypedDict):
    queries: Side
    keys: Side


def sides_of(kind: str) -> AxisSides:
    return {"queries": SIDES[kind].queries, "keys": SIDES[kind].keys}


class AxisGroup(TypedDict):
    label: str
    pieces: tuple[int, ...]


class Axis(TypedDict):
    side: Side
    shift: int
    groups: list[AxisGroup]


def axis(groups: list[Group], side: Side, shift: int = 0) -> Axis:
    """Return an axis of those groups. The model's row or column i stands for token i + `shift` of that side."""
    return {"side": side, "shift": shift, "groups": [{"label": g.label, "pieces": g.pieces} for g in groups]}


def token_axes(attention: Attention, kind: str) -> tuple[Axis, Axis]:
    """Return the axes of the queries and of the keys, with one token in each group."""
    sides = SIDES[kind]
    return axis(pieces_of(attention.queries), sides.queries), axis(pieces_of(attention.keys), sides.keys)
