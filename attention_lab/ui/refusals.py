"""Why a request gets no answer, and how the browser is told."""

from pydantic import ValidationError
from typing_extensions import TypedDict

from attention_lab.locales import say
from attention_lab.model import InputError

# By the type of Pydantic's error, our words for it.
_WORDS = {
    "less_than_equal": "most",
    "greater_than_equal": "least",
    "less_than": "below",
    "greater_than": "above",
    "literal_error": "choice",
    "missing": "missing",
    **dict.fromkeys(["too_long", "string_too_long"], "long"),
    **dict.fromkeys(["too_short", "string_too_short"], "short"),
    **dict.fromkeys(["extra_forbidden", "unexpected_keyword_argument"], "unknown"),
    **dict.fromkeys(["finite_number", "float_type", "float_parsing"], "number"),
    **dict.fromkeys(["int_type", "int_parsing", "int_from_float"], "whole"),
}
_LIMITS = ("le", "ge", "lt", "gt", "max_length", "min_length", "expected")


class Download(TypedDict):
    """How many bytes of a model have been downloaded."""

    model: str
    done: int
    total: int


class Loading(Exception):
    """Raised with a Download while a model is not ready. The browser shows its progress, and asks again."""


class Unavailable(InputError):
    """Something could not be had this time. Asking for it again is a new try."""


class Handled(TypedDict, total=False):
    """One of these: the handler's reply, a model to wait for, or a message for the visitor."""

    data: object
    loading: Download
    error: str
    again: bool
    """With an error: the same request may succeed later."""
    weights: tuple[str, str]
    """With a reply about a model that may be in training: its id, and a text that changes whenever the model does."""


REFUSALS = (Loading, ValidationError, InputError)


def refusal(error: Exception) -> Handled:
    """Return the reply for one of REFUSALS."""
    match error:
        case Loading():
            return {"loading": error.args[0]}
        case Unavailable():
            return {"error": str(error), "again": True}
    return {"error": explain(error)}


def explain(error: Exception) -> str:
    """Return the error's message. Why a request does not fit its class is said in our words, and not in Pydantic's."""
    if not isinstance(error, ValidationError):
        return str(error)
    first = error.errors(include_input=False)[0]
    if first["type"] == "value_error":
        return str(first["ctx"]["error"])
    if not first["loc"]:
        return say("error.request")
    limit = next((str(value) for name, value in first.get("ctx", {}).items() if name in _LIMITS), "")
    words, name = _WORDS.get(first["type"], "other"), ".".join(map(str, first["loc"]))
    return say(f"refusal.{words}", name=name, limit=limit.replace(" or ", ", ").removesuffix(".0"))
