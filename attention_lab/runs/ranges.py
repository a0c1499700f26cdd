"""Whether an Intervention fits a model and a sentence."""

from collections.abc import Mapping
from typing import NamedTuple

from attention_lab.bounds import whole
from attention_lab.locales import say
from attention_lab.model import InputError

from .intervention import Head, Intervention, Patch


class Shape(NamedTuple):
    """The size of one kind of attention."""

    layer: int
    head: int
    query: int
    key: int


def check_place(shapes: Mapping[str, Shape], kind: str, **indices: int | None) -> None:
    """Raises InputError, naming the range, unless every index that is given exists in that attention."""
    if kind not in shapes:
        raise InputError(say("error.no_kind", kind=kind, kinds=", ".join(shapes)))
    for axis, index in indices.items():
        size = getattr(shapes[kind], axis)
        if index is not None and not 0 <= whole(axis, index) < size:
            raise InputError(say("error.index", kind=kind, axis=axis, index=index, last=size - 1))


def check_intervention(shapes: Mapping[str, Shape], intervention: Intervention) -> None:
    if not isinstance(intervention, Intervention):
        raise InputError(say("error.intervention", type=type(intervention).__name__))
    heads: list[Head | Patch] = [*intervention.heads_off, *intervention.patches]
    for head in heads:
        check_place(shapes, head.kind, layer=head.layer, head=head.head)
    for part in intervention.parts_off:
        check_place(shapes, part.kind, layer=part.layer)
    for cell in intervention.blocked:
        check_place(shapes, cell.kind, layer=cell.layer, head=cell.head, query=cell.query, key=cell.key)
    for key in intervention.hidden:
        check_place(shapes, key.stack, key=key.position)
    for stack in (*intervention.positions_off, *(mask.stack for mask in intervention.masks)):
        check_place(shapes, stack)
