"""Writes the browser's types from Python's: python -m scripts.browser_types

In a request, a field with a default may be left out. A reply has every field but its NotRequired ones.
"""

import dataclasses
import json
from collections import abc
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, NotRequired, Union, get_args, get_origin, get_type_hints

from pydantic import BaseModel
from typing_extensions import is_typeddict

from attention_lab.analysis.alignment import Rows
from attention_lab.exports.page import STATIC, SavedRun, SavedTextPage
from attention_lab.payloads.axes import Side
from attention_lab.payloads.packing import FieldsOf, Packed
from attention_lab.payloads.view import Measure
from attention_lab.runs.intervention import Kind, Stack
from attention_lab.ui.scene import Request
from attention_lab.ui.serving.host import request_class
from attention_lab.ui.tabs.links import LinkState
from attention_lab.ui.tabs.masks import Choice
from attention_lab.ui.tabs.settings import PageSettings
from attention_lab.ui.web.routes import ROUTES, Envelope, Reply

FILE = STATIC / "core" / "api.d.ts"
HEADING = "// Written by `python -m scripts.browser_types` from the types in ui/ and payloads/. Change those, not this."
PLAIN = {
    str: "string",
    int: "number",
    float: "number",
    bool: "boolean",
    NoneType: "null",
    object: "unknown",
    Any: "any",
}
ALIASES = {
    "Kind": Kind,
    "Stack": Stack,
    "Side": Side,
    "Measure": Measure,
    "Rows": Rows,
    "Choice": Choice,
    "Packed": Packed,
    "LinkState": LinkState,
}


class Declarations:
    """Translates types, and gathers an interface for each class that it meets."""

    def __init__(self) -> None:
        self.classes: dict[str, type] = {}
        self.interfaces: dict[str, str] = {}

    def name(self, hint: Any, sent: bool = False) -> str:
        """`sent` is whether the browser sends it."""
        return next((name for name, alias in ALIASES.items() if alias == hint), None) or self.spelled(hint, sent)

    def spelled(self, hint: Any, sent: bool = False) -> str:
        origin, parts = get_origin(hint), get_args(hint)
        if origin is None:
            return PLAIN.get(hint) or self._declare(hint, sent)
        if origin is Literal:
            return " | ".join(map(json.dumps, parts))
        if origin in (Annotated, NotRequired):
            return self.name(next((each.record for each in parts if isinstance(each, FieldsOf)), parts[0]), sent)
        names = [self.name(part, sent) for part in parts if part is not ...]
        if origin in (Union, UnionType):
            return " | ".join(names)
        if origin in (dict, abc.Mapping):
            return f"Record<{', '.join(names)}>"
        if origin is tuple and ... not in parts:
            return f"[{', '.join(names)}]"
        if origin in (list, tuple, abc.Sequence):
            return f"({names[0]})[]" if " | " in names[0] else f"{names[0]}[]"
        raise TypeError(f"{hint} has no counterpart in JSON.")

    def _declare(self, record: type, sent: bool) -> str:
        name = record.__name__
        if name not in self.classes:
            self.classes[name] = record
            hints = get_type_hints(record, include_extras=True)
            fields = "".join(
                f"  {field}{'?' * optional}: {self.name(hints[field], sent)};\n"
                for field, optional in _optional(record, sent).items()
            )
            self.interfaces[name] = f"export interface {name} {{\n{fields}}}"
        if self.classes[name] is not record:
            raise TypeError(f"{record} and {self.classes[name]} need different names.")
        return name


def _optional(record: Any, sent: bool) -> dict[str, bool]:
    """By field, whether it may be missing."""
    if is_typeddict(record):
        return {field: field in record.__optional_keys__ for field in record.__annotations__}
    if issubclass(record, BaseModel):
        return {name: sent and not field.is_required() for name, field in record.model_fields.items()}
    return {field.name: sent and field.default is not dataclasses.MISSING for field in dataclasses.fields(record)}


def browser_types() -> str:
    types = Declarations()
    signatures: dict[str, tuple[Any, Any]] = {"settings": (Request, PageSettings), "ping": (Request, object)}
    for name, handler in ROUTES.items():
        signatures[name] = request_class(handler), get_type_hints(handler, include_extras=True)["return"]
    # Requests first, so that a class that travels both ways is declared as it is sent.
    requests = {name: types.name(request, sent=True) for name, (request, _) in signatures.items()}
    routes = "".join(
        f"  {name}: {{ request: {requests[name]}; reply: {types.name(reply)} }};\n"
        for name, (_, reply) in sorted(signatures.items())
    )
    aliases = "\n".join(f"export type {name} = {types.spelled(alias)};" for name, alias in ALIASES.items())
    for record in (Envelope, Reply, SavedRun, SavedTextPage):
        types.name(record)
    interfaces = [types.interfaces[name] for name in sorted(types.interfaces)]
    return "\n\n".join([HEADING, f"export interface Api {{\n{routes}}}", aliases, *interfaces]) + "\n"


if __name__ == "__main__":
    FILE.write_text(browser_types(), encoding="utf-8", newline="\n")
